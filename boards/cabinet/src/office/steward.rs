//! Keeps the match's [`House`] and the cabinet's own settings and scores in step.

use tickstep::message::Outbox;
use tickstep::{Frame, GameSettings, Seat, SeatSet};
use tickstep_hal::{HighScores, House};

/// A table that has stood for so many frames has passed the other cabinets' checksums.
const PROBATION: i32 = 64;
/// The house is looked at once in so many frames.
const ROUND: i32 = 8;

#[derive(Default)]
pub(super) struct Steward {
    pub outbox: Outbox,
    visited: Option<Frame>,
    /// The match's table, and since when it has been so.
    candidate: Option<(Frame, HighScores)>,
}

impl Steward {
    /// `house` is that of the confirmed `frame`, in which the seats `present` took part.
    pub fn visit(
        &mut self,
        (frame, house): (Frame, &House),
        (seat, present): (Option<Seat>, SeatSet),
        (settings, scores): (GameSettings, &mut HighScores),
    ) {
        if self.visited.is_some_and(|last| frame.since(last) < ROUND) {
            return;
        }
        self.visited = Some(frame);
        match self.candidate.take_if(|(_, table)| table == house.scores()) {
            Some((since, table)) if frame.since(since) >= PROBATION => scores.merge(&table),
            same => self.candidate = same.or(Some((frame, *house.scores()))),
        }
        if let Some(seat) = seat.filter(|&seat| present.contains(seat) && self.outbox.is_empty()) {
            house.send_news((seat, present), (settings, scores), &mut self.outbox);
        }
    }

    /// The state was replaced, or is in doubt.
    pub fn forget(&mut self) {
        (self.visited, self.candidate) = (None, None);
    }
}
