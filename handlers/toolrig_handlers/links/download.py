"""Serving a link. Starlette streams the copy and answers Range and HEAD."""

from starlette.responses import FileResponse, PlainTextResponse, Response
from starlette.types import Message, Receive, Scope, Send

from toolrig_handlers.links.names import content_disposition
from toolrig_handlers.links.store import LinkStore, SharedFile

_PRIVATE = {
    "Cache-Control": "no-store",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
    "X-Robots-Tag": "noindex",
}
# A page gets an origin of its own, and can neither run a script, send a form nor load anything from elsewhere.
_SANDBOX = "sandbox; default-src 'none'; img-src 'self' data:; media-src 'self'; style-src 'unsafe-inline'"
_ENDINGS = {
    "expired": "This link has expired.",
    "used_up": "This link has reached its download limit.",
    "active": "This link's copy of the file is gone.",
}


class _Ended(Exception):
    """The link ended after this request had found it active."""


class _Copy(FileResponse):
    chunk_size = 1024 * 1024


class Download:
    def __init__(self, store: LinkStore) -> None:
        self._store = store

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        token = scope["path_params"]["token"]
        link = await self._store.find(token)
        if not (link and self._status(link) == "active" and await self._stream(link, scope, receive, send)):
            refusal = await self._refusal(token)
            await refusal(scope, receive, send)

    async def _stream(self, link: SharedFile, scope: Scope, receive: Receive, send: Send) -> bool:
        """Whether a response was begun."""
        begun = False

        async def send_while_allowed(message: Message) -> None:
            nonlocal begun
            if message["type"] == "http.response.start":
                # Counted only now, so that HEAD and a bad Range cost nothing.
                counts = scope["method"] == "GET" and message["status"] < 300
                if counts and not await self._store.claim_download(link):
                    raise _Ended
                begun = True
            elif not await self._store.find(link.token):
                raise _Ended
            await send(message)

        copy = self._store.copy_of(link)
        try:
            response = _Copy(copy, headers=_headers(link), media_type=link.media_type, stat_result=copy.stat())
            await response(scope, receive, send_while_allowed)
        except (_Ended, FileNotFoundError):
            return begun
        except RuntimeError:
            # Starlette's word for a file that is missing.
            if copy.exists():
                raise
            return begun
        return True

    async def _refusal(self, token: str) -> Response:
        if link := await self._store.find(token):
            return PlainTextResponse(_ENDINGS[self._status(link)], 410, _PRIVATE)
        return PlainTextResponse("There is no such link.", 404, _PRIVATE)

    def _status(self, link: SharedFile) -> str:
        return link.status(self._store.runtime.clock())


def _headers(link: SharedFile) -> dict[str, str]:
    headers = {**_PRIVATE, "Content-Disposition": content_disposition(link.filename, inline=link.inline)}
    # Browsers' PDF viewers have an origin of their own, and some refuse to work in a sandbox.
    if link.media_type != "application/pdf":
        headers["Content-Security-Policy"] = _SANDBOX
    return headers
