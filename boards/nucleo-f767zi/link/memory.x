/* A firmware changes this by linking with --defsym=_stack_size=BYTES. */
PROVIDE(_stack_size = 64K);

/* The flash has four sectors of 32K, one of 128K and seven of 256K. */
MEMORY
{
  FLASH : ORIGIN = 0x08000000, LENGTH = 1280K
  FILES : ORIGIN = 0x08140000, LENGTH = 768K
  /* The stack is lowest: it is then in the fast DTCM, and faults if it overflows. */
  RAM   : ORIGIN = 0x20000000 + _stack_size, LENGTH = 512K - _stack_size
}

_stack_end = 0x20000000;
/* Not from _stack_size, which at this line still has its default. */
_stack_start = ADDR(.data);

/* Settings want small sectors, so they lie between the vector table and the code. */
_settings_start = ORIGIN(FLASH) + 64K;
_settings_end = ORIGIN(FLASH) + 128K;
_stext = _settings_end;
_files_start = ORIGIN(FILES);
_files_end = ORIGIN(FILES) + LENGTH(FILES);
