"""Claims: for each thing that only one parent may use, a create-only ConfigMap names the holder.

A claim has no owner reference, because the garbage collector would free it while pods still run.
"""

from collections.abc import Iterable, Mapping

from torpor._engine import ownership
from torpor._engine.children import Children
from torpor._engine.desired import Child, stamp
from torpor._engine.drift import digest
from torpor._engine.inputs import Inputs, Query, selector
from torpor._engine.parent import Parent
from torpor._kube.client import Client
from torpor._kube.objects import JSON, Ref
from torpor.kinds import CONFIG_MAP

CLAIM_HELD = "ClaimHeld"
_PREFIX = "torpor-claim-"


def is_claim_address(ref: Ref) -> bool:
    return ref.kind == CONFIG_MAP and ref.name.startswith(_PREFIX)


class Claims:
    """One parent's claims. Each is known by its id, a digest of the thing claimed."""

    def __init__(self, client: Client, inputs: Inputs, parent: Parent, children: Children) -> None:
        self._client = client
        self._inputs = inputs
        self._parent = parent
        self._children = children
        # A label's value is shorter than a name. The label only narrows a list, so that is safe.
        self._label = {ownership.HOLDER_LABEL: parent.ref.name[:63].rstrip("-.")}

    def identify(self, things: Iterable[str]) -> dict[str, str]:
        """The things by their ids."""
        function = self._parent.reconciler.function_name
        return {digest([function, thing]): thing for thing in things}

    def held(self, ids: Iterable[str], candidates: Iterable[Ref] = ()) -> set[str]:
        """Which of these claims the parent holds."""
        refs = {*map(self._address, ids), *filter(is_claim_address, candidates)}
        return {
            ref.name.removeprefix(_PREFIX)
            for ref in sorted(refs, key=str)
            if ref.namespace == self._parent.ref.namespace
            and (claim := self._children.look(ref))
            and self._children.is_ours(ref, claim)
        }

    def all_held(self) -> set[str]:
        """Every claim that the parent holds, by asking the server to search for them."""
        found = self._client.list(CONFIG_MAP, self._parent.ref.namespace, selector(self._label))
        return self.held((), (Ref.of(CONFIG_MAP, claim) for claim in found))

    def rivals(self, ids: Iterable[str]) -> dict[str, str]:
        """Who holds those that this parent does not."""
        holders = {}
        for claim_id in sorted(ids):
            ref = self._address(claim_id)
            claim = self._children.look(ref)
            if claim and not self._children.is_ours(ref, claim):
                # An input, so that a release between this read and our status write is seen.
                self._inputs.remember(Query(ref.kind, ref.namespace, ref.name), [claim])
                holder = ownership.parent_of(self._parent.reconciler, ref, claim) or ref
                holders[claim_id] = f"{holder.kind.name} {holder.name}"
        return holders

    def take(self, things: Mapping[str, str]) -> None:
        """Create or fence each claim. Losing a race for one starts the pass over."""
        held = self.held(things)
        # One at a time and in one order, so that two racers cannot each win a part.
        for claim_id in sorted(things.keys() - held):
            self._children.apply([self._build(claim_id, things[claim_id])])
        self._children.apply([self._build(claim_id, things[claim_id]) for claim_id in sorted(held)])

    def release(self, ids: Iterable[str]) -> None:
        self._children.delete(map(self._address, ids), only_if=self._children.is_ours)

    def _address(self, claim_id: str) -> Ref:
        return Ref(CONFIG_MAP, self._parent.ref.namespace, _PREFIX + claim_id)

    def _build(self, claim_id: str, thing: str) -> Child:
        claim: JSON = {
            "apiVersion": "v1",
            "kind": "ConfigMap",
            "metadata": {"name": _PREFIX + claim_id, "labels": self._label},
            "data": {"claimed": thing, "holder": self._parent.ref.name},
        }
        return stamp(self._parent.reconciler, self._parent.live, claim, fenced=True, owned=False)
