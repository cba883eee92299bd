//! One Pico, and the people and instruments around it.

use super::console::{self, Terminal};
use super::figures::{Figures, Gauges};
use super::hands::Hands;
use super::{Extras, Firmware, Watcher};
use crate::boards::product::{Attendant, Chronicle, Evidence, Film, Shelf, is_in_match, setup};
use crate::lan::{Traffic, log};
use crate::outcome::Ending;
use crate::scenario::Scenario;
use anyhow::{Context, Result};
use std::time::Duration;
use tickstep::{Cabinet, Game};
use tickstep_pico_emulator::{Event, Pico};

/// The flash is read this often, so that a long match loses nothing to its ring.
const STOCKTAKING: Duration = Duration::from_secs(20);

/// Who plays.
enum Players {
    Trace(Hands),
    /// The game's bot in the firmware, which sees the state as a player would. It has to be turned on
    /// after every boot.
    Bot {
        on: bool,
    },
    Nobody,
}

pub(super) struct Booth {
    pub pico: Pico,
    cabinet: Cabinet,
    firmware: Firmware,
    /// The board's own time at the start of the match.
    origin: Duration,
    players: Players,
    terminal: Terminal,
    unread_log: Vec<u8>,
    attendant: Attendant,
    chronicle: Chronicle,
    gauges: Gauges,
    film: Option<Film>,
    shelf: Shelf,
    stock_at: Duration,
    plugged: bool,
    restarting: bool,
    resets: u32,
}

impl Booth {
    /// A board that has been set up, and is switched off.
    pub fn install<G: Game>(
        scenario: &Scenario,
        cabinet: Cabinet,
        firmware: &Firmware,
        extras: &Extras,
    ) -> Result<Self> {
        let seed = fastrand::Rng::with_seed(scenario.options.seed).u64(..);
        let mut pico = Pico::new(firmware.image.clone(), seed ^ u64::from(cabinet.number()) << 32);
        console::commission(&mut pico, &setup::lines(scenario, cabinet))?;
        pico.take_log();
        if let Some(prefix) = &extras.profile {
            pico.begin_profile(|name| name.starts_with(prefix));
            pico.set_profiling(false);
        }
        let (frames, seconds) = G::TICK_RATE.ratio();
        let tick = Duration::from_secs(seconds.into()) / u32::from(frames);
        let seats = scenario.layout.seats(cabinet);
        let players = match &scenario.trace {
            _ if seats.is_empty() => Players::Nobody,
            Some(trace) => Players::Trace(Hands::new(trace, seats, tick)),
            None => Players::Bot { on: false },
        };
        let gif = extras.screen.as_ref().map(|it| it.join(format!("cabinet-{cabinet}.gif")));
        Ok(Self {
            cabinet,
            firmware: firmware.clone(),
            origin: pico.now(),
            pico,
            players,
            terminal: Terminal::default(),
            unread_log: Vec::new(),
            attendant: Attendant::new(
                cabinet,
                setup::key(scenario).map(|it| it.parse()).transpose()?,
            ),
            chronicle: Chronicle::new::<G>(scenario, cabinet),
            gauges: Gauges::new(tick),
            film: gif.map(Film::create).transpose()?,
            shelf: Shelf::default(),
            stock_at: STOCKTAKING,
            plugged: true,
            restarting: false,
            resets: 0,
        })
    }

    fn now(&self) -> Duration {
        self.pico.now() - self.origin
    }

    pub fn set_power(&mut self, on: bool) {
        if on != self.pico.is_on() {
            self.pico.set_power(on);
            self.end_life();
        }
    }

    pub fn set_cable(&mut self, plugged: bool) {
        self.plugged = plugged;
        self.pico.set_cable(plugged);
        if !plugged {
            self.gauges.set_live(false, &mut self.pico);
        }
    }

    pub fn freeze(&mut self, duration: Duration) {
        self.pico.freeze(duration);
        self.chronicle.excuse_until(self.now() + duration);
    }

    pub fn restart(&mut self) {
        self.pico.type_text("restart\r");
        self.restarting = self.pico.is_on();
    }

    pub fn receive(&mut self, time: Duration, frame: Vec<u8>) {
        self.pico.receive(self.origin + time, frame);
    }

    fn end_life(&mut self) {
        self.gauges.set_live(false, &mut self.pico);
        self.chronicle.end_life();
        self.chronicle.excuse_until(self.now());
        self.film.iter_mut().for_each(Film::forget_whole);
        (self.terminal, self.restarting) = (Terminal::default(), false);
        if let Players::Bot { on } = &mut self.players {
            *on = false;
        }
    }

    /// Runs the board for a short while. The frames that are for other cabinets go to `send`.
    pub fn run_until(
        &mut self,
        end: Duration,
        send: &mut dyn FnMut(Duration, &[u8]),
        watcher: &mut dyn Watcher,
    ) -> Result<()> {
        let ran = self.pico.run_until(self.origin + end);
        for (time, event) in self.pico.take_events() {
            let time = time.saturating_sub(self.origin);
            watcher.event(time, self.cabinet, &event);
            self.gauges.note(time, &event);
            match event {
                Event::Sent(frame) if !Attendant::is_addressee(&frame) => send(time, &frame),
                event => self.react(time, event, watcher)?,
            }
        }
        // Also after a crash, whose cause it tells.
        self.read_log(end, watcher);
        ran?;
        self.attend(end)
    }

    fn react(&mut self, time: Duration, event: Event, watcher: &mut dyn Watcher) -> Result<()> {
        match event {
            Event::Sent(frame) => {
                let Some(page) = self.attendant.hear(&frame) else { return Ok(()) };
                self.gauges.read_page(&page, &mut self.pico);
                if let (Players::Trace(hands), true) = (&mut self.players, is_in_match(&page)) {
                    hands.begin(time, page.frame);
                }
                self.chronicle.read(time, page)?;
            }
            Event::Printed(byte) => {
                self.terminal.print(byte).inspect(|line| watcher.line(time, self.cabinet, line));
                if let (Players::Bot { on: on @ false }, true) =
                    (&mut self.players, self.terminal.prompts())
                {
                    self.pico.type_text("bot on\r");
                    *on = true;
                }
            }
            Event::Shown(picture) => {
                self.film.iter_mut().for_each(|it| it.note_whole(time, picture.clone()))
            }
            Event::Reset => {
                self.resets += u32::from(!self.restarting);
                self.end_life();
            }
            Event::Misused(misuse) if self.gauges.ethernet_faults() == 1 => {
                watcher.line(
                    time,
                    self.cabinet,
                    &format!("{misuse}; later such faults are only counted"),
                );
            }
            _ => {}
        }
        Ok(())
    }

    fn read_log(&mut self, now: Duration, watcher: &mut dyn Watcher) {
        let Some(strings) = &self.firmware.log_strings else { return };
        self.unread_log.extend(self.pico.take_log());
        for line in log::decode(strings, &mut self.unread_log) {
            watcher.line(now, self.cabinet, &line.to_string());
        }
    }

    /// What is done between the board's turns.
    fn attend(&mut self, now: Duration) -> Result<()> {
        if let Players::Trace(hands) = &self.players {
            hands.switches(now).inspect(|&closed| self.pico.set_switches(closed));
        }
        if let Some(frame) = self.attendant.speak(now) {
            self.receive(now, frame);
        }
        if !self.can_answer() {
            self.chronicle.excuse_until(now);
        }
        self.chronicle.pass_time(now);
        if now >= self.stock_at {
            self.stock_at = now + STOCKTAKING;
            self.read_flash()?;
        }
        self.film.as_mut().map_or(Ok(()), |film| film.expose(now, || self.pico.screen()))
    }

    fn can_answer(&self) -> bool {
        self.pico.is_on() && self.plugged
    }

    pub fn read_flash(&mut self) -> Result<&Shelf> {
        let area = self.pico.flash_between("_files_start", "_files_end");
        self.shelf.stock::<1, 4096>(
            area.context("the image does not say where its files are; is it stripped?")?,
        )?;
        Ok(&self.shelf)
    }

    /// Ends the measurements and the film, and asks the cabinet for its last word.
    pub fn begin_closing(&mut self) -> Result<()> {
        self.gauges.close(&mut self.pico);
        self.attendant.begin_closing();
        self.film.take().map_or(Ok(()), Film::finish)
    }

    pub fn has_closed(&self) -> bool {
        self.attendant.has_closed() || !self.can_answer() || self.chronicle.page().is_none()
    }

    pub fn save_files(&mut self, scenario: &Scenario) -> Result<()> {
        let cabinet = self.cabinet;
        let shelf = self.read_flash()?;
        scenario.options.record.iter().try_for_each(|directory| shelf.write(directory, cabinet))
    }

    pub fn evidence(&self, traffic: Traffic) -> Evidence<'_, Figures> {
        Evidence {
            chronicle: &self.chronicle,
            shelf: &self.shelf,
            status: if self.pico.is_on() { self.chronicle.ending(self.now()) } else { Ending::Off },
            traffic,
            resets: self.resets,
            figures: self.gauges.figures(&self.pico, &self.firmware.image),
        }
    }
}
