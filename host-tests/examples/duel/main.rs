//! How much latency favours whoever acts first, with and without a `Contest`.
//!
//! `cargo run --release -p tickstep-host --example duel`

mod game;
mod pair;

const ROUNDS: u32 = 200;

fn main() {
    println!("| link | contest | attacker's head start | faster by 1 frame wins | by 2 frames |");
    println!("|---|---|---|---|---|");
    for (rtt, jitter, loss) in [(0, 0, 0), (60, 0, 0), (120, 0, 0), (120, 10, 5)] {
        let link = pair::link(rtt, jitter, loss);
        for (fair, name) in [(false, "no"), (true, "yes")] {
            let [one, two] = [1, 2].map(|lead| {
                let percent = |wins| f64::from(100 * wins) / f64::from(ROUNDS);
                let attacker = percent(game::duels(link, fair, -lead, ROUNDS).attacker);
                let defender = percent(game::duels(link, fair, lead, ROUNDS).defender);
                format!("{attacker}% as attacker, {defender}% as defender")
            });
            let start = game::head_start(link, fair, ROUNDS);
            println!("| {rtt} ms ±{jitter}, {loss}% loss | {name} | {start:.2} | {one} | {two} |");
        }
    }
}
