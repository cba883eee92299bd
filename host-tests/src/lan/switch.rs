//! A learning Ethernet switch with a faulty network between its ports.

use std::collections::HashMap;

use tickstep::{Cabinet, CabinetSet, Instant};

use crate::link::{LinkModel, Network};

const ETHERNET_HEADER: usize = 14;
const UDP_HEADER: u16 = 8;

/// The UDP datagrams that a board sent, whether or not they arrived. A broadcast counts once.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Traffic {
    /// How many.
    pub packets: u64,
    /// Their payload.
    pub bytes: u64,
}

pub(crate) struct Switch {
    pub(crate) network: Network<Vec<u8>>,
    ports: HashMap<[u8; 6], Cabinet>,
    traffic: [Traffic; Cabinet::COUNT],
}

impl Switch {
    pub(crate) fn new(model: LinkModel, seed: u64) -> Self {
        Self {
            network: Network::new(model, seed),
            ports: HashMap::new(),
            traffic: Default::default(),
        }
    }

    pub(crate) fn traffic(&self, cabinet: Cabinet) -> Traffic {
        self.traffic[cabinet.index()]
    }

    /// Sends `frame` to the port where its destination was last seen, or else to all that are `up`.
    pub(crate) fn forward(&mut self, now: Instant, from: Cabinet, up: CabinetSet, frame: &[u8]) {
        let ([destination, source, ..], _) = frame.as_chunks::<6>() else { return };
        self.ports.insert(*source, from);
        if let Some(length) = udp_payload_length(frame) {
            self.traffic[from.index()].packets += 1;
            self.traffic[from.index()].bytes += u64::from(length);
        }
        let targets = self.ports.get(destination).map_or(up, |&port| CabinetSet::EMPTY.with(port));
        for to in targets.without(from).iter() {
            self.network.send(now, from, to, frame.to_vec());
        }
    }
}

fn udp_payload_length(frame: &[u8]) -> Option<u16> {
    const IPV4: [u8; 2] = [0x08, 0x00];
    const UDP: u8 = 17;
    let (header, packet) = frame.split_at_checked(ETHERNET_HEADER)?;
    if !header.ends_with(&IPV4) || *packet.get(9)? != UDP {
        return None;
    }
    let datagram = packet.get(4 * usize::from(packet[0] & 0xf)..)?;
    u16::from_be_bytes(*datagram.get(4..)?.first_chunk()?).checked_sub(UDP_HEADER)
}

#[cfg(test)]
mod tests {
    use super::*;

    const UP: CabinetSet = CabinetSet::from_bits(0b1111);

    /// A frame with three bytes of UDP payload, padded to Ethernet's minimum.
    fn frame(from: u8, to: u8) -> Vec<u8> {
        let mut frame = [[to; 6], [from; 6]].concat();
        frame.resize(60, 0);
        (frame[12], frame[14], frame[23], frame[39]) = (0x08, 0x45, 17, 11);
        frame
    }

    fn reached(switch: &mut Switch, from: u8, frame: &[u8]) -> Vec<u8> {
        let now = Instant::default();
        switch.forward(now, Cabinet::new(from), UP, frame);
        std::iter::from_fn(|| switch.network.pop_due(now)).map(|d| d.to.number()).collect()
    }

    #[test]
    fn frames_are_flooded_until_their_destination_has_spoken() {
        let mut switch = Switch::new(LinkModel::default(), 1);
        assert_eq!(reached(&mut switch, 0, &frame(0, 2)), [1, 2, 3]);
        assert_eq!(reached(&mut switch, 2, &frame(2, 0xff)), [0, 1, 3]);
        assert_eq!(reached(&mut switch, 0, &frame(0, 2)), [2]);
    }

    #[test]
    fn only_udp_payload_is_counted() {
        let mut switch = Switch::new(LinkModel::default(), 1);
        let (udp, mut icmp) = (frame(0, 0xff), frame(0, 0xff));
        icmp[23] = 1;
        reached(&mut switch, 0, &udp);
        reached(&mut switch, 0, &icmp);
        for length in 0..40 {
            reached(&mut switch, 0, &udp[..length]);
        }
        assert_eq!(switch.traffic(Cabinet::new(0)), Traffic { packets: 1, bytes: 3 });
    }
}
