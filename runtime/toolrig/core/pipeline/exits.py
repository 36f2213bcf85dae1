"""What the audit log keeps of a program that failed. The call itself succeeded, so nothing else there would tell."""

from toolrig.base.model import JsonObject
from toolrig.base.results import Result
from toolrig.core.call import Call
from toolrig.text.loggable import clip_start, holds_any


def failed_exit(call: Call, result: Result) -> JsonObject:
    """The exit code and the end of the output, for a result that has `exit_code`, `stdout` and `stderr`."""
    data = result.data
    if not isinstance(data, dict) or data.get("exit_code", 0) == 0 or call.policy.effect != "execute":
        return {}
    streams = [data[name] for name in ("stdout", "stderr") if isinstance(data.get(name), str)]
    # A command that is left running as a job has no exit code yet.
    if not streams or (data["exit_code"] is None and result.ok):
        return {}
    details = {} if data["exit_code"] is None else {"exit_code": data["exit_code"]}
    output = "\n".join(text.rstrip("\n") for text in streams if text)
    # A program may print what it was given.
    if output and not holds_any(call.arguments, call.spec.sensitive):
        details["output"] = clip_start(output)
    return details
