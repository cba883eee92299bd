//! The effects of one unconfirmed frame, across its re-runs.

use crate::{MAX_EFFECTS_PER_FRAME, Stage};

/// A frame's list holds the effects of its last run in order, then those that only earlier runs
/// had. Keeping the latter until confirmation stops an effect that comes back from being
/// predicted twice.
#[derive(Clone, Copy, PartialEq)]
#[repr(u8)]
pub(super) enum EffectSlot<E> {
    Empty,
    Live(E),
    Undone(E),
}

type List<E> = [EffectSlot<E>; MAX_EFFECTS_PER_FRAME];

impl<E: Copy> EffectSlot<E> {
    fn effect(self) -> Option<E> {
        match self {
            Self::Empty => None,
            Self::Live(effect) | Self::Undone(effect) => Some(effect),
        }
    }
}

#[inline]
pub(super) fn is_empty<E>(list: &List<E>) -> bool {
    matches!(list[0], EffectSlot::Empty)
}

/// Notes what a run of the frame emitted.
#[inline(never)]
pub(super) fn note_run<E: Copy + PartialEq>(
    list: &mut List<E>,
    emitted: &[E],
    tell: &mut dyn FnMut(E, Stage),
) {
    let mut earlier = core::mem::replace(list, [EffectSlot::Empty; MAX_EFFECTS_PER_FRAME]);
    let mut slots = list.iter_mut();
    for (&effect, slot) in emitted.iter().zip(&mut slots) {
        *slot = EffectSlot::Live(effect);
        match earlier.iter_mut().find(|known| known.effect() == Some(effect)) {
            Some(known) => *known = EffectSlot::Empty,
            None => tell(effect, Stage::Predicted),
        }
    }
    for effect in earlier.iter().filter_map(|slot| slot.effect()) {
        match slots.next() {
            Some(slot) => *slot = EffectSlot::Undone(effect),
            None => tell(effect, Stage::Cancelled),
        }
    }
}

/// Empties the list. What the last run emitted reaches `outcome`; the rest is cancelled.
#[inline(never)]
pub(super) fn settle<E: Copy>(list: &mut List<E>, outcome: Stage, tell: &mut dyn FnMut(E, Stage)) {
    for slot in list {
        match core::mem::replace(slot, EffectSlot::Empty) {
            EffectSlot::Empty => break,
            EffectSlot::Live(effect) => tell(effect, outcome),
            EffectSlot::Undone(effect) => tell(effect, Stage::Cancelled),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use Stage::{Cancelled, Confirmed, Predicted};

    fn told(runs: &[&[u8]]) -> heapless::Vec<(u8, Stage), 32> {
        let (mut list, mut told) = ([EffectSlot::Empty; 8], heapless::Vec::new());
        let tell = &mut |effect, stage| told.push((effect, stage)).unwrap();
        runs.iter().for_each(|run| note_run(&mut list, run, tell));
        settle(&mut list, Confirmed, tell);
        assert!(is_empty(&list));
        told
    }

    #[test]
    fn an_effect_that_goes_and_comes_back_is_predicted_once() {
        assert_eq!(told(&[&[1], &[], &[1]]), [(1, Predicted), (1, Confirmed)]);
    }

    #[test]
    fn equal_effects_are_told_apart_by_occurrence() {
        let expected = [(1, Predicted), (1, Predicted), (1, Confirmed), (1, Cancelled)];
        assert_eq!(told(&[&[1, 1], &[1]]), expected);
    }

    #[test]
    fn an_undone_effect_with_no_room_left_is_cancelled_early() {
        let told = told(&[&[9], &[1; 8]]);
        assert_eq!(told.iter().position(|&entry| entry == (9, Cancelled)), Some(9));
        assert_eq!(told.iter().filter(|&&entry| entry == (1, Confirmed)).count(), 8);
    }
}
