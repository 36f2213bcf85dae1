group: notes
title: Todos, questions and results
description: The agent's todo list, its questions to the user, and its final result.
guide:
  - {need: Track the steps of the work in hand, use: [todo_write, todo_read]}
  - {need: Get a decision from the user, use: [ask_user]}
  - {need: Hand in a result that a program will read, use: [submit_result]}

types:
  Todo:
    type: object
    properties:
      content: {type: string, minLength: 1, maxLength: 2000, description: What to do.}
      status: {type: string, enum: [pending, in_progress, completed, cancelled], description: Its state.}
    required: [content, status]

  TodoList:
    type: object
    properties:
      todos: {type: array, items: {$ref: Todo}, description: The whole list.}
    required: [todos]

tools:
  todo_write:
    description: Replace the todo list. Send the whole list each time, with at most one item in progress.
    effect: note
    scopes: [shell:read, shell:write]
    mixins: [optional_session]
    input:
      properties:
        todos: {type: array, items: {$ref: Todo}, maxItems: 200, description: The whole list.}
      required: [todos]
    output: {$ref: TodoList}
    text:
      template: "[toolrig] The list has {{ todos | length }} items.\n"
      omit: [todos]
    examples:
      - input: {todos: [{content: Write the test, status: in_progress}, {content: Mend it, status: in_progress}]}
        expect: {todos: [{status: in_progress}, {status: pending}]}
        text: "[toolrig] The list has 2 items.\n[toolrig] Only one todo can be in progress, so 1 went back to pending.\n"

  todo_read:
    description: Read the todo list.
    effect: read
    scopes: [shell:read]
    mixins: [optional_session]
    output: {$ref: TodoList}
    text:
      template: |
        {% for todo in todos %}
        {{ todo.status }}: {{ todo.content | line }}
        {% else %}
        [toolrig] No todos.
        {% endfor %}
    examples:
      - given:
          calls: [{tool: todo_write, input: {todos: [{content: Write the test, status: pending}]}}]
        input: {}
        expect: {todos: [{content: Write the test, status: pending}]}
        text: "pending: Write the test\n"

  ask_user:
    description: Ask the user one question and wait for the answer.
    effect: read
    scopes: [shell:read]
    sub_agents: false
    mixins: [optional_session]
    input:
      properties:
        question: {type: string, minLength: 1, maxLength: 4000, description: The question.}
        options: {type: array, items: {type: string, minLength: 1, maxLength: 500}, maxItems: 20, description: Choices to offer.}
      required: [question]
    output:
      type: object
      properties:
        answer: {type: string, description: What the user said.}
      required: [answer]
    examples:
      - input: {question: "Which database?", options: [SQLite, PostgreSQL]}
        error: nobody_to_ask

  submit_result:
    description: Hand in the task's final result as JSON. It is kept verbatim, and a second one is refused.
    details: Each entry of `result.findings` becomes a `finding.detected` event.
    effect: note
    scopes: [shell:read, shell:write]
    mixins: [optional_session]
    input:
      properties:
        result: {type: object, description: Any JSON object.}
        summary: {type: string, maxLength: 20000, description: The result in a few words.}
      required: [result]
    output:
      type: object
      properties:
        submitted_at: {type: number, description: When it was accepted.}
        findings: {type: integer, description: How many findings it has.}
      required: [submitted_at, findings]
    errors: [already_exists]
    examples:
      - input: {result: {passed: false, findings: [{file: app.py, problem: unused import}]}, summary: One problem}
        expect: {findings: 1}
