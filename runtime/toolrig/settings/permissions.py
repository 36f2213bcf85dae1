import shlex

from pydantic import Field, field_validator

from toolrig.base.model import Model
from toolrig.catalog.specs import Mode


class PermissionSettings(Model):
    """Permissions"""

    mode: Mode | None = Field(default=None, description="Permission mode. Unset: the profile's own.")
    allowed_commands: list[str] = Field(
        default=[], description="Patterns of the commands that the allowlist mode runs, such as `git diff *`."
    )
    ask_timeout_s: float = Field(default=600, gt=0, description="How long a call waits for a person's answer.")
    ask_only_at_ui: bool = Field(
        default=False, description="Take answers only from `/ui`, never from a client, which may accept by itself."
    )
    idempotency_ttl_s: int = Field(default=7 * 86_400, ge=1, description="How long an idempotency key is remembered.")

    @field_validator("allowed_commands")
    @classmethod
    def _patterns_are_words(cls, patterns: list[str]) -> list[str]:
        for pattern in patterns:
            try:
                words = shlex.split(pattern)
            except ValueError as error:
                raise ValueError(f"the pattern `{pattern}` has an unfinished quote or escape") from error
            if not words:
                raise ValueError("a pattern is empty")
        return patterns
