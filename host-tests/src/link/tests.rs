use super::*;

const A: Cabinet = Cabinet::new(0);
const B: Cabinet = Cabinet::new(15);
const PACKETS: u32 = 10_000;

type Packet = [u8; 4];

fn ms(millis: u64) -> Duration {
    Duration::from_millis(millis)
}

fn at(millis: u32) -> Instant {
    Instant::default() + ms(millis.into())
}

fn drain(network: &mut Network<Packet>) -> Vec<Delivery<Packet>> {
    std::iter::from_fn(|| network.pop_due(at(u32::MAX))).collect()
}

/// Sends a packet from A to B each millisecond, holding the time at which it was sent.
fn stream(model: LinkModel, seed: u64) -> Vec<Delivery<Packet>> {
    let mut network = Network::new(model, seed);
    (0..PACKETS).for_each(|n| network.send(at(n), A, B, n.to_le_bytes()));
    drain(&mut network)
}

fn number(delivery: &Delivery<Packet>) -> u32 {
    u32::from_le_bytes(delivery.payload)
}

#[test]
fn packets_take_half_the_round_trip_and_keep_their_order() {
    let mut network = Network::new(LinkModel { rtt: ms(100), ..LinkModel::default() }, 1);
    (0..9).for_each(|n| network.send(at(7), A, B, u32::to_le_bytes(n)));
    assert_eq!(network.next_arrival(), Some(at(57)));
    assert_eq!(network.pop_due(at(56)), None);
    assert!(std::iter::from_fn(|| network.pop_due(at(57))).map(|d| number(&d)).eq(0..9));
    assert_eq!(network.next_arrival(), None);
}

#[test]
fn jitter_fills_its_range_and_reorders() {
    let arrived = stream(LinkModel { rtt: ms(100), jitter: ms(10), ..LinkModel::default() }, 1);
    let trips = || arrived.iter().map(|d| d.at.since(at(number(d))));
    assert!((ms(40)..ms(41)).contains(&trips().min().unwrap()));
    assert!((ms(59)..=ms(60)).contains(&trips().max().unwrap()));
    assert!(arrived.is_sorted_by_key(|d| d.at));
    assert!(!arrived.is_sorted_by_key(number));
}

#[test]
fn loss_and_duplication_have_their_rates() {
    let count = |model| stream(model, 1).len();
    assert!((9_400..9_600).contains(&count(LinkModel { loss: 5.0, ..LinkModel::default() })));
    assert_eq!(count(LinkModel { loss: 100.0, ..LinkModel::default() }), 0);
    let doubling = LinkModel { duplicate: 20.0, ..LinkModel::default() };
    assert!((11_800..12_200).contains(&count(doubling)));
}

#[test]
fn a_burst_loses_everything_for_its_length() {
    let arrived = stream(LinkModel { burst: 1.0, burst_length: ms(30), ..LinkModel::default() }, 1);
    let gaps = arrived.windows(2).map(|pair| number(&pair[1]) - number(&pair[0]) - 1);
    assert_eq!(gaps.filter(|&lost| lost > 0).min(), Some(30));
}

#[test]
fn damage_flips_exactly_one_bit() {
    let arrived = stream(LinkModel { damage: 100.0, ..LinkModel::default() }, 1);
    let flips = || arrived.iter().zip(0..).map(|(d, sent)| number(d) ^ sent);
    assert!(flips().all(u32::is_power_of_two));
    assert_eq!(flips().fold(0, |all, bit| all | bit), u32::MAX);
}

#[test]
fn a_cut_is_one_way_and_heals() {
    let mut network = Network::new(LinkModel::default(), 1);
    network.cut(A, B);
    network.send(at(0), A, B, [1; 4]);
    network.send(at(0), B, A, [2; 4]);
    network.heal(A, B);
    network.send(at(0), A, B, [3; 4]);
    let arrived: Vec<_> = drain(&mut network).iter().map(|d| (d.to, d.payload[0])).collect();
    assert_eq!(arrived, [(A, 2), (B, 3)]);
}

#[test]
fn a_new_model_ends_an_outage() {
    let stormy = LinkModel { burst: 100.0, burst_length: ms(1000), ..LinkModel::default() };
    let mut network = Network::new(stormy, 1);
    network.send(at(0), A, B, [1; 4]);
    network.set_model(LinkModel::default());
    network.send(at(1), A, B, [2; 4]);
    assert!(drain(&mut network).iter().map(|d| d.payload[0]).eq([2]));
}

#[test]
fn faults_follow_from_the_seed_and_not_from_other_traffic() {
    let model = LinkModel { jitter: ms(5), loss: 10.0, duplicate: 10.0, ..LinkModel::default() };
    let mut network = Network::new(model, 1);
    for n in 0..PACKETS {
        network.send(at(n), B, A, n.to_le_bytes());
        network.send(at(n), A, B, n.to_le_bytes());
    }
    let (forth, back): (Vec<_>, Vec<_>) = drain(&mut network).into_iter().partition(|d| d.to == B);
    assert_eq!(forth, stream(model, 1));
    assert_ne!(forth, stream(model, 2));
    assert!(!forth.iter().map(number).eq(back.iter().map(number)));
}
