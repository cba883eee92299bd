//! Shows that a change to the kernel changes nothing: both kernels get the same times, inputs and
//! datagrams, and must give the same bytes, callbacks and deadlines. Work on the protocol ends that,
//! so no test target runs it.

use crate::cabinet::{Cabinet, Call, Kernel, Output, Reading, Setup};
use crate::hall::{Hall, MILLISECOND};
use crate::{released, today};

struct Twins {
    number: u8,
    released: Box<dyn Cabinet>,
    today: Box<dyn Cabinet>,
}

pub fn boot(setup: &Setup, nonce: u64) -> Box<dyn Cabinet> {
    let (released, today) =
        (released::session::boot(setup, nonce), today::session::boot(setup, nonce));
    Box::new(Twins { number: setup.number, released, today })
}

impl Cabinet for Twins {
    fn call(&mut self, call: Call<'_>) -> Vec<Output> {
        let released = (self.released.call(call), self.released.read());
        let today = (self.today.call(call), self.today.read());
        let number = self.number;
        assert!(
            released == today,
            "cabinet {number} differs at {call:?}\nreleased: {released:?}\ntoday:    {today:?}"
        );
        released.0
    }

    fn read(&self) -> Reading {
        self.released.read()
    }
}

/// Faults at random, which meet changes half done. Twins need no other judge than each other.
pub fn run_wild(seed: u64) {
    let mut hall = Hall::new(seed, [Kernel::Twins; 2]);
    let mut random = fastrand::Rng::with_seed(!seed);
    let count = hall.setups().len() as u8;
    (0..count).for_each(|number| hall.boot(number));
    for _ in 0..40 {
        let longest = if random.bool() { 150 } else { 2500 };
        hall.run_for(random.u64(..longest) * MILLISECOND);
        let (one, other) = (random.u8(..count), random.u8(..count));
        match (random.u8(..12), hall.read(one)) {
            (_, None) | (0, _) => hall.boot(one),
            (1, _) => hall.switch_off(one),
            (2, _) => hall.call(one, Call::Leave),
            (3 | 4, _) => hall.call(one, Call::Restart),
            (5, Some(reading)) => hall.call(one, Call::Flip(reading.frame.wrapping_add(2))),
            (6, _) => hall.freeze(one, random.u64(..3000) * MILLISECOND),
            (7, _) => hall.network.cut(one, other),
            (8, _) => hall.network.isolate(one),
            (9, _) => hall.network.loss_percent = random.u8(..40),
            _ => hall.network.heal(),
        }
    }
}
