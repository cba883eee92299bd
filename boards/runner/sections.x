/* QEMU loads every section at its address, so start-up code has nothing to copy or clear. */
ENTRY(_start)
SECTIONS {
  .text : { KEEP(*(.reset)) *(.text .text.*) } > CODE
  .rodata : { *(.rodata .rodata.* .srodata .srodata.*) } > CODE
  .data : { *(.data .data.* .sdata .sdata.*) } > RAM
  .bss : { *(.bss .bss.* .sbss .sbss.*) } > RAM
  /DISCARD/ : { *(.ARM.exidx .ARM.exidx.* .eh_frame) }
}
_stack_top = ORIGIN(RAM) + LENGTH(RAM);
