//! A bounded search of the agreement among three cabinets, on the real sessions.
//!
//! From a given moment, each of the next so many datagrams may be delivered, lost, or held back and
//! delivered late, or its sender may lose power just before or just after it, reboot or leave.
//! Every schedule with up to so many such deviations is played from the start, then left to settle.

use crate::games::Mixer;
use std::collections::VecDeque;
use std::time::Duration;
use tickstep::*;

const TICK: u64 = 16_667;
/// The tick at which the story's fault strikes.
const FAULT: u64 = 12;
const HOLD_TICKS: u64 = 2;
/// Longer than an applicant's first frame is ahead, and shorter than the timeout.
const MUFFLED_TICKS: u64 = 16;
const LAST_TICK: u64 = 110;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Deviation {
    Lose,
    Hold,
    DieBefore,
    DieAfter,
    /// Its sender loses power just after it, and has it back at the next tick.
    Reboot,
    Leave,
}

/// The last two take long to settle, so they are only tried in schedules of up to two.
const DEVIATIONS: [Deviation; 6] = {
    use Deviation::*;
    [Lose, Hold, DieBefore, DieAfter, Reboot, Leave]
};

#[derive(Clone, Copy, Debug, PartialEq)]
enum Story {
    /// Cabinet 2 dies, and its last inputs have reached only cabinet 0.
    Death,
    /// Cabinet 0 leaves, and only cabinet 1 hears it say so.
    Leave,
    /// Cabinets 0 and 2 stop hearing each other.
    Cut,
    /// Cabinet 2 is switched on.
    Join,
    /// Likewise, and once it is proposed cabinet 0 gets only inputs from cabinet 1 for a while.
    SlowJoin,
}

#[derive(Default)]
struct Log {
    /// Frame, seats and checksum.
    confirmed: Vec<(Frame, SeatSet, Checksum)>,
    in_order: bool,
    /// It has given up a match with frames in it for a fresh one.
    lost_a_match: bool,
}

impl Frontend<Mixer> for Log {
    fn input(&mut self, prompt: &Prompt<'_, Mixer>) -> Option<u16> {
        Some((prompt.frame.number() * 37 + u32::from(prompt.seat.number())) as u16)
    }

    fn loaded(&mut self, loaded: &Loaded<'_, Mixer>) {
        self.in_order |= self.confirmed.is_empty();
        self.lost_a_match |=
            loaded.start.is_some() && self.confirmed.last().is_some_and(|it| it.0 != Frame::ZERO);
        self.confirmed = vec![(loaded.frame, SeatSet::EMPTY, loaded.checksum)];
    }

    fn confirmed(&mut self, confirmed: &Confirmed<'_, Mixer>) {
        self.in_order &= self.confirmed.last().is_some_and(|last| last.0 + 1 == confirmed.frame);
        self.confirmed.push((confirmed.frame, confirmed.inputs.seats(), confirmed.checksum));
    }
}

type Memory = (Storage<Mixer, 3, 2, 16>, Transfer<[u8; transfer_bytes::<Mixer>(3)]>);

fn boot((storage, transfer): &mut Memory, number: usize, nonce: u64) -> Session<'_, Mixer> {
    let mut config = Config::new(Cabinet::new(number as u8), Layout::uniform(3, 1).unwrap(), nonce);
    (config.window, config.timeout) = (4, Duration::from_millis(300));
    config.countdown = Duration::from_millis(100);
    let mut session = Session::new(storage, &config).unwrap();
    session.lend_transfer(transfer).unwrap();
    session
}

struct World<'a> {
    story: Story,
    schedule: &'a [(usize, Deviation)],
    sessions: Vec<Session<'a, Mixer>>,
    /// For reboots.
    spares: std::slice::IterMut<'a, Memory>,
    /// What each cabinet does at the next tick.
    fates: [Option<Deviation>; 3],
    logs: [Log; 3],
    alive: [bool; 3],
    in_flight: VecDeque<(u64, usize, Vec<u8>)>,
    /// Datagrams that could have deviated so far.
    choices: usize,
    /// The tick of the first of them.
    begun: Option<u64>,
}

impl World<'_> {
    fn tick(&mut self, tick: u64) {
        let now = Instant::from_micros(tick * TICK);
        match (self.story, tick) {
            (Story::Death, FAULT) => self.alive[2] = false,
            (Story::Join | Story::SlowJoin, FAULT) => self.alive[2] = true,
            (Story::Leave, FAULT) => self.sessions[0].leave(&mut self.logs[0]),
            _ => {}
        }
        let merges = self.schedule.iter().any(|it| DEVIATIONS[4..].contains(&it.1));
        for number in 0..3 {
            let (session, log) = (&mut self.sessions[number], &mut self.logs[number]);
            match self.fates[number].take() {
                Some(Deviation::Reboot) => {
                    *session = boot(self.spares.next().unwrap(), number, tick);
                    (*log, self.alive[number]) = (Log::default(), true);
                }
                Some(Deviation::Leave) => session.leave(log),
                // Only a reboot or a leave in mid-agreement excuses a split.
                _ if merges && session.other_match().is_some_and(|other| other.senior) => {
                    session.restart(log);
                }
                _ => {}
            }
        }
        for (due, to, datagram) in std::mem::take(&mut self.in_flight) {
            if due > tick {
                self.in_flight.push_back((due, to, datagram));
            } else if self.alive[to] {
                self.sessions[to].handle_datagram(now, &datagram, &mut self.logs[to]);
            }
        }
        for from in 0..3 {
            if self.alive[from] {
                self.sessions[from].advance(now, &mut self.logs[from]);
            }
            while let Some((to, datagram)) =
                self.sessions[from].poll_transmit(&mut [0; MAX_DATAGRAM])
            {
                let meant = |&other: &usize| {
                    [Destination::Everyone, Destination::Cabinet(Cabinet::new(other as u8))]
                        .contains(&to)
                };
                (0..3)
                    .filter(|&other| other != from)
                    .filter(meant)
                    .for_each(|to| self.send(tick, from, to, datagram));
            }
        }
    }

    fn has_reboot(&self) -> bool {
        self.schedule.iter().any(|it| it.1 == Deviation::Reboot)
    }

    fn send(&mut self, tick: u64, from: usize, to: usize, datagram: &[u8]) {
        let cut = match self.story {
            Story::Death => (from, to) == (2, 1) && tick + 3 >= FAULT,
            Story::Leave => (from, to) == (0, 2) && (FAULT..LAST_TICK).contains(&tick),
            // One that has rebooted cannot join without hearing all.
            Story::Cut => {
                from + to == 2 && tick >= FAULT && !(tick >= LAST_TICK && self.has_reboot())
            }
            Story::Join => false,
            Story::SlowJoin => {
                let muffled = self.begun.is_some_and(|begun| tick < begun + MUFFLED_TICKS);
                muffled && (from, to) == (1, 0) && datagram[0] & 1 == 1
            }
        };
        if cut || !self.alive[from] || !self.alive[to] {
            return;
        }
        let mut deviation = None;
        if self.is_of_the_agreement(datagram) {
            deviation =
                self.schedule.iter().find(|(at, _)| *at == self.choices).map(|(_, what)| *what);
            self.choices += 1;
            self.begun.get_or_insert(tick);
        }
        let dies = [Deviation::DieBefore, Deviation::DieAfter, Deviation::Reboot].map(Some);
        self.alive[from] = !dies.contains(&deviation);
        self.fates[from] = deviation.filter(|it| DEVIATIONS[4..].contains(it)).or(self.fates[from]);
        if !matches!(deviation, Some(Deviation::Lose | Deviation::DieBefore)) {
            let held = if deviation == Some(Deviation::Hold) { HOLD_TICKS } else { 0 };
            self.in_flight.push_back((tick + 1 + held, to, datagram.to_vec()));
        }
    }

    /// Whether it is a farewell, a decision, a relay, an admission or a report with a proposal in it,
    /// or any control message after the first such one.
    fn is_of_the_agreement(&self, datagram: &[u8]) -> bool {
        let (kind, topic) = (datagram[0] & 0xf, datagram[5]);
        let proposes = || {
            type Report = (u32, CabinetSet, [Frame; 8], Option<(u8, u32, Frame)>);
            let ((_, closed, _, joiner), _) =
                postcard::take_from_bytes::<Report>(&datagram[6..]).unwrap();
            !closed.is_empty() || joiner.is_some()
        };
        kind == 7 && topic == 10 || kind == 5 && (topic != 3 || self.choices > 0 || proposes())
    }

    /// Checks the promises, and returns how the cabinets ended up grouped.
    fn judge(&self) -> Result<Vec<CabinetSet>, String> {
        let playing =
            (0..3).filter(|&n| self.alive[n] && self.sessions[n].status() != Status::Left);
        for number in playing.clone() {
            let (session, log) = (&self.sessions[number], &self.logs[number]);
            if session.status() != Status::Playing || !log.in_order || session.desync().is_some() {
                return Err(format!(
                    "cabinet {number} is {:?}, {:?}",
                    session.status(),
                    session.desync()
                ));
            }
            if log.lost_a_match {
                return Err(format!("cabinet {number} has lost its match"));
            }
            // To split up is always safe, so without this a stuck agreement would pass.
            let belongs = |n: usize| self.story != Story::Cut || n != 2;
            let is_apart = |n: usize| !session.players().contains(Cabinet::new(n as u8));
            if belongs(number) && playing.clone().any(|other| belongs(other) && is_apart(other)) {
                return Err(format!("cabinet {number} has parted from one that it hears"));
            }
            for other in session.players().iter().map(Cabinet::index) {
                let differs = |ours: &(Frame, SeatSet, Checksum)| {
                    self.logs[other].confirmed[1..]
                        .iter()
                        .any(|theirs| theirs.0 == ours.0 && theirs != ours)
                };
                let mutual =
                    self.alive[other] && self.sessions[other].players() == session.players();
                if !mutual || log.confirmed[1..].iter().any(differs) {
                    return Err(format!("cabinets {number} and {other} disagree"));
                }
            }
        }
        Ok(playing.map(|number| self.sessions[number].players()).collect())
    }
}

/// Returns the number of choices that the run had, and the grouping that it ended in.
fn run(story: Story, schedule: &[(usize, Deviation)]) -> (usize, Vec<CabinetSet>) {
    let mut memory = [(); 5].map(|()| (Storage::new(), Transfer::new([0; _])));
    let (first, spares) = memory.split_at_mut(3);
    let mut world = World {
        story,
        schedule,
        sessions: first.iter_mut().enumerate().map(|(number, it)| boot(it, number, 1)).collect(),
        spares: spares.iter_mut(),
        fates: [None; 3],
        logs: Default::default(),
        alive: [true, true, !matches!(story, Story::Join | Story::SlowJoin)],
        in_flight: VecDeque::new(),
        choices: 0,
        begun: None,
    };
    (0..LAST_TICK).for_each(|tick| world.tick(tick));
    let mut verdict = world.judge();
    // A newcomer whose donor died needs a second to give it up, and perhaps a drop after that.
    for tick in (LAST_TICK..3 * LAST_TICK).take(if verdict.is_err() { usize::MAX } else { 0 }) {
        world.tick(tick);
        verdict = world.judge();
    }
    (world.choices, verdict.unwrap_or_else(|problem| panic!("{story:?} {schedule:?}: {problem}")))
}

struct Search {
    story: Story,
    horizon: usize,
    runs: u32,
    endings: Vec<Vec<CabinetSet>>,
}

impl Search {
    fn extend(&mut self, schedule: &mut Vec<(usize, Deviation)>, deviations_left: u32) {
        let (choices, ending) = run(self.story, schedule);
        self.runs += 1;
        if !self.endings.contains(&ending) {
            self.endings.push(ending);
        }
        let first = schedule.last().map_or(0, |(at, _)| at + 1);
        let is_plain = schedule.iter().all(|it| DEVIATIONS[..4].contains(&it.1));
        let kinds = if schedule.len() < 2 { 6 } else { 4 * usize::from(is_plain) };
        for at in (first..choices.min(self.horizon)).filter(|_| deviations_left > 0) {
            for &deviation in &DEVIATIONS[..kinds] {
                schedule.push((at, deviation));
                self.extend(schedule, deviations_left - 1);
                schedule.pop();
            }
        }
    }
}

/// `TICKSTEP_DEVIATIONS` deepens the search.
#[test]
fn no_schedule_within_the_bounds_breaks_the_agreement() {
    let deviations = std::env::var("TICKSTEP_DEVIATIONS").map_or(2, |text| text.parse().unwrap());
    for story in [Story::Death, Story::Leave, Story::Cut, Story::Join, Story::SlowJoin] {
        let mut search = Search { story, horizon: 16, runs: 0, endings: Vec::new() };
        search.extend(&mut Vec::new(), deviations);
        println!("{story:?}: {} schedules, endings {:?}", search.runs, search.endings);
        assert!(
            search.runs > 100 && search.endings.len() >= 3,
            "the search has to reach the agreement"
        );
    }
}
