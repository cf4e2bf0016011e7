"""How large a partition is, and the sizes past which an input is refused."""

from featureaudit.errors import InputError

PARTITION_ROWS = 100_000
PARTITION_CELLS = 5_000_000
PARTITION_BYTES = 32 << 20
STAGED_BYTES = 150 << 20  # Partitions past this wait on disk.

MOST_COLUMNS = 100_000
# Keys that are data, such as ids, would make a table whose size is the square of its rows.
MOST_RARE_KEYS = 1_000
RARE_KEY_ROWS = 1_000  # A key is rare if fewer than one record in so many has it.
MOST_CELL_BYTES = 10 << 20
MOST_ROW_BYTES = 32 << 20
# An archive may unpack to any size, but past the first figure only at a believable ratio.
FREELY_UNPACKED_BYTES = 256 << 20
MOST_PACKING_RATIO = 200
# These are parsed whole, so they must fit in memory.
MOST_WORKBOOK_BYTES = 2 << 30
MOST_SHEET_CELLS = 60_000_000
MOST_JSON_VALUE_BYTES = 128 << 20


def partition_rows(columns: int, row_bytes: float = 0) -> int:
    rows = min(PARTITION_ROWS, PARTITION_CELLS // max(columns, 1))
    # Cells as small as numbers are bounded by their count.
    text_bytes = max(row_bytes - 8 * columns, 1)
    return max(1, min(rows, int(PARTITION_BYTES / text_bytes)))


def has_long_rows(rows: int, columns: int) -> bool:
    """Whether only so many rows fit in a partition because of their text."""
    return 4 * rows < partition_rows(columns)


def megabytes(size: int) -> str:
    return f"{size >> 20:,} MB"


def check_columns(count: int, name: str) -> None:
    if count > MOST_COLUMNS:
        raise InputError(f"{name} has {count:,} columns; the limit is {MOST_COLUMNS:,}.")


def check_cell(size: int, column: str) -> None:
    if size > MOST_CELL_BYTES:
        raise InputError(
            f"Column {column!r} has a cell longer than the limit of {megabytes(MOST_CELL_BYTES)}."
            " Leave the column out with --exclude."
        )


def check_unpacked(unpacked: int, packed: int, name: str) -> None:
    if unpacked > max(FREELY_UNPACKED_BYTES, MOST_PACKING_RATIO * packed):
        raise InputError(
            f"{name} unpacks to more than {megabytes(FREELY_UNPACKED_BYTES)} and more than"
            f" {MOST_PACKING_RATIO} times its size, which is the limit."
            " If it is a real table, unpack it first."
        )
