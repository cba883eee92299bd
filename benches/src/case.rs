//! The matches that are measured.

use crate::link::LinkModel;
use std::fmt;
use std::str::FromStr;
use std::time::Duration;

/// A number of cabinets and a link, written as in `2C`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Case {
    pub cabinets: u8,
    pub link: Link,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Link {
    A,
    C,
    D,
}

impl Case {
    pub const TYPICAL: Self = Self::new(2, Link::C);
    pub const HARSH: Self = Self::new(2, Link::D);
    pub const COMPARED: [Self; 4] =
        [Self::new(2, Link::A), Self::TYPICAL, Self::HARSH, Self::new(4, Link::C)];

    pub const fn new(cabinets: u8, link: Link) -> Self {
        Self { cabinets, link }
    }

    pub fn model(self) -> LinkModel {
        let (rtt, jitter, loss) = match self.link {
            Link::A => (0, 0, 0.0),
            Link::C => (100, 10, 5.0),
            Link::D => (200, 30, 20.0),
        };
        let [rtt, jitter] = [rtt, jitter].map(Duration::from_millis);
        LinkModel { rtt, jitter, loss, ..LinkModel::default() }
    }
}

impl fmt::Display for Case {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{:?}", self.cabinets, self.link)
    }
}

impl FromStr for Case {
    type Err = &'static str;

    fn from_str(name: &str) -> Result<Self, Self::Err> {
        let mut all = (2..=8).flat_map(|n| [Link::A, Link::C, Link::D].map(|it| Self::new(n, it)));
        all.find(|case| case.to_string() == name).ok_or("write 2 to 8 cabinets and A, C or D")
    }
}
