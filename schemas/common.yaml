# What every pack can use: scopes, error codes, mixins and named types.

scopes:
  shell:read: Read files, state and logs.
  shell:write: Change files and notes.
  shell:execute: Run commands and code.
  browser:use: Use the browser and the web.
  file:share: Create download links.
  remote:use: Use and manage remote workers.

errors:
  invalid_argument: An argument is missing, unknown or has a bad value.
  insufficient_scope: The caller's token lacks a scope that the call needs.
  mode_refused: The permission mode does not allow the call.
  declined: The user said no.
  nobody_to_ask: The call needs a person's answer, and nobody can give one.
  unknown_session: No Logical Session has this id.
  session_ended: The Logical Session has ended.
  session_stale: The Logical Session was idle too long. Resume it.
  idempotency_conflict: The idempotency key was used for another request.
  unknown_machine: No worker has this name.
  machine_offline: The worker is not connected.
  schema_mismatch: The worker has another version of this tool.
  outcome_unknown: The call may or may not have taken effect. Check before you repeat it.
  cancelled: The call was cancelled.
  permission_denied: The operating system refused access.
  disk_full: The disk is full.
  read_only_disk: The disk is read-only.
  io_error: The operating system reported another failure.
  state_unavailable: The state folder cannot be used.
  too_large: The input or the result is over a limit.
  internal: A bug in toolrig. The server's log has the traceback.
  not_found: The path, or the thing with this id, does not exist.
  already_exists: Something with this path or name exists already.
  not_a_file: The path is not a regular file.
  not_a_directory: The path is not a folder.
  outside_workspace: The path leads out of the workspace.
  denied_path: The path is on the list of denied paths.
  invalid_pattern: The regular expression or glob is not valid.
  timeout: The time limit ran out.
  unavailable: A program, package or setting that the tool needs is missing.
  limit_reached: Too many of these are open. End one first.

# The pipeline or the system can give these for any tool, so no spec lists them.
every_tool_errors:
  - invalid_argument
  - insufficient_scope
  - mode_refused
  - declined
  - nobody_to_ask
  - unknown_session
  - session_ended
  - session_stale
  - idempotency_conflict
  - unknown_machine
  - machine_offline
  - schema_mismatch
  - outcome_unknown
  - cancelled
  - permission_denied
  - disk_full
  - read_only_disk
  - io_error
  - state_unavailable
  - too_large
  - internal

# These descriptions are repeated in most tools, so each byte counts.
mixins:
  session:
    properties:
      logical_session_id: {type: [string, "null"], description: Task id or null.}
    required: [logical_session_id]
  optional_session:
    properties:
      logical_session_id: {type: [string, "null"], default: null, description: Task id or null.}
  purpose:
    properties:
      purpose: {type: [string, "null"], default: null, maxLength: 500, description: "Why, in brief."}
      explanation: {type: [string, "null"], default: null, maxLength: 2000, description: "Why, in full."}
  remote:
    properties:
      machine: {type: [string, "null"], default: null, description: Worker to run on.}
  idempotency:
    properties:
      idempotency_key: {type: [string, "null"], default: null, maxLength: 256, description: Makes a retry safe.}

types:
  DiagnosticsStatus: {type: string, enum: [fresh, pending, failed]}
  Severity: {type: string, enum: [error, warning, information, hint]}
  Envelope:
    type: object
    properties:
      ok: {type: boolean, description: False if the call failed.}
      message: {type: string, description: "What happened, if it needs saying."}
      data: {description: "The result, or the failure."}
    required: [ok, message, data]

  Failure:
    type: object
    description: Why the call failed, with any partial result.
    properties:
      code: {type: string, description: Stable error code.}
    required: [code]
    additionalProperties: true

  ChangedPath:
    type: object
    properties:
      path: {type: string, description: The path.}
      action: {type: string, enum: [created, modified, deleted], description: What happened to it.}
    required: [path, action]

  Diagnostic:
    type: object
    properties:
      path: {type: string, description: The file.}
      line: {type: integer, description: "Line, from 1."}
      column: {type: integer, description: "Column, from 1."}
      severity: {$ref: Severity, description: How serious it is.}
      message: {type: string, description: What is wrong.}
      source: {type: string, description: The checker and its rule.}
      text: {type: string, description: That line's text.}
      old: {type: boolean, description: True if it was there before.}
    required: [path, line, column, severity, message]
    text:
      template: |
        {{ path | line }}:{{ line }}:{{ column }}: {{ "old " if old }}{{ severity }}: {{ message }}{{ " (" ~ source ~ ")" if source }}
        {% if text %}
          {{ text }}
        {% endif %}

  Diagnostics:
    type: object
    description: What a language server finds in the changed files and their users.
    properties:
      status: {$ref: DiagnosticsStatus, description: Whether the server answered in time.}
      items: {type: array, items: {$ref: Diagnostic}, description: "New findings, then a few old ones."}
      mended: {type: array, items: {type: string}, description: Findings that are gone.}
      old: {type: integer, description: How many were there before.}
      hints: {type: integer, description: How many hints there are.}
      note: {type: string, description: Why they are incomplete.}
    required: [status, items]
    text:
      template: |
        [toolrig] Diagnostics: {{ (items | length or "none") if status == "fresh" else status }}.{{ " " ~ note if note }}
        {% for one in items %}
        {{ one.path | line }}:{{ one.line }}:{{ one.column }}: {{ "old " if one.old }}{{ one.severity }}: {{ one.message }}{{ " (" ~ one.source ~ ")" if one.source }}
        {% if one.text %}
          {{ one.text }}
        {% endif %}
        {% endfor %}
