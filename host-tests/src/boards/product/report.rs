//! How a match between real images went.

use crate::outcome::{Ending, TimedEvent};
use serde::Serialize;
use std::fmt;
use tickstep::{Cabinet, Frame};

/// As [`Outcome`](crate::outcome::Outcome), without what only a test firmware can tell. `F` is what
/// the board's emulator measures.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Report<F> {
    /// Every cabinet matches the reference, and none hangs, was reset or saw a desync.
    pub ok: bool,
    /// By number.
    pub cabinets: Vec<CabinetReport<F>>,
}

/// One cabinet's part. The fields without a note are as in
/// [`CabinetOutcome`](crate::outcome::CabinetOutcome).
#[derive(Clone, Debug, PartialEq, Serialize)]
#[allow(missing_docs)]
pub struct CabinetReport<F> {
    pub id: Cabinet,
    pub status: Ending,
    pub peers: Vec<Cabinet>,
    pub confirmed_frames: u32,
    pub checksum: String,
    pub matches_reference: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub first_wrong_frame: Option<Frame>,
    /// The frames of its recordings, which the std build has played.
    pub checked_frames: u64,
    /// The frames that it confirmed after its last recording stopped.
    pub unchecked_frames: u32,
    pub hangs: bool,
    /// How often it was reset without being told to.
    pub resets: u32,
    pub packets_sent: u64,
    pub bytes_sent: u64,
    pub round_trip_ms: u64,
    pub events: Vec<TimedEvent>,
    #[serde(flatten)]
    pub figures: F,
}

impl<F> CabinetReport<F> {
    fn failures(&self) -> impl Iterator<Item = String> {
        let desync = self.events.iter().find(|event| event.kind == "desync");
        let played_unchecked = self.checked_frames == 0 && self.unchecked_frames > RECORDING_LAG;
        [
            self.first_wrong_frame
                .map(|frame| format!("differs from the std build at frame {frame}")),
            desync.map(|event| format!("had a desync at frame {}", event.frame)),
            self.hangs.then(|| "hangs".into()),
            (self.resets > 0).then(|| format!("was reset {} time(s)", self.resets)),
            played_unchecked.then(|| "played, but has no recording to check".into()),
        ]
        .into_iter()
        .flatten()
    }
}

/// A cabinet that cannot be asked to flush its recording holds back this many frames at most.
const RECORDING_LAG: u32 = 256;

impl<F> Report<F> {
    pub(super) fn new(cabinets: Vec<CabinetReport<F>>) -> Self {
        Self { ok: cabinets.iter().all(|cabinet| cabinet.failures().next().is_none()), cabinets }
    }

    /// For people, with the board's own `figures` before the verdict.
    pub(crate) fn summarise(
        &self,
        f: &mut fmt::Formatter<'_>,
        figures: impl fmt::Display,
    ) -> fmt::Result {
        let own = self.cabinets.iter().flat_map(|it| it.events.iter().map(|event| (event, it.id)));
        let mut events: Vec<_> = own.collect();
        events.sort_by(|(a, _), (b, _)| a.time.total_cmp(&b.time));
        for (event, cabinet) in events {
            writeln!(f, "{:8.3} s  cabinet {cabinet} {event}", event.time)?;
        }
        writeln!(f, "\ncabinet  status      confirmed  checksum  checked  bytes/packet")?;
        for cabinet in &self.cabinets {
            let status = format!("{:?}", cabinet.status).to_lowercase();
            let size = cabinet.bytes_sent as f64 / cabinet.packets_sent.max(1) as f64;
            let CabinetReport { id, confirmed_frames, checksum, checked_frames, .. } = cabinet;
            writeln!(
                f,
                "{id:7}  {status:10}  {confirmed_frames:9}  {checksum}  {checked_frames:7}  {size:12.1}"
            )?;
        }
        writeln!(f, "\n{figures}")?;
        for cabinet @ CabinetReport { id, unchecked_frames, .. } in &self.cabinets {
            cabinet
                .failures()
                .try_for_each(|failure| writeln!(f, "FAILED: cabinet {id} {failure}."))?;
            if *unchecked_frames > 0 {
                writeln!(
                    f,
                    "Cabinet {id} has no recording of its last {unchecked_frames} frames."
                )?;
            }
        }
        match self.ok {
            true if self.cabinets.iter().all(|it| it.checked_frames == 0) => {
                writeln!(f, "No frame was recorded.")
            }
            true => {
                writeln!(f, "OK: every cabinet agrees with the std build on every recorded frame.")
            }
            false => Ok(()),
        }
    }
}
