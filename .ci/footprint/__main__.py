"""Checks that a firmware image fits its chip, and prints what it takes."""

import argparse
import subprocess
import sys
from pathlib import Path

from elf import Elf
from stack import Program

KIB = 1024
# The flash and the RAM of each chip. Not taken from the linker scripts, which are being checked.
CHIPS = {
    "stm32f767zi": (range(0x0800_0000, 0x0820_0000), range(0x2000_0000, 0x2008_0000)),
    "rp2040": (range(0x1000_0000, 0x1020_0000), range(0x2000_0000, 0x2004_2000)),
}


def within(part: range, whole: range) -> bool:
    """Whether all of `part` is in `whole`."""
    return whole.start <= part.start <= part.stop <= whole.stop


def overlap(one: range, other: range) -> bool:
    """Whether the two share an address."""
    return max(one.start, other.start) < min(one.stop, other.stop)


def check(elf: Elf, flash: range, ram: range) -> list[str]:
    """Prints the image's figures, and returns what is wrong with them."""
    settings = range(elf.address("_settings_start"), elf.address("_settings_end"))
    files = range(elf.address("_files_start"), elf.address("_files_end"))
    vectors = elf.address("__vector_table")
    stack = range(elf.address("_stack_end"), elf.words(vectors, vectors + 4)[0])
    stored = [range(s.stored, s.stored + len(s.data)) for s in elf.segments if s.data]
    statics = [range(s.used, s.used + s.size) for s in elf.segments if s.used not in flash]
    bound = Program(elf).bound()
    print(
        f"{elf.path.name}: flash {sum(map(len, stored)) / KIB:.0f} KiB of "
        f"{(len(flash) - len(settings) - len(files)) // KIB}, "
        f"statics {sum(map(len, statics)) / KIB:.0f} KiB of {(len(ram) - len(stack)) // KIB}, "
        f"stack at most {bound / KIB:.0f} KiB of {len(stack) // KIB}"
    )
    faults = []
    if not all(within(part, flash) for part in [*stored, settings, files]):
        faults.append("the image, the settings or the files lie outside the chip's flash")
    if overlap(settings, files) or any(overlap(p, a) for p in stored for a in (settings, files)):
        faults.append("the image, the settings and the files are not apart")
    if not all(within(part, ram) for part in [*statics, stack]):
        faults.append("the statics or the stack lie outside the chip's RAM")
    if any(overlap(part, stack) for part in statics):
        faults.append("the statics and the stack are not apart")
    if bound > len(stack):
        enough = bound + -bound % KIB
        faults.append(f"the stack may overflow; link with --defsym=_stack_size={enough}")
    return faults


def main() -> int:
    """Returns the exit status."""
    parser = argparse.ArgumentParser(prog="footprint", description=__doc__)
    parser.add_argument("chip", choices=CHIPS)
    parser.add_argument("elf", type=Path)
    arguments = parser.parse_args()
    try:
        faults = check(Elf(arguments.elf), *CHIPS[arguments.chip])
    except (OSError, ValueError, subprocess.CalledProcessError) as error:
        faults = [str(error)]
    for fault in faults:
        print(f"{arguments.elf}: {fault}", file=sys.stderr)
    return 1 if faults else 0


sys.exit(main())
