//! What a page holds, and the page as a file. `page/data.js` reads it.

use super::history::Incident;
use super::reel::pack;
use super::sprites::Album;
use super::states::{States, Vocabulary};
use super::track::Track;
use anyhow::Result;
use embedded_graphics::prelude::Size;
use indexmap::IndexSet;
use serde::Serialize;

const SCRIPT: &str = concat!(
    include_str!("page/data.js"),
    include_str!("page/reel.js"),
    include_str!("page/film.js"),
    include_str!("page/states.js"),
    include_str!("page/track.js"),
    include_str!("page/time.js"),
    include_str!("page/address.js"),
    include_str!("page/screen.js"),
    include_str!("page/lanes.js"),
    include_str!("page/timeline.js"),
    include_str!("page/events.js"),
    include_str!("page/tree.js"),
    include_str!("page/player.js"),
    include_str!("page/controls.js"),
);

/// Times are in milliseconds, but for those of the incidents.
#[derive(Default, Serialize)]
pub(super) struct Page {
    pub title: String,
    pub notes: Vec<String>,
    /// The metadata of each file, which matters less than the notes.
    pub about: Vec<String>,
    /// Of one frame.
    pub period: f64,
    pub from: f64,
    pub to: f64,
    pub opens_at: f64,
    /// The Unix time at which the timeline begins, in seconds.
    pub date: Option<f64>,
    pub incidents: Vec<Incident>,
    /// The first is shown at first.
    pub tracks: Vec<Track>,
    /// The paths of fields to mark where a state is missing.
    pub marked: Vec<String>,
    #[serde(flatten)]
    pub stock: Stock,
}

/// What the tracks of a page share.
#[derive(Default, Serialize)]
pub(super) struct Stock {
    #[serde(skip)]
    pub album: Album,
    pub vocabulary: Vocabulary,
    /// The confirmed states, which all cabinets share, and the frame and digest of each.
    #[serde(skip)]
    pub states: States,
    #[serde(skip)]
    pub state_keys: IndexSet<(i64, u32)>,
    /// Finished, and known by their place here.
    #[serde(skip)]
    reels: Vec<String>,
}

impl Stock {
    /// Returns the reel's number.
    pub fn shelve(&mut self, reel: String) -> usize {
        self.reels.push(reel);
        self.reels.len() - 1
    }
}

impl Page {
    /// Everything from a file is inside the blocks of base 64, so none of it can be markup.
    pub fn html(&mut self, screen: Size) -> Result<String> {
        let states = std::mem::take(&mut self.stock.states).finish()?;
        Ok(format!(
            include_str!("page/page.html"),
            style = include_str!("page/page.css"),
            script = SCRIPT,
            facts = pack(&serde_json::to_vec(&((screen.width, screen.height), &*self))?)?,
            sprites = pack(&self.stock.album.encode()?)?,
            states = states,
            reels = self.stock.reels.join(" "),
        ))
    }
}
