from toolrig_handlers.jobs.tools import job_get, job_list, job_retry, job_start, job_stop, job_tail

__all__ = ["job_get", "job_list", "job_retry", "job_start", "job_stop", "job_tail"]
