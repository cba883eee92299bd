use super::*;
use std::collections::BTreeMap;
use tickstep::Array;
use tickstep::math::Fx;

#[derive(Serialize)]
enum Action {
    Idle,
    Stunned(u8),
    Jump { height: Fx },
}

fn lines<T: Serialize>(expected: T, actual: T) -> Vec<String> {
    diff(&expected, &actual).iter().map(Difference::to_string).collect()
}

#[test]
fn paths_go_through_structs_arrays_options_and_variants() {
    #[derive(Serialize)]
    struct World {
        actions: [Option<Action>; 2],
        ram: Array<u8, 40>,
    }
    let world = |bits, byte| World {
        actions: [Some(Action::Idle), Some(Action::Jump { height: Fx::from_bits(bits) })],
        ram: Array(std::array::from_fn(|index| if index == 37 { byte } else { 0 })),
    };
    assert_eq!(lines(world(0, 0), world(0, 0)), [""; 0]);
    assert_eq!(
        lines(world(0x8000, 1), world(0x8001, 2)),
        ["actions[1].Jump.height: expected 0.5, found 0.500015", "ram[37]: expected 1, found 2"]
    );
}

#[test]
fn another_variant_is_one_difference() {
    assert_eq!(
        lines((Action::Stunned(3), None), (Action::Idle, Some(Action::Jump { height: Fx::ONE }))),
        [
            "[0]: expected Stunned(3), found Idle",
            "[1]: expected None, found Some(Jump({height: 1}))"
        ]
    );
}

#[test]
fn members_that_only_one_side_has_are_named() {
    assert_eq!(lines(vec![1], vec![1, 2]), ["[1]: expected nothing, found 2"]);
    assert_eq!(
        lines(BTreeMap::from([("a", 1), ("b", 2)]), BTreeMap::from([("b", 2)])),
        [r#"["a"]: expected 1, found nothing"#]
    );
}

#[test]
fn a_map_in_another_order_differs() {
    struct Unordered([u8; 2]);
    impl Serialize for Unordered {
        fn serialize<S: serde::Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
            to.collect_map(self.0.map(|key| (key, ())))
        }
    }
    assert_eq!(
        lines(Unordered([1, 2]), Unordered([2, 1])),
        ["the state: expected the order [1][2], found the order [2][1]"]
    );
}
