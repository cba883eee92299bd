//! Where the cycles go. Nothing is sampled: every instruction is counted.

use crate::Image;
use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

const RECENT: usize = 1024;

/// What the processor did while a profile ran.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Profile {
    /// By function, without what it called. The instances of a generic function count as one.
    pub functions: BTreeMap<String, Cost>,
    /// Each call of a timed function that was not made from within another.
    pub calls: Vec<Call>,
}

/// The work of some code.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Cost {
    /// With the waits for flash and peripherals.
    pub cycles: u64,
    /// Instructions run.
    pub instructions: u64,
    /// Misses of the flash cache, for code and data.
    pub misses: u64,
}

/// A call with all that it called, but without the interrupts that preempted it.
pub type Call = Cost;

impl std::ops::AddAssign for Cost {
    fn add_assign(&mut self, other: Self) {
        self.cycles += other.cycles;
        self.instructions += other.instructions;
        self.misses += other.misses;
    }
}

/// The processor, just before an instruction.
#[derive(Clone, Copy)]
pub(crate) struct Position {
    pub pc: u32,
    pub sp: u32,
    pub lr: u32,
    /// How many handlers are active.
    pub depth: usize,
}

struct OpenCall {
    entry: Position,
    cost: Cost,
}

pub(crate) struct Profiler {
    image: Arc<Image>,
    /// For each function, and last for the code that is in none.
    costs: Vec<Cost>,
    timed: Vec<bool>,
    /// The running function and its depth.
    current: (usize, usize),
    /// Addresses and their functions, which saves most searches.
    recent: Vec<(u32, Option<usize>)>,
    /// At most one for each depth.
    open: Vec<OpenCall>,
    calls: Vec<Call>,
}

impl Profiler {
    pub fn new(image: Arc<Image>, timed: impl Fn(&str) -> bool) -> Self {
        let timed: Vec<_> = image.functions().iter().map(|it| timed(&it.name)).collect();
        let costs = vec![Cost::default(); timed.len() + 1];
        Self {
            image,
            costs,
            timed,
            current: (0, 0),
            recent: vec![(0, None); RECENT],
            open: Vec::new(),
            calls: Vec::new(),
        }
    }

    pub fn forget_calls_under_way(&mut self) {
        self.open.clear();
    }

    /// The processor goes on from `at`. Returns the code that the next [`count`](Self::count) may cover.
    #[inline]
    pub fn enter(&mut self, at: Position) -> Range<u32> {
        let returned = |call: &mut OpenCall| {
            (at.depth, at.pc, at.sp) == (call.entry.depth, call.entry.lr & !1, call.entry.sp)
        };
        self.calls.extend(self.open.pop_if(returned).map(|call| call.cost));
        let function = self.function_at(at.pc);
        self.current = (function.unwrap_or(self.timed.len()), at.depth);
        let Some(index) = function else { return 0..0 };
        let code = self.image.functions()[index].code.clone();
        if self.timed[index] && at.pc == code.start && self.open_call().is_none() {
            self.open.push(OpenCall { entry: at, cost: Cost::default() });
        }
        code
    }

    #[inline]
    pub fn count(&mut self, cost: Cost) {
        self.costs[self.current.0] += cost;
        if let Some(call) = self.open_call() {
            call.cost += cost;
        }
    }

    fn open_call(&mut self) -> Option<&mut OpenCall> {
        self.open.last_mut().filter(|call| call.entry.depth == self.current.1)
    }

    #[inline]
    fn function_at(&mut self, address: u32) -> Option<usize> {
        let recent = &mut self.recent[address as usize / 2 % RECENT];
        if recent.0 != address {
            *recent = (address, self.image.function_at(address));
        }
        recent.1
    }

    pub fn profile(&self) -> Profile {
        let names = self.image.functions().iter().map(|it| it.name.as_str());
        let mut functions = BTreeMap::<_, Cost>::new();
        for (name, &cost) in names.chain(["(boot ROM and boot loader)"]).zip(&self.costs) {
            if cost.cycles > 0 {
                *functions.entry(name.to_owned()).or_default() += cost;
            }
        }
        Profile { functions, calls: self.calls.clone() }
    }
}
