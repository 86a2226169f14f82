//! The copies of a record mostly have the same names and owe nothing. Sharing those saves over half of the allocations.

use std::collections::HashSet;
use std::rc::Rc;

use crate::memory::FixedSeeds;
use crate::sync::value::{Table, Value};

#[derive(Default)]
pub struct Sharing {
    names: HashSet<Rc<[u8]>, FixedSeeds>,
    empty: Option<Rc<Table>>,
}

impl Sharing {
    pub fn name(&mut self, text: &[u8]) -> Value {
        Value::Text(self.names.get(text).cloned().unwrap_or_else(|| {
            let name = Rc::from(text);
            self.names.insert(Rc::clone(&name));
            name
        }))
    }

    pub fn table(&mut self, items: Vec<Value>, entries: Vec<(Value, Value)>) -> Rc<Table> {
        if items.is_empty() && entries.is_empty() {
            return self.empty.get_or_insert_with(|| Table::new(items, entries).into()).clone();
        }
        Table::new(items, entries).into()
    }
}
