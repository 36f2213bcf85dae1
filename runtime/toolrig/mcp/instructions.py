"""What a client is told at the handshake."""

from toolrig.core.runtime import Runtime

# It comes first, as some clients show the model only the first 250 characters.
_SANDBOX = (
    "Commands, jobs and terminals run in a sandbox: only the workspace and /tmp are writable, and only allowed hosts "
    "are reachable, through $HTTPS_PROXY. They share /tmp and localhost, and browsers reach their ports."
)


def instructions(runtime: Runtime) -> str:
    of_profile = runtime.catalog.instructions
    if not runtime.settings.sandbox:
        return of_profile
    hosts = ", ".join(runtime.settings.sandbox_allow_hosts) or "none"
    return f"{_SANDBOX} Allowed hosts: {hosts}. {of_profile}".strip()
