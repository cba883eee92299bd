//! An outcome for people.

use super::{CabinetOutcome, Ending, Outcome, TimedEvent};
use std::fmt;

/// A link that flaps makes hundreds; the JSON has them all.
const MAX_EVENTS_SHOWN: usize = 40;

impl fmt::Display for TimedEvent {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { cabinet, frame, .. } = self;
        let reason = self.reason.as_deref().unwrap_or("");
        match self.kind {
            "started" => write!(f, "started at frame {frame}"),
            "interrupted" => write!(f, "misses cabinet {cabinet}"),
            "resumed" => write!(f, "hears cabinet {cabinet} again"),
            "dropped" => write!(f, "dropped cabinet {cabinet} from frame {frame}"),
            "refused" => write!(f, "refused cabinet {cabinet}: {reason}"),
            "join_failed" => write!(f, "finds that cabinet {cabinet} cannot join: {reason}"),
            "lagging" => write!(f, "is slowed by cabinet {cabinet}"),
            "capture_failed" => f.write_str("cannot capture its state: raise MAX_STATE_BYTES"),
            "undo_failed" => {
                f.write_str("cannot take its writes back: raise UNDO_KIB, or in C written_size")
            }
            "desync" => {
                write!(f, "found a desync at frame {frame}; cabinet {cabinet} is the odd one out")
            }
            "match_found" => write!(f, "found the match of cabinet {cabinet}"),
            kind => write!(f, "saw that cabinet {cabinet} {kind} at frame {frame}"),
        }
    }
}

impl fmt::Display for Outcome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.summarise(f, "")
    }
}

impl Outcome {
    /// With a board's own `figures` before the verdict.
    pub(crate) fn summarise(
        &self,
        f: &mut fmt::Formatter<'_>,
        figures: impl fmt::Display,
    ) -> fmt::Result {
        let own = |cabinet: &'_ CabinetOutcome| {
            cabinet.events.clone().into_iter().zip(std::iter::repeat(cabinet.id))
        };
        let mut events: Vec<_> = self.cabinets.iter().flat_map(own).collect();
        events.sort_by(|(a, _), (b, _)| a.time.total_cmp(&b.time));
        let hidden = events.len().saturating_sub(MAX_EVENTS_SHOWN);
        if hidden > 0 {
            writeln!(f, "({hidden} earlier events are in --json)")?;
        }
        for (event, cabinet) in &events[hidden..] {
            writeln!(f, "{:8.3} s  cabinet {cabinet} {event}", event.time)?;
        }
        writeln!(
            f,
            "\ncabinet  status      confirmed  checksum  stalled  rollbacks  delay  bytes/packet"
        )?;
        for cabinet in &self.cabinets {
            let status = format!("{:?}", cabinet.status).to_lowercase();
            let stalled = 100.0 * cabinet.stalled_ticks as f64 / cabinet.ticks.max(1) as f64;
            let size = cabinet.bytes_sent as f64 / cabinet.packets_sent.max(1) as f64;
            let CabinetOutcome { id, confirmed_frames, checksum, rollbacks, delay, .. } = cabinet;
            writeln!(
                f,
                "{id:7}  {status:10}  {confirmed_frames:9}  {checksum}  {stalled:6.1}%  {rollbacks:9}  {delay:5}  {size:12.1}"
            )?;
        }
        write!(f, "\n{figures}")?;
        self.conclude(f)
    }

    /// There were several, and none has company or has told of any.
    fn all_played_alone(&self) -> bool {
        let is_lonely = |cabinet: &CabinetOutcome| {
            matches!(cabinet.status, Ending::Playing | Ending::Waiting)
                && cabinet.peers.is_empty()
                && cabinet.events.iter().all(|it| matches!(it.kind, "started" | "refused"))
        };
        self.cabinets.len() > 1 && self.cabinets.iter().all(is_lonely)
    }

    fn conclude(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for planted in &self.planted {
            writeln!(
                f,
                "Planted: {} on cabinet {} at frame {}.",
                planted.field, planted.cabinet, planted.frame
            )?;
        }
        for cabinet in &self.cabinets {
            if let Some(frame) = cabinet.first_wrong_frame {
                writeln!(
                    f,
                    "FAILED: cabinet {} differs from the std build from frame {frame} on.",
                    cabinet.id
                )?;
            }
            if cabinet.hangs {
                writeln!(f, "FAILED: cabinet {} hangs.", cabinet.id)?;
            }
        }
        if self.planted.is_empty() && self.cabinets.iter().any(CabinetOutcome::saw_desync) {
            writeln!(f, "FAILED: there was a desync; --record keeps its capture for `diagnose`.")?;
        }
        if self.match_lost {
            writeln!(f, "FAILED: a match was lost, though a cabinet still held it.")?;
        }
        match self.ok {
            true if self.cabinets.iter().all(|cabinet| cabinet.ticks == 0) => {
                writeln!(f, "No frame was played.")
            }
            true if self.all_played_alone() => {
                writeln!(f, "Each cabinet played alone: no two ever shared a match.")
            }
            true => writeln!(f, "OK: every cabinet agrees with the std build on every frame."),
            false => Ok(()),
        }
    }
}
