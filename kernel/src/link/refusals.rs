//! The cabinets that cannot be played with, and why.

use super::Nonce;
use crate::wire::hello::Prefix;
use crate::{Cabinet, CabinetSet, Mismatch};

pub(crate) struct Refusals {
    /// The refusal that is due: whose nonce to echo, and whether to ask for one in return.
    echo: Nonce,
    asks: bool,
    mismatches: [Option<Mismatch>; Cabinet::COUNT],
    /// Those whose mismatch was seen again since the last sweep.
    recent: CabinetSet,
}

impl Refusals {
    pub const NONE: Self = Self {
        echo: Nonce(0),
        asks: false,
        mismatches: [None; Cabinet::COUNT],
        recent: CabinetSet::EMPTY,
    };

    pub fn mismatch(&self, cabinet: Cabinet) -> Option<Mismatch> {
        self.mismatches[cabinet.index()]
    }

    /// Has the next refusal answer the datagram with this prefix.
    pub fn prepare(&mut self, theirs: &Prefix, asks: bool) {
        (self.echo, self.asks) = (Nonce(theirs.nonce), asks);
    }

    /// Turns the prefix of a beacon into that of the refusal.
    pub fn address(&self, prefix: &mut Prefix) {
        (prefix.echo, prefix.wants_answer) = (self.echo.0, self.asks);
    }

    /// Returns whether the mismatch is news.
    pub fn note(&mut self, cabinet: Cabinet, mismatch: Mismatch) -> bool {
        self.recent = self.recent.with(cabinet);
        self.mismatches[cabinet.index()].replace(mismatch) != Some(mismatch)
    }

    /// Forgets the mismatches that were not seen since the last call.
    pub fn sweep(&mut self) {
        let mut recent = core::mem::take(&mut self.recent).bits();
        for mismatch in &mut self.mismatches {
            mismatch.take_if(|_| recent & 1 == 0);
            recent >>= 1;
        }
    }
}
