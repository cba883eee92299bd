//! One board, and the people and instruments around it.

use super::console::{self, Terminal};
use super::hands::Hands;
use super::{Attendant, Chronicle, Emulator, Evidence, Extras, Film, Shelf, Sign, Tape, Watcher};
use super::{is_in_match, setup};
use crate::lan::Traffic;
use crate::outcome::Ending;
use crate::scenario::Scenario;
use anyhow::Result;
use std::time::Duration;
use tickstep::Cabinet;
use tickstep_cabinet::service::LinkPage;
use tickstep_hal::Playable;
use tickstep_pico_emulator::Event;

/// The flash is read this often, so that a long match loses nothing to its ring.
const STOCKTAKING: Duration = Duration::from_secs(20);
/// Samples a second of the WAV file: a multiple of the mixer's, that any player takes.
const TAPE_RATE: u32 = 48_000;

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

pub(super) struct Booth<E> {
    pub board: E,
    cabinet: Cabinet,
    /// The board's own time at the start of the match.
    origin: Duration,
    players: Players,
    terminal: Terminal,
    attendant: Attendant,
    chronicle: Chronicle,
    film: Option<Film>,
    tape: Option<Tape>,
    shelf: Shelf,
    stock_at: Duration,
    plugged: bool,
    restarting: bool,
    resets: u32,
}

impl<E: Emulator> Booth<E> {
    /// A board that has been set up, and is switched off.
    pub fn install<G: Playable>(
        scenario: &Scenario,
        cabinet: Cabinet,
        firmware: &E::Firmware,
        extras: &Extras,
    ) -> Result<Self> {
        let seed = fastrand::Rng::with_seed(scenario.options.seed).u64(..);
        let mut board = E::new(firmware, cabinet, seed)?;
        if !extras.blank {
            console::commission(&mut board, &setup::lines(scenario, cabinet))?;
        }
        board.take_log();
        let (frames, seconds) = G::TICK_RATE.ratio();
        let tick = Duration::from_secs(seconds.into()) / frames;
        board.measure(Sign::Ready { tick, extras });
        let seats = scenario.layout.seats(cabinet);
        let players = match &scenario.trace {
            _ if seats.is_empty() => Players::Nobody,
            Some(trace) => Players::Trace(Hands::new(trace, seats, tick)),
            None => Players::Bot { on: false },
        };
        let file = |kind| Some(extras.screen.as_ref()?.join(format!("cabinet-{cabinet}.{kind}")));
        let wav = G::SOUNDS.and_then(|_| file("wav"));
        Ok(Self {
            cabinet,
            origin: board.now(),
            board,
            players,
            terminal: Terminal::default(),
            attendant: Attendant::new(
                cabinet,
                setup::key(scenario).map(|it| it.parse()).transpose()?,
            ),
            chronicle: Chronicle::new::<G>(scenario, cabinet),
            film: file("gif").map(Film::create).transpose()?,
            tape: wav.map(|path| Tape::create(path, TAPE_RATE)).transpose()?,
            shelf: Shelf::default(),
            stock_at: STOCKTAKING,
            plugged: true,
            restarting: false,
            resets: 0,
        })
    }

    fn now(&self) -> Duration {
        self.board.now() - self.origin
    }

    /// The number on its last link page, or else that of its port of the switch.
    pub fn number(&self) -> Cabinet {
        self.chronicle.own()
    }

    pub fn page(&self) -> Option<&LinkPage> {
        self.chronicle.page()
    }

    pub fn send_players_home(&mut self) {
        self.players = Players::Nobody;
    }

    pub fn set_power(&mut self, on: bool) {
        if on != self.board.is_on() {
            self.board.set_power(on);
            self.end_life();
        }
    }

    pub fn set_cable(&mut self, plugged: bool) {
        self.plugged = plugged;
        self.board.set_cable(plugged);
        if !plugged {
            self.board.measure(Sign::Interrupted);
        }
    }

    pub fn freeze(&mut self, duration: Duration) {
        self.board.freeze(duration);
        self.chronicle.excuse_until(self.now() + duration);
    }

    pub fn restart(&mut self) {
        self.board.type_text("restart\r");
        self.restarting = self.board.is_on();
    }

    pub fn receive(&mut self, time: Duration, frame: Vec<u8>) {
        self.board.receive(self.origin + time, frame);
    }

    fn end_life(&mut self) {
        self.board.measure(Sign::Interrupted);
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
        let ran = self.board.run_until(self.origin + end);
        for (time, event) in self.board.take_events() {
            let time = time.saturating_sub(self.origin);
            watcher.event(time, self.cabinet, &event);
            self.board.measure(Sign::Event(time, &event));
            match event {
                Event::Sent(frame) if !Attendant::is_addressee(&frame) => {
                    self.attendant.follow(&frame);
                    send(time, &frame);
                }
                event => self.react(time, event, watcher)?,
            }
        }
        // Also after a crash, whose cause it tells.
        self.board.take_log().iter().for_each(|line| watcher.line(end, self.cabinet, line));
        ran?;
        self.attend(end)
    }

    fn react(&mut self, time: Duration, event: Event, watcher: &mut dyn Watcher) -> Result<()> {
        match event {
            Event::Sent(frame) => {
                let Some(page) = self.attendant.hear(&frame) else { return Ok(()) };
                self.board.measure(Sign::Page(&page));
                if let (Players::Trace(hands), true) = (&mut self.players, is_in_match(&page)) {
                    hands.begin(time, page.frame);
                }
                self.chronicle.read(time, page)?;
            }
            Event::Printed(byte) => {
                if let Some(line) = self.terminal.print(byte) {
                    watcher.line(time, self.cabinet, &line);
                    // A board that has taken a number restarts by itself.
                    self.restarting |= line.ends_with("saved") && !line.contains("not");
                }
                if let (Players::Bot { on: on @ false }, true) =
                    (&mut self.players, self.terminal.prompts())
                {
                    self.board.type_text("bot on\r");
                    *on = true;
                }
            }
            Event::Shown(picture) => {
                self.film.iter_mut().for_each(|it| it.note_whole(time, picture.clone()))
            }
            Event::Sounded(level) => {
                self.tape.iter_mut().try_for_each(|tape| tape.set_level(time, level))?
            }
            Event::Reset => {
                self.resets += u32::from(!self.restarting);
                self.end_life();
            }
            _ => {}
        }
        Ok(())
    }

    /// What is done between the board's turns.
    fn attend(&mut self, now: Duration) -> Result<()> {
        if let Players::Trace(hands) = &self.players {
            hands.switches(now).inspect(|&closed| self.board.set_switches(closed));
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
        self.film.as_mut().map_or(Ok(()), |film| film.expose(now, || self.board.screen()))
    }

    fn can_answer(&self) -> bool {
        self.board.is_on() && self.plugged
    }

    pub fn read_flash(&mut self) -> Result<&Shelf> {
        self.board.stock(&mut self.shelf)?;
        Ok(&self.shelf)
    }

    /// Ends the measurements, the film and the tape, and asks the cabinet for its last word.
    pub fn begin_closing(&mut self) -> Result<()> {
        self.board.measure(Sign::Closing);
        self.attendant.begin_closing();
        if let Some(mut tape) = self.tape.take() {
            tape.set_level(self.now(), 0)?;
            tape.finish()?;
        }
        self.film.take().map_or(Ok(()), Film::finish)
    }

    pub fn has_closed(&self) -> bool {
        self.attendant.has_closed() || !self.can_answer() || self.chronicle.page().is_none()
    }

    pub fn save_files(&mut self, scenario: &Scenario) -> Result<()> {
        let cabinet = self.number();
        let shelf = self.read_flash()?;
        scenario.options.record.iter().try_for_each(|directory| shelf.write(directory, cabinet))
    }

    pub fn evidence(&self, traffic: Traffic) -> Evidence<'_, E::Figures> {
        Evidence {
            chronicle: &self.chronicle,
            shelf: &self.shelf,
            status: if self.board.is_on() {
                self.chronicle.ending(self.now())
            } else {
                Ending::Off
            },
            traffic,
            resets: self.resets,
            figures: self.board.figures(),
        }
    }
}
