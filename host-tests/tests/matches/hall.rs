//! Plain sessions on a made-up network, for tests that need what the rig does not offer: a game
//! that is not playable, memory that is not lent, or a look between any two calls.

use std::collections::VecDeque;
use tickstep::*;

const STEP: u64 = 4000;

/// What one cabinet has been told. It presses a pattern that depends on seat and frame alone.
#[derive(Default)]
pub struct Diarist {
    pub events: Vec<Event>,
    pub flip_at: Option<Frame>,
}

pub fn pressed(seat: Seat, frame: Frame) -> u8 {
    (frame.number() / (3 + u32::from(seat.number())) * 37) as u8
}

/// A game whose state a test can spoil.
pub trait Spoilable: Game<Input = u8> {
    fn spoil(&mut self);
}

impl<G: Spoilable> Frontend<G> for Diarist {
    fn input(&mut self, prompt: &Prompt<'_, G>) -> Option<u8> {
        Some(pressed(prompt.seat, prompt.frame))
    }

    fn event(&mut self, event: Event) {
        self.events.push(event);
    }

    fn after_step(&mut self, frame: Frame, state: &mut G) {
        if self.flip_at == Some(frame) {
            state.spoil();
        }
    }
}

/// A frontend that may want to look at its session after every call.
pub trait Inspector<G: Game>: Frontend<G> + Default {
    fn inspect(&mut self, _: &Session<'_, G>, _: Instant) {}
}

impl<G: Spoilable> Inspector<G> for Diarist {}

pub struct Booth<G: Game, F> {
    pub session: Session<'static, G>,
    pub frontend: F,
    pub plugged: bool,
}

pub struct Hall<G: Game, F = Diarist> {
    pub booths: Vec<Option<Booth<G, F>>>,
    pub one_way_ms: u64,
    pub loss_percent: u32,
    /// Longer datagrams are lost.
    pub longest: usize,
    now: u64,
    in_flight: VecDeque<(u64, usize, Vec<u8>)>,
    rng: math::Rng,
}

fn leak<T>(value: T) -> &'static mut T {
    Box::leak(Box::new(value))
}

impl<G: Game, F: Inspector<G>> Hall<G, F> {
    pub fn new(cabinets: usize) -> Self {
        let booths = (0..cabinets).map(|_| None).collect();
        let (in_flight, rng) = (VecDeque::new(), math::Rng::new(1));
        Self {
            booths,
            one_way_ms: 10,
            loss_percent: 0,
            longest: MAX_DATAGRAM,
            now: 0,
            in_flight,
            rng,
        }
    }

    /// Switches a cabinet on with nothing lent. Without snapshots it is in delay mode.
    pub fn boot_bare<const SNAPSHOTS: usize>(&mut self, number: u8) -> &mut Session<'static, G> {
        let layout = Layout::uniform(self.booths.len() as u8, 1).unwrap();
        let mut config = Config::new(Cabinet::new(number), layout, self.rng.next_u32().into());
        config.on_desync = OnDesync::Recover;
        if SNAPSHOTS == 0 {
            (config.window, config.delay) = (0, Delay::Frames(3));
        }
        let session = Session::new(leak(Storage::<G, 3, SNAPSHOTS>::new()), &config).unwrap();
        let booth = Booth { session, frontend: F::default(), plugged: true };
        &mut self.booths[usize::from(number)].insert(booth).session
    }

    /// Likewise, with transfer and evidence.
    pub fn boot<const SNAPSHOTS: usize>(&mut self, number: u8) -> &mut Session<'static, G> {
        let session = self.boot_bare::<SNAPSHOTS>(number);
        session.lend_transfer(leak(Transfer::new(vec![0; transfer_bytes::<G>(3)]))).unwrap();
        session.lend_evidence(leak(Evidence::new(vec![0; evidence_bytes::<G>(3, 32)]))).unwrap();
        session
    }

    pub fn booth(&mut self, number: u8) -> &mut Booth<G, F> {
        self.booths[usize::from(number)].as_mut().unwrap()
    }

    /// Makes one call of a cabinet's session, if it is on.
    pub fn call(&mut self, number: usize, call: impl FnOnce(&mut Session<'static, G>, &mut F)) {
        if let Some(Booth { session, frontend, .. }) = &mut self.booths[number] {
            call(session, frontend);
            frontend.inspect(session, Instant::from_micros(self.now));
        }
    }

    /// Cabinets restart as soon as they see a senior match that they have the memory for.
    pub fn run(&mut self, millis: u64) {
        for _ in 0..millis * 1000 / STEP {
            self.now += STEP;
            let now = Instant::from_micros(self.now);
            while let Some((_, to, datagram)) = self.in_flight.pop_front_if(|it| it.0 <= self.now) {
                self.call(to, |session, frontend| {
                    session.handle_datagram(now, &datagram, frontend)
                });
            }
            for number in 0..self.booths.len() {
                self.call(number, |session, frontend| {
                    let failure = session.link(session.cabinet()).join_failure;
                    let able = failure != Some(JoinFailure::NoTransferMemory);
                    if able && session.other_match().is_some_and(|other| other.senior) {
                        session.restart(frontend);
                    }
                });
                self.call(number, |session, frontend| _ = session.advance(now, frontend));
                self.transmit(number);
            }
        }
    }

    fn transmit(&mut self, from: usize) {
        let plugged: Vec<_> =
            self.booths.iter().map(|it| it.as_ref().is_some_and(|it| it.plugged)).collect();
        let Some(booth) = &mut self.booths[from] else { return };
        while let Some((to, datagram)) = booth.session.poll_transmit(&mut [0; MAX_DATAGRAM]) {
            for other in (0..plugged.len()).filter(|&other| other != from && plugged[other]) {
                let meant =
                    [Destination::Everyone, Destination::Cabinet(Cabinet::new(other as u8))];
                let passes =
                    datagram.len() <= self.longest && !self.rng.chance(self.loss_percent, 100);
                if plugged[from] && meant.contains(&to) && passes {
                    self.in_flight.push_back((
                        self.now + self.one_way_ms * 1000,
                        other,
                        datagram.into(),
                    ));
                }
            }
        }
    }
}
