//! Holds what the cabinets confirmed against the std build.
//!
//! Each recording is played here. Its checksums are a chain over all frames, so they vouch for every
//! frame up to them. The last link page ties the recording to what the cabinet is doing, and to the
//! recordings of those it plays with.

use super::report::{CabinetReport, Report};
use super::{Chronicle, Shelf, is_in_match};
use crate::files;
use crate::lan::Traffic;
use crate::outcome::{Ending, TimedEvent};
use crate::scenario::Scenario;
use anyhow::{Context, Result};
use tickstep::file::Error;
use tickstep::recording::{Advance, Reader, Replay};
use tickstep::{Cabinet, Checksum, Frame, Game, SeatSet};
use tickstep_cabinet::service::LinkPage;

/// All that is known of one cabinet at the end.
pub(crate) struct Evidence<'a, F> {
    pub chronicle: &'a Chronicle,
    pub shelf: &'a Shelf,
    pub status: Ending,
    pub traffic: Traffic,
    /// Those that nobody asked for.
    pub resets: u32,
    pub figures: F,
}

/// One cabinet's recordings, as the std build plays them.
#[derive(Default)]
struct History {
    /// The last recording's first frame, and the checksums from there on.
    first: Frame,
    checksums: Vec<Checksum>,
    frames: u64,
    first_wrong: Option<Frame>,
    /// The frames at which a recording began, or these seats came or went.
    changes: Vec<(Frame, Option<SeatSet>)>,
}

impl History {
    fn of<G: Game>(shelf: &Shelf, assets: &[u8]) -> Result<Self> {
        let mut history = Self::default();
        for file in shelf.recordings() {
            if let Ok(reader) = Reader::open(file) {
                files::check::<G>(reader.header(), assets)?;
            }
            match Replay::<G, _>::open(file, assets) {
                // The power went before it held a state.
                Err(Error::Cut) => {}
                opened => history.follow(opened?)?,
            }
        }
        Ok(history)
    }

    fn follow<G: Game>(&mut self, mut replay: Replay<'_, G, &[u8]>) -> Result<()> {
        let (mut advance, mut seats) = (Some(Ok(Advance::Loaded)), None);
        while let Some(step) = advance {
            match step {
                Ok(Advance::Stepped(inputs)) => {
                    let (old, new) = (seats.unwrap_or(inputs.seats()), inputs.seats());
                    if old != new {
                        self.changes.push((replay.frame(), Some((old - new) | (new - old))));
                    }
                    (seats, self.frames) = (Some(new), self.frames + 1);
                }
                Ok(_) => {
                    (self.first, self.checksums, seats) = (replay.frame(), Vec::new(), None);
                    self.changes.push((replay.frame() + 1, None));
                }
                Err(Error::Diverged { frame }) => {
                    self.first_wrong.get_or_insert(frame);
                    self.frames += 1;
                }
                Err(error) => return Err(error.into()),
            }
            self.checksums.push(replay.checksum());
            advance = replay.advance().transpose();
        }
        Ok(())
    }

    fn checksum_at(&self, frame: Frame) -> Option<Checksum> {
        self.checksums.get(usize::try_from(frame.since(self.first)).ok()?).copied()
    }

    fn end(&self) -> Option<(Frame, Checksum)> {
        self.checksums.last().map(|&last| (self.first + (self.checksums.len() as u32 - 1), last))
    }

    /// Gives an event the exact frame, which its page could only come near.
    fn refine(&self, scenario: &Scenario, mut event: TimedEvent) -> TimedEvent {
        const NEAR: u32 = 128;
        let theirs = scenario.layout.seats(event.cabinet);
        let fitting = self.changes.iter().filter(|(_, seats)| match (event.kind, seats) {
            ("started" | "recovered", None) => true,
            ("dropped" | "joined", Some(seats)) => !(*seats & theirs).is_empty(),
            _ => false,
        });
        let distance = |frame: &Frame| frame.since(event.frame).unsigned_abs();
        let nearest = fitting.map(|(frame, _)| *frame).min_by_key(distance);
        event.frame = nearest.filter(|frame| distance(frame) < NEAR).unwrap_or(event.frame);
        event
    }
}

/// `cabinets` is by number.
pub(crate) fn judge<G: Game, F>(
    scenario: &Scenario,
    cabinets: Vec<Evidence<'_, F>>,
) -> Result<Report<F>> {
    let play = |(number, it): (usize, &Evidence<'_, F>)| {
        let history = History::of::<G>(it.shelf, &scenario.assets);
        history.with_context(|| format!("a recording in the flash of cabinet {number}"))
    };
    let histories = cabinets.iter().enumerate().map(play).collect::<Result<Vec<_>>>()?;
    let pages: Vec<_> =
        cabinets.iter().map(|it| it.chronicle.page().filter(|page| is_in_match(page))).collect();
    let report = |(id, evidence): (Cabinet, Evidence<'_, F>)| {
        let (history, page) = (&histories[id.index()], pages[id.index()]);
        let first_wrong_frame =
            history.first_wrong.or(page.and_then(|it| contradiction(it, &pages, &histories)));
        // The recording is closed a moment after the last page, unless it had stopped before.
        let ahead = page.filter(|page| history.checksum_at(page.frame).is_none());
        let (frame, checksum) =
            ahead.map(|it| (it.frame, it.checksum)).or(history.end()).unwrap_or_default();
        let round_trips = page.iter().flat_map(|page| page.links.map(|link| link.round_trip));
        CabinetReport {
            id,
            status: evidence.status,
            peers: page.iter().flat_map(|page| page.players.without(id).iter()).collect(),
            confirmed_frames: frame.number(),
            checksum: checksum.to_string(),
            matches_reference: first_wrong_frame.is_none(),
            first_wrong_frame,
            checked_frames: history.frames,
            unchecked_frames: frame.since(history.end().unwrap_or_default().0).unsigned_abs(),
            hangs: evidence.chronicle.hangs(),
            resets: evidence.resets,
            packets_sent: evidence.traffic.packets,
            bytes_sent: evidence.traffic.bytes,
            round_trip_ms: round_trips.max().unwrap_or_default().as_millis() as u64,
            events: evidence
                .chronicle
                .events()
                .iter()
                .map(|it| history.refine(scenario, it.clone()))
                .collect(),
            figures: evidence.figures,
        }
    };
    Ok(Report::new(scenario.everyone().iter().zip(cabinets).map(report).collect()))
}

/// The page's frame, if the std build got another checksum for it from the cabinet's own recording
/// or from that of one it plays with.
fn contradiction(
    page: &LinkPage,
    pages: &[Option<&LinkPage>],
    histories: &[History],
) -> Option<Frame> {
    let together = |other: &Option<&LinkPage>| {
        other.is_some_and(|it| {
            it.cabinet == page.cabinet
                || (it.players == page.players && page.players.contains(it.cabinet))
        })
    };
    let witnesses = pages.iter().zip(histories).filter(|(other, _)| together(other));
    let mut checksums = witnesses.filter_map(|(_, history)| history.checksum_at(page.frame));
    checksums.any(|checksum| checksum != page.checksum).then_some(page.frame)
}
