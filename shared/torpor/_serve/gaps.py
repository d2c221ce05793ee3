"""Signs that events may have been lost: Knative sends none for what happens while it is down."""

from pydantic import ValidationError

from torpor._kube.objects import JSON, Kind, is_kind
from torpor._resource import Glimpse
from torpor.kinds import DEPLOYMENT

TRIGGER = Kind("eventing.knative.dev/v1", "Trigger")
ADAPTER_LABELS = {"eventing.knative.dev/source": "apiserver-source-controller"}
ADAPTER_PREFIX = "apiserversource-"


class _Condition(Glimpse):
    type: str = ""
    status: str = ""


class _Status(Glimpse):
    observed_generation: int | None = None
    replicas: int = 0
    updated_replicas: int = 0
    ready_replicas: int = 0
    available_replicas: int = 0
    unavailable_replicas: int = 0
    conditions: list[_Condition] = []


class _Metadata(Glimpse):
    generation: int = 0
    labels: dict[str, str] = {}


class _Carrier(Glimpse):
    metadata: _Metadata
    status: _Status = _Status()


def ends_a_gap(obj: JSON) -> bool:
    """Whether this is a source's Deployment or a Trigger, and is at work.

    A rollout gives a dozen updates. Only the last counts: until then, events may still be lost.
    """
    is_trigger = is_kind(TRIGGER, obj.get("apiVersion"), obj.get("kind"))
    if not is_trigger and not is_kind(DEPLOYMENT, obj.get("apiVersion"), obj.get("kind")):
        return False
    try:
        carrier = _Carrier.model_validate(obj)
    except ValidationError:
        return False
    status = carrier.status
    if (
        status.observed_generation is not None
        and status.observed_generation < carrier.metadata.generation
    ):
        return False
    if is_trigger:
        return _Condition(type="Ready", status="True") in status.conditions
    # A count of zero is left out. Only a first generation can have no pod of an older one.
    is_updated = carrier.metadata.generation <= 1 or status.updated_replicas >= status.replicas
    return (
        ADAPTER_LABELS.items() <= carrier.metadata.labels.items()
        and max(status.ready_replicas, status.available_replicas) >= max(status.replicas, 1)
        and not status.unavailable_replicas
        and is_updated
    )
