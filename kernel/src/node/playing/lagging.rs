//! Members that slow the match.

use super::{Match, Progress};
use crate::Event;
use crate::engine::App;
use crate::membership::Cause;
use crate::node::outbox::Due;
use crate::node::{Core, Exit};
use crate::pace::MILLISECOND;

/// Even a member that waits for others is heard more often than this.
const DOZE: i32 = 200 * MILLISECOND;

impl Match {
    /// If the last tick has had no frame, blames those who could have sent more input.
    pub(super) fn blame_stall(&mut self, core: &mut Core<'_>) {
        if self.turn.frame != Progress::Stalled {
            return;
        }
        // A member that is itself kept waiting looks slow unless it says so, as release 0.1.0 does not.
        let excused = self.watch.excused() | core.links.legacy();
        if self.lag.note_lost_tick() {
            core.outbox.owe(Due::Report, self.roster().active());
        }
        for other in self.awaited(core).iter() {
            let (now, peer) = (core.now(), core.peers.get_mut(other));
            let excused = peer.stream.was_held_up() || excused.contains(other);
            if !excused || now.since(peer.channel.heard_at()) >= DOZE {
                peer.blame.add_tick();
            }
        }
    }

    /// Called about once a second.
    pub(in crate::node) fn weigh_lag(
        &mut self,
        core: &mut Core<'_>,
        app: &mut dyn App,
    ) -> Result<(), Exit> {
        let second = self.lag.end_second(core.now(), core.engine.current(), core.pace.period());
        let mut findings = Default::default();
        for other in self.roster().active().iter() {
            second.weigh(other, &mut core.peers.get_mut(other).blame, &mut findings);
        }
        findings.named.iter().for_each(|cabinet| app.event(Event::Lagging { cabinet }));
        if core.settings.drop_laggards {
            self.dismiss(core, app, findings.culprits, Cause::Lagging)?;
        }
        Ok(())
    }
}
