//! Makes a scenario from a seed, as the options of `sim`.

use fastrand::Rng;
use std::time::Duration;
use tickstep::GameSettings;

/// Faults begin in this many milliseconds, and are all over [`MAX_FAULT`] later.
const STORM: u32 = 8000;
const MAX_FAULT: u32 = 4000;
pub(super) const FAULTS_END: Duration = Duration::from_millis((STORM + MAX_FAULT) as u64);
/// Seconds for all cabinets to find into one match after that.
const CALM: u32 = 24;

/// Arguments that stand or fall together, such as a cut with its healing.
type Ingredient = Vec<String>;

#[derive(Clone, Copy)]
enum Fault {
    PowerCut,
    Leave,
    Cut,
    Partition,
    Freeze,
    Idle,
    Clock,
    Delay,
    Restart,
    LateStart,
    /// Several reboot at once.
    Blackout,
    /// One reboots, and its link comes up at about the end of its countdown.
    LateLink,
    Flip,
    Pause,
    Kick,
    /// One takes a turn only now and then.
    Crawl,
}

impl Fault {
    /// But for a flip, of which a run has one at most.
    const ALL: [Self; 15] = {
        use Fault::*;
        [
            PowerCut, Leave, Cut, Partition, Freeze, Idle, Clock, Delay, Restart, LateStart,
            Blackout, LateLink, Pause, Kick, Crawl,
        ]
    };
}

/// What all scenarios of a swarm have in common.
#[derive(Clone, Default)]
pub(super) struct Given {
    pub settings: GameSettings,
    pub assets: Option<String>,
    pub library: Option<String>,
}

#[derive(Clone)]
pub(super) struct Recipe {
    given: Given,
    seed: u64,
    cabinets: u8,
    least_cabinets: u8,
    ingredients: Vec<Ingredient>,
}

fn option(name: &str, value: impl ToString) -> Ingredient {
    vec![format!("--{name}"), value.to_string()]
}

fn at(millis: u32, action: String) -> Ingredient {
    option("at", format!("{} {action}", f64::from(millis) / 1000.0))
}

struct Cook {
    rng: Rng,
    cabinets: u8,
    everyone: u8,
    /// The most that window and delay may add up to.
    lead: u8,
    window: u8,
    /// These two are in milliseconds.
    rtt: u32,
    timeout: u32,
    ingredients: Vec<Ingredient>,
}

impl Recipe {
    pub fn new(seed: u64, least_cabinets: u8, given: &Given) -> Self {
        let settings = given.settings;
        let mut rng = Rng::with_seed(seed);
        let cabinets = [1, 2, 2, 2, 3, 3, 3, 3, 4, 4, 5, 8][rng.usize(..12)].max(least_cabinets);
        let mut cook = Cook {
            rng,
            cabinets,
            everyone: cabinets,
            lead: 0,
            window: 0,
            rtt: 0,
            timeout: 2000,
            ingredients: Vec::new(),
        };
        cook.set_up();
        cook.link();
        cook.faults();
        cook.line();
        if settings != [0; _] {
            cook.ingredients
                .push(option("settings", settings.map(|byte| byte.to_string()).join(",")));
        }
        Self { given: given.clone(), seed, cabinets, least_cabinets, ingredients: cook.ingredients }
    }

    pub fn arguments(&self) -> Vec<String> {
        let seconds = (STORM + MAX_FAULT) / 1000 + CALM;
        let fixed = [
            self.given.assets.iter().flat_map(|path| option("assets", path)).collect(),
            option("seed", self.seed),
            option("cabinets", self.cabinets),
            option("seconds", seconds),
            at(STORM + MAX_FAULT, "link 40 5 1".into()),
        ];
        fixed.iter().chain(&self.ingredients).flatten().cloned().chain(["--eager".into()]).collect()
    }

    pub fn command(&self) -> String {
        let library = self.given.library.iter().flat_map(|path| option("game", path));
        let words: Vec<_> = library.chain(self.arguments()).map(quoted).collect();
        format!("tickstep sim {}", words.join(" "))
    }

    /// Each recipe that is one step smaller. Some may not be valid.
    pub fn simpler(&self) -> Vec<Self> {
        let without = |index| {
            let mut smaller = self.clone();
            smaller.ingredients.remove(index);
            smaller
        };
        let fewer = (self.cabinets > self.least_cabinets)
            .then(|| Self { cabinets: self.cabinets - 1, ..self.clone() });
        (0..self.ingredients.len()).rev().map(without).chain(fewer).collect()
    }
}

/// As a shell takes it for one word, whatever is in it.
fn quoted(word: String) -> String {
    match word.chars().all(|it| it.is_alphanumeric() || " -_.,/=:+".contains(it)) {
        true if word.contains(' ') => format!("\"{word}\""),
        true => word,
        false => format!("'{}'", word.replace('\'', r"'\''")),
    }
}

impl Cook {
    fn one_in(&mut self, times: u32) -> bool {
        self.rng.u32(..times) == 0
    }

    /// Adds an option one time in so many.
    fn maybe<T: ToString>(&mut self, times: u32, name: &str, value: impl FnOnce(&mut Rng) -> T) {
        if self.one_in(times) {
            self.ingredients.push(option(name, value(&mut self.rng)));
        }
    }

    fn delay(&mut self) -> String {
        if self.one_in(4) {
            "auto".into()
        } else {
            self.rng.u8(..=(self.lead - self.window).min(9)).to_string()
        }
    }

    fn set_up(&mut self) {
        let most_seats = 8 / self.cabinets;
        self.maybe(4, "seats", |rng| rng.u8(1..=most_seats));
        if self.one_in(3) {
            let spectators = self.rng.u8(1..=2);
            self.everyone += spectators;
            self.ingredients.push(option("spectators", spectators));
        }
        let history = [8, 16, 32, 32, 32, 64, 128][self.rng.usize(..7)];
        self.lead = (history / 2 - 2).min(47);
        self.window = if self.one_in(4) { 0 } else { self.rng.u8(1..=self.lead.min(12)) };
        let delay = self.delay();
        self.ingredients.push(
            [option("history", history), option("window", self.window), option("delay", delay)]
                .concat(),
        );
        self.maybe(2, "snapshots", |rng| rng.u8(1..=4));
        if self.one_in(3) {
            self.timeout = self.rng.u32(700..=2500);
            self.ingredients.push(option("timeout", self.timeout));
        } else if self.one_in(4) {
            self.timeout = 500;
            self.ingredients.push(option("timeout", "auto"));
        }
        self.maybe(4, "key", |rng| format!("{:x}", rng.u16(..)));
        self.maybe(3, "first-frame", |rng| {
            [u32::MAX, u32::MAX / 2][rng.usize(..2)] - rng.u32(..600)
        });
        if self.one_in(6) {
            self.ingredients.push(vec!["--same-nonce".into()]);
        }
        for cabinet in 0..self.everyone {
            if self.one_in(10) {
                self.ingredients.push(at(0, format!("display {cabinet} {}", self.rng.u8(55..=61))));
            }
        }
    }

    fn link(&mut self) {
        self.rtt = [0, 2, 20, 60, 100, 100, 200, 300][self.rng.usize(..8)];
        self.ingredients.push(option("rtt", self.rtt));
        self.maybe(2, "jitter", |rng| rng.u32(1..=40));
        self.maybe(2, "loss", |rng| rng.u32(1..=30));
        self.maybe(4, "duplicate", |rng| rng.u32(1..=30));
        self.maybe(5, "damage", |rng| rng.u32(1..=10));
        if self.one_in(4) {
            self.ingredients.push(
                [option("burst", 1), option("burst-length", self.rng.u32(30..=900))].concat(),
            );
        }
    }

    fn line(&mut self) {
        let others = u32::from(self.everyone.max(2) - 1);
        match self.rng.u8(..10) {
            0 | 1 => self.ingredients.push(vec!["--no-line".into()]),
            2..=5 => {}
            _ => {
                self.maybe(2, "mtu", |rng| [32, 32, 64, 250][rng.usize(..4)]);
                // The least is nearly twice what keyed play takes.
                self.maybe(2, "rate", |rng| others * [2500, 4000, 10_000][rng.usize(..3)]);
                if self.one_in(2) {
                    self.ingredients.push(vec!["--shared".into()]);
                }
            }
        }
    }

    fn faults(&mut self) {
        let kinds: Vec<_> = Fault::ALL.into_iter().filter(|_| self.rng.bool()).collect();
        // A match is founded at once, or when the countdown ends.
        let mut time = [0, 3000, self.rng.u32(..STORM), self.rng.u32(..STORM)][self.rng.usize(..4)];
        let (mut end, scatter) = (time, self.rng.u8(5..=8));
        let (count, flip) = (self.rng.u8(..=8), self.rng.u8(..24));
        for index in 0..count {
            let Some(&kind) = self.rng.choice(&kinds) else { break };
            // A change is half done within a few round trips of the last fault (a leave or a
            // recovery), of its timeout (a drop), or of its end (a join).
            let span = [2, 2, 6][self.rng.usize(..3)] * (self.rtt + 20);
            time = match self.rng.u8(..scatter) {
                0 | 1 => time + self.rng.u32(..span),
                2 => time + self.timeout - 20 + self.rng.u32(..span),
                3 => end + 2 * self.rtt + self.rng.u32(..span + 100),
                4 => (end + self.rng.u32(..700)).saturating_sub(200),
                _ => self.rng.u32(..STORM),
            } % STORM;
            let longest = [MAX_FAULT, MAX_FAULT, 500, 100][self.rng.usize(..4)];
            end = time + self.rng.u32(1..longest);
            let fault =
                self.fault(if index == flip { Fault::Flip } else { kind }, time, end - time);
            self.ingredients.push(fault);
        }
    }

    fn fault(&mut self, kind: Fault, time: u32, length: u32) -> Ingredient {
        let (one, other) = (self.rng.u8(..self.everyone), self.rng.u8(..self.everyone));
        let spell = |begin: String, end: String| [at(time, begin), at(time + length, end)].concat();
        let harm = |a: u8, b: u8| match length % 4 {
            0 => format!("lose {a} {b} 85"),
            _ => format!("cut {a} {b}"),
        };
        let cut = |a: u8, b: u8| spell(harm(a, b), format!("heal {a} {b}"));
        match kind {
            Fault::PowerCut => spell(format!("off {one}"), format!("on {one}")),
            Fault::Leave => spell(format!("leave {one}"), format!("on {one}")),
            Fault::Cut if one != other => cut(one, other),
            Fault::Partition => {
                let (side, both_ways, everyone) =
                    (self.rng.u16(..), self.rng.bool(), self.everyone);
                let pairs = (0..everyone).flat_map(|a| (0..everyone).map(move |b| (a, b)));
                let across = |&(a, b): &(u8, u8)| {
                    side >> a & 1 != side >> b & 1 && (both_ways || side >> a & 1 == 1)
                };
                pairs.filter(across).flat_map(|(a, b)| cut(a, b)).collect()
            }
            Fault::Freeze => at(time, format!("freeze {one} {length}")),
            Fault::Idle => at(time, format!("idle {one} {length}")),
            Fault::Clock => at(time, format!("clock {one} {}", self.rng.i32(-20_000..=20_000))),
            Fault::Delay => at(time, format!("delay {one} {}", self.delay())),
            Fault::Restart => at(time, format!("restart {one}")),
            Fault::Flip => {
                [option("on-desync", "recover"), at(time, format!("flip {one}"))].concat()
            }
            Fault::Blackout => {
                let (struck, mut actions) = (self.rng.u16(..), Vec::new());
                for cabinet in (0..self.everyone).filter(|cabinet| struck >> cabinet & 1 == 1) {
                    actions.extend(at(time, format!("off {cabinet}")));
                    let back = length.saturating_sub(self.rng.u32(..200)).max(1);
                    actions.extend(at(time + back, format!("on {cabinet}")));
                }
                actions
            }
            Fault::LateLink => {
                let reboot = [at(time, format!("off {one}")), at(time + 1, format!("on {one}"))];
                let link_time = self.rng.u32(2500..MAX_FAULT);
                let cable = [
                    at(time, format!("unplug {one}")),
                    at(time + link_time, format!("plug {one}")),
                ];
                [reboot.concat(), cable.concat()].concat()
            }
            Fault::Pause => {
                // Whichever side of a split is paused, and however late it heard of that.
                let unpause = |time, cabinet| at(time, format!("unpause {cabinet}"));
                let finally = (0..self.everyone).flat_map(|it| unpause(STORM + MAX_FAULT, it));
                let pause = [at(time, format!("pause {one}")), unpause(time + length, other)];
                pause.into_iter().flatten().chain(finally).collect()
            }
            Fault::Kick if one != other => {
                let reboot = spell(format!("off {other}"), format!("on {other}"));
                [at(time.saturating_sub(length), format!("kick {one} {other}")), reboot].concat()
            }
            Fault::Crawl => {
                let period = self.rng.u32(100..1000);
                let turns = (time / 4..time + length - period.min(length)).step_by(period as usize);
                turns.flat_map(|time| at(time, format!("freeze {one} {}", period - 5))).collect()
            }
            Fault::Cut | Fault::Kick | Fault::LateStart => {
                [at(0, format!("off {one}")), at(time + length, format!("on {one}"))].concat()
            }
        }
    }
}
