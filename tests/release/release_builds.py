"""How the sources are compiled, and their code compared, by both the release and the present programs."""

import hashlib
import struct
from pathlib import Path

SOURCES = Path(__file__).with_name("sources")
DATA = Path(__file__).with_name("data")
SHF_EXECINSTR = 4


def compile_command(source):
    compiler = "clang++-22" if source.endswith(".cpp") else "clang-22"
    return f"truecost-cc {compiler} -O3 -march=x86-64-v3 {source}"


def code_hashes(elf):
    """Of each code section, by its name."""
    table, entry_size, count, names_index = struct.unpack_from("<Q10xHHH", elf, 0x28)
    sections = [struct.unpack_from("<I4xQ8xQQ", elf, table + index * entry_size) for index in range(count)]
    names = elf[sections[names_index][2] :]
    return {
        names[name : names.index(0, name)].decode(): hashlib.sha256(elf[start : start + size]).hexdigest()[:16]
        for name, flags, start, size in sections
        if flags & SHF_EXECINSTR
    }


def built_code(project, variables=""):
    code = {}
    for source in sorted(path.name for path in SOURCES.iterdir()):
        project.run(f"{variables} {compile_command(source)} -c -o built.o")
        code[source] = code_hashes((project.folder / "built.o").read_bytes())
    return code
