//! What the cabinets of a match share beside play: the game's settings and its high scores.

mod scores;
#[cfg(test)]
mod tests;

pub use scores::{HighScores, Score};

use crate::Setting;
use serde::{Deserialize, Serialize};
use tickstep::message::{Inbox, Outbox};
use tickstep::{Game, GameSettings, Seat, SeatSet, Start, Step};

/// The first bytes of the two messages.
const SETTINGS: u8 = 0xfe;
const SCORE: u8 = 0xff;
const LONGEST_MESSAGE: usize = 10;

/// A part of a game's state that its cabinets keep up to date: the operator's settings, and the
/// high scores. They last through power cuts, and are the same on all cabinets of a match.
///
/// The game sets [`Game::MESSAGES`], calls [`update`](Self::update) in every step, and returns it
/// from [`Playable::house`](crate::Playable::house). Messages that begin with a byte of `0xf0` or
/// more are the house's, so a game with an [`Inbox`] of its own skips those.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct House {
    settings: GameSettings,
    /// The first seat of the cabinet whose settings they are.
    owner: Seat,
    scores: HighScores,
    inbox: Inbox<LONGEST_MESSAGE>,
}

impl House {
    /// The house at the start of a match, with the settings of the cabinet that started it.
    pub fn new(start: &Start<'_>) -> Self {
        let (settings, owner) = (start.settings(), start.seats().first().unwrap_or(Seat::new(0)));
        Self { settings, owner, scores: HighScores::default(), inbox: Inbox::new() }
    }

    /// Takes in what the cabinets have sent.
    pub fn update<G: Game>(&mut self, step: &Step<'_, G>) {
        for (seat, message) in self.inbox.receive(step) {
            match *message {
                [SETTINGS, ref settings @ ..] => {
                    let ours = (self.owner, self.settings);
                    if let Ok(settings) = settings.try_into()
                        && prevails((seat, settings), ours, step.seats())
                    {
                        (self.owner, self.settings) = (seat, settings);
                    }
                }
                [SCORE, low, high, ref score @ ..] => {
                    if let Ok(score) = score.try_into() {
                        self.scores.take(u16::from_le_bytes([low, high]), Score::from_bytes(score));
                    }
                }
                _ => {}
            }
        }
    }

    /// The value of one of [the game's settings](crate::Playable::SETTINGS). It changes in
    /// mid-match when a cabinet with other settings joins.
    #[inline]
    pub fn get(&self, setting: Setting) -> u8 {
        setting.of(self.settings)
    }

    /// All settings, and the first seat of the cabinet whose they are: the lowest-numbered one on
    /// which any was changed from its default.
    pub fn settings(&self) -> (GameSettings, Seat) {
        (self.settings, self.owner)
    }

    /// The high scores.
    pub fn scores(&self) -> &HighScores {
        &self.scores
    }

    /// Puts a score into the table, if it is good enough.
    pub fn record(&mut self, score: Score) {
        self.scores.insert(score);
    }

    /// Sends one thing that the cabinet with `seat` has and this house lacks, if there is any.
    #[doc(hidden)]
    pub fn send_news(
        &self,
        (seat, present): (Seat, SeatSet),
        (settings, scores): (GameSettings, &HighScores),
        outbox: &mut Outbox,
    ) {
        let mut message = [SETTINGS; LONGEST_MESSAGE];
        if prevails((seat, settings), (self.owner, self.settings), present) {
            message[1..=settings.len()].copy_from_slice(&settings);
            outbox.send(&message[..=settings.len()]).ok();
        } else if let Some((season, score)) = scores.news_for(&self.scores) {
            message[0] = SCORE;
            message[1..3].copy_from_slice(&season.to_le_bytes());
            message[3..].copy_from_slice(&score.to_bytes());
            outbox.send(&message).ok();
        }
    }
}

/// Whether a cabinet's settings replace the present ones. Defaults replace none of another's, so
/// that a blank board does not undo the operator's price.
fn prevails(
    (seat, offered): (Seat, GameSettings),
    (owner, settings): (Seat, GameSettings),
    present: SeatSet,
) -> bool {
    let defaults = GameSettings::default();
    if seat == owner {
        offered != settings
    } else {
        offered != defaults && (seat < owner || settings == defaults || !present.contains(owner))
    }
}
