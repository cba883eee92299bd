//! A cabinet's flash, as a file.

use anyhow::{Context, Result, ensure};
use std::fs::File;
use std::io::{Read, Write};
use std::path::Path;
use tickstep_rig::hardware::IMAGE_BYTES;

pub(super) fn blank() -> Vec<u8> {
    vec![0xff; IMAGE_BYTES]
}

/// Opens the image, or makes a blank one, and keeps other cabinets from it while the file is open.
pub(super) fn open(path: &Path) -> Result<(File, Vec<u8>)> {
    let open = || {
        let mut options = File::options();
        let mut file = options.read(true).write(true).create(true).truncate(false).open(path)?;
        file.try_lock().context("another cabinet is using it")?;
        let (length, mut image) = (file.metadata()?.len(), blank());
        if length == 0 {
            file.write_all(&image)?;
        } else {
            ensure!(length == IMAGE_BYTES as u64, "it is some other file; name a new one");
            file.read_exact(&mut image)?;
        }
        Ok((file, image))
    };
    open().with_context(|| format!("cannot use {} as flash", path.display()))
}
