"""HTTP servers for tests, on a free loopback port: a process of its own, or a quicker one in this process."""

import os
import re
import subprocess
import tempfile
import time
from contextlib import ExitStack, asynccontextmanager, contextmanager
from pathlib import Path

import httpx2
from anyio.from_thread import start_blocking_portal
from mcp.client.streamable_http import streamable_http_client

from tests.support.waiting import wait_for
from toolrig.assembly import build_runtime
from toolrig.base.platforms import system
from toolrig.http.auth.owner import Owner
from toolrig.http.auth.scopes import known_scopes
from toolrig.http.auth.tokens import Tokens
from toolrig.http.serving import serving
from toolrig.settings.sources import Sources
from toolrig.testing.servers import TOOLRIG, connect

PATIENCE_S = 120


class HttpServer:
    """`url` has no slash at the end. `http` is a plain client for it, which sends no token."""

    def __init__(self, stack, url, runtime):
        self._stack = stack
        self.url = url
        self.port = int(url.rpartition(":")[2])
        # For a process, this is a second runtime on the same state folder.
        self.runtime = runtime
        self.http = stack.enter_context(plain_client(base_url=url))

    @property
    def secret(self):
        return self.runtime.services.get(Owner).secret()

    def token(self, *scopes, name="test", ttl_s=None):
        """A script's token. Without scopes it has them all."""
        tokens = self.runtime.services.get(Tokens)
        with tokens.granting(name, scopes or known_scopes(self.runtime.catalog.packs)) as grant:
            return tokens.issue(grant, "access", ttl_s)

    def connect(self, token=None, *, auth=None, **client_options):
        """A `Session`, closed with the server. `mode="legacy"` speaks the older protocol era."""
        headers = {} if auth else {"Authorization": f"Bearer {token or self.token()}"}
        transport = _transport(self.url + "/mcp", headers, auth)
        settings = self.runtime.settings
        return self._stack.enter_context(connect(transport, settings.workspace, packs=settings.packs, **client_options))

    def stop(self):
        """Close the sessions, then shut the server down. Safe to repeat."""
        self._stack.close()


def plain_client(**options):
    # Without TLS there are no certificates to load, which is most of a client's cost.
    return httpx2.Client(trust_env=False, verify=False, timeout=PATIENCE_S, **options)


@contextmanager
def http_process(workspace, *flags, env=None):
    """`toolrig serve --http`, with `process` and `output()`. A later `--port` in `flags` wins."""
    with ExitStack() as stack:
        log = Path(stack.enter_context(tempfile.TemporaryDirectory())) / "output"
        with log.open("wb") as sink:
            process = subprocess.Popen(
                [*TOOLRIG, "serve", "--http", "--port", "0", "--workspace", str(workspace), *flags],
                stdin=subprocess.DEVNULL,
                stdout=sink,
                stderr=sink,
                env={**os.environ, **(env or {})},
            )
        stack.callback(_end, process)

        def listening():
            assert process.poll() is None, f"the server ended: {log.read_text()}"
            return re.search(r"Listening on (\S+)/mcp\n", log.read_text())

        url = wait_for(listening, "the server's URL", PATIENCE_S)[1]
        state_dir = _values(flags, "--state-dir") or [(env or {}).get("TOOLRIG_STATE_DIR")]
        runtime = build_runtime(
            Sources({"workspace": workspace, "state_dir": state_dir[-1], "packs": _values(flags, "--pack")})
        )
        stack.callback(runtime.audit.close)
        stack.callback(runtime.store.close)
        server = HttpServer(stack, url, runtime)
        server.process, server.output = process, log.read_text
        yield server


@contextmanager
def http_in_process(workspace, *, clock=time.time, **settings):
    """The same server on a thread, with its own `runtime`, `endpoints` and `portal`."""

    @asynccontextmanager
    async def running():
        sources = Sources({"workspace": workspace, "http_port": 0, **settings})
        async with build_runtime(sources, clock=clock) as runtime, serving(runtime) as (site, endpoints):
            await runtime.started()
            yield runtime, site, endpoints

    with ExitStack() as stack:
        portal = stack.enter_context(start_blocking_portal(backend_options={"loop_factory": system.new_event_loop}))
        runtime, site, endpoints = stack.enter_context(portal.wrap_async_context_manager(running()))
        server = HttpServer(stack, site.local_url, runtime)
        server.endpoints, server.portal = endpoints, portal
        yield server


@asynccontextmanager
async def _transport(url, headers, auth):
    async with (
        httpx2.AsyncClient(headers=headers, auth=auth, trust_env=False, verify=False, timeout=PATIENCE_S) as client,
        streamable_http_client(url, http_client=client) as streams,
    ):
        yield streams


def _values(flags, name):
    return tuple(flags[index + 1] for index, flag in enumerate(flags) if flag == name)


def _end(process):
    process.terminate()
    try:
        process.wait(PATIENCE_S)
    finally:
        process.kill()
