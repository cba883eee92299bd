//! The Cortex-M0+. `rp2040-emu` runs the instructions; sleep, preemption and time are kept here.

use super::ram::{RAM, RAM_BYTES};
use super::{Bus, Stop, rom};
use crate::Fault;
use crate::image::BOOT2_BYTES;
use crate::profile::{Cost, Position, Profiler};
use crate::time::Cycles;
use rp2040_emu::CortexM0Plus;
use rp2040_emu::bus::ppb::Ppb;
use rp2040_emu::core::{CoreBus, Nvic};
use std::ops::Range;

/// Where the boot ROM puts the boot loader, with the stack below it.
const BOOT2: u32 = RAM + (RAM_BYTES - BOOT2_BYTES) as u32;
/// The manual's latency. The same is assumed for the return, and nothing is saved by tail-chaining.
const EXCEPTION_TIME: Cycles = 15;
/// The hard fault and SVC, which both end the run.
const FATAL: [u32; 2] = [3, 11];

pub(crate) struct Processor {
    core: CortexM0Plus,
    signals: Signals,
    /// It does nothing until then: it is frozen, or waits for the flash.
    held_until: Cycles,
    erase: Option<Erase>,
    slept: Cycles,
    last_pc: u32,
}

/// The ROM's wait for an erase. Interrupts may come in, but the caller goes on only afterwards.
struct Erase {
    ends_at: Cycles,
    /// How many handlers were active at the call.
    depth: usize,
}

#[derive(Default)]
struct Signals {
    /// The register that `SEV` sets and `WFE` clears.
    event: bool,
    awaits_event: bool,
    /// What the core is shown of an interrupt that it is to take, and a place for its own notes.
    ppb: Ppb,
    nvic: Nvic,
}

impl Processor {
    /// Resets the chip, and starts the boot loader as the ROM would.
    pub fn boot(bus: &mut Bus) -> Self {
        bus.reset();
        let loader = bus.ram.bytes_mut(BOOT2, BOOT2_BYTES).expect("that is RAM");
        loader.copy_from_slice(&bus.flash.bytes()[..BOOT2_BYTES]);
        let mut core = CortexM0Plus::new();
        core.regs.set_sp(BOOT2);
        core.regs.set_pc(BOOT2);
        Self {
            core,
            signals: Signals::default(),
            held_until: 0,
            erase: None,
            slept: 0,
            last_pc: BOOT2,
        }
    }

    pub fn hold_until(&mut self, time: Cycles) {
        self.held_until = self.held_until.max(time);
    }

    pub fn is_erasing(&self) -> bool {
        self.erase.is_some()
    }

    /// How long it has slept since the last call.
    pub fn take_sleep(&mut self) -> Cycles {
        std::mem::take(&mut self.slept)
    }

    /// The last instruction, and the link register as that had it.
    pub fn whereabouts(&self, bus: &Bus) -> [u32; 2] {
        let regs = &self.core.regs;
        let stacked =
            bus.ram.word(regs.sp().wrapping_add(20)).filter(|_| FATAL.contains(&regs.ipsr()));
        [self.last_pc, stacked.unwrap_or(regs.lr()) & !1]
    }

    /// Runs the chip until `end`, unless it stops before.
    pub fn run(
        &mut self,
        bus: &mut Bus,
        end: Cycles,
        mut profiler: Option<&mut Profiler>,
    ) -> Option<Stop> {
        loop {
            let next = bus.catch_up().min(end);
            if bus.stop.is_some() || bus.now >= end {
                return bus.stop.take();
            }
            if bus.now < self.held_until {
                bus.now = bus.now.max(next.min(self.held_until));
                continue;
            }
            let (due, masked) = (bus.devices.nvic.due(), self.core.regs.primask != 0);
            if due.is_some() {
                self.core.wake();
            }
            if let Some(irq) = due.filter(|_| !masked) {
                self.take_interrupt(bus, irq);
            } else if let Some(erase) =
                self.erase.as_ref().filter(|erase| erase.depth == bus.devices.nvic.depth())
            {
                bus.now = bus.now.max(next.min(erase.ends_at));
                self.erase.take_if(|erase| bus.now >= erase.ends_at);
            } else if self.core.is_halted() || self.signals.awaits_event {
                self.slept += next.saturating_sub(bus.now);
                bus.now = bus.now.max(next);
            } else {
                // An interrupt that is masked has to be looked at after every instruction.
                bus.deadline = if due.is_some() { 0 } else { next };
                match &mut profiler {
                    Some(profiler) => self.execute_counting(bus, profiler),
                    None => drop(self.execute(bus, 0..u32::MAX)),
                }
                self.follow_up(bus, profiler.as_deref_mut());
            }
        }
    }

    /// Runs at least one instruction, and on until the bus's deadline, a sleep or a branch out of
    /// `code`. Returns how many it ran.
    #[inline(never)]
    fn execute(&mut self, bus: &mut Bus, code: Range<u32>) -> u64 {
        let (core, mut port) = (&mut self.core, Port::<false> { bus, signals: &mut self.signals });
        let mut instructions = 0;
        self.last_pc = loop {
            let pc = core.regs.pc();
            let counted = Cycles::from(core.step(&mut port));
            instructions += 1;
            if core.regs.pc() == pc.wrapping_add(2) {
                port.bus.now += counted;
            } else if counted == 0 {
                // It is asleep, and has run nothing.
                instructions -= 1;
                break pc;
            } else {
                // The crate has the three-stage Cortex-M0's time for a branch, which is one cycle more
                // than the M0+ takes. Barriers, MRS and MSR, which are long too, take three.
                port.bus.now += if counted >= 3 { counted - 1 } else { 3 };
                if !code.contains(&core.regs.pc()) {
                    break pc;
                }
            }
            if port.bus.now >= port.bus.deadline {
                break pc;
            }
        };
        instructions
    }

    /// The same, one function at a time.
    fn execute_counting(&mut self, bus: &mut Bus, profiler: &mut Profiler) {
        loop {
            let (at, began, misses) = (self.position(bus), bus.now, bus.misses);
            let instructions = self.execute(bus, profiler.enter(at));
            profiler.count(Cost {
                cycles: bus.now - began,
                instructions,
                misses: bus.misses - misses,
            });
            if bus.now >= bus.deadline || self.core.is_halted() {
                return;
            }
        }
    }

    fn position(&self, bus: &Bus) -> Position {
        let regs = &self.core.regs;
        Position { pc: regs.pc(), sp: regs.sp(), lr: regs.lr(), depth: bus.devices.nvic.depth() }
    }

    /// Deals with what the last instruction left to do.
    fn follow_up(&mut self, bus: &mut Bus, profiler: Option<&mut Profiler>) {
        let exception = self.core.regs.ipsr();
        if FATAL.contains(&exception) {
            bus.halt(Stop::Fault(Fault("the firmware had a hard fault, as after a panic".into())));
        } else if exception != bus.devices.nvic.exception() {
            bus.devices.nvic.leave();
            bus.now += EXCEPTION_TIME;
            self.signals.event = true;
        } else if let Some(address) = bus.rom_call.take() {
            let (began, misses) = (bus.now, bus.misses);
            match rom::call(bus, address, [0, 1, 2].map(|index| self.core.reg(index))) {
                Ok((result, time)) => {
                    self.core.set_reg(0, result);
                    let (ends_at, depth) = (bus.now + time, bus.devices.nvic.depth());
                    match rom::is_erase(address) {
                        true => self.erase = Some(Erase { ends_at, depth }),
                        false => self.hold_until(ends_at),
                    }
                    if let Some(profiler) = profiler {
                        let (cycles, misses) = (bus.now - began + time, bus.misses - misses);
                        profiler.count(Cost { cycles, instructions: 0, misses });
                    }
                }
                Err(fault) => bus.halt(Stop::Fault(fault)),
            }
            // A copy of the boot loader is about to be run from the stack, where others have been.
            if !bus.flash.is_mapped() {
                self.core.invalidate_decode_cache_all();
            }
        }
    }

    /// The core never nests handlers by itself, so it is told that none is active.
    fn take_interrupt(&mut self, bus: &mut Bus, irq: usize) {
        let signals = &mut self.signals;
        signals.ppb = Ppb { vtor: bus.devices.nvic.vector_table, ..Ppb::new() };
        (signals.nvic.pending, signals.nvic.enabled) = (1 << irq, 1 << irq);
        (signals.event, signals.awaits_event) = (true, false);
        bus.devices.nvic.enter(irq);
        self.core.step(&mut Port::<true> { bus, signals });
        bus.now += EXCEPTION_TIME;
        if self.core.has_pending_fault() {
            bus.halt(Stop::Fault(Fault(format!("interrupt {irq} has no handler"))));
        }
    }
}

/// The bus as the core wants it. Unless it is `INTERRUPTING`, the core is shown a constant
/// controller with nothing pending, so that its check before each instruction compiles to nothing.
struct Port<'a, const INTERRUPTING: bool> {
    bus: &'a mut Bus,
    signals: &'a mut Signals,
}

impl<const INTERRUPTING: bool> CoreBus for Port<'_, INTERRUPTING> {
    #[inline(always)]
    fn read8(&mut self, address: u32) -> u8 {
        self.bus.read::<1>(address) as u8
    }

    #[inline(always)]
    fn read16(&mut self, address: u32) -> u16 {
        self.bus.read::<2>(address) as u16
    }

    #[inline(always)]
    fn read32(&mut self, address: u32) -> u32 {
        self.bus.read::<4>(address)
    }

    #[inline(always)]
    fn write8(&mut self, address: u32, value: u8) {
        self.bus.write::<1>(address, value.into());
    }

    #[inline(always)]
    fn write16(&mut self, address: u32, value: u16) {
        self.bus.write::<2>(address, value.into());
    }

    #[inline(always)]
    fn write32(&mut self, address: u32, value: u32) {
        self.bus.write::<4>(address, value);
    }

    #[inline(always)]
    fn set_active_pc(&mut self, pc: u32) {
        self.bus.fetch(pc);
    }

    fn bus_fault(&self) -> bool {
        false
    }

    fn bus_fault_addr(&self) -> u32 {
        0
    }

    fn clear_bus_fault(&mut self) {}

    fn ppb(&self, _: usize) -> &Ppb {
        // A return to a handler is refused unless some exception is active.
        const QUIET: Ppb = Ppb { vtor: 0, shpr: [0; _], icsr: 0, active: 1 };
        if INTERRUPTING { &self.signals.ppb } else { &QUIET }
    }

    /// The core asks for this when it enters or leaves an exception.
    fn ppb_mut(&mut self, _: usize) -> &mut Ppb {
        self.bus.deadline = 0;
        &mut self.signals.ppb
    }

    fn nvic(&self, _: usize) -> &Nvic {
        const QUIET: Nvic = Nvic { pending: 0, enabled: 0, priority: [0; _] };
        if INTERRUPTING { &self.signals.nvic } else { &QUIET }
    }

    fn nvic_mut(&mut self, _: usize) -> &mut Nvic {
        &mut self.signals.nvic
    }

    fn active_core(&self) -> usize {
        0
    }

    fn event_flag(&self, _: usize) -> bool {
        self.signals.event
    }

    fn consume_event_flag(&mut self, _: usize) -> bool {
        std::mem::take(&mut self.signals.event)
    }

    fn set_wfe_waiting(&mut self, _: usize, waiting: bool) {
        (self.signals.awaits_event, self.bus.deadline) = (waiting, 0);
    }

    fn signal_sev(&mut self) {
        self.signals.event = true;
    }
}
