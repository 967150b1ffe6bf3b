"""Asks an OpenAI-compatible endpoint that the user configured.

Memories and a key are sent there, so the address comes only from the user's own git config, never from a
repository's, which may include a tracked file. The key comes only from the environment.
"""

import http.client
import json
import os
import threading
from typing import Any, NamedTuple
from urllib.parse import urlsplit

from gitmem.git.repository import Repository
from gitmem.sharing.transport import without_credentials
from gitmem.util import limits
from gitmem.util.errors import GitmemError, InputError
from gitmem.util.proxies import socks_understood
from gitmem.util.text import one_line

KEY_VARIABLE = "GITMEM_ENDPOINT_KEY"
_USERS_OWN = ("system", "global", "command")
_TIMEOUT_SECONDS = 120
_LOOPBACK = ("localhost", "127.0.0.1", "::1")
_BAD_REQUEST = (400, 422)
_HINTS = {
    400: "Check gitmem.endpointModel.",
    401: f"Check the key in {KEY_VARIABLE}.",
    403: f"Check the key in {KEY_VARIABLE}.",
    429: "It limits your rate. Try again later.",
}
_CHECK = "Check that it is running, and the settings gitmem.endpoint and gitmem.endpointModel."


class EndpointError(GitmemError):
    code = "endpoint"


class NoEndpointError(EndpointError):
    code = "no-endpoint"


class Endpoint(NamedTuple):
    url: str
    model: str
    timeout: float

    def ask(self, prompt: str, schema: dict[str, Any]) -> str:
        """The model's reply, which it was asked to shape by `schema`."""
        in_words = f"{prompt}\n\nAnswer with one JSON object that fits this schema: {json.dumps(schema)}"
        # DeepSeek knows only json_object, and Anthropic neither format.
        ways: list[tuple[str, dict[str, Any] | None]] = [
            (prompt, {"type": "json_schema", "json_schema": {"name": "answer", "schema": schema}}),
            (in_words, {"type": "json_object"}),
            (in_words, None),
        ]
        for way in range(_WAY_THAT_WORKED.get(self, 0), len(ways)):
            status, reply = self._post_in_time(*ways[way])
            if status not in _BAD_REQUEST:
                break
        if status != 200:
            # The body is left out: some servers repeat the key in it.
            said = f"answered {status} {http.client.responses.get(status, '')}".rstrip()
            raise self.error(said, _HINTS.get(status, _CHECK))
        _WAY_THAT_WORKED[self] = way
        return self._content(reply)

    def error(self, what: str, hint: str) -> EndpointError:
        return EndpointError(f"The endpoint {self.url} {what}.", hint=hint)

    def _content(self, reply: bytes) -> str:
        try:
            content = json.loads(reply)["choices"][0]["message"]["content"]
        except (ValueError, LookupError, TypeError, RecursionError):
            content = None
        if not isinstance(content, str):
            raise self.error("answered with something other than a chat completion", _CHECK)
        if len(_key()) > 7 and _key() in content:
            raise self.error("repeated your key in its answer", _CHECK)
        return content

    def _post_in_time(self, prompt: str, shape: dict[str, Any] | None) -> tuple[int, bytes]:
        body: dict[str, Any] = {"model": self.model, "messages": [{"role": "user", "content": prompt}]}
        if shape:
            body["response_format"] = shape
        outcome: list[tuple[int, bytes] | EndpointError] = []
        # A socket's timeout is for each read, so only a thread bounds a reply that trickles in.
        thread = threading.Thread(target=lambda: outcome.append(self._post(body)), daemon=True)
        thread.start()
        thread.join(self.timeout)
        if not outcome:
            raise self.error(
                f"did not answer within {self.timeout:g} s", "Raise gitmem.endpointTimeout, or try later."
            )
        if isinstance(outcome[0], EndpointError):
            raise outcome[0]
        return outcome[0]

    def _post(self, body: dict[str, Any]) -> tuple[int, bytes] | EndpointError:
        """No redirect is followed, so the key cannot be sent on to another host."""
        import httpx2

        headers = {"Content-Type": "application/json", "User-Agent": "gitmem", "Accept-Encoding": "identity"}
        if _key():
            headers["Authorization"] = f"Bearer {_key()}"
        url, use_proxy = f"{self.url}/chat/completions", urlsplit(self.url).hostname not in _LOOPBACK
        try:
            with socks_understood():
                client = httpx2.Client(trust_env=use_proxy, timeout=self.timeout + 1, headers=headers)
            with client, client.stream("POST", url, content=json.dumps(body)) as response:
                return response.status_code, next(response.iter_raw(limits.REPLY_BYTES), b"")
        except (httpx2.RemoteProtocolError, httpx2.ReadError):
            return self.error("broke off its answer, or does not speak HTTP", _CHECK)
        except Exception as error:  # The proxy's and TLS's libraries raise errors of their own.
            return self.error(f"cannot be reached ({one_line(without_credentials(str(error)), 100)})", _CHECK)


_WAY_THAT_WORKED: dict[Endpoint, int] = {}  # so that a long run is refused only once


def configured(repo: Repository) -> Endpoint:
    fields = repo.git.fields("config", "-z", "--show-scope", "--list")
    ours, ignored = {}, False
    for scope, entry in zip(fields[::2], fields[1::2], strict=True):
        name, _, value = entry.partition("\n")
        if name.startswith("gitmem.endpoint") and scope in _USERS_OWN:
            ours[name.removeprefix("gitmem.")] = value.strip()
        ignored |= name == "gitmem.endpoint" and scope not in _USERS_OWN
    if not ours.get("endpoint"):
        raise NoEndpointError(
            "There is no model to think with"
            + (": gitmem.endpoint is ignored in a repository's own config." if ignored else "."),
            hint='Name a command with --with "claude -p". For an endpoint, run '
            "`git config --global gitmem.endpoint URL`, and the same for gitmem.endpointModel.",
        )
    model = ours.get("endpointmodel")
    if not model:
        raise InputError(
            "The endpoint has no model.", hint="Run `git config --global gitmem.endpointModel NAME`."
        )
    if not all(" " < character <= "~" for character in _key()):
        raise InputError(
            f"{KEY_VARIABLE} holds spaces or unusual characters.", hint="Set it to the key alone."
        )
    return Endpoint(_base_url(ours["endpoint"]), one_line(model, 200), _seconds(ours.get("endpointtimeout")))


def _key() -> str:
    return os.environ.get(KEY_VARIABLE, "").strip()


def _base_url(written: str) -> str:
    try:
        parts = urlsplit(written)
        usable = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
        usable = usable and not ("@" in parts.netloc or parts.query or parts.fragment)
    except ValueError:
        usable = False
    if not usable:
        raise InputError(
            "The setting gitmem.endpoint must be an http or https URL, without a password or a query.",
            hint=f"Write it like http://localhost:8080/v1, and put a key in {KEY_VARIABLE}.",
        )
    base = written.rstrip("/").removesuffix("/chat/completions")
    return base if parts.path.strip("/") else f"{base}/v1"


def _seconds(written: str | None) -> float:
    try:
        seconds = float(written or _TIMEOUT_SECONDS)
    except ValueError:
        seconds = 0
    if not 0 < seconds <= 3600:
        raise InputError(
            f"The setting gitmem.endpointTimeout is {written!r}.", hint="Use a number of seconds, up to 3600."
        )
    return seconds
