extern crate std;

use super::*;
use crate::Digest;
use crate::math::Rng;
use std::vec;
use std::vec::Vec;

type Small = Tracked<u32, 3, 2, 4>;

/// Writes to at most six pages, by every kind of index, and the same to `model`.
fn scribble(state: &mut Small, model: &mut (u32, Vec<u8>), rng: &mut Rng) {
    let [at, from, value] = [3072, 3000, 256].map(|bound| rng.below(bound) as usize);
    let (to, value) = (from + rng.below(72) as usize, value as u8);
    macro_rules! on_both {
        ($($memory:expr),*) => {$(
            $memory[at] ^= value;
            $memory[from..to].fill(value);
            $memory[from..=from][0] ^= 2;
            $memory[3070..].reverse();
            $memory[..1][0] ^= 1;
        )*};
    }
    on_both!(state.memory, model.1);
    (state.fields, model.0) = (at as u32, at as u32);
}

fn rebuilt(model: &(u32, Vec<u8>)) -> Small {
    let mut state = Small::new(model.0);
    state.memory[..].copy_from_slice(&model.1);
    state
}

#[track_caller]
fn assert_is(state: &Small, model: &(u32, Vec<u8>)) {
    assert!(state.fields == model.0 && *state.memory == *model.1);
    assert_eq!(Digest::of(state), Digest::of(&rebuilt(model)));
}

#[test]
fn undoing_and_looking_back_give_what_copies_do() {
    let (mut rng, mut state, mut model) = (Rng::new(1), Small::new(0), (0, vec![0; 3072]));
    let (mut copies, mut frame) = (Vec::new(), 0);
    for _ in 0..2000 {
        state.save(frame % 4);
        copies.push((frame % 4, model.clone()));
        copies.drain(..copies.len().saturating_sub(4));
        scribble(&mut state, &mut model, &mut rng);
        if rng.chance(1, 2) {
            state.settle();
        }
        assert_is(&state, &model);
        let index = rng.below(copies.len() as u32) as usize;
        let (slot, then) = copies[index].clone();
        if rng.chance(1, 3) {
            assert!(state.load(slot));
            (model, frame) = (then, slot);
            copies.truncate(index);
        } else {
            assert!(state.look_back(slot));
            assert_is(&state, &then);
            state.come_back(slot);
            frame = (frame + 1) % 4;
        }
        assert_is(&state, &model);
    }
}

#[test]
fn what_cannot_be_undone_is_refused_and_changes_nothing() {
    type Write = fn(&mut Small);
    let ways: [(Write, bool); 5] = [
        (|state| state.memory[..2048].fill(1), true),
        (|state| state.memory[..2049].fill(1), false),
        (|state| state.memory = rebuilt(&(0, vec![1; 3072])).memory, false),
        (|state| *state = state.clone(), false),
        (|state| state.clone_from(&Small::new(1)), false),
    ];
    for (write, possible) in ways {
        let mut state = Small::new(0);
        state.save(0);
        write(&mut state);
        let expected = if possible { Small::new(0) } else { state.clone() };
        assert_eq!(state.load(0), possible);
        assert!(state == expected && Digest::of(&state) == Digest::of(&expected));
    }
    let mut state = Tracked::<(), 1, 0>::new(());
    state.save(0);
    state.memory[0] = 1;
    assert!(!state.load(0) && !state.load(1) && !state.load(200));
}

#[test]
fn the_digest_is_frozen_and_sees_every_bit_and_the_order_of_pages() {
    let mut state = Tracked::<u8, 1, 0>::new(7);
    state.memory[1..4].copy_from_slice(b"abc");
    let mut seen = std::collections::HashSet::from([Digest::of(&state)]);
    assert_eq!(Digest::of(&state).bits(), 0xdcf2_c986);
    for bit in 0..8192 {
        state.memory[bit / 8] ^= 1 << (bit % 8);
        state.settle();
        assert!(seen.insert(Digest::of(&state)), "{bit}");
        state.memory[bit / 8] ^= 1 << (bit % 8);
    }
    for _ in 1..16 {
        state.memory[..].rotate_right(PAGE);
        assert!(seen.insert(Digest::of(&state)));
    }
}

#[test]
fn it_travels_as_its_fields_and_bytes_and_is_restored_in_place() {
    let (sent, mut buffer) = (rebuilt(&(5, vec![9; 3072])), [0; 3100]);
    let bytes = postcard::to_slice(&sent, &mut buffer).unwrap();
    assert_eq!((bytes.len(), &bytes[..4]), (3075, &[5, 0x80, 0x18, 9][..]));
    let mut state = sent.clone();
    (state.fields, state.memory[100]) = (0, 0);
    let before = state.clone();
    state.save(0);
    let from = &mut postcard::Deserializer::from_bytes(bytes);
    serde::Deserialize::deserialize_in_place(from, &mut state).unwrap();
    assert!(state == sent && Digest::of(&state) == Digest::of(&sent));
    assert!(state.load(0) && state == before && Digest::of(&state) == Digest::of(&before));
    assert!(postcard::from_bytes::<Tracked<u32, 2, 2>>(bytes).is_err());
}

#[test]
fn a_borrowed_memory_of_any_length_and_alignment_is_tracked_alike() {
    const LEN: usize = 1100;
    let digests = [0, 1, 2, 3].map(|offset| {
        let (mut bytes, mut books) = (vec![3; LEN + 3], vec![0xff; Tracker::bytes(LEN, 128) + 3]);
        let (memory, mut ledger) = (&mut bytes[offset..][..LEN], Ledger::BLANK);
        assert!(Tracker::in_bytes(&mut ledger, &mut books[..100], LEN).is_none());
        let books = &mut books[offset..][..Tracker::bytes(LEN, 128)];
        let mut tracker = Tracker::in_bytes(&mut ledger, books, LEN).unwrap();
        tracker.forget();
        let start = tracker.position(memory);
        tracker.mark(memory, 1080..usize::MAX);
        memory[1080..].fill(4);
        assert_eq!(tracker.unmarked(memory), None);
        assert!(tracker.undo(memory, start) && *memory == [3; LEN]);
        memory[130] = 5;
        assert_eq!(tracker.unmarked(memory), Some(128));
        memory[130] = 3;
        assert_eq!(ledger.digest(memory), Ledger::BLANK.digest(memory));
        ledger.digest(memory)
    });
    assert_eq!(digests, [digests[0]; 4]);
}
