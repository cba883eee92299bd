//! Why a file cannot be written, read or played.

use crate::Frame;
use core::fmt;

/// Why a recording or a capture cannot be written, read or played.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum Error {
    /// It is not a file of the kind asked for.
    Foreign,
    /// It needs a later release of tickstep.
    Newer,
    /// It ends before there is anything to play.
    Cut,
    /// A record fails its check or makes no sense.
    Damaged {
        /// Where the record begins, in bytes.
        offset: usize,
    },
    /// It was made by another game.
    OtherGame,
    /// It was made under another version of the game's rules.
    OtherRules,
    /// It was made with other assets.
    OtherAssets,
    /// The game cannot serialise its state, or cannot deserialise the one in the file.
    State,
    /// A state or a piece of metadata is too long for a record.
    TooLong,
    /// The [`Source`](super::Source) failed.
    Unreadable,
    /// The recording does not have this frame.
    NoSuchFrame(Frame),
    /// Playing the recorded inputs does not give the recorded checksum.
    Diverged {
        /// The frame of that checksum. The fault may lie up to 59 frames earlier.
        frame: Frame,
    },
    /// Its inputs have over 32 bits, and this build lacks the feature `wide-inputs`.
    WideInputs,
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Foreign => f.write_str(
                "not this kind of tickstep file; recordings end in .tsr and captures in .tsc",
            ),
            Self::Newer => f.write_str("written in a newer format; update tickstep to read it"),
            Self::WideInputs => f.write_str("its inputs need tickstep's feature `wide-inputs`"),
            Self::Cut => f.write_str("cut off before there is anything to play; copy it again"),
            Self::Damaged { offset } => {
                write!(f, "damaged in the record at byte {offset}; copy it again")
            }
            Self::OtherGame => f.write_str("made by another game; open it with that one"),
            Self::OtherRules => f.write_str("made under other rules; use the build that made it"),
            Self::OtherAssets => f.write_str("made with other assets; supply the same ones"),
            Self::State => f.write_str(
                "the game's state does not pass through postcard; check its Serialize and Deserialize",
            ),
            Self::TooLong => {
                f.write_str("too long; keep a state under 16 MiB and metadata under 256 bytes")
            }
            Self::Unreadable => {
                f.write_str("reading failed; check the medium, and that its buffer holds a state")
            }
            Self::NoSuchFrame(frame) => {
                write!(f, "frame {frame} was not recorded; choose one that was")
            }
            Self::Diverged { frame } => write!(
                f,
                "the checksum of frame {frame} is not the recorded one; \
                 look for the cause with synctest and crosscheck"
            ),
        }
    }
}

impl core::error::Error for Error {}
