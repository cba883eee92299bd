//! Flash whose erase does not keep the switches from being read.
//!
//! While the flash erases, no code can run from it, so embassy-rp turns all interrupts off for the
//! 45 ms or more that this takes. That is three coins long. Here one alarm of the timer stays on,
//! with its handler and its vector in RAM. Both routines are assembly, since the compiler is free
//! to have any Rust call into the flash.

use core::arch::global_asm;
use cortex_m::asm::{dsb, isb};
use cortex_m::peripheral::{NVIC, SCB};
use embassy_rp::flash::{Error, FLASH_BASE};
use embassy_rp::pac::{self, Interrupt};
use embassy_rp::rom_data as rom;
use embedded_storage::nor_flash::{ErrorType, NorFlash, ReadNorFlash, check_erase};
use tickstep_parts::runtime::{SWITCH_INTERVAL, report_missed};
use tickstep_parts::switches::{self, Closed};

/// embassy-time has alarm 0.
const ALARM: usize = 3;
const IRQ: usize = Interrupt::TIMER_IRQ_3 as usize;
/// The changes of the switches that are kept during the erase of a sector: as many as fill a
/// [`Watch`] to twice its alignment.
const MOST_MISSED: usize = 53;
const HARD_FAULT: usize = 3;
const FIRST_IRQ: usize = 16;
/// The shift registers' pins, as `main` sets them up.
const LOAD_PIN: u32 = 2;
const CLOCK_PIN: u32 = 3;
const DATA_PIN: u32 = 4;

/// A vector table, behind which the handler finds where to write.
#[repr(C, align(256))]
struct Watch {
    vectors: [usize; FIRST_IRQ + IRQ + 1],
    /// How many bytes of `changes` are filled.
    used: usize,
    /// The last reading, a bit for each switch that is open. At first it is none that can be.
    levels: u32,
    /// Each is a time and a reading.
    changes: [[u32; 2]; MOST_MISSED],
}

/// What `erase_from_ram` calls, in this order.
#[repr(C)]
struct Routines {
    connect: unsafe extern "C" fn(),
    exit_xip: unsafe extern "C" fn(),
    erase: unsafe extern "C" fn(u32, usize, u32, u8),
    flush_cache: unsafe extern "C" fn(),
    /// The address of a copy of the boot loader, which maps the flash again.
    enter_xip: usize,
}

unsafe extern "C" {
    fn tickstep_erase_from_ram(offset: u32, length: usize, routines: &Routines);
    fn tickstep_watch_switches();
}

global_asm!(
    r#"
    .pushsection .data.tickstep_erase, "awx"
    .balign 4
    .global tickstep_erase_from_ram, tickstep_watch_switches

    .thumb_func
tickstep_erase_from_ram:
    push {{r4-r6, lr}}
    movs r4, r0
    movs r5, r1
    movs r6, r2
    ldr r0, [r6, #0]
    blx r0
    ldr r0, [r6, #4]
    blx r0
    movs r0, r4
    movs r1, r5
    movs r2, #1             @ A block size that never fits, so that it erases by sectors.
    lsls r2, r2, #31
    movs r3, #0
    ldr r4, [r6, #8]
    blx r4
    ldr r0, [r6, #12]
    blx r0
    ldr r0, [r6, #16]
    blx r0
    pop {{r4-r6, pc}}

    .thumb_func
tickstep_watch_switches:
    push {{r4-r6, lr}}
    ldr r0, ={timer}
    movs r1, #1 << {alarm}
    str r1, [r0, #0x34]     @ INTR
    ldr r5, [r0, #0x28]     @ TIMERAWL
    ldr r1, ={interval}
    adds r1, r1, r5
    str r1, [r0, #0x10 + 4 * {alarm}]

    ldr r0, ={sio}
    movs r1, #1 << {load}
    str r1, [r0, #0x18]     @ GPIO_OUT_CLR
    bl 3f
    str r1, [r0, #0x14]     @ GPIO_OUT_SET
    bl 3f
    movs r1, #1 << {clock}
    movs r4, #0             @ The levels, with the first switch ending up highest.
    movs r3, #{switches}
1:  ldr r2, [r0, #0x04]     @ GPIO_IN
    lsrs r2, r2, #{data} + 1
    adcs r4, r4
    str r1, [r0, #0x14]
    bl 3f
    str r1, [r0, #0x18]
    bl 3f
    subs r3, #1
    bne 1b

    ldr r0, ={vtor}
    ldr r0, [r0]
    ldr r1, [r0, #{levels}]
    cmp r1, r4
    beq 2f
    ldr r1, [r0, #{used}]
    ldr r2, ={room}
    cmp r1, r2
    bhs 2f
    str r4, [r0, #{levels}]
    adds r2, r0, r1
    str r5, [r2, #{changes}]
    str r4, [r2, #{changes} + 4]
    adds r1, #8
    str r1, [r0, #{used}]
2:  pop {{r4-r6, pc}}

3:  movs r6, #4             @ Over 100 ns for a level to settle.
4:  subs r6, #1
    bne 4b
    bx lr
    .ltorg
    .popsection
    "#,
    timer = const 0x4005_4000_u32,
    sio = const 0xd000_0000_u32,
    vtor = const 0xe000_ed08_u32,
    alarm = const ALARM,
    interval = const SWITCH_INTERVAL,
    load = const LOAD_PIN,
    clock = const CLOCK_PIN,
    data = const DATA_PIN,
    switches = const switches::ALL.len(),
    used = const core::mem::offset_of!(Watch, used),
    levels = const core::mem::offset_of!(Watch, levels),
    changes = const core::mem::offset_of!(Watch, changes),
    room = const size_of::<[[u32; 2]; MOST_MISSED]>(),
);

/// The driver for the whole flash, with an erase of its own.
pub(crate) struct WatchfulErase<F>(pub F);

impl<F: ErrorType> ErrorType for WatchfulErase<F> {
    type Error = F::Error;
}

impl<F: ReadNorFlash> ReadNorFlash for WatchfulErase<F> {
    const READ_SIZE: usize = F::READ_SIZE;

    fn read(&mut self, offset: u32, bytes: &mut [u8]) -> Result<(), F::Error> {
        self.0.read(offset, bytes)
    }

    fn capacity(&self) -> usize {
        self.0.capacity()
    }
}

impl<F: NorFlash<Error = Error>> NorFlash for WatchfulErase<F> {
    const WRITE_SIZE: usize = F::WRITE_SIZE;
    const ERASE_SIZE: usize = F::ERASE_SIZE;

    fn erase(&mut self, from: u32, to: u32) -> Result<(), Error> {
        check_erase(self, from, to)?;
        for sector in (from..to).step_by(F::ERASE_SIZE) {
            // SAFETY: it is a sector of the flash, whose driver this holds. Only the cabinet's
            // task erases, and the board's DMA reads only RAM.
            unsafe { erase(sector, F::ERASE_SIZE) };
        }
        Ok(())
    }

    fn write(&mut self, offset: u32, bytes: &[u8]) -> Result<(), Error> {
        self.0.write(offset, bytes)
    }
}

/// # Safety
/// The range must be whole sectors. Neither DMA nor the second core may read the flash, and the
/// caller must have a lower priority than the reading of the switches, so that none is half done.
#[inline(never)]
unsafe fn erase(offset: u32, length: usize) {
    // SAFETY: the flash begins with its boot loader, of this size.
    let loader = unsafe { FLASH_BASE.cast::<[u32; 64]>().read() };
    let routines = Routines {
        connect: rom::connect_internal_flash::ptr(),
        exit_xip: rom::flash_exit_xip::ptr(),
        erase: rom::flash_range_erase::ptr(),
        flush_cache: rom::flash_flush_cache::ptr(),
        enter_xip: loader.as_ptr().expose_provenance() | 1,
    };
    let mut watch = Watch { vectors: [0; _], used: 0, levels: u32::MAX, changes: [[0; 2]; _] };
    // SAFETY: every interrupt but the alarm is off while the table is `watch` and the flash is away.
    // Handlers that this has interrupted return without the table.
    let others = unsafe {
        let (nvic, scb) = (&*NVIC::PTR, &*SCB::PTR);
        let (others, table) = (nvic.iser[0].read(), scb.vtor.read());
        nvic.icer[0].write(others);
        watch.vectors[HARD_FAULT] = (table as *const usize).add(HARD_FAULT).read();
        watch.vectors[FIRST_IRQ + IRQ] = tickstep_watch_switches as *const () as usize;
        dsb();
        isb();
        scb.vtor.write((&raw mut watch).expose_provenance() as u32);
        dsb();
        pac::TIMER.inte().modify(|alarms| alarms.set_alarm(ALARM, true));
        // It has the highest priority from the reset, and its first run sets the alarm.
        nvic.ispr[0].write(1 << IRQ);
        nvic.iser[0].write(1 << IRQ);

        tickstep_erase_from_ram(offset, length, &routines);

        nvic.icer[0].write(1 << IRQ);
        dsb();
        isb();
        pac::TIMER.armed().write(|alarms| alarms.set_armed(1 << ALARM));
        pac::TIMER.inte().modify(|alarms| alarms.set_alarm(ALARM, false));
        scb.vtor.write(table);
        dsb();
        others
    };
    let closed =
        |levels: u32| Closed::read(|place| levels >> (switches::ALL.len() - 1 - place) & 1 == 0);
    let changes = &watch.changes[..watch.used / size_of::<[u32; 2]>()];
    report_missed(changes.iter().map(|&[at, levels]| (at, closed(levels))), MOST_MISSED);
    // SAFETY: these were on before.
    unsafe { (*NVIC::PTR).iser[0].write(others) };
}
