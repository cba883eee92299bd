//! What happened to the cabinets, in words.

use super::life::{Life, Stretch, end_of, millis};
use super::outline::Outline;
use serde::{Serialize, Serializer};
use std::collections::HashMap;
use tickstep::recording::{Mark, MarkKind};
use tickstep::{Cabinet, CabinetSet, Frame, SeatSet};

/// Cabinets note one drop, join or desync within this many milliseconds of each other.
const SAME_EVENT: f64 = 10_000.0;
/// What lasts fewer milliseconds than this is not told.
const SHORTEST: f64 = 50.0;
/// Running is slow where this share of the time is lost, and this many milliseconds in all.
const SLOW: (f64, f64) = (0.05, 300.0);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "snake_case")]
pub(in crate::view) enum Kind {
    Stall,
    Freeze,
    Slow,
    Pause,
    Drop,
    Join,
    Joining,
    Desync,
    Lagging,
    Halt,
    Leave,
    Start,
    Reload,
    /// Nothing was recorded.
    Gap,
}

#[derive(Clone, Debug, Serialize)]
pub(in crate::view) struct Incident {
    #[serde(serialize_with = "in_seconds")]
    pub time: f64,
    /// Not for what takes no time, or has no known end.
    #[serde(serialize_with = "maybe_in_seconds")]
    pub length: Option<f64>,
    /// Whom it happened to.
    pub cabinet: Cabinet,
    pub kind: Kind,
    pub frame: Frame,
    /// For a stall.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub awaited: Vec<Cabinet>,
    /// A sentence without its subject, which is the cabinet.
    pub text: String,
}

fn in_seconds<S: Serializer>(millis: &f64, to: S) -> Result<S::Ok, S::Error> {
    to.serialize_f64(millis.round() / 1000.0)
}

fn maybe_in_seconds<S: Serializer>(millis: &Option<f64>, to: S) -> Result<S::Ok, S::Error> {
    millis.map(|millis| millis.round() / 1000.0).serialize(to)
}

impl Incident {
    pub fn new(time: f64, cabinet: Cabinet, kind: Kind, frame: Frame, text: String) -> Self {
        Self { time, length: None, cabinet, kind, frame, awaited: Vec::new(), text }
    }

    pub fn end(&self) -> f64 {
        self.time + self.length.unwrap_or(0.0)
    }
}

/// As `1:05.3`, or `2:01:05.3` from an hour on.
pub(in crate::view) fn time_in_words(millis: f64) -> String {
    let tenths = (millis.round() / 100.0) as u64;
    let (minutes, seconds, tenth) = (tenths / 600, tenths / 10 % 60, tenths % 10);
    match minutes / 60 {
        0 => format!("{minutes}:{seconds:02}.{tenth}"),
        hours => format!("{hours}:{:02}:{seconds:02}.{tenth}", minutes % 60),
    }
}

fn cabinets_in_words(cabinets: CabinetSet) -> String {
    let numbers: Vec<_> = cabinets.iter().map(|cabinet| cabinet.to_string()).collect();
    match &numbers[..] {
        [] => "the match".into(),
        [only] => format!("cabinet {only}"),
        [most @ .., last] => format!("cabinets {} and {last}", most.join(", ")),
    }
}

pub(super) fn of(outline: &Outline) -> Vec<Incident> {
    let mut teller = Teller { outline, found: Vec::new() };
    let mut before = None;
    for life in &outline.lives {
        for stretch in &life.stretches {
            teller.tell_beginning(life, stretch, before);
            before = Some(stretch);
            if life.is_timed() {
                stretch.marks.iter().for_each(|&mark| teller.tell_event(life, mark));
            } else {
                teller.tell_without_marks(life, stretch);
            }
        }
        let states: Vec<_> = life.stretches.iter().flat_map(Stretch::states).collect();
        teller.tell_states(life, &states);
        teller.tell_slowness(life, &states);
        if let Some(last) = before
            && states
                .last()
                .is_some_and(|it| !matches!(it.kind, MarkKind::Stopped | MarkKind::Loaded))
        {
            let text = "recorded no more: it lost power, was reset, or its file was fetched";
            teller.tell(last.end(), Kind::Gap, last.first + last.frames, text);
        }
    }
    teller.found
}

struct Teller<'o> {
    outline: &'o Outline,
    found: Vec<Incident>,
}

impl Teller<'_> {
    fn tell(&mut self, time: f64, kind: Kind, frame: Frame, text: &str) -> &mut Incident {
        self.found.push(Incident::new(time, self.outline.cabinet, kind, frame, text.into()));
        let last = self.found.len() - 1;
        &mut self.found[last]
    }

    fn tell_beginning(&mut self, life: &Life, stretch: &Stretch, before: Option<&Stretch>) {
        let (time, frame) = (stretch.time_of(0), stretch.first);
        let has_booted = before.is_some() && stretch.number == life.stretches[0].number;
        let was_loaded = stretch.states().next().is_some_and(|it| it.kind == MarkKind::Loaded);
        let (kind, what) = match before {
            _ if stretch.is_start => (Kind::Start, "started a match"),
            _ if was_loaded || has_booted => (Kind::Reload, "loaded a running match"),
            None => return,
            Some(_) if life.is_timed() => return,
            Some(_) => (Kind::Reload, "reloaded the match, or took up recording again"),
        };
        let boot = if has_booted { "had booted again, and " } else { "" };
        let guess = if life.is_guessed && stretch.number == life.stretches[0].number {
            " (the time is a guess)"
        } else {
            ""
        };
        if let Some(before) = before.filter(|_| has_booted && !life.is_timed()) {
            self.tell(before.end(), Kind::Gap, before.first + before.frames, "recorded no more");
        }
        self.tell(time, kind, frame, &format!("{boot}{what}{guess}"));
    }

    fn tell_event(&mut self, life: &Life, mark: Mark) {
        let (kind, text) = match mark.kind {
            MarkKind::Dropped => (Kind::Drop, "was dropped"),
            MarkKind::Joined => (Kind::Join, "joined"),
            MarkKind::Desync => (Kind::Desync, "was outvoted in a desync"),
            MarkKind::Lagging => (Kind::Lagging, "was slowing the match"),
            _ => return,
        };
        for cabinet in mark.cabinets.iter() {
            self.tell(life.time_of(mark), kind, mark.frame, text).cabinet = cabinet;
        }
    }

    fn tell_without_marks(&mut self, life: &Life, stretch: &Stretch) {
        let layout = &self.outline.layout;
        let owners = |seats: SeatSet| {
            layout.cabinets().iter().filter(move |&it| !(layout.seats(it) & seats).is_empty())
        };
        for &(index, before, now) in &stretch.seatings {
            let (time, frame) = (stretch.time_of(index), stretch.first + index);
            for cabinet in owners(before - now) {
                self.tell(time, Kind::Drop, frame, "was dropped").cabinet = cabinet;
            }
            for cabinet in owners(now - before) {
                self.tell(time, Kind::Join, frame, "joined").cabinet = cabinet;
            }
        }
        for &(index, ticks) in &stretch.repeats {
            let (time, frame) = (stretch.time_of(index), stretch.first + index);
            self.tell(time, Kind::Stall, frame, "stood still").length =
                Some(f64::from(ticks) * life.period);
        }
    }

    fn tell_states(&mut self, life: &Life, states: &[Mark]) {
        let is_same = |a: &Mark, b: &Mark| {
            a.kind == b.kind && (a.kind != MarkKind::Waiting || a.frame == b.frame)
        };
        let mut passed = 0;
        for run in states.chunk_by(is_same) {
            passed += run.len();
            let (first, last, next) = (run[0], run[run.len() - 1], states.get(passed));
            let whom = run.iter().fold(CabinetSet::EMPTY, |all, mark| all | mark.cabinets);
            let (kind, text) = match first.kind {
                MarkKind::Waiting if whom == CabinetSet::EMPTY.with(self.outline.cabinet) => {
                    (Kind::Stall, "waited for its own input".into())
                }
                MarkKind::Waiting => {
                    (Kind::Stall, format!("waited for {}", cabinets_in_words(whom)))
                }
                MarkKind::Paused if whom.is_empty() => (Kind::Pause, "was paused".into()),
                MarkKind::Paused => {
                    (Kind::Pause, format!("was paused by {}", cabinets_in_words(whom)))
                }
                MarkKind::Frozen => (Kind::Freeze, "froze: its loop did not run".into()),
                MarkKind::Joining => (Kind::Joining, "was on its way into a match".into()),
                MarkKind::Halted => (Kind::Halt, "was halted by a desync".into()),
                MarkKind::Left => (Kind::Leave, "left the match".into()),
                MarkKind::Stopped if next.is_some() => {
                    (Kind::Gap, "recorded nothing, as nobody played".into())
                }
                _ => continue,
            };
            let is_final = matches!(kind, Kind::Halt | Kind::Leave) && passed + 1 >= states.len();
            let end = next.filter(|_| !is_final).map(|&next| end_of(last, next, life.period));
            if end.is_some_and(|end| end - millis(first) < SHORTEST) {
                continue;
            }
            let incident = self.tell(life.time_of(first), kind, first.frame, &text);
            incident.length = end.map(|end| end - millis(first));
            if kind == Kind::Stall {
                incident.awaited = whom.iter().collect();
            }
        }
    }

    /// Time that went to stalls too short to be noted, or to a slow cabinet.
    fn tell_slowness(&mut self, life: &Life, states: &[Mark]) {
        let lost = |a: Mark, b: Mark| {
            millis(b) - millis(a) - f64::from(b.frame.since(a.frame)) * life.period
        };
        let is_slow = |&a: &Mark, &b: &Mark| {
            (a.kind, b.kind) == (MarkKind::Running, MarkKind::Running)
                && lost(a, b) > SLOW.0 * (millis(b) - millis(a))
        };
        for run in states.chunk_by(is_slow) {
            let (first, last) = (run[0], run[run.len() - 1]);
            if lost(first, last) >= SLOW.1 {
                let text = format!("ran slow, and lost {:.1} s", lost(first, last) / 1000.0);
                self.tell(life.time_of(first), Kind::Slow, first.frame, &text).length =
                    Some(millis(last) - millis(first));
            }
        }
    }
}

/// Sorts them, drops repeats, and gives each drop and gap the length up to the cabinet's return.
pub(super) fn merge(mut all: Vec<Incident>) -> Vec<Incident> {
    all.sort_by(|a, b| a.time.total_cmp(&b.time));
    let mut told = HashMap::new();
    all.retain(|it| {
        let is_shared = matches!(it.kind, Kind::Drop | Kind::Join | Kind::Desync | Kind::Lagging);
        let frame = (it.kind != Kind::Lagging).then_some(it.frame.number());
        let earlier = told.insert((it.kind, it.cabinet.number(), frame), it.time);
        earlier.is_none_or(|earlier| it.time - earlier > if is_shared { SAME_EVENT } else { 1.0 })
    });
    let mut returns = HashMap::new();
    for incident in all.iter_mut().rev() {
        let cabinet = incident.cabinet.number();
        match incident.kind {
            Kind::Join => _ = returns.insert((Kind::Drop, cabinet), incident.time),
            Kind::Start | Kind::Reload => _ = returns.insert((Kind::Gap, cabinet), incident.time),
            kind @ (Kind::Drop | Kind::Gap) if incident.length.is_none() => {
                incident.length = returns.remove(&(kind, cabinet)).map(|back| back - incident.time);
            }
            _ => {}
        }
    }
    all
}
