//! A port of the emulated switch that leads to UDP on loopback, and nowhere else.
//!
//! Each cabinet that is heard on the switch gets the two ports that a desktop cabinet with its
//! number would have. The bridge sends only to tools and desktop cabinets that have sent to it.

use crate::cabinet::Places;
use etherparse::{NetSlice, PacketBuilder, SlicedPacket, TransportSlice};
use rustix::event::{PollFd, PollFlags};
use std::collections::HashSet;
use std::io;
use std::net::{Ipv4Addr, SocketAddr, UdpSocket};
use tickstep::{Cabinet, CabinetSet};
use tickstep_cabinet::SERVICE_PORT;
use tickstep_hal::LanAddress;

/// The bridge's port of the switch.
pub(super) const PORT: Cabinet = Cabinet::new(15);
/// The host number under which service tools appear, each with its own UDP port.
const TOOLS: u8 = 100;
const MAC: [u8; 6] = [0x02, 0, 0, 0, 0, TOOLS];
const DATAGRAMS_PER_TURN: usize = 16;

/// A cabinet's presence on loopback.
struct Door {
    address: LanAddress,
    mac: [u8; 6],
    /// Several, while they are given the same number.
    boards: CabinetSet,
    game: UdpSocket,
    service: UdpSocket,
}

pub(super) struct Bridge {
    places: Places,
    doors: Vec<Door>,
    desktops: CabinetSet,
    tools: HashSet<u16>,
}

impl Bridge {
    pub(super) fn new(port: u16) -> Self {
        let (desktops, tools) = Default::default();
        Self { places: Places::local(port), doors: Vec::new(), desktops, tools }
    }

    pub(super) fn interests(&self) -> impl Iterator<Item = PollFd<'_>> {
        let sockets = self.doors.iter().flat_map(|door| [&door.game, &door.service]);
        sockets.map(|socket| PollFd::new(socket, PollFlags::IN))
    }

    /// Passes on a frame that `board` sent. Fails if its number's ports are taken.
    pub(super) fn give_frame(&mut self, board: Cabinet, frame: &[u8]) -> io::Result<()> {
        let Ok(SlicedPacket {
            net: Some(NetSlice::Ipv4(ip)),
            transport: Some(TransportSlice::Udp(udp)),
            ..
        }) = SlicedPacket::from_ethernet(frame)
        else {
            return Ok(());
        };
        let ([10, 84, group, host @ 1..=8], [.., to]) =
            (ip.header().source(), ip.header().destination())
        else {
            return Ok(());
        };
        let mac = frame.as_chunks().0[1];
        let door = self.door(board, LanAddress::new(group, Cabinet::new(host - 1)), mac)?;
        let door = &self.doors[door];
        // Failures to send are loss.
        if to == TOOLS && self.tools.contains(&udp.destination_port()) {
            door.service.send_to(udp.payload(), (Ipv4Addr::LOCALHOST, udp.destination_port())).ok();
        }
        for desktop in self.desktops.iter().filter(|it| [it.number() + 1, u8::MAX].contains(&to)) {
            // A roll call goes from one service port to another.
            let (socket, to) = match udp.destination_port() {
                SERVICE_PORT => (&door.service, self.places.service(desktop)),
                _ => (&door.game, self.places.game(desktop)),
            };
            socket.send_to(udp.payload(), to).ok();
        }
        Ok(())
    }

    /// Finds or opens the door of `address`, and closes that of the board's earlier number.
    fn door(&mut self, board: Cabinet, address: LanAddress, mac: [u8; 6]) -> io::Result<usize> {
        let cabinet = address.cabinet();
        self.doors.retain_mut(|door| {
            if door.address.cabinet() != cabinet {
                door.boards = door.boards.without(board);
            }
            !door.boards.is_empty()
        });
        if let Some(index) = self.doors.iter().position(|door| door.address.cabinet() == cabinet) {
            let door = &mut self.doors[index];
            (door.address, door.mac, door.boards) = (address, mac, door.boards.with(board));
            return Ok(index);
        }
        let (game, service) =
            (listen(self.places.game(cabinet))?, listen(self.places.service(cabinet))?);
        self.desktops = self.desktops.without(cabinet);
        self.doors.push(Door {
            address,
            mac,
            boards: CabinetSet::EMPTY.with(board),
            game,
            service,
        });
        Ok(self.doors.len() - 1)
    }

    pub(super) fn take_frames(&mut self, mut forward: impl FnMut(&[u8])) {
        let mut buffer = [0; 1400];
        for door in &self.doors {
            for _ in 0..DATAGRAMS_PER_TURN {
                let Ok((length, from)) = door.game.recv_from(&mut buffer) else { break };
                let mut numbers = CabinetSet::from_bits(0xff).iter();
                if let Some(desktop) = numbers.find(|&it| self.places.game(it) == from) {
                    self.desktops = self.desktops.with(desktop);
                    let ports = (LanAddress::PORT, LanAddress::PORT);
                    forward(&door.frame(desktop.number() + 1, ports, &buffer[..length]));
                }
            }
            for _ in 0..DATAGRAMS_PER_TURN {
                let Ok((length, from)) = door.service.recv_from(&mut buffer) else { break };
                if from.ip() == Ipv4Addr::LOCALHOST {
                    self.tools.insert(from.port());
                    forward(&door.frame(TOOLS, (from.port(), SERVICE_PORT), &buffer[..length]));
                }
            }
        }
    }
}

impl Door {
    /// A frame for this cabinet, from `host` of its group.
    fn frame(&self, host: u8, (from, to): (u16, u16), payload: &[u8]) -> Vec<u8> {
        let (own, mut frame) = (self.address.ip().octets(), Vec::new());
        let headers =
            PacketBuilder::ethernet2(MAC, self.mac).ipv4([own[0], own[1], own[2], host], own, 1);
        headers.udp(from, to).write(&mut frame, payload).expect("a short datagram fits a frame");
        // Ethernet's shortest frame.
        frame.resize(frame.len().max(60), 0);
        frame
    }
}

fn listen(address: SocketAddr) -> io::Result<UdpSocket> {
    let socket = UdpSocket::bind(address).map_err(|error| {
        io::Error::other(format!("cannot listen at {address} ({error}); choose another --port"))
    })?;
    socket.set_nonblocking(true)?;
    Ok(socket)
}
