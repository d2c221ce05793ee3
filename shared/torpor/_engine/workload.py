"""A StatefulSet that runs only while its parent holds every claim.

With no lock, each of these is needed:

- Claims and workload are both fenced, claims first. A release that an edit has overtaken then
  fails on the claim's resourceVersion, and a start that one has overtaken on the workload's.
- The workload is created stopped and started by an update, since a creation has no confirm.
- A claim is released only when the workload is absent, or stopped and seen so by its
  controller, and a live list then shows no pods.
- What is released follows from the spec alone, so passes of one generation never disagree.

The workload has a label for each claim that its pods may be using. That keeps a rival out even
when a claim has been deleted by hand.
"""

from collections.abc import Callable, Iterable, Mapping, Set

from torpor._declarations import Exclusive
from torpor._engine import ownership
from torpor._engine.children import Children
from torpor._engine.claims import CLAIM_HELD, Claims
from torpor._engine.desired import address, stamp
from torpor._engine.inputs import Inputs, selector
from torpor._engine.parent import Parent
from torpor._kube.client import Client
from torpor._kube.objects import JSON, Ref, controller_of, labels
from torpor._outcomes import Waiting
from torpor.kinds import POD, STATEFUL_SET

_CLAIM_LABEL = "torpor.dev/claim-"
_MAX_NAMED = 3


class Workload:
    def __init__(
        self,
        client: Client,
        inputs: Inputs,
        parent: Parent,
        children: Children,
        exclusive: Exclusive,
        candidates: Set[Ref],
    ) -> None:
        self._client = client
        self._parent = parent
        self._children = children
        self._exclusive = exclusive
        self._candidates = candidates
        self._claims = Claims(client, inputs, parent, children)
        self._ref = Ref(STATEFUL_SET, parent.ref.namespace, parent.ref.name)

    def run(self, body: JSON, things: Iterable[str]) -> JSON:
        parent = self._parent
        if address(parent.reconciler, parent.ref, body) != self._ref:
            raise TypeError("`run` takes a StatefulSet with its parent's name and namespace")
        replicas = body["spec"].get("replicas", 1)
        wanted = self._claims.identify(things if replicas else ())

        def write(replicas: int, using: Iterable[str]) -> JSON:
            marks = labels(body) | {_CLAIM_LABEL + claim_id: "true" for claim_id in using}
            obj = {
                **body,
                "metadata": {**body["metadata"], "labels": marks},
                "spec": {**body["spec"], "replicas": replicas},
            }
            return self._children.apply([stamp(parent.reconciler, parent.live, obj, fenced=True)])[
                0
            ]

        if live := self._children.look(self._ref):
            self._children.check_ours(self._ref, live)
        parent.add_finalizer()
        using = self._in_use(live, assume=wanted)
        held = self._claims.held(using | wanted.keys(), self._candidates)
        rivals = self._claims.rivals(wanted)
        rivals = rivals or self._unclaimed_users(wanted.keys() - held - using)
        blocked = rivals and Waiting(_explain(wanted, rivals), reason=CLAIM_HELD)

        if (using | held) - wanted.keys() or using & rivals.keys():
            if draining := self._stop(lambda ids: write(0, ids), using, held - wanted.keys()):
                # A workload that should be running must not depend on an event that may be lost.
                draining.retry |= bool(replicas)
                raise blocked or draining
            using = set()
        if blocked:
            if not using:  # Otherwise it runs on, unchanged, with what it already has.
                write(0, ())
            raise blocked

        self._claims.take(wanted)
        if self._children.look(self._ref) is None:
            write(0, wanted)
        return write(replicas, wanted)

    def limit(self, replicas: int) -> JSON | None:
        live = self._ours()
        using = self._in_use(live, assume=())
        if live and replicas:
            is_marked = ownership.is_marked(self._parent.reconciler, live)
            if not (is_marked and not using) and not self._claims.rivals(using):
                return self._scale_down(live, replicas)
            self._scale_down(live, 0)  # It has no right to run, whoever started it.
        elif not replicas:

            def write(kept: Iterable[str]) -> JSON | None:
                dropped = {_CLAIM_LABEL + claim_id: None for claim_id in using.difference(kept)}
                fence = {ownership.FENCE_ANNOTATION: ownership.fence(self._parent.live)}
                metadata = {"labels": dropped, "annotations": fence}
                changes = {"metadata": metadata, "spec": {"replicas": 0}}
                return live and self._children.patch(self._ref, changes)

            self._stop(write, using, self._claims.held(using, self._candidates))
        return self._ours()

    def remove(self) -> None:
        """For a parent that is going or gone: delete the workload, then release every claim."""
        live = self._ours()
        if live and (not controller_of(live) or "orphan" in self._parent.finalizers):
            return  # The user wants it to outlive its parent, so its claims must too.
        self._children.delete([self._ref], only_if=self._children.is_ours)
        if held := self._claims.all_held():
            if draining := self._draining(self._ours()):
                raise draining
            self._claims.release(held)

    def _ours(self) -> JSON | None:
        live = self._children.look(self._ref)
        return live if live and self._children.is_ours(self._ref, live) else None

    def _scale_down(self, live: JSON, replicas: int) -> JSON | None:
        if live["spec"]["replicas"] <= replicas:
            return live
        return self._children.patch(self._ref, {"spec": {"replicas": replicas}})

    def _stop(
        self, write: Callable[[Iterable[str]], JSON | None], using: Set[str], surplus: Set[str]
    ) -> Waiting | None:
        """Stop the workload with `write`, and release `surplus` once no pod is left."""
        live = write(using)
        if not using and not surplus:
            return None
        if draining := self._draining(live):
            return draining
        write(())  # Before the release, or the parent that it wakes would still find our labels.
        self._claims.release(surplus)
        return None

    def _draining(self, live: JSON | None) -> Waiting | None:
        message = f"waiting for the pods of {self._ref} to end before its claims are released"
        if live and (
            _has_pods(live)
            or live.get("status", {}).get("observedGeneration", 0) < live["metadata"]["generation"]
            or live["metadata"].get("deletionTimestamp")
        ):
            return Waiting(message, reason="Draining")
        pods = {**self._exclusive.labels, self._exclusive.name_label: self._ref.name}
        if self._client.list(POD, self._ref.namespace, selector(pods)):
            return Waiting(message, reason="Draining", retry=True)  # Pods send no events.
        return None

    def _in_use(self, live: JSON | None, assume: Iterable[str]) -> set[str]:
        """The ids of the claims that our workload's pods may be using."""
        if live is None:
            return set()
        if ownership.is_marked(self._parent.reconciler, live):
            marks = (name for name in labels(live) if name.startswith(_CLAIM_LABEL))
            return {name.removeprefix(_CLAIM_LABEL) for name in marks}
        if not _has_pods(live):
            return set()
        in_use = self._exclusive.in_use
        return set(self._claims.identify(in_use(live, self._parent.live)) if in_use else assume)

    def _unclaimed_users(self, ids: Set[str]) -> dict[str, str]:
        """Other workloads that use these things without a claim."""
        if not ids:
            return {}
        users = {}
        for claim_id in sorted(ids):
            for other in self._others(_CLAIM_LABEL + claim_id):
                users[claim_id] = f"StatefulSet {other['metadata']['name']}"
        if in_use := self._exclusive.in_use:
            unmarked = f"{selector(self._exclusive.labels)},!{ownership.FUNCTION_LABEL}"
            for other in filter(_has_pods, self._others(unmarked)):
                name = other["metadata"]["name"]
                parent = self._client.get(Ref(self._parent.ref.kind, self._ref.namespace, name))
                for claim_id in self._claims.identify(in_use(other, parent)).keys() & ids:
                    users[claim_id] = f"StatefulSet {name}"
        return users

    def _others(self, label_selector: str) -> list[JSON]:
        found = self._client.list(STATEFUL_SET, self._ref.namespace, label_selector)
        return [other for other in found if other["metadata"]["name"] != self._ref.name]


def _has_pods(stateful_set: JSON) -> bool:
    """Whether it has pods, or is about to."""
    return bool(stateful_set["spec"]["replicas"] or stateful_set.get("status", {}).get("replicas"))


def _explain(things: Mapping[str, str], rivals: Mapping[str, str]) -> str:
    found = sorted(f"{things[claim_id]} is in use by {who}" for claim_id, who in rivals.items())
    more = len(found) - _MAX_NAMED
    return "; ".join(found[:_MAX_NAMED]) + (f"; and {more} more" if more > 0 else "")
