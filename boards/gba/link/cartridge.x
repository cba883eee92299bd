/* A cartridge's memory, with the symbols that the start-up code of the `gba` crate reads. */

MEMORY {
    SLOW_RAM : ORIGIN = 0x02000000, LENGTH = 256K
    /* The stack has the rest of the 32 KiB, less the BIOS's last 256 bytes. Brawl uses 15 KiB of it. */
    FAST_RAM : ORIGIN = 0x03000000, LENGTH = 12K
    ROM : ORIGIN = 0x08000000, LENGTH = 32M
}

ENTRY(__start)

SECTIONS {
    .header : { KEEP(*(.text.gba_rom_header)) } > ROM

    .iwram : ALIGN(4) {
        *(.iwram .iwram.* .data .data.*)
        /* Copying and clearing would take a tenth of the time from the cartridge. */
        *(.text.__aeabi_memclr* .text.__aeabi_memcpy* .text.*compiler_builtins*mem*memcpy*)
        . = ALIGN(4);
    } > FAST_RAM AT > ROM
    .ewram : ALIGN(4) { *(.ewram .ewram.*) . = ALIGN(4); } > SLOW_RAM AT > ROM

    .text : ALIGN(4) { *(.text .text.*) } > ROM
    .rodata : ALIGN(4) { *(.rodata .rodata.*) . = ALIGN(4); } > ROM

    .bss (NOLOAD) : ALIGN(4) { *(.bss .bss.*) . = ALIGN(4); } > FAST_RAM
    .uninit (NOLOAD) : ALIGN(4) { *(.uninit .uninit.*) } > SLOW_RAM

    /DISCARD/ : { *(.ARM.exidx .ARM.exidx.* .ARM.extab .ARM.extab.*) }
}

__iwram_start = ADDR(.iwram);
__iwram_position_in_rom = LOADADDR(.iwram);
__iwram_word_copy_count = SIZEOF(.iwram) / 4;
__ewram_start = ADDR(.ewram);
__ewram_position_in_rom = LOADADDR(.ewram);
__ewram_word_copy_count = SIZEOF(.ewram) / 4;
__bss_start = ADDR(.bss);
__bss_word_clear_count = SIZEOF(.bss) / 4;
