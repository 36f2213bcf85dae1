"""The advice of the main tools that the facades put in their own words."""

from toolrig.text.advice import Advice

OLD_PARAMETER = Advice("`old`")
OR_REPLACE_ALL = Advice(", or set replace_all")
RAISE_MAX_BYTES = Advice("raise max_bytes to see")
RAISE_TIMEOUT = Advice("Raise `timeout_s`, or set `persist_on_timeout`.")
MAX_RESULTS_PARAMETER = Advice("`max_results`")
INCLUDE_IGNORED = Advice("(`include_ignored` adds them)")
OR_NO_REGEX = Advice(", or pass `regex: false`")
AND_PASS_CONTEXT = Advice(", and pass `context`")


def continue_at(line: int | None) -> Advice:
    return Advice(f"Continue with start_line={line}.")
