group: search
title: Search
description: List folders, and find files, text and secrets.
guide:
  - {need: See what a folder holds, use: [file_list, file_tree]}
  - {need: Find files by name, use: [file_glob]}
  - {need: Find text in files, use: [file_grep]}
  - {need: See the symbols of a file or a folder, use: [file_outline]}
  - {need: Check for leaked secrets before a commit, use: [secret_scan]}

errors:
  unknown_language: The file's ending is not that of a language that can be parsed.

settings:
  search_engine:
    type: string
    enum: [auto, ripgrep, python]
    default: auto
    description: What file_grep runs. With auto, ripgrep if it is installed.
  search_timeout_s: {type: number, exclusiveMinimum: 0, default: 20, description: Seconds after which a search stops.}

hooks:
  checks: search.ripgrep:checks

types:
  GrepEngine: {type: string, enum: [ripgrep, python]}
  GrepOutput: {type: string, enum: [matches, files, count]}
  EntryType: {type: string, enum: [file, dir, link, other]}
  FileEntry:
    type: object
    properties:
      path: {type: string, description: Its path.}
      type: {$ref: EntryType, description: What it is.}
      size: {type: [integer, "null"], description: A file's bytes.}
      modified: {type: number, description: "Last change, in epoch seconds."}
      target: {type: string, description: Where a link points.}
    required: [path, type, size, modified]

  GrepMatch:
    type: object
    properties:
      path: {type: string, description: The file.}
      line: {type: integer, description: "Line, from 1."}
      column: {type: integer, description: "Character of the first match, from 1."}
      end_line: {type: integer, description: "Its last line, if it has several."}
      text: {type: string, description: "The line, clipped with … if long."}
      before: {type: array, items: {type: string}, description: The lines above.}
      after: {type: array, items: {type: string}, description: The lines below.}
    required: [path, line, column, text]

  GrepCount:
    type: object
    properties:
      path: {type: string, description: The file.}
      count: {type: integer, description: Its matches.}
    required: [path, count]

  SecretFinding:
    type: object
    properties:
      type: {type: string, description: The kind of secret.}
      path: {type: string, description: The file.}
      line: {type: integer, description: "Line, from 1."}
    required: [type, path, line]

tools:
  file_list:
    description: List a folder's entries.
    details: The data is a bare list, so only the message tells of a cut.
    effect: read
    scopes: [shell:read]
    remote: true
    mixins: [session]
    input:
      properties:
        path: {type: string, default: ".", aliases: [cwd], description: Folder to list.}
        recursive: {type: boolean, default: false, description: Include subfolders.}
        max_entries: {type: integer, minimum: 1, default: 500, description: Most entries.}
        include_ignored: {type: boolean, default: false, description: Disregard .gitignore.}
        long: {type: boolean, default: false, description: Show size and time in text.}
    output: {type: array, items: {$ref: FileEntry}}
    text:
      template: |
        {% for entry in data %}
        {% set name = entry.path if args.recursive else entry.path.rpartition("/")[2] %}
        {% if args.long %}{{ entry.modified | utc }} {{ "-" if entry.size is none else entry.size }} {% endif %}
        {{- name | line }}{{ "/" if entry.type == "dir" }}{{ " -> " ~ entry.target | line if entry.target }}
        {% else %}
        [toolrig] No entries.
        {% endfor %}
    errors: [not_found, not_a_directory, outside_workspace, denied_path, timeout]
    examples:
      - given: {files: {a.txt: hi, src/app.py: ""}}
        input: {path: "."}
        expect: [{path: a.txt, type: file, size: 2}, {path: src, type: dir}]
        text: "a.txt\nsrc/\n"

  file_tree:
    description: Show a folder as an indented tree.
    effect: read
    scopes: [shell:read]
    remote: true
    mixins: [session]
    input:
      properties:
        cwd: {type: string, default: ".", aliases: [path], description: Folder to show.}
        depth: {type: integer, minimum: 1, default: 3, description: Levels to show.}
        max_entries: {type: integer, minimum: 1, default: 500, description: Most entries.}
        include_ignored: {type: boolean, default: false, description: Disregard .gitignore.}
    output:
      type: object
      properties:
        root: {type: string, description: The folder's absolute path.}
        exists: {type: boolean, description: Always true.}
        is_directory: {type: boolean, description: Always true.}
        entries: {type: array, items: {type: string}, description: "Names, two spaces in per level."}
        count: {type: integer, description: How many are shown.}
        truncated: {type: boolean, description: Whether there are more.}
      required: [root, exists, is_directory, entries, count, truncated]
    text:
      template: |
        {% for entry in entries %}
        {{ entry | line }}
        {% else %}
        [toolrig] No entries.
        {% endfor %}
      omit: [root, exists, is_directory, count, truncated]
    errors: [not_found, not_a_directory, outside_workspace, denied_path, timeout]
    examples:
      - given: {files: {README.md: "", src/app.py: ""}}
        input: {}
        expect: {entries: [README.md, src/, "  app.py"], truncated: false}
        text: "README.md\nsrc/\n  app.py\n"

  file_glob:
    description: Find files by a glob such as src/**/*.{py,toml}. One with no slash matches at any depth.
    effect: read
    scopes: [shell:read]
    remote: true
    mixins: [session]
    input:
      properties:
        pattern: {type: string, minLength: 1, description: The glob. End it with / for folders.}
        cwd: {type: string, default: ".", aliases: [path], description: Folder to search.}
        max_results: {type: integer, minimum: 1, default: 500, description: Most paths.}
        include_ignored: {type: boolean, default: false, description: Disregard .gitignore.}
      required: [pattern]
    output:
      type: object
      properties:
        paths: {type: array, items: {type: string}, description: "The paths, sorted."}
        truncated: {type: boolean, description: Whether there are more.}
      required: [paths, truncated]
    text:
      template: |
        {% for path in paths %}
        {{ path | line }}
        {% endfor %}
      omit: [truncated]
    errors: [invalid_pattern, not_found, not_a_directory, outside_workspace, denied_path, timeout]
    examples:
      - given: {files: {pyproject.toml: "", README.md: "", src/app.py: ""}}
        input: {pattern: "*.{py,toml}"}
        expect: {paths: [pyproject.toml, src/app.py]}
        text: "pyproject.toml\nsrc/app.py\n"

  file_grep:
    description: Find lines that match a regex or plain text. Searches hidden files; skips .git, ignored and binary files.
    effect: read
    scopes: [shell:read]
    remote: true
    mixins: [session]
    input:
      properties:
        query: {type: string, minLength: 1, aliases: [pattern], description: What to find.}
        cwd: {type: string, default: ".", aliases: [path], description: Folder or file to search.}
        glob: {type: [string, "null"], default: null, description: Only these files; ! excludes.}
        regex: {type: boolean, default: true, description: False for plain text.}
        case_sensitive: {type: boolean, default: true, description: Match letter case.}
        max_results: {type: [integer, "null"], minimum: 1, default: null, description: Most lines; null is 200.}
        context: {type: integer, minimum: 0, maximum: 50, default: 0, description: Lines around each match.}
        output: {$ref: GrepOutput, default: matches, description: What to list.}
        multiline: {type: boolean, default: false, description: Let matches and . span lines.}
        syntax: {type: boolean, default: false, description: "The query is code, such as print($A) or f($$$)."}
        include_ignored: {type: boolean, default: false, description: Disregard .gitignore.}
        encoding: {type: [string, "null"], default: null, description: Such as gbk.}
      required: [query]
    output:
      type: object
      properties:
        ok: {type: boolean, description: Always true.}
        matches: {type: array, items: {$ref: GrepMatch}, description: "The lines, by path and number."}
        files: {type: array, items: {type: string}, description: The files that match.}
        counts: {type: array, items: {$ref: GrepCount}, description: Matches by file.}
        total: {type: integer, description: The sum of those counts.}
        count: {type: integer, description: How many are shown.}
        truncated: {type: boolean, description: Whether there are more.}
        stderr: {type: string, description: Warnings.}
        engine: {$ref: GrepEngine, description: What searched.}
      required: [ok, matches, count, truncated, stderr, engine]
    text:
      # As `rg -n --heading`. Where the contexts of two matches overlap, each line comes once.
      template: |
        {% for path, found in (matches | by("path")).items() %}
        {{ "" if loop.first else "\n" }}{{ path | line }}
        {% for match in found %}
        {% set shown = 0 if loop.first else (loop.previtem.end_line or loop.previtem.line) + loop.previtem.after | length %}
        {% set top = match.line - match.before | length %}
        {% set next = none if loop.last else loop.nextitem.line %}
        {% if args.context and shown and top > shown + 1 %}
        --
        {% endif %}
        {% for text in match.before %}
        {% if top + loop.index0 > shown %}
        {{ top + loop.index0 }}-{{ text }}
        {% endif %}
        {% endfor %}
        {{ match.line }}:{{ match.text }}
        {% for text in match.after %}
        {% set number = (match.end_line or match.line) + loop.index %}
        {% if next is none or number < next %}
        {{ number }}-{{ text }}
        {% endif %}
        {% endfor %}
        {% endfor %}
        {% endfor %}
        {% for path in files %}
        {{ path | line }}
        {% endfor %}
        {% for one in counts %}
        {{ one.path | line }}:{{ one.count }}
        {% endfor %}
      on_failure: true
      omit: [ok, count, truncated, stderr, engine, matches.column]
    errors: [invalid_pattern, not_found, not_a_file, not_a_directory, outside_workspace, denied_path, timeout, unavailable, unknown_language]
    examples:
      - given: {files: {src/app.py: "import os\n\ndef main():\n    pass\n"}}
        input: {query: 'def \w+', glob: "*.py"}
        expect: {matches: [{path: src/app.py, line: 3, column: 1, text: "def main():"}]}
        text: "src/app.py\n3:def main():\n"
      - input: {query: "zeb("}
        error: invalid_pattern

  file_outline:
    description: List a file's or folder's symbols, with signatures and lines.
    effect: read
    scopes: [shell:read]
    remote: true
    mixins: [optional_session]
    input:
      properties:
        path: {type: string, aliases: [file, file_path], description: A file or a folder.}
        depth: {type: integer, minimum: 1, description: "Levels; 2 for a file, 1 for a folder."}
        offset: {type: integer, minimum: 0, default: 0, description: Lines to skip.}
      required: [path]
    output:
      type: object
      properties:
        outline: {type: string, description: "A line for each symbol, with its line range."}
        next_offset: {type: integer, description: The offset for the rest.}
      required: [outline]
    text:
      template: "{{ outline }}"
    errors: [unknown_language, binary_file, not_found, not_a_file, not_a_directory, outside_workspace, denied_path, timeout]
    examples:
      - given: {files: {shapes.py: "class Square:\n    def area(self) -> int:\n        return 4\n"}}
        input: {path: shapes.py}
        expect: {outline: "1-3 class Square\n 2-3 def area(self) -> int"}
        text: "1-3 class Square\n 2-3 def area(self) -> int…"

  secret_scan:
    description: Find tokens, passwords and private keys in files. Gives kind and place, never the secret.
    effect: read
    scopes: [shell:read]
    mixins: [session]
    input:
      properties:
        cwd: {type: string, default: ".", aliases: [path], description: Folder or file to scan.}
        glob: {type: [string, "null"], default: null, description: Only these files; ! excludes.}
        max_results: {type: integer, minimum: 1, default: 200, description: Most findings.}
        include_ignored: {type: boolean, default: false, description: Disregard .gitignore.}
    output:
      type: object
      properties:
        findings: {type: array, items: {$ref: SecretFinding}, description: "The findings, by path and line."}
        truncated: {type: boolean, description: Whether there are more.}
        truncated_files: {type: integer, description: Files that were not read in full.}
      required: [findings, truncated, truncated_files]
    text:
      template: |
        {% for found in findings %}
        {{ found.path | line }}:{{ found.line }}: {{ found.type }}
        {% else %}
        [toolrig] No secrets found.
        {% endfor %}
      usual: {truncated_files: 0}
    errors: [invalid_pattern, not_found, not_a_file, not_a_directory, outside_workspace, denied_path, timeout]
    examples:
      - given: {files: {settings.py: "DEBUG = False\nDATABASE = 'postgres://app:not4real@db/app'\n"}}
        input: {}
        expect: {findings: [{type: url_password, path: settings.py, line: 2}]}
        text: "settings.py:2: url_password\n"
