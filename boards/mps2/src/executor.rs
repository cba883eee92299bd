//! An embassy executor that sleeps with WFI. The stock one uses WFE, on which QEMU spins.

use core::sync::atomic::{AtomicBool, Ordering};

use embassy_executor::Spawner;
use embassy_executor::raw::{Executor, TaskStorage};
use static_cell::StaticCell;

static WOKEN: AtomicBool = AtomicBool::new(false);

#[unsafe(export_name = "__pender")]
fn pend(_context: *mut ()) {
    WOKEN.store(true, Ordering::Release);
}

/// Runs the task that `first` makes, and all that it spawns, for ever.
pub(crate) fn run<F: Future<Output = ()> + 'static>(first: impl FnOnce(Spawner) -> F) -> ! {
    static EXECUTOR: StaticCell<Executor> = StaticCell::new();
    let executor: &'static Executor = EXECUTOR.init(Executor::new(core::ptr::null_mut()));
    let spawner = executor.spawner();

    // A static cannot be generic, so this task lives on the stack.
    let storage = TaskStorage::<F>::new();
    // SAFETY: this function never returns and panics do not unwind, so `storage` lasts for ever.
    let storage: &'static TaskStorage<F> = unsafe { &*core::ptr::from_ref(&storage) };
    spawner.spawn(storage.spawn(|| first(spawner)).expect("new storage is free"));

    loop {
        // SAFETY: only this loop polls, and `EXECUTOR` lets it be entered once.
        unsafe { executor.poll() };
        // WFI ends on a masked interrupt too, so none can slip in between the test and the sleep.
        critical_section::with(|_| {
            if !WOKEN.swap(false, Ordering::Acquire) {
                cortex_m::asm::wfi();
            }
        });
    }
}
