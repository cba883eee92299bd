//! A lethal blow is held open, so that a victim who saw it coming late can still guard it.

use crate::fighter::Action;
use crate::{Brawl, Effect};
use serde::{Deserialize, Serialize};
use tickstep::feel::{Award, Contest};
use tickstep::{Seat, SeatSet, Step};
use tickstep_hal::Button;

/// A knock-out that is not yet certain. There is one at a time.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Reprieve {
    pub victim: Seat,
    /// What the victim had before the blow.
    health: u8,
    contest: Contest,
}

impl Brawl {
    /// Holds open a lethal blow that a guard would have stopped, if the match has grace.
    pub(crate) fn reprieve(&mut self, attacker: Seat, victim: Seat, health: u8) {
        if self.round.grace > 0 && self.reprieve.is_none() {
            // The blow sets the time to match: a guard that was no later, lag aside, is a trade.
            let mut contest = Contest::new(SeatSet::EMPTY.with(attacker), self.round.grace);
            contest.claim(attacker, 0);
            self.reprieve = Some(Reprieve { victim, health, contest });
        }
    }

    /// Enters the victim's guard. It must come before the fighters note their buttons.
    pub(crate) fn hear_plea(&mut self, step: &Step<'_, Self>) {
        if let Some(Reprieve { victim, contest, .. }) = &mut self.reprieve
            && let Some(pad) = step.input(*victim)
            && self.fighters[victim.index()].presses(pad.controls, Button::Guard)
        {
            contest.claim(*victim, pad.staleness);
        }
    }

    /// Ends the reprieve when it is due, and says so if the blow was guarded after all.
    pub(crate) fn judge_reprieve(&mut self) -> Option<Effect> {
        let award = self.reprieve.as_mut()?.contest.end_frame()?;
        let Reprieve { victim, health, .. } = self.reprieve.take()?;
        let fighter = &mut self.fighters[victim.index()];
        let saved = matches!(award, Award::Trade(_)) && fighter.action == Action::Stunned;
        saved.then(|| {
            // It may have bought health meanwhile.
            fighter.health = fighter.health.max(health);
            fighter.block();
            Effect::Guard(victim)
        })
    }

    pub(crate) fn is_reprieved(&self, seat: Seat) -> bool {
        self.reprieve.is_some_and(|reprieve| reprieve.victim == seat)
    }
}
