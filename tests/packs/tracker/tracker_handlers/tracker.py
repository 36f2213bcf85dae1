import mcp_types as types
from tracker_generated.models.tracker import IssueChangeOutput, IssueFindOutput, IssueOutput

from toolrig import ToolError


async def issue_change(call, args):
    given = [getattr(args, name) for name in type(args).model_fields if name in args.model_fields_set]
    return IssueChangeOutput(classes=[type(value).__name__ for value in given], due=args.due)


def _words(part):
    return 1 if part.op == "has" else sum(map(_words, part.parts))


async def issue_find(call, args):
    return IssueFindOutput(words=_words(args.filter) if args.filter else 0, year=args.since.year, thread=args.thread)


async def issue_count(call, args):
    return args.answer


async def issue(call, args):
    if args.number == 404:
        raise ToolError("not_found", "There is no issue 404.")
    return IssueOutput(number=args.number, view=args.view)


async def rules(call, args):
    return "# Rules\n" + "Be kind.\n" * 10_000


async def logo(call, args):
    return b"\xff\x00"


async def triage(call, args):
    return f"Triage issue {args.number}. Be {args.tone}."


def offer(runtime, server):
    async def read(context, params):
        return types.ReadResourceResult(contents=[types.TextResourceContents(uri=params.uri, text="from the hook")])

    server.add_request_handler("resources/read", types.ReadResourceRequestParams, read)
