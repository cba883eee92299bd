//! What a board supplies.

use crate::{Analog, Connection, Converter, Settings, Speaker, Switches};
use core::net::{Ipv4Addr, SocketAddr};
use core::time::Duration;
use tickstep::Instant;
use tickstep_hal::{AsyncLink, LanAddress};

/// A board's devices, apart from its display and flash, which [`run`](crate::run) takes as they
/// are. Only [`connect`](Self::connect) may wait.
pub trait Board {
    /// Carries the match. Its clock is the cabinet's.
    type Link: AsyncLink;
    /// Answers `tickstep status` and `tickstep pull`.
    type Service: ServicePort;

    /// The longest that the cabinet sleeps between two readings of the switches and the console.
    /// A board that has [`next_change`](Self::next_change) can afford more.
    const LONGEST_SLEEP: Duration = Duration::from_millis(2);

    /// Whether a seat's direction switches also push its first two axes all the way, where those
    /// are at rest. It lets a keyboard play a game that reads only the axes.
    #[doc(hidden)]
    const DIRECTIONS_PUSH_STICK: bool = false;

    /// Brings the network up. It is called once, and must not wait for a cable.
    fn connect(&mut self, address: LanAddress)
    -> impl Future<Output = (Self::Link, Self::Service)>;

    /// The state of the network port. The cabinet shows it, and puts off its search for the others
    /// until there is a link.
    fn connection(&mut self) -> Connection {
        Connection::Up
    }

    /// Starts asking a DHCP server for a second address, at which the service port then answers too.
    /// Returns whether the board can. It is called once, after `connect`, if the settings want that.
    fn request_lease(&mut self) -> bool {
        false
    }

    /// That address, while the board has it.
    fn leased_address(&mut self) -> Option<Ipv4Addr> {
        None
    }

    /// The switches that are closed now, bounce and all.
    fn switches(&mut self) -> Switches;

    /// For a board that reads its switches in an interrupt, so that a long tick misses no press:
    /// the oldest change that the cabinet has not been given yet, and its time on the link's clock.
    fn next_change(&mut self) -> Option<(Instant, Switches)> {
        None
    }

    /// The sticks, wheels and pedals that are wired to a converter. The cabinet reads, calibrates
    /// and quantises them. Axes in [`switches`](Self::switches) reach the game as they are.
    fn analog(&mut self) -> Option<&mut Analog<dyn Converter>> {
        None
    }

    /// Powers the coin meter's coil, or lets it go.
    fn set_meter(&mut self, energised: bool);

    /// The board's loudspeaker, if it has one. It is asked for at boot, and only if the game has
    /// [sounds](tickstep_hal::Playable::SOUNDS).
    fn speaker(&mut self) -> Option<&'static dyn Speaker> {
        None
    }

    /// Moves what was typed at the service console into `buffer`, and returns how many bytes.
    fn read_console(&mut self, buffer: &mut [u8]) -> usize;

    /// Sends as many of `bytes` to the service console as fit now, and returns how many.
    fn write_console(&mut self, bytes: &[u8]) -> usize;

    /// Feeds the watchdog, and starts it at the first call, which follows the slow work of
    /// booting. Its period must outlast one erase of flash, and one reading of all the files.
    fn feed_watchdog(&mut self);

    /// 64 bits from the hardware's source of randomness. It is called a few times at boot.
    fn entropy(&mut self) -> u64;

    /// The display has been given a whole picture. One with a back buffer can now show it.
    fn picture_done(&mut self) {}

    /// Whether to leave the match, finish the recording and return from [`run`](crate::run), as
    /// when a window is closed. A cabinet that just loses power comes to no harm either.
    fn is_switching_off(&mut self) -> bool {
        false
    }

    /// The game's read-only assets.
    fn assets(&self) -> &'static [u8] {
        &[]
    }

    /// The settings to use while the flash holds none. With [`Settings::self_numbering`], blank
    /// boards play together without being set up.
    fn factory_settings(&self) -> Settings {
        Settings::default()
    }
}

/// A UDP socket on [`SERVICE_PORT`](crate::SERVICE_PORT). Neither call waits.
pub trait ServicePort {
    /// Moves the next datagram into `buffer`, and returns its length and sender.
    /// One that does not fit is cut short or skipped.
    fn receive(&mut self, buffer: &mut [u8]) -> Option<(usize, SocketAddr)>;

    /// Sends `datagram`, or drops it. Up to four of 1,100 bytes come in a row. A cabinet that
    /// numbers itself also sends to [`LanAddress::broadcast`], and must hear what others send there.
    fn send(&mut self, to: SocketAddr, datagram: &[u8]);
}
