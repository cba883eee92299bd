//! The serial link, over a port in memory.

mod port;

use port::Port;
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::RngSeed;
use tickstep::{Destination, MAX_DATAGRAM};
use tickstep_hal::{Link, SerialLink};

type Bytes = Vec<u8>;

fn send(link: &mut SerialLink<Port>, datagram: &[u8]) {
    link.send(Destination::Everyone, datagram);
}

/// What goes onto the line for each of these, without the opening delimiter.
fn frames(datagrams: &[Bytes]) -> Vec<Bytes> {
    let mut link = SerialLink::new(Port::new());
    link.may_receive();
    let frame = |datagram: &Bytes| {
        link.port_mut().written.clear();
        send(&mut link, datagram);
        link.port().written.clone()
    };
    datagrams.iter().map(frame).collect()
}

/// What a new link makes of `line`, which arrives `chunk` bytes at a time.
fn received(line: &[u8], chunk: usize) -> Vec<Bytes> {
    let (mut link, mut datagrams) = (SerialLink::new(Port::new()), Vec::new());
    let mut buffer = [0; MAX_DATAGRAM];
    for piece in line.chunks(chunk) {
        link.port_mut().incoming.extend(piece);
        while link.may_receive() {
            datagrams.extend(link.receive(&mut buffer).map(|length| buffer[..length].to_vec()));
        }
    }
    datagrams
}

fn is_subsequence(part: &[Bytes], whole: &[Bytes]) -> bool {
    let mut whole = whole.iter();
    part.iter().all(|wanted| whole.any(|datagram| datagram == wanted))
}

fn datagram() -> impl Strategy<Value = Bytes> {
    let often_zero = prop_oneof![Just(0), any::<u8>()];
    prop_oneof![6 => vec(often_zero, 1..40), 1 => vec(1..=u8::MAX, 250..=MAX_DATAGRAM)]
}

fn datagrams() -> impl Strategy<Value = Vec<Bytes>> {
    vec(datagram(), 2..20)
}

fn chunk() -> impl Strategy<Value = usize> {
    prop_oneof![1..20_usize, 20..2000_usize]
}

#[derive(Clone, Debug)]
enum Damage {
    Flip(u8),
    Lose,
    Insert(Bytes),
}

fn damage() -> impl Strategy<Value = Option<(Index, Damage)>> {
    let noise = vec(any::<u8>(), 1..30).prop_map(Damage::Insert);
    let kind = prop_oneof![(1..=u8::MAX).prop_map(Damage::Flip), Just(Damage::Lose), noise];
    proptest::option::weighted(0.3, (any::<Index>(), kind))
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 64,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn datagrams_arrive_however_the_bytes_are_cut(sent in datagrams(), chunk in chunk()) {
        prop_assert_eq!(received(&frames(&sent).concat(), chunk), sent);
    }

    #[test]
    fn noise_and_lost_bytes_cost_only_the_frames_that_they_touch(
        plan in vec((datagram(), damage()), 2..20),
        chunk in chunk(),
    ) {
        let (sent, damages): (Vec<_>, Vec<_>) = plan.into_iter().unzip();
        let (mut line, mut untouched) = (Vec::new(), Vec::new());
        for ((mut frame, damage), datagram) in frames(&sent).into_iter().zip(damages).zip(sent) {
            match damage.map(|(at, damage)| (at.index(frame.len()), damage)) {
                Some((at, Damage::Flip(bits))) => frame[at] ^= bits,
                Some((at, Damage::Lose)) => drop(frame.remove(at)),
                Some((at, Damage::Insert(noise))) => drop(frame.splice(at..at, noise)),
                // The delimiter before a frame is needed as much as its own.
                None if line.last().is_none_or(|&byte| byte == 0) => untouched.push(datagram),
                None => {}
            }
            line.extend(frame);
        }
        prop_assert!(is_subsequence(&untouched, &received(&line, chunk)));
    }

    #[test]
    fn a_cable_plugged_in_halfway_costs_one_frame(
        sent in datagrams(),
        missed in any::<Index>(),
        chunk in chunk(),
    ) {
        let frames = frames(&sent);
        let got = received(&frames.concat()[missed.index(frames[0].len())..], chunk);
        prop_assert!(got.ends_with(&sent[1..]) && got.len() <= sent.len());
    }

    #[test]
    fn a_sender_that_reboots_halfway_loses_nothing_after_that(
        sent in datagrams(),
        cut in any::<Index>(),
    ) {
        let mut port = Port::new();
        port.written = frames(&sent).swap_remove(0);
        port.written.truncate(cut.index(port.written.len()));
        let mut rebooted = SerialLink::new(port);
        send(&mut rebooted, &sent[1]);
        prop_assert_eq!(received(&rebooted.port().written, 64).pop(), Some(sent[1].clone()));
    }

    #[test]
    fn overlong_garbage_is_skipped_to_its_end(
        garbage in vec(1..=u8::MAX, 516..2000),
        sent in datagrams(),
        chunk in chunk(),
    ) {
        // The first frame is the garbage's tail, however sound it looks.
        let line = [garbage, frames(&sent).concat()].concat();
        prop_assert_eq!(received(&line, chunk), &sent[1..]);
    }

    #[test]
    fn a_slow_or_failing_port_gets_whole_frames_in_order(
        steps in vec((datagram(), 0..40_usize, proptest::bool::weighted(0.1)), 1..80),
        chunk in 1..20_usize,
    ) {
        let mut link = SerialLink::new(Port { chunk, ..Port::new() });
        let (mut sent, mut into_empty_queue) = (Vec::new(), Vec::new());
        for (datagram, room, failing) in steps {
            (link.port_mut().room, link.port_mut().failing) = (room, failing);
            if !link.is_sending() {
                into_empty_queue.push(datagram.clone());
            }
            send(&mut link, &datagram);
            sent.push(datagram);
        }
        let before = link.port().written.len();
        (link.port_mut().room, link.port_mut().failing) = (usize::MAX, false);
        link.receive(&mut []);
        let line = &link.port().written;
        prop_assert!(!link.is_sending() && line.len() - before <= 517);
        let got = received(line, 64);
        prop_assert_eq!(&line[1..], frames(&got).concat());
        prop_assert!(is_subsequence(&got, &sent) && is_subsequence(&into_empty_queue, &got));
    }
}

#[test]
fn the_bytes_on_the_line_stay_as_they_are() {
    let mut link = SerialLink::new(Port::new());
    send(&mut link, &[7, 0, 8, 9]);
    send(&mut link, &[0]);
    assert_eq!(link.port().written, [0, 2, 7, 3, 8, 9, 0, 1, 1, 0]);
}

#[test]
fn every_length_fits_a_new_queue_and_a_short_one_costs_two_bytes() {
    for (length, byte) in (1..=MAX_DATAGRAM).flat_map(|length| [(length, 0), (length, 0xff)]) {
        let mut link = SerialLink::new(Port { room: 0, ..Port::new() });
        send(&mut link, &vec![byte; length]);
        link.port_mut().room = usize::MAX;
        link.may_receive();
        let frame = &link.port().written[1..];
        assert_eq!(received(frame, 100), [vec![byte; length]]);
        assert!(frame.len() <= length + if length <= 254 { 2 } else { 4 }, "{length}");
    }
}

#[test]
fn a_full_queue_drops_the_newest_and_takes_more_once_it_has_room() {
    let mut link = SerialLink::new(Port { room: 0, ..Port::new() });
    (0..40).for_each(|number| send(&mut link, &[number; 15]));
    link.port_mut().room = 17;
    send(&mut link, &[40; 15]);
    link.port_mut().room = usize::MAX;
    link.may_receive();
    let wanted: Vec<_> = (0..30).chain([40]).map(|number| vec![number; 15]).collect();
    assert_eq!(received(&link.port().written, 64), wanted);
}

#[test]
fn what_is_empty_or_too_long_is_left_out() {
    assert!(frames(&[vec![], vec![1; MAX_DATAGRAM + 1]]).concat().is_empty());
    let incoming = frames(&[vec![1; 9], vec![2; 8]]).concat().into();
    let (mut link, mut buffer) = (SerialLink::new(Port { incoming, ..Port::new() }), [0; 8]);
    assert_eq!((link.receive(&mut buffer), buffer), (Some(8), [2; 8]));
}

#[test]
fn a_flood_is_read_a_little_at_a_time() {
    for byte in [0, 0x55] {
        let mut link = SerialLink::new(Port { incoming: vec![byte; 10_000].into(), ..Port::new() });
        assert_eq!(link.receive(&mut [0; MAX_DATAGRAM]), None);
        assert!((8_000..10_000).contains(&link.port().incoming.len()));
    }
}

#[test]
fn a_port_that_fails_or_has_ended_is_tried_again() {
    for (failing, chunk) in [(true, 1), (false, 0)] {
        let incoming = frames(&[vec![5; 3]]).concat().into();
        let mut link = SerialLink::new(Port { incoming, failing, chunk, ..Port::new() });
        send(&mut link, &[6; 3]);
        assert_eq!(link.receive(&mut [0; 8]), None);
        (link.port_mut().failing, link.port_mut().chunk) = (false, 1);
        assert_eq!(link.receive(&mut [0; 8]), Some(3));
        assert_eq!(received(&link.port().written, 64), [[6; 3]]);
    }
}
