"""A real Slurm, whose nodes are all this machine. It lives in a folder, on loopback only."""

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
SlurmctldHost={host}({address})
SlurmctldPort={port}
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
AuthType=auth/none
CredType=cred/none
AuthInfo=cred_expire=5
SlurmUser=root
StateSaveLocation={folder}/state
SlurmdSpoolDir={folder}/spool-%n
SlurmctldPidFile={folder}/slurmctld.pid
SlurmdPidFile={folder}/slurmd-%n.pid
MailProg=/bin/true
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=pmix
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU,CR_Pack_Nodes
SchedulerParameters=batch_sched_delay=0,sched_interval=1,sched_min_interval=0
SlurmdParameters=config_overrides
GresTypes=gpu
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


def configure(folder, address, nodes):
    host = socket.gethostname().split(".")[0]
    port, *ports = free_ports(1 + len(nodes))
    text = CONFIGURATION.format(host=host, address=address, folder=folder, port=port)
    gres = ""
    for node, gpu in nodes.items():
        text += f"NodeName={node} NodeHostname={host} NodeAddr={address} Port={ports.pop()} "
        text += f"CPUs=512 Gres=gpu:{gpu}:8\n"
        gres += f"NodeName={node} Name=gpu Type={gpu} File={folder}/gpu[0-7]\n"
    text += "PartitionName=main Nodes=ALL Default=YES\n"
    text += "".join(f"PartitionName={name} Nodes=ALL\n" for name in PARTITIONS)
    (folder / "slurm.conf").write_text(text)
    for name in ("state", *(f"spool-{node}" for node in nodes)):
        (folder / name).mkdir()
    for index in range(8):
        (folder / f"gpu{index}").touch()
    (folder / "gres.conf").write_text(gres)


@contextlib.contextmanager
def private_slurm(folder, monkeypatch, **nodes):
    """Within it, Slurm's commands reach this Slurm and no other. A node has 8 GPUs of a type."""
    path = f"{os.environ['PATH']}:/usr/sbin"
    programs = [require(shutil.which(name, path=path), "Slurm") for name in ("slurmctld", "slurmd")]
    # It has no authentication, so anyone on the machine could start a job as root.
    require(os.environ.get("MINIAPP_PRIVATE_SLURM"), "MINIAPP_PRIVATE_SLURM=1")
    require(os.geteuid() == 0, "root, for a private Slurm")
    address = socket.gethostbyname(socket.gethostname())
    require(
        address.startswith("127."), "a host name that means loopback, since Slurm listens there"
    )
    configure(folder, address, nodes)
    for name in list(os.environ):
        if name.startswith(("SLURM", "SBATCH_", "SRUN_", "SQUEUE_", "SCANCEL_")):
            monkeypatch.delenv(name)
    monkeypatch.setenv("SLURM_CONF", str(folder / "slurm.conf"))

    with open(folder / "daemons.log", "w") as log, contextlib.ExitStack() as stack:
        for line in ([programs[0]], *([programs[1], "-N", node] for node in nodes)):
            daemon = stack.enter_context(subprocess.Popen([*line, "-D"], stdout=log, stderr=log))
            stack.callback(daemon.terminate)
        wait_for(lambda: execute("sinfo", "-h", "-o%t") == "idle\n", f"the node; see {log.name}")
        try:
            yield
        finally:
            execute("scancel", "--me")
            wait_for(lambda: not execute("squeue", "-h"), "the jobs to end")
