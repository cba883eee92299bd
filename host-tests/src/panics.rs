//! Silence for panics that a tool provokes by the thousand.

use std::cell::Cell;
use std::panic::{self, AssertUnwindSafe};
use std::sync::Once;

thread_local! {
    static MUTED: Cell<bool> = const { Cell::new(false) };
}

/// Does `work` with this thread's panics unprinted. `None` if it panics.
pub(crate) fn muted<T>(work: impl FnOnce() -> T) -> Option<T> {
    install_hook();
    let before = MUTED.replace(true);
    let outcome = panic::catch_unwind(AssertUnwindSafe(work));
    MUTED.set(before);
    outcome.ok()
}

fn install_hook() {
    static INSTALLED: Once = Once::new();
    INSTALLED.call_once(|| {
        let usual = panic::take_hook();
        panic::set_hook(Box::new(move |panic| {
            if !MUTED.get() {
                usual(panic);
            }
        }));
    });
}
