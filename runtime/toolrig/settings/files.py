from pydantic import Field

from toolrig.base.model import Model
from toolrig.jail.denied_paths import ENV_RULES

_DENIED_PATHS = [
    *ENV_RULES,
    *("id_rsa", "id_dsa", "id_ecdsa", "id_ecdsa_sk", "id_ed25519", "id_ed25519_sk"),
    *("*.key", "*.p12", "*.pfx", "*.ppk", "*.pem", "!*cert.pem", "!*chain.pem", "!ca.pem", "!public.pem"),
]


class FileSettings(Model):
    """Files"""

    denied_paths: list[str] = Field(
        default=_DENIED_PATHS, description="Paths that file tools refuse, as .gitignore patterns in any letter case."
    )
    trash_max_changes: int = Field(default=100, ge=1, description="How many of the newest changes can be undone.")
    trash_max_bytes: int = Field(default=1_000_000_000, ge=0, description="Most bytes that the trash holds.")
