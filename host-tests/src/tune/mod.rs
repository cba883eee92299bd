//! `tickstep tune`: plays the same input over the same link with each delay and window.

mod meter;
mod text;

use crate::game_options::GameOptions;
use crate::scenario::{LinkOptions, Scenario};
use crate::sim::Simulation;
use crate::{files, interrupt, progress};
use anyhow::{Result, ensure};
use clap::value_parser;
use meter::Meter;
use serde::Serialize;
use std::ffi::OsString;
use std::path::PathBuf;
use tickstep::described::Facts;
use tickstep_hal::{Playable, Setting};

/// Players do not notice fewer stalled ticks than this, in percent.
const TOLERATED_STALLS: f64 = 0.5;
/// The share of corrections, in percent, that must be no deeper than `--depth`.
const SHALLOW_SHARE: f64 = 98.0;

/// Compares delays and windows for a trace and a link.
#[derive(Clone, Debug, clap::Args)]
#[non_exhaustive]
pub struct Args {
    /// A pad trace: a line for each frame, a hexadecimal value for each player [default: a bot]
    #[arg(long, value_name = "FILE")]
    inputs: Option<PathBuf>,
    #[command(flatten)]
    link: LinkOptions,
    /// The delays to try [default: from 0 to what the link needs without rollback]
    #[arg(long, alias = "delay", value_name = "N,..", value_delimiter = ',')]
    delays: Vec<u8>,
    /// The windows to try; 0 is delay mode
    #[arg(long, alias = "window", value_name = "N,..", value_delimiter = ',')]
    #[arg(default_value = "0,2,4,6,8,12")]
    windows: Vec<u8>,
    /// The deepest correction that the game can hide, in frames
    #[arg(long, value_name = "N", default_value_t = 5)]
    depth: u8,
    /// Cabinets in the match
    #[arg(long, value_name = "N", default_value_t = 2, value_parser = value_parser!(u8).range(2..=8))]
    cabinets: u8,
    /// Seats on each cabinet
    #[arg(long, value_name = "N", default_value_t = 1)]
    seats: u8,
    /// The length of each run
    #[arg(long, value_name = "S", default_value_t = 60.0)]
    seconds: f64,
    /// Seeds the link and the bots
    #[arg(long, value_name = "N", default_value_t = 1)]
    seed: u64,
    #[command(flatten)]
    pub(crate) game: GameOptions,
}

/// How one delay and window fared, over all cabinets.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Row {
    /// In frames.
    pub delay: u8,
    /// In frames.
    pub window: u8,
    /// The share of the time spent waiting for input.
    pub stalled_percent: f64,
    /// Corrections a second on one cabinet.
    pub rollbacks_per_second: f64,
    /// How many corrections were 0, 1, 2… frames deep.
    pub depths: Vec<u64>,
    /// Their mean depth.
    pub mean_depth: f64,
    /// The share of them that were no deeper than `--depth`; 100 if there were none.
    pub shallow_percent: f64,
    /// How many frames of a remote player's move have passed, on average, before it shows.
    pub startup_frames_lost: f64,
    /// The share of predicted effects that were cancelled.
    pub effects_cancelled_percent: f64,
    /// The most frames that one turn of a cabinet's loop ran again.
    pub worst_resimulated_frames: u64,
}

/// The result of the command.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Report {
    /// Whether every run matched the reference.
    pub ok: bool,
    /// The value of `--depth`.
    pub depth: u8,
    /// By delay, then by window.
    pub rows: Vec<Row>,
    /// The least delay, then the least window, with at most 0.5% stalls and at least 98% of
    /// corrections shallow. Failing that, the row that stalls least.
    pub recommendation: Row,
    /// Whether the recommendation meets those limits.
    pub within_limits: bool,
}

/// Returns whether every run matched the reference.
pub(crate) fn run<G: Playable>(args: Args, json: bool) -> Result<bool> {
    let report = compare::<G>(&args)?;
    files::print(&report, json)?;
    Ok(report.ok)
}

/// Plays every combination.
///
/// # Errors
/// If an option is out of range, a file cannot be read, or the cabinets never get to play together.
pub fn compare<G: Playable>(args: &Args) -> Result<Report> {
    let (windows, mut plans) = (sorted(&args.windows), Vec::new());
    for delay in args.delays::<G>() {
        for &window in &windows {
            plans.push((delay, window, args.scenario(delay, window, G::SETTINGS)?));
        }
    }
    let (mut ok, mut rows) = (true, Vec::new());
    let bar = progress::bar(plans.len() as u64 * args.seconds as u64);
    for (delay, window, scenario) in &plans {
        let mut meter = Meter::default();
        let outcome = Simulation::<G>::new(scenario)?.finish_or_stop(&mut meter, &|| bar.inc(1))?;
        if interrupt::is_requested() {
            ensure!(!rows.is_empty(), "interrupted before the first run had ended");
            eprintln!("only {} of {} combinations were tried", rows.len(), plans.len());
            break;
        }
        ensure!(meter.has_measured(), "the cabinets never played together on this link");
        ok &= outcome.ok;
        rows.push(meter.row::<G>(*delay, *window, args.depth, &outcome));
    }
    let good = rows.iter().find(|row| {
        row.stalled_percent <= TOLERATED_STALLS && row.shallow_percent >= SHALLOW_SHARE
    });
    let calmest = rows.iter().min_by(|a, b| a.stalled_percent.total_cmp(&b.stalled_percent));
    let recommendation = good.or(calmest).expect("clap gives at least one window").clone();
    Ok(Report { ok, depth: args.depth, within_limits: good.is_some(), recommendation, rows })
}

fn sorted(values: &[u8]) -> Vec<u8> {
    std::collections::BTreeSet::from_iter(values.iter().copied()).into_iter().collect()
}

impl Args {
    fn delays<G: Playable>(&self) -> Vec<u8> {
        const MOST: u8 = 32;
        if !self.delays.is_empty() {
            return sorted(&self.delays);
        }
        let (frames, seconds) = Facts::of::<G>().tick_rate.ratio();
        let slowest = (self.link.rtt / 2 + self.link.jitter).as_secs_f64();
        let needed = (slowest * f64::from(frames) / f64::from(seconds)).ceil() as u8;
        // One frame more covers a lost datagram.
        let longest = needed.saturating_add(1).min(MOST);
        let step = longest.div_ceil(8);
        (0..longest).step_by(step.into()).chain([longest]).collect()
    }

    fn scenario(&self, delay: u8, window: u8, declared: &'static [Setting]) -> Result<Scenario> {
        let Self { cabinets, seats, seconds, seed, .. } = self;
        let mut line: Vec<OsString> = vec![
            format!("--delay={delay}").into(),
            format!("--window={window}").into(),
            format!("--cabinets={cabinets}").into(),
            format!("--seats={seats}").into(),
            format!("--seconds={seconds}").into(),
            format!("--seed={seed}").into(),
        ];
        for (option, path) in [("--inputs", &self.inputs), ("--assets", &self.game.assets)] {
            line.extend(path.iter().flat_map(|path| [option.into(), path.into()]));
        }
        let mut scenario = Scenario::parse(line)?;
        scenario.options.link = self.link;
        scenario.options.game.settings = self.game.named.on_game(self.game.settings, declared)?;
        Ok(scenario)
    }
}
