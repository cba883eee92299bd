//! Takes a seat's coins into the match, one at a time.
//!
//! The books say how much a seat has. The match only mirrors that, and is filled up again whenever
//! it has less, so no money depends on which match survives.

use crate::books::{Books, count};
use tickstep::{Confirmed, Frame, Prompt, Seat};
use tickstep_hal::{Button, Controls, Credit, Playable};

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Mirror {
    #[default]
    Unknown,
    /// The game keeps no credits, so a coin is spent once it is confirmed.
    Absent,
    /// The coins that the confirmed state has for this seat.
    Coins(u8),
}

#[derive(Default)]
pub(super) struct Till {
    offered: Option<(Frame, Credit)>,
    /// The last frame had a coin, so the next has none: games count the edges.
    gap: bool,
    mirror: Mirror,
    /// Confirmed coins that are metered when a game without credits shows an effect for them.
    unclaimed: u8,
    /// Frames after this one have the seat's input since the state was last loaded. A cabinet that
    /// rejoins may run earlier ones again, whose plays it has already paid for.
    seated_after: Option<Frame>,
}

impl Till {
    /// `controls` with the coin that is due, if any. `index` is the seat's among the cabinet's.
    pub fn serve<G: Playable>(
        &mut self,
        prompt: &Prompt<'_, G>,
        controls: Controls,
        (books, index): (&Books, usize),
    ) -> Controls {
        self.seated_after.get_or_insert(prompt.frame - u32::from(prompt.span));
        let (purse, price) = (books.purses[index], prompt.state.price());
        let may_offer =
            !core::mem::take(&mut self.gap) && self.offered.is_none() && prompt.span == 1;
        let credit = match self.mirror {
            Mirror::Absent if may_offer => purse.lacking(0),
            Mirror::Coins(coins) if may_offer && coins < u8::MAX => purse.lacking(coins),
            _ => None,
        };
        // This match may still show coins that were spent in another.
        let shown = prompt.state.coins(prompt.seat).unwrap_or(0);
        let overdraws = shown >= price && purse.held() < price.into();
        let controls = if overdraws { controls.without(Button::Start) } else { controls };
        let Some(credit) = credit else { return controls };
        (self.offered, self.gap) = (Some((prompt.frame, credit)), true);
        controls.with_credit(credit)
    }

    pub fn confirmed<G: Playable>(
        &mut self,
        confirmed: &Confirmed<'_, G>,
        seat: Seat,
        (books, index): (&mut Books, usize),
    ) {
        if self.is_seated_in(confirmed.frame) {
            // It keeps up, as frame numbers wrap.
            self.seated_after = Some(confirmed.frame - 1);
        }
        let purse = &mut books.purses[index];
        if let Some((_, credit)) = self.offered.take_if(|(frame, _)| *frame == confirmed.frame) {
            let metered = purse.note_seen(credit);
            if self.mirror == Mirror::Absent {
                count(&mut books.audits.spent, purse.pay(1).into());
                self.unclaimed = self.unclaimed.saturating_add(metered.into());
            } else {
                books.unmetered = books.unmetered.saturating_add(metered.into());
                self.mirror = Mirror::Unknown;
            }
        }
        if let Some(state) = confirmed.state.filter(|_| confirmed.inputs.seats().contains(seat)) {
            let coins = state.coins(seat);
            self.mirror = coins.map_or(Mirror::Absent, Mirror::Coins);
            // A match that has enough already stands in for a new coin.
            let covers = coins.is_some_and(|coins| purse.held() <= coins.into());
            if let Some(credit) = purse.unseen().filter(|_| covers && self.offered.is_none()) {
                books.unmetered = books.unmetered.saturating_add(purse.note_seen(credit).into());
            }
        }
    }

    fn is_seated_in(&self, frame: Frame) -> bool {
        self.seated_after.is_some_and(|before| frame.is_after(before))
    }

    /// The seat's payment in `frame` is confirmed.
    pub fn paid(&mut self, frame: Frame, coins: u8, (books, index): (&mut Books, usize)) {
        if !self.is_seated_in(frame) {
            return;
        }
        count(&mut books.audits.spent, books.purses[index].pay(coins).into());
        count(&mut books.audits.plays, 1);
        self.mirror = Mirror::Unknown;
    }

    /// The game has confirmed a coin of some cabinet. Returns whether it may be this seat's.
    pub fn claim(&mut self) -> bool {
        self.unclaimed.checked_sub(1).map(|rest| self.unclaimed = rest).is_some()
    }

    pub fn mirrors_nothing(&self) -> bool {
        self.mirror == Mirror::Absent
    }

    /// The match has been replaced, so a coin that it did not confirm is offered again.
    pub fn reloaded(&mut self) {
        (self.offered, self.mirror, self.seated_after) = (None, Mirror::Unknown, None);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_play_that_is_run_again_after_a_rejoin_is_paid_once() {
        let (mut till, mut books) = (Till::default(), Books::default());
        books.purses[0].put(Credit::Coin, 5);
        let mut left_after_play = |till: &mut Till, frame| {
            till.paid(Frame::new(frame), 1, (&mut books, 0));
            books.purses[0].held()
        };
        till.seated_after = Some(Frame::ZERO);
        assert_eq!(left_after_play(&mut till, 100), 4);
        till.reloaded();
        assert_eq!(left_after_play(&mut till, 100), 4);
        till.seated_after = Some(Frame::new(130));
        assert_eq!([100, 131].map(|frame| left_after_play(&mut till, frame)), [4, 3]);
    }
}
