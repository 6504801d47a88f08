"""Reading a file as people save it, and writing one so that a crash leaves no half."""

import codecs
import errno
import gzip
import re
import tomllib
import zlib
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from charset_normalizer import from_bytes

from recvet.core.errors import DiskFullError, InputError, suggest
from recvet.core.unicode import normalize

_BYTE_ORDER_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}
_OTHER_ALPHABETS = ["cp1251", "cp932", "gb18030", "cp949", "big5", "cp1253", "cp1255", "cp1256"]
_NON_ASCII_RUN = re.compile(rb"[\x80-\xff]+")
_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


def read_bytes(path: Path) -> bytes:
    """The file's content, unzipped if it is gzip."""
    try:
        content = path.read_bytes()
    except FileNotFoundError:
        beside = [other.name for other in path.parent.glob("*") if other.suffix == path.suffix]
        hint = suggest(path.name, beside) if beside else "Check the path."
        raise InputError(f"{path} does not exist. {hint}") from None
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}. Name a file.") from None
    if not content.startswith(b"\x1f\x8b"):
        return content
    try:
        return gzip.decompress(content)
    except (OSError, EOFError, zlib.error):
        raise InputError(f"{path} is a damaged or cut-off gzip file. Copy it again.") from None


def read_text(path: Path) -> str:
    return decode(read_bytes(path), str(path))[0]


def read_toml(path: Path) -> dict[str, Any]:
    text = without_code_fence(read_text(path))
    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        cure = "Text needs straight quotes, and a path with backslashes needs single ones."
        if "\u00a0" in text:
            cure = f"Replace its no-break spaces with plain ones. {cure}"
        raise InputError(f"{path} is not valid TOML: {error}. {cure}") from None


def without_code_fence(text: str) -> str:
    """The text inside the ``` lines of a file pasted from a chat, on the same line numbers."""
    opening = re.match(r"\s*```\w*(?=\n)", text)
    if opening is None or not text.rstrip().endswith("```"):
        return text
    return "\n" * opening[0].count("\n") + text[opening.end() :].rstrip().removesuffix("```")


def decode(content: bytes, name: str, encoding: str | None = None) -> tuple[str, str | None]:
    """The text, with plain newlines, and the encoding if it had to be guessed.

    `encoding` applies only to what is not Unicode, because one setting serves several files.
    """
    if encoding:
        _require_encoding(encoding)
    guessed, evident = None, _evident_encoding(content)
    try:
        text = content.decode(evident)
    except UnicodeDecodeError:
        if encoding or evident != "utf-8":
            text = _decode_strictly(content, name, encoding or evident)
        else:
            text, guessed = _decode_legacy(content.removeprefix(codecs.BOM_UTF8))
    if "\x00" in text and re.search(r"[\x01-\x08]", text):
        raise InputError(f"{name} is not a text file. Save it as CSV, JSON, Parquet or xlsx.")
    # Fixed-width exports pad with NUL, and DOS ends a file with Ctrl-Z.
    text = text.replace("\x00", "").lstrip("\ufeff").rstrip("\x1a")
    if "\r" in text:
        text = re.sub(r"\r+\n?", "\n", text.replace("\r\n", "\n"))
    return normalize("NFC", text), guessed


def _require_encoding(encoding: str) -> None:
    try:
        "a".encode(encoding)
    except (LookupError, ValueError):
        raise InputError(f"'{encoding}' is not an encoding. Try utf-8 or cp1252.") from None


def _decode_strictly(content: bytes, name: str, encoding: str) -> str:
    try:
        return content.decode(encoding)
    except UnicodeDecodeError as error:
        row = content.count(b"\n", 0, error.start) + 1
        raise InputError(
            f"{name}, row {row}: this is not {encoding} text. Save the file as UTF-8."
        ) from None


def _evident_encoding(content: bytes) -> str:
    for mark, encoding in _BYTE_ORDER_MARKS.items():
        if content.startswith(mark):
            return encoding
    head = content[:200]
    for offset, encoding in enumerate(["utf-16-be", "utf-16-le"]):
        if head[offset::2].count(0) > len(head) / 4:
            return encoding
    return "utf-8"


def _decode_legacy(content: bytes) -> tuple[str, str]:
    runs = [run for run in _NON_ASCII_RUN.findall(content[:1_000_000]) if not _is_utf8(run)]
    # Accents come singly. Detectors guess wildly on those, and well on whole foreign words.
    has_foreign_words = sum(map(len, runs)) > 1.7 * len(runs) + 4
    if has_foreign_words and (best := from_bytes(content, cp_isolation=_OTHER_ALPHABETS).best()):
        return str(best), best.encoding
    # Old Macs keep their accents where Windows keeps rare signs and capitals.
    mac_accents = re.findall(rb"[a-zA-Z][\x80-\x90\x9a-\x9f][a-z]|[a-z]\x8e", content)
    western = "mac_roman" if len(mac_accents) > len(runs) / 2 else "cp1252"
    # Line by line, since files pasted together are UTF-8 in parts.
    lines = (_decode_line(line, western) for line in content.splitlines(keepends=True))
    return "".join(lines), western


def _is_utf8(content: bytes) -> bool:
    return content.decode(errors="ignore").encode() == content


def _decode_line(line: bytes, fallback: str) -> str:
    for encoding in ("utf-8", fallback):
        try:
            return line.decode(encoding)
        except UnicodeDecodeError:
            continue
    return line.decode("latin-1")


def make_folder(folder: Path) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"{folder} cannot be made: {error.strerror}. Choose another.") from None


def write_text(path: Path, text: str) -> None:
    write_texts({path: text})


def write_texts(texts: Mapping[Path, str]) -> None:
    """None is replaced unless all could be written, so that they tell of the same run."""
    drafts = {path: path.with_name(path.name + ".part") for path in texts}
    try:
        for path, draft in drafts.items():
            draft.write_text(texts[path], encoding="utf-8")
        for path, draft in drafts.items():
            draft.replace(path)
    except OSError as error:
        for draft in drafts.values():
            with suppress(OSError):
                draft.unlink()
        if error.errno in _NO_ROOM:
            raise DiskFullError(path, error.strerror) from None
        raise InputError(f"{path} cannot be written: {error.strerror}.") from None
