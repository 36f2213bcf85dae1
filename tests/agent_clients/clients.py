"""How to run each client against a scripted endpoint. toolrig's own entry comes from `toolrig connect` alone."""

import json
import shlex
import subprocess
from dataclasses import dataclass
from pathlib import Path

from tests.agent_clients.model_apis import CodeMode, Gemini, Messages, Responses
from toolrig.cli.connecting.clients import CLAUDE_CODE_WAITING
from toolrig.testing.servers import TOOLRIG

MODULES = Path(__file__).parent / "node_modules"
KEY = "made-up-key-for-a-scripted-model"
PROMPT = "Do as scripted."


@dataclass
class Place:
    workspace: Path
    home: Path
    url: str
    # All that the client gets. Its set-up adds to it.
    environment: dict

    def run(self, *command):
        done = subprocess.run(command, cwd=self.workspace, env=self.environment, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return done.stdout

    def connect(self, client):
        return self.run(*TOOLRIG, "connect", client)


def write(file, text):
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(text)


def claude_code(place):
    program = MODULES / "@anthropic-ai/claude-code-linux-x64/claude"
    place.environment |= {
        "ANTHROPIC_BASE_URL": place.url,
        "ANTHROPIC_API_KEY": KEY,
        "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
        "ENABLE_TOOL_SEARCH": "false",
        **CLAUDE_CODE_WAITING,
    }
    place.run(program, *shlex.split(place.connect("claude-code"))[1:])
    return [program, "-p", PROMPT, "--allowedTools", "mcp__toolrig"]


def codex(place, *options):
    provider = f'name = "scripted"\nbase_url = "{place.url}/v1"\nwire_api = "responses"\nenv_key = "SCRIPTED_KEY"\n'
    own = f'model_provider = "scripted"\n[model_providers.scripted]\n{provider}\n'
    write(place.home / ".codex/config.toml", own + place.connect("codex"))
    place.environment["SCRIPTED_KEY"] = KEY
    # Nobody is there to approve a call.
    approved = 'mcp_servers.toolrig.default_tools_approval_mode="approve"'
    program = MODULES / "@openai/codex/bin/codex.js"
    return ["node", program, "exec", "--skip-git-repo-check", "-c", approved, *options, PROMPT]


def codex_with_function_calls(place):
    """A model that has neither code mode nor a search for tools, with the room that Codex gives its own models."""
    return codex(place, "-m", "scripted", "-c", "tool_output_token_limit=10000")


def gemini(place):
    write(place.workspace / ".gemini/settings.json", place.connect("gemini"))
    own = {"security": {"auth": {"selectedType": "gemini-api-key"}}, "privacy": {"usageStatisticsEnabled": False}}
    write(place.home / ".gemini/settings.json", json.dumps(own))
    place.environment |= {
        "GOOGLE_GEMINI_BASE_URL": place.url,
        "GEMINI_API_KEY": KEY,
        "GEMINI_CLI_TRUST_WORKSPACE": "true",
    }
    return ["node", MODULES / "@google/gemini-cli/bundle/gemini.js", "-m", "gemini-2.5-pro", "--yolo", "-p", PROMPT]


def opencode(place):
    write(place.workspace / "opencode.json", place.connect("opencode"))
    model = {
        "modalities": {"input": ["text", "image"], "output": ["text"]},
        "limit": {"context": 10**6, "output": 8000},
    }
    provider = {"options": {"baseURL": f"{place.url}/v1", "apiKey": KEY}, "models": {"scripted": model}}
    write(place.home / ".config/opencode/opencode.json", json.dumps({"provider": {"anthropic": provider}}))
    for feature in ("AUTOUPDATE", "MODELS_FETCH", "DEFAULT_PLUGINS", "LSP_DOWNLOAD", "SHARE"):
        place.environment[f"OPENCODE_DISABLE_{feature}"] = "1"
    return [MODULES / "opencode-linux-x64/bin/opencode", "run", "-m", "anthropic/scripted", PROMPT]


@dataclass
class Client:
    # Configures the client in a `Place`, and gives the command that runs it.
    set_up: object
    api: object
    # The most bytes that a source file may take on its way to the model, for each of its own.
    most_growth: float = 1.05
    # Tools that the client keeps from its model.
    drops: tuple = ()


CLIENTS = {
    "claude-code": Client(claude_code, Messages("mcp__toolrig__")),
    "codex": Client(codex, CodeMode(), most_growth=1.15),
    "codex-functions": Client(codex_with_function_calls, Responses()),
    # Without a terminal, it takes any tool of that name for its own.
    "gemini": Client(gemini, Gemini(), drops=("ask_user",)),
    "opencode": Client(opencode, Messages("toolrig_")),
}
