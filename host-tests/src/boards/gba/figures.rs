//! How well a console keeps up, from the first picture of a match until it is switched off.

use serde::Serialize;
use std::fmt;
use std::time::Duration;
use tickstep::Frame;

#[derive(Default)]
pub(super) struct Meter {
    /// The frame on show, in this session.
    shown: Option<Frame>,
    live: Duration,
    pictures: u64,
    probes: u64,
    idle_probes: u64,
}

impl Meter {
    pub fn end_session(&mut self) {
        self.shown = None;
    }

    pub fn note_picture(&mut self, frame: Frame) {
        self.pictures += u64::from(self.shown.replace(frame).is_some_and(|last| last != frame));
    }

    pub fn note_turn(&mut self, length: Duration, probes: u32, idle_probes: u32) {
        if self.shown.is_some() {
            self.live += length;
            self.probes += u64::from(probes);
            self.idle_probes += u64::from(idle_probes);
        }
    }

    pub fn figures(&self) -> Figures {
        let ratio = |part: f64, whole: f64| {
            if whole > 0.0 { (100.0 * part / whole).round() / 100.0 } else { 0.0 }
        };
        Figures {
            live_seconds: ratio(self.live.as_secs_f64(), 1.0),
            pictures_per_second: ratio(self.pictures as f64, self.live.as_secs_f64()),
            idle_percent: ratio(100.0 * self.idle_probes as f64, self.probes as f64),
        }
    }
}

#[derive(Serialize)]
pub(super) struct Figures {
    live_seconds: f64,
    /// Refreshes that brought a new frame.
    pictures_per_second: f64,
    idle_percent: f64,
}

impl Figures {
    pub const HEADING: &str = "live seconds  pictures/s  idle";
}

impl fmt::Display for Figures {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { live_seconds, pictures_per_second, idle_percent } = self;
        write!(f, "{live_seconds:12.1}  {pictures_per_second:10.2}  {idle_percent:3.0}%")
    }
}
