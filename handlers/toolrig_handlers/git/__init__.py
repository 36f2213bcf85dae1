from toolrig_handlers.git.history import git_log
from toolrig_handlers.git.tools import git_commit, git_diff, git_status

__all__ = ["git_commit", "git_diff", "git_log", "git_status"]
