//! Input delay: fixed, changed, automatic, and different for two seats.

use crate::games::Mixer;
use crate::refusals::turn;
use crate::*;
use tickstep::*;
use tickstep_host::sim::{Simulation, Watcher};

#[test]
fn delay_can_change_in_mid_match() {
    for mode in ["rollback", "delay"] {
        let cabinets = play(&format!(
            "--mode {mode} --delay 5 {LINK_C}; 2 delay 0 20; 4 delay 0 5; 6 delay 1 9"
        ));
        assert_uneventful(&cabinets);
        assert_eq!([cabinets[0].delay, cabinets[1].delay], [5, 9]);
    }
}

/// Each delay that cabinet 0 had, in turn.
#[derive(Default)]
struct Delays(Vec<u8>);

impl Watcher<Mixer> for Delays {
    fn polled(&mut self, _: Instant, session: &Session<'_, Mixer>) {
        let delay = session.delay(Seat::new(0));
        if session.cabinet().number() == 0
            && session.state().is_some()
            && self.0.last() != Some(&delay)
        {
            self.0.push(delay);
        }
    }
}

#[test]
fn automatic_delay_follows_the_link_without_flapping() {
    let scenario = scenario(&format!(
        "--mode delay --seconds 420 {LINK_C}; 120 link 300 10 5; 240 link 10 1 0"
    ));
    let (mut simulation, mut delays) = (Simulation::new(&scenario).unwrap(), Delays::default());
    simulation.run_until(seconds(120.0), &mut delays).unwrap();
    assert!(
        delays.0.len() <= 3 && delays.0.iter().all(|delay| (5..=7).contains(delay)),
        "{:?}",
        delays.0
    );
    simulation.run_until(seconds(135.0), &mut delays).unwrap();
    assert!((11..=14).contains(delays.0.last().unwrap()), "{:?}", delays.0);
    let outcome = simulation.finish(&mut delays).unwrap();
    assert!(outcome.ok && stalled_percent(&outcome.cabinets[0]) < 1.0, "{outcome}");
    assert!(outcome.cabinets[0].delay <= 2, "{:?}", delays.0);
    let turns = delays.0.windows(3).filter(|d| (d[0] < d[1]) != (d[1] < d[2])).count();
    assert!(turns <= 3, "{:?}", delays.0);
}

/// Presses the number of the frame that is due, and checks how much later each press counts.
struct Stopwatch {
    delays: [u32; 3],
    confirmed: u32,
}

impl Frontend<Mixer> for Stopwatch {
    fn input(&mut self, prompt: &Prompt<'_, Mixer>) -> Option<u16> {
        Some((prompt.frame.number() - self.delays[prompt.seat.index()]) as u16)
    }

    fn confirmed(&mut self, confirmed: &Confirmed<'_, Mixer>) {
        self.confirmed += 1;
        for (seat, delay) in (0..).map(Seat::new).zip(self.delays) {
            assert_eq!(
                confirmed.inputs.packed(seat),
                Some(self.confirmed.saturating_sub(delay).max(1))
            );
        }
    }
}

#[test]
fn two_seats_of_one_cabinet_can_have_different_delays() {
    let config = |number| Config::new(Cabinet::new(number), Layout::new(&[2, 1]).unwrap(), 1);
    let (mut first, mut second) = (Storage::<Mixer, 3>::new(), Storage::<Mixer, 3>::new());
    let (mut a, mut b) = (
        Session::new(&mut first, &config(0)).unwrap(),
        Session::new(&mut second, &config(1)).unwrap(),
    );
    a.set_delay(SeatSet::from_bits(0b01), Delay::Frames(1)).unwrap();
    a.set_delay(SeatSet::from_bits(0b10), Delay::Frames(5)).unwrap();
    assert_eq!(a.set_delay(SeatSet::from_bits(0b100), Delay::Auto), Err(ConfigError::NotLocal));
    let [mut on_a, mut on_b] = [(); 2].map(|()| Stopwatch { delays: [1, 5, 0], confirmed: 0 });
    for millis in 0..5000 {
        let now = Instant::from_micros(millis * 1000);
        turn(now, (&mut a, &mut on_a), (&mut b, &mut on_b));
        turn(now, (&mut b, &mut on_b), (&mut a, &mut on_a));
    }
    assert!(on_a.confirmed > 290 && on_b.confirmed > 290);
}

#[test]
fn a_lone_cabinet_plays_for_24_hours_at_the_exact_rate() {
    let mut storage = Storage::<Mixer>::new();
    let mut session = Session::new(&mut storage, &refusals::config(0)).unwrap();
    let mut now = Instant::default();
    while now.as_micros() < (24 * 3600 + 3) * 1_000_000 {
        session.advance(now, &mut |_| 1);
        while session.poll_transmit(&mut [0; MAX_DATAGRAM]).is_some() {}
        now = session.deadline();
    }
    assert!(
        session.confirmed().0.number().abs_diff(24 * 3600 * 60) <= 1,
        "{:?}",
        session.confirmed()
    );
    assert_eq!((session.status(), session.stats().stalled_ticks), (Status::Playing, 0));
}
