//! The methods that write and read walls and cover. They take no z.

use std::ffi::c_int;

use super::delivery;
use super::handle::{Handle, Receiver};
use super::host::on_space;
use super::method::Method;
use super::stack::Stack;
use super::value::Value;
use crate::error::Error;
use crate::plane::Xy;
use crate::sight::{MAX_TILES_A_SIDE, Tile, Tiles};

pub const METHODS: &[Method] = &[
    Method::delivering("set_tiles", set_tiles),
    Method::plain("tile", tile),
    Method::plain("tiles", tiles),
    Method::plain("line_of_sight", line_of_sight),
];

const MAX_SIDE: usize = MAX_TILES_A_SIDE as usize;

fn point(handle: &Handle, first: c_int, names: [&'static str; 2]) -> Xy {
    [handle.value(first, names[0]).coordinate(), handle.value(first + 1, names[1]).coordinate()]
}

fn refuse_more(handle: &Handle, index: c_int) {
    if !handle.stack().is_nil(index) {
        handle.caller.refuse(format_args!("one argument too many; tiles take no z"));
    }
}

fn with_tiles<T>(handle: &Handle, read: impl FnOnce(&Tiles) -> T) -> T {
    let outcome = handle.core(|host| on_space!(host.world, |space| space.tiles().map(read)));
    outcome.unwrap_or_else(|error| handle.caller.refuse(format_args!("{error}")))
}

fn check_row(row: Value) {
    let first_stranger = |bytes: &[u8]| {
        bytes.iter().position(|&byte| Tile::from_character(byte).is_none()).map(|at| (at + 1, bytes[at]))
    };
    match row.caller.stack.read_string(row.index, first_stranger) {
        None => row.must_be("a string"),
        Some(Some((at, byte))) => row.caller.refuse(format_args!(
            "rows[{}] must have only \"#\", \"*\" and \".\", got \"{}\" at position {at}",
            row.element,
            byte.escape_ascii()
        )),
        Some(None) => {}
    }
}

extern "C-unwind" fn set_tiles(stack: Stack) -> c_int {
    let handle = Handle::open(stack, "set_tiles", Receiver::Space);
    with_tiles(&handle, |_| ());
    let (at, rows) = (point(&handle, 2, ["x", "y"]), handle.value(4, "rows"));
    refuse_more(&handle, 5);
    let count = rows.bare_array_length();
    if count > MAX_SIDE {
        handle.caller.refuse(format_args!("{}", Error::TilesTooFarApart(MAX_TILES_A_SIDE)));
    }
    let rows = Value { index: rows.checked_copy(count, check_row), ..rows };
    delivery::change(&handle, |host| {
        let lengths: Vec<_> = (0..count).map(|at| rows.element(at, |row| stack.raw_length(row.index))).collect();
        let read_row = |at: usize, tiles: &mut Vec<Tile>| {
            let append = |bytes: &[u8]| tiles.extend(bytes.iter().copied().filter_map(Tile::from_character));
            rows.element(at, |row| stack.read_string(row.index, append));
        };
        on_space!(host.world, |space| space.set_tiles(at, &lengths, read_row))
    })
}

extern "C-unwind" fn tile(stack: Stack) -> c_int {
    let handle = Handle::open(stack, "tile", Receiver::Space);
    let at = point(&handle, 2, ["x", "y"]);
    refuse_more(&handle, 4);
    stack.push_bytes(&[with_tiles(&handle, |tiles| tiles.get(tiles.number_at(&at)).character())]);
    1
}

extern "C-unwind" fn tiles(stack: Stack) -> c_int {
    let handle = Handle::open(stack, "tiles", Receiver::Space);
    let Some((area, corner)) =
        with_tiles(&handle, |tiles| tiles.closed_box().map(|area| (area, tiles.point_in(area.min))))
    else {
        stack.push_nil();
        return 1;
    };
    corner.into_iter().for_each(|coordinate| stack.push_number(coordinate));
    let row = &mut [0; MAX_SIDE][..area.side(0) as usize];
    stack.push_array(area.side(1) as usize, |at| {
        let y = area.min[1] + at as i64;
        with_tiles(&handle, |tiles| {
            row.iter_mut().zip(area.min[0]..).for_each(|(character, x)| *character = tiles.get([x, y]).character())
        });
        stack.push_bytes(row);
    });
    3
}

extern "C-unwind" fn line_of_sight(stack: Stack) -> c_int {
    let handle = Handle::open(stack, "line_of_sight", Receiver::Space);
    let (from, to) = (point(&handle, 2, ["x1", "y1"]), point(&handle, 4, ["x2", "y2"]));
    refuse_more(&handle, 6);
    stack.push_boolean(with_tiles(&handle, |tiles| tiles.is_clear_between(&from, &to)));
    1
}
