"""What happens to a Validator in one pass."""

from contextlib import suppress

from kubernetes.utils import parse_quantity

import torpor
from kotal_validator import children, validation
from kotal_validator.claims import claims_of
from kotal_validator.models import Validator, ValidatorStatus
from torpor import JSON
from torpor.kinds import PERSISTENT_VOLUME_CLAIM, STATEFUL_SET


def reconcile(validator: Validator, ctx: torpor.Context) -> ValidatorStatus:
    stateful_set = ctx.child(STATEFUL_SET, validator.metadata.name)
    if problems := list(validation.problems(validator, stateful_set)):
        raise torpor.Invalid("; ".join(problems))
    for reason, message in validation.warnings(validator.spec):
        ctx.warn(reason, message)

    ctx.apply(children.build_config_map(validator))
    _apply_volume(validator, ctx)
    stateful_set = ctx.run(
        children.build_stateful_set(validator, stateful_set), claims=claims_of(validator)
    )

    if validator.spec.replicas and not _is_ready(stateful_set):
        pod = f"{validator.metadata.name}-0"
        ctx.progressing("PodNotReady", f"pod {pod} is not yet up to date and ready")
    return _status(stateful_set)


def protect(validator: JSON, ctx: torpor.Context) -> ValidatorStatus:
    """Whatever else is wrong: obey `replicas: 0`, allow one pod at most, and keep the volume."""
    wants_to_stop = validator.get("spec", {}).get("replicas") == 0
    stateful_set = ctx.limit(0 if wants_to_stop else 1)

    volume = None
    with suppress(torpor.ChildError):  # It is someone else's.
        volume = ctx.child(PERSISTENT_VOLUME_CLAIM, validator["metadata"]["name"])
    owners = volume["metadata"].get("ownerReferences", []) if volume else []
    if volume and any(owner["uid"] == validator["metadata"]["uid"] for owner in owners):
        ctx.apply(children.rebuild_volume(volume), keep=True)
    return _status(stateful_set or {})


def _apply_volume(validator: Validator, ctx: torpor.Context) -> None:
    """A change that the volume cannot take is a warning, and does not hold back the pod."""
    live = ctx.child(PERSISTENT_VOLUME_CLAIM, validator.metadata.name)
    wanted = validator.spec.resources.storage
    if live is None:
        ctx.apply(children.build_volume(validator, wanted, None), keep=True)
        return

    _warn_of_fixed_fields(validator, live, ctx)
    current = children.size_of(live)
    growth = parse_quantity(wanted) - parse_quantity(current)
    obstacle = None
    if growth < 0:
        obstacle = "a volume cannot shrink"
    elif growth > 0 and live.get("status", {}).get("phase") != "Bound":
        obstacle = "a volume cannot grow until it is bound"
    else:
        try:
            ctx.apply(children.build_volume(validator, wanted, live), keep=True)
            return
        except torpor.ChildError as error:
            if not growth:
                raise
            obstacle = str(error)
    message = f"spec.resources.storage is {wanted}, but the volume stays at {current}: {obstacle}"
    ctx.warn("StorageNotResized", message)
    ctx.apply(children.build_volume(validator, current, live), keep=True)


def _warn_of_fixed_fields(validator: Validator, volume: JSON, ctx: torpor.Context) -> None:
    wanted = validator.spec.resources.storage_class
    current = volume["spec"].get("storageClassName")
    if wanted is not None and wanted != (current or ""):
        message = (
            f"spec.resources.storageClass cannot change the volume's class, {current or 'none'}"
        )
        ctx.warn("StorageClassIgnored", message)
    for field, was in validation.changed_identity(validator, volume["metadata"].get("labels", {})):
        message = f"the volume's slashing history was written with spec.{field} {was!r}"
        ctx.warn("VolumeReused", message)


def _is_ready(stateful_set: JSON) -> bool:
    status = stateful_set.get("status", {})
    return bool(
        status.get("observedGeneration", 0) >= stateful_set["metadata"]["generation"]
        and status.get("replicas") == status.get("readyReplicas") == 1
        and status.get("updateRevision") == status.get("currentRevision")
    )


def _status(stateful_set: JSON) -> ValidatorStatus:
    return ValidatorStatus.model_validate(stateful_set.get("status", {}))
