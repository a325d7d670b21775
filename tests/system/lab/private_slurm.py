"""A real Slurm of one node, which lives in a folder and listens on loopback only."""

import contextlib
import os
import shutil
import socket
import subprocess
import time

from .tools import execute, require

PARTITIONS = ["gputest", "gpu", "gpumedium", "gpularge", "small-g", "standard-g"]
CONFIGURATION = """
ClusterName=private
SlurmctldHost={host}(127.0.0.1)
SlurmctldPort={ports[0]}
SlurmdPort={ports[1]}
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
AuthType=auth/none
CredType=cred/none
AuthInfo=cred_expire=5
SlurmUser=root
StateSaveLocation={folder}/state
SlurmdSpoolDir={folder}/spool
SlurmctldPidFile={folder}/slurmctld.pid
SlurmdPidFile={folder}/slurmd.pid
MailProg=/bin/true
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=pmix
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=batch_sched_delay=0,sched_interval=1,sched_min_interval=0
SlurmdParameters=config_overrides
GresTypes=gpu
NodeName={host} NodeAddr=127.0.0.1 CPUs=512 Gres=gpu:v100:4,gpu:gh200:4
PartitionName=main Nodes=ALL Default=YES
"""


def wait_for(condition, what, seconds=90):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(0.1)


def free_ports(count):
    with contextlib.ExitStack() as stack:
        servers = [
            stack.enter_context(socket.create_server(("127.0.0.1", 0))) for _ in range(count)
        ]
        return [server.getsockname()[1] for server in servers]


def configure(folder):
    host = socket.gethostname().split(".")[0]
    text = CONFIGURATION.format(host=host, folder=folder, ports=free_ports(2))
    text += "".join(f"PartitionName={name} Nodes=ALL\n" for name in PARTITIONS)
    (folder / "slurm.conf").write_text(text)
    for name in ("state", "spool"):
        (folder / name).mkdir()
    for index in range(8):
        (folder / f"gpu{index}").touch()
    (folder / "gres.conf").write_text(
        f"Name=gpu Type=v100 File={folder}/gpu[0-3]\nName=gpu Type=gh200 File={folder}/gpu[4-7]\n"
    )


@contextlib.contextmanager
def private_slurm(folder, monkeypatch):
    """Within it, Slurm's commands reach this Slurm and no other."""
    path = f"{os.environ['PATH']}:/usr/sbin"
    programs = [require(shutil.which(name, path=path), "Slurm") for name in ("slurmctld", "slurmd")]
    # It has no authentication, so anyone on the machine could start a job as root.
    require(os.environ.get("MINIAPP_PRIVATE_SLURM"), "MINIAPP_PRIVATE_SLURM=1")
    require(os.geteuid() == 0, "root, for a private Slurm")
    address = socket.gethostbyname(socket.gethostname())
    require(address == "127.0.0.1", "a host name that means 127.0.0.1, since Slurm listens there")
    configure(folder)
    for name in list(os.environ):
        if name.startswith(("SLURM", "SBATCH_", "SRUN_", "SQUEUE_", "SCANCEL_")):
            monkeypatch.delenv(name)
    monkeypatch.setenv("SLURM_CONF", str(folder / "slurm.conf"))

    with open(folder / "daemons.log", "w") as log, contextlib.ExitStack() as stack:
        for program in programs:
            daemon = stack.enter_context(subprocess.Popen([program, "-D"], stdout=log, stderr=log))
            stack.callback(daemon.terminate)
        wait_for(lambda: execute("sinfo", "-h", "-o%t") == "idle\n", f"the node; see {log.name}")
        try:
            yield
        finally:
            execute("scancel", "--me")
            wait_for(lambda: not execute("squeue", "-h"), "the jobs to end")
