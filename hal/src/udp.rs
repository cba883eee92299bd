//! The link of a desktop cabinet, over the operating system's UDP.

extern crate std;

use std::io;
use std::net::{SocketAddr, ToSocketAddrs, UdpSocket};

use async_io::{Async, Timer};
use futures_lite::future;
use tickstep::{Cabinet, Destination, Instant};

use crate::{AsyncLink, Clock, Link};

/// A UDP socket and a table of where each cabinet listens. Its clock starts when it is bound.
///
/// [`AsyncLink::wait`] works under any executor, down to a plain `block_on`.
#[derive(Debug)]
pub struct UdpLink {
    socket: Async<UdpSocket>,
    addresses: [Option<SocketAddr>; Cabinet::COUNT],
    origin: std::time::Instant,
}

impl UdpLink {
    /// Listens on `local`, with an empty table.
    pub fn bind(local: impl ToSocketAddrs) -> io::Result<Self> {
        Ok(Self {
            socket: Async::new(UdpSocket::bind(local)?)?,
            addresses: [None; Cabinet::COUNT],
            origin: std::time::Instant::now(),
        })
    }

    /// Where it listens, which tells the port after binding to port 0.
    pub fn local_addr(&self) -> io::Result<SocketAddr> {
        self.socket.get_ref().local_addr()
    }

    /// Notes where `cabinet` listens. [`Destination::Everyone`] is all the cabinets noted here,
    /// and datagrams for any other are dropped.
    pub fn set_address(&mut self, cabinet: Cabinet, address: SocketAddr) {
        self.addresses[cabinet.index()] = Some(address);
    }
}

impl Link for UdpLink {
    fn send(&mut self, to: Destination, datagram: &[u8]) {
        let addresses = match to {
            Destination::Cabinet(cabinet) => &self.addresses[cabinet.index()..=cabinet.index()],
            Destination::Everyone => &self.addresses[..],
        };
        for address in addresses.iter().flatten() {
            // A full buffer or a missing route is loss, which the session repairs or reports.
            let _ = self.socket.get_ref().send_to(datagram, address);
        }
    }

    fn receive(&mut self, buffer: &mut [u8]) -> Option<usize> {
        // Windows reports each datagram sent to a closed port as an error here. Reading past
        // those keeps dead peers from delaying live ones.
        for _ in 0..2 * Cabinet::COUNT {
            match self.socket.get_ref().recv_from(buffer) {
                Ok((length, _)) => return Some(length),
                Err(error) if error.kind() == io::ErrorKind::WouldBlock => break,
                Err(_) => {}
            }
        }
        None
    }
}

impl Clock for UdpLink {
    fn now(&self) -> Instant {
        Instant::default() + self.origin.elapsed()
    }
}

impl AsyncLink for UdpLink {
    async fn wait(&mut self, deadline: Instant) {
        let timer = Timer::after(deadline.since(self.now()));
        let arrival = async {
            // Without readiness reports the deadline still ends the wait.
            if self.socket.readable().await.is_err() {
                future::pending().await
            }
        };
        future::or(arrival, async {
            timer.await;
        })
        .await;
    }
}
