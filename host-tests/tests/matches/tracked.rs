//! A tracked state is undone where others are copied, and is like them in all else.

use crate::hall::{Hall, Inspector, pressed};
use serde::{Deserialize, Serialize};
use tickstep::tracked::{Tracked, Tracking};
use tickstep::*;

type Tiles<const UNDO_KIB: usize> = Tracked<u32, 4, UNDO_KIB>;

/// Each seat writes to up to two pages a frame.
#[derive(Clone, Serialize, Deserialize)]
struct Mosaic<const UNDO_KIB: usize = 3>(Tiles<UNDO_KIB>);

impl<const UNDO_KIB: usize> AsMut<Tiles<UNDO_KIB>> for Mosaic<UNDO_KIB> {
    fn as_mut(&mut self) -> &mut Tiles<UNDO_KIB> {
        &mut self.0
    }
}

impl<const UNDO_KIB: usize> Game for Mosaic<UNDO_KIB> {
    type Input = u8;
    type Effect = ();
    const ID: GameId = GameId::new("mosaic", 1);
    const TRACKING: Option<Tracking<Self>> = Some(Tracking::new());

    fn start(start: &Start<'_>) -> Self {
        Self(Tracked::new(start.seed() as u32))
    }

    fn step(&mut self, step: &mut Step<'_, Self>) {
        let Tracked { fields: hash, memory, .. } = &mut self.0;
        for (_, input) in step.inputs() {
            let at = *hash as usize % 4000;
            *hash = Digest::of(&(*hash, input, memory[at])).bits();
            memory[at..at + 30].fill(*hash as u8);
        }
    }
}

/// Runs a plain copy through the confirmed frames, and holds every state that it is shown to that.
#[derive(Default)]
struct Copyist<const UNDO_KIB: usize = 3> {
    copy: Option<Mosaic<UNDO_KIB>>,
    frames_unshown: u32,
    events: Vec<Event>,
    flip_at: Option<Frame>,
}

impl<const UNDO_KIB: usize> Frontend<Mosaic<UNDO_KIB>> for Copyist<UNDO_KIB> {
    fn input(&mut self, prompt: &Prompt<'_, Mosaic<UNDO_KIB>>) -> Option<u8> {
        Some(pressed(prompt.seat, prompt.frame))
    }

    fn loaded(&mut self, loaded: &Loaded<'_, Mosaic<UNDO_KIB>>) {
        (self.copy, self.frames_unshown, self.flip_at) = (Some(loaded.state.clone()), 0, None);
    }

    fn confirmed(&mut self, confirmed: &Confirmed<'_, Mosaic<UNDO_KIB>>) {
        let mut copy = self.copy.take().unwrap();
        copy.step(&mut Step::new(confirmed.frame, &confirmed.inputs, &[]));
        self.after_step(confirmed.frame, &mut copy);
        self.frames_unshown = confirmed.state.map_or(self.frames_unshown + 1, |_| 0);
        if UNDO_KIB > 0 {
            assert!(self.frames_unshown < 16 && confirmed.state.is_none_or(|it| it.0 == copy.0));
        }
        self.copy = Some(copy);
    }

    fn event(&mut self, event: Event) {
        self.events.push(event);
    }

    fn after_step(&mut self, frame: Frame, state: &mut Mosaic<UNDO_KIB>) {
        if self.flip_at == Some(frame) {
            state.0.memory[4090] ^= 1;
        }
    }
}

impl<const UNDO_KIB: usize> Inspector<Mosaic<UNDO_KIB>> for Copyist<UNDO_KIB> {}

#[test]
fn it_joins_is_diagnosed_to_the_byte_and_recovers() {
    let mut hall = Hall::<Mosaic, Copyist>::new(3);
    (hall.one_way_ms, hall.loss_percent) = (60, 5);
    hall.boot::<1>(0);
    hall.boot::<1>(1);
    hall.run(5000);
    hall.boot::<1>(2);
    hall.run(4000);
    let frame = hall.booth(1).session.frame() + 10;
    hall.booth(1).frontend.flip_at = Some(frame);
    hall.run(6000);
    for number in 0..3 {
        let session = &mut hall.booth(number).session;
        assert_eq!((session.status(), session.players().len()), (Status::Playing, 3));
        assert_eq!(session.desync().unwrap().frame, frame);
        let Stats { rollbacks, resimulated_frames, .. } = session.stats();
        assert!(rollbacks > 100 && resimulated_frames < 8 * rollbacks, "one slot would need more");
        let mut file = Vec::new();
        session.gathered().unwrap().write(&mut |bytes: &[u8]| file.extend(bytes), &[]).unwrap();
        let found = tickstep_host::diagnose::capture::<Mosaic>(&file, &[]).unwrap();
        let paths = Vec::from_iter(found.fields.iter().map(|field| &*field.path));
        assert_eq!((found.frame, found.cabinet), (frame, Some(Cabinet::new(1))));
        assert_eq!((paths, found.fields_frame), (vec!["memory[4090]"], Some(frame)));
    }
}

#[test]
fn a_rollback_over_too_many_writes_is_reported() {
    let mut hall = Hall::<Mosaic<0>, Copyist<0>>::new(2);
    hall.one_way_ms = 60;
    hall.boot_bare::<1>(0);
    hall.boot_bare::<1>(1);
    hall.run(2000);
    let events = &hall.booth(0).frontend.events;
    let failed = events.iter().position(|&event| event == Event::UndoFailed).unwrap();
    assert!(events[failed..].iter().any(|event| matches!(event, Event::Desync(_))));
}

#[test]
fn a_window_beyond_the_states_own_needs_copies() {
    let mut config = crate::refusals::config(0);
    config.window = 9;
    let refusal = Session::new(&mut Storage::<Mosaic, 2, 1>::new(), &config).err();
    assert_eq!(refusal, Some(ConfigError::Window { limit: 8 }));
    assert!(Session::new(&mut Storage::<Mosaic, 2, 2>::new(), &config).is_ok());
}

#[test]
fn synctest_finds_an_undo_that_is_too_small() {
    use proptest::prelude::any;
    use tickstep_host::synctest::{Check, Options, check};
    let mut options = Options::default();
    (options.cases, options.seats, options.depth) = (2, 3, 1);
    check::<Mosaic>(&options, &[], any::<u8>()).unwrap();
    options.seats = 8;
    let failure = check::<Mosaic>(&options, &[], any::<u8>()).unwrap_err();
    assert!(matches!(failure.check, Check::Undo(4..=8)), "{failure}");
}
