from pydantic import Field

from toolrig.base.model import Model


class WorkerSettings(Model):
    """Workers"""

    worker_silence_s: float = Field(default=14, ge=1, description="Silence after which a worker's link counts as cut.")
    worker_reconnect_s: float = Field(
        default=3.5, ge=0, description="How long calls wait for a worker whose link was cut."
    )
    transfer_wait_s: float = Field(
        default=86_400, ge=0, description="How long a transfer waits for a worker to come back."
    )
