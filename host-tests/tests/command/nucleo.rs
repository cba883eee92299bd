//! The Nucleo's own image, in Renode.

mod slow {
    use brawl::Brawl;
    use std::time::Duration;
    use tickstep::Cabinet;
    use tickstep_host::Scenario;
    use tickstep_host::boards::nucleo::{Firmware, Nucleo, Room};
    use tickstep_host::boards::product::{Emulator, Extras, Watcher};
    use tickstep_host::outcome::Ending;
    use tickstep_pico_emulator::Event;

    const ODD: Cabinet = Cabinet::new(1);

    /// What the odd cabinet's console has said of its network.
    #[derive(Default)]
    struct Network(Vec<String>);

    impl Watcher for Network {
        fn line(&mut self, _: Duration, cabinet: Cabinet, line: &str) {
            let news = line.strip_prefix("network: ").filter(|_| cabinet == ODD);
            self.0.extend(news.map(String::from));
        }
    }

    /// The odd cabinet's PHY also has a wrong mode and address when it comes to life.
    #[test]
    fn two_nucleos_play_and_meter_coins_once_a_dead_phy_is_back() {
        let trace = tempfile::NamedTempFile::new().unwrap();
        let lines = (0..600).map(|frame| match frame {
            30..40 | 60..70 => "400 8\n",
            90..100 => "0 400\n",
            _ => ["18 4\n", "44 20\n"][frame / 16 % 2],
        });
        std::fs::write(&trace, String::from_iter(lines)).unwrap();
        let path = trace.path().to_str().unwrap();
        let scenario =
            Scenario::parse(["--seconds", "8", "--rtt", "40", "--inputs", path]).unwrap();
        let firmware = Firmware::find::<Brawl>(None).unwrap();
        let mut room = Room::<Brawl>::new(&scenario, &firmware, &Extras::default()).unwrap();
        let mut network = Network::default();

        room.board(ODD).set_ethernet_working(false);
        room.run_until(Duration::from_millis(1500), &mut network).unwrap();
        assert_eq!(network.0.last().unwrap(), "the Ethernet chip does not answer");
        room.board(ODD).set_ethernet_working(true);
        room.run_until(Duration::from_secs(8), &mut network).unwrap();
        assert_eq!(network.0.last().unwrap(), "the link is up");
        let mut colours = room.board(ODD).screen().pixels().to_vec();
        colours.sort_unstable();
        colours.dedup();
        assert!(colours.len() > 5, "{colours:?}");

        let report = room.finish(&mut network).unwrap();
        assert!(report.ok, "{report:?}");
        for (cabinet, coins) in report.cabinets.iter().zip([2, 1]) {
            assert_eq!((cabinet.status, cabinet.peers.len()), (Ending::Playing, 1), "{report:?}");
            assert!(cabinet.checked_frames > 200 && cabinet.figures.pictures > 100, "{report:?}");
            assert_eq!(cabinet.figures.metered_coins, coins);
        }
    }

    /// Flash that held something else is erased at the first boot, which here takes a second.
    #[test]
    fn coins_during_an_erase_count_and_raid_s_test_page_reads_the_converter() {
        const COIN: u32 = 1 << 18;
        const TEST: u32 = 1 << 23;
        let mut firmware = Firmware::find::<raid::Raid>(None).unwrap();
        firmware.files_mut()[..64].fill(0);
        let mut board = Nucleo::new(&firmware, Cabinet::new(0), 1).unwrap();
        board.set_power(true);
        let mut printed = hold(&mut board, 0, 700);
        for closed_for in [2, 15, 2, 2, 15, 15, 2] {
            printed += &(hold(&mut board, COIN, closed_for) + &hold(&mut board, 0, 30));
        }
        assert_eq!(printed, "", "the erase was over");
        hold(&mut board, 0, 600);
        hold(&mut board, TEST, 300);
        assert_eq!(board.screen().pixels()[0], 0x0088, "the test page's blue");
        board.type_text("audits\r");
        let printed = hold(&mut board, 0, 100);
        assert!(printed.contains("coins held 3 and 0"), "{printed}");

        // A new volume is tried with 200 ms at 880 Hz.
        board.type_text("volume 10\r");
        board.run_until(board.now() + Duration::from_millis(400)).unwrap();
        let is_high = |(_, event)| match event {
            Event::Sounded(level) => Some(level > 0),
            _ => None,
        };
        let mut halves = Vec::from_iter(board.take_events().into_iter().filter_map(is_high));
        halves.dedup();
        assert!((330..360).contains(&halves.len()), "{} half waves", halves.len());
    }

    /// Returns what the console prints meanwhile.
    fn hold(board: &mut Nucleo, closed: u32, millis: u64) -> String {
        board.set_switches(closed);
        board.run_until(board.now() + Duration::from_millis(millis)).unwrap();
        let letter = |(_, event)| match event {
            Event::Printed(byte) => Some(char::from(byte)),
            _ => None,
        };
        board.take_events().into_iter().filter_map(letter).collect()
    }
}
