"""JSON Lines and JSON arrays of records, streamed; and the layouts that pandas writes."""

import codecs
import json
import re
from collections import Counter
from collections.abc import Iterator
from itertools import chain
from typing import Any

from featureaudit.errors import InputError
from featureaudit.reading import limits
from featureaudit.reading.batches import Chunk
from featureaudit.reading.staging import Stage
from featureaudit.reading.text.layout import unique_names
from featureaudit.reading.text.streams import Stream
from featureaudit.reading.types.values import from_objects

_BETWEEN = re.compile(r"(?:[\s,\ufeff\x1e]|(?://|```).*)*+")
_BATCH_CHARACTERS = 8 << 20  # As Python objects, they take ten times as much.


class _Values:
    """The top-level values of a stream, or the items of its one array."""

    def __init__(self, stream: Stream) -> None:
        self._name = stream.name
        self._pieces = codecs.iterdecode(stream.pieces(), "utf-8")
        self._text, self._at, self._line = "", 0, 1
        self.characters = 0
        self.in_array = self._peek() == "["
        self._at += self.in_array

    def __iter__(self) -> Iterator[Any]:
        decode = json.JSONDecoder(strict=False).raw_decode
        while (first := self._peek()) and not (self.in_array and first == "]"):
            try:
                value, end = decode(self._text, self._at)
            except (ValueError, RecursionError) as error:
                self._read_on_after(error)
                continue
            self.characters += end - self._at
            self._at = end
            yield value
        if self.in_array:
            self._at += bool(first)
            if not first or self._peek():
                raise self._invalid(
                    self._at, "text after the array" if first else "it is truncated"
                )

    def _peek(self) -> str:
        while True:
            self._at = _BETWEEN.match(self._text, self._at).end()  # type: ignore[union-attr]
            if self._at < len(self._text) or not self._read_more():
                return self._text[self._at : self._at + 1]

    def _read_more(self) -> bool:
        """Double what is in hand, so that a long value is parsed only a few times."""
        self._line += self._text.count("\n", 0, self._at)
        pieces, added = [self._text[self._at :]], 0
        for piece in self._pieces:
            pieces.append(piece)
            added += len(piece)
            if added > len(pieces[0]):
                break
        self._text, self._at = "".join(pieces), 0
        return added > 0

    def _read_on_after(self, error: Exception) -> None:
        """A value that fails near the end of what is in hand may only be incomplete."""
        reason = getattr(error, "msg", "too deep or too long a value")
        offset = getattr(error, "pos", self._at) - self._at
        left = len(self._text) - self._at
        if left > limits.MOST_JSON_VALUE_BYTES:
            raise InputError(
                f"{self._name} holds a single JSON value longer than the limit of"
                f" {limits.megabytes(limits.MOST_JSON_VALUE_BYTES)}. Save it as JSON Lines."
            )
        incomplete = reason.startswith("Unterminated") or left - offset < 16
        if not (incomplete and self._read_more()):
            raise self._invalid(self._at + offset, reason.removesuffix(" starting at").lower())

    def _invalid(self, at: int, reason: str) -> InputError:
        line = self._line + self._text.count("\n", 0, at)
        return InputError(f"Line {line} of {self._name} is not valid JSON: {reason}.")


def json_chunks(stream: Stream, stage: Stage) -> Iterator[Chunk]:
    values = _Values(stream)
    batch: list[dict[str, Any]] = []
    keys: dict[str, Any] = {}
    counted = False
    for record in _records(values, stream.name):
        batch.append(record)
        keys |= record
        if len(keys) > limits.MOST_RARE_KEYS and not counted:
            _check_keys(stream)
            counted = True
        if len(batch) >= limits.partition_rows(len(keys)) or values.characters > _BATCH_CHARACTERS:
            yield _held(batch, list(keys), stage)
            batch, values.characters = [], 0
    if batch:
        yield _held(batch, list(keys), stage)


def _records(values: _Values, name: str) -> Iterator[dict[str, Any]]:
    items = iter(values)
    first = [item for _, item in zip(range(2), items, strict=False)]
    if len(first) == 1 and not values.in_array and isinstance(first[0], dict):
        first = _records_in(first[0])
    for number, record in enumerate(chain(first, items), 1):
        if not isinstance(record, dict):
            raise InputError(
                f"Record {number} of {name} is not a JSON object; a table is a list of"
                " objects, one for each row."
            )
        yield record


def _check_keys(stream: Stream) -> None:
    """Count the keys of the whole file, before any is made a column."""
    records, keys = 0, Counter[str]()
    for record in _records(_Values(stream), stream.name):
        records += 1
        keys.update(record.keys())
        if len(keys) > limits.MOST_COLUMNS:
            break
    rare = sum(count * limits.RARE_KEY_ROWS < records for count in keys.values())
    if rare > limits.MOST_RARE_KEYS:
        raise InputError(
            f"{stream.name} would have {rare:,} nearly empty columns or more, since its records"
            f" keep bringing new keys; the limit is {limits.MOST_RARE_KEYS:,}. Move those keys"
            " into one nested object, or make them the values of a column."
        )
    limits.check_columns(len(keys), stream.name)


def _held(batch: list[dict[str, Any]], keys: list[str], stage: Stage) -> Chunk:
    names, _, _ = unique_names([key.encode(errors="replace").decode() for key in keys])
    columns = (from_objects([record.get(key) for record in batch]) for key in keys)
    return stage.hold(dict(zip(names, columns, strict=True)))


def _records_in(document: dict[str, Any]) -> list[Any]:
    """The rows of a file that is one object: a wrapper round them, or a table by columns."""
    header, rows = document.get("columns"), document.get("data")
    if isinstance(header, list) and isinstance(rows, list):
        names, _, _ = unique_names(list(map(str, header)))
        if all(isinstance(row, list) and len(row) == len(names) for row in rows):
            return [dict(zip(names, row, strict=True)) for row in rows]
    parts = list(document.values())
    lists = [part for part in parts if isinstance(part, list)]
    if len(lists) == len(parts) > 1 and len(set(map(len, lists))) == 1:
        return [dict(zip(document, row, strict=True)) for row in zip(*lists, strict=True)]
    if tables := [part for part in lists if all(isinstance(row, dict) for row in part)]:
        return max(tables, key=len)
    if parts and all(isinstance(part, dict) for part in parts):
        inner = dict.fromkeys(chain.from_iterable(parts))
        numbered = all(map(str.isdigit, inner))
        if not numbered and (len(parts) > len(inner) or all(map(str.isdigit, document))):
            return parts
        by_row: dict[str, dict[str, Any]] = {row: {} for row in inner}
        for name, part in document.items():
            for row, value in part.items():
                by_row[row][name] = value
        return list(by_row.values())
    return [document]
