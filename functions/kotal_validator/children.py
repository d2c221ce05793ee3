"""A Validator's three children, each named after it. Nothing here makes a request."""

from kotal_validator.command_line import program
from kotal_validator.init_scripts import init_scripts
from kotal_validator.models import Validator
from kotal_validator.names import labels_for, without_torpor
from kotal_validator.pod import build_pod_spec
from torpor import JSON


def build_config_map(validator: Validator) -> JSON:
    return {
        "apiVersion": "v1",
        "kind": "ConfigMap",
        "metadata": {"name": validator.metadata.name},
        "data": init_scripts(validator.spec.client, program(validator.spec)) or None,
    }


def build_volume(validator: Validator, size: str, live: JSON | None) -> JSON:
    """Once the volume exists, only its labels and size can change."""
    storage_class = validator.spec.resources.storage_class
    fixed = {"accessModes": ["ReadWriteOnce"], "storageClassName": storage_class}
    name, labels = validator.metadata.name, labels_for(validator)
    return _volume(name, labels, size, live["spec"] if live else fixed)


def rebuild_volume(live: JSON) -> JSON:
    """The volume as it is, for a Validator whose spec cannot be used."""
    labels = without_torpor(live["metadata"].get("labels", {}))
    return _volume(live["metadata"]["name"], labels, size_of(live), live["spec"])


def size_of(volume: JSON) -> str:
    return str(volume["spec"]["resources"]["requests"]["storage"])


def _volume(name: str, labels: dict[str, str], size: str, fixed: JSON) -> JSON:
    return {
        "apiVersion": "v1",
        "kind": "PersistentVolumeClaim",
        "metadata": {"name": name, "labels": labels},
        "spec": {
            "accessModes": fixed["accessModes"],
            "storageClassName": fixed.get("storageClassName"),
            "resources": {"requests": {"storage": size}},
        },
    }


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
