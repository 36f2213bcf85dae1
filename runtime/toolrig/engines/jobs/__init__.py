"""Work that goes on after the call that started it: a process under a keeper, a Slurm job, or a coroutine."""

from toolrig.engines.jobs.engine import Jobs
from toolrig.engines.jobs.managed import ManagedJob, Runner
from toolrig.engines.jobs.records import JobRecord
from toolrig.engines.jobs.shell import Command

__all__ = ["Command", "JobRecord", "Jobs", "ManagedJob", "Runner"]
