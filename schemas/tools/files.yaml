group: files
title: Files
description: Read and change files. Every change is all or nothing, and can be undone.
guide:
  - {need: Read a file or some of its lines, use: [file_read]}
  - {need: Look at an image, use: [image_view]}
  - {need: Change part of one file, use: [file_edit]}
  - {need: Change a notebook's cell, use: [notebook_edit]}
  - {need: Change several files at once, use: [file_patch]}
  - {need: "Create, replace, move or delete a file", use: [file_write, file_move, file_delete]}
  - {need: Take back a change, use: [file_undo]}

settings:
  readable_folders:
    type: array
    items: {type: string, minLength: 1}
    default: []
    description: Folders outside the workspace whose files file_read and file_outline may read.
  document_timeout_s: {type: number, exclusiveMinimum: 0, default: 30, description: Time for converting one document.}

hooks:
  startup: files:recover

errors:
  binary_file: The file is binary.
  unreadable_document: The document is encrypted, damaged or of an unknown format.
  not_an_image: The file is not an image of a supported type.
  unencodable: The file's encoding cannot hold the new text.
  no_match: The quoted text is not in the file.
  ambiguous_match: The quoted text is in the file more than once.
  invalid_patch: The patch is malformed.
  stale_file: The file has changed in the meantime.
  secret_overwrite: The redaction marker would replace a real secret.
  not_empty: The folder has contents.
  not_undoable: There is no such change left to undo.

types:
  Side: {type: string, enum: [before, after]}
  Tolerance: {type: string, enum: [exact, trailing_space, indentation]}
  PatchAction: {type: string, enum: [created, modified, deleted, renamed]}
  TextEdit:
    type: object
    properties:
      old: {type: string, minLength: 1, aliases: [old_string, old_text], description: Text to replace.}
      new: {type: string, aliases: [new_string, new_text], description: Its replacement.}
      replace_all: {type: boolean, default: false, description: Replace every match.}
      symbol: {type: string, minLength: 1, maxLength: 500, description: "Instead of old, a whole Class.method."}
      insert: {$ref: Side, description: Put new beside it.}
    required: [new]

  FileContent:
    type: object
    properties:
      path: {type: string, description: The file.}
      bytes: {type: integer, description: Its size.}
      binary: {type: boolean, description: Whether it is binary.}
      content: {type: [string, "null"], description: The text; null if binary.}
      encoding: {type: string, description: The text's encoding.}
      encoding_guessed: {type: boolean, description: Present if that is a guess.}
      start_line: {type: integer, description: Where the symbol starts.}
      total_lines: {type: integer, description: Lines in the file.}
      total_pages: {type: integer, description: "A document's pages, slides, sheets or cells."}
      bytes_read: {type: integer, description: Bytes of the file shown.}
      truncated: {type: boolean, description: Whether the range was cut.}
      truncated_bytes: {type: integer, description: Bytes of the range left out.}
      next_line: {type: [integer, "null"], description: The first line not shown.}
      sha256: {type: [string, "null"], description: The whole file's hash; null if cut.}
      preview: {type: string, description: A binary file's first bytes.}
      preview_encoding: {type: string, description: "`hex` or `base64`."}
      preview_bytes: {type: integer, description: Bytes in the preview.}
      message: {type: string, description: What was left out and why.}
      code: {type: string, description: The error code for this path.}
    required: [path, content, next_line, sha256]

  FileContents:
    type: object
    properties:
      files: {type: array, items: {$ref: FileContent}, description: One entry for each path.}
      total_content_bytes: {type: integer, description: Size of all the content.}
    required: [files, total_content_bytes]

  PatchedFile:
    type: object
    properties:
      path: {type: string, description: The file.}
      action: {$ref: PatchAction, description: What happened to it.}
      old_path: {type: string, description: Its path before a rename.}
    required: [path, action]

  FileChange:
    type: object
    properties:
      change_id: {type: string, description: The change's id.}
      tool: {type: string, description: The tool that made it.}
      call_id: {type: string, description: The call that made it.}
      time: {type: number, description: "When, in epoch seconds."}
      paths: {type: array, items: {type: string}, description: The first 50 paths.}
      path_count: {type: integer, description: How many paths changed.}
      logical_session_id: {type: [string, "null"], description: Its Logical Session.}
      undone: {type: boolean, description: Whether it was undone.}
      undoable: {type: boolean, description: Whether the trash still has it.}
    required: [change_id, tool, call_id, time, paths, path_count, logical_session_id, undone, undoable]

tools:
  file_read:
    description: Read one file or several, whole or by line range. Secrets are redacted.
    details: A list of paths gives `files`, in which a path that failed has a `code` and a `message`.
    effect: read
    scopes: [shell:read]
    remote: true
    mixins: [session]
    input:
      properties:
        path: {type: [string, array], items: {type: string}, aliases: [file, file_path], description: A path or a list of up to 100.}
        start_line: {type: [integer, "null"], minimum: 1, default: null, description: "First line, from 1."}
        end_line: {type: [integer, "null"], minimum: 1, default: null, description: "Last line, inclusive."}
        symbol: {type: string, minLength: 1, maxLength: 500, description: "Only this one, as Class.method."}
        view: {type: string, enum: [plain, document], default: plain, description: "document: PDF, Office, EPUB, notebook, archive as Markdown."}
        pages: {type: [string, "null"], default: null, description: "Pages, slides, sheets or cells: 1-3,7."}
        binary_preview: {type: [string, "null"], enum: [hex, base64, null], default: null, description: Show a binary's start.}
        binary_preview_bytes: {type: integer, minimum: 0, default: 256, description: Bytes to preview.}
        line_numbers: {type: boolean, default: false, description: "Show lines as `12: text`."}
        max_bytes: {type: [integer, "null"], minimum: 1, maximum: 16777216, default: null, description: Most content to return.}
        encoding: {type: [string, "null"], default: null, description: Such as gbk.}
      required: [path]
    output:
      anyOf:
        - {$ref: FileContent}
        - {$ref: FileContents}
    text:
      template: |
        {% for file in files %}
        [toolrig] {{ file.path | line }}{{ " (" ~ file.code ~ ")" if file.code }}{{ ": " ~ file.message if file.message }}
        {{ file.content or file.preview -}}
        {% endfor %}
        {{ content or preview -}}
        {% if content == "" %}
        [toolrig] {{ "The file is empty." if not total_lines else "No text in this range." }}
        {% elif binary %}
        [toolrig] {{ bytes }} bytes.
        {% elif total_lines and not args.symbol and (next_line or args.start_line) %}
        [toolrig] {{ total_lines }} lines in all.
        {% endif %}
      omit:
        [path, bytes_read, truncated, truncated_bytes, preview_encoding, preview_bytes, total_content_bytes, files.bytes,
         files.binary, files.total_lines, files.bytes_read, files.truncated, files.truncated_bytes, files.next_line,
         files.sha256, files.preview_encoding, files.preview_bytes]
      usual: {encoding: utf-8, files.encoding: utf-8}
    errors:
      [not_found, not_a_file, not_a_directory, outside_workspace, denied_path, symbol_not_found, ambiguous_symbol,
       unknown_language, binary_file,
       unreadable_document, timeout]
    examples:
      - given: {files: {notes.txt: "one\ntwo\nthree\n"}}
        input: {path: notes.txt, start_line: 2, end_line: 2, line_numbers: true}
        expect: {content: "2: two", total_lines: 3, next_line: 3}
        text: "2: two\n[toolrig] 3 lines in all.\n[toolrig] sha256=…\n"
      - given: {files: {a.txt: A}}
        input: {path: [a.txt, b.txt]}
        expect: {files: [{content: A}, {code: not_found}]}
        text: "[toolrig] a.txt\nA\n[toolrig] b.txt (not_found): b.txt does not exist. Did you mean `a.txt`?\n[toolrig] 1 of 2 paths could not be read; see their `code`.\n"

  image_view:
    description: Look at a PNG, JPEG, GIF or WebP file, a PDF's page or a notebook's plot.
    effect: read
    scopes: [shell:read]
    remote: true
    mixins: [session]
    result: flat
    images: true
    input:
      properties:
        path: {type: string, aliases: [file, file_path], description: The image file.}
        page: {type: integer, minimum: 1, default: 1, description: Which page or plot.}
      required: [path]
    output:
      type: object
      properties:
        path: {type: string, description: The file.}
        machine: {type: [string, "null"], description: The worker that has it.}
        mime_type: {type: string, description: Type of the image sent.}
        bytes: {type: integer, description: Size of the image sent.}
        file_bytes: {type: integer, description: Size of the file.}
        width: {type: integer, description: Width as sent.}
        height: {type: integer, description: Height as sent.}
        original_width: {type: integer, description: Width in the file.}
        original_height: {type: integer, description: Height in the file.}
        total_pages: {type: integer, description: A PDF's pages or a notebook's images.}
        estimated_tokens: {type: integer, description: Rough cost to a model.}
      required: [path, machine, mime_type, bytes, file_bytes, width, height, original_width, original_height, estimated_tokens]
    text:
      template: |
        [toolrig] {{ mime_type }}, {{ width }}x{{ height }}.
      omit: [path, machine, bytes, file_bytes, original_width, original_height, estimated_tokens]
    errors: [not_found, not_a_file, not_a_directory, outside_workspace, denied_path, not_an_image, unreadable_document, timeout]
    examples:
      - given:
          binary_files: {dot.gif: R0lGODlhAQABAIAAAAAAAP///yH5BAEAAAAALAAAAAABAAEAAAIBRAA7}
        input: {path: dot.gif}
        expect: {mime_type: image/gif, width: 1, height: 1}
        text: "[toolrig] image/gif, 1x1.\n"

  file_write:
    description: Create or replace a whole file atomically, making its folders.
    effect: write
    checkpoint: false
    preview: {files: true}
    scopes: [shell:read, shell:write]
    remote: true
    mixins: [session, purpose]
    input:
      properties:
        path: {type: string, aliases: [file, file_path], description: The file.}
        content: {type: string, description: All of its content.}
        overwrite: {type: boolean, default: true, description: Replace an existing file.}
        encoding: {type: string, enum: [utf-8, base64], default: utf-8, description: How content is given.}
        expected_sha256: {type: [string, "null"], default: null, description: Refuse if the file's hash differs.}
      required: [path, content]
    output:
      type: object
      properties:
        path: {type: string, description: The file.}
        bytes: {type: integer, description: Its size.}
        created: {type: boolean, description: Whether it is new.}
        previous_encoding: {type: string, description: Present if the encoding changed.}
        sha256: {type: string, description: Its new hash.}
        change_id: {type: string, description: The change's id.}
        undoable: {type: boolean, description: Whether it can be undone.}
        diagnostics: {$ref: Diagnostics}
      required: [path, bytes, created, sha256, change_id, undoable]
    text:
      template: |
        [toolrig] {{ "Created" if created else "Replaced" }} {{ path | line }}, {{ bytes }} bytes.{{ " sha256=" ~ sha256 if args.expected_sha256 }}
      usual: {undoable: true}
    errors: [not_found, already_exists, not_a_file, not_a_directory, outside_workspace, denied_path, stale_file, secret_overwrite]
    examples:
      - input: {path: docs/hello.txt, content: "hello\n"}
        expect: {path: docs/hello.txt, bytes: 6, created: true}
        text: "[toolrig] Created docs/hello.txt, 6 bytes.\n[toolrig] change_id=ch_…\n"

  file_edit:
    description: Replace quoted text in a file, keeping its encoding and line endings. Each `old` must match once. All edits or none.
    details: Edits apply in order, each to the result of those before it.
    effect: write
    checkpoint: false
    preview: {files: true}
    scopes: [shell:read, shell:write]
    remote: true
    mixins: [session, purpose]
    input:
      properties:
        path: {type: string, aliases: [file, file_path], description: The file.}
        edits: {type: array, items: {$ref: TextEdit}, minItems: 1, maxItems: 1000, description: Applied in order.}
        fuzzy: {type: boolean, default: false, description: Tolerate other indentation and trailing space.}
        expected_sha256: {type: [string, "null"], default: null, description: Refuse if the file's hash differs.}
        encoding: {type: [string, "null"], default: null, description: Such as gbk.}
      required: [path, edits]
    output:
      type: object
      properties:
        path: {type: string, description: The file.}
        replacements: {type: integer, description: How many places changed.}
        match: {$ref: Tolerance, description: The loosest tolerance needed.}
        diff: {type: string, description: A short unified diff.}
        sha256: {type: string, description: Its new hash.}
        change_id: {type: string, description: The change's id.}
        undoable: {type: boolean, description: Whether it can be undone.}
        diagnostics: {$ref: Diagnostics}
      required: [path, replacements, match, diff, sha256, change_id, undoable]
    text:
      template: |
        {{ diff -}}
        {% if replacements > args.edits | length %}
        [toolrig] {{ replacements }} replacements.
        {% endif %}
        {% if args.expected_sha256 %}
        [toolrig] sha256={{ sha256 }}
        {% endif %}
      omit_on_failure: [nearest, lines]
      usual: {match: exact, undoable: true}
    errors:
      [not_found, not_a_file, not_a_directory, outside_workspace, denied_path, binary_file, unencodable, no_match,
       ambiguous_match, stale_file, secret_overwrite, symbol_not_found, ambiguous_symbol, unknown_language]
    examples:
      - given: {files: {app.py: "debug = True\r\nport = 80\r\n"}}
        input: {path: app.py, edits: [{old: port = 80, new: port = 8080}]}
        expect: {replacements: 1, match: exact, diff: "…+port = 8080…"}
        text: "--- a/app.py\n+++ b/app.py\n@@ -1,2 +1,2 @@\n debug = True\r\n-port = 80\r\n+port = 8080\r\n[toolrig] change_id=ch_…\n"
      - given: {files: {app.py: "n = 0\nn = 0\n"}}
        input: {path: app.py, edits: [{old: n = 0, new: n = 1}]}
        error: ambiguous_match

  notebook_edit:
    description: Replace, insert or delete a Jupyter cell. Insert goes before `cell`, or last.
    details: Replacing a cell's source clears its output. The rest of the file keeps its bytes.
    effect: write
    checkpoint: false
    preview: {files: true}
    scopes: [shell:read, shell:write]
    remote: true
    mixins: [session]
    input:
      properties:
        path: {type: string, description: The file.}
        action: {type: string, enum: [replace, insert, delete], default: replace, description: What to do.}
        cell: {type: [string, integer], description: "Id, or index from 0."}
        source: {type: string, description: Its text.}
        cell_type: {type: string, enum: [code, markdown, raw], description: Its type.}
        expected_sha256: {type: string, description: Refuse if the file's hash differs.}
      required: [path]
    output:
      type: object
      properties:
        path: {type: string, description: The file.}
        index: {type: integer, description: The cell's index.}
        cell_id: {type: string, description: "Its id, if the notebook has ids."}
        diff: {type: string, description: A short diff of its source.}
        sha256: {type: string, description: The file's new hash.}
        change_id: {type: string, description: The change's id.}
        undoable: {type: boolean, description: Whether it can be undone.}
      required: [path, index, diff, sha256, change_id, undoable]
    text:
      template: |
        {{ diff -}}
        {% if args.expected_sha256 %}
        [toolrig] sha256={{ sha256 }}
        {% endif %}
      usual: {undoable: true}
    errors:
      [not_found, not_a_file, not_a_directory, outside_workspace, denied_path, unreadable_document, ambiguous_match,
       stale_file, secret_overwrite]
    examples:
      - given:
          files:
            a.ipynb: >-
              {"cells": [{"cell_type": "markdown", "id": "intro", "metadata": {}, "source": "Old"}],
              "metadata": {}, "nbformat": 4, "nbformat_minor": 5}
        input: {path: a.ipynb, cell: intro, source: New}
        expect: {index: 0, cell_id: intro, diff: "…-Old\n+New\n"}
        text: "--- a/a.ipynb\n+++ b/a.ipynb\n@@ -1 +1 @@\n-Old\n+New\n[toolrig] index=0…change_id=ch_…\n"

  file_patch:
    description: Apply a unified or git diff, a `*** Begin Patch` envelope, or SEARCH/REPLACE blocks after their paths. All files or none.
    effect: write
    checkpoint: false
    preview: {files: true}
    scopes: [shell:read, shell:write]
    remote: true
    mixins: [session, purpose]
    input:
      properties:
        patch: {type: string, description: The patch text.}
        cwd: {type: string, default: ".", description: Folder its paths start from.}
        encoding: {type: [string, "null"], default: null, description: Such as gbk.}
      required: [patch]
    output:
      type: object
      properties:
        files: {type: array, items: {$ref: PatchedFile}, description: The files that changed.}
        change_id: {type: string, description: The change's id.}
        undoable: {type: boolean, description: Whether it can be undone.}
        diagnostics: {$ref: Diagnostics}
        truncated: {type: boolean, description: Whether the list was cut.}
        cwd: {type: string, description: The folder.}
        duration_ms: {type: integer, description: How long it took.}
        stdout: {type: string, description: A summary.}
        stderr: {type: string, description: Always empty.}
        ok: {type: boolean, description: Always true.}
        exit_code: {type: integer, description: Always 0.}
        timed_out: {type: boolean, description: Always false.}
      required: [files, change_id, undoable, truncated, cwd, duration_ms, stdout, stderr, ok, exit_code, timed_out]
    text:
      template: |
        {% for file in files %}
        {{ file.action }} {{ file.old_path | line ~ " -> " if file.old_path }}{{ file.path | line }}
        {% endfor %}
      omit: [cwd, duration_ms, stdout, ok, exit_code, timed_out]
      omit_on_failure: [nearest, lines]
      usual: {undoable: true}
    errors:
      [not_found, already_exists, not_a_file, not_a_directory, outside_workspace, denied_path, binary_file, unencodable,
       invalid_patch, no_match, ambiguous_match, stale_file, secret_overwrite]
    examples:
      - given: {files: {a.txt: "red\ngreen\n"}}
        input: {patch: "--- a/a.txt\n+++ b/a.txt\n@@ -1,2 +1,2 @@\n red\n-green\n+teal\n"}
        expect: {files: [{path: a.txt, action: modified}]}
        text: "modified a.txt\n[toolrig] change_id=ch_…\n"
      - given: {files: {a.txt: "red\n"}}
        input: {patch: "*** Begin Patch\n*** Update File: a.txt\n*** Move to: b.txt\n@@\n-red\n+teal\n*** End Patch\n"}
        expect: {files: [{path: b.txt, action: renamed, old_path: a.txt}]}
        text: "renamed a.txt -> b.txt\n[toolrig] change_id=ch_…\n"
      - given: {files: {a.txt: "red\n"}}
        input: {patch: "a.txt\n<<<<<<< SEARCH\nred\n=======\nteal\n>>>>>>> REPLACE\n"}
        expect: {files: [{path: a.txt, action: modified}]}
        text: "modified a.txt\n[toolrig] change_id=ch_…\n"

  file_delete:
    description: Move a file, symlink or folder to the trash.
    effect: write
    checkpoint: false
    preview: {files: true}
    scopes: [shell:read, shell:write]
    remote: true
    mixins: [session, purpose]
    input:
      properties:
        path: {type: string, aliases: [file, file_path], description: What to delete.}
        recursive: {type: boolean, default: false, description: Allow a folder with contents.}
      required: [path]
    output:
      type: object
      properties:
        path: {type: string, description: What was deleted.}
        deleted: {type: string, enum: [file, directory, link], description: Its kind.}
        trash_path: {type: string, description: Where the trash keeps it.}
        change_id: {type: string, description: The change's id.}
        undoable: {type: boolean, description: Whether it can be undone.}
        diagnostics: {$ref: Diagnostics}
      required: [path, deleted, change_id, undoable]
    text:
      usual: {undoable: true}
    errors: [not_found, not_a_file, not_a_directory, outside_workspace, denied_path, not_empty, stale_file]
    examples:
      - given: {files: {old.txt: bye}}
        input: {path: old.txt}
        expect: {deleted: file, trash_path: ".toolrig/trash/…/old.txt"}

  file_move:
    description: Move or rename a file, symlink or folder. Also brings one back from its trash path.
    effect: write
    checkpoint: false
    preview: {files: true}
    scopes: [shell:read, shell:write]
    remote: true
    mixins: [optional_session, purpose]
    input:
      properties:
        source_path: {type: string, description: What to move.}
        destination_path: {type: string, description: Its whole new path.}
        overwrite: {type: boolean, default: false, description: Trash what is there first.}
        update_imports: {type: boolean, default: false, description: Have the language server mend imports.}
      required: [source_path, destination_path]
    output:
      type: object
      properties:
        path: {type: string, description: The new path.}
        source_path: {type: string, description: The old path.}
        trash_path: {type: string, description: Where the trash keeps what was overwritten.}
        updated: {type: array, items: {type: string}, description: Files whose imports changed.}
        change_id: {type: string, description: The change's id.}
        undoable: {type: boolean, description: Whether it can be undone.}
        diagnostics: {$ref: Diagnostics}
      required: [path, source_path, change_id, undoable]
    text:
      usual: {undoable: true}
    errors:
      [not_found, already_exists, not_a_file, not_a_directory, outside_workspace, denied_path, no_language_server,
       language_server_failed, timeout, unavailable, binary_file, unencodable, stale_file]
    examples:
      - given: {files: {draft.md: hi}}
        input: {source_path: draft.md, destination_path: docs/final.md}
        expect: {path: docs/final.md}

  file_undo:
    description: Undo the newest file tool change, or any change_id, a command's too; redo; or list. Refuses if the file has changed since.
    effect: write
    preview: {function: "files.undo:preview"}
    checkpoint: false
    scopes: [shell:read, shell:write]
    cases:
      action:
        list: {effect: read, scopes: [shell:read]}
    remote: true
    mixins: [optional_session, purpose]
    input:
      properties:
        action: {type: string, enum: [undo, list, redo], default: undo, description: What to do.}
        change_id:
          type: [string, "null"]
          default: null
          description: "Default: the newest not undone. With list, show this one's diff."
    output:
      type: object
      properties:
        change_id: {type: string, description: The change that was undone.}
        paths: {type: array, items: {type: string}, description: The first 50 paths.}
        diagnostics: {$ref: Diagnostics}
        changes: {type: array, items: {$ref: FileChange}, description: "The changes, newest first."}
        truncated: {type: boolean, description: Whether the list was cut.}
        diff: {type: string, description: The listed change's diff.}
    text:
      omit: [changes.call_id]
      usual: {changes.undone: false, changes.undoable: true, changes.path_count: 1}
    errors: [not_found, already_exists, not_a_file, not_a_directory, denied_path, stale_file, not_undoable, unavailable]
    examples:
      - given:
          files: {a.txt: first}
          calls: [{tool: file_write, input: {path: a.txt, content: second}}]
        input: {}
        expect: {paths: [a.txt]}
      - given:
          calls: [{tool: file_write, input: {path: a.txt, content: first}}]
        input: {action: list}
        expect: {changes: [{tool: file_write, paths: [a.txt], undone: false}]}
