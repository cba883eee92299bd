//! Today's crates.
#![allow(clippy::duplicate_mod)]

use tickstep as kernel;
#[cfg(feature = "cabinets")]
use {::brawl, tickstep_cabinet as cabinet, tickstep_hal as hal};

#[cfg(feature = "cabinets")]
#[path = "either/files.rs"]
pub mod files;
#[cfg(feature = "cabinets")]
#[path = "either/machine.rs"]
pub mod machine;
#[path = "either/session.rs"]
pub mod session;

/// Three boots in four have a line and compression, of which the release knows nothing.
fn lend_later_parts<G: kernel::Game>(
    session: &mut kernel::Session<'static, G>,
    transfer: kernel::Transfer<Vec<u8>>,
    nonce: u64,
) -> kernel::Transfer<Vec<u8>> {
    if nonce.is_multiple_of(4) {
        return transfer;
    }
    session.lend_line(session::leak(kernel::Line::<1024>::new(kernel::Medium::new())));
    transfer.compressed()
}
