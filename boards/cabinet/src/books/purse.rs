//! The money of one seat.

use serde::{Deserialize, Serialize};
use tickstep_hal::Credit;

/// All in coins. A service credit is worth as many as a credit costs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Purse {
    held: u16,
    /// Of those, the ones that no match has confirmed yet.
    unseen_coins: u16,
    unseen_service: u16,
}

impl Purse {
    pub fn held(self) -> u16 {
        self.held
    }

    pub fn unseen_coins(self) -> u16 {
        self.unseen_coins
    }

    pub fn add(&mut self, other: Self) {
        self.held = self.held.saturating_add(other.held);
        self.unseen_coins = self.unseen_coins.saturating_add(other.unseen_coins);
        self.unseen_service = self.unseen_service.saturating_add(other.unseen_service);
    }

    pub fn put(&mut self, credit: Credit, coins: u16) {
        let only = |kind| if credit == kind { coins } else { 0 };
        let (unseen_coins, unseen_service) = (only(Credit::Coin), only(Credit::Service));
        self.add(Self { held: coins, unseen_coins, unseen_service });
    }

    /// The kind of a coin that no match has confirmed yet.
    pub fn unseen(self) -> Option<Credit> {
        let service = (self.unseen_service > 0).then_some(Credit::Service);
        (self.unseen_coins > 0).then_some(Credit::Coin).or(service)
    }

    /// The next coin for a match that has `in_match` of them.
    pub fn lacking(self, in_match: u8) -> Option<Credit> {
        let lacking = self.held.checked_sub(in_match.into()).filter(|&lacking| lacking > 0)?;
        let restores = lacking > self.unseen_coins.saturating_add(self.unseen_service);
        if restores { Some(Credit::Restored) } else { self.unseen() }
    }

    /// A match has confirmed a coin. Returns whether it is one for the meter.
    pub fn note_seen(&mut self, credit: Credit) -> bool {
        let unseen = match credit {
            Credit::Coin => &mut self.unseen_coins,
            Credit::Service => &mut self.unseen_service,
            _ => return false,
        };
        core::mem::replace(unseen, unseen.saturating_sub(1)) > 0 && credit == Credit::Coin
    }

    /// Returns how many of these `coins` there were to pay with.
    pub fn pay(&mut self, coins: u8) -> u16 {
        let paid = self.held.min(coins.into());
        self.held -= paid;
        paid
    }
}
