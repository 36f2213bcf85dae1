group: tracker
title: Tracker
description: An issue tracker, with the schemas that people write.
hooks:
  mcp: tracker:offer

types:
  Assign:
    properties:
      kind: {const: assign, description: Assign it.}
      to: {type: string, format: email, description: Who.}
    required: [kind, to]
  Close:
    properties:
      kind: {const: close, description: Close it.}
      reason: {type: string, enum: [done, duplicate], description: Why.}
    required: [kind, reason]
  Label:
    properties:
      kind: {const: label, description: Label it.}
      labels: {type: array, items: {type: string}, uniqueItems: true, description: The labels.}
    required: [kind, labels]
  Filter:
    description: Which issues.
    discriminator: {propertyName: op}
    oneOf:
      - properties:
          op: {const: all, description: Every part holds.}
          parts: {type: array, items: {$ref: Filter}, description: The parts.}
        required: [op, parts]
      - properties:
          op: {const: any, description: Some part holds.}
          parts: {type: array, items: {$ref: Filter}, description: The parts.}
        required: [op, parts]
      - properties:
          op: {const: has, description: It has a word.}
          word: {type: string, description: The word.}
        required: [op, word]
  Comment:
    properties:
      text: {type: string, description: Its text.}
      key: {type: string, sensitive: true, description: A signing key.}
      parent: {$ref: Comment, type: [object, "null"], description: What it answers.}
      replies: {type: array, items: {$ref: Comment}, description: Its answers.}
    required: [text]
  Json:
    anyOf: [{type: string}, {type: array, items: {$ref: Json}}, {type: object, additionalProperties: {$ref: Json}}]

tools:
  issue_change:
    title: Change an issue
    description: Change an issue.
    aliases: [issue_edit]
    annotations: {idempotentHint: true, destructiveHint: false, openWorldHint: null}
    effect: write
    scopes: [issues:write]
    input:
      properties:
        change:
          description: What to do.
          oneOf: [{$ref: Assign}, {$ref: Close}, {$ref: Label}]
          discriminator: {propertyName: kind}
        due: {type: string, format: date-time, examples: ["2026-03-01T12:00:00Z"], description: When it is due.}
        day: {type: [string, "null"], format: date, description: When it starts.}
        id: {type: string, format: uuid, description: Which issue.}
        link: {type: string, format: uri, description: A page about it.}
        weight: {type: number, enum: [0.5, 1, 2], description: Its size.}
        hours:
          type: object
          propertyNames: {pattern: "^[a-z]+$"}
          additionalProperties: {type: integer}
          description: Hours by person.
        level: {type: string, enum: [low, high, urgent], deprecated_values: {urgent: Use high.}, description: Rank.}
        quiet: {type: boolean, deprecated: It does nothing., description: Send no mail.}
        owner:
          description: Whose it is.
          oneOf:
            - {properties: {team: {type: string, description: A team.}}, additionalProperties: true, required: [team]}
            - {properties: {user: {type: string, description: A user.}}, additionalProperties: true, required: [user]}
      required: [change]
    output:
      properties:
        classes: {type: array, items: {type: string}, description: The Python types of the arguments.}
        due: {type: string, format: date-time, description: When it is due.}
      required: [classes]
    examples:
      - input: {change: {kind: close, reason: done}}
        expect: {classes: [Close]}

  issue_find:
    description: Count a filter's words, and a thread's comments.
    effect: read
    scopes: [issues:read]
    input:
      properties:
        filter: {$ref: Filter}
        thread: {$ref: Comment, description: A thread.}
        extra: {$ref: Json, description: Anything.}
        since: {type: string, format: date, default: "2020-01-01", description: The first day.}
    output:
      properties:
        words: {type: integer, description: Words in the filter.}
        year: {type: integer, description: The year of `since`.}
        thread: {$ref: Comment, description: The thread again.}
      required: [words, year]
    examples:
      - input: {filter: {op: all, parts: [{op: has, word: a}, {op: has, word: b}]}}
        expect: {words: 2, year: 2020}

  issue_count:
    description: Give back what it is told to.
    deprecated: Use issue_find.
    effect: read
    scopes: [issues:read]
    input:
      properties:
        answer: {type: object, description: What to return.}
      required: [answer]
    output:
      properties:
        n: {type: integer, minimum: 0, description: How many.}
      required: [n]
    examples:
      - input: {answer: {n: 1}}
        expect: {n: 1}

resources:
  issue:
    uri: tracker://issues/{number}{?view}
    title: An issue
    description: One issue.
    scopes: [issues:read]
    input:
      properties:
        number: {type: integer, minimum: 1, description: Its number.}
        view: {type: string, enum: [short, long], default: short, description: How much of it.}
      required: [number]
    output:
      properties:
        number: {type: integer, description: Its number.}
        view: {type: string, description: How much of it.}
      required: [number, view]
    errors: [not_found]
    examples:
      - input: {number: 7}
        expect: {number: 7, view: short}
      - input: {number: 404}
        error: not_found
  rules:
    uri: tracker://rules
    description: The rules, at length.
    mime_type: text/markdown
    scopes: [issues:read]
    examples:
      - {input: {}, expect: "# Rules…"}
  logo:
    uri: tracker://logo
    description: The logo.
    binary: true
    scopes: [issues:read]
    examples:
      - {input: {}, expect: /wA=}

prompts:
  triage:
    description: Triage an issue.
    scopes: [issues:write]
    input:
      properties:
        number: {type: integer, description: Its number.}
        tone: {type: string, enum: [brief, blunt, kind], default: kind, description: How to answer.}
      required: [number]
    examples:
      - input: {number: 7}
        expect: Triage issue 7. Be kind.
