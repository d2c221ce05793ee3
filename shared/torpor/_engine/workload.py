"""A StatefulSet that runs only while its parent holds every claim.

With no lock, each of these is needed:

- Claims and workload are both fenced, claims first. A release that an edit has overtaken then
  fails on the claim's resourceVersion, and a start that one has overtaken on the workload's.
- The workload is created stopped and started by an update, since a creation has no confirm.
- A claim is released only when the workload is absent, or stopped and seen so by its
  controller, and a live list then shows no pods.
- What is released follows from the spec alone, so passes of one generation never disagree.
"""

from collections.abc import Callable, Iterable, Mapping, Set

from torpor._engine import ownership
from torpor._engine.children import Children
from torpor._engine.claims import CLAIM_HELD, Claims, identify
from torpor._engine.desired import address, stamp
from torpor._engine.parent import Parent
from torpor._engine.usage import Usage, claim_labels, is_at_rest, labelled
from torpor._kube.objects import JSON, Ref, controller_of, labels
from torpor._outcomes import Invalid, Waiting
from torpor.kinds import STATEFUL_SET

_MAX_NAMED = 3


def workload_of(parent: Ref) -> Ref:
    return Ref(STATEFUL_SET, parent.namespace, parent.name)


class Workload:
    def __init__(self, parent: Parent, children: Children, claims: Claims, usage: Usage) -> None:
        self._parent = parent
        self._children = children
        self._claims = claims
        self._usage = usage
        self._ref = workload_of(parent.ref)
        self.has_let_go = False
        """Whether another parent may now have something that this one had."""
        self.needs_retry = False
        """Whether no event can be relied on to end a wait for pods."""

    def run(self, body: JSON, things: Iterable[str]) -> JSON:
        parent, claims = self._parent, self._claims
        if address(parent.reconciler, parent.ref, body) != self._ref:
            raise TypeError("`run` takes a StatefulSet with its parent's name and namespace")
        replicas = body["spec"].get("replicas", 1)
        wanted = identify(parent.reconciler.function_name, things if replicas else ())

        if live := self._children.look(self._ref):
            self._children.check_ours(self._ref, live)
        parent.add_finalizer()
        using = labelled(live) | self._usage.by_pods(live, parent.live).keys()
        surplus = claims.held(using | wanted.keys()) - wanted.keys()
        rivals = claims.rivals(wanted)

        if surplus or using - wanted.keys() or using & rivals.keys():
            if not self._stop(lambda ids: self._apply(body, 0, ids), using, surplus):
                claims.keep_listed(surplus)  # Or a pass that knew nothing of one would start it.
                # A workload that should be running must not depend on an event that may be lost.
                self.needs_retry |= bool(replicas and not rivals)
                raise _blocked(wanted, rivals) if rivals else self._draining()
            using = set()

        if rivals := rivals or self._usage.by_others(wanted.keys() - using):
            if using:  # It runs on, unchanged, with what it already has.
                claims.create({claim_id: wanted[claim_id] for claim_id in using})
            else:
                self._apply(body, 0, ())
            raise _blocked(wanted, rivals)

        if replicas and not using:
            self._refuse_additions(body, wanted.keys())
        claims.take(wanted)
        if self._children.look(self._ref) is None:
            self._apply(body, 0, wanted)
        return self._apply(body, replicas, wanted)

    def limit(self, replicas: int) -> JSON | None:
        live = self._ours()
        things = self._usage.by_pods(live, self._parent.live)
        using = labelled(live) | things.keys()
        if not replicas:
            self._stop(self._patch_to_stop, using, self._claims.held(using))
        elif self._claims.rivals(using):
            self._stop(self._patch_to_stop, using, surplus=set())
        elif live and live["spec"]["replicas"]:
            self._parent.add_finalizer()
            self._claims.create(things)
            capped = min(replicas, live["spec"]["replicas"])
            self._children.patch(self._ref, {"spec": {"replicas": capped}})
        return self._ours()

    def remove(self) -> None:
        """For a parent that is going or gone: delete the workload, then release every claim."""
        live = self._ours()
        if live and (not controller_of(live) or "orphan" in self._parent.finalizers):
            return  # The user wants it to outlive its parent, so its claims must too.
        using = labelled(live) if self._parent.live else set()
        # If a claim has been deleted by hand, only the workload's labels keep a rival out.
        is_unclaimed = using and using - self._claims.held(using)
        if is_unclaimed and not self._stop(self._patch_to_stop, using, surplus=set()):
            raise self._draining()
        self._children.delete([self._ref], only_if=self._children.is_ours)
        if held := self._claims.all_held():
            if not self._is_drained(self._ours()):
                raise self._draining()
            self._claims.release(held)
            self.has_let_go = True

    def _stop(
        self, write: Callable[[Set[str]], JSON | None], using: Set[str], surplus: Set[str]
    ) -> bool:
        """Stop it, and release `surplus` if no pod is left. Returns False while one may be.

        `write` stops the workload, and leaves it labelled with the claims that it is given.
        """
        live = write(using)
        if using or surplus:
            if not self._is_drained(live):
                return False
            write(set())  # First, or a parent that the release wakes would still find the labels.
            self._claims.release(surplus)
            self.has_let_go = True
        return True

    def _refuse_additions(self, body: JSON, wanted: Set[str]) -> None:
        """What someone else adds to a template survives our apply, and must not start unclaimed."""

        def extras(live: JSON | None) -> list[str]:
            things = self._usage.by_template(live, self._parent.live) if live else {}
            return sorted(things[claim_id] for claim_id in things.keys() - wanted)

        if extras(self._ours()) and (added := extras(self._apply(body, 0, ()))):
            message = f"someone added {added[0]} to {self._ref}: remove it, or delete that object"
            raise Invalid(message, reason="ChildEdited")

    def _is_drained(self, live: JSON | None) -> bool:
        if live and not is_at_rest(live):
            return False
        if self._usage.has_pods():
            self.needs_retry = True  # The StatefulSet will not change again, and pods send nothing.
            return False
        return True

    def _apply(self, body: JSON, replicas: int, using: Iterable[str]) -> JSON:
        obj = {
            **body,
            "metadata": {**body["metadata"], "labels": labels(body) | claim_labels(using)},
            "spec": {**body["spec"], "replicas": replicas},
        }
        child = stamp(self._parent.reconciler, self._parent.live, obj, fenced=True)
        return self._children.apply([child])[0]

    def _patch_to_stop(self, using: Set[str]) -> JSON | None:
        if (live := self._ours()) is None:
            return None
        metadata = {
            "labels": dict.fromkeys(claim_labels(labelled(live))) | claim_labels(using),
            "annotations": {ownership.FENCE_ANNOTATION: ownership.fence(self._parent.live)},
        }
        return self._children.patch(self._ref, {"metadata": metadata, "spec": {"replicas": 0}})

    def _ours(self) -> JSON | None:
        live = self._children.look(self._ref)
        return live if live and self._children.is_ours(self._ref, live) else None

    def _draining(self) -> Waiting:
        message = f"waiting for the pods of {self._ref} to end before its claims are released"
        return Waiting(message, reason="Draining")


def _blocked(things: Mapping[str, str], rivals: Mapping[str, str]) -> Waiting:
    found = sorted(f"{things[claim_id]} is in use by {who}" for claim_id, who in rivals.items())
    more = len(found) - _MAX_NAMED
    message = "; ".join(found[:_MAX_NAMED]) + (f"; and {more} more" if more > 0 else "")
    return Waiting(message, reason=CLAIM_HELD)
