"""The installed tree and the Debian package."""

import os
import re
import shutil
import sys
from pathlib import Path

import pytest
from conftest import BUILD

sys.path.append(str(Path(__file__).parents[1] / "end_to_end"))
from long_checks import long
from programs import BY_SIZE, sized, tune, write_program


def use(project, prefix):
    project.env["PATH"] = project.env["PATH"].replace(str(BUILD / "bin"), str(prefix / "bin"))


def test_an_installed_tree_can_be_moved_and_still_tunes(project):
    project.run(f"cmake --install {BUILD} --prefix $PWD/first && mv first 'moved é'")
    prefix = project.folder / "moved é"
    use(project, prefix)
    write_program(project)
    assert tune(project, "make", sized(), BY_SIZE, trials=3)["accepted"]
    shown = project.run(f"'{prefix}/lib/truecost/bin/clang-22' -v -O3 -fwrapv -c kernel.c").stderr
    assert f"{prefix}/lib/truecost/truecost-plugin-22.so" in shown and str(BUILD) not in shown


@pytest.mark.skipif(shutil.which("dpkg-shlibdeps") is None or "TRUECOST_PYTHON" in os.environ, reason="the build does not use Debian's packages")
def test_the_package_declares_what_it_needs_and_holds_its_extras(project):
    project.run(f"cpack --config {BUILD}/CPackConfig.cmake -B . && dpkg-deb -x truecost_*.deb root")
    needs = project.run("dpkg-deb --field truecost_*.deb Depends").stdout
    assert all(name in needs for name in ("clang-22", "libgrpc++", "libsqlite3", "libspdlog"))
    prefix = project.folder / "root/usr"
    use(project, prefix)
    assert 'ExecStart="/usr/bin/truecostd"' in (prefix / "lib/systemd/user/truecostd.service").read_text()
    write_program(project)
    assert tune(project, "make", sized(), BY_SIZE, trials=3)["accepted"]
    for page, word in [("truecost", "rollback"), ("truecost-tune", "budget"), ("truecost-cc", "TRUECOST_PLAN")]:
        text = project.run(f"zcat {prefix}/share/man/man1/{page}.1.gz").stdout
        assert f".TH {page.upper()} " in text and word in text

    def completed(*words):
        script = f"""source {prefix}/share/bash-completion/completions/truecost
            COMP_WORDS=("$@") COMP_CWORD=$(($# - 1))
            _truecost "$1" "${{@: -1}}" "${{@: -2:1}}" && echo "${{COMPREPLY[@]}}" """
        return project.run(["bash", "-c", script, "bash", "truecost", *words]).stdout.split()

    assert completed("ex") == ["explain", "export"]
    assert completed("tune", "--bu") == ["--build", "--budget"]
    assert completed("sweep", "loop-") == ["loop-vectorize", "loop-nest"]


# A user's manager of its own, which sees neither the machine's /run nor any of its units.
WITH_SYSTEMD = """
mount -t tmpfs none /run && mkdir -p /run/systemd/system /run/user && chmod 700 /run/user || exit 77
export XDG_RUNTIME_DIR=/run/user SYSTEMD_UNIT_PATH=$1/lib/systemd/user
printf '[Unit]\\nDefaultDependencies=no\\n' > "$SYSTEMD_UNIT_PATH/basic.target"
cp "$SYSTEMD_UNIT_PATH/basic.target" "$SYSTEMD_UNIT_PATH/default.target"
# systemd takes over every process in the control group that it starts in, so it gets a new one.
group=truecost-test-$$
trap 'kill -KILL $manager; wait; find /sys/fs/cgroup -depth -type d -path "*/$group*" -delete' EXIT
(
  for folder in /sys/fs/cgroup /sys/fs/cgroup/unified /sys/fs/cgroup/systemd; do
    [ ! -f $folder/cgroup.procs ] || { mkdir $folder/$group && echo 0 > $folder/$group/cgroup.procs; } || exit
  done
  exec /lib/systemd/systemd --user
) & manager=$!
until systemctl --user show-environment > /dev/null 2>&1; do kill -0 $manager && sleep 0.05 || exit 77; done
set -e
systemctl --user start truecostd
for _ in $(seq 600); do [ -S "$TRUECOST_HOME/socket/truecostd.sock" ] && break; sleep 0.05; done
systemctl --user show truecostd --property=MainPID,ActiveState
truecost status
systemctl --user stop truecostd
systemctl --user show truecostd --property=Result,SubState
"""


@long
def test_systemd_starts_and_stops_the_unit(project):
    if not Path("/lib/systemd/systemd").exists() or project.run("unshare --mount true", check=False).returncode:
        pytest.skip("it takes systemd, and the right to make a mount namespace")
    prefix = project.folder / "prefix"
    project.run(["cmake", "--install", BUILD, "--prefix", prefix])
    use(project, prefix)
    project.env["HOME"] = str(project.folder)
    done = project.run(["unshare", "--mount", "sh", "-c", WITH_SYSTEMD, "sh", prefix], check=False, timeout=120)
    if done.returncode == 77:
        pytest.skip(f"systemd does not run here: {done.stderr}")
    assert done.returncode == 0, done.stderr
    process = re.search(r"MainPID=(\d+)", done.stdout)[1]
    assert "ActiveState=active" in done.stdout and done.stdout.count(process) == 2
    assert "Result=success" in done.stdout and "SubState=dead" in done.stdout
