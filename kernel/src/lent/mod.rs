//! The parts of the protocol that work in memory which the caller lends.

mod chunks;
mod evidence;
mod feed;
mod follow;
mod gathered;
mod journal;
mod transfer;

pub use evidence::{Evidence, evidence_bytes};
pub use gathered::Gathered;
pub use transfer::{Transfer, transfer_bytes};

pub(crate) use evidence::Casebook;
