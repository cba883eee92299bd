//! What a page holds, and the page as a file. `page/data.js` reads it.

use super::forest::Forest;
use super::sprites::Album;
use anyhow::Result;
use base64::prelude::{BASE64_STANDARD, Engine};
use flate2::Compression;
use flate2::write::GzEncoder;
use serde::Serialize;
use std::io::Write;
use tickstep::{Digest, Frame, FrameInputs, Seat};
use tickstep_hal::{Playable, Viewer};

const SCRIPT: &str = concat!(
    include_str!("page/data.js"),
    include_str!("page/screen.js"),
    include_str!("page/timeline.js"),
    include_str!("page/tree.js"),
    include_str!("page/player.js"),
);

/// The numbers of a state's picture and tree.
pub(super) type Shot = (usize, usize);

/// The lists have an entry for each moment; they are apart because they compress better so.
#[derive(Default, Serialize)]
pub(super) struct Page {
    pub title: String,
    pub notes: Vec<String>,
    pub captions: [String; 2],
    /// The moment at which it opens.
    pub opens_at: usize,
    /// The paths of fields to mark throughout.
    pub marked: Vec<String>,
    pub frames: Vec<Frame>,
    pub left: Vec<Shot>,
    pub right: Vec<Option<Shot>>,
    /// By seat; null while it is absent.
    pub inputs: [Vec<Option<u32>>; Seat::COUNT],
    pub guessed: Vec<u8>,
    pub corrected: Vec<u8>,
    /// Pictures; it may end before the match does.
    pub ghost: Vec<usize>,
    /// For each of those, where the ghost's seats are.
    pub ghost_places: Vec<[Option<(i32, i32)>; Seat::COUNT]>,
    #[serde(skip)]
    pub album: Album,
    pub forest: Forest,
}

impl Page {
    /// Adds a moment. `guessed` and `corrected` are the caller's to fill, or to leave empty.
    pub fn push<G: Playable>(
        &mut self,
        viewer: &Viewer<'_>,
        frame: Frame,
        inputs: &FrameInputs,
        left: &G,
        right: Option<&G>,
    ) {
        let mut shoot = |state: &G| (self.album.add(state, viewer), self.forest.add(state));
        let shot = shoot(left);
        let same = |right: &G| Digest::of(right) == Digest::of(left);
        self.right.push(right.map(|right| if same(right) { shot } else { shoot(right) }));
        self.left.push(shot);
        self.frames.push(frame);
        for (seat, column) in (0..).map(Seat::new).take(Seat::COUNT).zip(&mut self.inputs) {
            // A lane has 32 rows, which the words of a wide input share.
            let folded = |bits: u128| (bits ^ bits >> 32 ^ bits >> 64 ^ bits >> 96) as u32;
            column.push(inputs.packed_wide(seat).map(folded));
        }
    }

    pub fn push_ghost<G: Playable>(&mut self, viewer: &Viewer<'_>, state: &G) {
        let place =
            |seat| state.locate(Seat::new(seat as u8)).map(|at| (at.x.round(), at.y.round()));
        self.ghost.push(self.album.add(state, viewer));
        self.ghost_places.push(std::array::from_fn(place));
    }

    /// Everything from a file is inside the two blocks of base 64, so none of it can be markup.
    pub fn html<G: Playable>(&self) -> Result<String> {
        let format = (G::SCREEN.width, G::SCREEN.height, super::rate::<G>());
        Ok(format!(
            include_str!("page/page.html"),
            style = include_str!("page/page.css"),
            script = SCRIPT,
            facts = pack(&serde_json::to_vec(&(format, self))?)?,
            pictures = pack(&self.album.encode()?)?,
        ))
    }
}

fn pack(bytes: &[u8]) -> Result<String> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::default());
    encoder.write_all(bytes)?;
    Ok(BASE64_STANDARD.encode(encoder.finish()?))
}
