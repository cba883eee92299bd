//! The Nucleo's Ethernet PHY, a LAN8742A.
//!
//! It reads its mode and address from pins that it shares with the data, and after a warm reset
//! either may be wrong. So it is looked for at every address and told its mode. Nothing here waits.

use tickstep_cabinet::Connection;

const CONTROL: u8 = 0;
const STATUS: u8 = 1;
const MAKER: u8 = 2;
const SPECIAL_MODES: u8 = 18;
const SPECIAL_STATUS: u8 = 31;

const RESET: u16 = 0x8000;
const NEGOTIATE: u16 = 0x1200;
const LINK_UP: u16 = 0x0004;
const MICROCHIP: u16 = 0x0007;
/// In [`SPECIAL_MODES`], above the address: every speed, by negotiation.
const ALL_CAPABLE: u16 = 0x00e0;
/// In [`SPECIAL_STATUS`]: the outcome of a negotiation, and the one that the controller is set for.
const OUTCOME: u16 = 0x101c;
const FULL_DUPLEX_100: u16 = 0x1018;

/// A reset may last half a second.
const RESET_POLLS: u8 = 6;

/// The management bus, MDIO. Where nothing answers it reads as all ones or all zeros.
pub trait Management {
    /// Reads a register of the PHY at `address`.
    fn read(&mut self, address: u8, register: u8) -> u16;

    /// Writes one.
    fn write(&mut self, address: u8, register: u8, value: u16);
}

/// Finds the PHY, sets it up and watches it, and does so again whenever it is lost.
pub struct Lan8742<M> {
    bus: M,
    stage: Stage,
    connection: Connection,
}

#[derive(Clone, Copy)]
enum Stage {
    Lost,
    Resetting { address: u8, polls: u8 },
    Running { address: u8 },
}

impl<M: Management> Lan8742<M> {
    /// How often to call [`poll`](Self::poll).
    pub const INTERVAL: embassy_time::Duration = embassy_time::Duration::from_millis(100);

    /// The PHY on `bus`, which is not touched yet.
    pub fn new(bus: M) -> Self {
        Self { bus, stage: Stage::Lost, connection: Connection::Down }
    }

    /// Takes the next step, and returns the state of the port.
    pub fn poll(&mut self) -> Connection {
        (self.stage, self.connection) = match self.stage {
            Stage::Lost => self.search(),
            Stage::Resetting { address, polls } => self.await_reset(address, polls),
            Stage::Running { address } => self.watch(address),
        };
        self.connection
    }

    fn search(&mut self) -> (Stage, Connection) {
        let Some(address) = (0..32).find(|&at| self.bus.read(at, MAKER) == MICROCHIP) else {
            return (Stage::Lost, Connection::Broken);
        };
        // A soft reset takes the mode from this register, and not from the pins.
        let modes = self.bus.read(address, SPECIAL_MODES);
        self.bus.write(address, SPECIAL_MODES, modes | ALL_CAPABLE);
        self.bus.write(address, CONTROL, RESET);
        (Stage::Resetting { address, polls: 1 }, self.connection)
    }

    fn await_reset(&mut self, address: u8, polls: u8) -> (Stage, Connection) {
        if self.bus.read(address, CONTROL) & RESET == 0 {
            self.bus.write(address, CONTROL, NEGOTIATE);
            (Stage::Running { address }, Connection::Down)
        } else if polls < RESET_POLLS {
            (Stage::Resetting { address, polls: polls + 1 }, self.connection)
        } else {
            (Stage::Lost, Connection::Broken)
        }
    }

    fn watch(&mut self, address: u8) -> (Stage, Connection) {
        let mut read = |register| self.bus.read(address, register);
        if read(SPECIAL_MODES) & 0xff != ALL_CAPABLE | u16::from(address)
            || read(MAKER) != MICROCHIP
        {
            return (Stage::Lost, Connection::Down);
        }
        let is_up =
            read(STATUS) & LINK_UP != 0 && read(SPECIAL_STATUS) & OUTCOME == FULL_DUPLEX_100;
        (Stage::Running { address }, if is_up { Connection::Up } else { Connection::Down })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use Connection::{Broken, Down, Up};

    struct Chip {
        /// The mode and the address; none if it is dead.
        modes: Option<u16>,
        negotiates: bool,
        /// What a negotiation would come to; none without a cable.
        partner: Option<u16>,
        stuck_in_reset: bool,
    }

    impl Management for Chip {
        fn read(&mut self, address: u8, register: u8) -> u16 {
            let Some(modes) = self.modes.filter(|it| it & 31 == address.into()) else { return !0 };
            let link = self.partner.filter(|_| self.negotiates);
            match register {
                0 => u16::from(self.stuck_in_reset) << 15,
                1 => link.map_or(0x7809, |_| 0x782d),
                2 => 7,
                18 => modes,
                31 => link.unwrap_or(0x40),
                _ => 0,
            }
        }

        fn write(&mut self, address: u8, register: u8, value: u16) {
            match (self.modes.filter(|it| it & 31 == address.into()), register) {
                (Some(modes), 0) if value >> 15 == 1 => self.negotiates = modes >> 5 & 7 == 7,
                (Some(_), 18) => self.modes = Some(value),
                _ => {}
            }
        }
    }

    fn strapped(modes: Option<u16>) -> Lan8742<Chip> {
        Lan8742::new(Chip {
            modes,
            negotiates: false,
            partner: Some(0x1058),
            stuck_in_reset: false,
        })
    }

    fn polls<const N: usize>(phy: &mut Lan8742<Chip>) -> [Connection; N] {
        core::array::from_fn(|_| phy.poll())
    }

    #[test]
    fn any_mode_and_address_lead_to_a_link() {
        for straps in 0..=0xff {
            assert_eq!(polls(&mut strapped(Some(straps))), [Down, Down, Up], "{straps:#x}");
        }
    }

    #[test]
    fn only_a_link_at_100_megabits_and_full_duplex_counts() {
        let mut phy = strapped(Some(0xe0));
        for (partner, expected) in
            [(None, Down), (Some(0x1048), Down), (Some(0x1058), Up), (None, Down)]
        {
            phy.bus.partner = partner;
            assert_eq!(polls::<3>(&mut phy)[2], expected);
        }
    }

    #[test]
    fn a_dead_chip_is_reported_and_found_again() {
        let mut phy = strapped(None);
        assert_eq!(polls(&mut phy), [Broken; 2]);
        phy.bus.modes = Some(0xc1);
        assert_eq!(polls(&mut phy), [Broken, Down, Up]);
        phy.bus.modes = None;
        assert_eq!(polls(&mut phy), [Down, Broken]);
    }

    #[test]
    fn a_reset_without_end_is_reported_steadily() {
        let mut phy = strapped(Some(0xe0));
        phy.bus.stuck_in_reset = true;
        assert_eq!(polls::<30>(&mut phy)[6..], [Broken; 24]);
        phy.bus.stuck_in_reset = false;
        assert_eq!(polls::<3>(&mut phy)[2], Up);
    }
}
