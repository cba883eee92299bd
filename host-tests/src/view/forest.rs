//! The states of a match as trees that share whatever they have in common.

use crate::fields::{Key, Node};
use indexmap::IndexSet;
use serde::Serialize;

#[derive(PartialEq, Eq, Hash, Serialize)]
#[serde(untagged)]
enum Branch {
    Leaf(String),
    /// The number of its shape, then those of its members.
    Group(Vec<usize>),
}

#[derive(Default)]
pub(super) struct Forest {
    /// The keys of a group's members, as they go on a path: `.health` or `[0]`.
    shapes: IndexSet<Vec<String>>,
    branches: IndexSet<Branch>,
}

impl Forest {
    /// Returns the number of the tree's root.
    pub fn add(&mut self, state: &impl Serialize) -> usize {
        self.plant(Node::of(state))
    }

    fn plant(&mut self, node: Node) -> usize {
        let members = match node {
            Node::Leaf(text) => return self.branches.insert_full(Branch::Leaf(text)).0,
            Node::Some(inner) => return self.plant(*inner),
            Node::Variant(name, inner) => vec![(Key::Name(name), *inner)],
            Node::Group(members) => members,
        };
        let step = |(key, _): &(Key, Node)| match key {
            Key::Name(name) => [".", name].concat(),
            key => key.after(""),
        };
        let mut group = vec![self.shapes.insert_full(members.iter().map(step).collect()).0];
        group.extend(members.into_iter().map(|(_, node)| self.plant(node)));
        self.branches.insert_full(Branch::Group(group)).0
    }
}

impl Serialize for Forest {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        (Vec::from_iter(&self.shapes), Vec::from_iter(&self.branches)).serialize(serializer)
    }
}
