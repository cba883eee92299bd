//! The cable's framing, from its source, since its crate builds only for the console.

#[path = "../../../../boards/gba/src/cable/framing.rs"]
mod source;

use proptest::collection::vec;
use proptest::prelude::*;
use source::{ABSENT, Decoder, IDLE, encode, is_data};
use tickstep::MAX_DATAGRAM;

/// Rich in the bytes of reserved words.
fn datagram() -> impl Strategy<Value = Vec<u8>> {
    vec(prop_oneof![any::<u8>(), 0xfb_u8..], 1..=MAX_DATAGRAM)
}

fn words(datagram: &[u8]) -> Vec<u16> {
    let mut words = Vec::new();
    encode(datagram, |word| words.push(word));
    words
}

fn heard(words: impl IntoIterator<Item = u16>) -> Vec<Vec<u8>> {
    let mut decoder = Decoder::NEW;
    let hear = |word| {
        decoder.push(word);
        decoder.take().map(Vec::from)
    };
    words.into_iter().filter_map(hear).collect()
}

proptest! {
    #[test]
    fn datagrams_arrive_whole_whatever_pauses_come_between_words(datagrams in vec(datagram(), 1..4)) {
        for words in datagrams.iter().map(|it| words(it)) {
            prop_assert!(!is_data(words[0]) && is_data(words[words.len() - 1]));
            prop_assert!(!words.contains(&IDLE) && !words.contains(&ABSENT));
        }
        let stream = datagrams.iter().flat_map(|it| words(it));
        prop_assert_eq!(&heard(stream.clone()), &datagrams);
        prop_assert_eq!(heard(stream.flat_map(|word| [word, IDLE, ABSENT])), datagrams);
    }

    #[test]
    fn power_that_goes_or_comes_in_a_datagram_costs_only_that_one(
        cut in datagram(), next in datagram(), at in any::<prop::sample::Index>(),
    ) {
        let cut = words(&cut);
        let (head, tail) = cut.split_at(1 + at.index(cut.len() - 1));
        for part in [head, tail] {
            prop_assert_eq!(heard([part, &words(&next)].concat()), [&next[..]]);
        }
    }

    #[test]
    fn the_first_datagram_after_noise_arrives(
        noise in vec(prop_oneof![4 => any::<u16>(), 1 => 0xfc00_u16.., 1 => 0xfffd_u16..], 0..600),
        next in datagram(),
    ) {
        prop_assert_eq!(heard([noise, words(&next)].concat()).pop(), Some(next));
    }
}
