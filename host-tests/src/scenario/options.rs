//! The options that `sim` and `boards` share.

use super::Action;
use crate::game_options::GameOptions;
use crate::link::LinkModel;
use clap::builder::RangedI64ValueParser;
use clap::{ValueEnum, value_parser};
use std::ops::RangeInclusive;
use std::path::PathBuf;
use std::time::Duration;
use tickstep::{Delay, GameSettings, Medium};

const MAX_SECONDS: f64 = 7.0 * 86_400.0;
const RARE: &str = "Rarer options";

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub(crate) enum Mode {
    Rollback,
    Delay,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub(crate) enum Policy {
    Halt,
    Recover,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Timeout {
    pub longest: Duration,
    pub automatic: bool,
}

#[derive(Clone, Debug, clap::Args)]
pub(crate) struct Options {
    /// Cabinets, numbered from 0
    #[arg(long, value_name = "N", default_value_t = 2, value_parser = small(1..=8))]
    pub cabinets: u8,
    /// Seats on each cabinet
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = small(1..=8))]
    pub seats: u8,
    /// Spectators, numbered after the cabinets
    #[arg(long, value_name = "N", default_value_t = 0, value_parser = small(0..=15))]
    pub spectators: u8,
    /// Guess late input and correct it, or wait for it
    #[arg(long, value_enum, default_value_t = Mode::Rollback, ignore_case = true)]
    pub mode: Mode,
    /// Frames for which local input is held back [default: 0, or auto in delay mode]
    #[arg(long, value_name = "N|auto", value_parser = delay)]
    pub delay: Option<Delay>,
    /// Frames that may run on guesses [default: 8]
    #[arg(long, value_name = "N", value_parser = small(0..=47))]
    pub window: Option<u8>,
    #[command(flatten)]
    pub link: LinkOptions,
    #[command(flatten)]
    pub line: LineOptions,
    /// Silence after which a cabinet is dropped; auto suits it to the links, up to 2000
    #[arg(long, value_name = "MS|auto", default_value = "2000", value_parser = timeout)]
    pub timeout: Timeout,
    /// What cabinets do after a desync
    #[arg(long, value_enum, default_value_t = Policy::Halt, ignore_case = true)]
    pub on_desync: Policy,
    /// The length of the run
    #[arg(long, value_name = "S", default_value = "10", value_parser = seconds)]
    pub seconds: Duration,
    /// Seeds the link, the bots and the nonces
    #[arg(long, value_name = "N", default_value_t = 1)]
    pub seed: u64,
    /// A pad trace: a line for each frame, a hexadecimal value for each player [default: a bot]
    #[arg(long, value_name = "FILE")]
    pub inputs: Option<PathBuf>,
    /// Writes cabinet-N.tsr, and cabinet-N.tsc for the first desync
    #[arg(long, value_name = "DIR")]
    pub record: Option<PathBuf>,
    /// Also records what each cabinet showed
    #[arg(long, requires = "record")]
    pub record_view: bool,
    /// Repeatable. Actions: off N, on N, leave N, restart N, pause N, unpause N, kick N M, cut A B,
    /// lose A B PCT, heal A B, unplug N, plug N, freeze N MS, idle N MS, clock N PPM, delay N D,
    /// flip N [lasting], link RTT JITTER LOSS, and for the next boot window N W and display N HZ
    #[arg(long, value_name = "SECONDS ACTION")]
    pub at: Vec<Action>,
    #[command(flatten)]
    pub game: GameOptions,

    /// A shared key of up to 32 hexadecimal digits
    #[arg(long, value_name = "HEX", value_parser = |text: &str| u128::from_str_radix(text, 16), help_heading = RARE)]
    pub key: Option<u128>,
    /// How long a cabinet waits for missing ones before it starts
    #[arg(long, value_name = "MS", default_value_t = 3000, value_parser = value_parser!(u64).range(..=600_000), help_heading = RARE)]
    pub countdown: u64,
    /// Slots in the snapshot ring
    #[arg(long, value_name = "N", default_value_t = 16, value_parser = small(1..=16), help_heading = RARE)]
    pub snapshots: u8,
    /// Frames of input history: 8, 16, 32, 64 or 128 [default: what window and delay need]
    #[arg(long, value_name = "N", value_parser = history, help_heading = RARE)]
    pub history: Option<u8>,
    /// The frame that matches start from; the count wraps after 4294967295
    #[arg(long, value_name = "N", default_value_t = 0, help_heading = RARE)]
    pub first_frame: u32,
    /// Cabinets join a senior match at once, not at the game's next break
    #[arg(long, help_heading = RARE)]
    pub eager: bool,
    /// A cabinet has the same nonce at every boot, as one without entropy would
    #[arg(long, help_heading = RARE)]
    pub same_nonce: bool,
}

#[derive(Clone, Copy, Debug, clap::Args)]
pub(crate) struct LineOptions {
    /// Longer datagrams vanish, and the cabinets are configured for it; 32 or more
    #[arg(long, value_name = "N", value_parser = value_parser!(u16).range(Medium::MIN_DATAGRAM as i64..))]
    pub mtu: Option<u16>,
    /// Each cabinet sends at most N bytes a second, behind a queue of 512 bytes, and is not told
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..))]
    pub rate: Option<u32>,
    /// All hear whatever one sends, as on a cable or radio, and the cabinets are configured for it
    #[arg(long)]
    pub shared: bool,
    /// The cabinets lend no `Line`: they neither learn a rate nor go round a broken link
    #[arg(long, conflicts_with_all = ["mtu", "shared"], help_heading = RARE)]
    pub no_line: bool,
}

#[derive(Clone, Copy, Debug, clap::Args)]
pub(crate) struct LinkOptions {
    /// The round trip
    #[arg(long, value_name = "MS", default_value = "0", value_parser = milliseconds)]
    pub rtt: Duration,
    /// Each one-way trip varies by up to this much either way, which may reorder packets
    #[arg(long, value_name = "MS", default_value = "0", value_parser = milliseconds)]
    pub jitter: Duration,
    /// Packets lost, in each direction
    #[arg(long, value_name = "PCT", default_value_t = 0.0, value_parser = percent)]
    pub loss: f64,
    /// Packets that arrive twice
    #[arg(long, value_name = "PCT", default_value_t = 0.0, value_parser = percent)]
    pub duplicate: f64,
    /// Packets that begin an outage of their direction
    #[arg(long, value_name = "PCT", default_value_t = 0.0, value_parser = percent, help_heading = RARE)]
    pub burst: f64,
    /// The length of such an outage
    #[arg(long, value_name = "MS", default_value = "100", value_parser = milliseconds, help_heading = RARE)]
    pub burst_length: Duration,
    /// Packets in which a bit is flipped
    #[arg(long, value_name = "PCT", default_value_t = 0.0, value_parser = percent, help_heading = RARE)]
    pub damage: f64,
}

impl LinkOptions {
    pub fn model(self) -> LinkModel {
        let Self { rtt, jitter, loss, duplicate, burst, burst_length, damage } = self;
        LinkModel { rtt, jitter, loss, duplicate, burst, burst_length, damage }
    }
}

/// The most that window and delay may add up to with this history.
pub(super) fn lead_limit(history: u8) -> u32 {
    u32::from(history / 2 - 2).min(47)
}

fn small(range: RangeInclusive<i64>) -> RangedI64ValueParser<u8> {
    value_parser!(u8).range(range)
}

pub(super) fn number(text: &str, range: RangeInclusive<f64>, unit: &str) -> Result<f64, String> {
    let value = text.trim().parse().ok().filter(|value| range.contains(value));
    value.ok_or_else(|| {
        format!("expected {} to {} {unit}, as a bare number", range.start(), range.end())
    })
}

pub(super) fn seconds(text: &str) -> Result<Duration, String> {
    number(text, 0.0..=MAX_SECONDS, "seconds").map(|seconds| from_micros(seconds * 1e6))
}

pub(super) fn milliseconds(text: &str) -> Result<Duration, String> {
    number(text, 0.0..=600_000.0, "milliseconds").map(|millis| from_micros(millis * 1e3))
}

fn from_micros(micros: f64) -> Duration {
    Duration::from_micros(micros.round() as u64)
}

pub(super) fn percent(text: &str) -> Result<f64, String> {
    number(text, 0.0..=100.0, "percent")
}

pub(super) fn delay(text: &str) -> Result<Delay, String> {
    if text.eq_ignore_ascii_case("auto") {
        return Ok(Delay::Auto);
    }
    text.parse().map(Delay::Frames).map_err(|_| "expected a number of frames, or auto".into())
}

fn timeout(text: &str) -> Result<Timeout, &'static str> {
    let automatic = text.eq_ignore_ascii_case("auto");
    let millis = if automatic { Some(2000) } else { text.parse().ok() };
    let millis = millis.filter(|millis| (100..=600_000).contains(millis));
    let longest =
        Duration::from_millis(millis.ok_or("expected 100 to 600000 milliseconds, or auto")?);
    Ok(Timeout { longest, automatic })
}

fn history(text: &str) -> Result<u8, &'static str> {
    let usable = |&frames: &u8| frames >= 8 && frames.is_power_of_two();
    text.parse().ok().filter(usable).ok_or("expected 8, 16, 32, 64 or 128")
}

pub(crate) fn settings(text: &str) -> Result<GameSettings, &'static str> {
    const EXPECTED: &str = "expected up to eight numbers from 0 to 255, with commas between";
    let mut settings = GameSettings::default();
    for (index, byte) in text.split(',').enumerate() {
        *settings.get_mut(index).ok_or(EXPECTED)? = byte.trim().parse().map_err(|_| EXPECTED)?;
    }
    Ok(settings)
}
