"""How a request can fail. No message here carries a Secret's value."""

from torpor._kube.objects import JSON


class Unavailable(Exception):
    """The API server gave no usable answer, or time ran out. A write may still have landed."""


class ApiError(Exception):
    """The API server refused a request."""

    def __init__(self, code: int, status: JSON, *, sensitive: bool = False) -> None:
        self.code = code
        self.causes: list[JSON] = (status.get("details") or {}).get("causes") or []
        message = status.get("message")
        # Validation, decoding and admission errors may quote what was sent.
        if sensitive or not message:
            fields = ", ".join(cause["field"] for cause in self.causes if "field" in cause)
            message = f"{code} {status.get('reason') or 'error'}" + (fields and f" in {fields}")
        super().__init__(message)

    @property
    def is_conflict(self) -> bool:
        return self.code == 409

    @property
    def is_permanent(self) -> bool:
        """Whether the request's own content is at fault, so that repeating it cannot help."""
        return self.code in (400, 413, 422)
