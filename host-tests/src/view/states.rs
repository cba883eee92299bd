//! Pairs of states on a reel, field by field. `page/states.js` reads it.
//!
//! A state is a row of fields. Each is expected to follow the field that it followed last time, and
//! its value to change as it last did; only the surprises are written. The second state of a pair
//! is expected to equal the first.

use super::reel::{Reel, zigzag};
use crate::fields::{Key, Node};
use indexmap::IndexSet;
use serde::Serialize;
use std::io;

/// Larger numbers go as text, so that all sums stay exact in JavaScript.
const LARGEST: u64 = 1 << 44;

const NO_SECOND: u64 = 0;
const SAME_AS_FIRST: u64 = 1;
const OWN_SECOND: u64 = 2;

/// The number of a path, and twice a number or one more than twice the number of a text.
type Field = (usize, i64);

/// The paths and texts of all states of a page.
#[derive(Default)]
pub(super) struct Vocabulary {
    /// Each is the path above it and a step. They are numbered from 1, as 0 is the whole state.
    paths: IndexSet<(usize, Key)>,
    texts: IndexSet<String>,
}

impl Vocabulary {
    pub fn fields(&mut self, state: &impl Serialize) -> Vec<Field> {
        let mut fields = Vec::new();
        self.flatten(0, Node::of(state), &mut fields);
        fields
    }

    fn flatten(&mut self, path: usize, node: Node, fields: &mut Vec<Field>) {
        let members = match node {
            Node::Leaf(text) => return fields.push((path, self.value(text))),
            Node::Some(inner) => return self.flatten(path, *inner, fields),
            Node::Variant(name, inner) => vec![(Key::Name(name), *inner)],
            Node::Group(members) => members,
        };
        if members.is_empty() {
            fields.push((path, self.value("[]".into())));
        }
        for (key, node) in members {
            let below = self.paths.insert_full((path, key)).0 + 1;
            self.flatten(below, node, fields);
        }
    }

    fn value(&mut self, text: String) -> i64 {
        let is_plain = text == "0" || !text.trim_start_matches('-').starts_with(['0', '+']);
        match text.parse::<i64>() {
            Ok(number) if is_plain && number.unsigned_abs() < LARGEST => 2 * number,
            _ => 2 * self.texts.insert_full(text).0 as i64 + 1,
        }
    }
}

impl Serialize for Vocabulary {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let step = |(above, key): &(usize, Key)| match key {
            Key::Name(name) => (*above, [".", name].concat()),
            key => (*above, key.after("")),
        };
        let paths: Vec<_> = self.paths.iter().map(step).collect();
        (paths, Vec::from_iter(&self.texts)).serialize(serializer)
    }
}

/// What is expected of a path.
#[derive(Clone, Copy, Default)]
struct Habit {
    follower: usize,
    value: i64,
    change: i64,
}

#[derive(Default)]
pub(super) struct States {
    reel: Reel,
    /// By path. The follower of the whole state is its first field.
    habits: Vec<Habit>,
}

impl States {
    pub fn add(&mut self, first: &[Field], second: Option<&[Field]>) -> io::Result<()> {
        if self.reel.begin_entry()? {
            self.habits.clear();
        }
        self.put(first, true);
        match second {
            None => self.reel.put(NO_SECOND),
            Some(second) if second == first => self.reel.put(SAME_AS_FIRST),
            Some(second) => {
                self.reel.put(OWN_SECOND);
                self.put(second, false);
            }
        }
        Ok(())
    }

    /// Writes the number of fields, then by turns a count of expected fields and a surprise.
    fn put(&mut self, fields: &[Field], is_first: bool) {
        self.reel.put(fields.len() as u64);
        let (mut before, mut expected) = (0, 0);
        for &(path, value) in fields {
            self.habits.resize(self.habits.len().max(path + 1), Habit::default());
            let (habit, is_astray) = (self.habits[path], self.habits[before].follower != path);
            let surprise = value - habit.value - if is_first { habit.change } else { 0 };
            if surprise != 0 || is_astray {
                self.reel.put(std::mem::take(&mut expected));
                self.reel.put(2 * zigzag(surprise) + u64::from(is_astray));
                if is_astray {
                    self.reel.put(path as u64);
                }
            } else {
                expected += 1;
            }
            if is_first {
                self.habits[before].follower = path;
                (self.habits[path].value, self.habits[path].change) = (value, value - habit.value);
            }
            before = path;
        }
        self.reel.put(expected);
    }

    pub fn finish(self) -> io::Result<String> {
        self.reel.finish()
    }
}
