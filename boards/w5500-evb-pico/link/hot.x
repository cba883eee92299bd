/* Code that runs from RAM. The painter sweeps the flash cache of 16 KiB between two ticks, so from
   flash every eight bytes of a tick's code would cost a miss. A pattern that matches nothing only
   costs time; `tickstep boards --board pico --profile` shows the misses of each function.
   It must come before link.x, since a function goes to the first pattern that matches it. */
SECTIONS
{
  .hot : ALIGN(4) SUBALIGN(4)
  {
    /* Interrupts, executors and timers */
    *(.text.TIMER_IRQ_0 .text.IO_IRQ_BANK0 .text.DMA_IRQ_0 .text.SWI_IRQ_?)
    *(.text.*embassy_executor*interrupt* .text.*embassy_executor*waker* .text.*AtomicWaker*)
    *(.text.*RpSpinlockCs* .text.*embassy_time*schedule_wake* .text.*embassy_time*queue*)
    *(.text.*embassy_time*Timer*poll*)
    *(.text.*tickstep_parts*runtime*sampler* .text.*tickstep_parts*runtime*pictures*feed*)
    /* The painter's inner loops */
    *(.text.*tickstep_cabinet*screen*raster* .text.*tickstep_cabinet*screen*list*)
    /* A tick */
    *(.text.*tickstep_hal*drive* .text.*UdpSocket*may_recv*)
  } > RAM AT > FLASH
}
/* The start-up code then copies it along with the data. */
INSERT AFTER .data;
ASSERT(LOADADDR(.hot) - LOADADDR(.data) == ADDR(.hot) - ADDR(.data), "hot code must follow the data");
