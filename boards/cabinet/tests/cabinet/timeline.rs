//! What a cabinet's recordings say about time.

use crate::arcade::{Arcade, ms};
use crate::service::Tool;
use tickstep::recording::{Entry, Mark, MarkKind, Reader};

fn marks(file: &[u8]) -> Vec<Mark> {
    let (mut reader, mut marks) = (Reader::open(file).unwrap(), Vec::new());
    while let Some(entry) = reader.next_entry().unwrap() {
        if let Entry::Mark(mark) = entry {
            marks.push(mark);
        }
    }
    marks
}

#[test]
fn a_pause_a_stall_a_drop_and_a_join_are_recorded_and_idle_time_is_not() {
    let mut arcade = Arcade::new(&[0, 1]).open();
    arcade.type_in(0, "bot on\r");
    arcade.run(ms(3000));
    arcade.type_in(1, "pause\r");
    // Typing takes a second.
    arcade.run(ms(39_000));
    arcade.type_in(1, "unpause\r");
    arcade.run(ms(3000));
    arcade.power(1, false);
    arcade.run(ms(5000));
    arcade.power(1, true);
    arcade.run(ms(10_000));
    arcade.type_in(0, "bot off\r");
    arcade.run(ms(120_000));

    let marks = marks(&Tool::new(0).pull(&mut arcade)[0].1);
    let lengths =
        marks.windows(2).map(|pair| pair[1].time.since(pair[0].time).as_secs_f32().round());
    let told: Vec<_> = marks.iter().map(|it| (it.kind, it.cabinets.bits())).zip(lengths).collect();
    assert!(told.contains(&((MarkKind::Paused, 2), 40.0)), "{told:?}");
    assert!(told.contains(&((MarkKind::Waiting, 2), 2.0)), "{told:?}");
    let mut kinds: Vec<_> = marks.iter().map(|mark| mark.kind).collect();
    kinds.retain(|&kind| kind != MarkKind::Running);
    use MarkKind::*;
    assert_eq!(kinds, [Loaded, Paused, Waiting, Dropped, Joined, Stopped]);
}
