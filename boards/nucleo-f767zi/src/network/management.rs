//! The management bus to the PHY.

use embassy_stm32::eth::Sma;
use embassy_stm32::pac::ETH;
use embassy_stm32::pac::eth::vals::{Cr, MbProgress, Mw};
use embassy_stm32::peripherals::ETH_SMA;
use embassy_time::Duration;
use tickstep_parts::lan8742::Management;

/// A transfer takes some 30 µs.
const PATIENCE: Duration = Duration::from_micros(200);

/// embassy's own would wait for ever for a controller that is still in its reset.
pub(super) struct Bus {
    /// It has set up the pins and the clock.
    pub _driver: Sma<'static, ETH_SMA>,
}

/// Returns whether it ended.
fn transfer(address: u8, register: u8, direction: Mw) -> bool {
    let command = ETH.ethernet_mac().macmiiar();
    command.write(|command| {
        command.set_pa(address);
        command.set_mr(register);
        command.set_mw(direction);
        // The greatest divider, which is also the one for 216 MHz.
        command.set_cr(Cr::CR_150_168);
        command.set_mb(MbProgress::BUSY);
    });
    super::happens_within(PATIENCE, || command.read().mb() != MbProgress::BUSY)
}

impl Management for Bus {
    fn read(&mut self, address: u8, register: u8) -> u16 {
        let ended = transfer(address, register, Mw::READ);
        if ended { ETH.ethernet_mac().macmiidr().read().md() } else { u16::MAX }
    }

    fn write(&mut self, address: u8, register: u8, value: u16) {
        ETH.ethernet_mac().macmiidr().write(|data| data.set_md(value));
        transfer(address, register, Mw::WRITE);
    }
}
