"""Reading, writing and copying JSON.

orjson is several times faster than the standard library, which takes over where it refuses: deep
nesting, or half a surrogate pair. Like the API server, it reads a huge integer as a float.
"""

import copy
import json
from typing import Any, TypeVar

import orjson

T = TypeVar("T")

_NO_CONVERSIONS = orjson.OPT_PASSTHROUGH_DATACLASS | orjson.OPT_PASSTHROUGH_DATETIME
_COMPACT = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"))
# An apply is parsed as YAML, which refuses these raw, or reads them as line breaks.
_UNSAFE_IN_YAML = {
    code: f"\\u{code:04x}" for code in (*range(0x7F, 0xA0), 0x2028, 0x2029, 0xFEFF, 0xFFFE, 0xFFFF)
}


def read_json(data: bytes | str) -> Any:
    try:
        return orjson.loads(data)
    except ValueError:
        return json.loads(data)


def pack(document: Any) -> bytes:
    """For `read_json`."""
    try:
        return orjson.dumps(document)
    except TypeError:
        return json.dumps(document).encode()


def clone(document: T) -> T:
    """`copy.deepcopy` for what came from JSON."""
    try:
        copied: T = orjson.loads(orjson.dumps(document))
    except TypeError:
        return copy.deepcopy(document)
    return copied


def clone_if_plain(document: object) -> Any:
    """None if it may hold a null, or anything that is not JSON already."""
    try:
        text = orjson.dumps(document, option=_NO_CONVERSIONS)
    except TypeError:
        return None
    return None if b"null" in text else orjson.loads(text)


def write_json(body: Any) -> bytes:
    """For the API server."""
    # Escaping everything is no way out: YAML also refuses the surrogate pair of an emoji.
    text = _COMPACT.encode(body)
    if not text.isascii() or "\x7f" in text:
        text = text.translate(_UNSAFE_IN_YAML)
    return text.encode()
