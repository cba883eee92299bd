/* Code that runs from RAM. The painter sweeps the flash cache of 16 KiB between two ticks, so from
   flash every eight bytes of a tick's code would cost a miss.

   A pattern that matches nothing only costs time, and `tickstep boards --board pico --profile` shows
   each function's misses. This must come before link.x, since the first pattern that matches wins. */
SECTIONS
{
  .hot : ALIGN(4) SUBALIGN(4)
  {
    /* Interrupts, executors and timers */
    *(.text.TIMER_IRQ_0 .text.IO_IRQ_BANK0 .text.DMA_IRQ_0 .text.SWI_IRQ_?)
    *(.text.*InterruptExecutor*on_interrupt* .text.*embassy_executor*waker* .text.*AtomicWaker*)
    *(.text.*RpSpinlockCs* .text.*embassy_time*schedule_wake* .text.*embassy_time*queue*)
    *(.text.*embassy_time*Timer*poll* .text.*embassy_sync*channel*)
    *(.text.*tickstep_parts*runtime*sampler* .text.*tickstep_parts*runtime*pictures*feed*)
    *(.text.*tickstep_parts*display*command*)
    /* Sound */
    *(.text.*tickstep_parts*speaker*Feeder* .text.*tickstep_parts*speaker*with_mixer*)
    *(.text.*tickstep_cabinet5sound*Voice4play* .text.*tickstep_cabinet5sound*6add_up*)
    *(.text.*tickstep_cabinet5sound*7emitted*)
    /* The compiler's helpers */
    *(.text.*__aeabi_mem[cs]* .text.*3mem6memcpy* .text.*__aeabi_*idiv .text.*__aeabi_*idivmod)
    *(.text.*__udivmodsi4 .text.*11u32_div_rem* .text.*__aeabi_lmul .text.*__clzsi2)
    /* The painter's inner loops */
    *(.text.*tickstep_cabinet6screen6raster* .text.*tickstep_cabinet6screen4list*)
    *(.text.*tickstep_cabinet*Pen*fill_solid* .text.*tickstep_cabinet*Pen*6sprite*)
    *(.text.*tickstep_cabinet*Painter4send* .text.*tickstep_parts*pictures5queue*)
    /* The kernel's part of a tick */
    *(.text.*tickstep_hal5drive* .text.*EmbassyLink*7receive* .text.*embassy_net3udp*poll*)
    *(.text.*UdpSocket*may_recv* .text.*smoltcp7storage* .text.*smoltcp*SocketSet*get*)
    *(.text.*tickstep*Driver*tick* .text.*tickstep*Node*4tick*)
    *(.text.*tickstep*Driver6notify* .text.*tickstep*playing6steady*)
    *(.text.*tickstep*Engine*confirm* .text.*tickstep*Engine*replay*)
    *(.text.*tickstep*Engine*run_again_to* .text.*tickstep*Engine10invalidate*)
    *(.text.*tickstep*Timing12note_arrival* .text.*tickstep*Encoder10put_change*)
    *(.text.*tickstep4node6choice5round* .text.*tickstep7session7effects*)
    *(.text.*tickstep6stream6coding* .text.*tickstep6stream6recent*)
    *(.text.*tickstep4wire3tag5check* .text.*tickstep*Tagger*)
    *(.text.*tickstep*App*7confirm* .text.*tickstep*App*4save* .text.*tickstep4bits*put*)
    *(.text.*tickstep*journal*catch_up* .text.*tickstep*journal*push_from*)
    *(.text.*tickstep*lent*7observe*)
    *(.text.*tickstep*lent*Service*4tick* .text.*tickstep*hello_round* .text.*SeatSet3len*)
    *(.text.*tickstep*Line*Carrier* .text.*tickstep4line*13receive_whole* .text.*tickstep4line*4beat*)
    *(.text.*tickstep*Gauge*note_sent* .text.*tickstep*LineKind5parse* .text.*tickstep*Peers*4most*)
    *(.text.*tickstep*late_for* .text.*tickstep*Timing7publish*)
    *(.text.*tickstep*Angle3sin* .text.*tickstep*lent*Service*collector*)
    INCLUDE game.x
  } > RAM AT > FLASH
}
/* The start-up code then copies it along with the data. */
INSERT AFTER .data;
ASSERT(LOADADDR(.hot) - LOADADDR(.data) == ADDR(.hot) - ADDR(.data), "hot code must follow the data");
