//! The embassy-net adapter with the real stack, over a driver made of two queues.

mod port;

use std::pin::pin;
use std::task::{Context, Waker};

use embassy_net::Runner;
use embassy_net::udp::{PacketMetadata, UdpSocket};
use embassy_time::{Duration, MockDriver};
use port::Port;
use tickstep::{Cabinet, Destination, MAX_DATAGRAM};
use tickstep_hal::{EmbassyLink, Ethernet, LanAddress, Link, LinkStorage};

struct Board {
    port: Port,
    link: EmbassyLink<'static>,
    runner: Runner<'static, Ethernet<Port>>,
}

impl Board {
    fn new(group: u8, number: u8) -> Self {
        let address = LanAddress::new(group, Cabinet::new(number));
        Self::with_mac(address, address.mac())
    }

    fn with_mac(address: LanAddress, mac: [u8; 6]) -> Self {
        let port = Port { mac, ..Port::default() };
        let storage: &mut LinkStorage = Box::leak(Box::default());
        let (link, runner) = EmbassyLink::new(port.clone(), address, storage);
        Self { port, link, runner }
    }

    /// Polls the stack once, and returns the frames that it sent.
    fn run(&mut self) -> Vec<Vec<u8>> {
        let _ = pin!(self.runner.run()).poll(&mut Context::from_waker(Waker::noop()));
        self.port.outgoing.take().into()
    }

    /// Hands it those of `frames` that pass its MAC filter, and returns the datagrams in them.
    fn hear(&mut self, frames: &[Vec<u8>]) -> Vec<Vec<u8>> {
        let passes = |frame: &&Vec<u8>| frame[..6] == self.port.mac || frame[..6] == [0xff; 6];
        self.port.incoming.borrow_mut().extend(frames.iter().filter(passes).cloned());
        self.run();
        let mut buffer = [0; MAX_DATAGRAM];
        std::iter::from_fn(|| self.link.receive(&mut buffer).map(|n| buffer[..n].to_vec()))
            .collect()
    }

    fn say(&mut self, to: Destination, datagram: &[u8]) -> Vec<Vec<u8>> {
        self.link.send(to, datagram);
        self.run()
    }
}

fn to(number: u8) -> Destination {
    Destination::Cabinet(Cabinet::new(number))
}

#[test]
fn peers_that_are_off_or_long_dead_hold_up_nothing() {
    let (mut sender, mut live) = (Board::new(0, 0), Board::new(0, 15));
    sender.hear(&Board::new(0, 1).say(Destination::Everyone, b"last words"));
    for _ in 0..2 {
        (1..16).for_each(|number| sender.link.send(to(number), &[number]));
        assert_eq!(live.hear(&sender.run()), [[15]]);
        MockDriver::get().advance(Duration::from_secs(61));
    }
}

#[test]
fn a_full_group_is_reached_by_unicast_whatever_else_is_on_the_switch() {
    let mut hub = Board::new(0, 0);
    let mut peers: Vec<_> = (1..16).map(|number| Board::new(0, number)).collect();
    let mut strangers: Vec<_> = (0..16).map(|number| Board::new(1, number)).collect();
    let hellos = peers.iter_mut().chain(&mut strangers);
    let hellos: Vec<_> = hellos.flat_map(|board| board.say(Destination::Everyone, b"hi")).collect();
    assert_eq!(hub.hear(&hellos).len(), peers.len());
    for (number, peer) in (1..).zip(&mut peers) {
        let frames = hub.say(to(number), &[number]);
        assert_eq!(frames[0][..6], peer.port.mac);
        assert_eq!(peer.hear(&frames), [[number]]);
    }
}

#[test]
fn a_replaced_board_is_reachable_from_its_first_datagram() {
    let mut survivor = Board::new(0, 0);
    survivor.hear(&Board::new(0, 1).say(Destination::Everyone, b"old"));
    let mut spare = Board::with_mac(LanAddress::new(0, Cabinet::new(1)), [2, 9, 9, 9, 9, 9]);
    assert_eq!(survivor.hear(&spare.say(Destination::Everyone, b"new")), [b"new"]);
    assert_eq!(spare.hear(&survivor.say(to(1), b"welcome")), [b"welcome"]);
}

#[test]
fn a_burst_of_the_longest_datagrams_fits_and_the_excess_is_dropped() {
    let (mut sender, mut receiver) = (Board::new(0, 0), Board::new(0, 1));
    let burst: Vec<_> = (0..40).map(|n| vec![n; MAX_DATAGRAM]).collect();
    receiver.hear(&sender.say(to(1), b"leaves the rings at an odd offset"));
    burst.iter().for_each(|datagram| sender.link.send(to(1), datagram));
    assert_eq!(receiver.hear(&sender.run()), burst[..32]);
}

#[test]
fn oversized_datagrams_and_cut_frames_are_skipped() {
    let (mut sender, mut receiver) = (Board::new(0, 0), Board::new(0, 1));
    let mut frames = sender.say(to(1), &[0; MAX_DATAGRAM + 1]);
    let good = sender.say(to(1), b"good").remove(0);
    frames.extend((6..=good.len()).map(|length| good[..length].to_vec()));
    assert_eq!(receiver.hear(&frames), [b"good"]);
}

#[test]
fn arp_requests_for_its_own_address_are_answered() {
    let mut board = Board::new(3, 4);
    let (pc_mac, pc_ip) = ([2, 1, 1, 1, 1, 1], [10, 84, 3, 200]);
    let arp = |operation| [8, 6, 0, 1, 8, 0, 6, 4, 0, operation];
    for host in [6, 5, 4] {
        let request =
            [&[0xff; 6][..], &pc_mac, &arp(1), &pc_mac, &pc_ip, &[0; 6], &[10, 84, 3, host]];
        board.port.incoming.borrow_mut().push_back(request.concat());
    }
    let mac = [2, 0, 10, 84, 3, 5];
    let reply = [&pc_mac[..], &mac, &arp(2), &mac, &[10, 84, 3, 5], &pc_mac, &pc_ip].concat();
    assert_eq!(board.run(), [reply]);
}

#[test]
fn a_second_socket_reaches_a_host_that_is_no_cabinet_of_the_group() {
    let (mut board, mut guest) = (Board::new(0, 0), Board::new(1, 0));
    board.hear(&guest.say(Destination::Everyone, b"hi"));
    let (mut incoming, mut outgoing) = ([PacketMetadata::EMPTY], [PacketMetadata::EMPTY]);
    let (mut rx, mut tx) = ([0; 16], [0; 16]);
    let mut service =
        UdpSocket::new(board.link.stack(), &mut incoming, &mut rx, &mut outgoing, &mut tx);
    service.bind(LanAddress::PORT + 1).unwrap();
    let endpoint = (LanAddress::new(1, Cabinet::new(0)).ip(), LanAddress::PORT);
    futures_lite::future::block_on(service.send_to(b"status", endpoint)).unwrap();
    let frames = board.run();
    assert_eq!(frames[0][..6], guest.port.mac);
    assert_eq!(guest.hear(&frames), [b"status"]);
}

#[test]
fn ping_is_answered() {
    let mut board = Board::new(3, 4);
    let (pc_mac, pc_ip, ip) = ([2, 1, 1, 1, 1, 1], [10, 84, 3, 200], [10, 84, 3, 5]);
    let header = [0x45, 0, 0, 28, 0, 0, 0, 0, 64, 1, 0x5f, 0x6d];
    let echo = [8, 0, 0xf7, 0xfc, 0, 1, 0, 2];
    let request = [&board.port.mac[..], &pc_mac, &[8, 0], &header, &pc_ip, &ip, &echo].concat();
    board.port.incoming.borrow_mut().push_back(request);
    let replies = board.run();
    assert_eq!(replies[0][..6], pc_mac);
    assert_eq!(replies[0][26..], [&ip[..], &pc_ip, &[0, 0, 0xff, 0xfc, 0, 1, 0, 2]].concat());
}
