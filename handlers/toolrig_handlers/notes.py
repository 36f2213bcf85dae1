from toolrig import Call, Reply, ToolError
from toolrig.core.asking import Question
from toolrig_generated.models.notes import (
    AskUserInput,
    AskUserOutput,
    SubmitResultInput,
    SubmitResultOutput,
    TodoList,
    TodoReadInput,
    TodoWriteInput,
)
from toolrig_handlers.shared.submissions import Submissions
from toolrig_handlers.shared.todos import Todos


async def todo_write(call: Call, args: TodoWriteInput) -> Reply[TodoList]:
    written = await call.store.run(call.service(Todos).write, call.logical_session_id, args.todos)
    return Reply(TodoList(todos=written.todos), " ".join(written.warnings))


async def todo_read(call: Call, args: TodoReadInput) -> TodoList:
    return TodoList(todos=await call.store.read(call.service(Todos).read, call.logical_session_id))


async def ask_user(call: Call, args: AskUserInput) -> AskUserOutput:
    answer = await call.ask(Question("question", args.question, tuple(dict.fromkeys(args.options or ()))))
    if not answer.accepted:
        verdict = "Nobody answered." if answer.dismissed else "The user chose not to answer."
        raise ToolError("declined", f"{verdict} Go on by your own judgement, or stop and say why.")
    return AskUserOutput(answer=answer.text)


async def submit_result(call: Call, args: SubmitResultInput) -> SubmitResultOutput:
    submission = await call.service(Submissions).submit(call, args.result, args.summary)
    return SubmitResultOutput(submitted_at=submission.submitted_at, findings=len(submission.findings))
