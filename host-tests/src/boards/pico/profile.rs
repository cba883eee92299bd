//! `--profile`: where a Pico's cycles go while it is in a match.

use serde::Serialize;
use std::fmt;
use tickstep_pico_emulator::{self as emulator, Call};

/// The JSON has them all.
const FUNCTIONS_SHOWN: usize = 25;

/// One cabinet's profile.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Profile {
    /// The calls of the timed functions; none if they are never called, or inlined.
    pub calls: Option<Calls>,
    /// The costliest first.
    pub functions: Vec<Function>,
}

/// A function's own work, without that of what it calls.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Function {
    /// All instances of a generic function count as one.
    pub name: String,
    /// With the waits for the flash.
    pub cycles_per_tick: u64,
    /// Of the flash cache.
    pub misses_per_tick: u64,
}

/// Calls with all that they call, but without the interrupts that preempt them.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Calls {
    /// How many there were.
    pub count: u64,
    /// Of all of them together.
    pub cycles_per_tick: u64,
    /// Of the flash cache.
    pub misses_per_tick: u64,
    /// The cycles of the longest.
    pub longest_cycles: u64,
    /// How many had nothing to do: they ran at most a quarter more instructions than the shortest.
    pub idle_count: u64,
    /// The mean cycles of those.
    pub idle_cycles: u64,
    /// Their mean instructions.
    pub idle_instructions: u64,
}

fn share(total: u64, parts: f64) -> u64 {
    (total as f64 / parts.max(1.0)).round() as u64
}

impl Profile {
    pub(super) fn new(profile: &emulator::Profile, ticks: f64) -> Self {
        let mut costs: Vec<_> = profile.functions.iter().collect();
        costs.sort_by_key(|(_, cost)| std::cmp::Reverse(cost.cycles));
        let functions = costs.into_iter().map(|(name, cost)| Function {
            name: name.clone(),
            cycles_per_tick: share(cost.cycles, ticks),
            misses_per_tick: share(cost.misses, ticks),
        });
        Self { calls: Calls::new(&profile.calls, ticks), functions: functions.collect() }
    }
}

impl Calls {
    fn new(calls: &[Call], ticks: f64) -> Option<Self> {
        let fewest = calls.iter().map(|call| call.instructions).min()?;
        let idle = || calls.iter().filter(|call| call.instructions <= fewest + fewest / 4);
        let idle_count = idle().count() as u64;
        Some(Self {
            count: calls.len() as u64,
            cycles_per_tick: share(calls.iter().map(|call| call.cycles).sum(), ticks),
            misses_per_tick: share(calls.iter().map(|call| call.misses).sum(), ticks),
            longest_cycles: calls.iter().map(|call| call.cycles).max()?,
            idle_count,
            idle_cycles: share(idle().map(|call| call.cycles).sum(), idle_count as f64),
            idle_instructions: share(idle().map(|call| call.instructions).sum(), idle_count as f64),
        })
    }
}

impl fmt::Display for Profile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let cycles: u64 = self.functions.iter().map(|it| it.cycles_per_tick).sum();
        let misses: u64 = self.functions.iter().map(|it| it.misses_per_tick).sum();
        writeln!(f, "cycles/tick  misses/tick\n{cycles:11}  {misses:11}  in all")?;
        for Function { name, cycles_per_tick, misses_per_tick } in
            self.functions.iter().take(FUNCTIONS_SHOWN)
        {
            writeln!(f, "{cycles_per_tick:11}  {misses_per_tick:11}  {name}")?;
        }
        let Some(calls) = &self.calls else {
            return writeln!(f, "No timed function was called; it may have been inlined.");
        };
        let Calls { count, cycles_per_tick, misses_per_tick, longest_cycles, .. } = calls;
        writeln!(
            f,
            "{count} timed calls: {cycles_per_tick} cycles and {misses_per_tick} misses a tick; the longest {longest_cycles} cycles."
        )?;
        let Calls { idle_count, idle_cycles, idle_instructions, .. } = calls;
        writeln!(
            f,
            "{idle_count} had nothing to do: {idle_cycles} cycles for {idle_instructions} instructions each."
        )
    }
}
