"""What the checks need from a little-endian 32-bit ELF file."""

import struct
from dataclasses import dataclass
from pathlib import Path

PT_LOAD = 1
SHT_SYMTAB = 2
STT_FUNC = 2


@dataclass(frozen=True)
class Segment:
    """Bytes that are stored at `stored` and used at `used`, where zeros fill them up to `size`."""

    stored: int
    used: int
    size: int
    data: bytes


@dataclass(frozen=True)
class Symbol:
    """A named address. A function's has its Thumb bit cleared."""

    name: str
    address: int
    is_function: bool


class Elf:
    """An image's loaded segments and its symbols."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.segments: list[Segment] = []
        self.symbols: list[Symbol] = []
        file = path.read_bytes()
        if not file.startswith(b"\x7fELF\x01\x01"):
            raise ValueError("not a little-endian 32-bit ELF file")
        programs, sections, program_count, section_count = struct.unpack_from("<II8xH2xH", file, 28)
        for kind, offset, used, stored, length, size in struct.iter_unpack(
            "<6I8x", file[programs:][: 32 * program_count]
        ):
            if kind == PT_LOAD:
                self.segments.append(Segment(stored, used, size, file[offset:][:length]))
        headers = list(struct.iter_unpack("<4xI8x3I12x", file[sections:][: 40 * section_count]))
        for kind, offset, length, link in headers:
            if kind == SHT_SYMTAB:
                self._read_symbols(file[offset:][:length], file[headers[link][1] :])

    def _read_symbols(self, table: bytes, names: bytes) -> None:
        for start, value, info in struct.iter_unpack("<2I4xB3x", table):
            name = names[start : names.index(0, start)].decode()
            is_function = info & 0xF == STT_FUNC
            self.symbols.append(Symbol(name, value & ~int(is_function), is_function))

    def address(self, name: str) -> int:
        """The value of a symbol."""
        for symbol in self.symbols:
            if symbol.name == name:
                return symbol.address
        raise ValueError(f"there is no symbol {name}")

    def words(self, start: int, end: int) -> list[int]:
        """The aligned words with which the image fills these addresses."""
        found: list[int] = []
        for segment in self.segments:
            first, last = max(start, segment.used), min(end, segment.used + len(segment.data))
            for address in range(first + -first % 4, last - 3, 4):
                found += struct.unpack_from("<I", segment.data, address - segment.used)
        return found
