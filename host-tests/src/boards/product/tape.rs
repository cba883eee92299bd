//! What a speaker gave, as a WAV file.

use anyhow::{Context, Result};
use hound::{SampleFormat, WavSpec, WavWriter};
use std::fs::File;
use std::io::BufWriter;
use std::path::PathBuf;
use std::time::Duration;

/// The format's lengths have 32 bits, so a tape ends after 12 hours or more.
const MOST_SAMPLES: u32 = u32::MAX / 2 - 64;

pub(crate) struct Tape {
    path: PathBuf,
    writer: WavWriter<BufWriter<File>>,
    level: i16,
}

impl Tape {
    pub fn create(path: PathBuf, sample_rate: u32) -> Result<Self> {
        let spec = WavSpec {
            channels: 1,
            sample_rate,
            bits_per_sample: 16,
            sample_format: SampleFormat::Int,
        };
        let writer = WavWriter::create(&path, spec)
            .with_context(|| format!("cannot write {}", path.display()))?;
        Ok(Self { path, writer, level: 0 })
    }

    pub fn record(&mut self, samples: impl IntoIterator<Item = i16>) -> Result<()> {
        let mut samples = samples.into_iter().take((MOST_SAMPLES - self.writer.len()) as usize);
        let written = samples.try_for_each(|sample| self.writer.write_sample(sample));
        written.with_context(|| format!("cannot write {}", self.path.display()))
    }

    /// Records the last level up to `time`, from when it is `level`. At first it is zero.
    pub fn set_level(&mut self, time: Duration, level: i16) -> Result<()> {
        let due = (time * self.writer.spec().sample_rate).as_secs().try_into().unwrap_or(u32::MAX);
        let held = std::mem::replace(&mut self.level, level);
        self.record((self.writer.len()..due).map(|_| held))
    }

    pub fn finish(self) -> Result<()> {
        self.writer.finalize().with_context(|| format!("cannot write {}", self.path.display()))
    }
}
