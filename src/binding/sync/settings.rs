//! `aoi.sync.new` and its options.

use std::collections::BTreeMap;
use std::ffi::c_int;
use std::ops::RangeInclusive;

use super::call::{self, ENCODER, KEY, SPACE};
use crate::binding::caller::{Caller, Excerpt};
use crate::binding::handle::Handle;
use crate::binding::host::{Host, on_space};
use crate::binding::options::Options;
use crate::binding::stack::{Stack, Type};
use crate::binding::value::{Shown, Value};
use crate::sync::{Access, Audience, Budget, Format, MAX_DECIMALS, Prediction, Settings, SyncApi};

const KEYS: [&str; 9] = ["log", "bands", "encode", "decimals", "budget", "self", "audience", "predict", "interval"];
const AUDIENCES: [(&str, Audience); 2] = [("self", Audience::Owner), ("friends", Audience::Friends)];
const DEFAULT_LOG: usize = 8;
const DEFAULT_DECIMALS: u32 = 2;

/// The clients take no others.
const INTERVALS: RangeInclusive<f64> = 1e-6..=1e6;

/// `(space, options)`: returns the table of a new sync.
pub extern "C-unwind" fn new(stack: Stack) -> c_int {
    create(Caller::new(stack, "sync.new"))
}

/// The same, as the first step of `aoi.sync.restore`.
pub extern "C-unwind" fn new_to_restore(stack: Stack) -> c_int {
    create(Caller::new(stack, "sync.restore"))
}

fn create(caller: Caller) -> c_int {
    let (stack, handle) = (caller.stack, open_space(caller));
    stack.set_top(2);
    if stack.is_nil(2) {
        stack.push_table(0, 0);
        stack.replace(2);
    }
    let options = Options::read(handle.value(2, "options"), &KEYS);
    let is_count = |number: f64| number >= 1.0 && number.fract() == 0.0;
    let log = options.get("log").map_or(DEFAULT_LOG, |log| log.number("an integer from 1", is_count) as usize);
    let format = read_format(&options);
    let budget = options.get("budget").map_or(Budget::Unlimited, read_budget);
    if !format.makes_bytes() {
        options.forbid(&["budget"], "counts bytes, so it needs the option encode");
    }
    let includes_self = options.get("self").is_some_and(Value::boolean);
    let interval = options
        .get("interval")
        .map(|seconds| seconds.number("a number of seconds from 1e-6 to 1e6", |seconds| INTERVALS.contains(&seconds)));
    if interval.is_none() && matches!(format, Format::Compact { .. }) {
        handle.caller.refuse(format_args!("encode = \"compact\" needs the option interval"));
    }
    let prediction = options.get("predict").map(|table| read_prediction(table, interval));
    let bands = push_by_field(stack, options.get("bands"), "a number from 0 to math.huge", |band| {
        stack.number(band).filter(|&distance| distance >= 0.0)
    });
    let audiences = push_by_field(stack, options.get("audience"), "\"self\" or \"friends\"", |audience| {
        stack.find_string(audience, AUDIENCES.map(|choice| choice.0)).map(|at| at as f64)
    });

    stack.push_array(ENCODER as usize, |_| stack.push_boolean(false));
    let store = |key, index| {
        stack.push_copy(index);
        stack.raw_set(-2, key);
    };
    store(SPACE, 1);
    if format == Format::Function {
        store(ENCODER, options.require("encode").index);
    }
    let created = handle.core(|host| {
        let mut access = BTreeMap::<_, Access>::new();
        for_each_field(stack, bands, |name, band| access.entry(name).or_default().band2 = band * band);
        for_each_field(stack, audiences, |name, at| {
            access.entry(name).or_default().audience = AUDIENCES[at as usize].1
        });
        on_space!(host.unlocked()?.world, |space| {
            let access = access.into();
            SyncApi::create(space, Settings { log, access, format, budget, includes_self, prediction, interval })
        })
    });
    match created {
        Ok(key) => stack.push_integer(key as i64),
        Err(refusal) => handle.caller.refuse(format_args!("{refusal}")),
    }
    stack.raw_set(-2, KEY);
    1
}

/// The bytes of a packet.
pub fn read_budget(bytes: Value) -> Budget {
    match bytes.count(0) {
        usize::MAX => Budget::Unlimited,
        bytes => Budget::Bytes(bytes),
    }
}

fn open_space(caller: Caller) -> Handle {
    let stack = caller.stack;
    if stack.receiver::<Host>().is_none() {
        Value::new(caller, 1, "space").must_be("a space");
    }
    let handle = Handle::even_if_closed(stack, caller.name);
    if let Err(reason) = handle.with(|host| call::dims_of(&host.world)) {
        caller.refuse(format_args!("{reason}"));
    }
    if !handle.core(|host| on_space!(host.world, |space| space.config().moves)) {
        caller.refuse(format_args!("the space raises no move events: create it with moves = true"));
    }
    handle
}

fn read_format<const N: usize>(options: &Options<N>) -> Format {
    let encode = options.require("encode");
    let stack = encode.caller.stack;
    if let Some(choice) = stack.find_string(encode.index, ["protobuf", "compact"]) {
        let is_valid = |places: f64| (0.0..=MAX_DECIMALS.into()).contains(&places) && places.fract() == 0.0;
        let decimals =
            options.get("decimals").map(|places| places.number("a whole number from 0 to 6", is_valid) as u32);
        let decimals = decimals.unwrap_or(DEFAULT_DECIMALS);
        return [Format::Protobuf { decimals }, Format::Compact { decimals }][choice];
    }
    options.forbid(&["decimals"], "needs encode = \"protobuf\" or \"compact\"");
    match stack.type_of(encode.index) {
        Type::Nil => return Format::Tables,
        Type::Function | Type::Table | Type::Userdata => encode.callable(),
        _ => encode.must_be("\"protobuf\", \"compact\" or a function"),
    };
    Format::Function
}

/// `interval` is the sync's own.
fn read_prediction(table: Value, interval: Option<f64>) -> Prediction {
    let options = Options::read(table, &["tolerance", "interval"]);
    let named = |key, name| Value { name, ..options.require(key) };
    let tolerance = named("tolerance", "predict.tolerance")
        .number("a number from 0 to 1e12", |distance| (0.0..=1e12).contains(&distance));
    let given = named("interval", "predict.interval");
    let interval = match interval {
        Some(interval) if options.get("interval").is_none() => interval,
        Some(interval) => given.number("the same as interval", |seconds| seconds == interval),
        None => given.number("a finite number above 0", |seconds| seconds > 0.0 && seconds.is_finite()),
    };
    Prediction { tolerance, interval }
}

/// Checks a table that is keyed by field, and pushes a plain one with a number for each. Returns its index.
fn push_by_field(stack: Stack, table: Option<Value>, expected: &str, read: impl Fn(c_int) -> Option<f64>) -> c_int {
    stack.reserve(20);
    stack.push_table(0, 0);
    let checked = stack.top();
    let Some(table) = table else { return checked };
    table.for_each_key(|key| {
        let Some(field) = Excerpt::at(stack, key) else {
            table.caller.refuse(format_args!("a key in {} must be a string, got {}", table.name, Shown(stack, key)))
        };
        stack.push_copy(key);
        stack.push_copy(key);
        stack.get(table.index);
        let Some(number) = read(stack.top()) else {
            let (name, field, got) = (table.name, field.bytes().escape_ascii(), Shown(stack, stack.top()));
            table.caller.refuse(format_args!("{name}.{field} must be {expected}, got {got}"))
        };
        stack.pop(1);
        stack.push_number(number);
        stack.set(checked);
    });
    checked
}

/// Goes over a table from [`push_by_field`], with no call that can raise.
fn for_each_field(stack: Stack, table: c_int, mut visit: impl FnMut(Box<[u8]>, f64)) {
    stack.push_nil();
    while stack.next(table) {
        if let (Some(name), Some(number)) = (stack.read_string(-2, |name| Box::from(name)), stack.number(-1)) {
            visit(name, number);
        }
        stack.pop(1);
    }
}
