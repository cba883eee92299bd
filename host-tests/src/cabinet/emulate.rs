//! `tickstep cabinets`: emulated cabinets to work by hand, which the other commands can reach.

use super::places::{self, Places};
use super::{image, typed_lines};
use crate::assignment::Assignments;
use crate::game_options::GameOptions;
use crate::lan::{Event, Lan, Uart};
use crate::link::LinkModel;
use crate::{files, interrupt, outputs};
use anyhow::{Context, Result, bail, ensure};
use std::fs;
use std::io::{self, Write};
use std::path::PathBuf;
use std::sync::mpsc::TryRecvError;
use std::time::Duration;
use tickstep::Cabinet;
use tickstep_cabinet::Settings;
use tickstep_hal::{LanAddress, Playable};
use tickstep_rig::MAX_UPLOAD;
use tickstep_rig::hardware::{CLOSED, SERVICE, TEST};

const HELP: &str = "\
N TEXT              types at the service console of board N; try `0 help`
N press SWITCH...   up down left right attack special jump guard grab start coin, each also with 2
                    after it for the second seat; service; test
N off, N on         power
quit";

/// In the order of their bits.
const BUTTONS: [&str; 11] =
    ["up", "down", "left", "right", "attack", "special", "jump", "guard", "grab", "start", "coin"];
/// A board takes one byte every 2 ms at most, so a switch told this many times stays for 50 ms.
const HOLD: usize = 25;
/// How often standard input is looked at.
const KEYBOARD_POLL: Duration = Duration::from_millis(20);

/// Runs emulated cabinets, with their consoles on standard input and output.
#[derive(Clone, Debug, clap::Args)]
pub(crate) struct Args {
    /// How many boards to start
    #[arg(default_value_t = 2, value_parser = clap::value_parser!(u8).range(1..=8))]
    boards: u8,
    /// How many cabinets play, desktops included [default: the boards, and 2 at least]
    #[arg(long, value_name = "N")]
    cabinets: Option<u8>,
    /// The seats of each [default: 2, or 1 with more than four cabinets]
    #[arg(long, value_name = "N")]
    seats: Option<u8>,
    /// Leaves the boards as they come, to number themselves as real ones do
    #[arg(long, conflicts_with_all = ["cabinets", "seats"])]
    blank: bool,
    #[command(flatten)]
    game: GameOptions,
    /// Keeps each board's flash in this directory [default: until the command ends]
    #[arg(long, value_name = "DIR")]
    flash: Option<PathBuf>,
    /// Cabinet N plays on PORT + 2N of this machine, and is serviced on the next port
    #[arg(long, default_value_t = LanAddress::PORT, value_parser = clap::value_parser!(u16).range(1..=65520))]
    port: u16,
    /// Your own image, or the directory of its crate [default: ./firmware, or the example game's]
    #[arg(long, value_name = "ELF")]
    firmware: Option<PathBuf>,
    /// Ends after this long, and not at the end of standard input
    #[arg(long, value_parser = super::seconds)]
    seconds: Option<Duration>,
}

struct Hall {
    lan: Lan,
    /// Each board's arguments.
    boards: Vec<Vec<String>>,
    /// What each console has printed since its last line feed.
    unfinished: Vec<Vec<u8>>,
    meters: Vec<u64>,
    /// For people. With `--json` it is standard error.
    screen: Box<dyn Write>,
}

pub(crate) fn run<G: Playable>(args: Args, json: bool) -> Result<bool> {
    let mut settings = Settings::default();
    settings.cabinets = args.cabinets.unwrap_or(args.boards.max(2));
    settings.seats = args.seats.unwrap_or(if settings.cabinets > 4 { 1 } else { 2 });
    settings.check()?;
    args.game.on_cabinet(settings, G::SETTINGS)?;
    let scratch = tempfile::tempdir()?;
    let (assets, upload) = (files::assets(&args.game.assets)?, scratch.path().join("assets"));
    ensure!(assets.len() <= MAX_UPLOAD, "a board takes at most 1 MiB of assets");
    fs::write(&upload, assets).context("cannot write a temporary file")?;
    let directory = args.flash.as_deref().unwrap_or(scratch.path());
    outputs::make_directory(directory)?;
    let (mut boards, mut locks) = (Vec::new(), Vec::new());
    for number in 0..args.boards {
        let path = directory.join(format!("board-{number}.flash"));
        files::ensure_not_input(&path, args.game.assets.iter().chain(&args.firmware))?;
        locks.push(image::open(&path)?.0);
        let mut arguments = vec![
            format!("flash={}", path.display()),
            format!("upload={}", upload.display()),
            format!("settings={}", u64::from_le_bytes(args.game.settings)),
        ];
        if !args.blank {
            let named =
                [("number", number), ("cabinets", settings.cabinets), ("seats", settings.seats)];
            arguments.extend(named.map(|(name, value)| format!("{name}={value}")));
        }
        boards.push(arguments);
    }
    let firmware = crate::boards::firmware::<G>(args.firmware.as_deref())?;
    let mut lan = Lan::new(firmware, LinkModel::default(), 1);
    lan.bridge(args.port);
    let screen: Box<dyn Write> = if json { Box::new(io::stderr()) } else { Box::new(io::stdout()) };
    let (unfinished, meters) = (vec![Vec::new(); boards.len()], vec![0; boards.len()]);
    let mut hall = Hall { lan, boards, unfinished, meters, screen };
    let first = Places::local(args.port).game(Cabinet::new(0));
    writeln!(hall.screen, "play, status and pull reach these boards from {first} up\n{HELP}")?;
    hall.open(&args.game.named, args.seconds)?;
    if json {
        writeln!(io::stdout(), "{}", serde_json::json!({ "ok": true, "meters": hall.meters }))?;
    }
    Ok(true)
}

impl Hall {
    fn open(&mut self, named: &Assignments, seconds: Option<Duration>) -> Result<()> {
        for (number, arguments) in (0..).zip(&self.boards) {
            self.lan.power_on(Cabinet::new(number), arguments)?;
            for line in named.lines().chain((!named.is_empty()).then(|| "save".into())) {
                self.lan.write(
                    Cabinet::new(number),
                    Uart::Console,
                    format!("{line}\r").as_bytes(),
                )?;
            }
        }
        let (lines, ends_at) = (typed_lines(), seconds.map(|seconds| self.lan.now() + seconds));
        while ends_at.is_none_or(|end| self.lan.now() < end) && !interrupt::is_requested() {
            if let Some((board, event)) = self.lan.poll(self.lan.now() + KEYBOARD_POLL)? {
                self.show(board, event)?;
            }
            match lines.try_recv().map(|line| String::from_utf8_lossy(&line).to_lowercase()) {
                Ok(line) if ["quit", "exit"].contains(&line.trim()) => break,
                Ok(line) => {
                    if let Err(error) = self.obey(line.trim()) {
                        writeln!(self.screen, "error: {error:#}")?;
                    }
                }
                Err(TryRecvError::Disconnected) if ends_at.is_none() => break,
                Err(_) => {}
            }
        }
        Ok(())
    }

    fn obey(&mut self, line: &str) -> Result<()> {
        let words: Vec<_> = line.split_whitespace().collect();
        let Some((first, rest)) = words.split_first() else { return Ok(()) };
        let Ok(board) = places::number(first) else { bail!("a line is one of\n{HELP}") };
        ensure!(board.index() < self.boards.len(), "there is no board {board}");
        match rest {
            ["off"] => self.lan.power_off(board),
            ["on"] => self.lan.power_on(board, &self.boards[board.index()])?,
            ["press", names @ ..] => {
                let switches = names.iter().map(|name| switch(name)).collect::<Result<Vec<_>>>()?;
                let taps = switches.into_iter().flat_map(|it| [[it | CLOSED; HOLD], [it; HOLD]]);
                self.lan.write(board, Uart::Control, &taps.flatten().collect::<Vec<_>>())?;
            }
            _ => {
                self.lan.write(board, Uart::Console, format!("{}\r", rest.join(" ")).as_bytes())?
            }
        }
        Ok(())
    }

    fn show(&mut self, board: Cabinet, event: Event) -> io::Result<()> {
        let (unfinished, meter) =
            (&mut self.unfinished[board.index()], &mut self.meters[board.index()]);
        let mut say = |text: &str| writeln!(self.screen, "[{board}] {text}");
        match event {
            Event::Serial(Uart::Console, bytes) => {
                unfinished.extend(bytes);
                while let Some(end) = unfinished.iter().position(|&byte| byte == b'\n') {
                    let line: Vec<u8> = unfinished.drain(..=end).collect();
                    say(String::from_utf8_lossy(&line).trim_end())?;
                }
            }
            Event::Serial(_, coil) => {
                for _ in coil.iter().filter(|&&energised| energised != 0) {
                    *meter += 1;
                    say(&format!("(coin meter {meter})"))?;
                }
            }
            Event::Log(line) => say(&line.to_string())?,
            Event::Off => {
                unfinished.clear();
                say("(off)")?;
            }
        }
        Ok(())
    }
}

fn switch(name: &str) -> Result<u8> {
    let (button, first) = name.strip_suffix('2').map_or((name, 0), |button| (button, 16));
    match (name, (first..).zip(BUTTONS).find(|(_, known)| *known == button)) {
        ("service", _) => Ok(SERVICE),
        ("test", _) => Ok(TEST),
        (_, Some((number, _))) => Ok(number),
        _ => bail!("there is no switch {name:?}; type help"),
    }
}
