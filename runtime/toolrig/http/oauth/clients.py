"""OAuth clients: what they may register, and how they prove who they are."""

import base64
import hmac
from collections.abc import Sequence
from urllib.parse import unquote

from mcp.server.auth.middleware.client_auth import AuthenticationError, ClientAuthenticator
from mcp.server.auth.provider import RegistrationError
from mcp.shared.auth import OAuthClientInformationFull
from pydantic import AnyUrl
from starlette.requests import Request

from toolrig.core.runtime import Runtime
from toolrig.http.auth.tables import TABLES, digest
from toolrig.http.site import LOOPBACK_NAMES

# Editors that take the code through a scheme of their own. Other apps use a reversed domain name (RFC 8252).
_EDITOR_SCHEMES = frozenset({"cursor", "vscode", "vscode-insiders", "vscodium", "windsurf"})
_STORED_FIELDS = {"client_id", "client_name", "redirect_uris", "grant_types", "token_endpoint_auth_method"}
_LONGEST_NAME = 80
_MOST_UNAPPROVED = 1000


class Client(OAuthClientInformationFull):
    """As it is stored: `client_secret` holds the secret's digest."""

    @property
    def name(self) -> str:
        """One line with nothing invisible in it, since it reaches terminals and logs."""
        visible = "".join(character if character.isprintable() else " " for character in self.client_name or "")
        return " ".join(visible.split())[:_LONGEST_NAME] or "Unnamed client"

    def validate_scope(self, requested_scope: str | None) -> list[str] | None:
        # The owner limits scopes at consent. Limiting them to those registered would rule out stepping up.
        return (requested_scope or "").split() or None

    def validate_redirect_uri(self, redirect_uri: AnyUrl | None) -> AnyUrl:
        # A native app listens on whichever port is free (RFC 8252, 7.3).
        if redirect_uri and is_loopback(redirect_uri):
            wanted = _without_port(redirect_uri)
            if any(_without_port(known) == wanted for known in self.redirect_uris or ()):
                return redirect_uri
        return super().validate_redirect_uri(redirect_uri)


class Clients:
    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime

    def find(self, client_id: str) -> Client | None:
        row = self._runtime.store.row(TABLES, "SELECT * FROM auth_clients WHERE id = ?", (client_id,))
        if row is None:
            return None
        return Client.model_validate_json(row["metadata"]).model_copy(update={"client_secret": row["secret_digest"]})

    def register(self, client: OAuthClientInformationFull) -> None:
        _check_redirect_uris(client.redirect_uris or ())
        secret = digest(client.client_secret) if client.client_secret else None
        with self._runtime.store.transaction(TABLES) as database:
            database.execute(
                """INSERT INTO auth_clients (id, metadata, secret_digest, created_at) VALUES (?, ?, ?, ?)
                   ON CONFLICT (id) DO UPDATE SET metadata = excluded.metadata, created_at = excluded.created_at""",
                (client.client_id, client.model_dump_json(include=_STORED_FIELDS), secret, self._runtime.clock()),
            )
            # Anyone can register, so only what the owner approved may pile up.
            database.execute(
                """DELETE FROM auth_clients WHERE id IN
                   (SELECT id FROM auth_clients WHERE NOT approved ORDER BY created_at DESC LIMIT -1 OFFSET ?)""",
                (_MOST_UNAPPROVED,),
            )

    def is_approved(self, client_id: str) -> bool:
        query = "SELECT 1 FROM auth_clients WHERE id = ? AND approved"
        return self._runtime.store.row(TABLES, query, (client_id,)) is not None

    def mark_approved(self, client: Client) -> None:
        self._runtime.store.rows(TABLES, "UPDATE auth_clients SET approved = 1 WHERE id = ?", (client.client_id,))


class DigestAuthenticator(ClientAuthenticator):
    """The SDK's own authenticator needs each client's secret in the clear."""

    async def authenticate_request(self, request: Request) -> OAuthClientInformationFull:
        form = await request.form()
        client_id, secret = _basic_credentials(request) or (form.get("client_id", ""), form.get("client_secret", ""))
        client = await self.provider.get_client(str(client_id))
        if client is None or form.get("client_id", client_id) != client_id:
            raise AuthenticationError("Unknown client_id")
        if client.client_secret and not hmac.compare_digest(client.client_secret, digest(str(secret))):
            raise AuthenticationError("Missing or wrong client_secret")
        return client


def is_loopback(uri: AnyUrl) -> bool:
    return uri.scheme == "http" and (uri.host or "").strip("[]") in LOOPBACK_NAMES


def _without_port(uri: AnyUrl) -> tuple[str | None, ...]:
    return uri.scheme, uri.username, uri.password, uri.host, uri.path, uri.query, uri.fragment


def _check_redirect_uris(uris: Sequence[AnyUrl]) -> None:
    if not uris:
        raise RegistrationError("invalid_redirect_uri", "redirect_uris is missing.")
    for uri in uris:
        if uri.fragment is not None or uri.username or uri.password:
            raise RegistrationError("invalid_redirect_uri", "A redirect URI cannot have a fragment or a user name.")
        if not (uri.scheme == "https" or is_loopback(uri) or uri.scheme in _EDITOR_SCHEMES or "." in uri.scheme):
            raise RegistrationError(
                "invalid_redirect_uri",
                "A redirect URI must use https, http on loopback, or an app's own scheme such as com.example.app.",
            )


def _basic_credentials(request: Request) -> tuple[str, str] | None:
    scheme, _, encoded = request.headers.get("authorization", "").partition(" ")
    if scheme.lower() != "basic":
        return None
    try:
        client_id, secret = base64.b64decode(encoded).decode().split(":", 1)
    except ValueError as error:
        raise AuthenticationError("Malformed Basic credentials") from error
    return unquote(client_id), unquote(secret)
