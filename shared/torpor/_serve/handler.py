"""The HTTP entry, and the answers."""

from collections.abc import Callable

import flask
import functions_framework

from torpor._engine.verdict import Outcome
from torpor._serve.dispatch import Dispatcher
from torpor._serve.envelope import Envelope
from torpor._serve.events import BadEvent, parse
from torpor._serve.pubsub import Inbox
from torpor._serve.telemetry import Telemetry

Handler = Callable[[flask.Request], flask.typing.ResponseReturnValue]

_MAX_EVENT_BYTES = 4 * 1024 * 1024
# A longer one crashes a Broker that has a dead-letter sink:
# https://github.com/knative-extensions/eventing-natss/issues/434
_MAX_ERROR_BYTES = 700


def make_handler(dispatcher: Dispatcher, inbox: Inbox, telemetry: Telemetry) -> Handler:
    """An HTTP function rather than a `cloud_event` one.

    The latter reads a body of any size, answers a JSON array with 500, and answers success with
    "OK", which a Broker takes for a failure.
    """

    def handle(request: flask.Request) -> flask.Response:
        if request.method != "POST":
            return _error(405, "send a CloudEvent by POST", Allow="POST")
        body = _read_body(request)
        if body is None:
            return _error(413, "the event is larger than 4 MiB")
        return telemetry.observe(Envelope(request.headers, body), answer)

    def answer(sent: Envelope) -> flask.Response:
        try:
            event = inbox.read(sent) if inbox.takes(sent) else parse(sent.headers, sent.body)
            verdict = event and dispatcher.dispatch(event)
        except BadEvent as error:
            return _error(400, str(error))
        if verdict and (verdict.retry or verdict.outcome is Outcome.BUG):
            return _error(503 if verdict.retry else 500, f"{verdict.reason}: {verdict.message}")
        return flask.Response(status=204)

    return functions_framework.http(handle)


def _read_body(request: flask.Request) -> bytes | None:
    """None if it is too large. The rest is discarded, or the framework would buffer it."""
    body = bytearray()
    while chunk := request.stream.read(64 * 1024):
        if len(body) <= _MAX_EVENT_BYTES:
            body += chunk
    return bytes(body) if len(body) <= _MAX_EVENT_BYTES else None


def _error(status: int, reason: str, **headers: str) -> flask.Response:
    text = reason.encode(errors="replace")[:_MAX_ERROR_BYTES].decode(errors="ignore")
    return flask.Response(f"{text}\n", status, headers, mimetype="text/plain")
