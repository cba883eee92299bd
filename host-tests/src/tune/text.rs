//! The table, the plot and the recommendation, for a terminal.

use super::{Report, Row, SHALLOW_SHARE, TOLERATED_STALLS};
use std::fmt::{self, Formatter};

type Measure = (&'static str, fn(&Row) -> f64);

const PLOTTED: [Measure; 5] = [
    ("stalled %", |row| row.stalled_percent),
    ("mean rollback depth", |row| row.mean_depth),
    ("start-up frames lost", |row| row.startup_frames_lost),
    ("effects cancelled %", |row| row.effects_cancelled_percent),
    ("worst frames run again", |row| row.worst_resimulated_frames as f64),
];
const BAR_CELLS: usize = 6;

impl fmt::Display for Report {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        self.table(f)?;
        if self.rows.len() > 1 {
            PLOTTED.iter().try_for_each(|&measure| self.plot(measure, f))?;
        }
        if !self.ok {
            writeln!(f, "\nA run did not match the reference; repeat it with sim.")?;
        }
        self.advice(f)
    }
}

impl Report {
    fn table(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let shallow = format!("depth<={}", self.depth);
        writeln!(
            f,
            "              stalled  rollbacks   mean {shallow:>10}     start-up    effects   worst"
        )?;
        writeln!(
            f,
            "delay window        %   a second  depth          %  frames lost  cancelled  re-run"
        )?;
        for row in &self.rows {
            writeln!(
                f,
                "{:5} {:6} {:8.2} {:10.1} {:6.1} {:10.1} {:12.1} {:9.1}% {:7}{}",
                row.delay,
                row.window,
                row.stalled_percent,
                row.rollbacks_per_second,
                row.mean_depth,
                row.shallow_percent,
                row.startup_frames_lost,
                row.effects_cancelled_percent,
                row.worst_resimulated_frames,
                if *row == self.recommendation { " <" } else { "" },
            )?;
        }
        Ok(())
    }

    /// A grid of bars: delays down, windows across.
    fn plot(&self, (title, measure): Measure, f: &mut Formatter<'_>) -> fmt::Result {
        let most = self.rows.iter().map(measure).fold(0.0, f64::max);
        writeln!(f, "\n{title} (a full bar is {most:.1})")?;
        let lines: Vec<_> = self.rows.chunk_by(|a, b| a.delay == b.delay).collect();
        write!(f, "  window  ")?;
        lines[0].iter().try_for_each(|row| write!(f, " {:<BAR_CELLS$} ", row.window))?;
        for line in lines {
            write!(f, "\n  delay {:2}", line[0].delay)?;
            line.iter()
                .try_for_each(|row| write!(f, "│{:BAR_CELLS$} ", bar(measure(row) / most)))?;
        }
        writeln!(f)
    }

    fn advice(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let Row { delay, window, .. } = self.recommendation;
        let limits = format!(
            "at most {TOLERATED_STALLS}% stalls and {SHALLOW_SHARE}% of corrections within {} frames",
            self.depth
        );
        if self.within_limits {
            writeln!(f, "\nThe least delay, then window, with {limits}:")?;
        } else {
            writeln!(f, "\nNothing that was tried has {limits}. This stalls least:")?;
        }
        writeln!(f, "recommended: --delay {delay} --window {window}")
    }
}

/// A share from 0 to 1, in eighths of a cell. A share of nothing (NaN) is empty.
fn bar(share: f64) -> String {
    const PARTS: [&str; 8] = ["", "▏", "▎", "▍", "▌", "▋", "▊", "▉"];
    let eighths = (share * (8 * BAR_CELLS) as f64).round() as usize;
    "█".repeat(eighths / 8) + PARTS[eighths % 8]
}
