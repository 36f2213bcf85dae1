"""The advice of the main tools that the facades put in their own words."""

from collections.abc import Mapping

from toolrig.engines.files.advice import NAME_THE_ENCODING
from toolrig.text.advice import Advice, sentences

OLD_PARAMETER = Advice("`old`")
OR_REPLACE_ALL = Advice(", or set replace_all")
RAISE_MAX_BYTES = Advice("raise max_bytes to see")
RAISE_TIMEOUT = Advice("Raise `timeout_s`, or set `persist_on_timeout`.")
MAX_RESULTS_PARAMETER = Advice("`max_results`")
INCLUDE_IGNORED = Advice("(`include_ignored` adds them)")
OR_NO_REGEX = Advice(", or pass `regex: false`")
USE_DOCUMENT_VIEW = Advice('Pass view="document" to read it as Markdown.')
AND_PASS_CONTEXT = Advice(", and pass `context`; or pass `multiline`")


def guess_notice(guesses: Mapping[str, str]) -> str:
    """Says which files' encodings, given by path, were guessed. Empty if there are none."""
    if not guesses:
        return ""
    named = ", ".join(f"{name} for {path[-80:]}" for path, name in list(guesses.items())[:3])
    more = " and more" if len(guesses) > 3 else ""
    return sentences(f"The encoding is a guess: {named}{more}.", NAME_THE_ENCODING)


def continue_at(line: int | None) -> Advice:
    return Advice(f"Continue with start_line={line}.")
