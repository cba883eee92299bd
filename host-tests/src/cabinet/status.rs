//! `tickstep status`: every cabinet's link page.

use super::client::Callees;
use crate::files;
use anyhow::Result;
use serde::{Serialize, Serializer};
use serde_json::{Value, json};
use std::fmt;
use tickstep::Cabinet;
use tickstep_cabinet::service::{Finding, LinkPage};

/// Shows the link pages of running cabinets.
#[derive(Clone, Debug, clap::Args)]
pub(crate) struct Args {
    #[command(flatten)]
    callees: Callees,
}

/// Returns whether every page is sound.
pub(crate) fn run(args: Args, json: bool) -> Result<bool> {
    let pages: Vec<_> = args.callees.call()?.into_iter().map(|(_, _, page)| page).collect();
    let report = Report { ok: pages.iter().all(LinkPage::is_sound), pages };
    files::print(&report, json)?;
    Ok(report.ok)
}

pub(super) struct Report {
    pub ok: bool,
    pub pages: Vec<LinkPage>,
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

fn cabinet(page: &LinkPage) -> Value {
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
    })
}

impl Serialize for Report {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        let cabinets: Value = self.pages.iter().map(cabinet).collect();
        json!({ "ok": self.ok, "cabinets": cabinets }).serialize(to)
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.pages.iter().try_for_each(|page| writeln!(f, "{page}"))
    }
}
