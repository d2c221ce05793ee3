"""What differs between the four clients, and where each finds its files."""

from collections.abc import Mapping
from dataclasses import dataclass

from kotal_validator.models import ClientName


@dataclass(frozen=True, kw_only=True)
class Client:
    home: str
    image: str
    program: tuple[str, ...]
    """Empty where the image's entrypoint is the client."""
    log_levels: tuple[str, ...]
    doppelganger_flag: str

    @property
    def data(self) -> str:
        return f"{self.home}/kotal-data"

    @property
    def config(self) -> str:
        return f"{self.home}/kotal-config"

    @property
    def secrets(self) -> str:
        return f"{self.home}/.kotal-secrets"

    def key_dir(self, secret_name: str) -> str:
        return f"{self.secrets}/validator-keys/{secret_name}"


# The images are Kotal's last defaults. Changing one restarts every pod that relies on it.
CLIENTS: Mapping[ClientName, Client] = {
    "prysm": Client(
        home="/home/prysm",
        image="kotalco/prysm:v5.0.3",
        program=("validator",),
        log_levels=("trace", "debug", "info", "warn", "error", "fatal", "panic"),
        doppelganger_flag="--enable-doppelganger",
    ),
    "lighthouse": Client(
        home="/home/lighthouse",
        image="kotalco/lighthouse:v5.1.3",
        program=("lighthouse",),
        log_levels=("trace", "debug", "info", "warn", "error", "crit"),
        doppelganger_flag="--enable-doppelganger-protection",
    ),
    "teku": Client(
        home="/opt/teku",
        image="consensys/teku:24.3.1",
        program=(),
        log_levels=("all", "trace", "debug", "info", "warn", "error", "fatal", "off"),
        doppelganger_flag="--doppelganger-detection-enabled=true",
    ),
    "nimbus": Client(
        home="/home/nimbus",
        image="kotalco/nimbus:v24.3.0",
        program=("nimbus_validator_client",),
        log_levels=("trace", "debug", "info", "notice", "warn", "error", "fatal", "none"),
        doppelganger_flag="--doppelganger-detection",
    ),
}
