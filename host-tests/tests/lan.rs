//! The emulated LAN, with real QEMU boards that run the mps2 crate's `echo` example.
//!
//! A busy machine makes everything late, so times are only ever checked from below.

use std::path::Path;
use std::process::Command;
use std::sync::LazyLock;
use std::time::Duration;
use std::{env, fs, thread};

use tickstep::Cabinet;
use tickstep_host::lan::{Event, Firmware, Lan, Uart};
use tickstep_host::link::LinkModel;

const A: Cabinet = Cabinet::new(0);
const B: Cabinet = Cabinet::new(1);
const C: Cabinet = Cabinet::new(15);
const EVERYONE: u8 = 255;
const PANIC: u8 = 254;
const QUIT: u8 = 253;
const PATIENCE: Duration = Duration::from_secs(30);
/// Makes a test play the part of a host process, with the firmware at this path.
const AS_HOST: &str = "TICKSTEP_TEST_HOST_FIRMWARE";

static ECHO: LazyLock<Firmware> = LazyLock::new(|| {
    let directory = Path::new(env!("CARGO_MANIFEST_DIR")).join("../boards/mps2");
    match env::var_os(AS_HOST) {
        Some(elf) => Firmware::open(elf.as_ref()).unwrap(),
        None => Firmware::build(&directory, &["--example", "echo"]).unwrap(),
    }
});

fn ms(millis: u64) -> Duration {
    Duration::from_millis(millis)
}

fn lan(cabinets: &[Cabinet]) -> Lan {
    let mut lan = Lan::new(ECHO.clone(), LinkModel::default(), 1);
    cabinets.iter().for_each(|&cabinet| boot(&mut lan, cabinet));
    lan
}

fn boot(lan: &mut Lan, cabinet: Cabinet) {
    lan.power_on(cabinet, &[format!("cabinet={cabinet}")]).unwrap();
    await_log(lan, cabinet, &format!("cabinet {cabinet} is up"));
}

/// Polls until `pick` makes something of an event of `cabinet`.
fn until<T>(lan: &mut Lan, cabinet: Cabinet, mut pick: impl FnMut(Event) -> Option<T>) -> T {
    let deadline = lan.now() + PATIENCE;
    loop {
        let (from, event) = lan.poll(deadline).unwrap().expect("the board never did it");
        if from == cabinet
            && let Some(picked) = pick(event)
        {
            return picked;
        }
    }
}

/// Returns the board's own time of that line.
fn await_log(lan: &mut Lan, cabinet: Cabinet, message: &str) -> Duration {
    until(lan, cabinet, |event| match event {
        Event::Log(line) if line.message == message => {
            Some(Duration::from_secs_f64(line.timestamp.unwrap().parse().unwrap()))
        }
        _ => None,
    })
}

fn read(lan: &mut Lan, cabinet: Cabinet, uart: Uart, count: usize) -> Vec<u8> {
    let mut all = Vec::new();
    until(lan, cabinet, |event| {
        match event {
            Event::Serial(source, bytes) if source == uart => all.extend(bytes),
            _ => {}
        }
        (all.len() >= count).then_some(())
    });
    all
}

/// Has A send `count` datagrams of `length` bytes.
fn ping(lan: &mut Lan, target: u8, count: u8, length: u16) {
    lan.write(A, Uart::Control, &[target, count, (length / 4) as u8]).unwrap();
}

/// The cabinets whose echoes reach A next, in ascending order.
fn echoes(lan: &mut Lan, count: usize) -> Vec<u8> {
    let mut numbers = read(lan, A, Uart::Control, count);
    numbers.sort_unstable();
    numbers
}

/// This test binary again, running only `test`, as a host process.
fn host_process(test: &str) -> Command {
    let mut command = Command::new(env::current_exe().unwrap());
    command.args([test, "--exact", "--nocapture"]).env(AS_HOST, ECHO.path());
    command
}

#[test]
fn boards_echo_broadcasts_bursts_and_the_longest_datagram() {
    let mut lan = lan(&[A, B, C]);
    ping(&mut lan, EVERYONE, 1, 8);
    assert_eq!(echoes(&mut lan, 2), [1, 15]);
    ping(&mut lan, 1, 30, 64);
    assert_eq!(echoes(&mut lan, 30), [1; 30]);
    ping(&mut lan, 15, 1, 512);
    assert_eq!(echoes(&mut lan, 1), [15]);
    let sent = lan.traffic(A);
    assert_eq!((sent.packets, sent.bytes), (32, 8 + 30 * 64 + 512));
}

#[test]
fn dead_peers_block_nothing_and_a_rebooted_one_answers_the_first_datagram() {
    let mut lan = lan(&[A, B, C]);
    ping(&mut lan, EVERYONE, 1, 8);
    assert_eq!(echoes(&mut lan, 2), [1, 15]);
    lan.power_off(B);
    until(&mut lan, B, |event| (event == Event::Off).then_some(()));
    (1..16).for_each(|target| ping(&mut lan, target, 2, 16));
    assert_eq!(echoes(&mut lan, 2), [15, 15]);
    boot(&mut lan, B);
    ping(&mut lan, 1, 1, 16);
    assert_eq!(echoes(&mut lan, 1), [1]);
}

#[test]
fn the_switch_delays_duplicates_and_cuts() {
    let mut lan = lan(&[A, B, C]);
    let mut model = LinkModel::default();
    (model.rtt, model.duplicate) = (ms(100), 100.0);
    lan.set_model(model);
    lan.cut(A, B);
    let start = lan.now();
    ping(&mut lan, EVERYONE, 1, 8);
    assert_eq!(echoes(&mut lan, 4), [15; 4]);
    assert!(lan.now().since(start) >= model.rtt);
    assert_eq!(lan.traffic(B).packets, 0);
    lan.heal(A, B);
    ping(&mut lan, 1, 1, 8);
    assert_eq!(echoes(&mut lan, 4), [1; 4]);
}

#[test]
fn a_frozen_board_answers_late_and_its_clock_has_run_on() {
    let mut lan = lan(&[A, B]);
    let start = lan.now();
    lan.freeze(B, ms(1000)).unwrap();
    ping(&mut lan, 1, 1, 8);
    assert_eq!(echoes(&mut lan, 1), [1]);
    assert!(lan.now().since(start) >= ms(1000));
    let (first, second) = (await_log(&mut lan, B, "beat"), await_log(&mut lan, B, "beat"));
    assert!(first >= ms(1000) && second - first >= ms(250));
    assert!(second <= lan.now().since(Default::default()), "the board's clock is fast");
}

#[test]
fn a_uart_loses_nothing_during_boot_or_while_the_host_is_busy() {
    let mut lan = lan(&[]);
    let bytes: Vec<u8> = (0..5000u32).map(|n| (n + n / 256) as u8).collect();
    lan.power_on(A, &[]).unwrap();
    lan.write(A, Uart::Console, &bytes).unwrap();
    let mut returned = read(&mut lan, A, Uart::Console, 1);
    thread::sleep(ms(500));
    returned.extend(read(&mut lan, A, Uart::Console, bytes.len() - returned.len()));
    assert_eq!(returned, bytes);
}

#[test]
fn a_board_reads_a_host_file_named_in_its_arguments() {
    let path = Path::new(env!("CARGO_TARGET_TMPDIR")).join("a file, oddly named");
    fs::write(&path, "contents").unwrap();
    let mut lan = lan(&[]);
    lan.power_on(A, &[format!("file={}", path.display())]).unwrap();
    await_log(&mut lan, A, "file: b\"contents\"");
}

#[test]
fn a_panic_is_an_error_that_quotes_it_and_a_clean_exit_is_not() {
    let mut lan = lan(&[A, B]);
    ping(&mut lan, PANIC, 0, 0);
    let deadline = lan.now() + PATIENCE;
    let error = std::iter::from_fn(|| lan.poll(deadline).transpose()).find_map(Result::err);
    let error = format!("{:#}", error.unwrap());
    assert!(error.contains("board 0 crashed") && error.contains("told to panic"), "{error}");
    lan.write(B, Uart::Control, &[QUIT, 0, 0]).unwrap();
    until(&mut lan, B, |event| (event == Event::Off).then_some(()));
    assert!(lan.powered().is_empty());
}

#[test]
fn a_missing_qemu_is_named() {
    if env::var_os(AS_HOST).is_some() {
        return println!("{}", lan(&[]).power_on(A, &[]).unwrap_err());
    }
    let mut host = host_process("a_missing_qemu_is_named");
    let output = host.env("PATH", env!("CARGO_TARGET_TMPDIR")).output().unwrap();
    assert!(String::from_utf8_lossy(&output.stdout).contains("qemu-system-arm is not on the path"));
}

#[cfg(target_os = "linux")]
mod leftovers {
    use std::io::{BufRead, BufReader};
    use std::process::Stdio;

    use super::*;

    /// The ids of the processes that this thread has started and not reaped.
    fn children() -> Vec<String> {
        let ids = fs::read_to_string("/proc/thread-self/children").unwrap();
        ids.split_whitespace().map(str::to_owned).collect()
    }

    fn is_alive(id: &str) -> bool {
        fs::read_to_string(format!("/proc/{id}/stat")).is_ok_and(|stat| !stat.contains(") Z "))
    }

    #[test]
    fn none_after_a_drop() {
        let mut lan = lan(&[A, B]);
        lan.freeze(B, PATIENCE).unwrap();
        assert_eq!(children().len(), 2);
        drop(lan);
        assert_eq!(children().len(), 0);
    }

    #[test]
    fn none_after_the_host_is_killed() {
        if env::var_os(AS_HOST).is_some() {
            let mut lan = lan(&[A]);
            lan.freeze(A, PATIENCE).unwrap();
            println!("\nboard {}", children()[0]);
            return thread::sleep(PATIENCE);
        }
        let mut host = host_process("leftovers::none_after_the_host_is_killed");
        let mut host = host.stdout(Stdio::piped()).spawn().unwrap();
        let mut lines = BufReader::new(host.stdout.take().unwrap()).lines().map(Result::unwrap);
        let board = lines.find_map(|line| line.strip_prefix("board ").map(str::to_owned)).unwrap();
        assert!(is_alive(&board));
        host.kill().unwrap();
        host.wait().unwrap();
        let start = std::time::Instant::now();
        while is_alive(&board) {
            assert!(start.elapsed() < PATIENCE, "QEMU outlived its host");
            thread::sleep(ms(10));
        }
    }
}
