/* A firmware changes this by linking with --defsym=_stack_size=BYTES. */
PROVIDE(_stack_size = 64K);

MEMORY
{
  BOOT2    : ORIGIN = 0x10000000, LENGTH = 256
  FLASH    : ORIGIN = 0x10000100, LENGTH = 1784K - 256
  SETTINGS : ORIGIN = 0x101BE000, LENGTH = 8K
  FILES    : ORIGIN = 0x101C0000, LENGTH = 256K
  /* The stack is lowest, so that it faults if it overflows. */
  RAM      : ORIGIN = 0x20000000 + _stack_size, LENGTH = 264K - _stack_size
}

_stack_end = 0x20000000;
/* Not from _stack_size, which at this line still has its default. */
_stack_start = ADDR(.data);

_settings_start = ORIGIN(SETTINGS);
_settings_end = ORIGIN(SETTINGS) + LENGTH(SETTINGS);
_files_start = ORIGIN(FILES);
_files_end = ORIGIN(FILES) + LENGTH(FILES);
