//! The host's two files, through semihosting.

use semihosting::fs::File;
use semihosting::io::{Read, Write};
use tickstep::MAX_DATAGRAM;
use workload::script::{Setup, Wake};

/// The script that is read and the report that is written.
pub struct Files {
    script: File,
    report: File,
}

impl Files {
    pub(crate) fn open() -> Option<Self> {
        Some(Self { script: File::open(c"script").ok()?, report: File::create(c"report").ok()? })
    }

    /// Reads the beginning of the script.
    pub fn setup(&mut self) -> Setup {
        Setup::read(|| self.take()).expect("a script begins with its setup")
    }

    /// The next turn and its datagram, if the script goes on.
    #[inline(never)]
    pub fn next_turn<'b>(
        &mut self,
        buffer: &'b mut [u8; MAX_DATAGRAM],
    ) -> Option<(Wake, Option<&'b [u8]>)> {
        let wake = Wake::read(|| self.take())?;
        let datagram = buffer.get_mut(..wake.datagram_bytes as usize)?;
        self.script.read_exact(datagram).ok()?;
        Some((wake, Some(&*datagram).filter(|datagram| !datagram.is_empty())))
    }

    /// Adds a word to the report.
    #[inline(never)]
    pub fn put(&mut self, word: u32) {
        assert!(self.report.write_all(&word.to_le_bytes()).is_ok());
    }

    #[inline(never)]
    fn take(&mut self) -> Option<u32> {
        let mut bytes = [0; 4];
        self.script.read_exact(&mut bytes).ok()?;
        Some(u32::from_le_bytes(bytes))
    }
}
