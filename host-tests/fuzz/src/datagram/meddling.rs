//! What an input does to a match.

/// Datagrams fall into classes: the 16 control topics, then these.
pub const STEADY: u8 = 16;
pub const HELLO: u8 = 17;
pub const REFUSAL: u8 = 18;
/// The first of the four that lines exchange.
pub const FRAGMENT: u8 = 19;
pub const CLASSES: u8 = FRAGMENT + 4;

/// The class of a datagram that a session wrote.
pub fn class_of(datagram: &[u8]) -> u8 {
    match datagram[0] & 0xf {
        1 => HELLO,
        3 => REFUSAL,
        5 | 7 => datagram[5],
        kind @ (9 | 11 | 13 | 15) => FRAGMENT + (kind - 9) / 2,
        _ => STEADY,
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Deed {
    /// Delivers an edited copy of the latest datagram of the class, on each of `count` ticks.
    Insert,
    /// Edits the next `count` datagrams of the class.
    Edit,
    /// Loses the next `count` datagrams of the class.
    Lose,
    /// Loses all datagrams for `count` ticks.
    Cut,
    Restart,
    Desync,
}

#[derive(Clone, Copy)]
pub struct Meddling {
    pub tick: u8,
    pub deed: Deed,
    pub class: u8,
    pub from: u8,
    /// A bit for each receiver.
    pub to: u8,
    pub count: u8,
    edits: [[u8; 3]; 4],
}

impl Meddling {
    pub const LEN: usize = 18;

    pub fn parse(bytes: &[u8; Self::LEN]) -> Self {
        use Deed::*;
        let [tick, deed, class, from, to, count, edits @ ..] = *bytes;
        Self {
            tick: tick % 128,
            deed: [Insert, Edit, Lose, Cut, Restart, Desync, Insert, Edit][usize::from(deed % 8)],
            class: class % CLASSES,
            from: from % 4,
            to,
            count: count % 64 + 1,
            edits: std::array::from_fn(|index| edits.as_chunks().0[index]),
        }
    }

    pub fn reaches(&self, cabinet: usize) -> bool {
        self.to >> cabinet & 1 != 0
    }

    /// A copy of `template` in this meddling's name. It counts as new if it is a control message.
    pub fn forge(&self, template: &[u8], sequence: u32) -> Vec<u8> {
        let mut datagram = template.to_vec();
        datagram[0] = match self.class {
            STEADY => datagram[0] & 0xf1 | self.from << 1,
            _ => datagram[0] & 0x0f | self.from << 4,
        };
        if self.class < STEADY {
            datagram[1..5].copy_from_slice(&sequence.to_le_bytes());
        }
        self.edit(&mut datagram);
        datagram
    }

    pub fn edit(&self, datagram: &mut Vec<u8>) {
        for [how, at, value] in self.edits {
            let Some(at) = usize::from(at).checked_rem(datagram.len()) else { return };
            let signed = value as i8 as u32;
            match how % 8 {
                0 => {}
                1 => datagram[at] = value,
                2 => datagram[at] ^= value,
                3 => datagram.insert(at, value),
                4 => datagram.resize(2 * at + usize::from(value), value),
                5 => change_varint(datagram, at, |number| number.wrapping_add(signed)),
                6 => change_varint(datagram, at, |number| number.wrapping_add(signed << 24)),
                // Half-way round, where a wrapping number is both before and after another.
                _ => change_varint(datagram, at, |number| number.wrapping_add(signed) ^ 1 << 31),
            }
        }
    }
}

/// Control bodies are mostly varints, whose length a change of bytes would have to guess.
fn change_varint(datagram: &mut Vec<u8>, at: usize, change: impl Fn(u32) -> u32) {
    if let Ok((number, rest)) = postcard::take_from_bytes(&datagram[at..]) {
        let (end, mut room) = (datagram.len() - rest.len(), [0; 5]);
        let changed = postcard::to_slice(&change(number), &mut room).unwrap();
        datagram.splice(at..end, changed.iter().copied());
    }
}
