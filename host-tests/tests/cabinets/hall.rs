//! A block of loopback ports, and the commands that run on it.

use brawl::Brawl;
use serde_json::Value;
use std::collections::HashSet;
use std::fs::{self, File};
use std::io::Write;
use std::net::{Ipv4Addr, UdpSocket};
use std::path::PathBuf;
use std::process::{self, Child, Command, Output, Stdio};
use std::sync::atomic::{AtomicU32, Ordering};
use std::thread;
use std::time::{Duration, Instant};
use tempfile::TempDir;
use tickstep::recording::{Advance, Replay};
use tickstep::{Checksum, Frame};

pub const KEY: &str = "00112233445566778899aabbccddeeff";
/// Cabinets that start apart on a busy machine meet only when a round ends.
const PATIENCE: Duration = Duration::from_secs(180);

/// Tries until `attempt` gives something.
#[track_caller]
pub fn until<T>(what: &str, mut attempt: impl FnMut() -> Option<T>) -> T {
    let began = Instant::now();
    loop {
        if let Some(outcome) = attempt() {
            return outcome;
        }
        assert!(began.elapsed() < PATIENCE, "never happened: {what}");
        thread::sleep(Duration::from_millis(200));
    }
}

/// A command in the background, which ends when this is dropped.
pub struct Running {
    pub child: Child,
    pub log: PathBuf,
}

impl Running {
    pub fn type_line(&mut self, line: &str) {
        writeln!(self.child.stdin.as_ref().unwrap(), "{line}").unwrap();
    }

    pub fn printed(&self) -> String {
        fs::read_to_string(&self.log).unwrap()
    }

    /// Waits until `text` has been printed so many times in all.
    #[track_caller]
    pub fn expect(&mut self, text: &str, times: usize) {
        until(text, || {
            let ended = self.child.try_wait().unwrap().is_some();
            let seen = self.printed().matches(text).count() >= times;
            assert!(seen || !ended, "it ended without {text:?}");
            seen.then_some(())
        });
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        self.child.kill().and_then(|()| self.child.wait()).ok();
        if thread::panicking() {
            eprintln!("{}", self.printed());
        }
    }
}

pub struct Hall {
    pub port: u16,
    pub directory: TempDir,
    /// The ports of the numbers that are not in use, so that nothing is sent to a stranger.
    _unused: Vec<UdpSocket>,
}

impl Hall {
    /// Ports for cabinets 0 and 1, below those that the system hands out.
    pub fn new() -> Self {
        static TRIED: AtomicU32 = AtomicU32::new(0);
        until("a free block of ports", || {
            let block = process::id().wrapping_mul(37) + TRIED.fetch_add(1, Ordering::Relaxed);
            let port = 20_000 + 16 * (block % 700) as u16;
            let bind = |port| UdpSocket::bind((Ipv4Addr::LOCALHOST, port)).ok();
            let mut sockets: Vec<_> = (port..port + 16).rev().map(bind).collect::<Option<_>>()?;
            sockets.truncate(12);
            Some(Self { port, directory: tempfile::tempdir().unwrap(), _unused: sockets })
        })
    }

    pub fn command(&self, line: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_tickstep"));
        command.args(line.split(' ')).current_dir(&self.directory).env_remove("TICKSTEP_KEY");
        if !line.starts_with("diagnose") {
            command.args(["--port", &self.port.to_string()]);
        }
        command
    }

    pub fn spawn(&self, command: &mut Command) -> Running {
        let (file, log): (File, _) =
            tempfile::NamedTempFile::new_in(&self.directory).unwrap().keep().unwrap();
        command.stdin(Stdio::piped()).stdout(file.try_clone().unwrap()).stderr(file);
        Running { child: command.spawn().unwrap(), log }
    }

    pub fn start(&self, line: &str) -> Running {
        self.spawn(&mut self.command(line))
    }

    pub fn output(&self, line: &str) -> Output {
        self.command(line).output().unwrap()
    }

    /// `Null` if the command ends in an error.
    pub fn json(&self, line: &str) -> Value {
        serde_json::from_slice(&self.output(&format!("{line} --json")).stdout).unwrap_or_default()
    }

    /// What a command says as it ends with status 2.
    #[track_caller]
    pub fn refusal(&self, line: &str) -> String {
        let output = self.output(line);
        assert_eq!(output.status.code(), Some(2), "{output:?}");
        String::from_utf8(output.stderr).unwrap()
    }

    /// Waits until cabinets 0 and 1 play together, and returns their status.
    pub fn await_match(&self, options: &str) -> Value {
        until("a match of both", || {
            let status = self.json(&format!("status 0 1{options}"));
            let together = |index: usize| {
                let cabinet = &status["cabinets"][index];
                cabinet["status"] == "playing" && cabinet["peers"][0] == 1 - index
            };
            (status["ok"] == true && together(0) && together(1)).then_some(status)
        })
    }

    /// The paths of a cabinet's files of one kind, freshly pulled.
    pub fn pull(&self, cabinet: u8, kind: &str, options: &str) -> Vec<PathBuf> {
        let pulled = self.json(&format!("pull {cabinet} --interrupt --wait 30 -o pulled{options}"));
        let files = pulled["files"].as_array().expect("the pull failed").iter();
        let path = |file: &Value| self.directory.path().join(file["path"].as_str().unwrap());
        files.filter(|file| file["kind"] == kind).map(path).collect()
    }

    /// Every frame of all four seats that a cabinet has recorded. Replaying checks them against
    /// the checksums that the cabinet stored.
    pub fn shared_frames(&self, cabinet: u8, options: &str) -> HashSet<(Frame, Checksum)> {
        let mut frames = HashSet::new();
        for path in self.pull(cabinet, "recording", options) {
            let file = fs::read(path).unwrap();
            let mut replay = Replay::<Brawl, _>::open(&file[..], &[]).unwrap();
            while let Some(advance) = replay.advance().unwrap() {
                if matches!(advance, Advance::Stepped(inputs) if inputs.seats().len() == 4) {
                    frames.insert((replay.frame(), replay.checksum()));
                }
            }
        }
        frames
    }

    /// Waits until both cabinets have recorded so many frames with equal checksums, and no desync.
    pub fn await_equal_frames(&self, count: usize, options: &str) {
        self.await_match(options);
        until("equal frames", || {
            let [first, second] = [0, 1].map(|cabinet| self.shared_frames(cabinet, options));
            (first.intersection(&second).count() >= count).then_some(())
        });
        let status = self.await_match(options);
        assert!(
            (0..2).all(|index| status["cabinets"][index]["desync_frame"].is_null()),
            "{status}"
        );
    }
}
