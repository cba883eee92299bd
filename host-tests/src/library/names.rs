//! Gives the saved bytes of a library's game the names in its table of fields.

use super::game;
use crate::fields::{Key, Node};
use tickstep_c::tools::{Shape, Table, Value};

/// What the loaded game's state calls itself, so that its tree is passed to [`name_fields`].
pub(crate) const SERDE_NAME: &str = "tickstep::LibraryGame";

/// Puts the fields in the place of the saved bytes, which are the state's first part.
pub(crate) fn name_fields(state: Node) -> Node {
    let Node::Group(mut parts) = state else { return state };
    let named = game().table().zip(parts.first().and_then(|(_, saved)| bytes_of(saved)));
    if let Some(fields) = named.and_then(|(table, bytes)| members(table, &mut &bytes[..])) {
        parts.splice(..1, fields);
    }
    Node::Group(parts)
}

fn bytes_of(node: &Node) -> Option<Vec<u8>> {
    let Node::Group(bytes) = node else { return None };
    bytes.iter().map(|(_, byte)| byte.to_string().parse().ok()).collect()
}

fn members(table: Table, bytes: &mut &[u8]) -> Option<Vec<(Key, Node)>> {
    let member = |field: tickstep_c::tools::Field| {
        let lengths: Vec<_> = field.lengths().collect();
        Some((Key::Name(field.name()), array(&field.shape(), &lengths, bytes)?))
    };
    table.fields().map(member).collect()
}

fn array(shape: &Shape, lengths: &[usize], bytes: &mut &[u8]) -> Option<Node> {
    match (lengths, shape) {
        (&[length, ref inner @ ..], _) => {
            let element = |index| Some((Key::Index(index), array(shape, inner, bytes)?));
            (0..length).map(element).collect::<Option<_>>().map(Node::Group)
        }
        ([], Shape::Struct(table)) => members(*table, bytes).map(Node::Group),
        ([], Shape::Scalar(scalar)) => {
            Some(Node::Leaf(match scalar.value(bytes.split_off(..scalar.saved_size())?) {
                Value::Bool(value) => value.to_string(),
                Value::Unsigned(value) => value.to_string(),
                Value::Signed(value) => value.to_string(),
                Value::F32(value) => format!("{value:?}"),
                Value::F64(value) => format!("{value:?}"),
            }))
        }
    }
}
