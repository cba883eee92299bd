//! Stacks for tools that hold a large state by value, as a board's game has it.

use std::{panic, thread};

/// The simulator builds each cabinet's storage on the stack, and moves it a few times.
pub(crate) const fn bytes<G>() -> usize {
    (256 << 20) + 256 * size_of::<G>()
}

/// Does `work`, on a thread of its own if the caller's stack may be too small for it.
pub(crate) fn with_room_for<G, R: Send>(work: impl FnOnce() -> R + Send) -> R {
    if const { size_of::<G>() <= 8 << 10 } {
        return work();
    }
    thread::scope(|scope| {
        let worker = thread::Builder::new().stack_size(bytes::<G>()).spawn_scoped(scope, work);
        worker.expect("a thread starts").join().unwrap_or_else(|why| panic::resume_unwind(why))
    })
}
