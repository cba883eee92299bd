//! `tickstep status`: every cabinet's link page.

use super::callees::{Answers, Callees, Failure};
use crate::files;
use anyhow::Result;
use serde::{Serialize, Serializer};
use serde_json::{Value, json};
use std::fmt;
use tickstep::{Cabinet, GameId};
use tickstep_cabinet::service::{Finding, LinkPage, Statement};
use tickstep_hal::Setting;

/// Shows the link pages of running cabinets.
#[derive(Clone, Debug, clap::Args)]
pub(crate) struct Args {
    #[command(flatten)]
    callees: Callees,
}

/// Returns whether every page is sound.
pub(crate) fn run(
    game: GameId,
    declared: &'static [Setting],
    args: Args,
    json: bool,
) -> Result<bool> {
    let Answers { pages, failures } = args.callees.call()?;
    let pages: Vec<_> = pages.into_iter().map(|(_, _, page)| page).collect();
    let ok = failures.is_empty() && pages.iter().all(LinkPage::is_sound);
    let report = Report { ok, pages, failures, game, declared };
    files::print(&report, json)?;
    args.callees.insist(&report.failures)?;
    Ok(report.ok)
}

pub(super) struct Report {
    pub ok: bool,
    pub pages: Vec<LinkPage>,
    pub failures: Vec<Failure>,
    /// This command's game, and its settings.
    pub game: GameId,
    pub declared: &'static [Setting],
}

impl Report {
    /// The settings of another game, or of other rules, cannot be named.
    fn declared_for(&self, page: &LinkPage) -> &'static [Setting] {
        let is_ours = (page.game.as_str(), page.rules) == (self.game.name(), self.game.rules());
        if is_ours { self.declared } else { &[] }
    }
}

fn scores(statement: Statement) -> Value {
    let lines = statement.scores.iter();
    lines.map(|it| json!({ "initials": it.initials(), "points": it.points() })).collect()
}

fn settings(statement: Statement, declared: &[Setting]) -> Option<Value> {
    let (bytes, owner) = statement.settings?;
    let values: Value = declared.iter().map(|it| (it.name(), it.show(bytes).to_string())).collect();
    Some(json!({ "cabinet": owner, "bytes": bytes, "values": values }))
}

fn link((id, finding): (u8, Finding)) -> Option<Value> {
    Some(match finding {
        Finding::Own => return None,
        Finding::Linked(link) | Finding::Lagging(link) => json!({
            "id": id,
            "state": if matches!(finding, Finding::Linked(_)) { "ok" } else { "lagging" },
            "round_trip_ms": link.round_trip.as_micros() as f64 / 1000.0,
            "loss_percent": link.loss_percent,
        }),
        Finding::Apart { senior } => json!({ "id": id, "state": "other_match", "senior": senior }),
        Finding::CannotJoin(why) => {
            json!({ "id": id, "state": "cannot_join", "cause": why.to_string() })
        }
        Finding::Missing => json!({ "id": id, "state": "missing" }),
        Finding::Refused(why) => json!({ "id": id, "state": "refused", "cause": why.to_string() }),
    })
}

fn cabinet(page: &LinkPage, declared: &[Setting]) -> Value {
    json!({
        "id": page.cabinet,
        "group": page.group,
        "game": page.game,
        "rules": page.rules,
        "status": page.doing(),
        "peers": page.players.without(page.cabinet).iter().collect::<Vec<Cabinet>>(),
        "confirmed_frames": page.frame,
        "checksum": page.checksum.to_string(),
        "desync_frame": page.desync.map(|desync| desync.frame),
        "links": page.findings().filter_map(link).collect::<Value>(),
        "coins_held": page.statement.map(|it| it.held),
        "audits": page.statement.map(|it| it.audits),
        "high_scores": page.statement.map(scores),
        "game_settings": page.statement.and_then(|it| settings(it, declared)),
    })
}

impl Serialize for Report {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        let cabinets: Value =
            self.pages.iter().map(|page| cabinet(page, self.declared_for(page))).collect();
        json!({ "ok": self.ok, "cabinets": cabinets, "failures": self.failures }).serialize(to)
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for page in &self.pages {
            write!(f, "{page}")?;
            if let Some(it) = page.statement {
                write!(
                    f,
                    "{}{}{}",
                    it.money(),
                    it.table(),
                    it.match_settings(self.declared_for(page))
                )?;
            }
            writeln!(f)?;
        }
        self.failures.iter().try_for_each(|failure| writeln!(f, "FAILED: {failure}"))
    }
}
