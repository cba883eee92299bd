"""Bounds the stack of a Cortex-M image from its machine code.

A call through a pointer may reach any function whose address is taken, so the stack is a series of
chains of plain calls, each from another such entry. Of the functions that lead on to a further
pointer, those that several entries reach are all counted, once each. Of those that only one reaches,
its deepest chain is. The deepest chain that leads to no pointer comes on top.

Few entries are ever on the stack together. That margin has to cover what is not counted: recursion,
and a second series when the match interrupts painting.
"""

import bisect
import re
import subprocess
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache

from elf import Elf

# The registers that an exception saves, floating-point ones and alignment included.
EXCEPTION_FRAME = 108
# The drivers' interrupts and the two executors.
PRIORITIES = 3
# Stands for the target of every call through a pointer.
POINTER = -1

INSTRUCTION = re.compile(r"^ *([0-9a-f]+): +\t([a-z][\w.]*)\t?(.*)$", re.MULTILINE)
CONDITION = "(eq|ne|hs|lo|mi|pl|vs|vc|hi|ls|ge|lt|gt|le)?"


@dataclass
class Function:
    """A function's address, its own use of the stack, and the functions that it may call."""

    start: int
    frame: int = 0
    callees: set[int] = field(default_factory=set)
    # What each register was last loaded with.
    constants: dict[str, int] = field(default_factory=dict)


class Calls:
    """Which functions each function may call."""

    def __init__(self, callees: dict[int, set[int]]) -> None:
        self.callees = callees
        self.reach = cache(self._reach)

    def _reach(self, start: int) -> frozenset[int]:
        seen, waiting = {start}, [start]
        while waiting:
            fresh = self.callees[waiting.pop()] - seen
            seen |= fresh
            waiting += fresh
        return frozenset(seen)

    def cycle(self, start: int) -> set[int]:
        """A function, and all that it reaches and is reached by."""
        return {other for other in self.reach(start) if start in self.reach(other)}

    def depths(self, frames: dict[int, int]) -> Callable[[int], int]:
        """Gives the most of `frames` that one chain of calls from a function can hold."""

        @cache
        def depth(start: int) -> int:
            cycle = self.cycle(start)
            beyond = {callee for one in cycle for callee in self.callees[one]} - cycle
            return sum(frames.get(one, 0) for one in cycle) + max(map(depth, beyond), default=0)

        return depth


class Program:
    """An image's call graph."""

    def __init__(self, elf: Elf) -> None:
        self.elf = elf
        symbols = [symbol for symbol in elf.symbols if symbol.is_function]
        self.functions = {s.address: Function(s.address) for s in symbols}
        self.starts = sorted(self.functions)
        table, table_end = elf.address("__vector_table"), elf.address("__stext")
        _, self.reset, *handlers = (word & ~1 for word in elf.words(table, table_end))
        self.handlers = set(handlers) & self.functions.keys()
        self.constants = Counter(elf.words(table_end, 1 << 32))
        command = ["llvm-objdump", "--disassemble", "--no-show-raw-insn", str(elf.path)]
        listing = subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout
        for address, mnemonic, operands in INSTRUCTION.findall(listing):
            function = self._holder(int(address, 16))
            function.frame += self._growth(function, mnemonic, operands)
            self._follow(function, mnemonic, operands)
        if not self.functions[self.reset].callees:
            raise ValueError("the listing of llvm-objdump was not understood")
        for symbol in symbols:
            # The linker's long branches end with their target. That is no taking of its address.
            if "v6MABSLongThunk_" in symbol.name:
                [target] = elf.words(symbol.address + 8, symbol.address + 12)
                self.functions[symbol.address].callees.add(self._holder(target & ~1).start)
                self.constants[target] -= 1
            elif "Thunk_" in symbol.name:
                self.functions[symbol.address].callees.add(POINTER)
            # A panic ends in a reset, and so would an overflow on the way there.
            if "rust_begin_unwind" in symbol.name or "panic_fmt" in symbol.name:
                self.functions[symbol.address].callees.clear()
        taken = {start for start in self.starts if self.constants[start | 1] > 0}
        self.functions[POINTER] = Function(POINTER, callees=taken)

    def _holder(self, address: int) -> Function:
        return self.functions[self.starts[bisect.bisect(self.starts, address) - 1]]

    def _growth(self, function: Function, mnemonic: str, operands: str) -> int:
        """How many bytes an instruction takes from the stack."""
        if mnemonic.startswith(("push", "vpush")):
            return sum(8 if name[0] == "d" else 4 for name in re.findall(r"\w+", operands))
        if stored := re.search(r"\[sp, #-(\w+)\]!", operands):
            return int(stored[1], 0)
        if not re.match(r"sp\b", operands) or re.match(r"mov|cmp|(ld|st)m(\.w)?$", mnemonic):
            return 0
        amount = re.match(r"sp, (?:sp, )?(#\w+|r\d+)\s*(@|$)", operands)
        if amount and mnemonic.startswith(("add", "sub")):
            value = int(amount[1][1:], 0) if "#" in amount[1] else function.constants.get(amount[1])
            if value is not None:
                signed = value - (value >> 31 << 32)
                return max(0, signed if mnemonic.startswith("sub") else -signed)
        raise ValueError(f"cannot follow `{mnemonic} {operands}` after {function.start:#x}")

    def _follow(self, function: Function, mnemonic: str, operands: str) -> None:
        """Notes what an instruction calls, or the constant that it loads."""
        register = operands.split(",")[0]
        if re.fullmatch(rf"bl?x{CONDITION}", mnemonic):
            if operands != "lr" or mnemonic.startswith("blx"):
                function.callees.add(POINTER)
        elif re.fullmatch(rf"(bl?{CONDITION}|cbn?z)(\.w)?", mnemonic):
            target = self._holder(int(re.findall(r"0x[0-9a-f]+", operands)[0], 16))
            function.callees.add(target.start)
        elif mnemonic.startswith("ldr") and (pool := re.search(r"\[pc.*@ (0x\w+)", operands)):
            for word in self.elf.words(int(pool[1], 16), int(pool[1], 16) + 4):
                function.constants[register] = word
        elif mnemonic.startswith(("movw", "movt")) and (half := re.search(r"#(\w+)", operands)):
            if mnemonic.startswith("movw"):
                function.constants[register] = int(half[1], 0)
            else:
                low = function.constants.get(register, 0) & 0xFFFF
                self.constants[int(half[1], 0) << 16 | low] += 1

    def bound(self) -> int:
        """The most stack that the program and its nested interrupts can use together."""
        plain = Calls({start: one.callees - {POINTER} for start, one in self.functions.items()})
        every = Calls({start: one.callees for start, one in self.functions.items()})
        frames = {start: one.frame for start, one in self.functions.items()}
        circle = every.cycle(POINTER)
        outside = plain.depths({**frames, **dict.fromkeys(circle, 0)})
        entries = circle & self.functions[POINTER].callees
        ways = Counter(start for entry in entries for start in plain.reach(entry) & circle)
        shared = sum(frames[start] for start, count in ways.items() if count > 1)
        own = plain.depths({start: frames[start] for start, count in ways.items() if count == 1})
        last = max(map(outside, self.functions[POINTER].callees), default=0)
        tasks = shared + sum(map(own, entries)) + last
        # Painting's own calls lie under all that any task may call through pointers.
        depth = plain.depths(frames)
        handlers = sorted(map(depth, self.handlers))[-PRIORITIES:]
        return depth(self.reset) + PRIORITIES * EXCEPTION_FRAME + sum(handlers) + tasks
