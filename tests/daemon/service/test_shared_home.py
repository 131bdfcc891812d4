"""A home that two hosts share. A namespace with another host name stands in for the second."""

import subprocess

import pytest
from test_builders import BUILD, tune

# Its own folder of sockets, since one host cannot reach another's.
ELSEWHERE = ["unshare", "--user", "--map-root-user", "--uts", "--mount", "sh", "-c"]
ENTER = 'hostname elsewhere && mount -t tmpfs -o mode=700 none "$TRUECOST_HOME/socket" && '


def test_another_host_is_served_by_one_guest_and_cannot_write(project):
    if subprocess.run([*ELSEWHERE, "hostname elsewhere"], capture_output=True, check=False).returncode != 0:
        pytest.skip("no namespace for host names can be made here")
    tune(project)
    steps = f"for i in 1 2 3 4 5 6; do {BUILD} -o a$i.o & done; wait; truecost prune --days 1; truecost stop"
    done = project.run([*ELSEWHERE, ENTER + f"{{ {steps}; }}"])
    assert all(b"truecost " in (project.folder / f"a{i}.o").read_bytes() for i in range(1, 7))
    assert "which this host may then only read" in done.stderr and "warning" not in done.stderr
    assert (project.home / "truecostd.log").read_text().count("truecost.db") == 2
    project.run("truecost prune --days 1")
