//! A stretch of time in which no board can hear of another, so that each may have a thread.
//!
//! What the boards did is passed on afterwards and in their order, so threads change no result.

use super::booth::Booth;
use super::{Emulator, Watcher};
use anyhow::{Context, Error, Result};
use std::collections::VecDeque;
use std::ops::Range;
use std::thread;
use std::time::Duration;
use tickstep::Cabinet;
use tickstep_pico_emulator::Event;

/// A board is attended to this often. A frame whose trip is shorter may take this long.
const TURN: Duration = Duration::from_micros(250);
const MOST_TURNS: u32 = 64;
/// A shorter round is not worth starting threads for.
const THREADED: Duration = Duration::from_millis(2);

/// The length of a round, in whole turns.
pub(super) fn length(shortest_trip: Duration) -> Duration {
    TURN * (shortest_trip.div_duration_f64(TURN) as u32).clamp(1, MOST_TURNS)
}

/// Has each booth play its own of `rounds`.
pub(super) fn play<E: Emulator>(
    booths: &mut [Booth<E>],
    rounds: &mut [Round],
    span: &Range<Duration>,
) {
    let mut all = booths.iter_mut().zip(rounds);
    if span.end - span.start < THREADED {
        return all.for_each(|(booth, round)| round.play(booth, span));
    }
    thread::scope(|scope| {
        let first = all.next();
        for (booth, round) in all {
            scope.spawn(move || round.play(booth, span));
        }
        if let Some((booth, round)) = first {
            round.play(booth, span);
        }
    });
}

enum Note {
    Line(String),
    Event(Event),
}

/// What goes into one board's round, and what comes out.
#[derive(Default)]
pub(super) struct Round {
    arriving: VecDeque<(Duration, Vec<u8>)>,
    sent: Vec<(Duration, Vec<u8>)>,
    notes: Notes,
    failure: Option<(Duration, Error)>,
}

#[derive(Default)]
struct Notes(Vec<(Duration, Note)>);

impl Watcher for Notes {
    fn line(&mut self, time: Duration, _: Cabinet, line: &str) {
        self.0.push((time, Note::Line(line.into())));
    }

    fn event(&mut self, time: Duration, _: Cabinet, event: &Event) {
        self.0.push((time, Note::Event(event.clone())));
    }
}

impl Round {
    /// Give them in order.
    pub fn deliver(&mut self, time: Duration, frame: Vec<u8>) {
        self.arriving.push_back((time, frame));
    }

    fn play<E: Emulator>(&mut self, booth: &mut Booth<E>, span: &Range<Duration>) {
        let mut now = span.start;
        while now < span.end && self.failure.is_none() {
            now = span.end.min(now + TURN);
            while let Some((time, frame)) = self.arriving.pop_front_if(|(time, _)| *time <= now) {
                booth.receive(time, frame);
            }
            let mut send = |time, frame: &[u8]| self.sent.push((time, frame.into()));
            self.failure =
                booth.run_until(now, &mut send, &mut self.notes).err().map(|error| (now, error));
        }
    }

    pub fn report(
        self,
        cabinet: Cabinet,
        mut send: impl FnMut(Duration, &[u8]),
        watcher: &mut dyn Watcher,
    ) -> Result<()> {
        for (time, note) in self.notes.0 {
            match note {
                Note::Line(line) => watcher.line(time, cabinet, &line),
                Note::Event(event) => watcher.event(time, cabinet, &event),
            }
        }
        self.sent.iter().for_each(|(time, frame)| send(*time, frame));
        let Some((time, error)) = self.failure else { return Ok(()) };
        Err(error)
            .with_context(|| format!("board {cabinet} stopped at {:.3} s", time.as_secs_f64()))
    }
}
