from pydantic import Field

from toolrig.base.model import Model


class TaskSettings(Model):
    """Task state"""

    session_idle_s: float = Field(default=86_400, gt=0, description="Idle seconds that turn a Logical Session stale.")
    session_history: int = Field(default=100, ge=1, description="Logical Sessions kept; active ones always stay.")
    session_max_activity: int = Field(default=10_000, ge=1, description="Activity events kept per Logical Session.")
    plan_idle_s: float = Field(default=900, gt=0, description="Idle seconds before a plan is due for continuation.")
    plan_max_continuations: int = Field(default=10, ge=0, description="Most continuation attempts per plan.")
