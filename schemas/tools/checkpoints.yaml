group: checkpoints
title: Checkpoints
description: See and take back what changed in the workspace, also through commands.
guide:
  - {need: See or take back all that a task or its commands changed, use: [checkpoint]}

hooks:
  startup: checkpoint_hooks:start_recording
  commands: {changes: "checkpoints.commands:changes", restore: "checkpoints.commands:restore"}
  events: {ChangedOutside: "checkpoint_hooks:name_jobs"}

types:
  SavedCheckpoint:
    type: object
    properties:
      checkpoint_id: {type: string, description: Its id.}
      label: {type: string, description: Its label.}
      time: {type: number, description: "When, in epoch seconds."}
      logical_session_id: {type: [string, "null"], description: Its Logical Session.}
    required: [checkpoint_id, time, logical_session_id]

  HistoryStep:
    type: object
    properties:
      change_id: {type: string, description: The change's id.}
      tool: {type: string, description: "The tool that made it, or `outside`."}
      time: {type: number, description: "When, in epoch seconds."}
      call_id: {type: string, description: The call that made it.}
      logical_session_id: {type: [string, "null"], description: Its Logical Session.}
      summary: {type: string, description: The command or its purpose.}
      changed: {type: array, items: {$ref: ChangedPath}, description: The first 10 paths.}
      changed_count: {type: integer, description: How many paths changed.}
      outside: {type: boolean, description: True if no call was running.}
      jobs: {type: array, items: {type: string}, description: The jobs that were running then.}
      terminals: {type: array, items: {type: string}, description: The terminals that were running then.}
      shared: {type: boolean, description: True if calls overlapped.}
      reverts: {type: string, description: The change that it took back.}
      undone: {type: boolean, description: True if it was taken back.}
      pruned: {type: boolean, description: True if its files are no longer known.}
    required: [change_id, tool, time, logical_session_id, changed, changed_count]

  FileDifference:
    type: object
    properties:
      path: {type: string, description: The file.}
      action: {type: string, enum: [created, modified, deleted, renamed], description: What happened to it.}
      old_path: {type: string, description: Its path before a rename.}
      added: {type: integer, description: Lines added.}
      removed: {type: integer, description: Lines removed.}
      diff: {type: string, description: Its unified diff.}
      next_diff_offset: {type: integer, description: Where a cut diff goes on.}
      note: {type: string, description: What the diff does not show.}
      outside: {type: boolean, description: True if an outside change is included.}
    required: [path, action, added, removed, diff]

  PathAndReason:
    type: object
    properties:
      path: {type: string, description: The path.}
      reason: {type: string, description: Why.}
    required: [path, reason]

tools:
  checkpoint:
    description: Mark a point; list, diff or restore changes, also those of commands.
    details: >-
      `diff` and `restore` take one of `checkpoint_id`, `session_id`, `change_id` and `since_change_id`. A restore is
      one change, which `file_undo` takes back. It leaves outside changes and other tasks' changes alone, and refuses
      where they collide, unless `force`. See [Checkpoints](../checkpoints.md).
    effect: write
    checkpoint: false
    preview: {function: "checkpoints.previews:restore"}
    scopes: [shell:read, shell:write]
    cases:
      action:
        create: {effect: note}
        list: {effect: read, scopes: [shell:read]}
        diff: {effect: read, scopes: [shell:read]}
    remote: true
    mixins: [optional_session]
    input:
      properties:
        action: {type: string, enum: [create, list, diff, restore], description: What to do.}
        label: {type: [string, "null"], default: null, maxLength: 200, description: For create.}
        checkpoint_id: {type: [string, "null"], default: null, description: Since this checkpoint.}
        session_id: {type: [string, "null"], default: null, description: This task's changes.}
        change_id: {type: [string, "null"], default: null, description: This change only.}
        since_change_id: {type: [string, "null"], default: null, description: Its task's later changes.}
        paths: {type: [array, "null"], items: {type: string}, default: null, description: Only these.}
        dry_run: {type: boolean, default: false, description: Only preview.}
        force: {type: boolean, default: false, description: Overwrite others' changes.}
        offset: {type: integer, minimum: 0, maximum: 1000000000, default: 0, description: Items to skip.}
        diff_offset: {type: integer, minimum: 0, default: 0, description: Go on in one file's diff.}
      required: [action]
    output:
      type: object
      properties:
        checkpoint_id: {type: string, description: The new checkpoint.}
        label: {type: string, description: Its label.}
        checkpoints: {type: array, items: {$ref: SavedCheckpoint}, description: "The checkpoints, newest first."}
        changes: {type: array, items: {$ref: HistoryStep}, description: "The changes, newest first."}
        change_count: {type: integer, description: Changes on all pages.}
        files: {type: array, items: {$ref: FileDifference}, description: The net change by file.}
        file_count: {type: integer, description: Files on all pages.}
        added: {type: integer, description: Lines added in all files.}
        removed: {type: integer, description: Lines removed in all files.}
        change_id: {type: string, description: The restore's own change.}
        dry_run: {type: boolean, description: Whether it was only a preview.}
        changed: {type: array, items: {$ref: ChangedPath}, description: What the restore does.}
        changed_count: {type: integer, description: How many paths it changes.}
        conflicts: {type: array, items: {$ref: PathAndReason}, description: Paths that need force.}
        conflict_count: {type: integer, description: How many do.}
        skipped: {type: array, items: {$ref: PathAndReason}, description: Paths left as they are.}
        pruned: {type: integer, description: How many of these changes were pruned.}
        truncated: {type: boolean, description: Whether a list was cut.}
        next_offset: {type: integer, description: The next page's offset.}
    text:
      template: |
        {% for file in files %}
        [toolrig] {{ file.action }} {{ file.old_path | line ~ " -> " if file.old_path }}{{ file.path | line }}{{ ": " ~ file.note if file.note }}
        {{ file.diff -}}
        {% endfor %}
        {% for step in changes %}
        {{ step.change_id }} {{ step.time | utc }} {{ step.tool }}{{ " " ~ step.summary | line if step.summary }}
        {%- for one in step.changed %}{{ ":" if loop.first else "," }} {{ one.action }} {{ one.path | line }}{% endfor %}
        {{- ", and " ~ (step.changed_count - step.changed | length) ~ " more" if step.changed_count > step.changed | length }}
        {% endfor %}
      omit: [files.added, files.removed, changes.call_id]
      usual: {dry_run: false, conflict_count: 0, pruned: 0}
    errors: [not_found, already_exists, not_a_file, not_a_directory, outside_workspace, denied_path, stale_file, not_undoable, unavailable]
    examples:
      - input: {action: create, label: before the upgrade}
        expect: {checkpoint_id: cp_…}
      - given:
          files: {a.txt: "one\n"}
          calls:
            - {tool: checkpoint, input: {action: create}, as: point}
            - {tool: run_shell, input: {command: echo two > a.txt}}
        input: {action: diff, checkpoint_id: "${point.checkpoint_id}"}
        expect: {files: [{path: a.txt, action: modified, diff: "…-one\n+two\n"}], added: 1, removed: 1}
      - given:
          files: {notes/n.txt: keep}
          calls:
            - {tool: checkpoint, input: {action: create}, as: point}
            - {tool: run_shell, input: {command: rm -r notes}}
        input: {action: restore, checkpoint_id: "${point.checkpoint_id}"}
        expect: {changed: [{path: notes/n.txt, action: created}]}
