//! Shares a rate out between play and all else, so that the line's queue stays empty.

use super::fragments::Share;

/// Balances are in 1/1,024 bytes, so that a rate times a number of stamps is one.
const BYTE: i32 = 1024;
/// Play that is not held back would otherwise run up any.
const MOST_DEBT: i32 = 640;
/// For so many stamps an unused allowance is saved up, since a cabinet does not wake at will.
const SAVED: i32 = 8;

/// A share may send while it is not in debt.
pub(super) struct Allowance {
    play: i32,
    spare: i32,
    paid_at: u16,
}

impl Allowance {
    pub const NEW: Self = Self { play: 0, spare: 0, paid_at: 0 };

    /// Play comes first, but leaves the others their `upkeep`, or a third: they include the
    /// agreement that it may be waiting for.
    pub fn pay(&mut self, rate: Option<i32>, upkeep: i32, now: u16) {
        let stamps = now.wrapping_sub(core::mem::replace(&mut self.paid_at, now)).min(256);
        let Some(rate) = rate else { return (self.play, self.spare) = (0, 0) };
        let stamps = i32::from(stamps);
        let reserved = (upkeep.min(rate / 3) * stamps).min(-self.spare).max(0);
        let play = self.play + rate * stamps - reserved;
        self.play = play.min(0);
        self.spare = (self.spare + reserved + play - self.play).min(rate * SAVED);
    }

    pub fn may_send(&self, share: Share) -> bool {
        (if share == Share::Play { self.play } else { self.spare }) >= 0
    }

    pub fn spend(&mut self, share: Share, bytes: u16) {
        let balance = if share == Share::Play { &mut self.play } else { &mut self.spare };
        *balance = (*balance - i32::from(bytes) * BYTE).max(-MOST_DEBT * BYTE);
    }

    /// The stamps until a share that is in debt may send, or a few more.
    pub fn wait(&self, share: Share, rate: i32) -> i32 {
        let debt = -self.play.min(0) - self.spare.min(0);
        let own = if share == Share::Play { -self.play * 3 / 2 } else { -self.spare * 3 };
        debt.min(own) / rate + 1
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The bytes of each share in ten seconds at 1,000 a second, if play wants so many each tick.
    fn shares(play: u16, spare_waits: bool) -> [u16; 2] {
        let (mut allowance, mut sent, mut owed) = (Allowance::NEW, [0; 2], false);
        for now in 0..10_240 {
            allowance.pay(Some(1000), 600, now);
            owed |= now % 16 == 0;
            if owed && allowance.may_send(Share::Play) {
                allowance.spend(Share::Play, play);
                (sent[0], owed) = (sent[0] + play, false);
            }
            if spare_waits && allowance.may_send(Share::Spare) {
                allowance.spend(Share::Spare, 40);
                sent[1] += 40;
            }
        }
        sent.map(|bytes| (bytes + 250) / 500 * 5)
    }

    #[test]
    fn play_comes_first_but_starves_nothing() {
        assert_eq!(
            [shares(8, true), shares(30, false), shares(30, true)],
            [[50, 50], [100, 0], [65, 35]]
        );
    }
}
