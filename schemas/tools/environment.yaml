group: environment
title: Environment
description: What the machine is, and how the server is set up.
guide:
  - {need: Learn what the machine has and what is allowed, use: [environment_get]}

types:
  PersistentShell:
    type: object
    properties:
      backend: {type: string, description: "tmux, pty or none."}
      tmux_path: {type: [string, "null"], description: The tmux program.}
      tmux_helper_version: {type: [string, "null"], description: Its version.}
      socket_name: {type: [string, "null"], description: Path of its private socket.}
      durable_across_server_restart: {type: boolean, description: Whether terminals survive a restart.}
    required: [backend, tmux_path, tmux_helper_version, socket_name, durable_across_server_restart]

  SandboxRules:
    type: object
    properties:
      rules: {type: string, description: What commands can and cannot do.}
      allowed_hosts: {type: array, items: {type: string}, description: What they reach without asking.}
    required: [rules, allowed_hosts]

  SlurmPartition:
    type: object
    properties:
      name: {type: string, description: The partition.}
      default: {type: boolean, description: Whether jobs go here unless they name another.}
      state: {type: string, description: "up, down, drain or inact."}
      time_limit: {type: string, description: "As days-hours:minutes:seconds."}
      nodes: {type: integer, description: How many nodes of this kind it has.}
      cpus: {type: integer, description: CPUs of each.}
      memory_mb: {type: integer, description: Memory of each.}
      gres: {type: string, description: GPUs and the like of each.}
    required: [name, default, state, time_limit, nodes, cpus, memory_mb]

  SlurmCluster:
    type: object
    properties:
      partitions: {type: array, items: {$ref: SlurmPartition}, description: One for each partition and kind of node.}
      error: {type: string, description: Why they could not be listed.}
    required: [partitions]

tools:
  environment_get:
    description: "Describe the machine: system, workspace, programs, permission mode and settings."
    effect: read
    scopes: [shell:read]
    remote: true
    mixins: [session]
    output:
      type: object
      properties:
        workspace: {type: string, description: The workspace's absolute path.}
        profile: {type: string, description: The profile in use.}
        mode: {type: string, description: The permission mode in force.}
        version:
          type: object
          description: Versions of toolrig and its host.
          properties:
            version: {type: string, description: toolrig's version.}
            package_version: {type: string, description: The installed package's version.}
            python: {type: string, description: Python's version.}
            platform: {type: string, description: The operating system.}
            executable: {type: string, description: The Python that runs the server.}
          required: [version, package_version, python, platform, executable]
        programs:
          type: object
          additionalProperties: {type: string}
          description: Paths of the common programs that are installed.
        settings: {type: object, description: The runtime's settings.}
        persistent_shell: {$ref: PersistentShell, description: What holds terminals.}
        probe: {$ref: Cmd, description: "A fixed command's report of system, user and folder."}
        sandbox: {$ref: SandboxRules, description: "With `--sandbox`, its rules."}
        slurm: {$ref: SlurmCluster, description: "The cluster, where Slurm is installed."}
      required: [workspace, profile, mode, version, programs, settings, persistent_shell, probe]
    examples:
      - input: {}
        expect: {profile: full, version: {python: 3.…}, probe: {ok: true}}
