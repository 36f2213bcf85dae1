from toolrig import Call, Reply
from toolrig.text.paging import fit
from toolrig_generated.models.audit import AuditEntry, AuditTailInput, AuditTailOutput


async def audit_tail(call: Call, args: AuditTailInput) -> Reply[AuditTailOutput]:
    log = call.runtime.audit

    def build(max_bytes: int) -> Reply[AuditTailOutput]:
        page = log.tail(args.lines, max_bytes)
        entries = [AuditEntry.model_validate(entry) for entry in page.entries]
        output = AuditTailOutput(entries=entries, bytes_read=page.size, truncated_bytes=max(log.size() - page.size, 0))
        if page.more and len(entries) < args.lines:
            return Reply(output, f"Only the newest {len(entries)} entries fit in a result. `toolrig audit` shows more.")
        return Reply(output)

    return fit(build, call.result_limit, call.fits)
