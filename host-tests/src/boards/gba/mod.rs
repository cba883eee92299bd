//! Matches between Game Boy Advances on a link cable, in mGBA and in virtual time.
//!
//! They run the ROM that goes onto a cartridge. It is worked by its keys, and checked against the
//! reference loop by the logbook that it keeps in RAM.

mod figures;
mod handheld;
mod limits;
mod logbook;
mod rom;
mod table;
mod thumbs;

use crate::outcome::{Outcome, Tally};
use crate::outputs::RunFiles;
use crate::scenario::{Act, Order, Scenario};
use crate::{files, interrupt, progress};
use anyhow::{Context, Result};
use figures::Figures;
use handheld::Handheld;
use serde::{Serialize, Serializer};
use std::fmt;
use std::path::Path;
use std::time::Duration;
use table::{Handling, PLACES, Table};
use tickstep::Game;

/// Keys are pressed and logbooks read this often.
const TURN: Duration = Duration::from_millis(2);

pub(super) fn run<G: Game>(
    scenario: &Scenario,
    path: Option<&Path>,
    screen: Option<&Path>,
    json: bool,
) -> Result<bool> {
    limits::check(scenario)?;
    let mut table = Table::start(&rom::find::<G>(path)?, screen.is_some())?;
    screen.map(|it| RunFiles::of_screen(it).clear()).transpose()?;
    let mut tally = Tally::new::<G>(scenario);
    let mut rng = fastrand::Rng::with_seed(scenario.options.seed);
    let mut handhelds = Vec::new();
    for cabinet in scenario.everyone().iter() {
        let mut handheld = Handheld::new::<G>(scenario, cabinet, rng.fork(), screen)?;
        handheld.switch(Duration::ZERO, scenario.starts_on(cabinet), &mut tally);
        handhelds.push(handheld);
    }
    play(scenario, &mut table, &mut handhelds, &mut tally)?;
    let figures = handhelds.into_iter().map(Handheld::finish).collect::<Result<_>>()?;
    let summary = Summary { outcome: tally.finish::<G>(scenario)?, figures };
    files::print(&summary, json)?;
    Ok(summary.outcome.ok)
}

fn play(
    scenario: &Scenario,
    table: &mut Table,
    handhelds: &mut [Handheld],
    tally: &mut Tally,
) -> Result<()> {
    let (mut now, end) = (Duration::ZERO, scenario.options.seconds);
    let (mut actions, bar) = (scenario.actions.iter().peekable(), progress::bar(end.as_secs()));
    while now < end {
        if interrupt::is_requested() {
            scenario.say_interrupted(now);
            break;
        }
        while let Some(action) = actions.next_if(|action| action.time <= now) {
            if let Act::Cabinet(cabinet, order) = action.act {
                handhelds[cabinet.index()].switch(now, order == Order::On, tally);
            }
        }
        let changes = handhelds.iter().filter_map(|it| it.power_due(now));
        let changes = changes.chain(actions.peek().map(|action| action.time));
        let turn = now..changes.fold(end.min(now + TURN), Duration::min);
        let mut handling = [Handling::default(); PLACES];
        for (handling, handheld) in handling.iter_mut().zip(&mut *handhelds) {
            *handling = handheld.handling(&turn);
        }
        now = turn.end;
        let replies = table.run_until(now, handling)?;
        for (number, (handheld, reply)) in handhelds.iter_mut().zip(replies).enumerate() {
            let stopped = || format!("console {number} stopped at {:.3} s", now.as_secs_f64());
            handheld.take(&turn, reply, tally).with_context(stopped)?;
        }
        bar.set_position(now.as_secs());
    }
    Ok(())
}

struct Summary {
    outcome: Outcome,
    /// By cabinet.
    figures: Vec<Figures>,
}

impl Serialize for Summary {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        #[derive(Serialize)]
        struct Cabinet<'a> {
            #[serde(flatten)]
            outcome: &'a crate::outcome::CabinetOutcome,
            #[serde(flatten)]
            figures: &'a Figures,
        }
        #[derive(Serialize)]
        struct Whole<'a> {
            ok: bool,
            match_lost: bool,
            cabinets: Vec<Cabinet<'a>>,
        }
        let Outcome { ok, match_lost, ref cabinets, .. } = self.outcome;
        let both = cabinets.iter().zip(&self.figures);
        let cabinets = both.map(|(outcome, figures)| Cabinet { outcome, figures }).collect();
        Whole { ok, match_lost, cabinets }.serialize(serializer)
    }
}

impl fmt::Display for Summary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let figures = fmt::from_fn(|f| {
            writeln!(f, "cabinet  {}", Figures::HEADING)?;
            let mut rows = self.figures.iter().enumerate();
            rows.try_for_each(|(number, figures)| writeln!(f, "{number:7}  {figures}"))?;
            writeln!(f, "These are an emulator's figures, not a console's.\n")
        });
        self.outcome.summarise(f, figures)
    }
}
