//! The loop's work at the panel.

use super::Cabinet;
use crate::analog::Reach;
use crate::menu::Bench;
use crate::{Board, Switches};
use embedded_storage::nor_flash::NorFlash;
use tickstep::Instant;
use tickstep_hal::{Button, Playable};

impl<G: Playable, B: Board, S: NorFlash, F: NorFlash> Cabinet<'_, G, B, S, F> {
    pub(super) fn work_panel(&mut self, now: Instant) {
        if let Some(analog) = self.board.analog() {
            let reach = if self.menu.is_open() { Reach::All } else { Reach::Calibrated };
            analog.read(&self.draft.calibrations, reach, now);
        }
        while let Some((at, switches)) = self.board.next_change() {
            self.take_switches(switches, at);
        }
        let switches = self.board.switches();
        self.take_switches(switches, now);
        self.player.hands_off = self.menu.is_open();
        self.player.sound.set_volume(self.draft.volume);
        if let Some(energised) = self.player.office.work_meter(now) {
            self.board.set_meter(energised);
        }
    }

    fn take_switches(&mut self, mut switches: Switches, at: Instant) {
        let analog = self.board.analog().map(|analog| &*analog);
        if let Some(analog) = analog {
            analog.add_to(&mut switches);
        }
        let presses = self.player.panel.sample(switches, at);
        for slot in (0..2).filter(|&slot| presses.seats[slot].holds(Button::Coin)) {
            self.player.office.take_coin(slot);
        }
        if self.menu.is_open() {
            self.player.panel.forget_presses();
        } else if presses.any_seat() || presses.service {
            self.player.note_activity();
            if presses.service {
                self.player.office.give_service_credit();
            }
        }
        let bench = &mut Bench {
            draft: &mut self.draft,
            active: &self.settings,
            declared: G::SETTINGS,
            office: &self.player.office,
            switches,
            analog,
            now: at,
        };
        if let Some(order) = self.menu.press(presses, bench) {
            self.obey(order, at);
        }
    }
}
