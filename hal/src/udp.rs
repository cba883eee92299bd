//! The link of a desktop cabinet, over the operating system's UDP.

extern crate std;

use std::io;
use std::net::{SocketAddr, ToSocketAddrs, UdpSocket};
use std::time::Duration;

use async_io::{Async, Timer};
use futures_lite::future;
use tickstep::{Cabinet, Destination, Instant};

use crate::{AsyncLink, Clock, Link};

/// A UDP socket and a table of where each cabinet listens. Its clock starts when it is bound.
///
/// [`AsyncLink::wait`] works under any executor, down to a plain `block_on`. On Windows it holds
/// its thread for a millisecond at a time.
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

    /// A wait for Windows, where one on a socket ends only at a tick of the system's clock, every
    /// 15.6 ms. `thread::sleep` has a finer timer there, so this looks for a datagram between naps.
    async fn doze(&self, deadline: Instant) {
        const NAP: Duration = Duration::from_millis(1);
        // Any other error is for `receive` to take away.
        let is_quiet = || {
            let peeked = self.socket.get_ref().peek_from(&mut [0]);
            peeked.is_err_and(|error| error.kind() == io::ErrorKind::WouldBlock)
        };
        while self.now() < deadline && is_quiet() {
            std::thread::sleep(deadline.since(self.now()).min(NAP));
            future::yield_now().await;
        }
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
        if cfg!(windows) {
            return self.doze(deadline).await;
        }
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_doze_ends_at_its_deadline_or_at_a_datagram_which_it_leaves() {
        let mut link = UdpLink::bind("127.0.0.1:0").unwrap();
        let soon = link.now() + Duration::from_millis(5);
        future::block_on(link.doze(soon));
        assert!(link.now() >= soon);

        link.set_address(Cabinet::new(0), link.local_addr().unwrap());
        link.send(Destination::Everyone, b"wake");
        let late = link.now() + Duration::from_secs(10);
        future::block_on(link.doze(late));
        assert!(link.now() < late);
        assert_eq!(link.receive(&mut [0; 8]), Some(4));
    }
}
