//! What a console's speaker gave, as a WAV file.

use super::table::SAMPLES_PER_SECOND;
use anyhow::{Context, Result};
use hound::{SampleFormat, WavSpec, WavWriter};
use std::fs::File;
use std::io::BufWriter;
use std::path::PathBuf;
use std::time::Duration;

/// The format's lengths have 32 bits, so a tape ends after 18 hours.
const MOST_SAMPLES: u32 = u32::MAX / 2 - 64;

pub(super) struct Tape {
    path: PathBuf,
    writer: WavWriter<BufWriter<File>>,
}

impl Tape {
    pub fn create(path: PathBuf) -> Result<Self> {
        let spec = WavSpec {
            channels: 1,
            sample_rate: SAMPLES_PER_SECOND,
            bits_per_sample: 16,
            sample_format: SampleFormat::Int,
        };
        let writer = WavWriter::create(&path, spec)
            .with_context(|| format!("cannot write {}", path.display()))?;
        Ok(Self { path, writer })
    }

    pub fn record(&mut self, samples: impl IntoIterator<Item = i16>) -> Result<()> {
        let mut samples = samples.into_iter().take((MOST_SAMPLES - self.writer.len()) as usize);
        let written = samples.try_for_each(|sample| self.writer.write_sample(sample));
        written.with_context(|| format!("cannot write {}", self.path.display()))
    }

    pub fn silence_until(&mut self, time: Duration) -> Result<()> {
        let due = (time.as_secs_f64() * f64::from(SAMPLES_PER_SECOND)) as u32;
        self.record((self.writer.len()..due).map(|_| 0))
    }

    pub fn finish(self) -> Result<()> {
        self.writer.finalize().with_context(|| format!("cannot write {}", self.path.display()))
    }
}
