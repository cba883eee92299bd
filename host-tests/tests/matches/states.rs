//! States of every shape and size.

use crate::refusals::{Diary, config, turn};
use crate::*;
use serde::{Deserialize, Serialize};
use std::sync::Mutex;
use tickstep::*;

const RAM: usize = 40_000;
static ROM: [u8; 256] = [7; 256];

/// Shaped like a console emulator: much memory, a ROM, and a picture that is not state.
#[derive(Clone, Serialize, Deserialize)]
struct Console {
    ram: Array<u8, RAM>,
    counter: u32,
}

impl Game for Console {
    type Input = u8;
    type Effect = ();
    const ID: GameId = GameId::new("console", 1);
    const BLANK: Option<Self> = Some(Self { ram: Array([0; RAM]), counter: 0 });
    const MAX_STATE_BYTES: usize = RAM + 16;

    fn start(_: &Start<'_>) -> Self {
        unreachable!("a state with a blank is only ever restarted")
    }

    fn restart(&mut self, start: &Start<'_>) {
        self.ram.fill(start.seed() as u8);
        self.counter = 0;
    }

    fn copy_from(&mut self, other: &Self) {
        self.ram.copy_from_slice(&*other.ram);
        self.counter = other.counter;
    }

    fn step(&mut self, step: &mut Step<'_, Self>) {
        for (_, input) in step.inputs() {
            let opcode = step.assets()[usize::from(input)];
            self.counter = self.counter.wrapping_mul(31).wrapping_add(u32::from(opcode ^ input));
            self.ram[self.counter as usize % RAM] ^= input;
        }
        step.output(|pixels| pixels.copy_from_slice(&self.counter.to_le_bytes()));
    }
}

#[derive(Default)]
struct Screen {
    pixels: [u8; 4],
    pictures: u32,
    joined: bool,
}

impl Frontend<Console> for Screen {
    fn input(&mut self, prompt: &Prompt<'_, Console>) -> Option<u8> {
        Some(prompt.frame.number() as u8)
    }

    fn output(&mut self) -> Option<&mut [u8]> {
        self.pictures += 1;
        Some(&mut self.pixels)
    }

    fn event(&mut self, event: Event) {
        self.joined |= matches!(event, Event::Joined { .. });
    }
}

#[test]
fn an_emulator_plays_and_joins_on_a_stack_smaller_than_its_state() {
    static STORAGE: [Mutex<Storage<Console, 2, 2>>; 2] = [const { Mutex::new(Storage::new()) }; 2];
    let play = || {
        let mut storage = STORAGE.each_ref().map(|storage| storage.lock().unwrap());
        let mut transfers = [(); 2].map(|()| Transfer::new(vec![0; transfer_bytes::<Console>(2)]));
        let mut sessions = Vec::new();
        for ((number, storage), transfer) in (0..).zip(&mut storage).zip(&mut transfers) {
            let mut config = config(number);
            config.assets = &ROM;
            sessions.push(Session::new(storage, &config).unwrap());
            sessions[usize::from(number)].lend_transfer(transfer).unwrap();
        }
        let [a, b] = &mut sessions[..] else { unreachable!() };
        let (mut on_a, mut on_b) = (Screen::default(), Screen::default());
        for now in (0..600).map(|step| Instant::from_micros(step * 10_000)) {
            if now.as_micros() < 4_000_000 {
                a.advance(now, &mut on_a);
            } else {
                turn(now, (a, &mut on_a), (b, &mut on_b));
                turn(now, (b, &mut on_b), (a, &mut on_a));
            }
        }
        assert!(on_a.joined && on_b.joined && a.desync().is_none() && a.stats().rollbacks > 30);
        assert_eq!(on_a.pictures, a.frame().number(), "re-runs draw nothing");
        assert_eq!(on_a.pixels, a.state().unwrap().counter.to_le_bytes());
    };
    std::thread::Builder::new().stack_size(32 * 1024).spawn(play).unwrap().join().unwrap();
}

/// Has a long array, a `usize` and a list of changing length.
#[derive(Clone, Serialize, Deserialize)]
struct Swarmers {
    field: Array<u8, 4096>,
    entities: heapless::Vec<(usize, math::Fx), 64>,
}

impl Game for Swarmers {
    type Input = u16;
    type Effect = ();
    const ID: GameId = GameId::new("swarmers", 1);

    fn start(_: &Start<'_>) -> Self {
        Self { field: Array([0; 4096]), entities: heapless::Vec::new() }
    }

    fn step(&mut self, step: &mut Step<'_, Self>) {
        for (_, input) in step.inputs() {
            self.field[usize::from(input) % 4096] ^= 1;
            if self.entities.push((input.into(), math::Fx::from_bits(input.into()))).is_err() {
                self.entities.truncate(usize::from(input) % 64);
            }
        }
    }
}

impl Playable for Swarmers {
    fn input(controls: tickstep_hal::Controls) -> u16 {
        controls.bits()
    }

    fn draw<D: embedded_graphics::prelude::DrawTarget>(&self, _: &mut D) -> Result<(), D::Error> {
        Ok(())
    }
}

#[test]
fn long_arrays_and_lists_roll_back_and_travel() {
    assert_together(&play_as::<Swarmers>(&format!("--cabinets 3 {LINK_C}; 5 on 2")), &[0, 1, 2]);
}

#[test]
fn a_session_moves_to_another_thread_though_the_owner_of_its_buffer_cannot() {
    struct Local(Vec<u8>, std::marker::PhantomData<*const ()>);
    impl AsMut<[u8]> for Local {
        fn as_mut(&mut self) -> &mut [u8] {
            &mut self.0
        }
    }
    let mut storage = Storage::<Mixer>::new();
    let mut transfer =
        Transfer::new(Local(vec![0; transfer_bytes::<Mixer>(2)], Default::default()));
    let mut session = Session::new(&mut storage, &config(0)).unwrap();
    session.lend_transfer(&mut transfer).unwrap();
    let play = move || {
        (0..300).for_each(|_| _ = session.advance(session.deadline(), &mut Diary::default()));
        session.status()
    };
    assert_eq!(std::thread::scope(|scope| scope.spawn(play).join().unwrap()), Status::Playing);
}

#[test]
fn live_play_resumes_from_a_stored_state_and_others_join_it() {
    let stored = games::Mixer::start(&Start::new(9, [0; 8], SeatSet::from_bits(1), &[]));
    let (frame, checksum) = (Frame::new(5000), Checksum::from_bits(77));
    let (mut first, mut second) = (Storage::<Mixer>::new(), Storage::<Mixer>::new());
    let [mut sends, mut takes] = [(); 2].map(|()| Transfer::new([0; transfer_bytes::<Mixer>(2)]));
    let (mut a, mut b) = (
        Session::new(&mut first, &config(0)).unwrap(),
        Session::new(&mut second, &config(1)).unwrap(),
    );
    a.lend_transfer(&mut sends).and(b.lend_transfer(&mut takes)).unwrap();
    let (mut on_a, mut on_b) = (Diary::default(), Diary::default());
    a.resume(frame, checksum, &stored, &mut on_a);
    assert_eq!((a.confirmed(), a.state().unwrap().hash), ((frame, checksum), stored.hash));
    for now in (0..1000).map(|millis| Instant::from_micros(millis * 1000)) {
        turn(now, (&mut a, &mut on_a), (&mut b, &mut on_b));
        turn(now, (&mut b, &mut on_b), (&mut a, &mut on_a));
    }
    assert_eq!(on_a.0[0], Event::Started { frame: frame + 1 });
    assert_eq!((b.status(), b.players().len(), b.desync()), (Status::Playing, 2, None));
    assert!(b.confirmed().0.is_after(frame + 50));
}
