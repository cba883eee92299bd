extern crate std;

use super::*;
use std::vec::Vec;

const OTHER: CabinetSet = CabinetSet::from_bits(2);

/// A cabinet at 100 Hz, and its marks as kind, milliseconds and frame.
struct Run {
    keeper: Timekeeper,
    millis: u64,
    frame: Frame,
    marks: Vec<(MarkKind, u64, u32)>,
}

impl Run {
    fn new() -> Self {
        let mut keeper = Timekeeper::new(Cabinet::new(0), TickRate::hz(100));
        keeper.loaded(Instant::default(), Frame::ZERO);
        Self { keeper, millis: 0, frame: Frame::ZERO, marks: Vec::new() }
    }

    fn ticks(&mut self, count: u32, frames_each: u32, status: Status) {
        for _ in 0..count {
            (self.millis, self.frame) = (self.millis + 10, self.frame + frames_each);
            let now = Instant::from_micros(self.millis * 1000);
            let keep = &mut |mark: Mark| {
                self.marks.push((mark.kind, mark.time.as_micros() / 1000, mark.frame.number()));
            };
            if now >= self.keeper.next_look {
                self.keeper.look(now, self.frame, status, keep);
            }
        }
    }

    /// The session owns up to a stall after a tenth of a second.
    fn stall(&mut self, ticks: u32) {
        self.ticks(10, 0, Status::Playing);
        self.ticks(ticks - 10, 0, Status::Waiting(OTHER));
    }
}

#[test]
fn steady_play_makes_two_marks_a_minute() {
    let mut run = Run::new();
    run.ticks(6100, 1, Status::Playing);
    let expected = [10, 30_010, 60_010].map(|time| (MarkKind::Running, time, time as u32 / 10));
    assert_eq!(run.marks, expected);
}

#[test]
fn a_stall_is_dated_back_to_its_frame() {
    let mut run = Run::new();
    run.ticks(103, 1, Status::Playing);
    run.stall(200);
    run.ticks(100, 1, Status::Playing);
    assert_eq!(run.marks[1..], [(MarkKind::Waiting, 1030, 103), (MarkKind::Running, 3040, 106)]);
}

#[test]
fn a_loop_that_did_not_run_is_told_from_a_stall() {
    let mut run = Run::new();
    run.ticks(101, 1, Status::Playing);
    run.millis += 900;
    run.ticks(100, 1, Status::Playing);
    assert_eq!(run.marks[1..], [(MarkKind::Frozen, 1010, 101), (MarkKind::Running, 1920, 102)]);
}

#[test]
fn a_spectator_notices_a_standstill_by_itself() {
    let mut run = Run::new();
    run.ticks(101, 1, Status::Spectating);
    run.ticks(100, 0, Status::Spectating);
    assert_eq!(run.marks[1..], [(MarkKind::Waiting, 1010, 101)]);
}

#[test]
fn the_worst_link_costs_a_mark_a_second_and_hides_no_long_stall() {
    let mut run = Run::new();
    for _ in 0..2000 {
        run.ticks(10, 1, Status::Playing);
        run.stall(20);
    }
    assert!((590..=635).contains(&run.marks.len()), "{} in ten minutes", run.marks.len());
    run.ticks(10, 1, Status::Playing);
    let began = run.millis;
    run.stall(300);
    assert_eq!(run.marks.last(), Some(&(MarkKind::Waiting, began, run.frame.number())));
}
