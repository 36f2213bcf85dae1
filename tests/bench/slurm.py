"""job_list with 200 jobs in the queue of a real Slurm, over stdio. Exits with 1 if it is too slow."""

import sys
import time
from functools import partial

from tests.bench.client import scratch_folder, toolrig
from tests.bench.measuring import median_ms, milliseconds, ms, print_table
from tests.support import slurm

JOBS = 200
ROUNDS = 51
POLL_S = 10
LONGEST_LIST_MS = 20


def main():
    if obstacle := slurm.obstacle():
        print(f"Not measured: {obstacle}.\n")
        return
    with (
        slurm.running_cluster() as cluster,
        scratch_folder() as workspace,
        toolrig(workspace, PATH=cluster.path, TOOLRIG_SLURM_POLL_S=POLL_S) as server,
    ):
        start = partial(server.data, "job_start", command="true", scheduler="slurm", resources={"partition": "closed"})
        listing = partial(server.data, "job_list")
        submitting = median_ms(JOBS, start)
        # The first answer after this gives the last jobs their reason, which is stored once.
        time.sleep(POLL_S)
        assert listing()["counts"] == {"queued": JOBS}
        usual = median_ms(ROUNDS, listing)
        time.sleep(POLL_S)
        asking = milliseconds(listing)
    rows = {
        f"`job_start` on Slurm, median of {JOBS}": submitting,
        f"`job_list` with {JOBS} queued jobs, median": usual,
        f"the one `job_list` in {POLL_S} s that waits for `squeue`": asking,
    }
    print_table(("Work", "Time"), ((work, ms(taken)) for work, taken in rows.items()))
    sys.exit(usual > LONGEST_LIST_MS)


if __name__ == "__main__":
    main()
