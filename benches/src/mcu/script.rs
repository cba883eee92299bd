//! Records one cabinet's side of a match, and has firmware live through it again.

use super::qemu::Image;
use crate::arena::{Arena, TICKS};
use crate::case::Case;
use crate::host::SEED;
use crate::ours::{Ours, Turn};
use crate::pads::Pads;
use anyhow::{Context, Result, ensure};
use serde::Serialize;
use std::ops::Range;
use std::time::Duration;
use tickstep::{Cabinet, Game, Instant, Stats};
use workload::script::{Bill, Memory, Prices, Setup, Wake};

/// Long enough for a silent cabinet to be dropped.
const EPILOGUE: Duration = Duration::from_secs(3);

/// What a cabinet has beside the bare session.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Extras {
    None,
    Everything,
    Line,
}

pub struct Script {
    setup: Setup,
    turns: Vec<Turn>,
    measured: Range<Instant>,
    pub bytes_per_tick: f64,
}

/// What a script cost on one processor. A tick runs from the start of one to that of the next.
#[derive(Clone, Copy, Default, Serialize)]
pub struct Costs {
    /// The kernel's alone, if the game tallies its parts.
    pub instructions_per_tick: u64,
    pub worst_tick_instructions: u64,
    pub instructions_per_tick_with_game: u64,
    pub worst_tick_instructions_with_game: u64,
    pub frames_run_per_tick: f64,
    /// The most frames that one tick ran again.
    pub longest_rollback: u64,
    pub ram_bytes: u64,
    pub state_bytes: u64,
    pub stack_bytes: u64,
}

#[derive(Default)]
struct Tick {
    kernel: u64,
    all: u64,
    frames_run_again: u64,
}

impl Script {
    /// After the measured minute the last cabinet falls silent, so that the figure for the stack
    /// covers a drop as well as the handshake.
    pub fn record<G: Game>(case: Case, snapshots: u8, extras: Extras, pads: &Pads) -> Result<Self> {
        let mut arena = Arena::new(case, SEED, |number, now| {
            let mut config = workload::config(number, case.cabinets, snapshots);
            config.key = (extras == Extras::Everything).then_some(workload::KEY);
            let mut player = Ours::<G>::boot(&config, pads, now)?;
            match extras {
                Extras::None => {}
                Extras::Everything => player.lend_everything()?,
                Extras::Line => player.lend_line(),
            }
            player.log = (number == 0).then(Vec::new);
            Ok(player)
        })?;
        let outcome = arena.measure()?;
        arena.verify()?;
        let last = Cabinet::new(case.cabinets - 1);
        for other in (0..last.number()).map(Cabinet::new) {
            arena.network.cut(last, other);
            arena.network.cut(other, last);
        }
        arena.play_for(EPILOGUE)?;
        let (cabinets, snapshots) = (case.cabinets.into(), snapshots.into());
        Ok(Self {
            setup: Setup { cabinets, snapshots, state_bytes: size_of::<G>() as u32 },
            turns: arena.players[0].log.take().unwrap_or_default(),
            measured: outcome.span.0..outcome.span.1,
            bytes_per_tick: outcome.bytes,
        })
    }

    fn encode(&self) -> Vec<u8> {
        let mut bytes = Vec::new();
        self.setup.write(|word| bytes.extend(word.to_le_bytes()));
        for turn in &self.turns {
            let (micros, datagram_bytes) = (turn.now.as_micros() as u32, turn.arrival.len() as u32);
            let wake = Wake { micros, input: turn.input.into(), datagram_bytes };
            wake.write(|word| bytes.extend(word.to_le_bytes()));
            bytes.extend(&turn.arrival);
        }
        bytes
    }

    /// Fails unless every turn ends with the host's checksum, and sends as much as on the host.
    pub fn run(&self, image: &Image) -> Result<Costs> {
        const SHORT: &str = "the firmware's report ends early";
        let mut words = image.run(&self.encode())?.into_iter();
        let prices = Prices::read(|| words.next()).context(SHORT)?;
        let (mut ticks, mut before) = (vec![Tick::default()], Stats::default());
        for turn in &self.turns {
            let bill = Bill::read(|| words.next()).context(SHORT)?;
            let sent = turn.stats.bytes_sent - before.bytes_sent;
            ensure!(
                bill.chain == turn.chain.bits() && u64::from(bill.bytes_sent) == sent,
                "the firmware differs from the host at {:?}",
                turn.now
            );
            if self.measured.contains(&turn.now) {
                ticks.extend((turn.stats.ticks != before.ticks).then(Tick::default));
                let game = bill.steps * prices.step
                    + bill.copies * prices.copy
                    + bill.checksums * prices.checksum;
                let last = ticks.len() - 1;
                ticks[last].all += u64::from(bill.instructions);
                ticks[last].kernel += u64::from(bill.instructions - game);
                ticks[last].frames_run_again +=
                    turn.stats.resimulated_frames - before.resimulated_frames;
            }
            before = turn.stats;
        }
        let memory = Memory::read(|| words.next()).context(SHORT)?;
        let total = |of: fn(&Tick) -> u64| ticks.iter().map(of).sum::<u64>();
        let worst = |of: fn(&Tick) -> u64| ticks.iter().map(of).max().unwrap_or(0);
        Ok(Costs {
            instructions_per_tick: total(|tick| tick.kernel).div_ceil(TICKS.into()),
            worst_tick_instructions: worst(|tick| tick.kernel),
            instructions_per_tick_with_game: total(|tick| tick.all).div_ceil(TICKS.into()),
            worst_tick_instructions_with_game: worst(|tick| tick.all),
            frames_run_per_tick: 1.0
                + total(|tick| tick.frames_run_again) as f64 / f64::from(TICKS),
            longest_rollback: worst(|tick| tick.frames_run_again),
            ram_bytes: memory.kernel.into(),
            state_bytes: memory.state.into(),
            stack_bytes: memory.stack.into(),
        })
    }
}
