//! A leased address beside the fixed one, with a made-up server.

mod port;

use embassy_net::Runner;
use embassy_net::udp::{PacketMetadata, UdpSocket};
use embassy_time::{Duration, MockDriver};
use port::Port;
use smoltcp::phy::ChecksumCapabilities;
use smoltcp::wire::{
    DhcpPacket, EthernetFrame, IpProtocol, Ipv4Packet, Ipv4Repr, UdpPacket, UdpRepr,
};
use std::net::{Ipv4Addr, SocketAddrV4};
use std::pin::pin;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::task::{Context, Poll, Waker};
use tickstep::{Cabinet, Destination};
use tickstep_hal::{Dhcp, EmbassyLink, Ethernet, LanAddress, Lease, Link, LinkStorage};

const FIXED: LanAddress = LanAddress::new(3, Cabinet::new(1));
const SERVICE: u16 = LanAddress::PORT + 1;
const SERVER: Ipv4Addr = Ipv4Addr::new(192, 168, 7, 1);
const LEASED: Ipv4Addr = Ipv4Addr::new(192, 168, 7, 50);
const NEIGHBOUR_MAC: [u8; 6] = [2, 1, 1, 1, 1, 1];

fn at(ip: impl Into<Ipv4Addr>, port: u16) -> SocketAddrV4 {
    SocketAddrV4::new(ip.into(), port)
}

fn frame(from: SocketAddrV4, to: SocketAddrV4, payload: &[u8]) -> Vec<u8> {
    let mut frame =
        [&FIXED.mac()[..], &NEIGHBOUR_MAC, &[8, 0], &vec![0; 28 + payload.len()]].concat();
    let (src_addr, dst_addr, checks) = (*from.ip(), *to.ip(), ChecksumCapabilities::default());
    let (mut ip, payload_len) = (Ipv4Packet::new_unchecked(&mut frame[14..]), 8 + payload.len());
    Ipv4Repr { src_addr, dst_addr, next_header: IpProtocol::Udp, payload_len, hop_limit: 9 }
        .emit(&mut ip, &checks);
    UdpRepr { src_port: from.port(), dst_port: to.port() }.emit(
        &mut UdpPacket::new_unchecked(ip.payload_mut()),
        &src_addr.into(),
        &dst_addr.into(),
        payload.len(),
        |room| room.copy_from_slice(payload),
        &checks,
    );
    frame
}

/// The sender and the payload, if it is UDP.
fn open(frame: &[u8]) -> Option<(SocketAddrV4, Vec<u8>)> {
    let ip = Ipv4Packet::new_checked(EthernetFrame::new_checked(frame).ok()?.payload()).ok()?;
    let udp = UdpPacket::new_checked(ip.payload()).ok()?;
    assert!(
        ip.verify_checksum() && udp.verify_checksum(&ip.src_addr().into(), &ip.dst_addr().into())
    );
    Some((at(ip.src_addr(), udp.src_port()), udp.payload().to_vec()))
}

/// What a server at `from` says to a request: `address`, for ten seconds.
fn grant(request: &[u8], from: Ipv4Addr, address: Ipv4Addr, router: [u8; 4]) -> Option<Vec<u8>> {
    let (_, request) = open(request).filter(|(sender, _)| sender.port() == 68)?;
    let packet = DhcpPacket::new_checked(&request[..]).unwrap();
    let option = |kind| packet.options().find(|it| it.kind == kind).unwrap().data.to_vec();
    assert_eq!(option(12), b"tickstep-3-1");
    let (mut answer, kind) = (request[..240].to_vec(), if option(53) == [1] { 2 } else { 5 });
    answer[0] = 2;
    answer[16..20].copy_from_slice(&address.octets());
    answer.extend([53, 1, kind, 1, 4, 255, 255, 255, 0, 51, 4, 0, 0, 0, 10]);
    answer.extend([&[54, 4][..], &SERVER.octets(), &[3, 4], &router, &[255]].concat());
    Some(frame(at(from, 67), at(address, 68), &answer))
}

struct Board {
    port: Port,
    link: EmbassyLink<'static>,
    runner: Runner<'static, Ethernet<Dhcp<Port>>>,
    service: UdpSocket<'static>,
    lease: Lease,
    /// The tests share one clock.
    _turn: MutexGuard<'static, ()>,
}

impl Board {
    fn new() -> Self {
        static CLOCK: Mutex<()> = Mutex::new(());
        let _turn = CLOCK.lock().unwrap_or_else(PoisonError::into_inner);
        let port = Port { mac: FIXED.mac(), ..Port::default() };
        let (driver, lease) = Dhcp::new(port.clone(), FIXED, Box::leak(Box::default()));
        let storage: &mut LinkStorage = Box::leak(Box::default());
        let (link, runner) = EmbassyLink::new(driver, FIXED, storage);
        let (notes, bytes) = (|| vec![PacketMetadata::EMPTY; 4].leak(), || vec![0; 512].leak());
        let mut service = UdpSocket::new(link.stack(), notes(), bytes(), notes(), bytes());
        service.bind(SERVICE).unwrap();
        Self { port, link, runner, service, lease, _turn }
    }

    fn leased() -> Self {
        let mut board = Self::new();
        board.lease.request();
        board.spend(1, |request| grant(request, SERVER, LEASED, SERVER.octets()));
        assert_eq!(board.lease.address(), Some(LEASED));
        board
    }

    fn run(&mut self, frames: impl IntoIterator<Item = Vec<u8>>) -> Vec<Vec<u8>> {
        self.port.incoming.borrow_mut().extend(frames);
        let _ = pin!(self.runner.run()).poll(&mut Context::from_waker(Waker::noop()));
        self.port.outgoing.take().into()
    }

    /// Lets time pass, in which `server` answers and the match goes out from the fixed address.
    fn spend(&mut self, seconds: u32, server: impl Fn(&[u8]) -> Option<Vec<u8>>) {
        let mut answers = Vec::new();
        for _ in 0..10 * seconds {
            MockDriver::get().advance(Duration::from_millis(100));
            self.link.send(Destination::Cabinet(Cabinet::new(0)), b"input");
            let sent = self.run(answers);
            let input = (at(FIXED.ip(), LanAddress::PORT), b"input".to_vec());
            assert!(sent.iter().filter_map(|frame| open(frame)).any(|it| it == input));
            answers = sent.iter().filter_map(|frame| server(frame)).collect();
        }
    }

    /// Has the service socket echo what `frame` brings, and returns where the echo comes from.
    fn echo(&mut self, frame: Vec<u8>) -> Option<Ipv4Addr> {
        self.run([frame]);
        let (mut buffer, cx) = ([0; 64], &mut Context::from_waker(Waker::noop()));
        let Poll::Ready(Ok((length, from))) = self.service.poll_recv_from(&mut buffer, cx) else {
            return None;
        };
        assert!(self.service.poll_send_to(&buffer[..length], from.endpoint, cx).is_ready());
        let echo = self.run([]).pop().unwrap();
        assert_eq!(echo[..6], NEIGHBOUR_MAC);
        open(&echo).map(|(from, _)| *from.ip())
    }

    fn call(&mut self, from: [u8; 4], to: impl Into<Ipv4Addr>) -> Option<Ipv4Addr> {
        self.echo(frame(at(from, 5000), at(to, SERVICE), b"status"))
    }
}

fn arp(operation: u8, sender: Ipv4Addr, target: Ipv4Addr) -> Vec<u8> {
    let kinds = [8, 6, 0, 1, 8, 0, 6, 4, 0, operation];
    let (sender, target) = (sender.octets(), target.octets());
    [&FIXED.mac()[..], &NEIGHBOUR_MAC, &kinds, &NEIGHBOUR_MAC, &sender, &[0; 6], &target].concat()
}

#[test]
fn nothing_is_sent_until_a_lease_is_requested() {
    let mut board = Board::new();
    board.spend(5, |frame| grant(frame, SERVER, LEASED, SERVER.octets()).map(|_| panic!()));
    assert_eq!(board.lease.address(), None);
}

#[test]
fn a_caller_is_answered_from_the_address_that_it_called() {
    let (mut board, pc, far) = (Board::leased(), [192, 168, 7, 9], [172, 16, 0, 9]);
    for (from, to, answerer) in [
        (pc, LEASED, Some(LEASED)),
        (pc, FIXED.ip(), Some(FIXED.ip())),
        (pc, Ipv4Addr::BROADCAST, Some(LEASED)),
        (pc, [192, 168, 7, 255].into(), Some(LEASED)),
        (far, LEASED, Some(LEASED)),
        (pc, [192, 168, 7, 51].into(), None),
        ([10, 84, 3, 1], FIXED.broadcast(), Some(FIXED.ip())),
        ([10, 84, 3, 1], LEASED, None),
    ] {
        assert_eq!(board.call(from, to), answerer, "from {from:?} to {to}");
    }
    for ip in [LEASED, FIXED.ip()] {
        let replies = board.run([arp(1, pc.into(), ip)]);
        assert_eq!((replies.len(), &replies[0][28..32]), (1, &ip.octets()[..]));
    }
}

#[test]
fn a_lease_is_renewed_runs_out_without_a_server_and_comes_back_with_one() {
    let mut board = Board::leased();
    let server = |frame: &[u8]| match frame[12..14] {
        [8, 6] => Some(arp(2, SERVER, LEASED)),
        _ => grant(frame, SERVER, LEASED, SERVER.octets()),
    };
    for _ in 0..25 {
        board.spend(1, server);
        assert_eq!(board.lease.address(), Some(LEASED));
    }
    board.spend(12, |_| None);
    assert_eq!((board.lease.address(), board.call([192, 168, 7, 9], LEASED)), (None, None));
    board.spend(4, server);
    assert_eq!(board.call([192, 168, 7, 9], LEASED), Some(LEASED));
}

#[test]
fn a_cable_that_is_plugged_in_again_brings_a_new_lease_at_once() {
    let (mut board, other) = (Board::leased(), Ipv4Addr::new(192, 168, 7, 60));
    board.port.unplugged.set(true);
    board.run([]);
    assert_eq!(board.lease.address(), None);
    board.port.unplugged.set(false);
    board.spend(1, |frame| grant(frame, SERVER, other, SERVER.octets()));
    assert_eq!(board.lease.address(), Some(other));
}

#[test]
fn a_server_that_talks_nonsense_does_not_disturb_the_match() {
    let (nobody, far) = (Ipv4Addr::UNSPECIFIED, Ipv4Addr::new(172, 16, 0, 1));
    for (from, address, router, is_used) in [
        (nobody, LEASED, [0; 4], false),
        (far, LEASED, [0; 4], true),
        (far, LEASED, [255; 4], true),
        (far, LEASED, [224, 0, 0, 1], true),
        (SERVER, Ipv4Addr::BROADCAST, [0; 4], false),
        (SERVER, Ipv4Addr::new(10, 84, 3, 1), [0; 4], false),
    ] {
        let mut board = Board::new();
        board.lease.request();
        board.spend(1, |frame| grant(frame, from, address, router));
        assert_eq!(board.lease.address().is_some(), is_used, "{address} from {from}");
        board.spend(15, |frame| grant(frame, from, address, router));
    }
}

#[test]
fn a_frame_that_is_cut_or_damaged_is_not_mended_on_its_way_in() {
    let mut board = Board::leased();
    let good = frame(at([192, 168, 7, 9], 5000), at(LEASED, SERVICE), b"status");
    for place in 14..good.len() {
        let mut damaged = good.clone();
        damaged[place] ^= 0x10;
        assert_eq!((board.echo(good[..place].to_vec()), board.echo(damaged)), (None, None));
    }
    assert_eq!(board.echo(good), Some(LEASED));
}
