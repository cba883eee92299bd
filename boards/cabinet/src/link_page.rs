//! The link test page, which the screen, the console and `tickstep status` all show.

mod wire;

use crate::Settings;
use core::fmt;
use serde::{Deserialize, Serialize};
use tickstep::{
    Cabinet, CabinetSet, Checksum, Desync, Frame, Game, GameId, LinkStats, Mismatch, Session,
    Status,
};

const NUMBERS: usize = 8;

/// One cabinet's view of its group. The fields, in this order, are part of the service protocol.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct LinkPage {
    /// The game's name.
    pub game: heapless::String<{ GameId::MAX_NAME }>,
    /// The version of its rules.
    pub rules: u16,
    /// Whose page it is.
    pub cabinet: Cabinet,
    /// Its group.
    pub group: u8,
    /// How many cabinets are set to play.
    pub cabinets: u8,
    /// What it is doing.
    #[serde(with = "wire")]
    pub status: Status,
    /// Who plays in its match.
    pub players: CabinetSet,
    /// Its last confirmed frame.
    pub frame: Frame,
    /// That frame's checksum.
    pub checksum: Checksum,
    /// Its last desync.
    #[serde(with = "wire")]
    pub desync: Option<Desync>,
    /// Its link to each number.
    #[serde(with = "wire")]
    pub links: [LinkStats; NUMBERS],
}

/// What a page says about one number.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Finding {
    /// It is the page's own.
    Own,
    /// The two hear each other.
    Linked(LinkStats),
    /// It should play, and is not heard.
    Missing,
    /// The two cannot play together.
    Refused(Mismatch),
}

impl LinkPage {
    #[inline(never)]
    pub(crate) fn new<G: Game>(session: &Session<'_, G>, settings: &Settings) -> Self {
        let (frame, checksum) = session.confirmed();
        Self {
            game: G::ID.name().try_into().unwrap_or_default(),
            rules: G::ID.rules(),
            cabinet: session.cabinet(),
            group: settings.group,
            cabinets: settings.cabinets,
            status: session.status(),
            players: session.players(),
            frame,
            checksum,
            desync: session.desync(),
            links: core::array::from_fn(|number| session.link(Cabinet::new(number as u8))),
        }
    }

    /// Every number that is expected or heard.
    pub fn findings(&self) -> impl Iterator<Item = (u8, Finding)> {
        (0..).zip(self.links).filter_map(|(number, link)| {
            let finding = match link.mismatch {
                Some(mismatch) => Finding::Refused(mismatch),
                None if number == self.cabinet.number() => Finding::Own,
                None if link.connected => Finding::Linked(link),
                None if number < self.cabinets => Finding::Missing,
                None => return None,
            };
            Some((number, finding))
        })
    }

    /// Whether nobody is missing or refused, and no desync has stopped this cabinet.
    pub fn is_sound(&self) -> bool {
        let sound = |(_, finding)| matches!(finding, Finding::Own | Finding::Linked(_));
        self.status != Status::Halted && self.findings().all(sound)
    }

    /// The status in a word.
    pub fn doing(&self) -> &'static str {
        match self.status {
            Status::Searching => "searching",
            Status::Joining => "joining",
            Status::Playing => "playing",
            Status::Spectating => "spectating",
            Status::Halted => "halted",
            Status::Left => "left",
            _ => "waiting",
        }
    }
}

/// At most 11 lines.
impl fmt::Display for LinkPage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { cabinet, group, rules, frame, checksum, .. } = self;
        let game = self.game.escape_debug();
        writeln!(f, "cabinet {cabinet}, group {group}: {game}, rules {rules}")?;
        writeln!(f, "{}, frame {frame}, checksum {checksum}", self.doing())?;
        for (number, finding) in self.findings() {
            writeln!(f, "  {number}  {finding}")?;
        }
        self.desync.map_or(Ok(()), |desync| writeln!(f, "last desync at frame {}", desync.frame))
    }
}

impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Own => f.write_str("this cabinet"),
            Self::Linked(LinkStats { round_trip, loss_percent, .. }) => {
                let tenths = round_trip.as_micros().min(u32::MAX.into()) as u32 / 100;
                let (whole, tenth) = (tenths / 10, tenths % 10);
                write!(f, "ok, round trip {whole}.{tenth} ms, loss {loss_percent}%")
            }
            Self::Missing => f.write_str("MISSING"),
            Self::Refused(mismatch) => write!(f, "REFUSED: {mismatch}"),
        }
    }
}
