"""Finding the parents that need a pass, by running the function against lists."""

import json
import random
from collections import defaultdict
from collections.abc import Iterator
from datetime import datetime
from typing import Any

from torpor._declarations import Reconciler
from torpor._engine import ownership
from torpor._engine.inputs import selector
from torpor._engine.reconcile import run_pass
from torpor._engine.verdict import Outcome
from torpor._kube.client import Client
from torpor._kube.errors import Unavailable
from torpor._kube.objects import JSON, Kind, Ref


class _WouldWrite(BaseException):
    """Ends a preview. Not an Exception, so that a function cannot swallow it."""


class Preview(Client):
    """A client that answers from the lists it has loaded where it can, and never writes."""

    def __init__(self, *args: Any) -> None:
        super().__init__(*args)
        self._objects: dict[Ref, str] = {}  # As text: smaller, and each read gets its own copy.

    def load(
        self, kind: Kind, namespace: str | None, labels: str = ""
    ) -> Iterator[tuple[Ref, JSON]]:
        for obj in self.list(kind, namespace, labels):
            ref = Ref.of(kind, obj)
            self._objects[ref] = json.dumps(obj, separators=(",", ":"))
            yield ref, obj

    def get(self, ref: Ref) -> JSON | None:
        if ref not in self._objects:
            return super().get(ref)
        obj: JSON = json.loads(self._objects[ref])
        return obj

    def request(self, method: str, *args: Any, **kwargs: Any) -> JSON:
        if method != "GET":
            raise _WouldWrite
        return super().request(method, *args, **kwargs)


class Sweep:
    """Every parent of one reconciler, and every parent that a child says it has."""

    def __init__(self, preview: Preview, reconciler: Reconciler, namespace: str | None) -> None:
        self._preview = preview
        self._reconciler = reconciler
        self.candidates: dict[Ref, set[Ref]] = defaultdict(set)

        ours = selector({ownership.FUNCTION_LABEL: reconciler.function_name})
        for kind in reconciler.child_kinds:
            for ref, child in preview.load(kind, namespace, ours):
                key = ownership.parent_of(reconciler, ref, child)
                if key and not ownership.is_kept(child):
                    self.candidates[key].add(ref)
        parents = [ref for ref, _ in preview.load(reconciler.kind, namespace)]

        # A sweep that runs out of time is called again, and should not repeat the same part.
        keys = list(dict.fromkeys((*parents, *self.candidates)))
        start = random.randrange(len(keys) or 1)
        self.keys = keys[start:] + keys[:start]

    def needs_pass(self, key: Ref, now: datetime) -> bool:
        try:
            result = run_pass(self._preview, self._reconciler, key, self.candidates[key], now)
        except _WouldWrite:
            return True
        if result.verdict.outcome is Outcome.UNAVAILABLE:
            raise Unavailable(result.verdict.message)
        return result.verdict.retry
