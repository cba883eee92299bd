//! The link of a board, over embassy-net and any Ethernet driver for it.

mod ethernet;
mod neighbours;
mod polled;

use core::future::poll_fn;
use core::pin::Pin;
use core::task::{Context, Poll, Waker};

use embassy_net::driver::Driver;
use embassy_net::udp::{PacketMetadata, UdpSocket};
use embassy_net::{Config, Ipv4Cidr, Runner, Stack, StackResources, StaticConfigV4};
use embassy_time::Timer;
use tickstep::{Cabinet, Destination, Instant, MAX_DATAGRAM};

use crate::{AsyncLink, Clock, LanAddress, Link};
pub use ethernet::Ethernet;
pub use polled::PolledLink;

/// Datagrams queued in each direction: two for every other cabinet, and a broadcast or two.
const BURST: usize = 2 * Cabinet::COUNT;
/// The link's socket, and two for the application.
const SOCKETS: usize = 3;

/// The memory of an [`EmbassyLink`] and its network stack. It can be a `static`.
///
/// Each direction queues 32 datagrams of `BYTES` in all. The default holds 32 of the longest.
pub struct LinkStorage<const BYTES: usize = { BURST * MAX_DATAGRAM }> {
    stack: StackResources<SOCKETS>,
    incoming: Queue<BYTES>,
    outgoing: Queue<BYTES>,
}

struct Queue<const BYTES: usize> {
    datagrams: [PacketMetadata; BURST],
    bytes: [u8; BYTES],
}

impl<const BYTES: usize> Queue<BYTES> {
    const EMPTY: Self = Self { datagrams: [PacketMetadata::EMPTY; BURST], bytes: [0; BYTES] };
}

impl<const BYTES: usize> LinkStorage<BYTES> {
    /// Empty storage.
    pub const fn new() -> Self {
        const { assert!(BYTES >= MAX_DATAGRAM, "the queues must hold the longest datagram") };
        Self { stack: StackResources::new(), incoming: Queue::EMPTY, outgoing: Queue::EMPTY }
    }
}

impl<const BYTES: usize> Default for LinkStorage<BYTES> {
    fn default() -> Self {
        Self::new()
    }
}

/// UDP between the cabinets of a group, at their [`LanAddress`]es. Its clock is embassy-time's.
pub struct EmbassyLink<'a> {
    stack: Stack<'a>,
    socket: UdpSocket<'a>,
    address: LanAddress,
}

impl<'a> EmbassyLink<'a> {
    /// Starts a network stack on `driver`. Datagrams move only while the returned runner is run,
    /// in a task of its own or by a [`PolledLink`]. The stack answers ping.
    ///
    /// # Panics
    /// If `driver` is not an Ethernet driver.
    pub fn new<D: Driver, const BYTES: usize>(
        driver: D,
        address: LanAddress,
        storage: &'a mut LinkStorage<BYTES>,
    ) -> (Self, Runner<'a, Ethernet<D>>) {
        let LinkStorage { stack, incoming, outgoing } = storage;
        let config = Config::ipv4_static(StaticConfigV4 {
            address: Ipv4Cidr::new(address.ip(), 24),
            gateway: None,
            dns_servers: Default::default(),
        });
        // For UDP the seed only picks ephemeral ports, so it needs no entropy.
        let seed = address.ip().to_bits().into();
        let (stack, runner) = embassy_net::new(Ethernet::new(driver, address), config, stack, seed);
        let mut socket = UdpSocket::new(
            stack,
            &mut incoming.datagrams,
            &mut incoming.bytes,
            &mut outgoing.datagrams,
            &mut outgoing.bytes,
        );
        let bound = socket.bind(LanAddress::PORT);
        assert!(bound.is_ok(), "a new socket takes any port");
        (Self { stack, socket, address }, runner)
    }

    /// The network stack, which has room for two more sockets.
    pub fn stack(&self) -> Stack<'a> {
        self.stack
    }
}

impl Link for EmbassyLink<'_> {
    fn send(&mut self, to: Destination, datagram: &[u8]) {
        let ip = match to {
            Destination::Cabinet(cabinet) => LanAddress::new(self.address.group(), cabinet).ip(),
            Destination::Everyone => self.address.broadcast(),
        };
        // A full queue is loss, which the session repairs.
        let _ = self.socket.poll_send_to(datagram, (ip, LanAddress::PORT), &mut never_woken());
    }

    #[inline]
    fn may_receive(&mut self) -> bool {
        // Unlike receiving, this does not wake the runner.
        self.socket.may_recv()
    }

    fn receive(&mut self, buffer: &mut [u8]) -> Option<usize> {
        // Only the runner adds to the queue, so skipping oversized datagrams comes to an end.
        while self.may_receive() {
            if let Poll::Ready(Ok((length, _))) =
                self.socket.poll_recv_from(buffer, &mut never_woken())
            {
                return Some(length);
            }
        }
        None
    }
}

impl Clock for EmbassyLink<'_> {
    fn now(&self) -> Instant {
        Instant::from_micros(embassy_time::Instant::now().as_micros())
    }
}

impl AsyncLink for EmbassyLink<'_> {
    fn wait(&mut self, deadline: Instant) -> impl Future<Output = ()> {
        // A timer yields once even if it is overdue, so a late loop cannot starve the runner.
        let mut timer = timer_at(deadline);
        poll_fn(move |cx| match self.socket.poll_recv_ready(cx) {
            Poll::Ready(()) => Poll::Ready(()),
            Poll::Pending => Pin::new(&mut timer).poll(cx),
        })
    }
}

fn timer_at(deadline: Instant) -> Timer {
    // Rounded up to a whole tick: a loop woken just before its deadline would spin.
    let since_boot = embassy_time::Duration::try_from_micros(deadline.as_micros());
    let ticks = since_boot.map_or(u64::MAX, |since_boot| since_boot.as_ticks());
    Timer::at(embassy_time::Instant::from_ticks(ticks))
}

fn never_woken() -> Context<'static> {
    Context::from_waker(Waker::noop())
}
