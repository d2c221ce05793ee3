"""The connection pool, and sending one request with the credentials of the moment."""

import os
import threading
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

import urllib3

from torpor._kube import credentials
from torpor._kube.errors import Unavailable

if TYPE_CHECKING:
    from kubernetes.client import Configuration

_CONNECT_TIMEOUT = 3.0
_POOL_SIZE = 16

OnAnswer = Callable[[str, int | None], None]
"""Gets each request's method and status; None if there was no answer."""


@dataclass(frozen=True)
class _Session:
    pool: urllib3.PoolManager | urllib3.HTTPConnectionPool
    prefix: str
    """What the pool needs before a path."""
    authorization: Callable[[], str | None]


def _session(
    manager: urllib3.PoolManager, server: str, authorization: Callable[[], str | None]
) -> _Session:
    """Unless it leads to a proxy, the manager would only parse each URL to find the same pool."""
    if type(manager) is not urllib3.PoolManager:
        return _Session(manager, server, authorization)
    prefix = urllib3.util.parse_url(server).path or ""
    return _Session(manager.connection_from_url(server), prefix, authorization)


def _official_session(configuration: "Configuration") -> _Session:
    from kubernetes.client.rest import RESTClientObject

    def authorization() -> str | None:
        # This also renews a plugin's token.
        for auth in configuration.auth_settings().values():
            return str(auth["value"]).strip()  # type: ignore[index]
        return None

    configuration.connection_pool_maxsize = _POOL_SIZE
    return _session(RESTClientObject(configuration).pool_manager, configuration.host, authorization)


def _plain_session(plain: credentials.Plain) -> _Session:
    manager = urllib3.PoolManager(maxsize=_POOL_SIZE, ca_cert_data=plain.authority)
    return _session(manager, plain.server, lambda: f"Bearer {plain.token()}")


class Connection:
    """The way to one API server, shared by all threads.

    It opens at the first request, because functions-framework forks after it imports a function.
    """

    def __init__(
        self, kubeconfig: str | None = None, on_answer: OnAnswer = lambda *_: None
    ) -> None:
        self._kubeconfig = kubeconfig
        self._on_answer = on_answer
        self._lock = threading.Lock()
        self._session: _Session | None = None

    @property
    def configuration(self) -> "Configuration":
        """The credentials as the official client reads them."""
        return credentials.read_any(self._source())

    def send(
        self,
        method: str,
        path: str,
        *,
        body: bytes | None = None,
        content_type: str = "application/json",
        accept: str = "application/json",
        timeout: float,
        stream: bool = False,
    ) -> urllib3.BaseHTTPResponse:
        """Send one request. On 401, load the credentials anew and send it once more."""

        def send_with(session: _Session) -> urllib3.BaseHTTPResponse:
            headers = {"Accept": accept, "User-Agent": "torpor"}
            if body is not None:
                headers["Content-Type"] = content_type
            if authorization := session.authorization():
                headers["Authorization"] = authorization
            return session.pool.urlopen(
                method,
                session.prefix + path,
                body=body,
                headers=headers,
                timeout=urllib3.Timeout(connect=min(_CONNECT_TIMEOUT, timeout), read=timeout),
                retries=False,
                redirect=False,
                assert_same_host=False,
                preload_content=not stream,
            )

        try:
            session = self._open()
            response = send_with(session)
            if response.status == 401:
                self._on_answer(method, 401)
                response.drain_conn()
                response = send_with(self._open(replacing=session))
        except (urllib3.exceptions.HTTPError, OSError) as error:
            self._on_answer(method, None)
            raise Unavailable(f"the API server did not answer: {error}") from error
        self._on_answer(method, response.status)
        return response

    def _open(self, replacing: _Session | None = None) -> _Session:
        with self._lock:
            if self._session is None or self._session is replacing:
                match self._load():
                    case credentials.Plain() as plain:
                        self._session = _plain_session(plain)
                    case configuration:
                        self._session = _official_session(configuration)
            return self._session

    def _load(self) -> "credentials.Plain | Configuration":
        return credentials.read_plain(self._source()) or self.configuration

    def _source(self) -> str | None:
        # ~/.kube/config is never a fallback: a controller must not act on a cluster by accident.
        return self._kubeconfig or os.environ.get("KUBECONFIG")
