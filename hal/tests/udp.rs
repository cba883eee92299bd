//! The std adapter, between sockets on loopback.

use std::time::Duration;

use futures_lite::future::block_on;
use tickstep::{Cabinet, Destination, MAX_DATAGRAM};
use tickstep_hal::{AsyncLink, Clock, Link, UdpLink};

const PATIENCE: Duration = Duration::from_secs(10);

/// A sender, and the cabinets in its table.
fn links<const N: usize>() -> (UdpLink, [UdpLink; N]) {
    let bind = || UdpLink::bind("127.0.0.1:0").unwrap();
    let (mut sender, peers) = (bind(), std::array::from_fn(|_| bind()));
    for (number, peer) in (0..).zip(&peers) {
        sender.set_address(Cabinet::new(number), peer.local_addr().unwrap());
    }
    (sender, peers)
}

fn next(link: &mut UdpLink) -> Vec<u8> {
    let deadline = link.now() + PATIENCE;
    let mut buffer = [0; MAX_DATAGRAM];
    loop {
        block_on(link.wait(deadline));
        assert!(link.now() < deadline, "no datagram ended the wait");
        if let Some(length) = link.receive(&mut buffer) {
            return buffer[..length].to_vec();
        }
    }
}

#[test]
fn datagrams_follow_the_table() {
    let (mut sender, [mut first, mut second]) = links();
    sender.send(Destination::Cabinet(Cabinet::new(9)), b"nobody");
    sender.send(Destination::Cabinet(Cabinet::new(1)), b"second");
    sender.send(Destination::Everyone, b"all");
    assert_eq!(next(&mut first), b"all");
    assert_eq!(next(&mut second), b"second");
    assert_eq!(next(&mut second), b"all");
}

#[test]
fn a_closed_port_does_not_hold_up_the_others() {
    let (mut sender, [dead, mut live]) = links();
    drop(dead);
    for n in 0..30 {
        sender.send(Destination::Everyone, &[n]);
        assert_eq!(next(&mut live), [n]);
    }
}

#[test]
fn a_quiet_link_waits_for_the_deadline() {
    let (mut link, []) = links();
    let deadline = link.now() + Duration::from_millis(20);
    block_on(link.wait(deadline));
    assert!(link.now() >= deadline);
    assert_eq!(link.receive(&mut [0; 8]), None);
}
