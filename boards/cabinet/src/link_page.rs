//! The link test page, which the screen, the console and `tickstep status` all show.

mod wire;

use crate::Settings;
use crate::numbering::Numbering;
use crate::office::Statement;
use core::fmt;
use serde::{Deserialize, Serialize};
use tickstep::{
    Cabinet, CabinetSet, Checksum, Desync, Frame, Game, GameId, JoinFailure, LinkStats, Mismatch,
    Session, Status,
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
    /// How many cabinets should play.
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
    /// What release 0.1.0 does not tell.
    #[serde(default, deserialize_with = "wire::if_present")]
    pub troubles: Troubles,
    /// Its money, audits and scores. Release 0.1.0 keeps none.
    #[serde(default, deserialize_with = "wire::if_present")]
    pub statement: Option<Statement>,
}

/// What keeps cabinets that hear each other from playing together as usual.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Troubles {
    /// The match is paused. Its status travels as one of waiting.
    pub paused: bool,
    /// Members that slow it.
    pub lagging: CabinetSet,
    /// Those who play in another match.
    pub other_match: CabinetSet,
    /// That one is to go on, and this one to join it.
    pub other_is_senior: bool,
    /// Why each number does not get into a match.
    #[serde(with = "wire")]
    pub failures: [Option<JoinFailure>; NUMBERS],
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
    /// It plays with this one, and slows the match.
    Lagging(LinkStats),
    /// It plays in another match, which may be the senior one.
    Apart {
        /// Whether it is.
        senior: bool,
    },
    /// It does not get into a match. The number may be the page's own.
    CannotJoin(JoinFailure),
}

impl LinkPage {
    #[inline(never)]
    pub(crate) fn new<G: Game>(
        session: &Session<'_, G>,
        settings: &Settings,
        numbering: &Numbering,
    ) -> Self {
        let (frame, checksum) = session.confirmed();
        let links: [_; NUMBERS] =
            core::array::from_fn(|number| session.link(Cabinet::new(number as u8)));
        let (other, numbers) = (session.other_match(), (0..).map(Cabinet::new).zip(&links));
        let troubles = Troubles {
            paused: session.status() == Status::Paused,
            lagging: numbers.take(NUMBERS).filter(|it| it.1.lagging).map(|it| it.0).collect(),
            other_match: other.map_or(CabinetSet::EMPTY, |other| other.cabinets),
            other_is_senior: other.is_some_and(|other| other.senior),
            failures: links.map(|link| link.join_failure),
        };
        Self {
            game: G::ID.name().try_into().unwrap_or_default(),
            rules: G::ID.rules(),
            cabinet: session.cabinet(),
            group: settings.group,
            cabinets: numbering.expected_cabinets(),
            status: session.status(),
            players: session.players(),
            frame,
            checksum,
            desync: session.desync(),
            links,
            troubles,
            statement: None,
        }
    }

    /// Every number that is expected or heard.
    pub fn findings(&self) -> impl Iterator<Item = (u8, Finding)> {
        (0..).zip(self.links).filter_map(|(number, link)| {
            let Troubles { lagging, other_match, other_is_senior: senior, failures, .. } =
                self.troubles;
            let (cabinet, own) = (Cabinet::new(number), number == self.cabinet.number());
            let failure = failures[cabinet.index()].filter(|_| own || link.connected);
            let finding = match (link.mismatch, failure) {
                (Some(mismatch), _) => Finding::Refused(mismatch),
                (_, Some(failure)) => Finding::CannotJoin(failure),
                _ if own => Finding::Own,
                _ if other_match.contains(cabinet) => Finding::Apart { senior },
                _ if lagging.contains(cabinet) => Finding::Lagging(link),
                _ if link.connected => Finding::Linked(link),
                _ if number < self.cabinets => Finding::Missing,
                _ => return None,
            };
            Some((number, finding))
        })
    }

    /// Whether every number is as it should be, and no desync has stopped this cabinet.
    pub fn is_sound(&self) -> bool {
        let sound = |(_, finding)| matches!(finding, Finding::Own | Finding::Linked(_));
        self.status != Status::Halted && self.findings().all(sound)
    }

    /// The status in a word.
    pub fn doing(&self) -> &'static str {
        match self.status {
            _ if self.troubles.paused => "paused",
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
            Self::Lagging(_) => f.write_str("LAGGING: it slows the match"),
            Self::Apart { senior: true } => {
                f.write_str("OTHER MATCH: this one joins it at a break")
            }
            Self::Apart { senior: false } => {
                f.write_str("OTHER MATCH: it joins this one at a break")
            }
            Self::CannotJoin(failure) => write!(f, "CANNOT JOIN: {failure}"),
            Self::Missing => f.write_str("MISSING"),
            Self::Refused(mismatch) => write!(f, "REFUSED: {mismatch}"),
        }
    }
}
