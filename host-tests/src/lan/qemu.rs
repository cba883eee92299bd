//! Starting and ending a QEMU process.

use std::io::{self, ErrorKind};
use std::os::fd::{AsRawFd, BorrowedFd, OwnedFd, RawFd};
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Child, Command, ExitStatus, Stdio};

use anyhow::{Context, Result, bail, ensure};
use rustix::io::{FdFlags, fcntl_setfd};
use rustix::process::{Pid, Signal, kill_process};

const PROGRAM: &str = "qemu-system-arm";

/// The board's ends of its connections.
pub(super) struct Wiring {
    pub(super) ethernet: OwnedFd,
    pub(super) uarts: [OwnedFd; 2],
    /// The defmt log.
    pub(super) stdout: OwnedFd,
    /// QEMU's own complaints.
    pub(super) stderr: OwnedFd,
}

/// A QEMU process, which is killed when this is dropped.
pub(super) struct Qemu(Child);

impl Qemu {
    pub(super) fn start(elf: &Path, arguments: &[String], wiring: Wiring) -> Result<Self> {
        let ethernet = wiring.ethernet.as_raw_fd();
        let [control, console] = wiring.uarts.each_ref().map(AsRawFd::as_raw_fd);
        let mut command = Command::new(PROGRAM);
        command.args(["-M", "mps2-an385", "-display", "none", "-monitor", "none"]);
        command.arg("-kernel").arg(elf);
        command.arg("-semihosting-config").arg(semihosting(arguments)?);
        command.args([
            "-net",
            "nic,netdev=lan",
            "-netdev",
            &format!("socket,id=lan,fd={ethernet}"),
        ]);
        for fd in [control, console] {
            command.arg("-chardev").arg(format!("socket,id=uart{fd},fd={fd}"));
            command.arg("-serial").arg(format!("chardev:uart{fd}"));
        }
        command.stdin(Stdio::null()).stdout(wiring.stdout).stderr(wiring.stderr);
        // Ctrl-C is for the command alone, which then has the boards finish.
        command.process_group(0);
        let host = rustix::process::getpid();
        // SAFETY: `prepare` makes only system calls that are safe after a fork, and `wiring`
        // keeps the descriptors open until this function returns.
        unsafe { command.pre_exec(move || prepare(host, [ethernet, control, console])) };
        match command.spawn() {
            Err(error) if error.kind() == ErrorKind::NotFound => {
                bail!(
                    "{PROGRAM} is not on the path; install QEMU (on Debian: apt install {PROGRAM})"
                )
            }
            child => child.map(Self).with_context(|| format!("cannot start {PROGRAM}")),
        }
    }

    pub(super) fn signal(&self, signal: Signal) -> Result<()> {
        kill_process(Pid::from_child(&self.0), signal).context("cannot signal QEMU")
    }

    /// Ends the process, frozen or not. One that was already ending keeps its own status.
    pub(super) fn kill(&mut self) -> io::Result<ExitStatus> {
        self.0.kill()?;
        self.0.wait()
    }
}

impl Drop for Qemu {
    fn drop(&mut self) {
        // Nothing more can be done about a process that cannot be killed.
        let _ = self.kill();
    }
}

/// Runs in the child: lets QEMU inherit `sockets`, and ties its life to the host's.
///
/// # Safety
/// `sockets` must be open.
unsafe fn prepare(host: Pid, sockets: [RawFd; 3]) -> io::Result<()> {
    for fd in sockets {
        // SAFETY: the caller keeps it open.
        fcntl_setfd(unsafe { BorrowedFd::borrow_raw(fd) }, FdFlags::empty())?;
    }
    #[cfg(target_os = "linux")]
    rustix::process::set_parent_process_death_signal(Some(Signal::KILL))?;
    // The host may have died before that took effect.
    if rustix::process::getppid() == Some(host) {
        Ok(())
    } else {
        Err(ErrorKind::Interrupted.into())
    }
}

/// QEMU joins the arguments with spaces, and the firmware splits them again, minding quotes.
fn semihosting(arguments: &[String]) -> Result<String> {
    let mut config = String::from("enable=on,target=native,arg=firmware");
    for argument in arguments {
        ensure!(!argument.contains('"'), "a firmware argument cannot hold a quote: {argument}");
        config += &format!(",arg=\"{}\"", argument.replace(',', ",,"));
    }
    Ok(config)
}
