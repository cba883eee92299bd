//! A whole cabinet of brawl, on a board that is made of [`Wires`]. Compiled once for each release.

use super::brawl::Brawl;
use super::cabinet::{self, Board, Flash, Memory, ServicePort, States, Switches};
use super::hal::{AsyncLink, Clock, LanAddress, Link};
use super::kernel::{Destination, Instant};
use crate::upgrade::{Firmware, Wires};
use embedded_graphics::pixelcolor::Rgb565;
use embedded_graphics::prelude::{DrawTarget, OriginDimensions, Size};
use released_cabinet::emulated::{RamFlash, SETTINGS_BYTES};
use std::cell::RefCell;
use std::convert::Infallible;
use std::net::SocketAddr;
use std::rc::Rc;
use std::task::Poll;

#[derive(Clone)]
struct Wired(Rc<RefCell<Wires>>);

pub fn power_on(wires: Rc<RefCell<Wires>>) -> Firmware {
    Box::pin(async move {
        let (mut states, mut bytes) = (States::<Brawl>::new(), vec![0; Memory::<Brawl>::BYTES]);
        let mut canvas = vec![0; Memory::<Brawl>::canvas_len(8)];
        let memory = Memory::new(&mut states, &mut bytes, &mut canvas);
        let mut image = wires.borrow().flash.clone();
        let (settings, files) = image.split_at_mut(SETTINGS_BYTES);
        let keep = |base: usize| {
            let wires = &wires;
            move |at: usize, bytes: &[u8]| {
                wires.borrow_mut().flash[base + at..][..bytes.len()].copy_from_slice(bytes);
            }
        };
        let settings = RamFlash::new(settings, keep(0));
        let flash = Flash { settings, files: RamFlash::new(files, keep(SETTINGS_BYTES)) };
        cabinet::run(&mut Wired(wires.clone()), &mut NoDisplay, flash, memory).await.unwrap();
    })
}

impl Board for Wired {
    type Link = Self;
    type Service = Self;

    async fn connect(&mut self, _: LanAddress) -> (Self, Self) {
        (self.clone(), self.clone())
    }

    fn switches(&mut self) -> Switches {
        Switches::default()
    }

    fn set_meter(&mut self, _: bool) {}

    fn read_console(&mut self, buffer: &mut [u8]) -> usize {
        self.0.borrow_mut().typed.pop_front().map(|byte| buffer[0] = byte).map_or(0, |()| 1)
    }

    fn write_console(&mut self, bytes: &[u8]) -> usize {
        self.0.borrow_mut().printed += &String::from_utf8_lossy(bytes);
        bytes.len()
    }

    fn feed_watchdog(&mut self) {}

    fn entropy(&mut self) -> u64 {
        self.0.borrow_mut().entropy += 1;
        self.0.borrow().entropy
    }
}

impl Link for Wired {
    fn send(&mut self, _: Destination, datagram: &[u8]) {
        self.0.borrow_mut().sent.push(datagram.to_vec());
    }

    fn receive(&mut self, buffer: &mut [u8]) -> Option<usize> {
        let datagram = self.0.borrow_mut().arrived.pop_front()?;
        buffer[..datagram.len()].copy_from_slice(&datagram);
        Some(datagram.len())
    }
}

impl Clock for Wired {
    fn now(&self) -> Instant {
        Instant::from_micros(self.0.borrow().now)
    }
}

impl AsyncLink for Wired {
    /// Until the next turn, which is never far.
    fn wait(&mut self, _: Instant) -> impl Future<Output = ()> {
        let mut answer = Poll::Pending;
        std::future::poll_fn(move |_| std::mem::replace(&mut answer, Poll::Ready(())))
    }
}

impl ServicePort for Wired {
    fn receive(&mut self, _: &mut [u8]) -> Option<(usize, SocketAddr)> {
        None
    }

    fn send(&mut self, _: SocketAddr, _: &[u8]) {}
}

struct NoDisplay;

impl OriginDimensions for NoDisplay {
    fn size(&self) -> Size {
        Size::zero()
    }
}

impl DrawTarget for NoDisplay {
    type Color = Rgb565;
    type Error = Infallible;

    fn draw_iter<I>(&mut self, _: I) -> Result<(), Infallible> {
        Ok(())
    }
}
