"""Whether a live child is still what we applied, judged without asking the server."""

import hashlib
import json
import re
from typing import Any

from torpor._engine.ownership import applied_fields
from torpor._kube.documents import read_json
from torpor._kube.objects import JSON, annotations

HASH_ANNOTATION = "torpor.dev/hash"

_BOOKKEEPING = ("managedFields", "resourceVersion")
_SORTED = json.JSONEncoder(sort_keys=True)
_LIKE_A_QUANTITY = re.compile(r"[-+]?[\d.]+([eE][-+]?\d+)?[a-zA-Z]{0,2}")


def digest(value: object) -> str:
    return hashlib.sha256(_SORTED.encode(value).encode()).hexdigest()[:32]


def same_hash(desired: JSON, live: JSON) -> bool:
    return annotations(live).get(HASH_ANNOTATION) == annotations(desired)[HASH_ANNOTATION]


def content(obj: JSON, *, status: bool) -> JSON:
    """The object without the fields that change when nothing of substance does."""
    metadata = {key: value for key, value in obj["metadata"].items() if key not in _BOOKKEEPING}
    rest = {key: value for key, value in obj.items() if status or key != "status"}
    return {**rest, "metadata": metadata}


def fields_present(desired: JSON, live: JSON, manager: str) -> bool:
    """Whether every field that we send is still there. False may be a false alarm; True is not.

    The server moves a field to whoever changes it. So where a field is still ours, anything
    extra in it is the server's own doing (a default, a toleration, a canonical quantity), and
    where it is not, only an exact match will do.
    """
    return _holds(desired, live, applied_fields(live, manager))


def _holds(desired: Any, live: Any, owned: JSON | None) -> bool:
    if desired == live or (desired == [] and live is None):  # Nobody owns an empty list.
        return True
    if owned is None:
        return False
    if live is None:
        return not desired  # Go leaves out zero values.
    if isinstance(desired, dict) and isinstance(live, dict):
        for key, value in desired.items():
            found = live.get(key)
            # An empty field set is a leaf: we own all that is below it.
            if value != found and not _holds(value, found, owned and owned.get(f"f:{key}")):
                return False
        return True
    if isinstance(desired, list) and isinstance(live, list):
        remaining = iter(live)
        return all(
            any(_holds(wanted, item, _item_fields(owned, item)) for item in remaining)
            for wanted in desired
        )
    return _same_quantity(desired, live)


def _item_fields(owned: JSON, item: Any) -> JSON | None:
    if not owned:
        return owned
    for key, fields in owned.items():
        if key.startswith("k:") and read_json(key[2:]).items() <= item.items():
            return dict(fields)
    return None


def _same_quantity(desired: Any, live: Any) -> bool:
    if not all(_LIKE_A_QUANTITY.fullmatch(str(value)) for value in (desired, live)):
        return False
    from kubernetes.utils import parse_quantity  # Slow to import, and seldom needed.

    try:
        return bool(parse_quantity(desired) == parse_quantity(live))
    except (ArithmeticError, ValueError):
        return False
