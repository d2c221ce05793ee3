"""Reading, writing and copying JSON."""

import json
import marshal
from typing import Any, TypeVar

from pydantic_core import from_json

T = TypeVar("T", bound=dict[str, Any] | list[Any] | None)

_COMPACT = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"))
# An apply is parsed as YAML, which refuses these raw, or reads them as line breaks.
_UNSAFE_IN_YAML = {
    code: f"\\u{code:04x}" for code in (*range(0x7F, 0xA0), 0x2028, 0x2029, 0xFEFF, 0xFFFE, 0xFFFF)
}


def read_json(data: bytes | str) -> Any:
    """`json.loads`, in half the time."""
    try:
        return from_json(data, cache_strings="keys")
    except ValueError:  # It also refuses deep nesting, and half a surrogate pair.
        return json.loads(data)


def clone(document: T) -> T:
    """`copy.deepcopy` for what came from JSON, in a fifth of the time."""
    copy: T = marshal.loads(marshal.dumps(document))
    return copy


def write_json(body: Any) -> bytes:
    # Escaping everything is no way out: YAML also refuses the surrogate pair of an emoji.
    text = _COMPACT.encode(body)
    if not text.isascii() or "\x7f" in text:
        text = text.translate(_UNSAFE_IN_YAML)
    return text.encode()
