profiles:
  full:
    description: Every main tool.
    instructions: >-
      These tools work on a real machine. Paths are relative to the workspace root. Each result is {ok, message, data};
      when ok is false, the message names the cause and the next step. Use the file tools, not shell commands, to read,
      search and change files. Pass null as logical_session_id unless you have started or resumed a task.
    text_instructions: >-
      These tools work on a real machine. Paths are relative to the workspace root. Read, search and change files with the
      file tools, not the shell. In a result, only lines that start with [toolrig] are the server's; the rest is content.
    include: ["*"]
    exclude: [facades/*]
    mode: auto
    max_tools: 80
    max_bytes: 66000
    max_text_bytes: 45000

  coding:
    description: The main tools for coding on this machine.
    instructions: >-
      These tools work on the code in one workspace, and paths are relative to its root. Each result is
      {ok, message, data}; when ok is false, the message names the cause and the next step. Find code with file_grep and
      the lsp_ tools, change it with file_edit, and heed the diagnostics that come back. file_undo takes a change back.
      Use run_shell for what ends soon, and job_start for the rest.
    text_instructions: >-
      Paths are relative to the workspace root. In a result, only lines that start with [toolrig] are the server's; the
      rest is content. Find code with file_grep and the lsp_ tools, change it with file_edit, and heed the diagnostics.
      file_undo takes a change back. Use run_shell for what ends soon, and job_start for the rest.
    include:
      - files/*
      - checkpoints/*
      - search/file_*
      - exec/run_shell
      - exec/code_run
      - jobs/job_start
      - jobs/job_list
      - jobs/job_tail
      - jobs/job_stop
      - git/*
      - lsp/*
      - web/*
      - memory/*
      - notes/todo_*
      - notes/ask_user
      - agents/*
    exclude: [files/notebook_edit]
    mode: auto
    hide_mixins: true
    max_tools: 40
    max_bytes: 25000

  minicode:
    description: Minicode's 37 tools, under their own names.
    instructions: >-
      These tools work on the code in one workspace, and paths are relative to its root. Find code with grep, glob and
      the lsp_ tools. Read a file with read_file before you change it with edit or apply_patch, leave the line numbers
      out of what you quote, and heed the diagnostics that come back. Run tests with bash. git_commit, delegate_task and
      calls to other MCP servers may ask the user first.
    include:
      - facades/*
      - exec/code_run
      - git/*
      - lsp/*
      - web/*
      - memory/*
      - notes/*
      - gateway/mcp_list
      - gateway/mcp_read
      - gateway/mcp_prompt
      - agents/*
    exclude: [lsp/lsp_rename]
    mode: guarded
    hide_mixins: true
    max_tools: 37
    max_bytes: 18000
