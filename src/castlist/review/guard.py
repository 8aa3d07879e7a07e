"""Who may talk to the review page's server, and what the browser may do with its answers."""

import secrets

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

MAX_DECISION_BYTES = 16 << 20
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; "
        "media-src 'self' blob:; connect-src 'self'; base-uri 'none'; form-action 'none'; "
        "frame-ancestors 'none'; require-trusted-types-for 'script'; trusted-types 'none'"
    ),
    "Cache-Control": "no-store",  # or the browser's disk would hold faces after `forget`
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
}


class Guard:
    """Passes on only requests from the page itself, which lives at `/TOKEN/`.

    A cookie would also go to every other server on this machine, whatever its port.
    """

    def __init__(self, app: ASGIApp, token: str) -> None:
        self._app, self._token = app, token

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def guarded(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        app = self._refusal(scope) or self._app
        await app({**scope, "root_path": f"/{self._token}"}, receive, guarded)

    def _refusal(self, scope: Scope) -> PlainTextResponse | None:
        headers = Headers(scope=scope)
        # Any port will do, so that the page works through an SSH tunnel.
        host = headers.get("host", "")
        if host.partition(":")[0] not in ("127.0.0.1", "localhost"):
            return PlainTextResponse("This page is served to 127.0.0.1 alone.", 403)
        if headers.get("origin", f"http://{host}") != f"http://{host}":
            return PlainTextResponse("Other sites may not use this page.", 403)
        given = scope["path"][1:].partition("/")[0].encode(errors="replace")
        if not secrets.compare_digest(given, self._token.encode()):
            return PlainTextResponse("Open the whole address that `castlist review` printed.", 403)
        length = headers.get("content-length", "")
        if scope["method"] == "POST" and not (
            length.isdigit() and int(length) <= MAX_DECISION_BYTES
        ):
            return PlainTextResponse("The request is too large, or does not say how large.", 413)
        return None
