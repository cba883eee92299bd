//! Runs the game through a recording, and rebuilds views on the way.
//!
//! What a cabinet shows depends only on which inputs it has, not on the order in which they came:
//! it is the last state that needs no guess, run on with the game's predictor.

use super::Moment;
use super::entries::{self, Item, Place};
use std::collections::VecDeque;
use std::iter::Peekable;
use tickstep::recording::View;
use tickstep::{Frame, FrameInputs, Game, Input, Seat, Start, Step};

/// No session runs further ahead than this.
const MAX_DEPTH: usize = 64;

type Items<'w> = Peekable<Box<dyn Iterator<Item = (Place, Frame, Item)> + Send + Sync + 'w>>;

pub(super) struct Walk<'w, G> {
    items: Items<'w>,
    assets: &'w [u8],
    /// The confirmed states up to `reached` with their inputs, newest first.
    recent: VecDeque<(G, FrameInputs)>,
    reached: Place,
    frame: Frame,
    /// The frames that the last view guessed at, with the inputs that it used.
    guesses: Vec<(u32, FrameInputs)>,
}

impl<'w, G: Game> Walk<'w, G> {
    pub fn new(file: &'w [u8], assets: &'w [u8]) -> Self {
        let items: Box<dyn Iterator<Item = _> + Send + Sync> =
            Box::new(entries::items(file).filter(|(.., item)| !matches!(item, Item::View(_))));
        Self {
            items: items.peekable(),
            assets,
            recent: VecDeque::new(),
            reached: Place { stretch: 0, index: 0 },
            frame: Frame::ZERO,
            guesses: Vec::new(),
        }
    }

    /// `None` if the file has no such place, or it has been passed.
    pub fn show(&mut self, place: Place, view: View) -> Option<Moment<G>> {
        let shown_before = self.reached.index;
        self.go_to(place)?;
        let (shown, guesses) = self.guess(view);
        let is_wrong = |&&(index, used): &&(u32, FrameInputs)| {
            let guess = guesses.iter().find(|guess| guess.0 == index).map(|guess| guess.1);
            guess.or(self.inputs_of(index)).is_some_and(|inputs| inputs != used)
        };
        let wrong = self.guesses.iter().find(is_wrong);
        let corrected =
            wrong.map_or(0, |&(index, _)| (shown_before + 1).saturating_sub(index) as u8);
        self.guesses = guesses;
        let (confirmed, inputs) = self.recent[0].clone();
        Some(Moment { view, inputs, confirmed, shown, corrected })
    }

    /// Earlier stretches are passed without running them.
    fn go_to(&mut self, wanted: Place) -> Option<()> {
        while let Some((place, frame, item)) = self.items.next_if(|next| next.0 <= wanted) {
            let (state, inputs) = match item {
                _ if place.stretch < wanted.stretch => continue,
                Item::Start(seed, settings, seats) => {
                    (G::start(&Start::new(seed, settings, seats, self.assets)), self.begin()?)
                }
                Item::Reload(bytes) => {
                    let inputs = self.begin()?;
                    (postcard::from_bytes(&bytes).ok()?, inputs)
                }
                Item::Inputs(inputs) => {
                    let mut state = self.recent.front()?.0.clone();
                    state.step(&mut Step::new(frame, &inputs, self.assets));
                    (state, inputs)
                }
                Item::View(_) => continue,
            };
            self.recent.truncate(MAX_DEPTH);
            self.recent.push_front((state, inputs));
            (self.reached, self.frame) = (place, frame);
        }
        (self.reached == wanted && !self.recent.is_empty()).then_some(())
    }

    /// Returns what stands for the unknown inputs of a stretch's own state, unless it has no frame.
    fn begin(&mut self) -> Option<FrameInputs> {
        self.recent.clear();
        self.guesses.clear();
        let (.., Item::Inputs(first)) = self.items.peek()? else { return None };
        let mut idle = FrameInputs::EMPTY;
        first.seats().iter().for_each(|seat| idle.set_packed(seat, 0));
        Some(idle)
    }

    fn inputs_of(&self, index: u32) -> Option<FrameInputs> {
        Some(self.recent.get(self.reached.index.checked_sub(index)? as usize)?.1)
    }

    fn guess(&self, view: View) -> (G, Vec<(u32, FrameInputs)>) {
        let seats = (0..Seat::COUNT as u8).map(Seat::new);
        let lag = |seat| usize::from(view.predicted(seat));
        let depth = seats.clone().map(lag).fold(0, usize::max).min(self.recent.len() - 1);
        let ((mut state, mut last), mut guesses) = (self.recent[depth].clone(), Vec::new());
        for back in (0..depth).rev() {
            let mut inputs = self.recent[back].1;
            // This also brings back a seat that was dropped without the cabinet knowing yet.
            for seat in seats.clone().filter(|&seat| lag(seat) > back) {
                let before = last.input::<G>(seat).unwrap_or(G::Input::unpack(0));
                inputs.set(seat, state.predict(seat, before));
            }
            state.step(&mut Step::new(self.frame - back as u32, &inputs, self.assets));
            guesses.push((self.reached.index - back as u32, inputs));
            last = inputs;
        }
        (state, guesses)
    }
}
