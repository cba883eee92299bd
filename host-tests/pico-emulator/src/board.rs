//! The board as a whole, and what can be done to it from outside.

use crate::chip::{Bus, FLASH, Processor, Stop};
use crate::profile::Profiler;
use crate::time::{self, Cycles};
use crate::{Event, Fault, Image, Picture, Profile};
use std::sync::Arc;
use std::time::Duration;

/// A W5500-EVB-Pico with a display, 24 switches, a coin meter and a console.
pub struct Pico {
    image: Arc<Image>,
    /// None without power.
    processor: Option<Processor>,
    bus: Box<Bus>,
    profiler: Option<Profiler>,
    profiling: bool,
    slept: Cycles,
    deepest_stack: u32,
}

impl Pico {
    /// A board that is switched off and has its cable in, with `image` in flash that is otherwise
    /// erased. Its ring oscillator's noise follows from `seed`.
    pub fn new(image: Arc<Image>, seed: u64) -> Self {
        let bus = Box::new(Bus::new(image.flash(), seed));
        Self {
            image,
            processor: None,
            bus,
            profiler: None,
            profiling: false,
            slept: 0,
            deepest_stack: 0,
        }
    }

    /// The time since it was made.
    pub fn now(&self) -> Duration {
        time::duration(self.bus.now)
    }

    /// Whether it has power.
    pub fn is_on(&self) -> bool {
        self.processor.is_some()
    }

    /// Switches it on or off. Only the flash outlasts that.
    pub fn set_power(&mut self, on: bool) {
        if on != self.is_on() {
            self.deepest_stack = self.stack_bytes();
            self.bus.cycle_power(on);
            self.processor = on.then(|| self.boot());
        }
    }

    fn boot(&mut self) -> Processor {
        self.profiler.iter_mut().for_each(Profiler::forget_calls_under_way);
        Processor::boot(&mut self.bus)
    }

    /// Runs up to `time`, or an instruction beyond it.
    ///
    /// # Errors
    /// If the firmware crashes, or uses something that is not modelled. The board is then off.
    pub fn run_until(&mut self, time: Duration) -> Result<(), Fault> {
        let end = time::cycles(time);
        while let Some(processor) = &mut self.processor {
            let profiler = self.profiler.as_mut().filter(|_| self.profiling);
            let stop = processor.run(&mut self.bus, end, profiler);
            self.slept += processor.take_sleep();
            match stop {
                None => return Ok(()),
                Some(Stop::Reset) => {
                    self.bus.wiring.events.note(self.bus.now, Event::Reset);
                    self.processor = Some(self.boot());
                }
                Some(Stop::Fault(Fault(what))) => {
                    let [at, caller] =
                        processor.whereabouts(&self.bus).map(|it| self.image.place(it));
                    return Err(self.crash(format!("{what}, at {at} (link register {caller})")));
                }
            }
        }
        self.bus.now = self.bus.now.max(end);
        Ok(())
    }

    /// Leaves the RAM as it is, so that the log can still be read.
    fn crash(&mut self, why: String) -> Fault {
        self.deepest_stack = self.stack_bytes();
        self.processor = None;
        Fault(why)
    }

    /// What has happened since the last call, in order and with the times.
    pub fn take_events(&mut self) -> Vec<(Duration, Event)> {
        self.bus.wiring.events.take()
    }

    /// Stops the processor for a while, but neither its clock nor its devices.
    pub fn freeze(&mut self, duration: Duration) {
        let until = self.bus.now + time::cycles(duration);
        self.processor.iter_mut().for_each(|processor| processor.hold_until(until));
    }

    /// Closes the switches whose bits are set. Bit 0 is the first that the registers shift out.
    pub fn set_switches(&mut self, closed: u32) {
        self.bus.wiring.switches.set(closed);
    }

    /// Holds a potentiometer on GPIO 26 + `input` at `level`, of 4,095. Each conversion is off by
    /// up to `noise`. Until then the pin floats, and reads as anything.
    ///
    /// # Panics
    /// If `input` is over 2.
    pub fn set_analog(&mut self, input: usize, level: u16, noise: u16) {
        self.bus.wiring.potentiometers.set(input, level, noise);
    }

    /// Whether the flash is being erased.
    pub fn is_erasing(&self) -> bool {
        self.processor.as_ref().is_some_and(Processor::is_erasing)
    }

    /// Types at the console, as fast as its line allows.
    pub fn type_text(&mut self, text: &str) {
        if self.is_on() {
            self.bus.type_bytes(text.as_bytes());
        }
    }

    /// Has an Ethernet frame arrive at `time`, or now if that is past. Give them in order.
    pub fn receive(&mut self, time: Duration, frame: Vec<u8>) {
        if self.is_on() {
            self.bus.wiring.ethernet.deliver(time::cycles(time).max(self.bus.now), frame);
        }
    }

    /// Plugs the cable in or pulls it out.
    pub fn set_cable(&mut self, plugged: bool) {
        self.bus.wiring.ethernet.set_cable(self.bus.now, plugged);
    }

    /// Sets how long a link takes to come up after a reset or a plugging-in. It is 2 s at first.
    pub fn set_link_time(&mut self, time: Duration) {
        self.bus.wiring.ethernet.set_link_time(time::cycles(time));
    }

    /// A W5500 that does not work answers with zeros. It comes back as from a reset.
    pub fn set_ethernet_working(&mut self, working: bool) {
        self.bus.wiring.ethernet.set_working(self.bus.now, working);
    }

    /// What the display shows now, which may be parts of two pictures.
    pub fn screen(&self) -> Picture {
        self.bus.wiring.display.picture()
    }

    /// The flash between two symbols of the image.
    pub fn flash_between(&self, start: &str, end: &str) -> Option<&[u8]> {
        let offset = |name| Some(self.image.symbol(name)?.checked_sub(FLASH)? as usize);
        self.bus.flash.bytes().get(offset(start)?..offset(end)?)
    }

    /// The same, to be changed as by a programmer.
    pub fn flash_between_mut(&mut self, start: &str, end: &str) -> Option<&mut [u8]> {
        let offset = |name| Some(self.image.symbol(name)?.checked_sub(FLASH)? as usize);
        self.bus.flash.bytes_mut().get_mut(offset(start)?..offset(end)?)
    }

    /// Takes what the firmware has logged over RTT, as a debug probe would.
    pub fn take_log(&mut self) -> Vec<u8> {
        let control = self.image.symbol("_SEGGER_RTT");
        control.and_then(|control| self.bus.ram.drain_rtt(control)).unwrap_or_default()
    }

    /// How long the processor has slept in all.
    pub fn slept(&self) -> Duration {
        time::duration(self.slept)
    }

    /// The most stack that was ever written to.
    pub fn stack_bytes(&self) -> u32 {
        let ends = self.image.symbol("_stack_end").zip(self.image.symbol("_stack_start"));
        let used = ends.map_or(0, |(bottom, top)| self.bus.ram.touched_below(top, bottom));
        self.deepest_stack.max(used)
    }

    /// Begins a profile, which also lists each call of the functions whose names are `timed`.
    pub fn begin_profile(&mut self, timed: impl Fn(&str) -> bool) {
        self.profiler = Some(Profiler::new(self.image.clone(), timed));
        self.profiling = true;
    }

    /// Pauses the profile, or lets it go on.
    pub fn set_profiling(&mut self, profiling: bool) {
        if std::mem::replace(&mut self.profiling, profiling) != profiling {
            self.profiler.iter_mut().for_each(Profiler::forget_calls_under_way);
        }
    }

    /// The profile so far, if one was begun.
    pub fn profile(&self) -> Option<Profile> {
        self.profiler.as_ref().map(Profiler::profile)
    }
}
