//! Matches between boards under QEMU, in real time.

use crate::lan::{Event, Firmware, Lan, Uart};
use crate::outcome::{Outcome, Tally};
use crate::scenario::{Act, Order, Scenario};
use crate::{files, interrupt, progress};
use anyhow::{Context, Result, bail, ensure};
use std::marker::PhantomData;
use std::path::{Path, PathBuf};
use std::time::Duration;
use tickstep::{Cabinet, CabinetSet, Game, Instant};
use tickstep_rig::{Command, MAX_UPLOAD, Plan, Report, VERSION};

/// How long a board may take to answer, on a busy host.
const PATIENCE: Duration = Duration::from_secs(20);
/// How often an interrupt is looked for while the boards are silent.
const INTERRUPT_POLL: Duration = Duration::from_millis(250);

pub(super) fn run<G: Game>(scenario: &Scenario, path: Option<&Path>, json: bool) -> Result<bool> {
    check::<G>(scenario)?;
    scenario.prepare_record()?;
    let firmware = firmware::<G>(path)?;
    let bar = progress::bar(scenario.options.seconds.as_secs());
    let outcome = play::<G>(scenario, firmware, &mut |time, line| {
        bar.set_position(time.as_secs());
        bar.suspend(|| eprintln!("{line}"));
    })?;
    drop(bar);
    files::print(&outcome, json)?;
    Ok(outcome.ok)
}

/// The image at `path`, built first if that is a crate; without a path, the game's usual one.
pub(crate) fn firmware<G: Game>(path: Option<&Path>) -> Result<Firmware> {
    let usual = match G::ID.name() {
        "brawl" => Path::new(env!("CARGO_MANIFEST_DIR")).join("../boards/mps2"),
        "raid" => Path::new(env!("CARGO_MANIFEST_DIR")).join("../boards/mps2/raid"),
        _ => PathBuf::from("firmware"),
    };
    ensure!(
        path.is_some() || usual.is_dir(),
        "there is no firmware crate here: name an image with --firmware"
    );
    match path.unwrap_or(&usual) {
        directory if directory.is_dir() => Firmware::build(directory, &[]),
        elf => Firmware::open(elf),
    }
}

fn check<G: Game>(scenario: &Scenario) -> Result<()> {
    let drifts = scenario
        .actions
        .iter()
        .any(|action| matches!(action.act, Act::Cabinet(_, Order::Clock(_))));
    ensure!(!drifts, "the action `clock` works in `sim` only");
    let fits =
        scenario.everyone().iter().all(|cabinet| scenario.upload::<G>(cabinet).len() <= MAX_UPLOAD);
    ensure!(fits, "a board takes at most 1 MiB of assets and trace together");
    Ok(())
}

/// Plays a scenario on boards that run `firmware`, and checks it against the std build of `G`.
/// Each line that a board logs goes to `log`, with the time.
///
/// # Errors
/// If QEMU is missing, a board crashes, or the firmware is for another game.
pub fn play<G: Game>(
    scenario: &Scenario,
    firmware: Firmware,
    log: &mut dyn FnMut(Duration, &str),
) -> Result<Outcome> {
    check::<G>(scenario)?;
    scenario.prepare_record()?;
    let mut room = Room::<G> {
        scenario,
        lan: Lan::new(firmware, scenario.link(), scenario.options.seed),
        plans: scenario.everyone().iter().map(|cabinet| scenario.plan(cabinet)).collect(),
        unread: vec![Vec::new(); Cabinet::COUNT],
        uploads: tempfile::tempdir().context("cannot make a temporary directory")?,
        tally: Tally::new::<G>(scenario),
        origin: None,
        unanswered: CabinetSet::EMPTY,
        log,
        game: PhantomData,
    };
    room.begin()?;
    for action in scenario.actions.iter().filter(|action| action.time <= scenario.options.seconds) {
        room.run_until(action.time)?;
        if interrupt::is_requested() {
            break;
        }
        room.act(action.act)?;
    }
    room.run_until(scenario.options.seconds)?;
    if interrupt::is_requested() {
        scenario.say_interrupted(room.time());
    }
    room.finish()
}

struct Room<'r, G> {
    scenario: &'r Scenario,
    lan: Lan,
    plans: Vec<Plan>,
    /// The start of each board's next report.
    unread: Vec<Vec<u8>>,
    /// The files from which boards read their assets and traces.
    uploads: tempfile::TempDir,
    tally: Tally,
    origin: Option<Instant>,
    /// Boards whose `Ready` or `Finished` is awaited.
    unanswered: CabinetSet,
    log: &'r mut dyn FnMut(Duration, &str),
    game: PhantomData<G>,
}

impl<G: Game> Room<'_, G> {
    /// Time begins once the first boards are up, however long the emulator took to start.
    fn begin(&mut self) -> Result<()> {
        for (cabinet, order) in self.scenario.boot_orders() {
            order.amend(&mut self.plans[cabinet.index()]);
        }
        let first: CabinetSet =
            self.scenario.everyone().iter().filter(|&c| self.scenario.starts_on(c)).collect();
        first.iter().try_for_each(|cabinet| self.power_on(cabinet))?;
        if let Some(mute) = self.await_answers()?.first() {
            bail!(
                "board {mute} does not answer: its firmware's main must call tickstep_mps2::main"
            );
        }
        self.origin = Some(self.lan.now());
        first.iter().try_for_each(|cabinet| self.boot(cabinet))
    }

    fn time(&self) -> Duration {
        self.origin.map_or(Duration::ZERO, |origin| self.lan.now().since(origin))
    }

    fn run_until(&mut self, time: Duration) -> Result<()> {
        let deadline = self.origin.unwrap_or_default() + time;
        while self.lan.now() < deadline && !interrupt::is_requested() {
            self.serve(deadline.min(self.lan.now() + INTERRUPT_POLL))?;
        }
        Ok(())
    }

    /// Returns those who did not answer.
    fn await_answers(&mut self) -> Result<CabinetSet> {
        let deadline = self.lan.now() + PATIENCE;
        while !self.unanswered.is_empty() && self.lan.now() < deadline {
            self.serve(deadline)?;
        }
        Ok(self.unanswered)
    }

    /// Returns false if nothing happened before the deadline.
    fn serve(&mut self, deadline: Instant) -> Result<bool> {
        let Some((cabinet, event)) = self.lan.poll(deadline)? else { return Ok(false) };
        match event {
            Event::Serial(Uart::Control, bytes) => self.read(cabinet, bytes)?,
            Event::Log(line) => {
                let time = self.time();
                (self.log)(time, &format!("board {cabinet}: {line}"));
            }
            Event::Off => {
                self.tally.power(cabinet, false);
                self.unanswered = self.unanswered.without(cabinet);
            }
            _ => {}
        }
        Ok(true)
    }

    fn read(&mut self, cabinet: Cabinet, bytes: Vec<u8>) -> Result<()> {
        let mut unread = std::mem::take(&mut self.unread[cabinet.index()]);
        unread.extend(bytes);
        let whole = unread.iter().rposition(|&byte| byte == 0).map_or(0, |end| end + 1);
        self.unread[cabinet.index()] = unread.split_off(whole);
        for message in unread.split_inclusive_mut(|&byte| byte == 0) {
            let report = postcard::from_bytes_cobs(message)
                .with_context(|| format!("board {cabinet} sent a report that cannot be read"))?;
            if let Report::Ready { version, game, rules } = report {
                ensure!(
                    version == VERSION,
                    "the firmware is from another release of tickstep: rebuild it"
                );
                let (name, own_rules) = (G::ID.name(), G::ID.rules());
                ensure!(
                    (game, rules) == (name, own_rules),
                    "the firmware plays {game:?}, rules {rules}, but this command is for {name:?}, rules {own_rules}"
                );
            }
            if matches!((report, self.origin), (Report::Ready { .. }, None) | (Report::Finished, _))
            {
                self.unanswered = self.unanswered.without(cabinet);
            }
            self.tally.note(self.time(), cabinet, report);
        }
        Ok(())
    }

    fn send(&mut self, cabinet: Cabinet, command: Command) -> Result<()> {
        if self.lan.powered().contains(cabinet) {
            self.lan.write(cabinet, Uart::Control, &postcard::to_allocvec_cobs(&command)?)?;
        }
        Ok(())
    }

    fn power_on(&mut self, cabinet: Cabinet) -> Result<()> {
        let upload = self.uploads.path().join(cabinet.to_string());
        std::fs::write(&upload, self.scenario.upload::<G>(cabinet))
            .context("cannot write a temporary file")?;
        self.lan.power_on(cabinet, &["rig=1".into(), format!("upload={}", upload.display())])?;
        self.unread[cabinet.index()].clear();
        self.unanswered = self.unanswered.with(cabinet);
        self.tally.power(cabinet, true);
        Ok(())
    }

    fn boot(&mut self, cabinet: Cabinet) -> Result<()> {
        self.scenario.count_boot(&mut self.plans[cabinet.index()]);
        self.send(cabinet, Command::Boot(self.plans[cabinet.index()]))
    }

    /// Takes in all that the board wrote, so that none of it is counted to its next life.
    fn power_off(&mut self, cabinet: Cabinet) -> Result<()> {
        if self.lan.powered().contains(cabinet) {
            self.lan.power_off(cabinet);
            while self.tally.is_powered(cabinet) && self.serve(self.lan.now())? {}
        }
        Ok(())
    }

    fn act(&mut self, act: Act) -> Result<()> {
        let powered = self.lan.powered();
        match act {
            Act::Cut(from, to) => self.lan.cut(from, to),
            Act::Lose(from, to, percent) => self.lan.lose(from, to, percent),
            Act::Heal(from, to) => self.lan.heal(from, to),
            Act::Link(model) => self.lan.set_model(model),
            Act::Cable(cabinet, plugged) => self.lan.set_cable(cabinet, plugged),
            Act::Cabinet(cabinet, Order::Off) => self.power_off(cabinet)?,
            Act::Cabinet(cabinet, Order::On)
                if !powered.contains(cabinet) || self.tally.has_quit(cabinet) =>
            {
                self.power_off(cabinet)?;
                self.power_on(cabinet)?;
                self.boot(cabinet)?;
            }
            Act::Cabinet(cabinet, Order::Freeze(time)) if powered.contains(cabinet) => {
                // It has to wake for its last report.
                let left = self.scenario.options.seconds.saturating_sub(self.time());
                self.lan.freeze(cabinet, time.min(left))?;
            }
            Act::Cabinet(cabinet, order) => {
                if let Some(command) = order.amend(&mut self.plans[cabinet.index()]) {
                    self.send(cabinet, command)?;
                }
            }
        }
        Ok(())
    }

    fn finish(mut self) -> Result<Outcome> {
        self.unanswered = self.lan.powered();
        for cabinet in self.unanswered.iter() {
            self.send(cabinet, Command::Finish)?;
        }
        self.await_answers()?.iter().for_each(|cabinet| self.tally.hang(cabinet));
        let Self { scenario, lan, tally, .. } = self;
        let traffic: Vec<_> =
            scenario.everyone().iter().map(|cabinet| lan.traffic(cabinet)).collect();
        drop(lan);
        let mut outcome = tally.finish::<G>(scenario)?;
        // The switch has seen what a board sent between its last report and a power cut.
        for (cabinet, traffic) in outcome.cabinets.iter_mut().zip(traffic) {
            (cabinet.packets_sent, cabinet.bytes_sent) = (traffic.packets, traffic.bytes);
        }
        Ok(outcome)
    }
}
