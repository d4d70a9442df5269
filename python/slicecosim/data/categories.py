"""The encoding of categorical values as integers below -2**23, which are exact in float32."""

import zlib

CATEGORY_CODE_LIMIT = -(2**23)
MISSING_CODE = -(2**24)


def encode_category(word: str) -> int:
    """Return a code that is equal in every file, so that a classifier transfers between files."""
    return CATEGORY_CODE_LIMIT - 1 - zlib.crc32(word.encode()) % (2**23 - 1)
