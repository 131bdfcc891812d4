"""A program and the crates that it uses, through cargo and a stable rustc."""

import re
import shutil
import subprocess
from pathlib import Path

import pytest
from plans import PLUGIN, override, plugin_flags
from programs import tune

pytestmark = pytest.mark.skipif(shutil.which("cargo") is None, reason="cargo is not installed")

BUILD = "cargo build --release --offline --quiet"
APP = "target/release/app"
MANIFEST = '[package]\nname = "{}"\nversion = "0.1.0"\nedition = "2021"\n'
LIBRARY = """
#[inline(never)]
pub fn kernel(out: &mut [u32], input: &[u32]) {
    for (i, (to, from)) in out.iter_mut().zip(input).enumerate() {
        *to = to.wrapping_mul(3).wrapping_add(from ^ i as u32);
    }
}
"""
MAIN = """
fn main() {
    assert!(std::env::args().count() == 1);
    let input = vec![7; 4095 + std::env::args().count()];
    let start = std::time::Instant::now();
    loop {
        let mut out = vec![0; input.len()];
        for _ in 0..999 { mixer::kernel(&mut out, &input); }
        if start.elapsed().as_millis() > 30 { break println!("sum {}", out[4000]); }
    }
}
"""
SIZE = f"readelf -sW {APP} | awk '$8 ~ /mixer6kernel/ && !seen++ {{ print \"size\", $3 }}'"
BY_SIZE = ["--maximize", r"size (\d+)", "--transform", "loop-vectorize"]


@pytest.fixture
def crate(project):
    project.write("Cargo.toml", MANIFEST.format("app") + '[dependencies]\nmixer = { path = "mixer" }\n')
    project.write("mixer/Cargo.toml", MANIFEST.format("mixer"))
    project.write("mixer/src/lib.rs", LIBRARY)
    project.write("src/main.rs", MAIN)
    return project


def code(crate):
    return crate.run(f"llvm-objcopy-22 -O binary -j .text {APP} - | cksum").stdout


def test_from_a_plain_build_to_a_gate(crate):
    crate.run(BUILD)
    plain, plain_size, output = code(crate), crate.run(SIZE).stdout, crate.run(APP).stdout
    crate.write("truecost.toml", 'plan = "truecost.plan"\n')
    crate.env["RUSTC_WRAPPER"] = "truecost-cc"
    job = tune(crate, BUILD, f"{APP} && {SIZE}", [*BY_SIZE, "--no-profile"], trials=3)
    assert job["accepted"] and re.fullmatch(r"rustc [\d.]+ with clang [\d.]+", job["compiler"])
    assert job["baseline_cost"] == pytest.approx(1 / int(plain_size.split()[1]))
    assert "each trial takes your whole build" not in job["stderr"]
    assert "mixer::kernel" in crate.run("truecost report").stdout
    tuned = code(crate)
    assert tuned != plain and crate.run(APP).stdout == output
    panic = crate.run(f"RUST_BACKTRACE=1 {APP} wrong", check=False)
    assert panic.returncode == 101 and re.search(r"\d: app::main", panic.stderr)

    shutil.rmtree(crate.folder / "target")
    assert "Passed" in crate.run(["truecost", "check", "--build", BUILD]).stdout
    assert code(crate) == tuned

    crate.write("mixer/src/lib.rs", LIBRARY.replace("mul(3)", "mul(5)"))
    assert "mixer::kernel" in crate.run(BUILD).stderr
    gate = crate.run(["truecost", "check", "--build", BUILD], check=False)
    assert gate.returncode == 1 and "mixer::kernel" in gate.stdout


def test_with_no_plan_the_code_is_plain_cargos(crate):
    crate.run(BUILD)
    plain = code(crate)
    shutil.rmtree(crate.folder / "target")
    assert crate.run(f"RUSTC_WRAPPER=truecost-cc {BUILD}").stderr == ""
    assert code(crate) == plain


def test_a_clang_that_fails_leaves_nothing_behind(project):
    project.write("app.rcgu.o", "no bitcode")
    link = "--truecost-linker=cc --truecost-clang=clang-22 --truecost-prepare=-c --truecost-folder=app.truecost"
    done = project.run(f"truecost-cc {link} app.rcgu.o || echo failed")
    assert done.stdout == "failed\n" and "app.rcgu.o:1:1: error" in done.stderr
    assert not (project.folder / "app.truecost").exists()


def test_a_missing_clang_is_named(crate):
    version = re.search(r"LLVM version: (\d+)", crate.run("rustc -vV").stdout)[1]
    prefix = crate.folder.parent / "prefix"
    crate.run(["cmake", "--install", PLUGIN.parents[2], "--prefix", prefix])
    for plugin in prefix.glob("lib/truecost/truecost-plugin*"):
        plugin.unlink()
    crate.env["PATH"] = f"{prefix}/bin:{crate.env['PATH']}"
    done = crate.run(f"RUSTC_WRAPPER=truecost-cc truecost tune --build '{BUILD}' --run {APP}", check=False)
    assert done.returncode != 0 and f"install clang-{version}" in done.stderr


def test_the_plugin_loads_into_an_llvm_without_rtti(tmp_path):
    """Rust's own is built so."""
    libraries = Path(subprocess.check_output(["rustc", "--print", "target-libdir"], text=True).strip())
    lld = libraries.parent / "bin/gcc-ld/ld.lld"
    if not lld.exists() or "LLD 22." not in subprocess.check_output([lld, "--version"], text=True):
        pytest.skip("this rustc comes with no lld 22")
    (tmp_path / "a.c").write_text("void f(int *a, int n) { for (int i = 0; i < n; i++) a[i] += i; }")
    flags = plugin_flags("clang-22", tmp_path, [override("f:vectorize.width=1")])
    subprocess.run(["clang-22", "-O3", "-flto=thin", "-fPIC", "-c", "a.c", *flags], cwd=tmp_path, check=True)

    def linked(*options):
        subprocess.run([lld, "-shared", "a.o", "-o", "a.so", *options], cwd=tmp_path, check=True)
        return subprocess.check_output(["llvm-objdump-22", "-d", "a.so"], cwd=tmp_path, text=True)

    assert "paddd" in linked() and "paddd" not in linked(f"--load-pass-plugin={PLUGIN}")
