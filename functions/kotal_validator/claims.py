"""What a Validator must hold before it may sign.

Secrets are never read, so a key is known by its Secret's name, and by its public key where given.
"""

from collections.abc import Iterator

import torpor
from kotal_validator.models import Validator
from kotal_validator.names import COMPONENT_LABELS
from torpor import JSON


def claims_of(validator: Validator) -> Iterator[str]:
    for keystore in validator.spec.keystores:
        yield from _claims(keystore.secret_name, keystore.public_key)


def _claims_in_use(stateful_set: JSON, validator: JSON | None) -> Iterator[str]:
    """Judged by what the pod mounts, which need not be what the spec asks for."""
    keystores = (validator or {}).get("spec", {}).get("keystores", [])
    public_keys = {keystore["secretName"]: keystore.get("publicKey") for keystore in keystores}
    for volume in stateful_set["spec"]["template"]["spec"].get("volumes", []):
        secret = volume.get("secret", {})
        if any(item["key"] == "keystore" for item in secret.get("items", [])):
            yield from _claims(secret["secretName"], public_keys.get(secret["secretName"]))


def _claims(secret_name: str, public_key: str | None) -> Iterator[str]:
    # The claim objects in users' clusters are named after these texts, so they never change.
    yield f"keystore Secret {secret_name}"
    if public_key:
        yield f"public key {public_key.lower()}"


SIGNERS = torpor.Exclusive(labels=COMPONENT_LABELS, in_use=_claims_in_use)
