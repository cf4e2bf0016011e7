"""A file as a stream of UTF-8: unpacked, and decoded from whatever it was saved in."""

import bz2
import codecs
import gzip
import hashlib
import lzma
import re
import zipfile
import zlib
from collections.abc import Generator, Iterable, Iterator
from contextlib import ExitStack, closing
from dataclasses import dataclass, replace
from pathlib import Path
from typing import IO, Any

from featureaudit.errors import InputError
from featureaudit.reading import limits
from featureaudit.reading.batches import blaming
from featureaudit.reading.staging import Stage, no_room

PIECE = 1 << 20
_PACKINGS = {
    rb"\x1f\x8b": "gzip",
    rb"\x28\xb5\x2f\xfd|[\x50-\x5f]\x2a\x4d\x18": "zstd",
    rb"BZh[1-9]1AY&SY": "bzip2",
    rb"\xfd7zXZ": "xz",
}
DAMAGE = (EOFError, zlib.error, lzma.LZMAError, zipfile.BadZipFile, RuntimeError)
_MARKS = [
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
]
_LIKELY_ENCODINGS = ["cp1252", "cp1251", "cp932", "gb18030", "cp949"]


@dataclass(frozen=True)
class Stream:
    """It can be pickled, and opened on any machine that sees the path."""

    path: Path
    name: str
    packing: str = ""
    member: str = ""  # Of a zip archive.
    encoding: str = "utf-8"

    @property
    def is_plain(self) -> bool:
        return not self.packing and self.encoding == "utf-8"

    def pieces(self) -> Generator[bytes, None, None]:
        if self.encoding == "utf-8":
            yield from self._unpacked()
            return
        decoder, line = codecs.getincrementaldecoder(self.encoding)(), 1
        try:
            for piece in self._unpacked():
                text = decoder.decode(piece)
                line += text.count("\n")
                yield text.encode()
            yield decoder.decode(b"", final=True).encode()
        except UnicodeError as error:
            line += getattr(error, "object", b"")[: getattr(error, "start", 0)].count(b"\n")
            raise _wrong_encoding(self.name, line, self.encoding) from error

    def read(self, start: int, length: int) -> bytes:
        if self.is_plain:
            with blaming(self.name, "a file"), self.path.open("rb") as file:
                file.seek(start)
                return file.read(length)
        wanted, at = [], 0
        with closing(self.pieces()) as pieces:
            for piece in pieces:
                wanted.append(piece[max(start - at, 0) : start + length - at])
                at += len(piece)
                if at >= start + length:
                    break
        return b"".join(wanted)

    def staged(self, stage: Stage) -> "Stream":
        """The same bytes in a plain file, which can be read from any offset."""
        return self if self.is_plain else Stream(spool(self.pieces(), stage), self.name)

    def _unpacked(self) -> Iterator[bytes]:
        form = f"a {self.packing} archive" if self.packing else "a file"
        with blaming(self.name, form, *DAMAGE), ExitStack() as stack:
            packed = stack.enter_context(self.path.open("rb"))
            if self.packing == "zstd":
                pieces = _zstd_pieces(packed)
            else:
                file = stack.enter_context(self._opened(packed))
                pieces = iter(lambda: file.read(PIECE), b"")
            size = 0
            for piece in pieces:
                size += len(piece)
                limits.check_unpacked(size, packed.tell(), self.name)
                yield piece

    def _opened(self, packed: IO[bytes]) -> Any:
        if self.packing == "zip":
            return zipfile.ZipFile(packed).open(self.member)
        openers: dict[str, Any] = {"gzip": gzip.open, "bzip2": bz2.open, "xz": lzma.open}
        return openers[self.packing](packed) if self.packing else packed


def _zstd_pieces(packed: IO[bytes]) -> Iterator[bytes]:
    """The library's own reader takes a truncated file for a complete one."""
    import zstandard

    context = zstandard.ZstdDecompressor()
    frame = context.decompressobj()
    try:
        while data := packed.read(2048):  # So few bytes cannot unpack to more than 70 MB.
            while data:
                frame = context.decompressobj() if frame.eof else frame
                yield frame.decompress(data)
                data = frame.unused_data if frame.eof else b""
    except zstandard.ZstdError as error:
        raise OSError(str(error)) from error
    if not frame.eof:
        raise EOFError("it ends before its last block")


def packing_of(head: bytes) -> str:
    return next((name for magic, name in _PACKINGS.items() if re.match(magic, head)), "")


def spool(pieces: Iterable[bytes], stage: Stage) -> Path:
    path = stage.new_path()
    try:
        with path.open("wb") as file:
            file.writelines(pieces)
    except OSError as error:
        raise no_room(error) from error
    return path


def checksum(path: Path) -> str:
    with blaming(path.name, "a file"), path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def decoded(stream: Stream, asked: str | None, usual: str | None) -> Stream:
    """The stream with its encoding: that asked for, marked, usual or likeliest."""
    head = stream.read(0, 4096)
    encoding = _known(asked) if asked else unicode_form(head)
    if encoding in ("", "utf-8") and (fault := _first_not_utf8(stream)):
        line, piece = fault
        foreign = [text for text in piece.splitlines() if not text.isascii()]
        valid = sum(text.decode(errors="ignore").encode() == text for text in foreign)
        if encoding or 2 * valid > len(foreign) or head.startswith(codecs.BOM_UTF8):
            raise _wrong_encoding(stream.name, line, "utf-8")
        if usual:
            return replace(stream, encoding=_known(usual))
        import chardet

        guess = chardet.detect(b"\n".join(foreign), include_encodings=_LIKELY_ENCODINGS)
        encoding = _known(guess["encoding"] or "cp1252")
    return replace(stream, encoding=encoding or "utf-8")


def unicode_form(head: bytes) -> str:
    """UTF-16 or UTF-32, if the first bytes say so; else nothing."""
    for mark, encoding in _MARKS:
        if head.startswith(mark):
            return encoding
    # Without its mark, UTF-16 has a zero in most odd bytes or most even ones, not in both.
    even, odd = head[::2].count(0), head[1::2].count(0)
    if max(even, odd) > max(len(head) / 5, 5 * min(even, odd)):
        return "utf-16-le" if odd > even else "utf-16-be"
    return ""


def _known(encoding: str) -> str:
    try:
        b"a".decode(encoding, errors="ignore")
    except (LookupError, ValueError) as error:
        raise InputError(
            f"--encoding {encoding!r} is not an encoding; utf-8, utf-16 and cp1252 are."
        ) from error
    return codecs.lookup(encoding).name.removesuffix("-sig")


def _first_not_utf8(stream: Stream) -> tuple[int, bytes] | None:
    """The line of the first byte that is not UTF-8, and the text round it."""
    decoder, at = codecs.getincrementaldecoder("utf-8")(), 0
    piece = b""
    try:
        for piece in stream.pieces():
            if not piece.isascii() or decoder.getstate()[0]:
                decoder.decode(piece)
            at += len(piece)
        decoder.decode(b"", final=True)
    except UnicodeDecodeError as error:
        lines = piece[: error.start].count(b"\n") + 1
        for earlier in stream.pieces():
            if at <= 0:
                break
            lines, at = lines + earlier.count(b"\n"), at - len(earlier)
        return lines, piece
    return None


def _wrong_encoding(name: str, line: int, encoding: str) -> InputError:
    return InputError(
        f"Line {line} of {name} is not valid {encoding}. Give its encoding with --encoding;"
        " a file that mixes encodings must be saved again in one."
    )
