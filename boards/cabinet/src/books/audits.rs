//! What a cabinet counts for its operator.

use core::fmt;
use serde::{Deserialize, Serialize};

/// A cabinet's counts since they were last cleared. They are stored and sent in this order.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Audits {
    /// Coins put in.
    pub coins: u32,
    /// Presses of the service switch.
    pub service_credits: u32,
    /// What those were worth, in coins.
    pub service_coins: u32,
    /// Coins that were spent, those of service credits included.
    pub spent: u32,
    /// Coins that were given up at a boot, as the operator chose.
    pub voided: u32,
    /// Plays that were bought here, or begun in a game that keeps no credits.
    pub plays: u32,
    /// The time for which somebody played here.
    pub seconds_played: u32,
    /// How often a cabinet dropped out of this one's match.
    pub drops: u32,
    /// Desyncs that this cabinet reported.
    pub desyncs: u32,
}

/// Three lines.
impl fmt::Display for Audits {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { coins, service_credits, spent, voided, plays, drops, desyncs, .. } = self;
        let time = self.seconds_played;
        let (hours, minutes, seconds) = (time / 3600, time / 60 % 60, time % 60);
        writeln!(f, "coins {coins}, service credits {service_credits}")?;
        writeln!(f, "spent {spent}, voided {voided}, plays {plays}")?;
        writeln!(f, "played {hours}:{minutes:02}:{seconds:02}, drops {drops}, desyncs {desyncs}")
    }
}
