"""What programs rely on besides the specs, one fact a line. `python -m tests.released.surface` adds to the baseline."""

import inspect
import pkgutil
import re
import tempfile
from pathlib import Path

import click

import toolrig
import toolrig.testing
from tests.released.states import folders_under
from tests.support.http import http_in_process
from toolrig.cli import main

BASELINE = Path(__file__).with_name("surface.txt")
REQUIRES = " requires "

# Besides `__all__`: what docs/packs.md presents, and what a pack's committed, generated code imports.
# A name with `()` is one that packs call, so its parameters count too.
_MEMBERS = {
    "toolrig": "Check() Image() Reply() Service() Tables() ToolError()",
    "toolrig:Call": "ask_client() caller configured() invoke() logical_session_id progress() result_limit service() "
    "settings store workspace",
    "toolrig:CallEnded": "call entry result",
    "toolrig:Caller": "actor client scopes",
    "toolrig:FilesChanged": "call change_id locations",
    "toolrig:Location": "absolute create() reader() relative",
    "toolrig:Result": "code data images message meta ok",
    "toolrig:Runtime": "clock settings spawn() state_folder() store workspace",
    "toolrig:Service": "close()",
    "toolrig:Workspace": "existing() folder() resolve() scratch()",
    "toolrig.store:Store": "rows() transaction()",
    "toolrig.testing": "in_process() over_stdio() require_program()",
    "toolrig.testing:Outcome": "code data images message ok raw",
    "toolrig.testing:Session": "call() data() fails() start()",
    "toolrig.testing.contract": "Contract",
    "toolrig.testing.plugin": "make_rig rig serve workspace",
    "toolrig.hooks": "Hooks()",
    "toolrig.model": "JsonObject Model",
    "toolrig.packs": "Group() Pack()",
    "toolrig.stubs": "Binding Stub() bind()",
}


def surface(server):
    """`server` is an HTTP server in this process."""
    return {*_command("toolrig", main), *_routes(server.endpoints), *_api(server.runtime)}


def breaks(released, today):
    """Additions pass, except a new demand on the callers of something released."""
    gone = {line for line in released - today if REQUIRES not in line}
    demanded = {line for line in today - released if REQUIRES in line and line.partition(REQUIRES)[0] in released}
    return sorted([*(f"gone: {line}" for line in gone), *(f"new: {line}" for line in demanded)])


def baseline():
    return set(BASELINE.read_text("utf-8").splitlines())


def _command(path, command):
    subject = f"cli {path}"
    yield subject
    arguments = [parameter for parameter in command.params if isinstance(parameter, click.Argument)]
    for parameter in command.params:
        names = [f"<{arguments.index(parameter) + 1}>"] if parameter in arguments else parameter.opts
        is_flag = getattr(parameter, "is_flag", False)
        for name in [*names, *parameter.secondary_opts]:
            yield f"{subject} {name}" + ("" if is_flag or parameter in arguments else " VALUE")
        if parameter.required:
            yield f"{subject}{REQUIRES}{names[0]}"
        if parameter.multiple or parameter.nargs == -1:
            yield f"{subject} {names[0]} repeats"
        if isinstance(parameter.default, str | int | float) and not is_flag:
            yield f"{subject} {names[0]} defaults to {parameter.default}"
        for choice in getattr(parameter.type, "choices", ()):
            yield f"{subject} {names[0]} accepts {choice}"
    if isinstance(command, click.Group):
        context = click.Context(command)
        for name in command.list_commands(context):
            yield from _command(f"{path} {name}", command.get_command(context, name))


def _routes(endpoints):
    for endpoint in endpoints:
        path = re.sub(r"\{.*?\}", "*", endpoint.route.path)
        for method in getattr(endpoint.route, "methods", ["WEBSOCKET"]):
            yield f"http {method} {path}"


def _api(runtime):
    for module in (toolrig, toolrig.testing):
        yield from (f"python {module.__name__}.{name}" for name in module.__all__ if hasattr(module, name))
    for place, members in _MEMBERS.items():
        owner = pkgutil.resolve_name(place)
        # A runtime gets its attributes when it is built.
        present = {*dir(runtime if owner is toolrig.Runtime else owner), *getattr(owner, "__dataclass_fields__", ())}
        for member in members.split():
            if (name := member.removesuffix("()")) in present:
                subject = f"python {place.replace(':', '.')}.{name}"
                yield subject
                if member != name:
                    yield from _signature(subject, getattr(owner, name))


def _signature(subject, function):
    yield f"{subject} is {'awaited' if inspect.iscoroutinefunction(function) else 'called'}"
    parameters = [one for one in inspect.signature(function).parameters.values() if one.name != "self"]
    for place, one in enumerate(parameters, 1):
        if one.kind in (one.VAR_POSITIONAL, one.VAR_KEYWORD):
            yield f"{subject} takes {'*' if one.kind is one.VAR_POSITIONAL else '**'}"
            continue
        if one.kind is not one.KEYWORD_ONLY:
            yield f"{subject} takes {one.name} as argument {place}"
        if one.kind is not one.POSITIONAL_ONLY:
            yield f"{subject} takes {one.name}="
        if one.default is one.empty:
            yield f"{subject}{REQUIRES}{one.name}"


if __name__ == "__main__":
    with (
        tempfile.TemporaryDirectory() as root,
        folders_under(Path(root)) as workspace,
        http_in_process(workspace) as server,
    ):
        today = surface(server)
    if BASELINE.exists() and (broken := breaks(baseline(), today)):
        raise SystemExit("\n".join(broken))
    BASELINE.write_text("".join(f"{line}\n" for line in sorted(today)), "utf-8")
