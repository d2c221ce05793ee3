"""From a change to the parents that it may concern."""

from collections.abc import Iterator
from dataclasses import dataclass

from torpor._declarations import Reconciler
from torpor._engine import ownership
from torpor._engine.claims import CLAIM_HELD
from torpor._engine.status import inventory_of
from torpor._kube.client import Client
from torpor._kube.objects import JSON, BadName, Kind, Ref, condition, is_kind
from torpor._serve.events import BadEvent, Change


@dataclass(frozen=True)
class Hint:
    """A reason to look at one parent."""

    reconciler: Reconciler
    key: Ref
    event_id: str
    candidates: frozenset[Ref] = frozenset()
    version: tuple[str, str] | None = None
    """The child's uid and resourceVersion, if the event could be the echo of our own write."""


def route(
    client: Client, reconciler: Reconciler, change: Change, namespace: str | None
) -> Iterator[Hint]:
    """Makes a request only where the event cannot say whose child it is about."""
    if is_kind(reconciler.kind, change.api_version, change.kind):
        key = _address(reconciler.kind, change)
        if _is_served(key, namespace):
            yield Hint(reconciler, key, change.id)

    kind = reconciler.child_kind(change.api_version, change.kind)
    if kind is None or not _is_served(child := _address(kind, change), namespace):
        return
    version = None
    if change.is_reference:
        keys = _look_up_parents(client, reconciler, child, change, namespace)
    else:
        owner = ownership.parent_of(reconciler, child, {"metadata": change.metadata})
        keys = [owner] if owner else []
        if not change.is_deletion:
            version = (change.metadata.get("uid", ""), change.metadata.get("resourceVersion", ""))
    for key in keys:
        if _is_served(key, namespace):
            yield Hint(reconciler, key, change.id, frozenset([child]), version)

    if change.is_deletion and reconciler.exclusive and ownership.is_claim_address(child):
        yield from waiting_for_claims(client, reconciler, child.namespace, change.id)


def waiting_for_claims(
    client: Client, reconciler: Reconciler, namespace: str | None, event_id: str
) -> Iterator[Hint]:
    """The parents that say they wait for a claim, and those that have not said anything."""
    for parent in client.list(reconciler.kind, namespace):
        if condition(parent, "Ready").get("reason", CLAIM_HELD) == CLAIM_HELD:
            yield Hint(reconciler, Ref.of(reconciler.kind, parent), event_id)


def _look_up_parents(
    client: Client, reconciler: Reconciler, child: Ref, change: Change, namespace: str | None
) -> list[Ref]:
    if live := client.get(child):
        if owner := ownership.parent_of(reconciler, child, live):
            return [owner]
        if not change.is_deletion:  # A source also says "delete" when a label is lost.
            return []

    def may_own(parent: JSON) -> bool:
        inventory = inventory_of(reconciler, parent)
        return inventory is None or child in inventory

    parents = client.list(reconciler.kind, namespace)
    return [Ref.of(reconciler.kind, parent) for parent in parents if may_own(parent)]


def _address(kind: Kind, change: Change) -> Ref:
    try:
        return Ref.of(kind, {"metadata": change.metadata})
    except BadName as error:
        raise BadEvent(f"the event's data names no valid object: {error}") from None


def _is_served(ref: Ref, namespace: str | None) -> bool:
    return namespace is None or ref.namespace in (None, namespace)
