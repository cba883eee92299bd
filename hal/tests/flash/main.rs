//! The flash store, fed by a real recorder.

mod chip;

use chip::{Chip, PAGE, PAGES, Tear};
use std::ops::{ControlFlow, RangeInclusive};
use tickstep::file::Sink;
use tickstep::math::Rng;
use tickstep::recording::{Recorder, Replay};
use tickstep::{Checksum, Digest, Frame, FrameInputs, Game, GameId, Seat, Start, Step};
use tickstep_hal::flash::FileKind::{Capture, Recording};
use tickstep_hal::flash::{Error, FileInfo, Gap, Store};

#[derive(Clone, serde::Serialize, serde::Deserialize)]
struct Sum(u32);

impl Game for Sum {
    type Input = u32;
    type Effect = ();
    const ID: GameId = GameId::new("sum", 1);

    fn start(_: &Start<'_>) -> Self {
        Self(0)
    }

    fn step(&mut self, step: &mut Step<'_, Self>) {
        self.0 = step.inputs().fold(self.0, |sum, (_, input)| sum.wrapping_add(input));
    }
}

/// A match whose inputs are noise, so that it fills a page in 200 frames.
struct Cabinet<'a> {
    store: Store<'a, &'a Chip>,
    recorder: Recorder<Sum>,
    game: Sum,
    frame: Frame,
    checksum: Checksum,
    rng: Rng,
}

impl<'a> Cabinet<'a> {
    fn boot(chip: &'a Chip, buffer: &'a mut [u8]) -> Self {
        let mut store = mount(chip, buffer);
        store.create(Recording);
        let recorder = Recorder::new(&mut store.sink(Recording), &[], &[]).unwrap();
        let (frame, checksum) = Default::default();
        Self { store, recorder, game: Sum(0), frame, checksum, rng: Rng::new(1) }
    }

    /// Returns whether the recorder's output has all been programmed.
    fn tick(&mut self) -> Result<bool, Error> {
        let mut inputs = FrameInputs::EMPTY;
        inputs.set(Seat::new(0), self.rng.next_u32());
        self.frame = self.frame + 1;
        self.game.step(&mut Step::new(self.frame, &inputs, &[]));
        self.checksum = self.checksum.then(Digest::of(&self.game));
        let (sink, state) = (self.store.sink(Recording), Some(&self.game));
        self.recorder.confirmed(&mut { sink }, self.frame, &inputs, self.checksum, state).unwrap();
        self.store.poll().map(|more| !more)
    }

    fn play_with_room(&mut self, frames: u32) {
        for _ in 0..frames {
            self.tick().unwrap();
            self.store.make_room().unwrap();
        }
    }
}

fn mount<'a>(chip: &'a Chip, buffer: &'a mut [u8]) -> Store<'a, &'a Chip> {
    Store::mount(chip, 0..(PAGES * PAGE) as u32, 2, buffer).unwrap()
}

fn read(store: &mut Store<'_, &Chip>, number: u32, offset: u32) -> Result<Vec<u8>, Error> {
    let mut file = Vec::new();
    store.read(number, offset, |bytes| {
        file.extend_from_slice(bytes);
        ControlFlow::Continue(())
    })?;
    Ok(file)
}

fn list(store: &mut Store<'_, &Chip>) -> Vec<FileInfo> {
    let mut files = Vec::new();
    store.list(|file| files.push(file)).unwrap();
    files
}

fn gaps(store: &mut Store<'_, &Chip>) -> Vec<Gap> {
    let mut gaps = Vec::new();
    store.gaps(|gap| gaps.push(gap)).unwrap();
    gaps
}

/// The frames of each recording, which must play to its end with the right checksums.
fn playable(store: &mut Store<'_, &Chip>) -> Vec<RangeInclusive<u32>> {
    let files = list(store).into_iter().filter(|file| file.kind == Recording);
    let spans = files.map(|info| {
        let file = read(store, info.number, 0).unwrap();
        assert_eq!(file.len(), info.length as usize);
        let mut replay = Replay::<Sum, _>::open(&file[..], &[]).unwrap();
        let first = replay.frame().number();
        while replay.advance().unwrap().is_some() {}
        first..=replay.frame().number()
    });
    spans.collect()
}

/// The recorder holds fewer frames of noise than this.
const BLOCK: u32 = 50;

#[test]
fn the_oldest_is_overwritten_evenly_and_the_rest_plays() {
    let (chip, mut buffer) = (Chip::blank(), [0; 512]);
    let mut cabinet = Cabinet::boot(&chip, &mut buffer);
    cabinet.play_with_room(10_000);
    let [span] = &playable(&mut cabinet.store)[..] else { panic!("not one file") };
    assert!(*span.start() < 10_000 - 400 && *span.end() > 10_000 - BLOCK, "{span:?}");
    assert!(list(&mut cabinet.store)[0].overwritten > 0);
    assert_eq!((cabinet.store.lost_bytes(), gaps(&mut cabinet.store)), (0, vec![]));
    let erases = chip.0.borrow().erases;
    assert!(erases.iter().all(|count| count.abs_diff(erases[0]) <= 1 && *count > 4), "{erases:?}");
}

#[test]
fn a_match_never_erases_and_goes_on_in_a_new_file_after_running_out_of_room() {
    let (chip, mut buffer) = (Chip::blank(), [0; 512]);
    let mut cabinet = Cabinet::boot(&chip, &mut buffer);
    cabinet.play_with_room(2000);
    let erases = chip.erases();
    let outcomes: Vec<_> = (0..1000).map(|_| cabinet.tick()).collect();
    assert!(outcomes[..250].iter().all(Result::is_ok), "the headroom takes 250 frames");
    assert_eq!((outcomes[999], chip.erases()), (Err(Error::Full), erases));
    assert!(cabinet.store.lost_bytes() > 0);

    while cabinet.store.make_room().unwrap() {}
    cabinet.play_with_room(100);
    let [before, after] = &playable(&mut cabinet.store)[..] else { panic!("not two files") };
    assert!(*before.end() > 2250 && (3001..3010).contains(after.start()), "{before:?} {after:?}");
}

#[test]
fn a_capture_is_stored_beside_a_recording_and_survives_a_reboot() {
    let (chip, mut buffer) = (Chip::blank(), [0; 512]);
    let capture: Vec<u8> = (0..1500).map(|index| (index % 251) as u8).collect();
    let mut cabinet = Cabinet::boot(&chip, &mut buffer);
    cabinet.play_with_room(100);
    let number = cabinet.store.create(Capture);
    cabinet.store.sink(Capture).write(&capture);
    cabinet.play_with_room(100);

    let mut store = mount(&chip, &mut buffer);
    assert_eq!(read(&mut store, number, 0).unwrap(), capture);
    assert_eq!(read(&mut store, number, 700).unwrap(), capture[700..]);
    assert!(*playable(&mut store)[0].end() > 200 - BLOCK);
    assert_eq!(read(&mut store, number + 1, 0), Err(Error::NoSuchFile));
    assert_eq!(store.create(Recording), number + 1);
}

/// Plays until the power fails. Returns the last frame at which nothing was left waiting.
fn play_until_cut(chip: &Chip, frames: u32) -> u32 {
    let mut buffer = [0; 512];
    let (mut cabinet, mut safe) = (Cabinet::boot(chip, &mut buffer), 0);
    while cabinet.frame.number() < frames && !chip.is_dead() {
        if cabinet.tick() == Ok(true) {
            safe = cabinet.frame.number();
        }
        assert!(cabinet.store.make_room().is_ok() || chip.is_dead());
    }
    safe
}

#[test]
fn every_whole_block_plays_after_a_power_cut_at_any_write() {
    const FRAMES: u32 = 1400;
    let whole = Chip::blank();
    play_until_cut(&whole, FRAMES);
    assert!(whole.erases() > 2, "the ring must wrap");
    let operations = whole.0.borrow().operations;
    let tears = [Tear::Nothing, Tear::FirstHalf, Tear::SecondHalf, Tear::SomeBits];
    for cut in (0..operations).flat_map(|at| tears.map(|tear| (at, tear))) {
        let (chip, mut buffer) = (Chip::blank(), [0; 512]);
        chip.0.borrow_mut().cut = Some(cut);
        let safe = play_until_cut(&chip, FRAMES);
        chip.0.borrow_mut().cut = None;

        let mut cabinet = Cabinet::boot(&chip, &mut buffer);
        let span = playable(&mut cabinet.store).pop().unwrap_or(0..=0);
        assert!(span.end() + BLOCK >= safe, "{cut:?}: {span:?} of {safe}");
        assert_eq!(gaps(&mut cabinet.store), [], "{cut:?}: a power cut is no damage");
        assert!(*span.start() <= safe.saturating_sub(400).max(1), "{cut:?}: {span:?} of {safe}");

        cabinet.play_with_room(FRAMES);
        let span = playable(&mut cabinet.store).pop().unwrap();
        assert!(span.end() + BLOCK >= FRAMES && *span.start() < FRAMES - 400, "{cut:?}: {span:?}");
    }
}

#[test]
fn another_program_s_data_is_cleared_away() {
    for seed in 0..100 {
        let mut rng = Rng::new(seed);
        let mut bytes = vec![0xff; PAGES * PAGE];
        for stretch in bytes.chunks_mut(PAGE / 2) {
            match rng.below(3) {
                0 => stretch.fill(0),
                1 => stretch.fill_with(|| rng.next_u32() as u8),
                _ => {}
            }
        }
        let (chip, mut buffer) = (Chip::new(bytes), [0; 512]);
        let mut cabinet = Cabinet::boot(&chip, &mut buffer);
        cabinet.play_with_room(300);
        let [span] = &playable(&mut cabinet.store)[..] else { panic!("seed {seed}") };
        assert!(*span.start() == 1 && *span.end() > 300 - BLOCK, "seed {seed}: {span:?}");
    }
}

#[test]
fn a_layout_that_cannot_work_is_refused() {
    let (chip, page) = (Chip::blank(), PAGE as u32);
    let refused = |range, headroom, buffer: usize| {
        Store::mount(&chip, range, headroom, &mut vec![0; buffer]).err() == Some(Error::Layout)
    };
    assert!(!refused(page..4 * page, 1, 512));
    assert!(refused(page..4 * page, 2, 512) && refused(page..4 * page, 0, 512));
    assert!(refused(page..4 * page, 1, 511) && refused(4..4 * page, 1, 512));
    assert!(refused(0..100 * page, 1, 512));
}

#[test]
fn stored_chunks_keep_their_layout() {
    let (chip, mut buffer) = (Chip::blank(), [0; 512]);
    let mut store = mount(&chip, &mut buffer);
    store.create(Recording);
    store.create(Capture);
    store.sink(Capture).write(b"abc");
    store.poll().unwrap();
    let bytes = &chip.0.borrow().bytes[..24];
    let hex: String = bytes.iter().map(|byte| format!("{byte:02x}")).collect();
    assert_eq!(hex, "00000000b7d4ea850c00d7e8130100000000000000616263");
}

#[test]
fn a_write_reads_no_more_at_the_end_of_a_page_than_near_its_start() {
    let (chip, mut buffer) = (Chip::blank(), [0; 512]);
    let mut store = mount(&chip, &mut buffer);
    store.create(Recording);
    let reads = [(); 30].map(|()| {
        chip.0.borrow_mut().reads = 0;
        store.sink(Recording).write(&[7; 4]);
        store.poll().unwrap();
        chip.0.borrow().reads
    });
    assert_eq!(reads[1], reads[29]);
}

#[test]
fn a_bad_bit_anywhere_but_in_the_last_chunk_is_found_or_harmless() {
    let (sound, mut buffer) = (Chip::blank(), [0; 512]);
    let mut cabinet = Cabinet::boot(&sound, &mut buffer);
    cabinet.play_with_room(450);
    let whole = read(&mut cabinet.store, 0, 0).unwrap();
    let (mut found, mut resumed) = (0, 0);
    for at in 0..3 * PAGE {
        let chip = Chip::new(sound.0.borrow().bytes.clone());
        chip.0.borrow_mut().bytes[at] ^= 1 << (at % 8);
        let mut store = mount(&chip, &mut buffer);
        let Some(&Gap { offset, length, .. }) = gaps(&mut store).first() else {
            let left = read(&mut store, 0, 0).unwrap();
            assert!(whole.starts_with(&left) && left.len() + 320 > whole.len(), "byte {at}");
            continue;
        };
        found += 1;
        if offset > 0 {
            assert_eq!(read(&mut store, 0, 0).unwrap(), whole[..offset as usize], "byte {at}");
        }
        let mut rest = Vec::new();
        let keep = |bytes: &[u8]| {
            rest.extend_from_slice(bytes);
            ControlFlow::Continue(())
        };
        if store.read_after(0, offset + length, 0, keep).is_ok() {
            resumed += 1;
            assert!(whole.ends_with(&rest) && Replay::<Sum, _>::open(&rest[..], &[]).is_ok());
        }
    }
    assert!(found > 1500 && resumed > 500, "{found} found, {resumed} resumed");
}
