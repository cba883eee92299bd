//! A match to be played by `sim` or `boards`, as its command line describes it.

mod action;
mod options;
mod trace;

pub(crate) use action::{Act, Action, Order};
pub(crate) use options::{LineOptions, LinkOptions, Mode, Options, Policy, settings};
pub(crate) use trace::Trace;

use crate::files;
use crate::link::LinkModel;
use crate::outputs::RunFiles;
use anyhow::{Context, Result, bail, ensure};
use clap::Parser;
use std::ffi::OsString;
use std::path::Path;
use std::time::Duration;
use tickstep::described::Facts;
use tickstep::{Cabinet, CabinetSet, Delay, Frame, Game, Layout, OnDesync};
use tickstep_hal::Setting;
use tickstep_rig::{MAX_HISTORY, MAX_SNAPSHOTS, Plan};

/// A checked description of a match: cabinets, link, input and timed actions.
#[derive(Clone)]
pub struct Scenario {
    pub(crate) options: Options,
    pub(crate) layout: Layout,
    /// In the order of their times.
    pub(crate) actions: Vec<Action>,
    pub(crate) trace: Option<Trace>,
    pub(crate) assets: Vec<u8>,
}

impl Scenario {
    /// Reads the options of `tickstep sim`, such as `["--cabinets", "3", "--at", "2 off 1"]`.
    ///
    /// # Errors
    /// If an option is wrong or a file that it names cannot be read.
    pub fn parse(arguments: impl IntoIterator<Item: Into<OsString> + Clone>) -> Result<Self> {
        #[derive(Parser)]
        #[command(no_binary_name = true, args_override_self = true)]
        struct Line {
            #[command(flatten)]
            options: Options,
        }
        let options = Line::try_parse_from(arguments)?.options;
        ensure!(
            options.game.named.is_empty(),
            "a scenario is for any game: give --settings, not --set"
        );
        Self::new(options)
    }

    /// As a command takes it. That plays no further than `--seconds`, which a test may.
    pub(crate) fn for_command(mut options: Options, declared: &'static [Setting]) -> Result<Self> {
        options.game.resolve(declared)?;
        if let Some(late) = options.at.iter().find(|action| action.time > options.seconds) {
            let end = options.seconds.as_secs_f64();
            bail!("--at \"{late}\" is past the end, at {end} s; give a longer --seconds");
        }
        let scenario = Self::new(options)?;
        let LinkOptions { loss, damage, .. } = scenario.options.link;
        let is_replaced = scenario.actions.iter().any(|it| matches!(it.act, Act::Link(_)));
        if loss.max(damage) >= 100.0 && !is_replaced {
            let option = if loss >= damage { "--loss" } else { "--damage" };
            eprintln!(
                "warning: with {option} 100 no packet gets through, so each cabinet plays alone"
            );
        }
        Ok(scenario)
    }

    fn new(options: Options) -> Result<Self> {
        let Options { cabinets, seats, spectators, .. } = options;
        let layout = Layout::uniform(cabinets, seats).with_context(|| {
            format!("{cabinets} cabinets of {seats} seats are more than 8 seats")
        })?;
        let count = cabinets + spectators;
        ensure!(count <= 16, "cabinets and spectators together are limited to 16");
        ensure!(
            options.mode == Mode::Rollback || options.window.is_none_or(|window| window == 0),
            "delay mode has no window: drop --window, or use --mode rollback with --delay"
        );
        let mut actions = options.at.clone();
        actions.sort_by_key(|action| action.time);
        for action in &actions {
            if let Some(missing) = action.cabinets().iter().find(|c| c.number() >= count) {
                bail!("--at \"{action}\": there is no cabinet {missing}, only 0 to {}", count - 1);
            }
        }
        let trace = options.inputs.as_deref().map(Trace::read).transpose()?;
        let assets = files::assets(&options.game.assets)?;
        let scenario = Self { options, layout, actions, trace, assets };
        let limit = options::lead_limit(scenario.options.history.unwrap_or(MAX_HISTORY as u8));
        let lead = scenario.longest_lead();
        ensure!(lead <= limit, "window and delay add up to {lead} frames; the limit is {limit}");
        Ok(scenario)
    }

    /// The files that it has read.
    pub(crate) fn sources(&self) -> Vec<&Path> {
        [&self.options.inputs, &self.options.game.assets]
            .into_iter()
            .filter_map(Option::as_deref)
            .collect()
    }

    /// Those of `--record`.
    pub(crate) fn record(&self) -> Option<RunFiles<'_>> {
        self.options.record.as_deref().map(RunFiles::of_record)
    }

    /// Refuses a bad `--record` before the match.
    pub(crate) fn prepare_record(&self) -> Result<()> {
        self.record().map_or(Ok(()), |files| files.prepare(&self.sources()))
    }

    /// Tells how far a match got that has been interrupted.
    pub(crate) fn say_interrupted(&self, time: Duration) {
        let kept =
            self.options.record.as_ref().map(|it| format!("; its files go to {}", it.display()));
        let (time, end) = (time.as_secs_f64(), self.options.seconds.as_secs_f64());
        eprintln!("interrupted at {time:.1} of {end} s{}", kept.unwrap_or_default());
    }

    /// Players and spectators.
    pub(crate) fn everyone(&self) -> CabinetSet {
        (0..self.options.cabinets + self.options.spectators).map(Cabinet::new).collect()
    }

    pub(crate) fn link(&self) -> LinkModel {
        self.options.link.model()
    }

    pub(crate) fn starts_on(&self, cabinet: Cabinet) -> bool {
        let mut own = self.actions.iter().filter_map(|action| match action.act {
            Act::Cabinet(subject, order) if subject == cabinet => Some(order),
            _ => None,
        });
        own.next() != Some(Order::On)
    }

    /// The orders at time zero that are meant for the first boot.
    pub(crate) fn boot_orders(&self) -> impl Iterator<Item = (Cabinet, Order)> {
        self.actions.iter().take_while(|action| action.time.is_zero()).filter_map(|action| {
            match action.act {
                Act::Cabinet(cabinet, order) if order.is_for_boot() => Some((cabinet, order)),
                _ => None,
            }
        })
    }

    pub(crate) fn window(&self) -> u8 {
        match self.options.mode {
            Mode::Rollback => self.options.window.unwrap_or(8),
            Mode::Delay => 0,
        }
    }

    pub(crate) fn delay(&self) -> Delay {
        self.options.delay.unwrap_or(match self.options.mode {
            Mode::Rollback => Delay::Frames(0),
            Mode::Delay => Delay::Auto,
        })
    }

    fn delays(&self) -> impl Iterator<Item = Delay> {
        let changes = self.actions.iter().filter_map(|action| match action.act {
            Act::Cabinet(_, Order::Delay(delay)) => Some(delay),
            _ => None,
        });
        changes.chain([self.delay()])
    }

    /// The most that a window and a fixed delay ever add up to.
    fn longest_lead(&self) -> u32 {
        let windows = self.actions.iter().filter_map(|action| match action.act {
            Act::Cabinet(_, Order::Window(window)) => Some(window),
            _ => None,
        });
        let fixed =
            self.delays().map(|delay| if let Delay::Frames(frames) = delay { frames } else { 0 });
        u32::from(windows.fold(self.window(), u8::max)) + u32::from(fixed.max().unwrap_or(0))
    }

    /// The smallest usual history that leaves room for every delay.
    fn history(&self) -> u8 {
        let automatic = self.delays().any(|delay| delay == Delay::Auto);
        let fits =
            |&history: &u8| !automatic && self.longest_lead() <= options::lead_limit(history);
        self.options.history.or([32, 64].into_iter().find(fits)).unwrap_or(MAX_HISTORY as u8)
    }

    /// What a cabinet boots with, until actions change it.
    pub(crate) fn plan(&self, cabinet: Cabinet) -> Plan {
        let options = &self.options;
        Plan {
            cabinet,
            cabinets: options.cabinets,
            seats: options.seats,
            nonce: 0,
            window: self.window(),
            delay: self.delay(),
            timeout: options.timeout.longest,
            auto_timeout: options.timeout.automatic,
            countdown: Duration::from_millis(options.countdown),
            on_desync: match options.on_desync {
                Policy::Halt => OnDesync::Halt,
                Policy::Recover => OnDesync::Recover,
            },
            key: options.key.map(u128::to_be_bytes),
            settings: options.game.settings,
            snapshots: options.snapshots.min(MAX_SNAPSHOTS as u8),
            history: self.history(),
            first_frame: Frame::new(options.first_frame),
            refresh: None,
            eager: options.eager,
            max_datagram: options.line.mtu.unwrap_or(u16::MAX),
            shared: options.line.shared,
            plain: options.line.no_line,
            record: options.record.is_some(),
            record_view: options.record_view,
            boot_count: 0,
            assets_len: self.assets.len() as u32,
        }
    }

    /// Counts a boot in `plan`, and gives it that boot's nonce.
    pub(crate) fn count_boot(&self, plan: &mut Plan) {
        plan.boot_count += 1;
        let life = if self.options.same_nonce { 0 } else { u64::from(plan.boot_count) };
        let seed = fastrand::Rng::with_seed(self.options.seed).u64(..);
        plan.nonce =
            fastrand::Rng::with_seed(seed ^ life << 8 ^ u64::from(plan.cabinet.number())).u64(..);
    }

    /// The assets, and as much of the cabinet's trace as the match can reach.
    pub(crate) fn upload<G: Game>(&self, cabinet: Cabinet) -> Vec<u8> {
        let (frames, seconds) = Facts::of::<G>().tick_rate.ratio();
        let nominal = self.options.seconds.as_secs_f64() * f64::from(frames) / f64::from(seconds);
        // Pacing, fast clocks and input delay can all take a match past its nominal length.
        let reachable = (nominal * 1.5) as usize + 256;
        let mut upload = self.assets.clone();
        if let Some(trace) = &self.trace {
            upload.extend(trace.columns(self.layout.seats(cabinet), reachable));
        }
        upload
    }
}
