//! What carries a desktop's match. It is one type, so that the cabinet is compiled once.

use super::serial::{Device, Port};
use std::time::Duration;
use tickstep::{Destination, Instant};
use tickstep_hal::{AsyncLink, Clock, Link, SerialLink, UdpLink};

/// While frames are queued, the port is offered more this often.
const REFILL: Duration = Duration::from_millis(1);

pub(super) enum MatchLink<'a> {
    Udp(Box<UdpLink>),
    Serial(Box<SerialLink<Port<'a>>>),
}

impl<'a> MatchLink<'a> {
    pub fn udp(link: UdpLink) -> Self {
        Self::Udp(Box::new(link))
    }

    pub fn serial(device: &'a Device) -> Self {
        Self::Serial(Box::new(SerialLink::new(Port::new(device))))
    }

    fn inner(&mut self) -> &mut dyn Link {
        match self {
            Self::Udp(link) => &mut **link,
            Self::Serial(link) => &mut **link,
        }
    }
}

impl Link for MatchLink<'_> {
    fn send(&mut self, to: Destination, datagram: &[u8]) {
        self.inner().send(to, datagram);
    }

    fn receive(&mut self, buffer: &mut [u8]) -> Option<usize> {
        self.inner().receive(buffer)
    }

    fn may_receive(&mut self) -> bool {
        self.inner().may_receive()
    }
}

impl Clock for MatchLink<'_> {
    fn now(&self) -> Instant {
        match self {
            Self::Udp(link) => link.now(),
            Self::Serial(link) => link.port().now(),
        }
    }
}

impl AsyncLink for MatchLink<'_> {
    async fn wait(&mut self, deadline: Instant) {
        match self {
            Self::Udp(link) => link.wait(deadline).await,
            // This holds the thread, on which nothing but the cabinet runs.
            Self::Serial(link) => {
                if !link.may_receive() {
                    let left = deadline.since(link.port().now());
                    let longest = if link.is_sending() { left.min(REFILL) } else { left };
                    link.port_mut().await_bytes(longest);
                }
            }
        }
    }
}
