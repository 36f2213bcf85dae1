group: sessions
title: Logical Sessions and plans
description: A task's objective, progress and plan, kept across conversations, clients and restarts.
guide:
  - {need: Keep a task so that another conversation can resume it, use: [session_manage]}
  - {need: Work through steps until a goal is met, use: [plan_manage]}

errors:
  wrong_state: The Logical Session or its plan is not in a state that allows this.

hooks:
  commands: {sessions: "sessions.command:command"}
  events:
    FilesChanged: sessions.sessions:note_changed_files
    ChangesRecorded: sessions.sessions:note_changed_files

types:
  PlanStatus: {type: string, enum: [active, blocked, completed, cancelled]}
  StepStatus: {type: string, enum: [pending, active, completed, skipped]}
  SessionProgress:
    type: object
    description: The latest report.
    properties:
      summary: {type: [string, "null"], description: Where the work stands.}
      findings: {type: array, items: {type: string}, description: What was learned.}
      next: {type: [string, "null"], description: What to do next.}
      blockers: {type: array, items: {type: string}, description: What is in the way.}
      updated_at: {type: [number, "null"], description: When it was reported.}
    required: [summary, findings, next, blockers, updated_at]

  SessionEvent:
    type: object
    properties:
      seq: {type: integer, description: "Its number, from 1."}
      ts: {type: number, description: When it happened.}
      type: {type: string, description: The kind of event.}
      actor: {type: string, enum: [agent, person, system], description: Who caused it.}
      data: {type: object, description: Its details.}
    required: [seq, ts, type, actor, data]

  PlanStepInput:
    type: object
    properties:
      id: {type: string, maxLength: 64, description: "Default: step-N."}
      text: {type: string, maxLength: 2000, description: What to do.}
      content: {type: string, maxLength: 2000, description: Same as text.}
      title: {type: string, maxLength: 2000, description: Same as text.}
      status: {$ref: StepStatus, default: pending, description: Its state.}
      note: {type: [string, "null"], maxLength: 2000, description: A remark.}

  PlanStep:
    type: object
    properties:
      id: {type: string, description: The step's id.}
      text: {type: string, description: What to do.}
      status: {$ref: StepStatus, description: Its state.}
      note: {type: string, description: A remark.}
    required: [id, text, status]

  Plan:
    type: object
    properties:
      plan_id: {type: string, description: The plan's id.}
      objective: {type: string, description: The goal.}
      status: {$ref: PlanStatus, description: Its state.}
      steps: {type: array, items: {$ref: PlanStep}, description: "The steps, in order."}
      revision: {type: integer, description: Rises with each change.}
      created_at: {type: number, description: When it started.}
      updated_at: {type: number, description: When it last changed.}
      note: {type: [string, "null"], description: A remark.}
      continuation_count: {type: integer, description: Continuations attempted.}
      continuation_paused: {type: boolean, description: A person paused continuation.}
      continuation_pending: {type: boolean, description: A claim awaits its outcome.}
      continuation_claim_id: {type: [string, "null"], description: That claim's id.}
      continuation_reserved: {type: boolean, description: That claim has not lapsed.}
      last_continuation_at: {type: [number, "null"], description: Time of the last attempt.}
      continuation_retry_after: {type: [number, "null"], description: When a failed attempt is retried.}
      last_agent_activity: {type: number, description: When the agent last acted.}
      in_flight_calls: {type: integer, description: The agent's running calls.}
      execution_lease_s: {type: number, description: Idle seconds before continuation.}
      continuation_due_at: {type: number, description: Earliest next continuation.}
      continuation_due: {type: boolean, description: A continuation is due now.}
      max_continuations: {type: integer, description: Most attempts.}
      auto_continue_exhausted: {type: boolean, description: No attempts are left.}
    required:
      [plan_id, objective, status, steps, revision, created_at, updated_at, note, continuation_count,
       continuation_paused, continuation_pending, continuation_claim_id, continuation_reserved, last_continuation_at,
       continuation_retry_after, last_agent_activity, in_flight_calls, execution_lease_s, continuation_due_at,
       continuation_due, max_continuations, auto_continue_exhausted]
    text:
      # The bookkeeping of automatic continuation is for the Live Workspace.
      omit:
        [created_at, updated_at, continuation_pending, continuation_claim_id, continuation_reserved, last_continuation_at,
         continuation_retry_after, last_agent_activity, in_flight_calls, execution_lease_s, continuation_due_at,
         continuation_due, max_continuations]
      usual: {continuation_count: 0, continuation_paused: false, auto_continue_exhausted: false}

  RunningJob:
    type: object
    properties:
      job_id: {type: string, description: The job's id.}
      name: {type: string, description: Its name.}
      status: {type: string, description: Its state.}
      command: {type: string, description: What it runs.}
    required: [job_id, name, status, command]

  SubmittedResult:
    type: object
    description: What submit_result was given.
    properties:
      value: {type: object, description: The result.}
      summary: {type: string, description: Its summary.}
    required: [value]

  LogicalSession:
    type: object
    properties:
      session_id: {type: string, description: Pass it as logical_session_id.}
      label: {type: [string, "null"], description: A short name.}
      objective: {type: [string, "null"], description: The goal.}
      status: {type: string, enum: [active, stale, completed, cancelled], description: Its state.}
      created_at: {type: number, description: When it started.}
      updated_at: {type: number, description: When it was last used.}
      progress: {$ref: SessionProgress}
      plan: {anyOf: [{$ref: Plan}, {type: "null"}], description: Its latest plan.}
      recent_activity: {type: array, items: {$ref: SessionEvent}, description: "The last events, oldest first."}
      todos: {type: array, items: {$ref: Todo}, description: Its todo list.}
      running_jobs: {type: array, items: {$ref: RunningJob}, description: Its jobs that have not ended.}
      files_changed: {type: array, items: {type: string}, description: "Paths that it changed, newest first."}
      files_changed_count: {type: integer, description: How many there are in all.}
      result: {$ref: SubmittedResult}
      deleted: {type: boolean, description: It is now deleted.}
      truncated: {type: boolean, description: Shortened; get shows more.}
    required: [session_id, label, objective, status, created_at, updated_at, progress, plan, recent_activity]

tools:
  session_manage:
    description: Keep a task across conversations. Start one, pass its id as logical_session_id, report progress, resume it by id.
    details: >-
      `report` replaces the fields that it is given and keeps the rest; an empty text or list clears one. `start`,
      `resume`, `finish` and `cancel` take the same fields. `finish` needs the plan to have ended, and `delete` needs
      the Logical Session to have ended.
    effect: note
    scopes: [shell:read, shell:write]
    cases:
      action:
        get: {effect: read, scopes: [shell:read]}
    input:
      properties:
        action: {type: string, enum: [start, resume, get, report, finish, cancel, delete], description: What to do.}
        session_id: {type: [string, "null"], default: null, description: Needed except to start.}
        label: {type: [string, "null"], default: null, maxLength: 200, description: A short name.}
        objective: {type: [string, "null"], default: null, maxLength: 20000, description: The goal.}
        summary: {type: [string, "null"], default: null, maxLength: 20000, description: Where the work stands.}
        findings:
          {type: [array, "null"], items: {type: string, maxLength: 20000}, maxItems: 50, default: null, description: What was learned.}
        next: {type: [string, "null"], default: null, maxLength: 20000, description: What to do next.}
        blockers:
          {type: [array, "null"], items: {type: string, maxLength: 20000}, maxItems: 50, default: null, description: What is in the way.}
      required: [action]
    output: {$ref: LogicalSession}
    text:
      omit: [created_at, updated_at, progress.updated_at, recent_activity.ts]
      usual: {files_changed_count: 0, recent_activity.actor: agent}
    errors: [wrong_state]
    examples:
      - input: {action: start, label: parser, objective: Accept trailing commas}
        expect: {session_id: s_…, status: active, plan: null}
      - given:
          calls:
            - {tool: session_manage, input: {action: start, objective: Accept trailing commas}, as: task}
            - {tool: session_manage, input: {action: report, session_id: "${task.session_id}", next: Add a test}}
        input: {action: resume, session_id: "${task.session_id}"}
        expect: {objective: Accept trailing commas, progress: {next: Add a test}}

  plan_manage:
    description: "Goal mode: keep a task's plan of steps. An idle active plan is continued for you, so block it when you need the user."
    details: >-
      `update` replaces `objective` or all `steps`, or changes the step that `step_id` names. When no step is active,
      the first pending one becomes so. `finish` needs every step completed or skipped.
    effect: note
    scopes: [shell:read, shell:write]
    cases:
      action:
        get: {effect: read, scopes: [shell:read]}
    input:
      properties:
        action: {type: string, enum: [start, get, update, block, resume, finish, cancel], description: What to do.}
        session_id: {type: string, description: The task's id.}
        objective: {type: [string, "null"], default: null, maxLength: 20000, description: The goal.}
        steps: {type: [array, "null"], items: {$ref: PlanStepInput}, maxItems: 100, default: null, description: All the steps.}
        step_id: {type: [string, "null"], default: null, maxLength: 64, description: Step to update.}
        status:
          {type: [string, "null"], enum: [pending, active, completed, skipped, null], default: null, description: Its new state.}
        text: {type: [string, "null"], default: null, maxLength: 2000, description: Its new text.}
        note: {type: [string, "null"], default: null, maxLength: 2000, description: "A remark, or why it is blocked."}
      required: [action, session_id]
    output:
      type: object
      properties:
        session_id: {type: string, description: The task's id.}
        goal_mode: {type: boolean, description: The plan is active or blocked.}
        plan: {anyOf: [{$ref: Plan}, {type: "null"}], description: Its latest plan.}
      required: [session_id, goal_mode, plan]
    errors: [wrong_state, not_found]
    examples:
      - given:
          calls: [{tool: session_manage, input: {action: start}, as: task}]
        input:
          action: start
          session_id: ${task.session_id}
          objective: Accept trailing commas
          steps: [{text: Write a failing test}, {text: Mend the grammar}]
        expect: {goal_mode: true, plan: {steps: [{id: step-1, status: active}, {id: step-2, status: pending}]}}
