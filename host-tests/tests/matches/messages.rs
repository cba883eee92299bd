//! Agreed messages.

use crate::hall::{Hall, Inspector, pressed};
use serde::{Deserialize, Serialize};
use tickstep::math::Rng;
use tickstep::message::{Delivery, Inbox, Outbox, Ticket};
use tickstep::recording::{Recorder, Replay};
use tickstep::*;

/// Each message is an effect, and leaves its trace in the state.
#[derive(Clone, Default, Serialize, Deserialize)]
struct Chat {
    inbox: Inbox,
    trace: u32,
}

/// A message's sender, its first byte and its digest.
type Heard = (Seat, u8, Digest);

impl Game for Chat {
    type Input = u8;
    type Effect = Heard;
    const ID: GameId = GameId::new("chat", 1);
    const MESSAGES: bool = true;

    fn start(_: &Start<'_>) -> Self {
        Self::default()
    }

    fn step(&mut self, step: &mut Step<'_, Self>) {
        for (seat, message) in self.inbox.receive(step) {
            self.trace = Digest::of(&(self.trace, step.frame(), seat, message)).bits();
            step.emit((seat, message[0], Digest::of_bytes(message)));
        }
    }
}

#[derive(Default)]
struct Chatter {
    outbox: Outbox,
    sent: Vec<Vec<u8>>,
    fates: Vec<Delivery>,
    heard: Vec<(Frame, Heard)>,
    heard_before_loading: usize,
    tape: Option<(Recorder<Chat>, Vec<u8>)>,
}

impl Chatter {
    /// The first byte counts the messages.
    fn say(&mut self, rng: &mut Rng) {
        let rest = (0..rng.below(64)).map(|_| rng.next_u32() as u8);
        let message = Vec::from_iter([self.sent.len() as u8].into_iter().chain(rest));
        if self.outbox.send(&message).is_ok() {
            self.sent.push(message);
        }
    }
}

impl Frontend<Chat> for Chatter {
    fn input(&mut self, prompt: &Prompt<'_, Chat>) -> Option<u8> {
        Some(pressed(prompt.seat, prompt.frame))
    }

    fn outbox(&mut self) -> Option<&mut Outbox> {
        Some(&mut self.outbox)
    }

    fn delivery(&mut self, ticket: Ticket, delivery: Delivery) {
        assert_eq!(ticket.number() as usize, self.fates.len());
        self.fates.push(delivery);
    }

    fn effect(&mut self, frame: Frame, heard: Heard, stage: Stage) {
        // A state that is loaded may be an earlier one, whose frames then run again.
        let is_rerun = self.heard[..self.heard_before_loading].contains(&(frame, heard));
        self.heard.extend((stage == Stage::Confirmed && !is_rerun).then_some((frame, heard)));
    }

    fn event(&mut self, event: Event) {
        assert!(!matches!(event, Event::Desync(_)));
    }

    fn loaded(&mut self, it: &Loaded<'_, Chat>) {
        self.heard_before_loading = self.heard.len();
        let mut file = Vec::new();
        let sink = &mut |bytes: &[u8]| file.extend(bytes);
        let mut recorder = Recorder::new(sink, &[], &[]).unwrap();
        recorder.loaded(sink, it.frame, it.checksum, it.state, it.start).unwrap();
        self.tape = Some((recorder, file));
    }

    fn confirmed(&mut self, it: &Confirmed<'_, Chat>) {
        let (recorder, file) = self.tape.as_mut().unwrap();
        let sink = &mut |bytes: &[u8]| file.extend(bytes);
        recorder.confirmed(sink, it.frame, &it.inputs, it.checksum, it.state).unwrap();
    }
}

impl Inspector<Chat> for Chatter {}

/// Three cabinets talk over a lossy link for 12 s, with faults or without.
fn talk(seed: u64, with_faults: bool) -> Vec<Chatter> {
    let (mut hall, mut rng) = (Hall::<Chat, Chatter>::new(3), Rng::new(seed));
    (hall.loss_percent, hall.one_way_ms) = (rng.below(20), rng.below(60).into());
    hall.boot::<8>(0);
    hall.boot::<2>(1);
    hall.boot::<0>(2);
    for _ in 0..80 {
        let number = rng.below(3) as u8;
        let booth = hall.booth(number);
        let seats = booth.session.layout().seats(Cabinet::new(number));
        match rng.below(12) {
            0 if with_faults => booth.plugged = !booth.plugged,
            1 if with_faults => booth.session.restart(&mut booth.frontend),
            2 => booth.session.set_delay(seats, Delay::Frames(3 + rng.below(4) as u8)).unwrap(),
            _ => booth.frontend.say(&mut rng),
        }
        hall.run(rng.below(300).into());
    }
    (0..3).for_each(|number| hall.booth(number).plugged = true);
    hall.run(15_000);
    let mut booths = Vec::from_iter(hall.booths.into_iter().flatten());
    for booth in &mut booths {
        assert!(
            booth.frontend.outbox.is_empty() && booth.session.players().len() == 3,
            "seed {seed}"
        );
        let (recorder, mut file) = booth.frontend.tape.take().unwrap();
        recorder.finish(&mut |bytes: &[u8]| file.extend(bytes)).unwrap();
        let mut replay = Replay::<Chat, _>::open(&file[..], &[]).unwrap();
        while replay.advance().unwrap().is_some() {}
        assert_eq!((replay.frame(), replay.checksum()), booth.session.confirmed());
    }
    booths.into_iter().map(|booth| booth.frontend).collect()
}

#[test]
fn every_message_arrives_on_the_same_frame_everywhere() {
    for seed in 0..10 {
        let all = talk(seed, false);
        assert_eq!(all[0].heard.len(), all.iter().map(|it| it.sent.len()).sum::<usize>());
        assert!(all.iter().all(|it| it.heard == all[0].heard && it.sent.len() > 5), "seed {seed}");
    }
}

#[test]
fn through_drops_and_joins_none_comes_twice_or_out_of_order_and_the_sender_knows_its_fate() {
    let mut lost = 0;
    for seed in 0..60 {
        let all = talk(seed, true);
        for (seat, sender) in (0..).map(Seat::new).zip(&all) {
            let from_it = |hearer: &Chatter| {
                let heard = hearer.heard.iter().filter(|(_, (from, ..))| *from == seat);
                Vec::from_iter(heard.map(|&(frame, (_, number, digest))| {
                    assert_eq!(digest, Digest::of_bytes(&sender.sent[usize::from(number)]));
                    (number, Delivery::Confirmed(frame))
                }))
            };
            assert!(all.iter().all(|it| from_it(it).is_sorted_by(|a, b| a.0 < b.0)), "seed {seed}");
            let fates = (0..).zip(sender.fates.iter().copied());
            let confirmed = Vec::from_iter(fates.filter(|(_, fate)| *fate != Delivery::Lost));
            // A lost one may have reached the others, and is then heard by a sender that follows them.
            let mut heard = from_it(sender);
            heard.retain(|&(number, _)| sender.fates[usize::from(number)] != Delivery::Lost);
            assert_eq!(heard, confirmed, "seed {seed}");
            lost += sender.sent.len() - confirmed.len();
        }
    }
    assert!(lost > 5, "{lost}");
}

#[derive(Clone, Serialize, Deserialize)]
struct Mute<const MESSAGES: bool>;

impl<const MESSAGES: bool> Game for Mute<MESSAGES> {
    type Input = u8;
    type Effect = ();
    const ID: GameId = GameId::new("mute", 1);
    const MESSAGES: bool = MESSAGES;

    fn start(_: &Start<'_>) -> Self {
        Self
    }

    fn step(&mut self, _: &mut Step<'_, Self>) {}
}

impl<const MESSAGES: bool> crate::hall::Spoilable for Mute<MESSAGES> {
    fn spoil(&mut self) {}
}

#[test]
fn with_none_waiting_they_cost_no_byte() {
    fn bytes<const MESSAGES: bool>() -> u64 {
        let mut hall = Hall::<Mute<MESSAGES>>::new(2);
        hall.loss_percent = 5;
        (0..2).for_each(|number| _ = hall.boot::<8>(number));
        hall.run(5000);
        assert!(hall.booth(0).session.frame().number() > 250);
        hall.booth(0).session.stats().bytes_sent
    }
    assert_eq!(bytes::<true>(), bytes::<false>());
}
