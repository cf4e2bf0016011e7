"""What a file is, told by its content rather than its name, and the chunks that follow."""

import re
import zipfile
from collections.abc import Iterator
from dataclasses import replace

from featureaudit.config.settings import ReadRequest
from featureaudit.errors import InputError
from featureaudit.reading import limits
from featureaudit.reading.batches import Source, blaming
from featureaudit.reading.sources import columnar, excel, statistical
from featureaudit.reading.sources.database import DATABASE_FILES
from featureaudit.reading.sources.json_rows import json_chunks
from featureaudit.reading.sources.paths import is_litter, table_names
from featureaudit.reading.staging import Stage
from featureaudit.reading.text import delimited
from featureaudit.reading.text.dialect import find_dialect
from featureaudit.reading.text.streams import Stream, decoded, packing_of

_COLUMNAR = {rb"PAR1[\x00-\x1f]": columnar.PARQUET, rb"ARROW1\0": columnar.ARROW}
_MOST_NESTED_ARCHIVES = 3
_WORKBOOK_PARTS = {"xl/workbook.xml", "xl/workbook.bin", "content.xml"}
_OTHER_FILES = {
    rb"%PDF-": "a PDF document",
    rb"\x89PNG|\xff\xd8\xff|GIF8[79]a": "an image",
    rb"\x80[\x02-\x05]": "a Python pickle, which is unsafe to open",
    rb"\x89HDF": "an HDF5 file",
    rb"\x93NUMPY": "a NumPy array",
    rb"Obj\x01": "an Avro file",
    rb"7z\xbc\xaf|Rar!\x1a|(?s:.{257})ustar": "an archive that must be unpacked first",
    **dict.fromkeys(DATABASE_FILES.values(), "a database, which must be a file of its own"),
    rb"(?im)(?:\s|%.*)*+@relation ": "an ARFF file",
    rb"version https://git-lfs": "a Git LFS pointer to data that was not downloaded",
    rb"(?i)(?:\xef\xbb\xbf)?\s*<(?:!doctype|html|\?xml|table[ >])": "an HTML or XML page",
}
_JSON = re.compile(rb'(?:\xef\xbb\xbf)?(?:\s|(?://|```).*)*+(?:\{\s*["}]|\[\s*(?:[{\[]|\]\s*$))')
_CONTROL = re.compile(rb"[\x02-\x08\x0e-\x19]")


def open_file(stream: Stream, options: ReadRequest, stage: Stage | None) -> list[Source]:
    """One for each table in the file. Without a stage, nothing is copied: this is for a cluster."""
    return [_open_table(inner, options, stage) for inner in _unpacked(stream, stage)]


def needs_this_machine(name: str) -> InputError:
    return InputError(
        f"--scheduler reads Parquet and CSV files on shared storage, and {name} is neither."
        " Leave the option out."
    )


def _unpacked(stream: Stream, stage: Stage | None, depth: int = 0) -> Iterator[Stream]:
    head = stream.read(0, 16)
    if packing := packing_of(head):
        inner = [replace(stream, packing=packing)]
    elif head.startswith((b"PK\x03\x04", b"PK\x05\x06")):
        inner = _members(stream)
    else:
        inner = []
    if not inner:
        yield stream
    elif depth == _MOST_NESTED_ARCHIVES:
        raise InputError(f"{stream.name} holds archives within archives; unpack it first.")
    for packed in inner:
        yield from _unpacked(packed.staged(stage), stage, depth + 1) if stage else [packed]


def _members(stream: Stream) -> list[Stream]:
    """The tables in a zip archive; none if it is a workbook."""
    errors = (zipfile.BadZipFile, NotImplementedError, ValueError)
    with (
        blaming(stream.name, "a zip archive or workbook", *errors),
        zipfile.ZipFile(stream.path) as archive,
    ):
        members = [member for member in archive.infolist() if not member.is_dir()]
    names = [member.filename for member in members]
    if _WORKBOOK_PARTS.intersection(names):
        return []
    if any(member.flag_bits & 1 for member in members):
        raise InputError(f"{stream.name} is protected by a password; unpack it first.")
    size = sum(member.file_size for member in members)
    limits.check_unpacked(size, stream.path.stat().st_size, stream.name)
    visible = [name for name in names if not is_litter(name)]
    chosen = visible if len(visible) == 1 else table_names(names)
    if not chosen:
        raise InputError(f"{stream.name} holds no table.")
    return [Stream(stream.path, f"{name} in {stream.name}", "zip", name) for name in chosen]


def _open_table(stream: Stream, options: ReadRequest, stage: Stage | None) -> Source:
    head = stream.read(0, 4096)
    for magic, form in _COLUMNAR.items():
        if re.match(magic, head):
            if not stream.is_plain:
                raise needs_this_machine(stream.name)
            return Source(columnar.columnar_chunks(stream, form, stage), [f"Read as {form}."])
    package = statistical.format_of(head)
    if head.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"\xff\xff\xff\xff")) or package:
        if stage is None:
            raise needs_this_machine(stream.name)
        if package:
            return statistical.statistical_source(stream, package, options, stage)
        if head.startswith(b"\xff"):
            chunks = columnar.columnar_chunks(stream, columnar.ARROW_STREAM, stage)
            return Source(chunks, ["Read as Arrow."])
        return Source(*excel.sheet_chunks(stream, options), is_workbook=True)
    for magic, what in _OTHER_FILES.items():
        if re.match(magic, head):
            raise _not_a_table(stream.name, what)
    return _open_text(decoded(stream, options.encoding, options.usual_encoding), options, stage)


def _open_text(stream: Stream, options: ReadRequest, stage: Stage | None) -> Source:
    encoding = "UTF-8" if stream.encoding == "utf-8" else stream.encoding
    legacy = None if stream.encoding.startswith("utf") else stream.encoding
    stream = stream.staged(stage) if stage else stream
    head = stream.read(0, 4096)
    _check_text(head, stream.name)
    if _JSON.match(head) and not options.separator:
        if stage is None:
            raise needs_this_machine(stream.name)
        return Source(json_chunks(stream, stage), [f"Read as JSON in {encoding}."], encoding=legacy)
    dialect = find_dialect(stream, options)
    if dialect is None:
        return Source([])
    note = f"Read as {dialect.note} in {encoding} (--separator, --encoding)."
    chunks = delimited.cut(stream, dialect)
    return Source(chunks, [note, *dialect.layout.notes], dialect.separator.decode(), legacy)


def _check_text(head: bytes, name: str) -> None:
    if len(_CONTROL.findall(head)) > len(head) / 30:
        raise _not_a_table(name, "a binary file of an unknown kind")


def _not_a_table(name: str, what: str) -> InputError:
    return InputError(
        f"{name} is {what}. The formats that can be read are CSV, Parquet, Arrow, Excel, JSON,"
        " SAS, Stata, SPSS, SQLite and DuckDB."
    )
