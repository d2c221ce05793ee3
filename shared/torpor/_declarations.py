"""What an operator declares. The engine and the generated manifests both work from this alone."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any, get_args, get_type_hints

from pydantic import BaseModel

from torpor._kube.objects import JSON, Kind, is_kind
from torpor._resource import Resource
from torpor.kinds import CONFIG_MAP, SECRET, STATEFUL_SET


@dataclass(frozen=True, kw_only=True)
class Exclusive:
    """Declares that each parent runs a StatefulSet of its own name through `ctx.run`.

    `labels` are on every such StatefulSet and its pods, an earlier controller's too, and the pods
    also have the parent's name in `name_label`.

    `in_use(stateful_set, parent)` says which claims a live StatefulSet's pod template needs. It may
    be an earlier controller's, or edited by hand. `parent` is the raw object, whose spec may be
    invalid, or None if there is none.
    """

    labels: Mapping[str, str]
    in_use: Callable[[JSON, JSON | None], Iterable[str]]
    name_label: str = "app.kubernetes.io/instance"


@dataclass(frozen=True, kw_only=True)
class Reconciler:
    function_name: str
    model: type[Resource]
    reconcile: Callable[[Any, Any], BaseModel | None]
    fallback: Callable[[JSON, Any], BaseModel | None] | None
    owns: tuple[Kind, ...]
    reads: tuple[Kind, ...]
    exclusive: Exclusive | None
    has_status: bool

    @property
    def kind(self) -> Kind:
        return self.model.kind

    @property
    def child_kinds(self) -> tuple[Kind, ...]:
        """The declared kinds, and those that claims bring with them."""
        implied = (CONFIG_MAP, STATEFUL_SET) if self.exclusive else ()
        return tuple(dict.fromkeys((*self.owns, *implied)))

    @property
    def kinds(self) -> tuple[Kind, ...]:
        return (self.kind, *self.child_kinds, *self.reads)

    @property
    def handles_secrets(self) -> bool:
        return SECRET in self.kinds

    def child_kind(self, api_version: object, name: object) -> Kind | None:
        return next((kind for kind in self.child_kinds if is_kind(kind, api_version, name)), None)

    @property
    def status_model(self) -> type[BaseModel] | None:
        """The model that the function's return annotation names."""
        returned = get_type_hints(self.reconcile).get("return")
        options = get_args(returned) or (returned,)
        return next((o for o in options if isinstance(o, type) and issubclass(o, BaseModel)), None)
