"""A real Slurm of one node. Its daemons listen on every address, so they get a network with loopback alone."""

import os
import shlex
import shutil
import subprocess
import sys
import tempfile
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil

from tests.support.waiting import wait_for

COMMANDS = ("sbatch", "squeue", "scancel", "sinfo", "scontrol")
_NEEDED = (*COMMANDS, "slurmctld", "slurmd", "munged", "unshare", "nsenter", "ip")
_PATH = os.environ["PATH"] + ":/usr/sbin:/sbin"
_CONFIGURATION = """\
ClusterName=test
SlurmctldHost=localhost(127.0.0.1)
SlurmUser=root
AuthInfo=socket={folder}/munge.socket
StateSaveLocation={folder}/state
SlurmdSpoolDir={folder}/spool
SlurmctldPidFile={folder}/slurmctld.pid
SlurmdPidFile={folder}/slurmd.pid
MailProg=/bin/true
MessageTimeout=4
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU_Memory
DefMemPerCPU=400
SchedulerParameters=batch_sched_delay=0,sched_min_interval=0,sched_interval=1
SlurmdParameters=config_overrides
JobAcctGatherType=jobacct_gather/linux
JobAcctGatherParams=OverMemoryKill
JobAcctGatherFrequency=task=1
PreemptType=preempt/partition_prio
PreemptMode=CANCEL
ReturnToService=2
KillWait=5
NodeName=localhost NodeAddr=127.0.0.1 CPUs=8 RealMemory=4000
PartitionName=main Nodes=localhost Default=YES MaxTime=60 PriorityTier=1
PartitionName=urgent Nodes=localhost PriorityTier=2
PartitionName=closed Nodes=localhost State=DOWN
"""
# Slurm resolves no address, not even 127.0.0.1, unless the machine has another.
_NETWORK = "hostname localhost && ip link set lo up && ip address add 127.0.0.2/8 dev lo && echo up && exec cat"


def obstacle():
    """Why no cluster can be started here."""
    if sys.platform != "linux" or os.getuid() != 0:
        return "Slurm's daemons need root on Linux"
    if missing := [name for name in _NEEDED if not shutil.which(name, path=_PATH)]:
        return f"not installed: {', '.join(missing)}"
    if subprocess.run(["unshare", "--net", "--uts", "true"], capture_output=True).returncode:
        return "no network namespace can be made"
    return None


class Cluster:
    """With `path` as PATH, Slurm's commands enter the cluster's network, and are noted in `calls`."""

    def __init__(self, folder, holder):
        self.folder = folder
        self.path = f"{folder / 'bin'}:{os.environ['PATH']}"
        self._enter = [shutil.which("nsenter", path=_PATH), f"--target={holder.pid}", "--net", "--uts"]
        self._daemons = {}
        for name in ("bin", "state", "spool"):
            (folder / name).mkdir()
        (folder / "slurm.conf").write_text(_CONFIGURATION.format(folder=folder))
        (folder / "munge.key").write_bytes(os.urandom(128))
        (folder / "munge.key").chmod(0o600)
        self.reset_commands()

    def reset_commands(self):
        (self.folder / "calls").write_text("")
        for name in COMMANDS:
            self.wrap(name, 'exec {real} "$@"')

    def wrap(self, name, script):
        """Put this shell text in place of a command. In it, `{real}` is the command itself."""
        wrapper = self.folder / "bin" / name
        body = script.replace("{real}", shlex.join(self._argv(name)))
        draft = wrapper.with_suffix(".new")
        draft.write_text(f"#!/bin/sh\necho {name} >> {self.folder}/calls\n{body}\n")
        draft.chmod(0o755)
        draft.replace(wrapper)

    def calls(self, name):
        return (self.folder / "calls").read_text().split().count(name)

    def run(self, name, *arguments):
        """As the user would, outside toolrig."""
        return subprocess.run([*self._argv(name), *arguments], capture_output=True, text=True, cwd=self.folder).stdout

    def start(self):
        files = [f"--{kind}-file={self.folder}/munge.{kind}" for kind in ("key", "pid", "log", "seed")]
        self._start("munged", "--foreground", "--force", f"--socket={self.folder}/munge.socket", *files)
        wait_for((self.folder / "munge.socket").exists, "munged")
        self.start_controller()
        self._start("slurmd", "-D", "-N", "localhost")
        wait_for(lambda: "idle" in self.run("sinfo", "--noheader", "--format=%T"), "the node")

    def start_controller(self, *flags):
        self._start("slurmctld", "-D", *flags)
        wait_for(lambda: "UP" in self.run("scontrol", "ping"), "the controller")

    def stop_controller(self):
        controller = self._daemons.pop("slurmctld")
        controller.terminate()
        controller.wait()

    def forget(self):
        """Leave the controller with no memory of any job, as some minutes after their end."""
        self.stop_controller()
        self.start_controller("-c")

    def empty(self):
        if "slurmctld" not in self._daemons:
            self.start_controller()
        self.run("scancel", "--user=root")
        wait_for(lambda: not self.run("squeue", "--noheader", "--all"), "the queue to empty")

    def close(self):
        """Ends all in the cluster's network: the daemons, and the steps that detached from them."""
        network = os.readlink(f"/proc/{self._enter[1].removeprefix('--target=')}/ns/net")
        assert network != os.readlink("/proc/self/ns/net")
        for process in psutil.process_iter():
            with suppress(OSError, psutil.Error):
                if os.readlink(f"/proc/{process.pid}/ns/net") == network:
                    process.kill()
        for daemon in self._daemons.values():
            daemon.wait()

    def _argv(self, name):
        return [*self._enter, "env", f"SLURM_CONF={self.folder}/slurm.conf", shutil.which(name, path=_PATH)]

    def _start(self, name, *arguments):
        with open(self.folder / f"{name}.log", "ab") as log:
            argv = [*self._argv(name), *arguments]
            self._daemons[name] = subprocess.Popen(argv, stdin=subprocess.DEVNULL, stdout=log, stderr=log)


@contextmanager
def running_cluster():
    argv = ["unshare", "--net", "--uts", "sh", "-c", _NETWORK]
    with (
        tempfile.TemporaryDirectory(prefix="slurm-") as folder,
        subprocess.Popen(argv, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env={"PATH": _PATH}) as holder,
    ):
        assert holder.stdout.readline() == b"up\n"
        cluster = Cluster(Path(folder), holder)
        try:
            cluster.start()
            yield cluster
        finally:
            cluster.close()
