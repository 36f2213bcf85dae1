from collections.abc import Iterator
from contextlib import suppress

from toolrig import Call, Reply
from toolrig.jail.workspace import printable
from toolrig.text.advice import sentences
from toolrig.text.secrets import LONGEST_SECRET, find_secrets
from toolrig_generated.models.search import SecretFinding, SecretScanInput, SecretScanOutput
from toolrig_handlers.search.limits import ItemLimit, first_page
from toolrig_handlers.search.reading import Block, NotSearchableError, blocks
from toolrig_handlers.search.walking import Walk
from toolrig_handlers.shared.advice import MAX_RESULTS_PARAMETER

_USUAL_FINDINGS = 200


async def secret_scan(call: Call, args: SecretScanInput) -> Reply[SecretScanOutput]:
    walk = Walk(call, call.workspace.existing(args.cwd), include_ignored=args.include_ignored, glob=args.glob)

    def page(findings: list[SecretFinding], cut_notice: str) -> Reply[SecretScanOutput]:
        unread = walk.skipped.count("partly read", "unreadable")
        output = SecretScanOutput(findings=findings, truncated=bool(cut_notice), truncated_files=unread)
        verdict = cut_notice if findings else "No secrets found."
        return Reply(output, sentences(verdict, walk.skipped.notice()))

    limit = ItemLimit(args.max_results, _USUAL_FINDINGS, MAX_RESULTS_PARAMETER, "findings")
    return await first_page(call, _findings(walk), limit, walk.deadline, page)


def _findings(walk: Walk) -> Iterator[SecretFinding]:
    # Denied files are scanned too: a key that git does not ignore is just what a scan should find.
    for path in walk.files():
        with suppress(NotSearchableError):
            for block in blocks(walk, path):
                for kind, line in _secrets_of(block):
                    yield SecretFinding(type=kind, path=printable(path), line=line)


def _secrets_of(block: Block) -> Iterator[tuple[str, int]]:
    offset = max(block.start - LONGEST_SECRET, 0)
    line, counted_to = block.first_line, block.start
    for secret in find_secrets(block.text[offset : block.end + LONGEST_SECRET]):
        start = offset + secret.start
        # People know a key by its BEGIN line.
        if secret.type == "private_key" and (begin := block.text.rfind("-----BEGIN ", offset, start)) >= 0:
            start = begin
        if block.start <= start < block.end:
            line += block.text.count("\n", counted_to, start)
            counted_to = start
            yield secret.type, line
