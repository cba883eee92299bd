//! The kernel's public types as the service protocol carries them. Those may gain fields and
//! variants; these may not.

use core::time::Duration;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use tickstep::{CabinetSet, Frame};

/// A type that travels as another.
pub(super) trait Wired: Copy {
    type Wire: Serialize + for<'de> Deserialize<'de>;

    fn to_wire(self) -> Self::Wire;
    fn from_wire(wire: Self::Wire) -> Self;
}

pub(super) fn serialize<T: Wired, S: Serializer>(value: &T, to: S) -> Result<S::Ok, S::Error> {
    value.to_wire().serialize(to)
}

pub(super) fn deserialize<'de, T: Wired, D: Deserializer<'de>>(from: D) -> Result<T, D::Error> {
    T::Wire::deserialize(from).map(T::from_wire)
}

/// Reads a last field, which an earlier release does not send.
pub(super) fn if_present<'de, T: Deserialize<'de> + Default, D: Deserializer<'de>>(
    from: D,
) -> Result<T, D::Error> {
    Ok(T::deserialize(from).unwrap_or_default())
}

/// Declares the wire form of an enum. A variant that is not listed travels as `$unknown`.
macro_rules! wired_enum {
    ($name:ident { $($variant:ident $(($field:ident: $type:ty))?),+ } else $unknown:expr) => {
        #[derive(Serialize, Deserialize)]
        pub(super) enum $name {
            $($variant $(($type))?),+
        }

        impl Wired for tickstep::$name {
            type Wire = $name;

            fn to_wire(self) -> $name {
                match self {
                    $(Self::$variant $(($field))? => $name::$variant $(($field))?,)+
                    _ => $unknown,
                }
            }

            fn from_wire(wire: $name) -> Self {
                match wire {
                    $($name::$variant $(($field))? => Self::$variant $(($field))?),+
                }
            }
        }
    };
}

wired_enum! {
    Status { Searching, Joining, Playing, Spectating, Waiting(awaited: CabinetSet), Halted, Left }
    else Status::Waiting(CabinetSet::EMPTY)
}

wired_enum! {
    Mismatch {
        Protocol, Key, Game, Rules, Assets, TickRate, InputWidth, Seats, History, Number, Capacity
    }
    else Mismatch::Protocol
}

wired_enum! {
    JoinFailure {
        TooLarge, Unreadable, NoTransferMemory, SlowLine, Unreachable, NotAdmitted, Lagging, Kicked
    }
    else JoinFailure::NotAdmitted
}

impl Wired for [Option<tickstep::JoinFailure>; super::NUMBERS] {
    type Wire = [Option<JoinFailure>; super::NUMBERS];

    fn to_wire(self) -> Self::Wire {
        self.map(|failure| failure.map(Wired::to_wire))
    }

    fn from_wire(wire: Self::Wire) -> Self {
        wire.map(|failure| failure.map(Wired::from_wire))
    }
}

#[derive(Serialize, Deserialize)]
pub(super) struct Desync {
    frame: Frame,
    exact: bool,
    odd: CabinetSet,
}

impl Wired for Option<tickstep::Desync> {
    type Wire = Option<Desync>;

    fn to_wire(self) -> Self::Wire {
        self.map(|tickstep::Desync { frame, exact, odd, .. }| Desync { frame, exact, odd })
    }

    fn from_wire(wire: Self::Wire) -> Self {
        wire.map(|Desync { frame, exact, odd }| tickstep::Desync::new(frame, exact, odd))
    }
}

#[derive(Serialize, Deserialize)]
pub(super) struct LinkStats {
    connected: bool,
    round_trip: Duration,
    loss_percent: u8,
    mismatch: Option<Mismatch>,
}

impl Wired for [tickstep::LinkStats; super::NUMBERS] {
    type Wire = [LinkStats; super::NUMBERS];

    fn to_wire(self) -> Self::Wire {
        self.map(|tickstep::LinkStats { connected, round_trip, loss_percent, mismatch, .. }| {
            LinkStats {
                connected,
                round_trip,
                loss_percent,
                mismatch: mismatch.map(Wired::to_wire),
            }
        })
    }

    fn from_wire(wire: Self::Wire) -> Self {
        wire.map(|wire| {
            let mut link = tickstep::LinkStats::default();
            (link.connected, link.round_trip) = (wire.connected, wire.round_trip);
            (link.loss_percent, link.mismatch) =
                (wire.loss_percent, wire.mismatch.map(Wired::from_wire));
            link
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use tickstep::{Desync, LinkStats, Mismatch, Status};

    #[track_caller]
    fn assert_bytes<T: Wired + PartialEq + core::fmt::Debug>(value: T, start: &[u8]) {
        let mut buffer = [0; 64];
        let bytes = postcard::to_slice(&value.to_wire(), &mut buffer).unwrap();
        assert_eq!(&bytes[..start.len()], start);
        assert_eq!(T::from_wire(postcard::from_bytes(bytes).unwrap()), value);
    }

    #[test]
    fn each_type_has_the_bytes_of_version_one() {
        let pair = CabinetSet::from_bits(3);
        assert_bytes(Status::Waiting(pair), &[4, 3]);
        assert_bytes(Status::Left, &[6]);
        assert_bytes(Some(Desync::new(Frame::new(9), true, pair)), &[1, 9, 1, 3]);
        let mut link = LinkStats::default();
        (link.connected, link.round_trip) = (true, Duration::new(2, 5));
        (link.loss_percent, link.mismatch) = (7, Some(Mismatch::Capacity));
        assert_bytes([link; 8], &[1, 2, 5, 7, 1, 10]);
    }
}
