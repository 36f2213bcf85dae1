group: probe
title: Probe
description: Tools that do on request what no real tool should, to test the pipeline.
settings:
  probe_hosts: {type: array, items: {type: string}, default: [], description: A list.}
  probe_level: {type: integer, minimum: 1, default: 1, description: A number.}

tools:
  probe_echo:
    description: Give back the arguments and the group's settings.
    effect: read
    scopes: [shell:read]
    mixins: [session, purpose]
    input:
      properties:
        text: {type: string, default: "", description: Any text.}
        count: {type: integer, default: 1, description: A number.}
        items: {type: array, items: {type: string}, default: [], description: A list.}
        logins:
          type: array
          default: []
          description: A list of objects.
          items:
            properties:
              user: {type: string, description: A name.}
              password: {type: string, sensitive: true, description: A secret.}
    output: {type: object}

  probe_misbehave:
    description: Return or raise something awkward.
    effect: read
    scopes: [shell:read]
    input:
      properties:
        how:
          type: string
          enum: [crash, disk_full, long_text, long_list, surrogate, time_out, print]
          description: In which way.
      required: [how]
    output:
      type: object
      properties:
        text: {type: string, description: Some text.}
        rows: {type: array, items: {type: string}, description: Some rows.}

  probe_wait:
    description: Report progress, then wait until a file named `go` exists. Leaves a file as it starts and as it ends.
    effect: write
    scopes: [shell:write]
    input:
      properties:
        name: {type: string, description: The files' name.}
      required: [name]
    result: text
