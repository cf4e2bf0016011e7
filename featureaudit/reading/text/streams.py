"""A file as a stream of UTF-8: unpacked, and decoded from whatever it was saved in."""

import bz2
import codecs
import gzip
import hashlib
import lzma
import re
import zipfile
import zlib
from collections import deque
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
_ENCODINGS = ["utf-8", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "utf-32-le", "utf-32-be"]
_ENCODINGS += ["cp1252", "cp1251", "cp932", "gb18030", "cp949"]
# With less confidence or fewer bytes beyond ASCII, a few accents pass for Cyrillic or Japanese.
_LEAST_CONFIDENCE, _FEWEST_BYTES = 0.05, 4


def _as_latin_1(error: Any) -> tuple[str, int]:
    """Windows reads the five bytes that cp1252 leaves undefined as Latin-1 does."""
    return chr(error.object[error.start]), error.start + 1


codecs.register_error("featureaudit.latin-1", _as_latin_1)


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
        return self._unpacked() if self.encoding == "utf-8" else self.transcoded()

    def transcoded(self) -> Generator[bytes, None, None]:
        errors = "featureaudit.latin-1" if self.encoding == "cp1252" else "strict"
        decoder, line = codecs.getincrementaldecoder(self.encoding)(errors), 1
        try:
            for piece in self._unpacked():
                text = decoder.decode(piece)
                line += text.count("\n")
                yield text.encode()
            yield decoder.decode(b"", final=True).encode()
        except UnicodeError as error:
            line += getattr(error, "object", b"")[: getattr(error, "start", 0)].count(b"\n")
            raise InputError(
                f"Line {line} of {self.name} is not valid {self.encoding}. Give its encoding with"
                " --encoding; a file that mixes encodings must be saved again in one."
            ) from error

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

    def _unpacked(self) -> Generator[bytes, None, None]:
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

    context = zstandard.ZstdDecompressor(max_window_size=1 << 31)  # As `zstd --long=31` writes.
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
    """The stream with its encoding: that asked for, UTF-8 if it is valid, or the likeliest."""
    if asked and _known(asked) != "utf-8":
        return replace(stream, encoding=_known(asked))
    head, foreign = stream.read(0, 4096), _foreign_words(stream)
    wide = _guessed(head) if b"\0" in head and not asked else None
    if wide and _known(wide).startswith(("utf-16", "utf-32")):
        encoding = wide
    elif asked or not foreign or 2 * sum(map(_is_utf8, foreign)) > len(foreign):
        encoding = "utf-8"
    else:
        words = b"".join(word + b" " for word in dict.fromkeys(foreign))
        is_thin = sum(byte > 127 for byte in words) < _FEWEST_BYTES
        encoding = usual or (None if is_thin else _guessed(words)) or "cp1252"
    stream = replace(stream, encoding=_known(encoding))
    if foreign and stream.encoding == "utf-8":
        deque(stream.transcoded(), maxlen=0)  # Refuses it, with the line at fault.
    return stream


def _guessed(evidence: bytes) -> str | None:
    import chardet

    guess = chardet.detect(evidence, include_encodings=_ENCODINGS)
    return guess["encoding"] if guess["confidence"] >= _LEAST_CONFIDENCE else None


def _known(encoding: str) -> str:
    try:
        b"a".decode(encoding, errors="ignore")
    except (LookupError, ValueError) as error:
        raise InputError(
            f"--encoding {encoding!r} is not an encoding; utf-8, utf-16 and cp1252 are."
        ) from error
    return codecs.lookup(encoding).name.removesuffix("-sig")


def _foreign_words(stream: Stream) -> list[bytes]:
    """The words beyond ASCII in the first piece that is not UTF-8; none if all of it is."""
    decoder = codecs.getincrementaldecoder("utf-8")()
    try:
        for piece in stream.pieces():
            if not piece.isascii() or decoder.getstate()[0]:
                decoder.decode(piece)
        decoder.decode(b"", final=True)
    except UnicodeDecodeError as error:
        words = re.split(rb"[\s,;]+", error.object)
        return [word for word in words if not word.isascii()]
    return []


def _is_utf8(word: bytes) -> bool:
    return word.decode(errors="ignore").encode() == word
