//! Settings in two pages of flash. Each save goes to the page that does not hold the newest
//! record, so a power cut leaves either the old settings or the new. A record is followed by an
//! annex of the same shape, with the settings that release 0.1 lacks.

use super::{Key, Mode, Settings, Timeout};
use embedded_storage::nor_flash::NorFlash;
use tickstep::{Delay, Digest};

const VERSION: u8 = 1;
const AUTO: u8 = 0xff;
const CHECKED: usize = 28;
const ANNEX_AT: u32 = size_of::<Record>() as u32;

/// Some drivers read and program whole aligned words only.
#[derive(PartialEq, Eq)]
#[repr(align(4))]
struct Record([u8; CHECKED + 4]);

impl Record {
    fn new(settings: &Settings, generation: u32) -> Self {
        let Settings { number, group, cabinets, seats, mode, delay, key, timeout: _ } = *settings;
        let delay = if let Delay::Frames(frames) = delay { frames } else { AUTO };
        let (mode, keyed) = (u8::from(mode == Mode::Delay), u8::from(key.is_some()));
        let mut bytes = [0; _];
        bytes[5..12].copy_from_slice(&[number, group, cabinets, seats, mode, delay, keyed]);
        bytes[12..CHECKED].copy_from_slice(&key.map_or([0; 16], |key| key.0));
        Self::sealed(bytes, generation)
    }

    fn annex(settings: &Settings, generation: u32) -> Self {
        let millis = if let Timeout::Millis(millis) = settings.timeout { millis } else { 0 };
        let mut bytes = [0; _];
        bytes[5..7].copy_from_slice(&millis.to_le_bytes());
        Self::sealed(bytes, generation)
    }

    fn sealed(mut bytes: [u8; CHECKED + 4], generation: u32) -> Self {
        bytes[0] = VERSION;
        bytes[1..5].copy_from_slice(&generation.to_le_bytes());
        let mut record = Self(bytes);
        let check = record.check();
        record.0[CHECKED..].copy_from_slice(&check);
        record
    }

    fn read(flash: &mut impl NorFlash, address: u32) -> Option<Self> {
        let mut record = Self([0; _]);
        flash.read(address, &mut record.0).ok()?;
        (record.0[CHECKED..] == record.check()).then_some(record)
    }

    fn write(&self, flash: &mut impl NorFlash, address: u32) -> bool {
        flash.write(address, &self.0).is_ok() && Self::read(flash, address).as_ref() == Some(self)
    }

    fn check(&self) -> [u8; 4] {
        Digest::of_bytes(&self.0[..CHECKED]).bits().to_le_bytes()
    }

    fn generation(&self) -> u32 {
        let [_, a, b, c, d, ..] = self.0;
        u32::from_le_bytes([a, b, c, d])
    }

    fn settings(&self, annex: Option<Self>) -> Option<Settings> {
        let [VERSION, _, _, _, _, number, group, cabinets, seats, mode, delay, keyed, ..] = self.0
        else {
            return None;
        };
        let mode = *[Mode::Rollback, Mode::Delay].get(usize::from(mode))?;
        let delay = if delay == AUTO { Delay::Auto } else { Delay::Frames(delay) };
        let key = (keyed != 0).then_some(Key(*self.0[..CHECKED].last_chunk()?));
        let timeout = match annex.map(|Self(bytes)| u16::from_le_bytes([bytes[5], bytes[6]])) {
            None => Timeout::default(),
            Some(0) => Timeout::Auto,
            Some(millis) => Timeout::Millis(millis),
        };
        let settings = Settings { number, group, cabinets, seats, mode, delay, key, timeout };
        settings.check().is_ok().then_some(settings)
    }
}

/// With the address of its page.
fn newest<F: NorFlash>(flash: &mut F) -> Option<(u32, Record)> {
    let pages = [0, F::ERASE_SIZE as u32].into_iter();
    let records = pages.filter_map(|page| Some((page, Record::read(flash, page)?)));
    records.max_by(|(_, a), (_, b)| (a.generation().wrapping_sub(b.generation()) as i32).cmp(&0))
}

/// `None` if the flash is blank, or was last written by a release with another format.
pub fn load(flash: &mut impl NorFlash) -> Option<Settings> {
    let (page, record) = newest(flash)?;
    record.settings(Record::read(flash, page + ANNEX_AT))
}

/// Returns whether the settings read back as they were written.
pub(crate) fn save<F: NorFlash>(flash: &mut F, settings: &Settings) -> bool {
    let size = F::ERASE_SIZE as u32;
    let (page, generation) = newest(flash)
        .map_or((0, 1), |(page, record)| (size - page, record.generation().wrapping_add(1)));
    // The record is what makes a page count, so it comes last.
    flash.capacity() >= 2 * F::ERASE_SIZE
        && flash.erase(page, page + size).is_ok()
        && Record::annex(settings, generation).write(flash, page + ANNEX_AT)
        && Record::new(settings, generation).write(flash, page)
}

#[cfg(test)]
mod tests {
    extern crate std;

    use super::*;
    use std::vec::Vec;
    use tickstep_rig::hardware::{PAGE, RamFlash};

    const GOLDEN: [u8; 32] = [
        1, 1, 0, 0, 0, 3, 200, 5, 1, 1, 4, 1, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15,
        131, 175, 102, 217,
    ];

    fn unusual() -> Settings {
        let (mode, delay) = (Mode::Delay, Delay::Frames(4));
        let key = Some(Key(core::array::from_fn(|index| index as u8)));
        Settings {
            number: 3,
            group: 200,
            cabinets: 5,
            seats: 1,
            mode,
            delay,
            key,
            timeout: Timeout::Auto,
        }
    }

    fn flash(image: &mut [u8]) -> impl NorFlash {
        RamFlash::new(image, |_, _| {})
    }

    #[test]
    fn the_format_is_pinned() {
        let mut image = [0xff; 2 * PAGE];
        assert_eq!(load(&mut flash(&mut image)), None);
        assert!(save(&mut flash(&mut image), &unusual()));
        assert_eq!(image[..32], GOLDEN);
        assert_eq!(image[32..39], [1, 1, 0, 0, 0, 0, 0]);
        assert_eq!(load(&mut flash(&mut image)), Some(unusual()));
    }

    #[test]
    fn a_record_without_an_annex_has_the_default_timeout() {
        let mut image = [0xff; 2 * PAGE];
        image[..32].copy_from_slice(&GOLDEN);
        let expected = Settings { timeout: Timeout::Millis(2000), ..unusual() };
        assert_eq!(load(&mut flash(&mut image)), Some(expected));
    }

    #[test]
    fn a_power_cut_after_any_byte_leaves_the_old_settings_or_the_new() {
        let mut image = [0xff; 2 * PAGE];
        let mut old = None;
        for number in 0..4 {
            let new =
                Settings { number, timeout: Timeout::Millis(300 + u16::from(number)), ..unusual() };
            let (mut torn, mut changes) = (image, Vec::new());
            let note = |at: usize, bytes: &[u8]| changes.extend((at..).zip(bytes.iter().copied()));
            assert!(save(&mut RamFlash::new(&mut image, note), &new));
            for (at, byte) in changes {
                for stage in [torn[at] ^ (torn[at] ^ byte) & 0x55, byte] {
                    torn[at] = stage;
                    assert!([old, Some(new)].contains(&load(&mut flash(&mut torn))));
                }
            }
            old = load(&mut flash(&mut torn));
            assert_eq!(old, Some(new));
        }
    }

    #[test]
    fn a_save_counts_after_any_generation() {
        for generation in [u32::MAX / 2, u32::MAX] {
            let mut image = [0xff; 2 * PAGE];
            image[..32].copy_from_slice(&Record::new(&Settings::default(), generation).0);
            assert!(save(&mut flash(&mut image), &unusual()));
            assert_eq!(load(&mut flash(&mut image)), Some(unusual()));
        }
    }

    #[test]
    fn a_newer_format_or_a_wild_value_is_not_used_and_can_be_replaced() {
        for (at, byte) in [(0, 2), (5, 8), (7, 0), (8, 3), (9, 2), (10, 16)] {
            let mut record = Record::new(&unusual(), 9);
            record.0[at] = byte;
            let mut image = [0xff; 2 * PAGE];
            image[..CHECKED].copy_from_slice(&record.0[..CHECKED]);
            image[CHECKED..32].copy_from_slice(&record.check());
            assert_eq!(load(&mut flash(&mut image)), None, "byte {at}");
            assert!(save(&mut flash(&mut image), &unusual()));
            assert_eq!(load(&mut flash(&mut image)), Some(unusual()));
        }
    }
}
