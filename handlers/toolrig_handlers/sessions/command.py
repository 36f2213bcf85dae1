import json
from dataclasses import asdict
from datetime import datetime
from typing import Any

import click

from toolrig import Runtime
from toolrig.cli import options
from toolrig.cli.running import run_with_runtime
from toolrig.engines.sessions.sessions import Session, Sessions
from toolrig.text.loggable import one_line
from toolrig_handlers.shared.plans import Plan, Plans


@click.command("sessions")
@click.option("--json", "as_json", is_flag=True, help="Print a JSON array.")
@options.place
def command(as_json: bool, **flags: Any) -> None:
    """List the workspace's Logical Sessions, the most recently used first."""

    def read(runtime: Runtime) -> list[tuple[Session, Plan | None]]:
        plans = runtime.services.get(Plans)
        return [(session, plans.get(session.session_id)) for session in runtime.services.get(Sessions).all()]

    found = run_with_runtime(flags, lambda runtime: runtime.store.run(read, runtime))
    if as_json:
        records = [{**asdict(session), "plan_status": plan and plan.status} for session, plan in found]
        click.echo(json.dumps(records, ensure_ascii=False))
    elif not found:
        click.echo("No Logical Sessions in this workspace.")
    else:
        click.echo(f"{'ID':<26}  {'STATUS':<9}  {'LAST USED':<16}  {'PLAN':<15}  TASK")
        for session, plan in found:
            click.echo(_row(session, plan))


def _row(session: Session, plan: Plan | None) -> str:
    used = f"{datetime.fromtimestamp(session.updated_at):%Y-%m-%d %H:%M}"
    steps = f"{plan.status} {sum(not step.is_open for step in plan.steps)}/{len(plan.steps)}" if plan else "-"
    task = one_line(": ".join(filter(None, (session.label, session.objective))), 80)
    return f"{session.session_id}  {session.status:<9}  {used}  {steps:<15}  {task}".rstrip()
