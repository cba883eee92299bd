//! The page on which analog controls are calibrated: at rest, at one end, and at the other.

use super::switches::{AXIS_NAMES, write_axis};
use super::{Bench, Change, Page, Text};
use crate::analog::{self, Calibration, Unfit};
use crate::console::Order;
use crate::panel::Presses;
use core::fmt::{self, Write};
use core::time::Duration;
use tickstep::Instant;

/// For so long the noise at rest is measured.
const STILLNESS: Duration = Duration::from_millis(500);

/// The way to the page's code, which only a board with analog controls has.
#[derive(Clone, Copy)]
pub(crate) struct CalibrationCode(pub(super) fn(&mut CalibrationPage) -> &mut dyn Page);

impl CalibrationCode {
    pub const LINKED: Self = Self(|page| page);
}

#[derive(Clone, Copy)]
pub(super) struct CalibrationPage(Step);

#[derive(Clone, Copy)]
enum Step {
    /// With the outcome of the last calibration.
    Choosing(Option<Result<(), Unfit>>),
    Resting {
        until: Instant,
        rest: Rest,
    },
    Positive(Rest),
    Negative(Rest, u16),
}

/// An axis, and the range of its readings while it was left alone.
#[derive(Clone, Copy)]
struct Rest {
    index: usize,
    low: u16,
    high: u16,
}

impl CalibrationPage {
    pub const NEW: Self = Self(Step::Choosing(None));
}

/// The index and the reading of each line's axis.
fn readings(bench: &Bench<'_>) -> impl Iterator<Item = (usize, u16)> {
    bench.analog.iter().flat_map(|analog| analog.readings())
}

impl Page for CalibrationPage {
    fn write_heading(&self, _: &Bench<'_>, text: &mut Text) -> fmt::Result {
        let way = |rest: Rest, ways: [&'static str; 2]| ways[rest.index % 2];
        let mut hold = |way, pedal| {
            write!(text, "Hold it fully {way} and press SERVICE.\nIf it is a pedal, {pedal}.\n\n")
        };
        let words = match self.0 {
            Step::Positive(rest) => return hold(way(rest, ["RIGHT", "UP"]), "hold it down"),
            Step::Negative(rest, _) => return hold(way(rest, ["LEFT", "DOWN"]), "let go of it"),
            Step::Resting { .. } => "Leave it alone for a moment.\n",
            Step::Choosing(None) => {
                "Let the control rest, a wheel in the middle.\nThen choose its line."
            }
            Step::Choosing(Some(Ok(()))) => "Done. Try it below.\nTo keep it, go back and save.",
            Step::Choosing(Some(Err(Unfit::Short))) => {
                "NOT CALIBRATED: it hardly moved.\nCheck its wiring, and choose it again."
            }
            Step::Choosing(Some(Err(Unfit::Unsteady))) => {
                "NOT CALIBRATED: it was not steady at rest.\nLet go, or check its wiring, and choose it again."
            }
            Step::Choosing(Some(Err(Unfit::OneSided))) => {
                "NOT CALIBRATED: both ends were on one side.\nChoose it again."
            }
        };
        write!(text, "{words}\n\n")
    }

    fn lines(&self, bench: &Bench<'_>) -> usize {
        readings(bench).count() + 1
    }

    fn write_line(&self, line: usize, bench: &Bench<'_>, text: &mut Text) -> fmt::Result {
        let Some((index, reading)) = readings(bench).nth(line) else {
            return text.write_str("forget all calibration");
        };
        let ((seat, axis), calibration) = (analog::place(index), bench.draft.calibrations[index]);
        write!(text, "seat {} {:2}  reads {reading:4}  ", seat + 1, AXIS_NAMES[axis])?;
        if !calibration.is_known() {
            return text.write_str("not calibrated");
        }
        write_axis(bench.switches.seats[seat].axes[axis], text)?;
        text.write_str(if calibration.is_pedal() { " pedal" } else { "" })
    }

    fn change(&mut self, line: usize, change: Change, bench: &mut Bench<'_>) -> Option<Order> {
        let chosen = readings(bench).nth(line);
        match (change, chosen, self.0) {
            (Change::Less, ..) | (_, _, Step::Resting { .. }) => {}
            (_, None, _) => bench.draft.calibrations = Default::default(),
            (_, Some((index, reading)), Step::Choosing(_)) => {
                let rest = Rest { index, low: reading, high: reading };
                self.0 = Step::Resting { until: bench.now + STILLNESS, rest };
            }
            (_, Some((_, end)), Step::Positive(rest)) => self.0 = Step::Negative(rest, end),
            (_, Some((index, end)), Step::Negative(Rest { low, high, .. }, positive)) => {
                let found = Calibration::new(low.midpoint(high), high - low, positive, end);
                self.0 = Step::Choosing(Some(found.map(|it| bench.draft.calibrations[index] = it)));
            }
        }
        None
    }

    fn watch(&mut self, _: &mut Presses, bench: &Bench<'_>) {
        let Step::Resting { until, rest } = &mut self.0 else { return };
        if let Some((_, reading)) = readings(bench).find(|(index, _)| *index == rest.index) {
            (rest.low, rest.high) = (rest.low.min(reading), rest.high.max(reading));
        }
        if bench.now >= *until {
            self.0 = Step::Positive(*rest);
        }
    }

    fn moved(&mut self) {
        *self = Self::NEW;
    }
}
