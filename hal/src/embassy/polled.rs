//! A link that runs its own network stack.

use super::{EmbassyLink, Ethernet, timer_at};
use crate::{AsyncLink, Clock, Link};
use core::future::poll_fn;
use core::pin::{Pin, pin};
use core::task::{Context, Poll};
use embassy_net::Runner;
use embassy_net::driver::Driver;
use tickstep::{Destination, Instant};

/// An [`EmbassyLink`] whose stack runs while the loop waits, and so needs no task. What was sent
/// is with the driver before the loop goes on, whatever order an executor would have chosen.
pub struct PolledLink<'a, D: Driver> {
    link: EmbassyLink<'a>,
    runner: Runner<'a, Ethernet<D>>,
}

impl<'a, D: Driver> PolledLink<'a, D> {
    /// Joins the two that [`EmbassyLink::new`] returned.
    pub fn new(link: EmbassyLink<'a>, runner: Runner<'a, Ethernet<D>>) -> Self {
        Self { link, runner }
    }

    #[inline(never)]
    fn run_stack(&mut self, cx: &mut Context<'_>) {
        // The runner keeps nothing in its future, and each poll is one round of the stack.
        let Poll::Pending = pin!(self.runner.run()).poll(cx);
    }
}

impl<D: Driver> Link for PolledLink<'_, D> {
    fn send(&mut self, to: Destination, datagram: &[u8]) {
        self.link.send(to, datagram);
    }

    #[inline]
    fn may_receive(&mut self) -> bool {
        self.link.may_receive()
    }

    fn receive(&mut self, buffer: &mut [u8]) -> Option<usize> {
        self.link.receive(buffer)
    }
}

impl<D: Driver> Clock for PolledLink<'_, D> {
    fn now(&self) -> Instant {
        self.link.now()
    }
}

impl<D: Driver> AsyncLink for PolledLink<'_, D> {
    fn wait(&mut self, deadline: Instant) -> impl Future<Output = ()> {
        let (mut timer, mut has_yielded) = (timer_at(deadline), false);
        poll_fn(move |cx| {
            if !(has_yielded && self.link.may_receive()) {
                self.run_stack(cx);
            }
            // It always yields once, as the timer does, so that no flood starves a driver's task.
            match (self.link.may_receive(), core::mem::replace(&mut has_yielded, true)) {
                (true, true) => Poll::Ready(()),
                (true, false) => {
                    cx.waker().wake_by_ref();
                    Poll::Pending
                }
                (false, _) => Pin::new(&mut timer).poll(cx),
            }
        })
    }
}
