from toolrig.engines.checkpoints.history import History
from toolrig.engines.checkpoints.paths import named
from toolrig.engines.files.restore_plan import Plan


def mark_undone(history: History, change_id: str) -> None:
    """If that change had itself taken one back, that one stands again, and so on."""
    step, undone = history.find(change_id), True
    while step:
        history.amend(step.id, undone=undone)
        step, undone = history.find(step.reverts or ""), not undone


def left_in_words(plan: Plan) -> str:
    """What a restore leaves as it is, and why."""
    reasons = dict.fromkeys(plan.skipped.values())
    return " ".join(
        f"Left as it is, as {reason}: {named(path for path, why in plan.skipped.items() if why == reason)}."
        for reason in reasons
    )
