"""The consent page: the owner sees who asks for what, and approves with the secret."""

import hmac
import secrets
from collections.abc import Sequence
from urllib.parse import urlsplit

from pydantic import AnyUrl
from starlette.requests import Request
from starlette.responses import RedirectResponse, Response

from toolrig.http.auth.owner import Owner
from toolrig.http.auth.rate_limit import TooManyAttempts
from toolrig.http.endpoints import peer_of
from toolrig.http.oauth.client_documents import names_a_document
from toolrig.http.oauth.clients import is_loopback
from toolrig.http.oauth.pages import page, problem_page, with_retry_after
from toolrig.http.oauth.provider import CONSENT_PATH, Provider, Waiting

_GONE = "This request has expired or was answered already."


class Consent:
    def __init__(self, provider: Provider, owner: Owner) -> None:
        self._provider = provider
        self._owner = owner
        self._key = secrets.token_bytes(32)
        self._secure = provider.site.base_url.startswith("https:")
        # The prefix stops a neighbour on the tunnel's domain from planting the cookie.
        self._cookie = "__Host-toolrig_consent" if self._secure else "toolrig_consent"

    async def handle(self, request: Request) -> Response:
        return await self._decide(request) if request.method == "POST" else self._show(request)

    def _show(self, request: Request) -> Response:
        waiting = self._provider.waiting(request.query_params.get("request", ""))
        if waiting is None:
            return problem_page(404, _GONE)
        if browser := request.cookies.get(self._cookie):
            return self._form(waiting, browser, waiting.scopes)
        browser = secrets.token_urlsafe(24)
        response = self._form(waiting, browser, waiting.scopes)
        response.set_cookie(self._cookie, browser, secure=self._secure, httponly=True, samesite="lax")
        return response

    async def _decide(self, request: Request) -> Response:
        form = await request.form(max_files=0)
        waiting = self._provider.waiting(str(form.get("request", "")))
        if waiting is None:
            return problem_page(404, _GONE)
        browser = request.cookies.get(self._cookie, "")
        proof = str(form.get("csrf", "")).encode(errors="replace")
        if not (browser and hmac.compare_digest(proof, self._proof(waiting, browser).encode())):
            return problem_page(403, "This answer did not come from the consent page, or cookies are blocked.")
        if form.get("decision") == "deny":
            return _redirect(self._provider.deny(waiting))
        ticked = [scope for scope in waiting.scopes if scope in form.getlist("scope")]
        try:
            if not self._owner.check(str(form.get("secret", "")), peer_of(request)):
                return self._form(waiting, browser, ticked, 403, "That is not the owner's secret.")
        except TooManyAttempts as error:
            return with_retry_after(self._form(waiting, browser, ticked, 429, str(error)), error)
        if not ticked:
            return self._form(waiting, browser, ticked, 400, "Tick at least one permission, or deny the request.")
        return _redirect(await self._provider.approve(waiting, ticked))

    def _proof(self, waiting: Waiting, browser: str) -> str:
        return hmac.new(self._key, f"{waiting.id} {browser}".encode(errors="replace"), "sha256").hexdigest()

    def _form(
        self, waiting: Waiting, browser: str, ticked: Sequence[str], status: int = 200, problem: str = ""
    ) -> Response:
        client, redirect_uri = waiting.client, waiting.params.redirect_uri
        return page(
            "consent.html",
            status,
            action=CONSENT_PATH,
            request_id=waiting.id,
            csrf=self._proof(waiting, browser),
            client=client.name,
            publisher=AnyUrl(client.client_id).host if names_a_document(client.client_id) else None,
            server=urlsplit(self._provider.site.base_url).netloc,
            destination=_destination(redirect_uri),
            is_local=is_loopback(redirect_uri) or redirect_uri.scheme != "https",
            scopes={scope: self._provider.scopes[scope] for scope in waiting.scopes},
            ticked=ticked,
            problem=problem,
        )


def _destination(uri: AnyUrl) -> str:
    """In punycode, so that a look-alike name does not pass for another."""
    return urlsplit(str(uri)).netloc if uri.scheme in ("http", "https") else f"{uri.scheme}://{uri.host or ''}"


def _redirect(url: str) -> Response:
    # 303, so that the browser does not post the secret on to the client.
    return RedirectResponse(url, 303, {"Cache-Control": "no-store", "Referrer-Policy": "no-referrer"})
