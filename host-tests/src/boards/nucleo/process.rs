//! A Renode process with one board in it, and the connection to `renode/Harness.cs`.
//!
//! A message either way is a byte for its kind, four for its length, and its content. The board runs
//! for a millisecond at each [`Order::Run`], and then reports [`Report::Stopped`].

use anyhow::{Context, Result, anyhow, bail};
use std::fs::{self, File};
use std::io::{BufReader, ErrorKind, Read, Write};
use std::net::{Ipv4Addr, TcpListener, TcpStream};
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};
use std::{env, thread};
use tempfile::TempDir;

const MODELS: &str = concat!(
    include_str!("renode/Usings.cs"),
    include_str!("renode/Harness.cs"),
    include_str!("renode/Lan8742.cs"),
    include_str!("renode/Display.cs"),
    include_str!("renode/Controllers.cs"),
    include_str!("renode/Sound.cs"),
);
/// For starting, or for one millisecond, on a busy host.
const PATIENCE: Duration = Duration::from_secs(180);
/// Where `.ci/setup renode` puts it, in the user's cache.
const INSTALLED: &str = "tickstep/renode-1.16.1";

/// In the order of the harness's own list.
#[derive(Clone, Copy)]
pub(super) enum Order {
    Run,
    Switches,
    Type,
    Frame,
    Phy,
    Read,
    Reset,
    Freeze,
}

/// As above.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Report {
    Stopped,
    Sent,
    Printed,
    Metered,
    Reset,
    Fault,
    Memory,
    DisplayReset,
    DisplayCommand,
    DisplayData,
    DisplayDeselected,
    Sound,
}

const REPORTS: [Report; 12] = {
    use Report::*;
    [
        Stopped,
        Sent,
        Printed,
        Metered,
        Reset,
        Fault,
        Memory,
        DisplayReset,
        DisplayCommand,
        DisplayData,
        DisplayDeselected,
        Sound,
    ]
};

/// It is ended when this is dropped, and ends itself if the connection breaks.
pub(super) struct Renode {
    // First, so that the process is gone before its directory.
    process: Process,
    reports: BufReader<TcpStream>,
    /// They wait here for [`ask`](Self::ask).
    orders: Vec<u8>,
}

struct Process {
    child: Child,
    directory: TempDir,
}

impl Drop for Process {
    fn drop(&mut self) {
        // Nothing more can be done about a process that cannot be killed.
        let _ = self.child.kill().and_then(|()| self.child.wait());
    }
}

impl Renode {
    /// Returns when the board stands at its first instruction.
    pub fn start(flash: &[u8], seed: u32) -> Result<Self> {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?;
        let mut process = Process::start(flash, seed, listener.local_addr()?.port())?;
        let stream = process.accept(&listener)?;
        stream.set_nonblocking(false)?;
        stream.set_nodelay(true)?;
        stream.set_read_timeout(Some(PATIENCE))?;
        let mut renode = Self { process, reports: BufReader::new(stream), orders: Vec::new() };
        renode.hear()?;
        Ok(renode)
    }

    pub fn tell(&mut self, order: Order, content: &[u8]) {
        self.orders.push(order as u8);
        self.orders.extend((content.len() as u32).to_le_bytes());
        self.orders.extend(content);
    }

    /// Sends [`Order::Run`] or [`Order::Read`], and returns what comes of it.
    pub fn ask(&mut self, order: Order, content: &[u8]) -> Result<Vec<(Report, Vec<u8>)>> {
        self.tell(order, content);
        let sent = self.reports.get_mut().write_all(&std::mem::take(&mut self.orders));
        sent.map_err(|error| self.process.failure(error))?;
        self.hear()
    }

    fn hear(&mut self) -> Result<Vec<(Report, Vec<u8>)>> {
        let mut reports = Vec::new();
        loop {
            match self.next_report().map_err(|error| self.process.failure(error))? {
                (Report::Stopped, _) => return Ok(reports),
                report => reports.push(report),
            }
        }
    }

    fn next_report(&mut self) -> Result<(Report, Vec<u8>)> {
        let mut head = [0; 5];
        self.reports.read_exact(&mut head)?;
        let [kind, length @ ..] = head;
        let (kind, length) = (REPORTS.get(usize::from(kind)), u32::from_le_bytes(length));
        let kind = kind.filter(|_| length <= 2 << 20).context("it sent nonsense")?;
        let mut content = vec![0; length as usize];
        self.reports.read_exact(&mut content)?;
        Ok((*kind, content))
    }
}

impl Process {
    fn start(flash: &[u8], seed: u32, port: u16) -> Result<Self> {
        let directory = tempfile::tempdir().context("cannot make a temporary directory")?;
        let script =
            format!("$seed={}\n$port={port}\n{}", seed >> 1, include_str!("renode/start.resc"));
        let files = [
            ("Board.cs", MODELS.as_bytes()),
            ("board.repl", include_bytes!("renode/board.repl")),
            ("start.resc", script.as_bytes()),
            ("flash.bin", flash),
        ];
        files.iter().try_for_each(|(name, bytes)| fs::write(directory.path().join(name), bytes))?;
        let log = File::create(directory.path().join("log"))?;
        let mut command = command();
        // With --console its monitor is the standard input, and not a port on every interface.
        command.args(["--disable-gui", "--console", "--plain", "--config", "config", "start.resc"]);
        command.current_dir(&directory).env("TMPDIR", directory.path());
        // Ctrl-C is for the command alone, which then has the boards finish.
        command.process_group(0);
        match command.stdin(Stdio::piped()).stdout(log.try_clone()?).stderr(log).spawn() {
            Err(error) if error.kind() == ErrorKind::NotFound => {
                bail!("Renode is not on the path; install 1.16.1, as `.ci/setup renode` does")
            }
            child => Ok(Self { child: child.context("cannot start Renode")?, directory }),
        }
    }

    fn accept(&mut self, listener: &TcpListener) -> Result<TcpStream> {
        listener.set_nonblocking(true)?;
        let deadline = Instant::now() + PATIENCE;
        // After an error in its script it stays at its prompt.
        let mut is_starting = || {
            matches!(self.child.try_wait(), Ok(None))
                && !self.log().to_lowercase().contains("error")
        };
        while Instant::now() < deadline && is_starting() {
            match listener.accept() {
                Err(error) if error.kind() == ErrorKind::WouldBlock => {
                    thread::sleep(Duration::from_millis(50))
                }
                accepted => return Ok(accepted?.0),
            }
        }
        Err(self.failure("it did not start"))
    }

    fn log(&self) -> String {
        fs::read_to_string(self.directory.path().join("log")).unwrap_or_default()
    }

    fn failure(&self, cause: impl std::fmt::Display) -> anyhow::Error {
        let log = self.log();
        let lines: Vec<_> = log.lines().filter(|line| !line.trim().is_empty()).collect();
        anyhow!(
            "Renode failed: {cause}. Its log ends:\n{}",
            lines[lines.len().saturating_sub(8)..].join("\n")
        )
    }
}

/// The Renode that was installed for this, or else the one on the path.
fn command() -> Command {
    let cache = env::var_os("XDG_CACHE_HOME").map(PathBuf::from);
    let prefix =
        cache.or_else(|| Some(env::home_dir()?.join(".cache"))).map(|it| it.join(INSTALLED));
    let Some(prefix) = prefix.filter(|prefix| prefix.join("bin/renode").is_file()) else {
        return Command::new("renode");
    };
    let mut command = Command::new(prefix.join("bin/renode"));
    command.env("DOTNET_ROOT", prefix.join("lib/dotnet")).env("CONDA_PREFIX", prefix);
    command.env("DOTNET_EnableDiagnostics", "0");
    command
}
