//! Settings at the start of each of the vault's two pages. The newer record counts. It is followed
//! by an annex of the same shape, with the settings that release 0.1.0 lacks, and by one more for each
//! axis that is calibrated.

use super::{Key, Mode, Network, NumberSource, Settings, Timeout};
use crate::Opposites;
use crate::analog::Calibration;
use crate::sound::USUAL_VOLUME;
use embedded_storage::nor_flash::NorFlash;
use tickstep::{Delay, Digest};

const VERSION: u8 = 1;
const AUTO: u8 = 0xff;
/// In the annex, as its difference in bits from the default.
const VOLUME_AT: usize = 10;
const CHECKED: usize = 28;
/// The annex's byte for what the cabinet finds out by itself, and its bits.
const AUTOMATIC: usize = 7;
const NUMBER_CHOSEN: u8 = 1;
const NUMBER_UNCHOSEN: u8 = 2;
const FOLLOWS_ROW: u8 = 4;
const DHCP: usize = 8;
const ANNEX_AT: u32 = size_of::<Record>() as u32;
const CALIBRATIONS_AT: u32 = 2 * ANNEX_AT;

/// Some drivers read and program whole aligned words only.
#[derive(PartialEq, Eq)]
#[repr(align(4))]
struct Record([u8; CHECKED + 4]);

impl Record {
    fn new(settings: &Settings, generation: u32) -> Self {
        let Settings { number, group, cabinets, seats, mode, delay, key, .. } = *settings;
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
        bytes[AUTOMATIC] = match settings.number_source {
            NumberSource::Operator => 0,
            NumberSource::Chosen => NUMBER_CHOSEN,
            NumberSource::Unchosen => NUMBER_UNCHOSEN,
        } | if settings.follows_row { FOLLOWS_ROW } else { 0 };
        bytes[DHCP] = (settings.network == Network::Dhcp).into();
        bytes[9] = settings.opposites as u8;
        bytes[VOLUME_AT] = settings.volume ^ USUAL_VOLUME;
        bytes[11] = (!settings.keep_credits).into();
        bytes[12..20].copy_from_slice(&settings.game);
        bytes[20..24].copy_from_slice(&settings.game_mark.to_le_bytes());
        Self::sealed(bytes, generation)
    }

    fn of_axis(calibration: Calibration, generation: u32) -> Self {
        let mut bytes = [0; _];
        bytes[5..13].copy_from_slice(calibration.to_words().map(u16::to_le_bytes).as_flattened());
        Self::sealed(bytes, generation)
    }

    fn calibration(&self) -> Calibration {
        let word = |at: usize| u16::from_le_bytes([self.0[at], self.0[at + 1]]);
        Calibration::from_words([5, 7, 9, 11].map(word))
    }

    fn sealed(mut bytes: [u8; CHECKED + 4], generation: u32) -> Self {
        bytes[0] = VERSION;
        Self(bytes).in_generation(generation)
    }

    fn in_generation(mut self, generation: u32) -> Self {
        self.0[1..5].copy_from_slice(&generation.to_le_bytes());
        let check = self.check();
        self.0[CHECKED..].copy_from_slice(&check);
        self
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
        let timeout =
            match annex.as_ref().map(|Self(bytes)| u16::from_le_bytes([bytes[5], bytes[6]])) {
                None => Timeout::default(),
                Some(0) => Timeout::Auto,
                Some(millis) => Timeout::Millis(millis),
            };
        // From here on, zeros are the defaults.
        let annex = annex.map_or([0; _], |Self(bytes)| bytes);
        let settings = Settings {
            number,
            group,
            cabinets,
            seats,
            mode,
            delay,
            key,
            timeout,
            volume: annex[VOLUME_AT] ^ USUAL_VOLUME,
            network: if annex[DHCP] == 1 { Network::Dhcp } else { Network::Fixed },
            keep_credits: annex[11] == 0,
            game: *annex[12..].first_chunk()?,
            game_mark: u32::from_le_bytes(*annex[20..].first_chunk()?),
            number_source: match annex[AUTOMATIC] & (NUMBER_CHOSEN | NUMBER_UNCHOSEN) {
                0 => NumberSource::Operator,
                NUMBER_CHOSEN => NumberSource::Chosen,
                _ => NumberSource::Unchosen,
            },
            follows_row: annex[AUTOMATIC] & FOLLOWS_ROW != 0,
            opposites: Opposites::ALL.get(usize::from(annex[9])).copied().unwrap_or_default(),
            calibrations: Default::default(),
        };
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
pub fn load<F: NorFlash>(flash: &mut F) -> Option<Settings> {
    let (page, record) = newest(flash)?;
    let mut settings = record.settings(Record::read(flash, page + ANNEX_AT))?;
    for (index, axis) in (0..).zip(&mut settings.calibrations) {
        let annex = axis_address::<F>(page, index).and_then(|address| Record::read(flash, address));
        *axis = annex.map(|annex| annex.calibration()).unwrap_or_default();
    }
    Some(settings)
}

/// `None` if a page is too small to have that annex.
fn axis_address<F: NorFlash>(page: u32, index: u32) -> Option<u32> {
    let offset = CALIBRATIONS_AT + index * size_of::<Record>() as u32;
    (offset as usize + size_of::<Record>() <= F::ERASE_SIZE).then_some(page + offset)
}

/// The address of the page whose settings count.
pub(crate) fn page(flash: &mut impl NorFlash) -> Option<u32> {
    newest(flash).map(|(page, _)| page)
}

/// Writes to `page`, which is erased. Returns whether the settings read back as they were written.
pub(crate) fn write<F: NorFlash>(flash: &mut F, page: u32, settings: &Settings) -> bool {
    let generation = newest(flash).map_or(1, |(_, record)| record.generation().wrapping_add(1));
    // The record is what makes a page count, so it comes last.
    Record::annex(settings, generation).write(flash, page + ANNEX_AT)
        && (0..).zip(settings.calibrations).filter(|(_, axis)| axis.is_known()).all(
            |(index, axis)| {
                let annex = Record::of_axis(axis, generation);
                axis_address::<F>(page, index).is_some_and(|address| annex.write(flash, address))
            },
        )
        && Record::new(settings, generation).write(flash, page)
}

/// Makes `page` count, with the newest record as it is.
pub(crate) fn renew(flash: &mut impl NorFlash, page: u32) -> bool {
    newest(flash).is_some_and(|(_, record)| {
        let generation = record.generation().wrapping_add(1);
        record.in_generation(generation).write(flash, page)
    })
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
            ..Settings::default()
        }
    }

    fn flash(image: &mut [u8]) -> impl NorFlash {
        RamFlash::new(image, |_, _| {})
    }

    fn save(flash: &mut impl NorFlash, settings: &Settings) -> bool {
        crate::vault::Vault::mount(flash).save(settings)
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
    fn the_games_own_settings_are_kept_for_that_game_alone() {
        let mut image = [0xff; 2 * PAGE];
        let own = Settings { game: [1, 2, 3, 4, 5, 6, 7, 8], keep_credits: false, ..unusual() };
        assert!(save(&mut flash(&mut image), &own.for_game::<brawl::Brawl>()));
        assert_eq!(image[43..52], [1, 1, 2, 3, 4, 5, 6, 7, 8]);
        let loaded = load(&mut flash(&mut image)).unwrap();
        assert_eq!(
            (loaded.keep_credits, loaded.for_game::<brawl::Brawl>().game),
            (false, own.game)
        );
        assert_eq!(loaded.for_game::<raid::Raid>().game, [0; 8]);
    }

    #[test]
    fn what_a_cabinet_finds_out_by_itself_is_marked_in_the_annex() {
        let blank = Settings::self_numbering();
        let chosen = Settings { number: 2, number_source: NumberSource::Chosen, ..unusual() };
        let leasing = Settings { network: Network::Dhcp, ..unusual() };
        let cases = [(unusual(), [0, 0]), (chosen, [1, 0]), (blank, [6, 0]), (leasing, [0, 1])];
        for (settings, bytes) in cases {
            let mut image = [0xff; 2 * PAGE];
            assert!(save(&mut flash(&mut image), &settings));
            assert_eq!(image[32 + 7..32 + 9], bytes);
            assert_eq!(load(&mut flash(&mut image)), Some(settings));
        }
    }

    #[test]
    fn the_format_of_the_controls_is_pinned() {
        let mut settings = Settings { opposites: Opposites::First, ..unusual() };
        settings.calibrations[1] = Calibration::from_words([0x801, 0x102, 0xf03, 40]);
        let mut image = [0xff; 2 * PAGE];
        assert!(save(&mut flash(&mut image), &settings));
        assert_eq!((image[32 + 9], &image[64..96]), (2, &[0xff; 32][..]));
        assert_eq!(image[96..110], [1, 1, 0, 0, 0, 1, 8, 2, 1, 3, 15, 40, 0, 0]);
        assert_eq!(load(&mut flash(&mut image)), Some(settings));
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
            let mut new =
                Settings { number, timeout: Timeout::Millis(300 + u16::from(number)), ..unusual() };
            new.calibrations[usize::from(2 * number + 1)] = Calibration::CENTRED;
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
