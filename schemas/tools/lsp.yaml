group: lsp
title: Language servers
description: Check, explore and rename code with the language servers that you register.
guide:
  - {need: Find the errors in a source file, use: [lsp_diagnostics]}
  - {need: See where a symbol is defined and used, use: [lsp_definition, lsp_references]}
  - {need: Read a symbol's type and documentation, use: [lsp_hover]}
  - {need: Outline a file or find a symbol by name, use: [lsp_symbols, lsp_workspace_symbols]}
  - {need: Rename a symbol in every file, use: [lsp_rename]}

errors:
  no_language_server: No registered language server can do this for the file.
  language_server_failed: The language server crashed or refused. The message has its reason.
  symbol_not_found: The file has no such symbol.
  ambiguous_symbol: Several symbols in the file have this name.

settings:
  lsp_timeout_s: {type: number, exclusiveMinimum: 0, default: 60, description: Seconds that a language server has to answer.}
  lsp_change_wait_s: {type: number, minimum: 0, default: 3, description: Seconds that a file change waits for diagnostics.}
  lsp_idle_s: {type: number, exclusiveMinimum: 0, default: 600, description: Seconds until an unused language server is stopped.}

hooks:
  checks: lsp.checks:checks
  commands: {lsp: "lsp.command:command"}
  events:
    FilesChanging: lsp.listener:files_changing
    FilesChanged: lsp.listener:files_changed
    ImportsWanted: lsp.moving:imports_wanted

types:
  SourcePosition: {type: string, pattern: '^\d{1,9}(:\d{1,9})?$', description: "line:column, from 1."}

  CodeLocation:
    type: object
    properties:
      path: {type: string, description: The file.}
      line: {type: integer, description: "Line, from 1."}
      column: {type: integer, description: "Column, from 1."}
      text: {type: string, description: That line's text.}
      external: {type: boolean, description: True outside the workspace.}
    required: [path, line, column]
    text:
      template: |
        {{ path | line }}:{{ line }}:{{ column }}:{{ " (external)" if external }} {{ text }}

  CodeSymbol:
    type: object
    properties:
      name: {type: string, description: Its name.}
      kind: {type: string, description: Such as class or function.}
      container: {type: string, description: The symbol that holds it.}
      path: {type: string, description: The file.}
      line: {type: integer, description: "Line, from 1."}
      column: {type: integer, description: "Column, from 1."}
      text: {type: string, description: That line's text.}
    required: [name, kind, path, line, column]
    text:
      template: |
        {{ path | line ~ ":" if path and path != args.file }}{{ line }}:{{ column }}: {{ kind }} {{ container ~ "." if container }}{{ name }}{{ ": " ~ text if text }}

  RenamedFile:
    type: object
    properties:
      path: {type: string, description: The file.}
      edits: {type: integer, description: Places changed in it.}
    required: [path, edits]

tools:
  lsp_diagnostics:
    description: List the errors and warnings in a source file or a folder.
    effect: read
    scopes: [shell:read]
    remote: true
    mixins: [optional_session]
    input:
      properties:
        file: {type: string, aliases: [path, file_path], description: A file or a folder.}
        offset: {type: integer, minimum: 0, default: 0, description: Results to skip.}
      required: [file]
    output:
      type: object
      properties:
        diagnostics: {type: array, items: {$ref: Diagnostic}, description: Most serious first.}
        total: {type: integer, description: How many there are.}
        next_offset: {type: integer, description: The offset for the rest.}
        status: {$ref: DiagnosticsStatus, description: Whether every server has answered.}
        files: {type: integer, description: How many were checked.}
      required: [diagnostics, total]
    errors: [no_language_server, language_server_failed, timeout, unavailable, not_found, not_a_file, not_a_directory, binary_file, outside_workspace, denied_path]
    examples:
      - given:
          fixture: language_server
          files: {a.py: "count: int = 'three'\n"}
        input: {file: a.py}
        expect: {diagnostics: [{path: a.py, line: 1, severity: error, text: "count: int = 'three'"}], total: 1}
        text: "total: 1\n…[toolrig] diagnostics:\na.py:1:14: error: …\n  count: int = 'three'\n"

  lsp_definition:
    description: Find where a symbol is defined. Give `position` or `symbol`.
    effect: read
    scopes: [shell:read]
    remote: true
    mixins: [optional_session]
    input:
      properties:
        file: {type: string, aliases: [path, file_path], description: A file with it.}
        position: {$ref: SourcePosition}
        symbol: {type: string, minLength: 1, description: "Its name, or `Class.member`."}
        line: {type: integer, minimum: 0, lean: false, description: "Its line, from 0."}
        character: {type: integer, minimum: 0, default: 0, lean: false, description: "Its UTF-16 column, from 0."}
      required: [file]
    output:
      type: object
      properties:
        symbol: {type: string, description: The name that was taken.}
        locations: {type: array, items: {$ref: CodeLocation}, description: Its definitions.}
      required: [locations]
    errors: [no_language_server, language_server_failed, timeout, unavailable, symbol_not_found, not_found, not_a_file, not_a_directory, binary_file, outside_workspace, denied_path]
    examples:
      - given:
          fixture: language_server
          files:
            shapes.py: "def area(side: int) -> int:\n    return side * side\n"
            main.py: "from shapes import area\n\nprint(area(2))\n"
        input: {file: main.py, symbol: area}
        expect: {locations: [{path: shapes.py, line: 1, text: "def area(side: int) -> int:"}]}
        text: "[toolrig] locations:\nshapes.py:1:5: def area(side: int) -> int:\n"

  lsp_references:
    description: Find every use of a symbol, and its definition. Give `position` or `symbol`.
    effect: read
    scopes: [shell:read]
    remote: true
    mixins: [optional_session]
    input:
      properties:
        file: {type: string, aliases: [path, file_path], description: A file with it.}
        position: {$ref: SourcePosition}
        symbol: {type: string, minLength: 1, description: "Its name, or `Class.member`."}
        line: {type: integer, minimum: 0, lean: false, description: "Its line, from 0."}
        character: {type: integer, minimum: 0, default: 0, lean: false, description: "Its UTF-16 column, from 0."}
        offset: {type: integer, minimum: 0, default: 0, description: Results to skip.}
      required: [file]
    output:
      type: object
      properties:
        symbol: {type: string, description: The name that was taken.}
        locations: {type: array, items: {$ref: CodeLocation}, description: By path and line.}
        total: {type: integer, description: How many there are.}
        next_offset: {type: integer, description: The offset for the rest.}
      required: [locations, total]
    errors: [no_language_server, language_server_failed, timeout, unavailable, symbol_not_found, not_found, not_a_file, not_a_directory, binary_file, outside_workspace, denied_path]
    examples:
      - given:
          fixture: language_server
          files:
            shapes.py: "def area(side: int) -> int:\n    return side * side\n"
            main.py: "from shapes import area\n\nprint(area(2))\n"
        input: {file: shapes.py, position: "1:5"}
        expect: {locations: [{path: main.py, line: 1}, {path: main.py, line: 3}, {path: shapes.py, line: 1}]}
        text: "…total: 3\n[toolrig] locations:\nmain.py:1:20: from shapes import area\nmain.py:3:7: print(area(2))\nshapes.py:1:5: def area(side: int) -> int:\n"

  lsp_hover:
    description: Show a symbol's type and documentation. Give `position` or `symbol`.
    effect: read
    scopes: [shell:read]
    remote: true
    mixins: [optional_session]
    input:
      properties:
        file: {type: string, aliases: [path, file_path], description: A file with it.}
        position: {$ref: SourcePosition}
        symbol: {type: string, minLength: 1, description: "Its name, or `Class.member`."}
        line: {type: integer, minimum: 0, lean: false, description: "Its line, from 0."}
        character: {type: integer, minimum: 0, default: 0, lean: false, description: "Its UTF-16 column, from 0."}
      required: [file]
    output:
      type: object
      properties:
        symbol: {type: string, description: The name that was taken.}
        contents: {type: string, description: Markdown; empty if there is none.}
        location: {$ref: CodeLocation, description: The place that was asked about.}
      required: [contents, location]
    errors: [no_language_server, language_server_failed, timeout, unavailable, symbol_not_found, not_found, not_a_file, not_a_directory, binary_file, outside_workspace, denied_path]
    examples:
      - given:
          fixture: language_server
          files:
            shapes.py: "def area(side: int) -> int:\n    return side * side\n"
            main.py: "from shapes import area\n\nprint(area(2))\n"
        input: {file: main.py, symbol: area}
        expect: {contents: "…def area(side: int) -> int…"}

  lsp_symbols:
    description: Outline a source file, with its classes, functions and variables.
    effect: read
    scopes: [shell:read]
    remote: true
    mixins: [optional_session]
    input:
      properties:
        file: {type: string, aliases: [path, file_path], description: The file to outline.}
        offset: {type: integer, minimum: 0, default: 0, description: Results to skip.}
      required: [file]
    output:
      type: object
      properties:
        symbols: {type: array, items: {$ref: CodeSymbol}, description: In the file's order.}
        total: {type: integer, description: How many there are.}
        next_offset: {type: integer, description: The offset for the rest.}
      required: [symbols, total]
    errors: [no_language_server, language_server_failed, timeout, unavailable, not_found, not_a_file, not_a_directory, binary_file, outside_workspace, denied_path]
    examples:
      - given:
          fixture: language_server
          files:
            shapes.py: "def area(side: int) -> int:\n    return side * side\n"
            main.py: "from shapes import area\n\nprint(area(2))\n"
        input: {file: shapes.py}
        expect: {symbols: [{name: area, kind: function, line: 1}]}
        text: "total: 1\n[toolrig] symbols:\n1:5: function area: def area(side: int) -> int:\n"

  lsp_workspace_symbols:
    description: Find symbols by name in the whole workspace. An empty query gives the leading ones.
    effect: read
    scopes: [shell:read]
    remote: true
    mixins: [optional_session]
    input:
      properties:
        query: {type: string, default: "", description: A name or a part of one.}
        offset: {type: integer, minimum: 0, default: 0, description: Results to skip.}
    output:
      type: object
      properties:
        symbols: {type: array, items: {$ref: CodeSymbol}, description: Best matches first.}
        total: {type: integer, description: How many there are.}
        next_offset: {type: integer, description: The offset for the rest.}
      required: [symbols, total]
    errors: [no_language_server, language_server_failed, timeout, unavailable]
    examples:
      - given:
          fixture: language_server
          files:
            shapes.py: "def area(side: int) -> int:\n    return side * side\n"
            main.py: "from shapes import area\n\nprint(area(2))\n"
        input: {query: area}
        expect: {symbols: [{name: area, path: shapes.py, line: 1}]}
        text: "total: 1\n[toolrig] symbols:\nshapes.py:1:5: function area: def area(side: int) -> int:\n"

  lsp_rename:
    description: Rename a symbol in every file, as one undoable change. Give `position` or `symbol`.
    effect: write
    checkpoint: false
    preview: {files: true}
    scopes: [shell:read, shell:write]
    remote: true
    mixins: [optional_session]
    input:
      properties:
        file: {type: string, aliases: [path, file_path], description: A file with it.}
        position: {$ref: SourcePosition}
        symbol: {type: string, minLength: 1, description: "Its name, or `Class.member`."}
        line: {type: integer, minimum: 0, lean: false, description: "Its line, from 0."}
        character: {type: integer, minimum: 0, default: 0, lean: false, description: "Its UTF-16 column, from 0."}
        new_name: {type: string, minLength: 1, maxLength: 500, description: The name to give it.}
      required: [file, new_name]
    output:
      type: object
      properties:
        symbol: {type: string, description: The name that was taken.}
        files: {type: array, items: {$ref: RenamedFile}, description: The changed files.}
        edits: {type: integer, description: Places changed in all.}
        diff: {type: string, description: The start of the diff.}
        change_id: {type: string, description: For file_undo.}
        undoable: {type: boolean, description: Whether it can be undone.}
        remaining: {type: array, items: {$ref: CodeLocation}, description: Where the old name still stands.}
        diagnostics: {$ref: Diagnostics}
      required: [files, edits, diff, change_id, undoable]
    text:
      template: |
        {{ diff -}}
        {% for file in files %}
        [toolrig] {{ file.path | line }}: {{ file.edits }} changed
        {% endfor %}
      omit: [edits]
      usual: {undoable: true}
    errors: [no_language_server, language_server_failed, timeout, unavailable, symbol_not_found, ambiguous_symbol, stale_file, unencodable, secret_overwrite, not_found, not_a_file, not_a_directory, binary_file, outside_workspace, denied_path]
    examples:
      - given:
          fixture: language_server
          files:
            shapes.py: "def area(side: int) -> int:\n    return side * side\n"
            main.py: "from shapes import area\n\nprint(area(2))\n"
        input: {file: shapes.py, symbol: area, new_name: square}
        expect: {files: [{path: main.py, edits: 2}, {path: shapes.py, edits: 1}], edits: 3}
        text: "--- a/main.py\n…+print(square(2))\n…[toolrig] shapes.py: 1 changed\n[toolrig] change_id=ch_…"
