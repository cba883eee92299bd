extern crate std;

use super::*;
use std::cell::Cell;
use std::rc::Rc;
use std::string::String;
use std::vec::Vec;

const BLANK: Cells = [0; _];

/// The rows that are not blank, with lit characters in brackets.
fn rows(cells: &Cells) -> Vec<String> {
    let show = |(letter, lit)| if lit { std::format!("[{letter}]") } else { String::from(letter) };
    let rows = rows_of(cells).map(|row| row.map(show).collect::<String>().replace("][", ""));
    rows.map(|row| String::from(row.trim_end())).filter(|row| !row.is_empty()).collect()
}

fn bench<'a>(draft: &'a mut Settings, active: &'a Settings) -> Bench<'a> {
    let office = std::boxed::Box::leak(office().into());
    Bench {
        draft,
        active,
        declared: &[],
        office,
        switches: Switches::default(),
        analog: None,
        now: Instant::default(),
    }
}

#[derive(Default)]
struct Operator {
    menu: Menu,
    draft: Settings,
    active: Settings,
}

fn office() -> Office {
    Office::open::<brawl::Brawl>(Default::default(), &Settings::default(), Default::default())
}

impl Operator {
    /// `t` is the test switch and `s` the service switch. Returns the last press's order.
    fn press(&mut self, switches: &str) -> Option<Order> {
        let bench = &mut bench(&mut self.draft, &self.active);
        let presses = |it| Presses { test: it == 't', service: it == 's', ..Presses::default() };
        switches.chars().fold(None, |_, switch| self.menu.press(presses(switch), bench))
    }

    fn chosen(&mut self) -> String {
        let (bench, mut text) = (bench(&mut self.draft, &self.active), BLANK);
        self.menu.write(&bench, &"status", &mut text);
        let row = rows(&text).into_iter().find(|row| row.starts_with('>')).unwrap();
        row[2..].split_whitespace().collect::<Vec<_>>().join(" ")
    }

    fn go_to(&mut self, line: &str) {
        let found = (0..100).any(|_| self.chosen().starts_with(line) || self.press("t").is_some());
        assert!(found, "no line {line}");
    }
}

#[test]
fn a_list_of_any_length_keeps_the_chosen_line_in_view_and_says_where_more_are() {
    for (count, chosen) in (1..60).flat_map(|count| (0..count).map(move |line| (count, line))) {
        let mut cells = BLANK;
        let mut text = Text::new(&mut cells);
        text.write_str("heading\n").unwrap();
        write_list(&mut text, count, chosen, &|line, text| write!(text, "{line}")).unwrap();
        let rows = &rows(&cells)[1..];
        assert_eq!(rows.len(), count.min(20));
        assert!(rows.contains(&std::format!("> {chosen}")));
        assert_eq!(rows[0].starts_with('^'), rows[0][2..] != *"0");
        let last = rows.last().unwrap();
        assert_eq!(last.starts_with('v'), last[2..].parse() != Ok(count - 1));
    }
}

#[test]
fn the_test_and_service_switches_alone_enter_a_key_and_save_it() {
    let mut operator = Operator::default();
    operator.draft.key = Some(crate::Key([0x77; 16]));
    operator.press("ts");
    operator.go_to("key");
    assert_eq!(operator.chosen(), "key set");
    operator.press("sstts");
    assert_eq!(operator.chosen(), std::format!("key 20[1]{}", "0".repeat(29)));
    operator.press(&("t".repeat(29) + "sss"));
    assert_eq!(operator.draft.key, "20100000000000000000000000000003".parse().ok());
    operator.go_to("back");
    operator.press("s");
    operator.go_to("save");
    assert_eq!(operator.press("s"), Some(Order::Save));
}

#[test]
fn the_way_out_says_when_it_drops_changes() {
    let mut operator = Operator::default();
    operator.press("tss");
    operator.go_to("back");
    operator.press("t");
    operator.go_to("leave");
    assert_eq!(operator.chosen(), "leave without saving");
    operator.press("t");
    assert!(!operator.menu.is_open() && operator.draft == operator.active);
}

#[test]
fn every_switch_and_axis_shows_and_none_but_the_operator_s_works_their_page() {
    let mut operator = Operator::default();
    operator.press("tts");
    let mut bench = bench(&mut operator.draft, &operator.active);
    let mut pages = Vec::new();
    let mut look = |menu: &mut Menu, bench: &Bench<'_>| {
        let mut text = BLANK;
        menu.write(bench, &"", &mut text);
        assert!(rows(&text).contains(&"> count from zero".into()) && !pages.contains(&rows(&text)));
        pages.push(rows(&text));
    };
    look(&mut operator.menu, &bench);
    for bit in 0..32 {
        bench.switches = Switches::default();
        bench.switches.seats[bit / 16] = tickstep_hal::Controls::from_bits(1 << (bit % 16));
        look(&mut operator.menu, &bench);
        let presses = Presses { seats: bench.switches.seats, ..Presses::default() };
        assert_eq!(operator.menu.press(presses, &mut bench), None);
    }
    for switch in [crate::Switch::Service, crate::Switch::Test] {
        bench.switches = [switch].into_iter().collect();
        look(&mut operator.menu, &bench);
    }
    for (index, value) in (0..8).zip([-127, -64, -1, 1, 30, 64, 100, 127]) {
        bench.switches.seats[index / 4].axes[index % 4] = value.into();
        look(&mut operator.menu, &bench);
    }
    assert_eq!(pages[1][2], "[up   ]  0  button 1  0     up     0  button 1  0");
    assert_eq!(pages[pages.len() - 1][7], "coin   1  extra 12345     coin   1  extra 12345");
    assert_eq!(pages[pages.len() - 1][9], "y  ---[    ]|-------  -64   y  -------|[    ]---   64");
}

/// The second seat's third axis.
struct Potentiometer(Rc<Cell<u16>>);

impl Converter for Potentiometer {
    fn is_wired(&self, seat: usize, axis: usize) -> bool {
        (seat, axis) == (1, 2)
    }

    fn convert(&mut self, _: usize, _: usize) -> Option<u16> {
        Some(self.0.get())
    }
}

/// Goes through a calibration with these readings. Returns the page's first line of advice, and the
/// axis's line at the first end.
fn calibrate(rest: [u16; 2], ends: [u16; 2]) -> [String; 2] {
    let (level, mut operator) = (Rc::new(Cell::new(0)), Operator::default());
    let analog: &mut Analog<dyn Converter> = &mut Analog::new(Potentiometer(level.clone()));
    let opening = "tttss".chars().map(|switch| (rest[0], switch));
    let resting = (0..60).map(|turn| (rest[turn % 2], ' '));
    let steps = opening.chain(resting).chain([(ends[0], 's'), (ends[1], 's'), (ends[0], ' ')]);
    let mut cells = BLANK;
    for (turn, (reading, switch)) in (0..).zip(steps) {
        let (now, mut switches) = (Instant::from_micros(turn * 10_000), Switches::default());
        level.set(reading);
        analog.read(&operator.draft.calibrations, crate::analog::Reach::All, now);
        analog.add_to(&mut switches);
        let blank = bench(&mut operator.draft, &operator.active);
        let bench = &mut Bench { switches, analog: Some(analog), now, ..blank };
        let presses = Presses { test: switch == 't', service: switch == 's', ..Presses::default() };
        operator.menu.press(presses, bench);
        operator.menu.write(bench, &"", &mut cells);
    }
    let mut rows = rows(&cells).into_iter().skip(1);
    [rows.next().unwrap(), rows.find(|row| row.starts_with('>')).unwrap()]
}

#[test]
fn a_pedal_is_calibrated_and_a_failure_says_why() {
    let [advice, line] = calibrate([3900, 3910], [700, 3890]);
    assert_eq!(advice, "Done. Try it below.");
    assert_eq!(line, "> seat 2 x2  reads  700  -------|[       ]  127 pedal");
    let failures = [
        ([2000, 2010], [2020, 1990], "hardly moved"),
        ([1000, 3000], [4000, 0], "not steady"),
        ([2000, 2010], [4000, 3500], "one side"),
    ];
    for (rest, ends, reason) in failures {
        let [advice, line] = calibrate(rest, ends);
        assert!(advice.contains(reason) && line.ends_with("not calibrated"), "{advice} {line}");
    }
}
