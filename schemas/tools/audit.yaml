group: audit
title: Audit log
description: A record of every call, refused ones too.
guide:
  - {need: See which calls were made and how they ended, use: [audit_tail]}

hooks:
  commands: {audit: "audit.command:command"}

types:
  AuditEntry:
    type: object
    properties:
      id: {type: string, description: The call's id.}
      ts: {type: number, description: "When it ended, in epoch seconds."}
      event: {type: string, description: The kind of entry.}
      tool: {type: string, description: The tool.}
      client: {type: string, description: The client that called.}
      subject: {type: string, description: Who signed in.}
      actor: {type: string, description: An agent or a person.}
      ok: {type: boolean, description: Whether it succeeded.}
      duration_ms: {type: number, description: How long it took.}
      code: {type: string, description: The error code.}
      message: {type: string, description: The result's message.}
      machine: {type: string, description: The worker that ran it.}
      logical_session_id: {type: string, description: Its Logical Session.}
      purpose: {type: string, description: The stated purpose.}
      explanation: {type: string, description: The stated reasons.}
      parent: {type: string, description: The call that made this one.}
      grant: {type: string, description: The grant that spared it an approval.}
      exit_code: {type: integer, description: "A command's exit code, if not 0."}
      output: {type: string, description: "The end of a failed command's output, redacted."}
      arguments: {type: object, description: "Its arguments, shortened and redacted."}
    required: [id, ts, event]
    additionalProperties: true

tools:
  audit_tail:
    description: Read the newest audit entries, oldest first.
    effect: read
    scopes: [shell:read]
    mixins: [session]
    input:
      properties:
        lines: {type: integer, minimum: 1, default: 100, description: Most entries.}
    output:
      type: object
      properties:
        entries: {type: array, items: {$ref: AuditEntry}, description: The entries.}
        bytes_read: {type: integer, description: Their size in the log.}
        truncated_bytes: {type: integer, description: Size of the older entries.}
      required: [entries, bytes_read, truncated_bytes]
    examples:
      - given:
          calls: [{tool: environment_get}]
        input: {lines: 1}
        expect: {entries: [{tool: environment_get, ok: true}]}
