//! One console, with its player and those who watch it.

use super::figures::{Figures, Meter};
use super::logbook::{self, Entry, LONGEST_SILENCE};
use super::table::SAMPLES_PER_SECOND;
use super::table::{Handling, Reply, Screen};
use super::thumbs::Thumbs;
use crate::boards::product::Film;
use crate::boards::product::Tape;
use crate::outcome::Tally;
use crate::scenario::Scenario;
use anyhow::{Result, bail, ensure};
use fastrand::Rng;
use std::ops::Range;
use std::path::Path;
use std::time::Duration;
use tickstep::{Cabinet, CabinetSet, Game, GameId};
use tickstep_rig::Report;

/// Power comes up to a refresh after the switch, so that the displays are not in step.
const POWER_MICROS: Range<u64> = 0..16_743;
/// A player looks at the lobby for about a second.
const START_MICROS: Range<u64> = 1_500_000..1_800_000;

pub(super) struct Handheld {
    cabinet: Cabinet,
    game: GameId,
    rng: Rng,
    /// From when it has power.
    on_at: Option<Duration>,
    /// By when its logbook must have grown.
    word_due: Duration,
    has_spoken: bool,
    thumbs: Thumbs,
    meter: Meter,
    recorders: Option<(Film<Screen>, Tape)>,
}

impl Handheld {
    pub fn new<G: Game>(
        scenario: &Scenario,
        cabinet: Cabinet,
        mut rng: Rng,
        screen: Option<&Path>,
    ) -> Result<Self> {
        let recorders = |directory: &Path| -> Result<_> {
            let path = |extension| directory.join(format!("cabinet-{cabinet}.{extension}"));
            Ok((Film::create(path("gif"))?, Tape::create(path("wav"), SAMPLES_PER_SECOND)?))
        };
        Ok(Self {
            cabinet,
            game: G::ID,
            thumbs: Thumbs::new::<G>(scenario, cabinet, rng.u64(..)),
            rng,
            on_at: None,
            word_due: Duration::ZERO,
            has_spoken: false,
            meter: Meter::default(),
            recorders: screen.map(recorders).transpose()?,
        })
    }

    pub fn switch(&mut self, now: Duration, on: bool, tally: &mut Tally) {
        if on == self.on_at.is_some() {
            return;
        }
        let mut soon = |micros| now + Duration::from_micros(self.rng.u64(micros));
        let (on_at, start_at) = (soon(POWER_MICROS), soon(START_MICROS));
        (self.on_at, self.word_due) = (on.then_some(on_at), start_at + LONGEST_SILENCE);
        self.thumbs.press_start_at(start_at);
        self.meter.end_session();
        tally.power(self.cabinet, on);
    }

    /// When its power is about to come, if it is.
    pub fn power_due(&self, now: Duration) -> Option<Duration> {
        self.on_at.filter(|&time| time > now)
    }

    fn is_on(&self, now: Duration) -> bool {
        self.on_at.is_some_and(|time| time <= now)
    }

    pub fn handling(&mut self, turn: &Range<Duration>) -> Handling {
        Handling {
            powered: self.is_on(turn.start),
            keys: self.thumbs.keys(turn.start),
            wants_picture: self.recorders.as_ref().is_some_and(|(film, _)| film.is_due(turn.end)),
        }
    }

    pub fn take(&mut self, turn: &Range<Duration>, reply: Reply, tally: &mut Tally) -> Result<()> {
        let (now, on) = (turn.end, self.is_on(turn.start));
        self.meter.note_turn(now - turn.start, reply.probes, reply.idle_probes);
        for entry in logbook::entries(&reply.log)? {
            (self.word_due, self.has_spoken) = (now + LONGEST_SILENCE, true);
            self.read(now, entry, tally)?;
        }
        if on && now > self.word_due {
            ensure!(
                self.has_spoken,
                "it logs no session after Start; its frontend must be a `tickstep_gba::Logged`"
            );
            tally.hang(self.cabinet);
        }
        let Some((film, tape)) = &mut self.recorders else { return Ok(()) };
        reply.picture.map_or(Ok(()), |picture| film.expose(now, || picture))?;
        if on { tape.record(reply.samples) } else { tape.set_level(now, 0) }
    }

    fn read(&mut self, now: Duration, entry: Entry<'_>, tally: &mut Tally) -> Result<()> {
        let report = match entry {
            Entry::Began { game, rules } => {
                let (name, own_rules) = (self.game.name(), self.game.rules());
                ensure!(
                    (game, rules) == (name, own_rules),
                    "the ROM plays {game:?}, rules {rules}, but this command is for {name:?}, rules {own_rules}"
                );
                self.thumbs.release_start();
                self.meter.end_session();
                Report::Released
            }
            Entry::Pressed { seat, frame, span, bits } => {
                Report::Pressed { seat, frame, span, bits }
            }
            Entry::Loaded { frame, checksum, start } => {
                self.thumbs.begin(now, frame);
                Report::Loaded { frame, checksum, start }
            }
            Entry::Confirmed { frame, seats, checksum } => {
                Report::Confirmed { frame, seats, checksum }
            }
            Entry::Event(event) => Report::Event(event),
            Entry::Condition { own, mut condition } => {
                // Until the cable has told it its place, a console plays alone under another number.
                if own != self.cabinet {
                    condition.players = CabinetSet::EMPTY.with(self.cabinet);
                }
                Report::Condition(condition)
            }
            Entry::Shown(frame) => {
                self.meter.note_picture(frame);
                return Ok(());
            }
            Entry::Panicked(message) => bail!("it panicked: {}", message.escape_debug()),
        };
        tally.note(now, self.cabinet, report);
        Ok(())
    }

    pub fn finish(self) -> Result<Figures> {
        if let Some((film, tape)) = self.recorders {
            film.finish()?;
            tape.finish()?;
        }
        Ok(self.meter.figures())
    }
}
