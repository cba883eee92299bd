//! The timed actions of `--at`.

use super::options::{delay, milliseconds, number, percent, seconds};
use crate::link::LinkModel;
use std::fmt;
use std::str::FromStr;
use std::time::Duration;
use tickstep::{Cabinet, CabinetSet, Delay};
use tickstep_rig::{Command, Plan};

const FORMS: [&str; 20] = [
    "off N",
    "on N",
    "leave N",
    "restart N",
    "pause N",
    "unpause N",
    "kick N M",
    "cut A B",
    "lose A B PCT",
    "heal A B",
    "unplug N",
    "plug N",
    "freeze N MS",
    "idle N MS",
    "clock N PPM",
    "delay N D",
    "window N W",
    "display N HZ",
    "flip N [lasting]",
    "link RTT JITTER LOSS",
];

#[derive(Clone, Debug)]
pub(crate) struct Action {
    pub time: Duration,
    pub act: Act,
    text: String,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Act {
    Cabinet(Cabinet, Order),
    Cut(Cabinet, Cabinet),
    /// So many percent more in one direction.
    Lose(Cabinet, Cabinet, f64),
    Heal(Cabinet, Cabinet),
    /// Whether it is plugged in.
    Cable(Cabinet, bool),
    Link(LinkModel),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Order {
    Off,
    On,
    Leave,
    Restart,
    Pause,
    Unpause,
    Kick(Cabinet),
    Freeze(Duration),
    Idle(Duration),
    /// Parts per million.
    Clock(i32),
    Delay(Delay),
    Window(u8),
    /// The period of a refresh.
    Display(Duration),
    Flip {
        lasting: bool,
    },
}

impl Order {
    /// Notes in `plan` what is to outlast a reboot, and returns what to tell a running cabinet.
    pub fn amend(self, plan: &mut Plan) -> Option<Command> {
        match self {
            Self::Delay(delay) => plan.delay = delay,
            Self::Window(window) => plan.window = window,
            Self::Display(period) => plan.refresh = Some(period),
            _ => {}
        }
        match self {
            Self::Leave => Some(Command::Leave),
            Self::Restart => Some(Command::Restart),
            Self::Pause => Some(Command::Pause),
            Self::Unpause => Some(Command::Unpause),
            Self::Kick(cabinet) => Some(Command::Kick(cabinet)),
            Self::Idle(time) => Some(Command::Idle(time)),
            Self::Delay(delay) => Some(Command::SetDelay(delay)),
            Self::Flip { lasting } => Some(Command::Flip { lasting }),
            _ => None,
        }
    }

    /// Whether it changes only what the next boot gets.
    pub fn is_for_boot(self) -> bool {
        matches!(self, Self::Window(_) | Self::Display(_))
    }
}

impl Action {
    pub fn cabinets(&self) -> CabinetSet {
        match self.act {
            Act::Cabinet(by, Order::Kick(cabinet)) => CabinetSet::EMPTY.with(by).with(cabinet),
            Act::Cabinet(cabinet, _) | Act::Cable(cabinet, _) => CabinetSet::EMPTY.with(cabinet),
            Act::Cut(from, to) | Act::Lose(from, to, _) | Act::Heal(from, to) => {
                CabinetSet::EMPTY.with(from).with(to)
            }
            Act::Link(_) => CabinetSet::EMPTY,
        }
    }
}

impl fmt::Display for Action {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}

impl FromStr for Action {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let lower = text.to_lowercase();
        let words: Vec<_> = lower.split_whitespace().collect();
        let [time, verb, arguments @ ..] = words.as_slice() else {
            return Err(
                "expected a time and an action in one pair of quotes, such as \"3 off 1\"".into()
            );
        };
        Ok(Self { time: seconds(time)?, act: act(verb, arguments)?, text: words.join(" ") })
    }
}

fn cabinet(text: &str) -> Result<Cabinet, String> {
    text.parse()
        .ok()
        .and_then(Cabinet::checked)
        .ok_or_else(|| format!("{text:?} is not a cabinet's number"))
}

fn act(verb: &str, arguments: &[&str]) -> Result<Act, String> {
    let order = match (verb, arguments) {
        ("cut" | "lose" | "heal", [from, to, ..]) if from == to => {
            return Err("A and B must differ".into());
        }
        ("cut", [from, to]) => return Ok(Act::Cut(cabinet(from)?, cabinet(to)?)),
        ("lose", [from, to, share]) => {
            return Ok(Act::Lose(cabinet(from)?, cabinet(to)?, percent(share)?));
        }
        ("heal", [from, to]) => return Ok(Act::Heal(cabinet(from)?, cabinet(to)?)),
        ("plug" | "unplug", [which]) => return Ok(Act::Cable(cabinet(which)?, verb == "plug")),
        ("link", [rtt, jitter, loss]) => {
            let (rtt, jitter, loss) = (milliseconds(rtt)?, milliseconds(jitter)?, percent(loss)?);
            return Ok(Act::Link(LinkModel { rtt, jitter, loss, ..LinkModel::default() }));
        }
        ("off", [_]) => Order::Off,
        ("on", [_]) => Order::On,
        ("leave", [_]) => Order::Leave,
        ("restart", [_]) => Order::Restart,
        ("pause", [_]) => Order::Pause,
        ("unpause", [_]) => Order::Unpause,
        ("kick", [by, whom]) if by == whom => return Err("N and M must differ; try leave".into()),
        ("kick", [_, whom]) => Order::Kick(cabinet(whom)?),
        ("freeze", [_, time]) => Order::Freeze(milliseconds(time)?),
        ("idle", [_, time]) => Order::Idle(milliseconds(time)?),
        ("clock", [_, ppm]) => Order::Clock(number(ppm, -200_000.0..=200_000.0, "ppm")? as i32),
        ("delay", [_, frames]) => Order::Delay(delay(frames)?),
        ("window", [_, frames]) => {
            Order::Window(frames.parse().map_err(|_| "expected a number of frames")?)
        }
        ("display", [_, rate]) => {
            Order::Display(Duration::from_secs(1).div_f64(number(rate, 10.0..=1000.0, "Hz")?))
        }
        ("flip", [_]) => Order::Flip { lasting: false },
        ("flip", [_, "lasting"]) => Order::Flip { lasting: true },
        _ => {
            return Err(match FORMS.iter().find(|form| form.split(' ').next() == Some(verb)) {
                Some(form) => format!("expected \"SECONDS {form}\""),
                None => format!("unknown action {verb:?}; there are {}", FORMS.join(", ")),
            });
        }
    };
    Ok(Act::Cabinet(cabinet(arguments[0])?, order))
}
