//! What happened to a cabinet, as far as its link pages tell.

use crate::outcome::{Ending, TimedEvent};
use crate::scenario::Scenario;
use anyhow::{Result, ensure};
use std::time::Duration;
use tickstep::{Cabinet, CabinetSet, Event, Game, GameId, Status};
use tickstep_cabinet::service::{LinkPage, Troubles};

/// A shorter stall that falls on the last moment is not what the cabinet was doing.
const BRIEF: Duration = Duration::from_millis(500);

pub(crate) struct Chronicle {
    own: Cabinet,
    game: GameId,
    min_cabinets: usize,
    /// Each failure may cost a timeout, and the last resort another.
    patience: Duration,
    /// The last of this life.
    page: Option<LinkPage>,
    /// When it last confirmed a frame, or had a good reason not to.
    moved_at: Duration,
    has_started: bool,
    recovering: bool,
    hangs: bool,
    events: Vec<TimedEvent>,
}

pub(crate) fn is_in_match(page: &LinkPage) -> bool {
    matches!(page.status, Status::Playing | Status::Spectating | Status::Waiting(_))
}

impl Chronicle {
    pub fn new<G: Game>(scenario: &Scenario, own: Cabinet) -> Self {
        Self {
            own,
            game: G::ID,
            min_cabinets: G::MIN_CABINETS.into(),
            patience: scenario.options.timeout.longest.max(Duration::from_secs(2))
                * (u32::from(scenario.options.cabinets) + 2),
            page: None,
            moved_at: Duration::ZERO,
            has_started: false,
            recovering: false,
            hangs: false,
            events: Vec::new(),
        }
    }

    pub fn own(&self) -> Cabinet {
        self.own
    }

    pub fn page(&self) -> Option<&LinkPage> {
        self.page.as_ref()
    }

    pub fn events(&self) -> &[TimedEvent] {
        &self.events
    }

    pub fn hangs(&self) -> bool {
        self.hangs
    }

    /// It has lost its power, or is booting.
    pub fn end_life(&mut self) {
        (self.page, self.has_started, self.recovering) = (None, false, false);
    }

    /// It cannot be expected to answer before `time`.
    pub fn excuse_until(&mut self, time: Duration) {
        self.moved_at = self.moved_at.max(time);
    }

    pub fn pass_time(&mut self, now: Duration) {
        self.hangs |= now > self.moved_at + self.patience;
    }

    pub fn ending(&self, now: Duration) -> Ending {
        match self.page.as_ref().map(|page| page.status) {
            _ if self.page.as_ref().is_some_and(|page| page.troubles.paused) => Ending::Paused,
            Some(Status::Playing) => Ending::Playing,
            Some(Status::Waiting(_)) if now <= self.moved_at + BRIEF && self.should_move() => {
                Ending::Playing
            }
            Some(Status::Spectating) => Ending::Spectating,
            Some(Status::Halted) => Ending::Halted,
            Some(Status::Left) => Ending::Left,
            _ => Ending::Waiting,
        }
    }

    fn should_move(&self) -> bool {
        self.page.as_ref().is_some_and(|page| match page.status {
            _ if page.troubles.paused => false,
            Status::Playing => true,
            Status::Waiting(awaited) => {
                page.players.len() >= self.min_cabinets && !awaited.contains(self.own)
            }
            _ => false,
        })
    }

    /// Fails if the page is of another game.
    pub fn read(&mut self, now: Duration, page: LinkPage) -> Result<()> {
        let (LinkPage { game, rules, .. }, name, own_rules) =
            (&page, self.game.name(), self.game.rules());
        ensure!(
            (game.as_str(), *rules) == (name, own_rules),
            "the firmware plays {game:?}, rules {rules}, but this command is for {name:?}, rules {own_rules}"
        );
        self.own = page.cabinet;
        let (before, frame) = (self.page.take(), page.frame);
        let news = self.news(before.as_ref(), &page);
        let timed =
            news.into_iter().filter_map(|event| TimedEvent::new(now, self.own, frame, event));
        self.events.extend(timed);
        self.page = Some(page);
        if before.is_none_or(|before| before.frame != frame) || !self.should_move() {
            self.excuse_until(now);
        }
        Ok(())
    }

    /// A page does not say who paused, so this cabinet is named.
    fn troubles(&self, before: Troubles, now: Troubles) -> impl Iterator<Item = Event> {
        let cabinet = self.own;
        let pause =
            if now.paused { Event::Paused { cabinet } } else { Event::Unpaused { cabinet } };
        let failures = (0..8).map(Cabinet::new).filter_map(move |cabinet| {
            let known = before.failures[cabinet.index()];
            let reason = now.failures[cabinet.index()].filter(|&it| known != Some(it))?;
            Some(Event::JoinFailed { cabinet, reason })
        });
        let lagging =
            (now.lagging - before.lagging).iter().map(|cabinet| Event::Lagging { cabinet });
        failures.chain(lagging).chain((now.paused != before.paused).then_some(pause))
    }

    /// Their frames are the page's, which come a little after the true ones.
    fn news(&mut self, before: Option<&LinkPage>, page: &LinkPage) -> Vec<Event> {
        // A whole recovery can fall between two pages, but the page that first tells of the desync
        // may still be from before it.
        let (frame, mut news, was_recovering) = (page.frame, Vec::new(), self.recovering);
        if let Some(desync) = page.desync.filter(|&it| before.and_then(|it| it.desync) != Some(it))
        {
            news.push(Event::Desync(desync));
            self.recovering = desync.odd.contains(self.own);
        }
        for (number, link) in (0..).zip(page.links) {
            let known = before.and_then(|it| it.links[usize::from(number)].mismatch);
            if let Some(mismatch) = link.mismatch.filter(|&it| known != Some(it)) {
                news.push(Event::Refused { cabinet: Cabinet::new(number), mismatch });
            }
        }
        news.extend(self.troubles(before.map(|it| it.troubles).unwrap_or_default(), page.troubles));
        let before = before.filter(|it| is_in_match(it));
        if !is_in_match(page) {
            return news;
        }
        if let Some(before) = before {
            let others = |set: CabinetSet| set.without(self.own).iter();
            news.extend(
                others(before.players - page.players)
                    .map(|cabinet| Event::Dropped { cabinet, frame }),
            );
            news.extend(
                others(page.players - before.players)
                    .map(|cabinet| Event::Joined { cabinet, frame }),
            );
        }
        if !std::mem::replace(&mut self.has_started, true) {
            news.push(Event::Started { frame });
        } else if was_recovering && page.status == Status::Playing {
            self.recovering = false;
            news.push(Event::Recovered { cabinet: self.own, frame });
        } else if before.is_none() && !self.recovering {
            news.push(Event::Started { frame });
        }
        news
    }
}
