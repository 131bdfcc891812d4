"""Tells whether two objects hold the same machine code."""

import hashlib
import struct
from collections.abc import Iterable
from pathlib import Path

ALLOCATED = 2
SYMBOLS_AND_RELOCATIONS = (2, 4, 9)
NO_BITS = 8
# By class: where the file's header describes the sections, and the start of a section's header.
LAYOUTS = {1: ("<32xI10xHH", "<4xII4xII"), 2: ("<40xQ10xHH", "<4xIQ8xQQ")}


def code_digest(objects: Iterable[Path]) -> str:
    """Leaves out the plugin's stamp and the alignment of sections, which nearly any plan changes."""
    digest = hashlib.sha256()
    for path in objects:
        image = path.read_bytes()
        if not image:
            continue
        file_header, section_header = LAYOUTS[image[4]]
        table, entry_size, count = struct.unpack_from(file_header, image)
        for index in range(count):
            kind, flags, start, size = struct.unpack_from(section_header, image, table + index * entry_size)
            if kind in SYMBOLS_AND_RELOCATIONS or (flags & ALLOCATED and kind != NO_BITS):
                digest.update(image[start : start + size])
    return digest.hexdigest()
