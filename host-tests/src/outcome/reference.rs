//! The reference: a plain loop over `Game::step`, with no session in it, fed what was pressed.
//!
//! From a cabinet it takes only which seats were present in each frame. The inputs come from the
//! log of the cabinet that pressed them.

use super::Planted;
use super::loss::Tenure;
use crate::fields;
use crate::scenario::Scenario;
use std::collections::BTreeMap;
use std::time::Duration;
use tickstep::described::Facts;
use tickstep::{
    Cabinet, Checksum, Digest, Frame, FrameInputs, Game, GameSettings, Seat, SeatSet, Start, Step,
};
use tickstep_cabinet::drill::flip;
use tickstep_rig::Report;

/// When a report came. A run lasts a week at most, and has very many of these.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Millis(u32);

#[derive(Clone, Copy)]
struct Press {
    bits: u128,
    at: Millis,
}

/// One seat's input for frame after frame.
#[derive(Default)]
struct Presses {
    first: Frame,
    low: Vec<(u32, Millis)>,
    /// The bits above those, up to the last press that has any. Most games have none.
    high: Vec<u128>,
}

impl Presses {
    fn push(&mut self, Press { bits, at }: Press) {
        if bits >> 32 != 0 {
            self.high.resize(self.low.len(), 0);
            self.high.push(bits >> 32);
        }
        self.low.push((bits as u32, at));
    }

    fn get(&self, index: usize) -> Option<Press> {
        let (&(low, at), high) = (self.low.get(index)?, self.high.get(index).unwrap_or(&0));
        Some(Press { bits: high << 32 | u128::from(low), at })
    }

    fn pairs(&self) -> impl Iterator<Item = [Press; 2]> {
        (1..).map_while(|index| Some([self.get(index - 1)?, self.get(index)?]))
    }
}

#[derive(Clone, Copy)]
struct Confirmation {
    seats: SeatSet,
    checksum: Checksum,
    at: Millis,
}

/// What one cabinet did from one load of its state to the next.
struct Stint {
    cabinet: Cabinet,
    frame: Frame,
    checksum: Checksum,
    start: Option<(u64, GameSettings, SeatSet)>,
    confirmed: Vec<Confirmation>,
    /// The first frame that came out of order.
    misnumbered: Option<Frame>,
    pressed: [Presses; Seat::COUNT],
    flips: Vec<Frame>,
    began: Millis,
    /// It ended with the cabinet's power, or as the cabinet was told to give its match up.
    released: bool,
}

impl Stint {
    fn confirmation(&self, frame: Frame) -> Option<&Confirmation> {
        self.confirmed.get(usize::try_from(frame.since(self.frame + 1)).ok()?)
    }

    fn checksum_at(&self, frame: Frame) -> Option<Checksum> {
        let loaded = (frame == self.frame).then_some(self.checksum);
        loaded.or(self.confirmation(frame).map(|it| it.checksum))
    }

    fn press(&self, seat: Seat, frame: Frame) -> Option<Press> {
        let presses = &self.pressed[seat.index()];
        presses.get(usize::try_from(frame.since(presses.first)).ok()?)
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
    pub fn note(&mut self, time: Duration, cabinet: Cabinet, report: &Report<'_>) {
        let at = Millis(time.as_millis() as u32);
        if let Report::Loaded { frame, checksum, start } = *report {
            self.present[cabinet.index()] = Some(self.stints.len());
            let (confirmed, pressed, flips) = Default::default();
            let misnumbered = None;
            self.stints.push(Stint {
                cabinet,
                frame,
                checksum,
                start,
                confirmed,
                misnumbered,
                pressed,
                flips,
                began: at,
                released: false,
            });
        }
        let Some(index) = self.present[cabinet.index()] else { return };
        let stint = &mut self.stints[index];
        match *report {
            Report::Pressed { seat, frame, span, bits } => {
                let presses = &mut stint.pressed[seat.index()];
                if presses.low.is_empty() {
                    presses.first = frame - u32::from(span) + 1;
                }
                (0..span).for_each(|_| presses.push(Press { bits, at }));
            }
            Report::Confirmed { frame, seats, checksum } => {
                stint.confirmed.push(Confirmation { seats, checksum, at });
                if frame != stint.frame + stint.confirmed.len() as u32 {
                    stint.misnumbered.get_or_insert(frame);
                }
            }
            Report::Flipped(frame) => stint.flips.push(frame),
            Report::Released => stint.released = true,
            _ => {}
        }
    }

    /// Each stint as the search for a lost match needs it, in order.
    pub fn tenures(&self) -> Vec<Tenure> {
        let mut tenures: Vec<Tenure> = Vec::new();
        for (index, stint) in self.stints.iter().enumerate() {
            let source = self.stints[..index].iter().rposition(|earlier| match stint.start {
                Some(_) => earlier.start == stint.start && earlier.cabinet != stint.cabinet,
                None => earlier.checksum_at(stint.frame) == Some(stint.checksum),
            });
            let changes = stint.pressed.iter().flat_map(Presses::pairs);
            let moves = changes.filter(|pair| pair[0].bits != pair[1].bits);
            let time = |Millis(at)| Duration::from_millis(at.into());
            tenures.push(Tenure {
                cabinet: stint.cabinet,
                founding: source.map_or(index, |source| tenures[source].founding),
                began: time(stint.began),
                frames: (stint.frame, stint.frame + stint.confirmed.len() as u32),
                moves: moves.map(|pair| time(pair[1].at)).collect(),
                released: stint.released,
            });
        }
        tenures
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
            let Some(&Confirmation { seats, checksum, at }) = next else { break };
            let at = self.confirmations(frame + 1, checksum).fold(at, Millis::min);
            let step = |state: &mut G, inputs: &FrameInputs| {
                state.step(&mut Step::new(frame + 1, inputs, &scenario.assets));
                position.checksum.then(Digest::of(state))
            };
            let (likeliest, others) = self.pressed(&position.kin, seats, frame + 1, at);
            let fits = |inputs: &FrameInputs| step(&mut position.state.clone(), inputs) == checksum;
            let inputs = others.into_iter().find(fits).unwrap_or(likeliest);
            position.checksum = step(&mut position.state, &inputs);
            if position.checksum != checksum || inputs.seats() != seats {
                wrong.get_or_insert(frame + 1);
            }
        }
        wrong
    }

    /// When each cabinet confirmed this very frame. A follower may do so long after the players, by
    /// which time a later life of one of them has pressed for it again.
    fn confirmations(&self, frame: Frame, checksum: Checksum) -> impl Iterator<Item = Millis> {
        let all = self.stints.iter().filter_map(move |stint| stint.confirmation(frame));
        all.filter(move |it| it.checksum == checksum).map(|it| it.at)
    }

    /// What was pressed for a frame that was confirmed `at`. A seat that nobody pressed for is left
    /// out. A cabinet that plays on alone from an earlier frame presses for it a second time, on a
    /// branch of its own, so there may be other answers too.
    fn pressed(
        &self,
        kin: &[usize],
        seats: SeatSet,
        frame: Frame,
        at: Millis,
    ) -> (FrameInputs, Vec<FrameInputs>) {
        let (mut likeliest, mut others) = (FrameInputs::EMPTY, Vec::<FrameInputs>::new());
        for seat in seats.iter() {
            let Some(last) = self.press(kin, seat, frame, at) else { continue };
            likeliest.set_packed_wide(seat, last.bits);
            others.iter_mut().for_each(|inputs| inputs.set_packed_wide(seat, last.bits));
            let (presses, known) =
                (kin.iter().filter_map(|&it| self.stints[it].press(seat, frame)), others.len());
            for press in presses.filter(|press| press.at <= at && press.bits != last.bits) {
                for mut inputs in [&others[..known], &[likeliest]].concat() {
                    inputs.set_packed_wide(seat, press.bits);
                    others.push(inputs);
                }
            }
        }
        (likeliest, others)
    }

    /// The last press of `stints` by `at`. Failing that it is the first of all, since the reports of
    /// different boards can overtake each other.
    fn press(&self, stints: &[usize], seat: Seat, frame: Frame, at: Millis) -> Option<Press> {
        let mut presses = stints.iter().filter_map(|&stint| self.stints[stint].press(seat, frame));
        presses.clone().rfind(|press| press.at <= at).or_else(|| presses.next())
    }
}

fn flipped_field<G: Game>(state: &G) -> String {
    let mut flipped = state.clone();
    flip(&mut flipped, &mut vec![0; Facts::of::<G>().max_state_bytes]);
    fields::diff(state, &flipped).into_iter().next().map(|field| field.path).unwrap_or_default()
}
