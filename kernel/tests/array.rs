//! Large states go through postcard and back, in place.

use serde::de::value::{Error, SeqDeserializer};
use serde::{Deserialize, Serialize};
use tickstep::math::Vec2;
use tickstep::{Array, Digest};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
struct Entity {
    position: Vec2,
    health: u8,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
struct Bank {
    bytes: Array<u8, 100_000>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
struct World {
    banks: Array<Bank, 2>,
    tiles: Array<u16, 50_000>,
    entities: heapless::Vec<Entity, 64>,
}

fn with_stack<T: Send>(bytes: usize, work: impl FnOnce() -> T + Send) -> T {
    std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().stack_size(bytes).spawn_scoped(scope, work);
        thread.unwrap().join().unwrap()
    })
}

#[test]
fn a_state_is_hashed_and_restored_on_a_stack_smaller_than_any_of_its_arrays() {
    let (mut world, mut copy) = with_stack(16 << 20, <(Box<World>, Box<World>)>::default);
    world.banks[1].bytes[99_999] = 7;
    world.tiles[40_000] = 300;
    world.entities.extend((0..64).map(|n| Entity { position: Vec2::from_ints(n, -n), health: 9 }));
    copy.entities.push(Entity::default()).unwrap();

    with_stack(48 << 10, || {
        assert_ne!(Digest::of(&*copy), Digest::of(&*world));
        let mut buffer = vec![0; size_of::<World>()];
        let bytes = postcard::to_slice(&*world, &mut buffer).unwrap();
        let mut from = postcard::Deserializer::from_bytes(bytes);
        World::deserialize_in_place(&mut from, &mut copy).unwrap();
        assert_eq!(Digest::of(&*copy), Digest::of(&*world));
        assert!(copy == world);

        copy.banks[1].bytes.clone_from(&world.banks[0].bytes);
        assert_eq!(copy.banks[1].bytes[99_999], 0);
    });
}

#[test]
fn bytes_are_encoded_with_a_length_and_other_items_without() {
    let mut buffer = [0; 8];
    assert_eq!(postcard::to_slice(&Array([5_u8, 200]), &mut buffer).unwrap(), [2, 5, 200]);
    assert_eq!(postcard::to_slice(&Array([5_u16, 200]), &mut buffer).unwrap(), [5, 200, 1]);
    assert_eq!(postcard::from_bytes(&[2, 5, 200]), Ok(Array([5_u8, 200])));
    assert_eq!(postcard::from_bytes(&[5, 200, 1]), Ok(Array([5_u16, 200])));
}

#[test]
fn another_length_is_an_error() {
    assert!(postcard::from_bytes::<Array<u8, 2>>(&[1, 5]).is_err());
    assert!(postcard::from_bytes::<Array<u8, 2>>(&[3, 5, 6, 7]).is_err());
    assert!(postcard::from_bytes::<Array<u16, 2>>(&[5]).is_err());
}

#[test]
fn bytes_may_come_as_a_list() {
    let list = || SeqDeserializer::<_, Error>::new([1_u8, 2].into_iter());
    assert_eq!(Array::deserialize(list()), Ok(Array([1_u8, 2])));
    assert!(Array::<u8, 3>::deserialize(list()).is_err());
}
