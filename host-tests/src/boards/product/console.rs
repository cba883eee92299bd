//! The terminal at a board's console.

use super::Emulator;
use anyhow::{Result, bail, ensure};
use std::time::Duration;
use tickstep_pico_emulator::Event;

const PROMPT: &str = "> ";
/// How long a board may take to boot, or to answer a line.
const PATIENCE: Duration = Duration::from_secs(10);
const STEP: Duration = Duration::from_millis(1);

/// Makes lines of what a board prints.
#[derive(Default)]
pub(super) struct Terminal(String);

impl Terminal {
    /// Returns the line that `byte` ends, unless it is blank.
    pub fn print(&mut self, byte: u8) -> Option<String> {
        match byte {
            b'\n' => {
                return Some(std::mem::take(&mut self.0))
                    .filter(|it| !["", PROMPT].contains(&it.as_str()));
            }
            b' '..=b'~' => self.0.push(byte.into()),
            _ => {}
        }
        None
    }

    pub fn prompts(&self) -> bool {
        self.0 == PROMPT
    }
}

/// Switches a board on, types `lines`, and switches it off when the last has made it restart.
pub(super) fn commission(board: &mut impl Emulator, lines: &[String]) -> Result<()> {
    let (mut terminal, mut lines) = (Terminal::default(), lines.iter());
    let mut deadline = board.now() + PATIENCE;
    board.set_power(true);
    while board.now() < deadline {
        board.run_until(board.now() + STEP)?;
        for (_, event) in board.take_events() {
            if event == Event::Reset {
                ensure!(lines.len() == 0, "it was reset while it was being set up");
                board.set_power(false);
                return Ok(());
            }
            let Event::Printed(byte) = event else { continue };
            if let Some(reply) = terminal.print(byte).filter(|line| line.starts_with("error")) {
                bail!("its console refused the set-up: {reply}");
            }
            if terminal.prompts()
                && let Some(line) = lines.next()
            {
                board.type_text(&format!("{line}\r"));
                deadline = board.now() + PATIENCE;
            }
        }
    }
    bail!("its console does not answer: the firmware's main must call that of the board's crate")
}
