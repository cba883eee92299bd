//! Any serialisable value as a tree with text at its leaves.

use crate::library;
use serde::de::value::Error;
use serde::ser::{self, Serialize, Serializer};
use std::fmt;
use tickstep::math::Fx;

#[derive(Debug, PartialEq, Eq)]
pub(crate) enum Node {
    Leaf(String),
    Some(Box<Node>),
    Variant(&'static str, Box<Node>),
    Group(Vec<(Key, Node)>),
}

#[derive(Debug, PartialEq, Eq, Hash)]
pub(crate) enum Key {
    Name(&'static str),
    Index(usize),
    Entry(String),
}

impl Key {
    /// The path of this member of what is at `path`.
    pub(crate) fn after(&self, path: &str) -> String {
        match self {
            Self::Name(name) if path.is_empty() => (*name).into(),
            Self::Name(name) => format!("{path}.{name}"),
            Self::Index(index) => format!("{path}[{index}]"),
            Self::Entry(key) => format!("{path}[{key}]"),
        }
    }
}

impl Node {
    pub(crate) fn of<T: Serialize + ?Sized>(value: &T) -> Self {
        value.serialize(Builder).unwrap_or_else(|error| Self::Leaf(format!("<{error}>")))
    }
}

impl fmt::Display for Node {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let members = match self {
            Self::Leaf(text) => return f.write_str(text),
            Self::Some(inner) => return write!(f, "Some({inner})"),
            Self::Variant(name, inner) => return write!(f, "{name}({inner})"),
            Self::Group(members) => members,
        };
        let list = matches!(members.first(), None | Some((Key::Index(_), _)));
        f.write_str(if list { "[" } else { "{" })?;
        for (position, (key, node)) in members.iter().enumerate() {
            f.write_str(if position == 0 { "" } else { ", " })?;
            match key {
                Key::Name(name) => write!(f, "{name}: {node}")?,
                Key::Entry(key) => write!(f, "{key}: {node}")?,
                Key::Index(_) => node.fmt(f)?,
            }
        }
        f.write_str(if list { "]" } else { "}" })
    }
}

struct Builder;

type Built = Result<Node, Error>;

macro_rules! leaves {
    ($($method:ident($type:ty)),*) => {$(
        fn $method(self, value: $type) -> Built {
            Ok(Node::Leaf(format!("{value:?}")))
        }
    )*};
}

/// The arguments that only say which type or how long it is are ignored.
macro_rules! groups {
    ($($method:ident($($type:ty),*)),*) => {$(
        fn $method(self, $(_: $type),*) -> Result<Group, Error> {
            Ok(Group::default())
        }
    )*};
}

macro_rules! variant_groups {
    ($($method:ident),*) => {$(
        fn $method(self, _: Name, _: u32, variant: Name, _: usize) -> Result<Group, Error> {
            Ok(Group { variant: Some(variant), ..Group::default() })
        }
    )*};
}

type Name = &'static str;

impl Serializer for Builder {
    type Ok = Node;
    type Error = Error;
    type SerializeSeq = Group;
    type SerializeTuple = Group;
    type SerializeTupleStruct = Group;
    type SerializeTupleVariant = Group;
    type SerializeMap = Group;
    type SerializeStruct = Group;
    type SerializeStructVariant = Group;

    leaves!(serialize_bool(bool), serialize_char(char), serialize_str(&str));
    leaves!(serialize_i8(i8), serialize_i16(i16), serialize_i32(i32), serialize_i64(i64));
    leaves!(serialize_u8(u8), serialize_u16(u16), serialize_u32(u32), serialize_u64(u64));
    leaves!(serialize_i128(i128), serialize_u128(u128), serialize_f32(f32), serialize_f64(f64));
    groups!(serialize_seq(Option<usize>), serialize_map(Option<usize>), serialize_tuple(usize));
    groups!(serialize_tuple_struct(Name, usize), serialize_struct(Name, usize));
    variant_groups!(serialize_tuple_variant, serialize_struct_variant);

    fn serialize_bytes(self, bytes: &[u8]) -> Built {
        self.collect_seq(bytes)
    }

    fn serialize_none(self) -> Built {
        Ok(Node::Leaf("None".into()))
    }

    fn serialize_some<T: Serialize + ?Sized>(self, value: &T) -> Built {
        Ok(Node::Some(Box::new(Node::of(value))))
    }

    fn serialize_unit(self) -> Built {
        Ok(Node::Leaf("()".into()))
    }

    fn serialize_unit_struct(self, name: Name) -> Built {
        Ok(Node::Leaf(name.into()))
    }

    fn serialize_unit_variant(self, _: Name, _: u32, variant: Name) -> Built {
        Ok(Node::Leaf(variant.into()))
    }

    fn serialize_newtype_struct<T: Serialize + ?Sized>(self, name: Name, value: &T) -> Built {
        let inner = Node::of(value);
        if name == Fx::SERDE_NAME
            && let Ok(bits) = inner.to_string().parse()
        {
            return Ok(Node::Leaf(Fx::from_bits(bits).to_string()));
        }
        Ok(if name == library::SERDE_NAME { library::name_fields(inner) } else { inner })
    }

    fn serialize_newtype_variant<T: Serialize + ?Sized>(
        self,
        _: Name,
        _: u32,
        variant: Name,
        value: &T,
    ) -> Built {
        Ok(Node::Variant(variant, Box::new(Node::of(value))))
    }

    /// As for checksums and postcard, so that the same fields are seen.
    fn is_human_readable(&self) -> bool {
        false
    }
}

#[derive(Default)]
struct Group {
    variant: Option<Name>,
    members: Vec<(Key, Node)>,
    /// A map's key that waits for its value.
    key: Option<Key>,
}

impl Group {
    fn add<T: Serialize + ?Sized>(&mut self, key: Option<Key>, value: &T) -> Result<(), Error> {
        self.members.push((key.unwrap_or(Key::Index(self.members.len())), Node::of(value)));
        Ok(())
    }

    fn finish(self) -> Built {
        let group = Node::Group(self.members);
        Ok(match self.variant {
            Some(variant) => Node::Variant(variant, Box::new(group)),
            None => group,
        })
    }
}

macro_rules! compounds {
    ($($trait:ident::$method:ident($($name:ident)?) => $key:expr),*) => {$(
        impl ser::$trait for Group {
            type Ok = Node;
            type Error = Error;

            fn $method<T>(&mut self, $($name: Name,)? value: &T) -> Result<(), Error>
            where
                T: Serialize + ?Sized,
            {
                self.add($key, value)
            }

            fn end(self) -> Built {
                self.finish()
            }
        }
    )*};
}

compounds! {
    SerializeSeq::serialize_element() => None,
    SerializeTuple::serialize_element() => None,
    SerializeTupleStruct::serialize_field() => None,
    SerializeTupleVariant::serialize_field() => None,
    SerializeStruct::serialize_field(name) => Some(Key::Name(name)),
    SerializeStructVariant::serialize_field(name) => Some(Key::Name(name))
}

impl ser::SerializeMap for Group {
    type Ok = Node;
    type Error = Error;

    fn serialize_key<T: Serialize + ?Sized>(&mut self, key: &T) -> Result<(), Error> {
        self.key = Some(Key::Entry(Node::of(key).to_string()));
        Ok(())
    }

    fn serialize_value<T: Serialize + ?Sized>(&mut self, value: &T) -> Result<(), Error> {
        let key = self.key.take();
        self.add(key, value)
    }

    fn end(self) -> Built {
        self.finish()
    }
}
