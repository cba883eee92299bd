//! The desktop's loudspeaker.

use super::desktop::lock;
use anyhow::{Context, Result, bail};
use cpal::traits::{DeviceTrait, HostTrait, StreamTrait};
use cpal::{Device, FromSample, SampleFormat, SizedSample, Stream, StreamConfig};
use std::iter;
use std::sync::Mutex;
use tickstep_cabinet::{Mixer, Speaker};

/// Samples that are mixed at a time.
const BLOCK: usize = 64;

/// A process has one cabinet.
pub(super) static SPEAKER: Shared = Shared(Mutex::new(Mixer::new()));

pub(super) struct Shared(Mutex<Mixer>);

impl Speaker for Shared {
    fn with_mixer(&self, change: &mut dyn FnMut(&mut Mixer)) {
        change(&mut lock(&self.0));
    }
}

/// Plays [`SPEAKER`] until the stream is dropped. Without a device it says so, and that is all.
pub(super) fn open() -> Option<Stream> {
    open_default().inspect_err(|error| eprintln!("no sound: {error:#}")).ok()
}

fn open_default() -> Result<Stream> {
    let device = cpal::default_host().default_output_device().context("there is no device")?;
    let config = device.default_output_config()?;
    let stream = match config.sample_format() {
        SampleFormat::F32 => stream::<f32>(&device, config.into()),
        SampleFormat::F64 => stream::<f64>(&device, config.into()),
        SampleFormat::I16 => stream::<i16>(&device, config.into()),
        SampleFormat::I24 => stream::<cpal::I24>(&device, config.into()),
        SampleFormat::I32 => stream::<i32>(&device, config.into()),
        SampleFormat::U8 => stream::<u8>(&device, config.into()),
        SampleFormat::U16 => stream::<u16>(&device, config.into()),
        other => bail!("the device takes samples as {other}"),
    }?;
    stream.play()?;
    Ok(stream)
}

fn stream<T: SizedSample + FromSample<i16>>(
    device: &Device,
    config: StreamConfig,
) -> Result<Stream> {
    let mut mixed = iter::repeat_with(|| {
        let mut block = [0; BLOCK];
        lock(&SPEAKER.0).mix(&mut block, |sample| sample);
        block
    })
    .flatten();
    let source = move || mixed.next().unwrap_or(0);
    let (mut next, channels) = (resample(source, config.sample_rate), config.channels.into());
    let fill = move |samples: &mut [T], _: &_| {
        samples.chunks_mut(channels).for_each(|frame| frame.fill(T::from_sample(next())));
    };
    // A device that has gone reports it without end, and this is the operator's console.
    let mut told = false;
    let complain = move |error: cpal::Error| {
        if error.kind() != cpal::ErrorKind::Xrun && !std::mem::replace(&mut told, true) {
            eprintln!("sound: {error}");
        }
    };
    Ok(device.build_output_stream(config, fill, complain, None)?)
}

/// Gives `rate` samples a second, on straight lines between those of the mixer.
fn resample(mut source: impl FnMut() -> i16, rate: u32) -> impl FnMut() -> i16 {
    let (rate, mut phase, mut ends) = (i64::from(rate.max(1)), 0, [0_i64; 2]);
    move || {
        phase += i64::from(Mixer::SAMPLE_RATE);
        while phase >= rate {
            (phase, ends) = (phase - rate, [ends[1], source().into()]);
        }
        (ends[0] + (ends[1] - ends[0]) * phase / rate) as i16
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_ramp_keeps_its_slope_in_time_at_any_rate() {
        for rate in [8000, 44_100, 48_000] {
            let mut ramp = (0..).step_by(2);
            let second = Vec::from_iter(
                iter::repeat_with(resample(|| ramp.next().unwrap(), rate)).take(rate as usize),
            );
            for (index, &sample) in (1..).zip(&second).skip(8) {
                let exact = 2 * index * i64::from(Mixer::SAMPLE_RATE) / i64::from(rate) - 4;
                assert_eq!(i64::from(sample), exact, "sample {index} at {rate}");
            }
        }
    }
}
