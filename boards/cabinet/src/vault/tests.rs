extern crate std;

use super::*;
use crate::books::Books;
use embedded_storage::nor_flash::{ErrorType, NorFlashErrorKind, ReadNorFlash};
use std::vec::Vec;
use tickstep_hal::{Credit, House, Score};
use tickstep_rig::hardware::{PAGE, RamFlash};

type Counts = [u32; 12];

fn mount(image: &mut [u8]) -> Vault<impl NorFlash> {
    Vault::mount(RamFlash::new(image, |_, _| {}))
}

#[test]
fn a_power_cut_at_any_moment_leaves_all_old_or_all_new() {
    let mut image = [0xff; 2 * PAGE];
    let (mut counts, mut settings) = (Counts::default(), None);
    for turn in 0..130_u32 {
        let (old, mut torn, mut changes) = ((Some(counts), settings), image, Vec::new());
        let note = |at: usize, bytes: &[u8]| changes.extend((at..).zip(bytes.iter().copied()));
        let mut vault = Vault::mount(RamFlash::new(&mut image, note));
        if [85, 86].contains(&turn) {
            assert!(
                vault.save(settings.insert(Settings { group: turn as u8, ..Settings::default() }))
            );
        } else {
            counts.fill(turn.wrapping_mul(0x9e37_79b9));
            assert!(vault.keep(&counts));
        }
        for (index, (at, byte)) in changes.into_iter().enumerate() {
            torn[at] ^= (torn[at] ^ byte) & 0x55;
            if byte != 0xff && index % 3 == turn as usize % 3 || index % 61 == 0 {
                let mut after = torn;
                let mut vault = mount(&mut after);
                let found = (vault.kept(), vault.settings());
                assert!([old, (Some(counts), settings)].contains(&found), "turn {turn}");
                assert!(vault.keep(&[7_u32; 12]));
                drop(vault);
                let mut vault = mount(&mut after);
                assert_eq!((vault.kept(), vault.settings()), (Some([7_u32; 12]), found.1));
            }
            torn[at] = byte;
        }
        let mut vault = mount(&mut torn);
        assert_eq!((vault.kept(), vault.settings()), (Some(counts), settings));
    }
}

/// Flash with a board's sizes that counts its erases, and allows one write to a word.
struct Worn<const ERASE: usize, const WRITE: usize>(Vec<u8>, u32);

impl<const E: usize, const W: usize> ErrorType for Worn<E, W> {
    type Error = NorFlashErrorKind;
}

impl<const E: usize, const W: usize> ReadNorFlash for Worn<E, W> {
    const READ_SIZE: usize = 1;

    fn read(&mut self, at: u32, bytes: &mut [u8]) -> Result<(), Self::Error> {
        bytes.copy_from_slice(&self.0[at as usize..][..bytes.len()]);
        Ok(())
    }

    fn capacity(&self) -> usize {
        self.0.len()
    }
}

impl<const E: usize, const W: usize> NorFlash for Worn<E, W> {
    const WRITE_SIZE: usize = W;
    const ERASE_SIZE: usize = E;

    fn erase(&mut self, from: u32, to: u32) -> Result<(), Self::Error> {
        self.0[from as usize..to as usize].fill(0xff);
        self.1 += 1;
        Ok(())
    }

    fn write(&mut self, at: u32, bytes: &[u8]) -> Result<(), Self::Error> {
        embedded_storage::nor_flash::check_write(self, at, bytes.len())?;
        let cells = &mut self.0[at as usize..][..bytes.len()];
        assert!(cells.iter().all(|&cell| cell == 0xff));
        cells.copy_from_slice(bytes);
        Ok(())
    }
}

/// Calls `keep` whenever a cabinet would, in a busy day's thousandth part.
fn live_through_a_coin(books: &mut Books, number: u32, mut keep: impl FnMut(&Books)) {
    let changes: [fn(&mut Books); 3] = [
        |books| {
            books.purses[0].put(Credit::Coin, 1);
            books.audits.coins += 1;
        },
        |books| _ = books.purses[0].note_seen(Credit::Coin),
        |books| {
            books.audits.spent += u32::from(books.purses[0].pay(1));
            books.audits.plays += 1;
        },
    ];
    for change in changes {
        change(books);
        keep(books);
        books.audits.seconds_played += 29;
        keep(books);
    }
    if number.is_multiple_of(50) {
        let mut house = House::new(&tickstep::Start::new(0, [0; 8], Default::default(), &[]));
        house.record(Score::new(number + 1, [b'A' + (number / 50 % 26) as u8; 3]));
        books.scores.merge(house.scores());
        keep(books);
    }
}

/// A day is 1,000 coins that are each spent alone, 24 hours of play, and 20 new high scores.
fn years<const ERASE: usize, const WRITE: usize>(cycles: u32) -> u32 {
    const DAYS: u32 = 30;
    let mut vault = Vault::mount(Worn::<ERASE, WRITE>(std::vec![0xff; 2 * ERASE], 0));
    let mut books = Books::default();
    assert!(vault.save(&Settings::default()));
    for coin in 0..DAYS * 1000 {
        live_through_a_coin(&mut books, coin, |books| assert!(vault.keep(books)));
    }
    assert_eq!(vault.settings(), Some(Settings::default()));
    2 * cycles * DAYS / vault.flash.1 / 365
}

#[test]
fn the_flash_of_both_boards_lasts_as_long_as_the_manual_says() {
    assert_eq!([years::<4096, 1>(100_000), years::<32_768, 16>(10_000)], [31, 18]);
}
