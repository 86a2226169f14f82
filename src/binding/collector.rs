//! Tells Lua's collector of native memory. It sees only a small userdata, and would be in no hurry to free a large space.
//!
//! Growth makes the collector work as if Lua had allocated it. That is not enough for the generational collector,
//! which looks at old objects only once Lua's own heap has grown. So a *ledger* in the registry sums the native memory
//! of the Lua state, and a full collection runs when that has doubled.

use std::ffi::CStr;
use std::mem::replace;

use super::handle::Handle;
use super::stack::Stack;

const HAS_GENERATIONS: bool = cfg!(any(feature = "lua54", feature = "lua55"));

const LEDGER: &CStr = c"aoi.ledger";

/// Less native memory than this is not worth a full collection.
const LEAST_TO_COLLECT: i64 = 1 << 20;

/// The native bytes of a Lua state.
struct Ledger {
    total: i64,
    /// The lowest total since the last full collection.
    lowest: i64,
}

impl Ledger {
    fn read(stack: Stack) -> Self {
        let mut numbers = [0; 2];
        stack.push_registered(LEDGER);
        stack.get_integers(-1, 1, &mut numbers);
        stack.pop(1);
        Self { total: numbers[0], lowest: numbers[1] }
    }

    fn write(&self, stack: Stack) {
        stack.push_registered(LEDGER);
        stack.set_integers(-1, 1, &[self.total, self.lowest.min(self.total)]);
        stack.pop(1);
    }

    /// The world in use cannot be garbage, so its bytes do not count. A collection takes time in proportion to
    /// Lua's heap, so it waits for as much growth as that.
    fn calls_for_collection(&self, bytes_in_use: usize, lua_bytes: usize) -> bool {
        let allowed = self.lowest.saturating_mul(2).saturating_add(lua_bytes as i64 + LEAST_TO_COLLECT);
        self.total.saturating_sub(bytes_in_use as i64) > allowed
    }
}

/// Makes the ledger, unless an earlier `require` did. May collect.
pub fn prepare(stack: Stack) {
    stack.push_registered(LEDGER);
    if HAS_GENERATIONS && stack.is_nil(-1) {
        stack.push_array(2, |_| stack.push_integer(0));
        stack.register(LEDGER);
    }
    stack.pop(1);
}

/// Notes that a world now holds so many bytes. May collect, if that is more than ever before.
#[cold]
pub fn account(handle: &Handle, bytes: usize) {
    let stack = handle.stack();
    let growth = bytes as i64 - handle.with(|host| replace(&mut host.charged_bytes, bytes)) as i64;
    // What a world takes in each tick and gives back at its end is charged only once.
    let beyond_peak = bytes.saturating_sub(handle.with(|host| host.peak_bytes));
    handle.with(|host| host.peak_bytes += beyond_peak);
    if HAS_GENERATIONS {
        let ledger = Ledger::read(stack);
        Ledger { total: ledger.total.saturating_add(growth), ..ledger }.write(stack);
    }
    if beyond_peak == 0 || !stack.is_collector_running() {
        return;
    }
    stack.charge_collector(beyond_peak);
    if HAS_GENERATIONS && Ledger::read(stack).calls_for_collection(bytes, stack.heap_bytes()) {
        stack.collect_garbage();
        let total = Ledger::read(stack).total;
        Ledger { total, lowest: total }.write(stack);
    }
}
