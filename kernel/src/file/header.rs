//! What a file says about the game and about where it came from.

use super::record::{self, Format, Kind, Record};
use super::{Error, Sink, Source};
use crate::described::{Description, Facts};
use crate::encode;
use crate::packed::Packed;
use crate::{Cabinet, Digest, Game, GameId, TickRate};
use serde::{Deserialize, Serialize};

/// Which game a file belongs to.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Header {
    name: heapless::String<{ GameId::MAX_NAME }>,
    /// The version of the game's rules.
    pub rules: u16,
    /// The digest of the game's assets.
    pub assets: Digest,
    /// How many bits an input has, with those that carry messages: 1 to 137.
    pub input_bits: u8,
    /// How fast the game runs.
    pub tick_rate: TickRate,
}

type Fields<'a> = (&'a str, u16, Digest, u8, (u32, u32));

impl Header {
    /// The game's name.
    pub fn game(&self) -> &str {
        &self.name
    }

    /// Whether `G` with these assets can simulate the file.
    ///
    /// # Errors
    /// [`Error::OtherGame`], [`Error::OtherRules`] or [`Error::OtherAssets`].
    pub fn check<G: Game>(&self, assets: &[u8]) -> Result<(), Error> {
        self.check_facts(Facts::of::<G>(), assets)
    }

    #[inline(always)]
    pub(crate) fn check_facts(&self, facts: Facts<'_>, assets: &[u8]) -> Result<(), Error> {
        if self.game() != facts.name {
            Err(Error::OtherGame)
        } else if (self.rules, self.input_bits) != (facts.rules, facts.seat_bits()) {
            Err(Error::OtherRules)
        } else if self.assets != Digest::of_bytes(assets) {
            Err(Error::OtherAssets)
        } else {
            Ok(())
        }
    }

    /// Begins a file of `G`'s, or a part of one that can stand alone.
    pub(crate) fn write<G: Game>(
        sink: &mut dyn Sink,
        format: Format,
        description: Option<&Description>,
        assets: Digest,
    ) -> Result<(), Error> {
        sink.entry_point();
        sink.write(&format.preamble());
        let facts = Facts::or_of::<G>(description);
        let fields: Fields =
            (facts.name, facts.rules, assets, facts.seat_bits(), facts.tick_rate.ratio());
        record::write(sink, Kind::HEADER, &fields, &[])
    }

    /// Reads the preamble at `offset` and the header after it. Also returns where they end.
    pub(crate) fn read(
        source: &mut dyn Source,
        format: Format,
        offset: usize,
    ) -> Result<(Self, usize), Error> {
        let offset = format.skip_preamble(source, offset)?;
        let record = Record::read(source, offset)?.ok_or(Error::Cut)?;
        if record.kind != Kind::HEADER {
            return Err(record.damaged());
        }
        let ((name, rules, assets, input_bits, (frames, seconds)), _) =
            record.parse::<Fields>(record.short_payload(source)?)?;
        let rates = 10 * u64::from(seconds)..=1000 * u64::from(seconds);
        if !(1..=137).contains(&input_bits) || seconds == 0 || !rates.contains(&u64::from(frames)) {
            return Err(record.damaged());
        }
        if input_bits > Packed::MAX_BITS {
            return Err(Error::WideInputs);
        }
        let name = name.try_into().map_err(|_| record.damaged())?;
        let tick_rate = TickRate::new(frames, seconds);
        Ok((Self { name, rules, assets, input_bits, tick_rate }, record.end()))
    }
}

/// One tagged fact about a file. Its text must come to less than 250 bytes.
// The order of the variants is part of the format.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum Meta<'a> {
    /// The cabinet that wrote the file.
    Cabinet(Cabinet),
    /// Its firmware, such as a version or a commit.
    Build(&'a str),
    /// How often it had booted.
    BootCount(u32),
    /// Seconds since it booted.
    Uptime(u64),
    /// Seconds since the start of 1970, UTC.
    Date(u64),
    /// The application's own, such as a player's name or the score.
    Field {
        /// What it is.
        name: &'a str,
        /// Its value.
        value: &'a str,
    },
    /// How the cabinet was linked, from which the players' views can be estimated.
    Link {
        /// Its longest round trip, in milliseconds.
        round_trip_ms: u16,
        /// Its input delay, in frames.
        delay: u8,
        /// How many seats each cabinet has, as for [`Layout::new`](crate::Layout::new).
        seats: [u8; 8],
    },
}

impl Meta<'_> {
    const KNOWN_TAGS: u8 = 7;

    pub(crate) fn write(&self, sink: &mut dyn Sink) -> Result<(), Error> {
        if encode::size_of(self)? > usize::from(u8::MAX) {
            return Err(Error::TooLong);
        }
        record::write(sink, Kind::META, self, &[])
    }

    /// Whether this release knows the tag of a metadata record that begins with these bytes.
    pub(crate) fn is_known(payload: &[u8]) -> bool {
        payload.first().is_some_and(|&tag| tag < Self::KNOWN_TAGS)
    }
}
