group: memory
title: Memory
description: Notes that last from one task to the next, found by their words and their meaning.
guide:
  - {need: Remember or recall something across tasks, use: [write_memory, read_memory, forget_memory]}

settings:
  memory_embeddings: {type: boolean, default: true, description: Search by meaning when the embeddings extra is installed.}
  memory_models:
    type: array
    items: {type: string}
    minItems: 1
    default: [sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2, Xenova/all-MiniLM-L6-v2]
    description: Hugging Face names or absolute folders of ONNX models. The first that loads is used.

hooks:
  checks: memory.model:checks

types:
  Retrieval: {type: string, enum: [hybrid, lexical, recent]}
  Scope: {type: string, enum: [workspace, global]}
  Category: {type: string, enum: [fact, decision, preference, snippet, summary]}
  Memory:
    type: object
    properties:
      text: {type: string, description: The note.}
      category: {$ref: Category, description: Its kind.}
      tags: {type: array, items: {type: string}, description: Its tags.}
      scope: {$ref: Scope, description: Where it is kept.}
      date: {type: string, description: The day it was written.}
      score: {type: number, description: How well it matches.}
    required: [text, category, tags, scope]

tools:
  write_memory:
    description: Save a fact, a decision or a preference for later tasks.
    effect: note
    scopes: [shell:read, shell:write]
    mixins: [optional_session]
    input:
      properties:
        text: {type: string, minLength: 1, maxLength: 8000, description: The note.}
        category: {$ref: Category, default: fact, description: Its kind.}
        tags: {type: array, items: {type: string, maxLength: 64}, maxItems: 20, description: Its tags.}
        scope: {$ref: Scope, default: workspace, description: Global notes show in every workspace.}
      required: [text]
    output:
      type: object
      properties:
        memory: {$ref: Memory, description: The note as it is kept.}
        created: {type: boolean, description: False if it was there already.}
        path: {type: string, description: The file that holds it.}
      required: [memory, created, path]
    text:
      omit: [memory.text, memory.date]
    errors: [not_a_file, not_a_directory, denied_path]
    examples:
      - input: {text: Money is kept in integer cents., category: decision, tags: [billing]}
        expect: {created: true, path: .toolrig/MEMORY.md}

  read_memory:
    description: Search the workspace's and the global notes by words and meaning. Without a query, gives the newest.
    effect: read
    scopes: [shell:read]
    mixins: [optional_session]
    input:
      properties:
        query: {type: string, maxLength: 8000, description: What to look for.}
        top_k: {type: integer, minimum: 1, default: 5, description: Most notes.}
    output:
      type: object
      properties:
        memories: {type: array, items: {$ref: Memory}, description: The best first.}
        retrieval: {$ref: Retrieval, description: How they were found.}
        model: {type: string, description: The embedding model used.}
        total: {type: integer, description: Notes in both scopes.}
      required: [memories, retrieval, total]
    errors: [not_a_file, not_a_directory, denied_path]
    examples:
      - given:
          calls: [{tool: write_memory, input: {text: parse_invoice() rounds half to even.}}]
        input: {query: invoice rounding}
        expect: {memories: [{text: parse_invoice() rounds half to even., category: fact}]}

  forget_memory:
    description: Delete every note, in both scopes, whose text contains the query exactly.
    effect: note
    scopes: [shell:read, shell:write]
    mixins: [optional_session]
    input:
      properties:
        query: {type: string, minLength: 1, description: Literal text. Letter case counts.}
      required: [query]
    output:
      type: object
      properties:
        removed: {type: array, items: {$ref: Memory}, description: The deleted notes.}
        count: {type: integer, description: How many.}
      required: [removed, count]
    errors: [not_a_file, not_a_directory, denied_path]
    examples:
      - given:
          calls: [{tool: write_memory, input: {text: Staging listens on port 8443.}}]
        input: {query: port 8443}
        expect: {count: 1, removed: [{text: Staging listens on port 8443.}]}
