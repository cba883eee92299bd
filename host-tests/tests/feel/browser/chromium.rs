//! Opens a page from a file, runs a script in it, and reads the answer off the console.

use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};
use std::sync::mpsc;
use std::time::Duration;
use std::{fs, thread};

const NAMES: [&str; 3] = ["chromium", "chromium-browser", "google-chrome"];
const FLAGS: [&str; 8] = [
    "--headless",
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--enable-logging=stderr",
];
/// Only a hang takes this long.
const PATIENCE: Duration = Duration::from_secs(300);

/// `script` is the body of an async function, which has `player` and all of `probe.js`.
pub fn visit(page: &[u8], script: &str) -> serde_json::Value {
    visit_at(page, "", 1400, script)
}

/// `fragment` ends the address. Chromium makes no window narrower than 500 pixels.
pub fn visit_at(page: &[u8], fragment: &str, width: u32, script: &str) -> serde_json::Value {
    let directory = tempfile::tempdir().unwrap();
    let path = directory.path().join("page.html");
    let probe = include_str!("probe.js");
    let probe = format!("<script>{probe}\nanswer(async (player) => {{ {script} }});</script>");
    fs::write(&path, [page, probe.as_bytes()].concat()).unwrap();
    let start = |name| {
        Command::new(name)
            .args(FLAGS)
            .args(is_root().then_some("--no-sandbox"))
            .arg(format!("--user-data-dir={}", directory.path().join("profile").display()))
            .arg(format!("--window-size={width},900"))
            .arg(format!("file://{}{fragment}", path.display()))
            .stdout(Stdio::null())
            .stderr(Stdio::piped())
            .spawn()
    };
    let browser = NAMES.into_iter().find_map(|name| start(name).ok());
    let mut browser = browser.expect("Chromium is not on the PATH: run `.ci/setup browser`");
    let (log, (sender, receiver)) = (browser.stderr.take().unwrap(), mpsc::channel());
    thread::spawn(move || {
        let lines = BufReader::new(log).lines().map_while(Result::ok);
        lines.filter(|line| line.contains(":CONSOLE")).for_each(|line| drop(sender.send(line)));
    });
    // The page itself logs nothing, so any other first line is an error in it.
    let line = receiver.recv_timeout(PATIENCE);
    browser.kill().and_then(|()| browser.wait()).unwrap();
    let line = line.expect("Chromium gave no answer");
    let answer = line.split_once("<answer>").and_then(|(_, rest)| rest.split_once("</answer>"));
    serde_json::from_str(answer.unwrap_or_else(|| panic!("{line}")).0).unwrap()
}

/// Chromium's sandbox refuses to start for root.
fn is_root() -> bool {
    #[cfg(unix)]
    return rustix::process::geteuid().is_root();
    #[cfg(not(unix))]
    false
}
