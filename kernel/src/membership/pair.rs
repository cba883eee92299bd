//! Deciding alone. Of two cabinets, one that excludes the other has nobody left to ask, and a full
//! match has nobody to admit. So a pair never exchanges a proposal, and links none of `group`.

use super::Membership;
use crate::CabinetSet;
use crate::settings::Settings;

impl Membership {
    /// Drops the excluded members if they are all the others, and returns them.
    pub fn decide_if_alone(&mut self, settings: &Settings) -> Option<CabinetSet> {
        let excluded = self.roster.excluded();
        self.roster.active().is_empty().then(|| {
            self.drop_members(excluded, settings);
            excluded
        })
    }
}
