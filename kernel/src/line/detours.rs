//! Goes round a broken link through a third cabinet.
//!
//! A cabinet that does not hear another *pleads* with it, through each third one in turn. Whoever
//! gets a plea sends a copy of everything back the way it came. A dead cabinet draws only pleas.

use crate::pace::{MILLISECOND, Moment};
use crate::{Cabinet, CabinetSet};

/// How often the links are looked at, and pleas are sent. The times below count such beats.
const BEAT: i32 = 33 * MILLISECOND;
/// The silence of a member that sends at every tick, and of one that only sends hellos.
const REGULAR_SILENCE: u8 = 4;
const OTHER_SILENCE: u8 = 18;
/// Pleas go on for so long after a silence, as a link that loses most has one again soon.
const PLEADING: u8 = 30;
/// For so long one plea is granted.
const GRANT: u8 = 12;

#[derive(Clone, Copy)]
struct Path {
    /// Beats since it was last heard directly, and since it was last heard or not expected.
    quiet: u8,
    missed: u8,
    /// Beats for which this cabinet goes on pleading, and sending copies.
    pleading: u8,
    granted: u8,
    via: Cabinet,
}

pub(super) struct Detours {
    paths: [Path; Cabinet::COUNT],
    last_beat: Moment,
    beats: u8,
    /// Those whose paths are in use.
    met: CabinetSet,
    near: CabinetSet,
    /// Those with any beats granted, and those who are still to get a plea in this beat.
    pleaders: CabinetSet,
    owed: CabinetSet,
}

impl Detours {
    pub const NONE: Self = Self {
        paths: [Path { quiet: u8::MAX, missed: 0, pleading: 0, granted: 0, via: Cabinet::new(0) };
            Cabinet::COUNT],
        last_beat: Moment::ZERO,
        beats: 0,
        met: CabinetSet::EMPTY,
        near: CabinetSet::EMPTY,
        pleaders: CabinetSet::EMPTY,
        owed: CabinetSet::EMPTY,
    };

    pub fn hear_directly(&mut self, from: Cabinet) {
        let path = &mut self.paths[from.index()];
        (path.quiet, path.missed, self.near) = (0, 0, self.near.with(from));
    }

    /// Those who have been heard directly of late, and so could take a datagram.
    pub fn near(&self) -> CabinetSet {
        self.near
    }

    pub fn hear_plea(&mut self, from: Cabinet, via: Cabinet) {
        let path = &mut self.paths[from.index()];
        // A way that works is kept, since each has its own delay.
        if path.via == via || path.granted < GRANT / 3 {
            (path.via, path.granted) = (via, GRANT);
            self.pleaders = self.pleaders.with(from);
        }
    }

    pub fn has_pleaders(&self) -> bool {
        !self.pleaders.is_empty()
    }

    /// Those of `receivers` who need a copy, each with the cabinet to send it through.
    pub fn copies(&self, receivers: CabinetSet) -> impl Iterator<Item = (Cabinet, Cabinet)> {
        (receivers & self.pleaders).iter().map(|to| (to, self.paths[to.index()].via))
    }

    pub fn is_beat_due(&self, now: Moment) -> bool {
        !(0..BEAT).contains(&now.since(self.last_beat))
    }

    /// `expected` are those whom this cabinet should hear, and `regular` those that send every tick.
    pub fn beat(&mut self, now: Moment, expected: CabinetSet, regular: CabinetSet) {
        let beats = (now.since(self.last_beat) / BEAT).clamp(1, 3) as u8;
        (self.last_beat, self.beats) = (now, self.beats.wrapping_add(1));
        self.met = self.met | self.near | self.pleaders | expected;
        for cabinet in self.met.iter() {
            let path = &mut self.paths[cabinet.index()];
            let limit = if regular.contains(cabinet) { REGULAR_SILENCE } else { OTHER_SILENCE };
            path.quiet = path.quiet.saturating_add(beats);
            path.missed =
                if expected.contains(cabinet) { path.missed.saturating_add(beats) } else { 0 };
            path.granted = path.granted.saturating_sub(beats);
            // One that pleads may not be known here yet, just because it is not heard either.
            let unknown = path.granted > 0 && path.quiet == u8::MAX && !expected.contains(cabinet);
            path.pleading = match path.missed >= limit {
                true => PLEADING,
                false => path.pleading.saturating_sub(beats).max(unknown.into()),
            };
            self.near = self.near.with_if(cabinet, path.quiet < OTHER_SILENCE);
            self.pleaders = self.pleaders.with_if(cabinet, path.granted > 0);
            self.owed = self.owed.with_if(cabinet, path.pleading > 0);
        }
    }

    /// The next plea: for whom, and through whom of the `able`.
    pub fn take_plea(&mut self, able: CabinetSet) -> Option<(Cabinet, Cabinet)> {
        loop {
            let to = self.owed.first()?;
            self.owed = self.owed.without(to);
            let sound = |via: &Cabinet| self.paths[via.index()].pleading == 0;
            let thirds: CabinetSet = (able & self.near).without(to).iter().filter(sound).collect();
            if let Some(via) = thirds.iter().nth(usize::from(self.beats) % thirds.len().max(1)) {
                return Some((to, via));
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const OTHERS: CabinetSet = CabinetSet::from_bits(0b110);
    const ONE: Cabinet = Cabinet::new(1);
    const TWO: Cabinet = Cabinet::new(2);

    /// The first and the last of 100 beats with a plea.
    fn pleas(heard: impl Fn(i32, Cabinet) -> bool) -> Option<(i32, i32)> {
        let (mut detours, mut span) = (Detours::NONE, None);
        for beat in 1..=100 {
            OTHERS.iter().filter(|&it| heard(beat, it)).for_each(|it| detours.hear_directly(it));
            detours.beat(Moment::ZERO.plus(beat * BEAT), OTHERS, OTHERS);
            while let Some(plea) = detours.take_plea(OTHERS) {
                assert_eq!(plea, (TWO, ONE));
                span = Some((span.map_or(beat, |(first, _)| first), beat));
            }
        }
        span
    }

    #[test]
    fn it_pleads_from_soon_after_a_break_until_a_second_after_its_end() {
        assert_eq!(pleas(|beat, from| from == ONE || !(10..40).contains(&beat)), Some((12, 68)));
        assert_eq!(pleas(|beat, _| beat % 3 == 1), None);
        assert_eq!(pleas(|beat, _| beat < 10), None, "nobody is left to ask");
    }

    #[test]
    fn copies_go_back_the_way_of_the_plea_until_the_pleas_end() {
        let mut detours = Detours::NONE;
        detours.hear_plea(TWO, ONE);
        detours.hear_plea(TWO, Cabinet::new(3));
        assert!(detours.copies(OTHERS).eq([(TWO, ONE)]));
        (1..=12).for_each(|beat| detours.beat(Moment::ZERO.plus(beat * BEAT), OTHERS, OTHERS));
        assert_eq!(detours.copies(OTHERS).count(), 0);
    }
}
