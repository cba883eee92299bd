//! Collects what the cabinets report during a match.

use super::reference::Log;
use super::{CabinetOutcome, Ending, Outcome, TimedEvent, loss};
use crate::outputs::RunFiles;
use crate::scenario::Scenario;
use anyhow::{Context, Result};
use std::fs;
use std::path::Path;
use std::time::Duration;
use tickstep::described::Facts;
use tickstep::{Cabinet, CabinetSet, Checksum, Frame, Game, Status};
use tickstep_rig::{CONDITION_INTERVAL, Condition, FileKind, Report};

#[derive(Default)]
struct File {
    bytes: Vec<u8>,
    /// A power cut may leave half a record after this.
    whole: usize,
}

#[derive(Default)]
struct Account {
    powered: bool,
    /// The last condition of each boot.
    lives: Vec<Option<Condition>>,
    confirmed: (Frame, Checksum),
    /// Conditions reported since a frame was last confirmed, which is a measure of time awake.
    stood_still: u32,
    /// Conditions reported since it was last in a match, or had a reason not to be.
    stayed_out: u32,
    /// It has said why it is not in a match.
    excused: bool,
    hangs: bool,
    events: Vec<TimedEvent>,
    recording: File,
    capture: File,
}

pub(crate) struct Tally {
    accounts: Vec<Account>,
    log: Log,
    min_cabinets: usize,
    /// Each failure may cost a timeout, and the last resort another.
    patience: Duration,
    /// A cabinet may stay out of any match for this long without a word.
    search_patience: Duration,
    players: CabinetSet,
}

impl Tally {
    pub fn new<G: Game>(scenario: &Scenario) -> Self {
        let options = &scenario.options;
        let timeouts = options.timeout.longest * (u32::from(options.cabinets) + 1);
        Self {
            accounts: scenario.everyone().iter().map(|_| Account::default()).collect(),
            log: Log::default(),
            min_cabinets: Facts::of::<G>().min_cabinets.into(),
            patience: timeouts + Duration::from_secs(2),
            search_patience: timeouts * 2 + Duration::from_millis(options.countdown + 12_000),
            players: scenario.layout.cabinets(),
        }
    }

    pub fn power(&mut self, cabinet: Cabinet, on: bool) {
        self.log.note(Duration::ZERO, cabinet, &Report::Released);
        let account = &mut self.accounts[cabinet.index()];
        account.powered = on;
        if on {
            account.lives.push(None);
            (account.stood_still, account.stayed_out, account.excused) = (0, 0, false);
            for file in [&mut account.recording, &mut account.capture] {
                file.bytes.truncate(file.whole);
            }
        }
    }

    pub fn is_powered(&self, cabinet: Cabinet) -> bool {
        self.accounts[cabinet.index()].powered
    }

    /// Whether it is on but has stopped for good.
    pub fn has_quit(&self, cabinet: Cabinet) -> bool {
        let last = self.accounts[cabinet.index()].lives.last().copied().flatten();
        last.is_some_and(|condition| matches!(condition.status, Status::Left | Status::Halted))
    }

    /// Notes a cabinet that has stopped answering altogether.
    pub fn hang(&mut self, cabinet: Cabinet) {
        self.accounts[cabinet.index()].hangs = true;
    }

    pub fn note(&mut self, time: Duration, cabinet: Cabinet, report: Report<'_>) {
        self.log.note(time, cabinet, &report);
        let account = &mut self.accounts[cabinet.index()];
        match report {
            Report::Loaded { frame, checksum, .. } | Report::Confirmed { frame, checksum, .. } => {
                (account.confirmed, account.stood_still) = ((frame, checksum), 0);
            }
            Report::Event(event) => {
                let event = TimedEvent::new(time, cabinet, account.confirmed.0, event);
                account.excused |= event.as_ref().is_some_and(|event| {
                    event.kind == "refused" || event.reason.is_some() && event.cabinet == cabinet
                });
                account.events.extend(event);
            }
            Report::Condition(condition) => {
                account.lives.pop();
                account.lives.push(Some(condition));
                account.stood_still += 1;
                let should_advance = match condition.status {
                    Status::Playing => true,
                    Status::Waiting(awaited) => {
                        condition.players.len() >= self.min_cabinets && !awaited.contains(cabinet)
                    }
                    _ => false,
                };
                if !should_advance {
                    account.stood_still = account.stood_still.min(3);
                }
                account.hangs |= CONDITION_INTERVAL * account.stood_still > self.patience;
                // A search may find no match to watch, or too few to start one with.
                let could_found = self.players.contains(cabinet) && self.min_cabinets <= 1;
                match condition.status {
                    Status::Joining => account.stayed_out += 1,
                    Status::Searching => account.stayed_out += u32::from(could_found),
                    _ => (account.stayed_out, account.excused) = (0, false),
                }
                account.hangs |= !account.excused
                    && CONDITION_INTERVAL * account.stayed_out > self.search_patience;
            }
            Report::Piece(FileKind::Recording, bytes) => account.recording.bytes.extend(bytes),
            Report::Piece(FileKind::Capture, bytes) if account.capture.whole == 0 => {
                account.capture.bytes.extend(bytes);
            }
            Report::Whole(FileKind::Recording) => {
                account.recording.whole = account.recording.bytes.len()
            }
            Report::Whole(FileKind::Capture) => account.capture.whole = account.capture.bytes.len(),
            _ => {}
        }
    }

    /// Checks the match against the reference, and writes its files.
    pub fn finish<G: Game>(self, scenario: &Scenario) -> Result<Outcome> {
        if let Some(directory) = &scenario.options.record {
            RunFiles::of_record(directory).clear()?;
            self.write_files(directory)?;
        }
        let verdict = self.log.check::<G>(scenario);
        let accounts = scenario.everyone().iter().zip(self.accounts);
        let cabinets: Vec<_> = accounts
            .map(|(id, account)| account.close(id, verdict.first_wrong[id.index()]))
            .collect();
        let sound = cabinets.iter().all(|cabinet| cabinet.matches_reference && !cabinet.hangs);
        let match_lost =
            loss::is_any_lost(&self.log.tenures(), self.players, Facts::of::<G>().tick_rate);
        // The reference may reproduce both sides of one, if the game has state outside its struct.
        let has_desync = cabinets.iter().any(CabinetOutcome::saw_desync);
        let ok = sound && !match_lost && !has_desync && verdict.planted.is_empty();
        Ok(Outcome { ok, match_lost, planted: verdict.planted, cabinets })
    }

    fn write_files(&self, directory: &Path) -> Result<()> {
        for (number, account) in self.accounts.iter().enumerate() {
            for (file, extension) in [(&account.recording, "tsr"), (&account.capture, "tsc")] {
                let path = directory.join(format!("cabinet-{number}.{extension}"));
                if file.whole > 0 {
                    fs::write(&path, &file.bytes[..file.whole])
                        .with_context(|| format!("cannot write {}", path.display()))?;
                }
            }
        }
        Ok(())
    }
}

impl Account {
    fn close(self, id: Cabinet, first_wrong_frame: Option<Frame>) -> CabinetOutcome {
        let last = self.lives.last().copied().flatten().filter(|_| self.powered);
        let status = match last.map(|condition| condition.status) {
            None if !self.powered => Ending::Off,
            Some(Status::Playing) => Ending::Playing,
            // A stall that happens to fall on the last moment is not what the cabinet was doing.
            Some(Status::Waiting(_)) if self.stood_still <= 2 => Ending::Playing,
            Some(Status::Paused) => Ending::Paused,
            Some(Status::Spectating) => Ending::Spectating,
            Some(Status::Halted) => Ending::Halted,
            Some(Status::Left) => Ending::Left,
            _ => Ending::Waiting,
        };
        let total = |count: fn(&tickstep::Stats) -> u64| {
            self.lives.iter().flatten().map(|condition| count(&condition.stats)).sum()
        };
        CabinetOutcome {
            id,
            status,
            peers: last.iter().flat_map(|condition| condition.players.without(id).iter()).collect(),
            confirmed_frames: self.confirmed.0.number(),
            checksum: self.confirmed.1.to_string(),
            matches_reference: first_wrong_frame.is_none(),
            first_wrong_frame,
            hangs: self.hangs,
            ticks: total(|stats| stats.ticks),
            stalled_ticks: total(|stats| stats.stalled_ticks),
            rollbacks: total(|stats| stats.rollbacks),
            resimulated_frames: total(|stats| stats.resimulated_frames),
            packets_sent: total(|stats| stats.packets_sent),
            bytes_sent: total(|stats| stats.bytes_sent),
            rejected_packets: total(|stats| u64::from(stats.malformed) + u64::from(stats.bad_tag)),
            delay: last.map_or(0, |condition| condition.delay),
            round_trip_ms: last.map_or(0, |condition| condition.round_trip.as_millis() as u64),
            events: self.events,
        }
    }
}
