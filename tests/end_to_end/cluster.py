"""A real Slurm cluster on this machine, in a network namespace of its own."""

import os
import shlex
import subprocess

from programs import wait_until

CONFIG = """
ClusterName=test
SlurmctldHost=localhost
SlurmUser=root
AuthInfo=socket={folder}/munge.sock
StateSaveLocation={folder}/state
SlurmdSpoolDir={folder}/spool-%n
SlurmctldPidFile={folder}/slurmctld.pid
SlurmdPidFile={folder}/slurmd-%n.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
SchedulerParameters=bf_interval=1
JobAcctGatherType=jobacct_gather/none
SlurmdParameters=config_overrides
CommunicationParameters=NoInAddrAny,NoCtldInAddrAny
NodeName=one NodeHostname=localhost Port=7001 Features=fast
NodeName=two NodeHostname=localhost Port=7002 Features=fast,second
NodeName=blind NodeHostname=localhost Port=7003 Features=blind
PartitionName=main Nodes=one,two Default=YES
PartitionName=apart Nodes=blind
PartitionName=crowded Nodes=one OverSubscribe=FORCE MaxTime=2
"""
NAMESPACE = "ip link set lo up && ip addr add 127.0.0.2/8 dev lo && hostname localhost && echo up && exec cat"


class Cluster:
    """The node `blind` does not see what is in `hidden`."""

    def __init__(self, folder):
        self.folder = folder
        self.hidden = folder / "hidden"
        self.hidden.mkdir()
        (folder / "slurm.conf").write_text(CONFIG.format(folder=folder))
        (folder / "munge.key").write_bytes(os.urandom(128))
        (folder / "munge.key").chmod(0o600)
        self._servers = [
            subprocess.Popen(["unshare", "-n", "-u", "sh", "-c", NAMESPACE], stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        ]
        self.is_possible = self._servers[0].stdout.readline() == b"up\n"
        self.inside = ["nsenter", "-t", str(self._servers[0].pid), "-n", "-u", "env", f"SLURM_CONF={folder}/slurm.conf"]

    def start(self):
        files = [f"--{kind}-file={self.folder}/munge.{kind}" for kind in ("key", "pid", "seed")]
        self._serve("/usr/sbin/munged", "--foreground", "--force", f"--socket={self.folder}/munge.sock", *files)
        wait_until((self.folder / "munge.sock").exists)
        self._serve("/usr/sbin/slurmctld", "-D")
        for node in ("one", "two"):
            self._serve("/usr/sbin/slurmd", "-D", "-N", node)
        hide = f"mount -t tmpfs empty {self.hidden} && exec /usr/sbin/slurmd -D -N blind"
        self._serve("unshare", "-m", "sh", "-c", hide)

    def _serve(self, *command):
        with open(self.folder / "log", "a") as log:
            self._servers.append(subprocess.Popen([*self.inside, *command], stdout=log, stderr=log))

    def run(self, *command):
        return subprocess.run([*self.inside, *command], capture_output=True, text=True, check=False).stdout

    def wait_until_idle(self):
        wait_until(lambda: self.run("sinfo", "-hN", "-p", "main,apart", "-o", "%t").split() == ["idle"] * 3)

    def jobs(self, state="running"):
        """Each one's node, by its number."""
        return dict(line.split() for line in self.run("squeue", "-h", "-t", state, "-o", "%i %N").splitlines())

    def connect(self, project, rewrite=""):
        """Has the project's Slurm commands enter the namespace."""
        for name, more in (("salloc", rewrite), ("squeue", ""), ("sinfo", "")):
            script = project.write(f"../bin/{name}", f'#!/bin/sh\nexec {shlex.join(self.inside)} /usr/bin/{name} "$@" {more}\n')
            script.chmod(0o755)
        project.env["PATH"] = f"{script.parent}:{project.env['PATH']}"

    def stop(self):
        for server in reversed(self._servers):
            server.terminate()
            server.communicate()
