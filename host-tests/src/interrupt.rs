//! Ctrl-C and SIGTERM as a request to finish early and keep what there is.

use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::flag;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};
use std::time::Duration;
use std::{io, process, thread};

/// The exit status of a command that was cut short, as shells have it for Ctrl-C.
pub(crate) const STATUS: u8 = 130;

/// `timeout` and others signal a process and then its group, which is still one request.
const ECHO: Duration = Duration::from_secs(1);
/// A game that hangs in its step never looks at the request.
const GRACE: Duration = Duration::from_secs(60);

static REQUESTED: OnceLock<Arc<AtomicBool>> = OnceLock::new();

/// From now on the first signal only makes [`is_requested`] true. A later one ends the process.
pub(crate) fn catch() -> io::Result<()> {
    let (requested, impatient) =
        (REQUESTED.get_or_init(Arc::default), Arc::<AtomicBool>::default());
    for signal in [SIGINT, SIGTERM] {
        flag::register_conditional_default(signal, impatient.clone())?;
        flag::register(signal, requested.clone())?;
    }
    thread::spawn(move || {
        while !is_requested() {
            thread::sleep(ECHO / 10);
        }
        thread::sleep(ECHO);
        impatient.store(true, Relaxed);
        eprintln!("finishing; interrupt again to stop at once");
        thread::sleep(GRACE);
        process::exit(STATUS.into())
    });
    Ok(())
}

pub(crate) fn is_requested() -> bool {
    REQUESTED.get().is_some_and(|requested| requested.load(Relaxed))
}
