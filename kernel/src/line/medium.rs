//! What a cabinet has to be told about its line.

use crate::MAX_DATAGRAM;
use crate::wire::line::{Address, Fragment};

/// The limits of a line that no cabinet can find out for itself. Its speed is not among them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Medium {
    max_datagram: u16,
    shared: bool,
}

impl Medium {
    /// The least that [`with_max_datagram`](Self::with_max_datagram) takes.
    pub const MIN_DATAGRAM: usize = 32;

    /// One that takes any datagram to the cabinet that it is for, as Ethernet does.
    pub const fn new() -> Self {
        Self { max_datagram: MAX_DATAGRAM as u16, shared: false }
    }

    /// No datagram is longer than `bytes`. Those that would be are sent in fragments.
    ///
    /// # Panics
    /// If that is less than [`MIN_DATAGRAM`](Self::MIN_DATAGRAM).
    #[must_use]
    pub const fn with_max_datagram(self, bytes: usize) -> Self {
        assert!(bytes >= Self::MIN_DATAGRAM, "a line has to carry datagrams of 32 bytes");
        let max_datagram = if bytes < MAX_DATAGRAM { bytes } else { MAX_DATAGRAM } as u16;
        Self { max_datagram, ..self }
    }

    /// All hear whatever one sends, as on a cable or by radio. A tick's input then goes to all in
    /// one datagram, and the link may ignore each [`Destination`](crate::Destination).
    #[must_use]
    pub const fn shared(self) -> Self {
        Self { shared: true, ..self }
    }

    pub(super) const fn max_datagram(self) -> usize {
        self.max_datagram as usize
    }

    pub(super) const fn is_shared(self) -> bool {
        self.shared
    }

    /// How long to make a message that could be any length. One lost fragment loses all of it, but
    /// the shorter it is, the more of it is header.
    pub(super) const fn handy_len(self) -> usize {
        let len = self.max_datagram();
        (if len >= 128 { len } else { 3 * (len - Fragment::LEN) }) - Address::LEN
    }
}

impl Default for Medium {
    fn default() -> Self {
        Self::new()
    }
}
