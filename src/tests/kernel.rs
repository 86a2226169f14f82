//! The vector kernel, the portable kernel and the scalar rule agree.

use proptest::prelude::*;

use crate::geometry::Point;
use crate::index::{Block, Entry, Found, LANES, Role};
use crate::kernel::{Band, Kernel, Near, Probe, RangeTest, Report};
use crate::metric::{Metric, Shape};

fn point() -> impl Strategy<Value = Point<3>> {
    let extreme = prop::sample::select(vec![-45.6, -15.6, -1e-15, 5e-324, 1e12, -1e12]);
    prop::array::uniform3(
        prop_oneof![4 => (-8..8).prop_map(|step| f64::from(step) * 7.5), 4 => -60.0..60.0, 1 => extreme],
    )
}

fn blocks_of(points: &[Point<3>]) -> Vec<Block<3>> {
    let mut blocks = vec![Block::EMPTY; points.len().div_ceil(LANES)];
    for (slot, &position) in points.iter().enumerate() {
        blocks[slot / LANES].push(&Entry { slot: slot as u32, position, role: Role::MARKER });
    }
    blocks
}

proptest! {
    #![proptest_config(super::seeded(3000))]

    #[test]
    fn both_kernels_report_what_the_rule_says(
        (points, from, to) in (prop::collection::vec(point(), 0..40), point(), point()),
        shape in prop::sample::select(vec![Shape::Circle, Shape::Box, Shape::Cell]),
        reach in prop::sample::select(vec![0.0, 15.0, 30.0, f64::INFINITY]),
        margin in prop::sample::select(vec![0.0, 15.0]),
        height in prop::option::of(Just(7.5)),
    ) {
        let metric = Metric { shape, cell_size: 15.0, axes: if height.is_some() { 2 } else { 3 } };
        let (sharp, height) = (|reach| Band { sure: reach, maybe: reach }, height.unwrap_or(f64::INFINITY));
        let test = RangeTest::new(metric, sharp(reach), sharp(reach + margin), sharp(height), Near::TARGET);
        let probe = Probe { test: &test, from: &from, to: &to, report: Report::Crossed, except: u32::MAX };
        let blocks = blocks_of(&points);
        let picks: Vec<_> = (0..blocks.len() as u32).collect();

        let (mut chosen, mut portable) = (Kernel::default(), Kernel::portable());
        chosen.run(&probe, Found { blocks: &blocks, picks: &picks });
        portable.run(&probe, Found { blocks: &blocks, picks: &picks });
        prop_assert_eq!(&chosen.near, &portable.near);

        for kernel in [&mut chosen, &mut portable] {
            kernel.survey(&test, true, &to, Found { blocks: &blocks, picks: &picks });
            kernel.survey(&test, false, &to, Found { blocks: &blocks, picks: &picks });
            let within = |reach| -> Vec<u32> {
                let is_within = |target: &Point<3>| metric.in_range(&to, target, reach) && (target[2] - to[2]).abs() <= height;
                (0..).zip(&points).filter(|(_, target)| is_within(target)).map(|(slot, _)| slot).collect()
            };
            let (inside, all) = (within(reach), within(reach + margin));
            let fringe: Vec<u32> = all.iter().copied().filter(|slot| !inside.contains(slot)).collect();
            let found = &kernel.surveyed;
            prop_assert_eq!([&found.inside[..], &found.fringe[..], &found.unsure[..]], [&inside[..], &fringe[..], &all[..]]);
        }

        let expected = points.iter().enumerate().filter_map(|(slot, target)| {
            let sees = |from: &Point<3>, reach| metric.in_range(from, target, reach) && (target[2] - from[2]).abs() <= height;
            let verdicts = [sees(&from, reach), sees(&to, reach), sees(&to, reach + margin)];
            let has_crossed = (verdicts[1] && !verdicts[0]) || (sees(&from, reach + margin) && !verdicts[2]);
            has_crossed.then_some((slot as u32, verdicts))
        });
        let reported = chosen.near.iter().map(|near| (near.slot, [Near::WAS_IN, Near::IS_IN, Near::STAYS].map(|flag| near.has(flag))));
        prop_assert_eq!(reported.collect::<Vec<_>>(), expected.collect::<Vec<_>>());
    }
}

#[test]
fn an_item_is_found_at_each_place_of_each_length() {
    for length in 0..70 {
        let items: Vec<_> = (0..length).collect();
        for wanted in 0..=length {
            assert_eq!(
                crate::kernel::place_of(&items, |item| item as u32, wanted as u32),
                (wanted < length).then_some(wanted)
            );
        }
    }
}
