"""A standalone server's project, and the commands run inside it."""

import json
import os
import sys
from contextlib import chdir

from click.testing import CliRunner
from mcp import StdioServerParameters

from toolrig.cli import main
from toolrig.testing.servers import connect


class ServerProject:
    def __init__(self, parent, *flags):
        self.root = parent
        self.run("new-pack", "acme", *flags)
        self.root = parent / "acme"

    def run(self, *arguments, exit_code=0):
        with chdir(self.root):
            result = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
        assert result.exit_code == exit_code, result.output
        return result.output

    def import_value(self, kind, value, *flags, exit_code=0):
        (self.root / "given.json").write_text(json.dumps(value))
        return self.run("import", kind, "given.json", *flags, exit_code=exit_code)

    def read(self, name):
        return (self.root / name).read_text()

    def serve(self, **variables):
        private = {"ACME_STATE_DIR": str(self.root / "state"), "ACME_CONFIG_DIR": str(self.root / "config")}
        env = {**os.environ, **private, **variables}
        launch = StdioServerParameters(
            command=sys.executable, args=["-m", "acme_generated", "serve"], cwd=self.root, env=env
        )
        return connect(launch, self.root)


def raw_call(session, name, arguments):
    return session.run(session.client.call_tool, name, arguments)


def is_accepted(session, name, arguments):
    """Whether the arguments reach an imported tool's empty handler."""
    text = raw_call(session, name, arguments).content[0].text
    assert "is not written yet" in text or "invalid_argument" in text, (name, arguments, text)
    return "is not written yet" in text


def listed(session):
    tools = session.run(session.client.list_tools).tools
    return {tool.name: tool.model_dump(by_alias=True, exclude_none=True) for tool in tools}
