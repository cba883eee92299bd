//! The service port of a board that runs embassy-net.

use crate::{SERVICE_PORT, ServicePort};
use core::net::SocketAddr;
use core::task::{Context, Poll, Waker};
use embassy_net::udp::{PacketMetadata, UdpSocket};
use tickstep_hal::EmbassyLink;

/// All the answers to a roll call come at once, and calls of others may come with them.
const REQUESTS: usize = 12;
const REPLIES: usize = 8;

/// The memory of an [`EmbassyService`], about 7 KiB. It can be a `static`.
pub struct ServiceStorage {
    requests: [PacketMetadata; REQUESTS],
    request_bytes: [u8; 1024],
    replies: [PacketMetadata; REPLIES],
    /// A burst of four, and what the ring wastes where it wraps.
    reply_bytes: [u8; 5 * 1100],
}

impl ServiceStorage {
    /// Empty storage.
    pub const fn new() -> Self {
        Self {
            requests: [PacketMetadata::EMPTY; _],
            request_bytes: [0; _],
            replies: [PacketMetadata::EMPTY; _],
            reply_bytes: [0; _],
        }
    }
}

impl Default for ServiceStorage {
    fn default() -> Self {
        Self::new()
    }
}

/// A [`ServicePort`] on the network stack of an [`EmbassyLink`].
pub struct EmbassyService<'a>(UdpSocket<'a>);

impl<'a> EmbassyService<'a> {
    /// Takes one of the stack's spare sockets.
    ///
    /// # Panics
    /// If there is none left.
    pub fn new(link: &EmbassyLink<'a>, storage: &'a mut ServiceStorage) -> Self {
        let ServiceStorage { requests, request_bytes, replies, reply_bytes } = storage;
        let mut socket =
            UdpSocket::new(link.stack(), requests, request_bytes, replies, reply_bytes);
        let bound = socket.bind(SERVICE_PORT);
        assert!(bound.is_ok(), "a new socket takes any port");
        Self(socket)
    }
}

impl ServicePort for EmbassyService<'_> {
    fn receive(&mut self, buffer: &mut [u8]) -> Option<(usize, SocketAddr)> {
        // Receiving wakes the network stack, even if there is nothing.
        if !self.0.may_recv() {
            return None;
        }
        match self.0.poll_recv_from(buffer, &mut Context::from_waker(Waker::noop())) {
            Poll::Ready(Ok((length, from))) => {
                Some((length, SocketAddr::new(from.endpoint.addr.into(), from.endpoint.port)))
            }
            _ => None,
        }
    }

    fn send(&mut self, to: SocketAddr, datagram: &[u8]) {
        if let SocketAddr::V4(to) = to {
            // A full queue is loss, and the requester asks again.
            let to = (*to.ip(), to.port());
            let _ = self.0.poll_send_to(datagram, to, &mut Context::from_waker(Waker::noop()));
        }
    }
}
