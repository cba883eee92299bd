//! Names the fields in which two states differ, from nothing but their `Serialize`.
//!
//! ```
//! use tickstep::math::{Fx, Vec2};
//!
//! let expected = [Vec2::ZERO, Vec2::new(Fx::from_ratio(-5, 2), Fx::ZERO)];
//! let actual = [Vec2::ZERO, Vec2::new(Fx::from_ratio(-9, 4), Fx::ZERO)];
//! let differences = tickstep_host::fields::diff(&expected, &actual);
//! assert_eq!(differences[0].to_string(), "[1].x: expected -2.5, found -2.25");
//! ```

#[cfg(test)]
mod tests;
mod tree;

use serde::Serialize;
use std::collections::HashMap;
use std::fmt;
pub(crate) use tree::{Key, Node};

/// Stands for the value of a field that only the other state has.
const ABSENT: &str = "nothing";

/// One field with two values.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Difference {
    /// The way to it, as in Rust: `fighters[1].velocity.x`. Options and newtypes add nothing to
    /// it, and an enum adds its variant. It is empty for the state as a whole.
    pub path: String,
    /// What it should be. Fixed-point numbers are decimals.
    pub expected: String,
    /// What it is.
    pub actual: String,
}

impl Difference {
    /// A line for people, in which `who` "had" the actual value.
    pub(crate) fn line(&self, who: &str) -> String {
        format!("{}: expected {}, {who} had {}", self.name(), self.expected, self.actual)
    }

    pub(crate) fn name(&self) -> &str {
        if self.path.is_empty() { "the state" } else { &self.path }
    }
}

impl fmt::Display for Difference {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: expected {}, found {}", self.name(), self.expected, self.actual)
    }
}

/// Every field that differs, in the order of serialising. Enums that are different variants are
/// one difference. A value whose `Serialize` fails shows as that error.
pub fn diff<T: Serialize + ?Sized>(expected: &T, actual: &T) -> Vec<Difference> {
    let mut found = Vec::new();
    compare(String::new(), Some(&Node::of(expected)), Some(&Node::of(actual)), &mut found);
    found
}

fn compare(
    path: String,
    expected: Option<&Node>,
    actual: Option<&Node>,
    found: &mut Vec<Difference>,
) {
    match (expected, actual) {
        _ if expected == actual => {}
        (Some(Node::Some(expected)), Some(Node::Some(actual))) => {
            compare(path, Some(expected), Some(actual), found);
        }
        (Some(Node::Variant(name, expected)), Some(Node::Variant(other, actual)))
            if name == other =>
        {
            compare(Key::Name(name).after(&path), Some(expected), Some(actual), found);
        }
        (Some(Node::Group(expected)), Some(Node::Group(actual))) => {
            compare_groups(path, expected, actual, found);
        }
        _ => {
            let show = |node: Option<&Node>| node.map_or(ABSENT.into(), Node::to_string);
            found.push(Difference { path, expected: show(expected), actual: show(actual) });
        }
    }
}

fn compare_groups(
    path: String,
    expected: &[(Key, Node)],
    actual: &[(Key, Node)],
    found: &mut Vec<Difference>,
) {
    let before = found.len();
    let mut unmatched: HashMap<_, _> = actual.iter().map(|(key, node)| (key, node)).collect();
    for (key, node) in expected {
        compare(key.after(&path), Some(node), unmatched.remove(key), found);
    }
    for (key, node) in actual.iter().filter(|(key, _)| unmatched.contains_key(key)) {
        compare(key.after(&path), None, Some(node), found);
    }
    // The same entries in another order, as from a hash map, still change the checksum.
    if found.len() == before {
        let order = |entries: &[(Key, Node)]| {
            let keys: String = entries.iter().map(|(key, _)| key.after("")).collect();
            format!("the order {keys}")
        };
        found.push(Difference { path, expected: order(expected), actual: order(actual) });
    }
}
