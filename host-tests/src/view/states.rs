//! States on a reel, field by field. `page/states.js` reads it.
//!
//! A state is a row of fields. Each is expected to follow the field that it followed last time, and
//! its value to change as it last did; only the surprises are written.

use super::reel::{Reel, zigzag};
use crate::fields::{Key, Node};
use indexmap::IndexSet;
use serde::Serialize;
use std::io;

/// Larger numbers go as text, so that all sums stay exact in JavaScript.
const LARGEST: u64 = 1 << 44;

/// A value that changes by more has been replaced, and is not expected to change so again.
const LARGEST_CHANGE: u64 = 1 << 21;

/// The number of a path, and twice a number or one more than twice the number of a text.
pub(super) type Field = (usize, i64);

/// The paths and texts of all states of a page.
#[derive(Default)]
pub(super) struct Vocabulary {
    /// Each is the path above it and a step. They are numbered from 1, as 0 is the whole state.
    paths: IndexSet<(usize, Key)>,
    texts: IndexSet<String>,
    last_path: usize,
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
            // Paths mostly come in the order in which they first came, which saves the hashing.
            let (step, next) = ((path, key), self.last_path);
            let is_next = self.paths.get_index(next) == Some(&step);
            let below = 1 + if is_next { next } else { self.paths.insert_full(step).0 };
            self.last_path = below;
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
    /// Adds a state that is like the one before.
    pub fn add(&mut self, fields: &[Field]) -> io::Result<()> {
        if self.reel.begin_entry()? {
            self.habits.clear();
        }
        self.put(fields);
        Ok(())
    }

    /// Adds a state that is like `model`, which the reader has from elsewhere.
    pub fn add_like(&mut self, fields: &[Field], model: &[Field]) -> io::Result<()> {
        self.reel.begin_entry()?;
        self.habits.clear();
        let mut before = 0;
        for &(path, value) in model {
            self.habit(path).value = value;
            self.habit(std::mem::replace(&mut before, path)).follower = path;
        }
        self.put(fields);
        Ok(())
    }

    fn habit(&mut self, path: usize) -> &mut Habit {
        if path >= self.habits.len() {
            self.habits.resize(path + 1, Habit::default());
        }
        &mut self.habits[path]
    }

    /// Writes the number of fields, then by turns a count of expected fields and a surprise.
    fn put(&mut self, fields: &[Field]) {
        self.reel.put(fields.len() as u64);
        let (mut before, mut expected) = (0, 0);
        for &(path, value) in fields {
            let is_astray = std::mem::replace(&mut self.habit(before).follower, path) != path;
            let habit = self.habit(path);
            let change = value - std::mem::replace(&mut habit.value, value);
            let surprise = change - habit.change;
            habit.change = if change.unsigned_abs() > LARGEST_CHANGE { 0 } else { change };
            if surprise != 0 || is_astray {
                self.reel.put(std::mem::take(&mut expected));
                self.reel.put(2 * zigzag(surprise) + u64::from(is_astray));
                if is_astray {
                    self.reel.put(path as u64);
                }
            } else {
                expected += 1;
            }
            before = path;
        }
        self.reel.put(expected);
    }

    pub fn finish(self) -> io::Result<String> {
        self.reel.finish()
    }
}
