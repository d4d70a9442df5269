"""The bytes of a user's file, and their encoding."""

from pathlib import Path

from slicecosim.errors import InputError

MAX_BYTES = 200_000_000


def read_content(path: Path) -> bytes:
    """Return the bytes of `path`; raise an InputError if it is unreadable or too large."""
    try:
        with path.open("rb") as file:
            if (
                path.stat().st_size <= MAX_BYTES
                and len(content := file.read(MAX_BYTES + 1)) <= MAX_BYTES
            ):
                return content
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None
    raise InputError(f"{path}: is larger than {MAX_BYTES // 10**6} MB")


def decode_text(content: bytes) -> str:
    return content.decode(detect_encoding(content)).removeprefix("\N{BYTE ORDER MARK}")


def detect_encoding(content: bytes) -> str:
    """Raises UnicodeError unless `content` is text in an encoding that Excel or Notepad saves."""
    import charset_normalizer  # slow to import, and most commands read no file

    encodings = ["utf_8", "utf_16", "cp1252"]
    if not (matches := charset_normalizer.from_bytes(content, cp_isolation=encodings, threshold=1)):
        raise UnicodeError("is not text in UTF-8, UTF-16 or Windows-1252")
    return min((match.encoding for match in matches), key="cp1252".__eq__)  # that fits any bytes
