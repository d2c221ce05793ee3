"""A Validator's three children, each named after it. Nothing here makes a request."""

from kotal_validator.command_line import program
from kotal_validator.init_scripts import init_scripts
from kotal_validator.models import Validator
from kotal_validator.names import CLIENT_LABEL, NETWORK_LABEL, labels_for, without_torpor
from kotal_validator.pod import build_pod_spec
from torpor import JSON

HISTORY_LOST = "torpor.dev/history-lost"


def build_config_map(validator: Validator) -> JSON:
    return {
        "apiVersion": "v1",
        "kind": "ConfigMap",
        "metadata": {"name": validator.metadata.name},
        "data": init_scripts(validator.spec.client, program(validator.spec)) or None,
    }


def build_volume(validator: Validator, *, replaces_another: bool = False) -> JSON:
    return _volume(
        name=validator.metadata.name,
        labels=labels_for(validator),
        history_lost="true" if replaces_another else None,
        access_modes=["ReadWriteOnce"],
        storage_class=validator.spec.resources.storage_class,
        size=validator.spec.resources.storage,
    )


def rebuild_volume(live: JSON, validator: Validator | None = None, size: str | None = None) -> JSON:
    """An existing volume as it is, apart from its size and the Validator's labels.

    It keeps the client and network that it was made for: they say whose history it holds.
    """
    labels = without_torpor(live["metadata"].get("labels", {}))
    if validator:
        history = {key: labels[key] for key in (CLIENT_LABEL, NETWORK_LABEL) if key in labels}
        labels = labels_for(validator) | history
    return _volume(
        name=live["metadata"]["name"],
        labels=labels,
        history_lost=live["metadata"].get("annotations", {}).get(HISTORY_LOST),
        access_modes=live["spec"]["accessModes"],
        storage_class=live["spec"].get("storageClassName"),
        size=size or size_of(live),
    )


def _volume(
    *,
    name: str,
    labels: dict[str, str],
    history_lost: str | None,
    access_modes: list[str],
    storage_class: str | None,
    size: str,
) -> JSON:
    """One shape for both, or the pass after a creation would find another hash and write again."""
    return {
        "apiVersion": "v1",
        "kind": "PersistentVolumeClaim",
        "metadata": {"name": name, "labels": labels, "annotations": {HISTORY_LOST: history_lost}},
        "spec": {
            "accessModes": access_modes,
            "storageClassName": storage_class,
            "resources": {"requests": {"storage": size}},
        },
    }


def size_of(volume: JSON) -> str:
    return str(volume["spec"]["resources"]["requests"]["storage"])


def build_stateful_set(validator: Validator, live: JSON | None) -> JSON:
    labels = labels_for(validator)
    # A selector is immutable, so pods keep the labels that it was created with.
    selector = live["spec"]["selector"] if live else {"matchLabels": labels}
    return {
        "apiVersion": "apps/v1",
        "kind": "StatefulSet",
        "metadata": {"name": validator.metadata.name, "labels": labels},
        "spec": {
            "replicas": validator.spec.replicas,
            "selector": selector,
            "template": {
                "metadata": {"labels": labels | selector.get("matchLabels", {})},
                "spec": build_pod_spec(validator),
            },
        },
    }
