extern crate std;

use super::*;
use embedded_storage::nor_flash::{ErrorType, NorFlashErrorKind, ReadNorFlash};
use std::vec::Vec;
use tickstep_rig::hardware::{PAGE, RamFlash};

type Counts = [u32; 12];

fn mount(image: &mut [u8]) -> Vault<impl NorFlash> {
    Vault::mount(RamFlash::new(image, |_, _| {}))
}

#[test]
fn a_power_cut_after_any_byte_leaves_all_old_or_all_new() {
    let mut image = [0xff; 2 * PAGE];
    let (mut counts, mut settings) = (Counts::default(), None);
    for turn in 0..260_u32 {
        let (old, mut torn, mut changes) = ((Some(counts), settings), image, Vec::new());
        let note = |at: usize, bytes: &[u8]| changes.extend((at..).zip(bytes.iter().copied()));
        let mut vault = Vault::mount(RamFlash::new(&mut image, note));
        if [150, 151].contains(&turn) {
            assert!(
                vault.save(settings.insert(Settings { group: turn as u8, ..Settings::default() }))
            );
        } else {
            counts.fill(turn.wrapping_mul(0x9e37_79b9));
            assert!(vault.keep(&counts));
        }
        // An erase is tried at every 64th byte.
        let stride = 1 + changes.len() / 64;
        for (index, (at, byte)) in changes.into_iter().enumerate() {
            torn[at] ^= (torn[at] ^ byte) & 0x55;
            if index % stride == 0 || byte != 0xff && stride > 2 {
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

/// A day is 1,000 coins that are each spent alone, 24 hours of play, and 20 new high scores.
fn years<const ERASE: usize, const WRITE: usize>(cycles: u32) -> u32 {
    const DAYS: u32 = 30;
    let mut vault = Vault::mount(Worn::<ERASE, WRITE>(std::vec![0xff; 2 * ERASE], 0));
    let mut books = crate::books::Books::default();
    assert!(vault.save(&Settings::default()));
    for coin in 0..DAYS * 1000 {
        books.live_through_a_coin(coin, |books| assert!(vault.keep(books)));
    }
    assert_eq!(vault.settings(), Some(Settings::default()));
    2 * cycles * DAYS / vault.flash.1 / 365
}

#[test]
fn the_flash_of_both_boards_lasts_as_long_as_the_manual_says() {
    assert_eq!([years::<4096, 1>(100_000), years::<32_768, 16>(10_000)], [0, 0]);
}
