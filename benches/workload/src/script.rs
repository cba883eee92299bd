//! What the host and the firmware tell each other, as files of little-endian 32-bit words.
//!
//! The host plays a match and writes all that reached cabinet 0 into `script`: a [`Setup`], then a
//! [`Wake`] and its datagram for each turn. The kernel is deterministic, so firmware that is fed
//! the script lives through the same match. It writes `report`: the [`Prices`], a [`Bill`] for each
//! turn, and the [`Memory`]. Firmware that needs no script writes a count for each [`Operation`].

macro_rules! records {
    ($($(#[$doc:meta])* $name:ident { $($(#[$field_doc:meta])* $field:ident,)* })*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default)]
        pub struct $name {
            $($(#[$field_doc])* pub $field: u32,)*
        }

        impl $name {
            /// Hands over the record word by word.
            pub fn write(self, mut put: impl FnMut(u32)) {
                $(put(self.$field);)*
            }

            /// Takes a record word by word.
            pub fn read(mut take: impl FnMut() -> Option<u32>) -> Option<Self> {
                Some(Self { $($field: take()?,)* })
            }
        }
    )*};
}

records! {
    /// The shape of the match.
    Setup {
        /// How many play.
        cabinets,
        /// The size of the snapshot ring.
        snapshots,
        /// The size of the game's state.
        state_bytes,
    }

    /// The beginning of a turn.
    Wake {
        /// The cabinet's clock.
        micros,
        /// What its player presses, should the kernel ask.
        input,
        /// The length of the datagram that follows; zero if none came.
        datagram_bytes,
    }

    /// The instructions of one call of each [`Part`](crate::Part).
    Prices {
        /// Running a frame.
        step,
        /// Saving or loading a snapshot.
        copy,
        /// Hashing the state.
        checksum,
    }

    /// What a turn cost and did.
    Bill {
        /// The kernel's and the game's.
        instructions,
        /// Frames run.
        steps,
        /// Snapshots saved or loaded.
        copies,
        /// States hashed.
        checksums,
        /// The length of all datagrams sent.
        bytes_sent,
        /// The confirmed checksum afterwards.
        chain,
    }

    /// The memory that a match took, in bytes.
    Memory {
        /// The storage and the session, less the game's states.
        kernel,
        /// One of the game's states.
        state,
        /// The deepest that the stack went below the caller of the kernel.
        stack,
    }
}

/// What is measured on its own.
#[derive(Clone, Copy, Debug)]
#[expect(missing_docs, reason = "`Operation::ALL` describes each")]
pub enum Operation {
    Add,
    Multiply,
    Divide,
    SquareRoot,
    Sine,
    Atan2,
    Length,
    Random,
    ChecksumStruct,
    ChecksumBytes,
    CopyStruct,
    CopyBytes,
    Record,
}

impl Operation {
    /// Each with its description, in the order of the report.
    pub const ALL: [(Self, &str); 13] = [
        (Self::Add, "Fx add"),
        (Self::Multiply, "Fx multiply"),
        (Self::Divide, "Fx divide"),
        (Self::SquareRoot, "Fx square root"),
        (Self::Sine, "sine"),
        (Self::Atan2, "atan2"),
        (Self::Length, "vector length"),
        (Self::Random, "random number"),
        (Self::ChecksumStruct, "checksum of a 256-byte struct"),
        (Self::ChecksumBytes, "checksum of a 4 KiB byte array"),
        (Self::CopyStruct, "copy of a 256-byte struct"),
        (Self::CopyBytes, "copy of a 4 KiB byte array"),
        (Self::Record, "recording a frame of two seats"),
    ];
}
