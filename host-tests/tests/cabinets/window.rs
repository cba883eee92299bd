//! `play` in a window, on an X server of its own. It needs Xvfb and xdotool.

use crate::hall::{Hall, until};
use std::io::Read;
use std::path::Path;
use std::process::Command;
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;
use std::{fs, thread};

const WIDTH: usize = 640;
const HEIGHT: usize = 480;
const NOTICE_YELLOW: u32 = 0xff_ff_00;
const PAGE_BLUE: u32 = 0x00_10_42;

/// How many pixels of the bottom `rows` rows of the screen have this colour.
fn count(hall: &Hall, rows: usize, colour: u32) -> usize {
    // The pixels are at the end of the file.
    let dump = fs::read(hall.directory.path().join("Xvfb_screen0")).unwrap();
    let pixels = dump[dump.len() - rows * WIDTH * 4..].as_chunks().0.iter();
    pixels.filter(|&&pixel| u32::from_ne_bytes(pixel) & 0xff_ff_ff == colour).count()
}

/// Makes `alsa.conf`, whose default device is a pipe. Tells of each stretch of sound in that.
fn listen(directory: &Path) -> Receiver<()> {
    let device = r#"pcm.default { type file; slave.pcm { type null }; file "speaker" }"#;
    fs::write(directory.join("alsa.conf"), device).unwrap();
    let (pipe, (heard, sounds)) = (directory.join("speaker"), mpsc::channel());
    assert!(Command::new("mkfifo").arg(&pipe).status().unwrap().success());
    thread::spawn(move || {
        let (mut pipe, mut samples) = (fs::File::open(pipe).unwrap(), [0; 8192]);
        while pipe.read_exact(&mut samples).is_ok() {
            if samples != [0; _] {
                heard.send(()).ok();
            }
            thread::sleep(Duration::from_millis(10));
        }
    });
    sounds
}

#[test]
fn the_window_shows_attract_mode_takes_a_coin_aloud_and_opens_the_test_page() {
    let hall = Hall::new();
    let mut xvfb = Command::new("Xvfb");
    // Without the lock file and with an abstract socket alone, killing it leaves nothing behind.
    xvfb.args("-displayfd 1 -nolisten tcp -nolisten unix -screen 0 640x480x24 -fbdir".split(' '));
    let server = hall.spawn(xvfb.arg(hall.directory.path()));
    let number = || server.printed().lines().find_map(|line| line.parse::<u16>().ok());
    let display = format!(":{}", until("an X server", number));
    let xdotool = |line: &str| {
        let status =
            Command::new("xdotool").args(line.split(' ')).env("DISPLAY", &display).status();
        assert!(status.expect("xdotool is installed").success());
    };
    let (sounds, mut play) = (listen(hall.directory.path()), hall.command("play 0"));
    play.env("DISPLAY", &display).env("ALSA_CONFIG_PATH", hall.directory.path().join("alsa.conf"));
    let mut desktop = hall.spawn(&mut play);
    let _rival = hall.start("play 1 --headless");
    hall.await_match("");
    until("a notice", || (count(&hall, 48, NOTICE_YELLOW) > 100).then_some(()));

    assert!(sounds.try_recv().is_err(), "attract mode is silent");
    xdotool("mousemove 320 240 keydown 5");
    until("a sound", || sounds.try_recv().ok());
    desktop.expect("the coin meter clicks", 1);
    until("the match", || (count(&hall, 48, NOTICE_YELLOW) == 0).then_some(()));
    xdotool("keyup 5 keydown F2");
    until("the test page", || (count(&hall, HEIGHT, PAGE_BLUE) > WIDTH * HEIGHT / 2).then_some(()));

    xdotool("keyup F2 keydown Escape");
    assert!(until("the end", || desktop.child.try_wait().unwrap()).success());
    assert_eq!(desktop.printed().matches("the coin meter clicks").count(), 1);
}

#[test]
fn without_a_display_it_says_what_to_do() {
    let hall = Hall::new();
    let output = hall.command("play").env_remove("DISPLAY").output().unwrap();
    assert_eq!(output.status.code(), Some(2));
    assert!(String::from_utf8_lossy(&output.stderr).contains("give --headless"));
}
