import pytest

from tests.support import slurm


def test_a_worker_on_a_login_node_submits_and_follows_a_job(controller, enlist):
    if obstacle := slurm.obstacle():
        pytest.skip(obstacle)
    with slurm.running_cluster() as cluster:
        enlist(controller, "login", env={"PATH": cluster.path})
        assert controller.data("environment_get", machine="login")["slurm"]["partitions"]
        wanted = {"command": "echo $SLURM_CPUS_PER_TASK", "scheduler": "slurm", "resources": {"cpus": 2}}
        job = controller.data("job_start", machine="login", wait_s=120, **wanted)
    assert (job["status"], job["output"], job["slurm"]["state"]) == ("succeeded", "2\n", "COMPLETED")
