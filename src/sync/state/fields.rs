//! The fields of one entity.

use crate::sync::names::Name;
use crate::sync::value::Value;

#[derive(Clone)]
pub struct Field {
    pub name: Name,
    /// A removed field stays without a value until [`Fields::take_changes`].
    pub value: Option<Value>,
    pub is_dirty: bool,
}

/// In the order of their names, in one allocation with no room to spare.
#[derive(Clone, Default)]
pub struct Fields(Box<[Field]>);

impl From<Vec<Field>> for Fields {
    fn from(in_order: Vec<Field>) -> Self {
        Self(in_order.into())
    }
}

impl Fields {
    pub fn all(&self) -> &[Field] {
        &self.0
    }

    /// Where in [`Fields::all`] a field is, or would be.
    pub fn search(&self, name: &Name) -> Result<usize, usize> {
        search(&self.0, name)
    }

    pub fn get(&self, name: &[u8]) -> Option<&Value> {
        self.0[self.0.binary_search_by(|field| field.name.text().cmp(name)).ok()?].value.as_ref()
    }

    /// Writes and removes fields. Of two writes to one, the later counts. Returns the change in [`Fields::bytes`].
    ///
    /// `replaced` gets each value that had not changed since [`Fields::take_changes`], and now does.
    pub fn write(&mut self, writes: &mut [(Name, Option<Value>)], mut replaced: impl FnMut(&Name, Value)) -> isize {
        // In this order, filling an entity only appends.
        writes.sort_by(|a, b| a.0.cmp(&b.0));
        let (mut fields, mut growth) = (std::mem::take(&mut self.0).into_vec(), 0);
        for (later, (name, value)) in (0..writes.len()).rev().zip(writes) {
            let value = value.take();
            let bytes = |value: &Option<Value>| value.as_ref().map_or(0, Value::bytes) as isize;
            match search(&fields, name) {
                Ok(at) if fields[at].value != value => {
                    growth += bytes(&value) - bytes(&fields[at].value);
                    let old = std::mem::replace(&mut fields[at].value, value);
                    if let (Some(old), false) = (old, std::mem::replace(&mut fields[at].is_dirty, true)) {
                        replaced(name, old);
                    }
                }
                Err(at) if value.is_some() => {
                    growth += bytes(&value) + size_of::<Field>() as isize;
                    fields.reserve_exact(1 + later);
                    fields.insert(at, Field { name: name.clone(), value, is_dirty: true });
                }
                _ => {}
            }
        }
        self.0 = fields.into();
        growth
    }

    /// Lists the fields that were written or removed since the last call. Returns the bytes that this frees.
    pub fn take_changes(&mut self, changed: &mut Vec<Name>) -> usize {
        let (mut fields, size) = (std::mem::take(&mut self.0).into_vec(), size_of::<Field>());
        let count = fields.len();
        fields.retain_mut(|field| {
            changed.extend(std::mem::take(&mut field.is_dirty).then(|| field.name.clone()));
            field.value.is_some()
        });
        self.0 = fields.into();
        (count - self.0.len()) * size
    }

    /// It goes over every field.
    pub fn bytes(&self) -> usize {
        size_of_val(&*self.0) + self.0.iter().flat_map(|field| &field.value).map(Value::bytes).sum::<usize>()
    }
}

fn search(fields: &[Field], name: &Name) -> Result<usize, usize> {
    // Among a few, it is quicker to look for the address than to compare texts.
    const FEW: usize = 16;
    let found = fields.iter().take(FEW).position(|field| field.name.address() == name.address());
    found.map_or_else(|| fields.binary_search_by(|field| field.name.cmp(name)), Ok)
}
