//! The reference: a plain loop over `Game::step`, with no session in it, fed what was pressed.
//!
//! From a cabinet it takes only which seats were present in each frame. The inputs come from the
//! log of the cabinet that pressed them.

use super::Planted;
use crate::fields;
use crate::scenario::Scenario;
use std::collections::BTreeMap;
use tickstep::{
    Cabinet, Checksum, Digest, Frame, FrameInputs, Game, GameSettings, Seat, SeatSet, Start, Step,
};
use tickstep_cabinet::rig::{Report, flip};

/// What one cabinet did from one load of its state to the next.
struct Stint {
    cabinet: Cabinet,
    frame: Frame,
    checksum: Checksum,
    start: Option<(u64, GameSettings, SeatSet)>,
    confirmed: Vec<(SeatSet, Checksum)>,
    /// The first frame that came out of order.
    misnumbered: Option<Frame>,
    /// For each local seat, its first frame and its input from there on.
    pressed: [(Frame, Vec<u32>); Seat::COUNT],
    /// How much each stint had confirmed when this one first pressed. It had no part in that.
    late_for: Vec<usize>,
    flips: Vec<Frame>,
}

impl Stint {
    fn checksum_at(&self, frame: Frame) -> Option<Checksum> {
        match frame.since(self.frame) {
            0 => Some(self.checksum),
            ahead => Some(self.confirmed.get(usize::try_from(ahead - 1).ok()?)?.1),
        }
    }

    fn input(&self, seat: Seat, frame: Frame) -> Option<u32> {
        let (first, inputs) = &self.pressed[seat.index()];
        inputs.get(usize::try_from(frame.since(*first)).ok()?).copied()
    }
}

#[derive(Default)]
pub(super) struct Log {
    stints: Vec<Stint>,
    present: [Option<usize>; Cabinet::COUNT],
}

pub(super) struct Verdict {
    pub first_wrong: [Option<Frame>; Cabinet::COUNT],
    pub planted: Vec<Planted>,
}

/// The reference at one frame of one history.
#[derive(Clone)]
struct Position<G> {
    state: G,
    checksum: Checksum,
    /// The stints that began on this history, in order.
    kin: Vec<usize>,
}

impl Log {
    pub fn note(&mut self, cabinet: Cabinet, report: &Report<'_>) {
        if let Report::Loaded { frame, checksum, start } = *report {
            self.present[cabinet.index()] = Some(self.stints.len());
            let (confirmed, pressed, late_for, flips) = Default::default();
            let misnumbered = None;
            self.stints.push(Stint {
                cabinet,
                frame,
                checksum,
                start,
                confirmed,
                misnumbered,
                pressed,
                late_for,
                flips,
            });
        }
        let Some(index) = self.present[cabinet.index()] else { return };
        if matches!(report, Report::Pressed { .. }) && self.stints[index].late_for.is_empty() {
            self.stints[index].late_for =
                self.stints.iter().map(|stint| stint.confirmed.len()).collect();
        }
        let stint = &mut self.stints[index];
        match *report {
            Report::Pressed { seat, frame, span, bits } => {
                let (first, inputs) = &mut stint.pressed[seat.index()];
                if inputs.is_empty() {
                    *first = frame - u32::from(span) + 1;
                }
                inputs.extend(std::iter::repeat_n(bits, span.into()));
            }
            Report::Confirmed { frame, seats, checksum } => {
                stint.confirmed.push((seats, checksum));
                if frame != stint.frame + stint.confirmed.len() as u32 {
                    stint.misnumbered.get_or_insert(frame);
                }
            }
            Report::Flipped(frame) => stint.flips.push(frame),
            _ => {}
        }
    }

    pub fn check<G: Game>(&self, scenario: &Scenario) -> Verdict {
        let mut verdict = Verdict { first_wrong: [None; Cabinet::COUNT], planted: Vec::new() };
        // Where each stint that took over a state begins, once the history it came from has been run.
        let mut forks = BTreeMap::new();
        for (index, stint) in self.stints.iter().enumerate() {
            let origin =
                self.founding::<G>(stint, &scenario.assets).or_else(|| forks.remove(&index));
            let wrong = match origin {
                Some(origin) => {
                    self.follow(index, origin, scenario, &mut forks, &mut verdict.planted)
                }
                None => Some(stint.frame),
            };
            let first_wrong = &mut verdict.first_wrong[stint.cabinet.index()];
            *first_wrong = first_wrong.or(wrong).or(stint.misnumbered);
        }
        verdict
    }

    fn founding<G: Game>(&self, stint: &Stint, assets: &[u8]) -> Option<Position<G>> {
        let (seed, settings, seats) = stint.start?;
        let state = G::start(&Start::new(seed, settings, seats, assets));
        let kin = (0..self.stints.len())
            .filter(|&other| self.stints[other].start == stint.start)
            .collect();
        Some(Position { checksum: Checksum::start(Digest::of(&state)), state, kin })
    }

    /// Runs the reference along one stint, and returns the first frame at which they differ.
    fn follow<G: Game>(
        &self,
        index: usize,
        mut position: Position<G>,
        scenario: &Scenario,
        forks: &mut BTreeMap<usize, Position<G>>,
        planted: &mut Vec<Planted>,
    ) -> Option<Frame> {
        let stint = &self.stints[index];
        let on_history = |other: &Stint| {
            other.start.is_none() && stint.checksum_at(other.frame) == Some(other.checksum)
        };
        let branches: Vec<_> =
            (0..self.stints.len()).filter(|&other| on_history(&self.stints[other])).collect();
        let mut wrong = (position.checksum != stint.checksum).then_some(stint.frame);
        let mut unnamed = stint.flips.iter().copied().peekable();
        for count in 0..=stint.confirmed.len() {
            let frame = stint.frame + count as u32;
            let begun =
                || branches.iter().copied().filter(|&other| self.stints[other].frame == frame);
            position.kin.extend(begun());
            position.kin.sort_unstable();
            for later in begun().filter(|&other| other > index) {
                forks.entry(later).or_insert_with(|| position.clone());
            }
            let next = stint.confirmed.get(count);
            while let Some(flipped) = unnamed.next_if(|&flipped| flipped == frame || next.is_none())
            {
                let field = flipped_field(&position.state);
                planted.push(Planted { cabinet: stint.cabinet, frame: flipped, field });
            }
            let Some(&(seats, checksum)) = next else { break };
            let inputs = self.pressed(&position.kin, (index, count), seats, frame + 1);
            position.state.step(&mut Step::new(frame + 1, &inputs, &scenario.assets));
            position.checksum = position.checksum.then(Digest::of(&position.state));
            if position.checksum != checksum || inputs.seats() != seats {
                wrong.get_or_insert(frame + 1);
            }
        }
        wrong
    }

    /// What was pressed for the `count`th frame of stint `index`. A seat that nobody pressed for is left out.
    fn pressed(
        &self,
        kin: &[usize],
        (index, count): (usize, usize),
        seats: SeatSet,
        frame: Frame,
    ) -> FrameInputs {
        let in_time =
            |other: &&Stint| other.late_for.get(index).is_none_or(|&missed| missed <= count);
        let mut inputs = FrameInputs::EMPTY;
        for seat in seats.iter() {
            let latest_first = kin.iter().rev().map(|&other| &self.stints[other]);
            if let Some(bits) =
                latest_first.filter(in_time).find_map(|other| other.input(seat, frame))
            {
                inputs.set_packed(seat, bits);
            }
        }
        inputs
    }
}

fn flipped_field<G: Game>(state: &G) -> String {
    let mut flipped = state.clone();
    flip(&mut flipped, &mut vec![0; G::MAX_STATE_BYTES]);
    fields::diff(state, &flipped).into_iter().next().map(|field| field.path).unwrap_or_default()
}
