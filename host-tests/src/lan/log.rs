//! Decoding a board's defmt log.

use std::fmt;

use defmt_decoder::{DecodeError, Frame, Table};

/// One line of a board's log. It displays as its time, level and message.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct LogLine {
    /// The board's own time, as the firmware formats it.
    pub timestamp: Option<String>,
    /// `trace`, `debug`, `info`, `warn` or `error`; none for `defmt::println!`.
    pub level: Option<&'static str>,
    /// The text.
    pub message: String,
}

impl LogLine {
    fn new(frame: &Frame<'_>) -> Self {
        Self {
            timestamp: frame.display_timestamp().map(|timestamp| timestamp.to_string()),
            level: frame.level().map(|level| level.as_str()),
            message: frame.display_message().to_string(),
        }
    }
}

impl fmt::Display for LogLine {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(timestamp) = &self.timestamp {
            write!(f, "{timestamp} ")?;
        }
        if let Some(level) = self.level {
            write!(f, "{:5} ", level.to_uppercase())?;
        }
        f.write_str(&self.message)
    }
}

/// Takes the whole frames, each of which ends in a zero, from the front of `pending`.
pub(crate) fn decode(strings: &Table, pending: &mut Vec<u8>) -> Vec<LogLine> {
    let Some(end) = pending.iter().rposition(|&byte| byte == 0) else { return Vec::new() };
    let mut decoder = strings.new_stream_decoder();
    decoder.received(pending.drain(..=end).as_slice());
    std::iter::from_fn(|| match decoder.decode() {
        Ok(frame) => Some(LogLine::new(&frame)),
        Err(DecodeError::UnexpectedEof) => None,
        Err(DecodeError::Malformed) => {
            let message = "(a log line that does not decode)".to_owned();
            Some(LogLine { timestamp: None, level: Some("warn"), message })
        }
    })
    .collect()
}
