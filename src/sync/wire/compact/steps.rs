//! The plain steps of one packet. Those of one form share a mask, if that is shorter than naming each.

use super::bytes::{Put, code, uint_length};
use super::place::step_length;
use crate::bits::places_in;
use crate::sync::wire::Key;

#[derive(Clone, Copy)]
pub struct Step {
    pub key: Key,
    pub alias: u32,
    pub bits: u64,
}

#[derive(Default)]
pub struct Steps {
    /// By form.
    pub waiting: [Vec<Step>; 3],
    mask: Vec<u64>,
    by_alias: Vec<u64>,
}

/// The bytes that it takes to name a step by itself.
fn naming_length(step: &Step) -> usize {
    1 + uint_length(step.alias.into())
}

impl Steps {
    /// Writes those that wait, and returns the bytes of the masks.
    ///
    /// `price` hears what each adds to the packet. A mask of over `longest_mask` bytes is priced as if each were named.
    pub fn write(
        &mut self,
        dimensions: usize,
        longest_mask: usize,
        out: &mut Vec<u8>,
        mut price: impl FnMut(Key, usize),
    ) -> usize {
        let mut shared = 0;
        for (form, steps) in (0..).zip(&mut self.waiting).filter(|(_, steps)| !steps.is_empty()) {
            let length = step_length(form, dimensions);
            let aliases = steps.iter().fold(0, |most, step| step.alias.max(most)) as usize + 1;
            let mask_length = aliases.div_ceil(8);
            let overhead = 1 + uint_length(mask_length as u64) + mask_length;
            let has_mask = overhead < 2 * steps.len() || overhead < steps.iter().map(naming_length).sum();
            if has_mask && overhead <= longest_mask {
                shared += overhead;
                steps.iter().for_each(|step| price(step.key, length));
            } else {
                steps.iter().for_each(|step| price(step.key, length + naming_length(step)));
            }
            if !has_mask {
                for step in steps.drain(..) {
                    out.begin(code::MOVE + form, step.alias);
                    out.fixed(step.bits, length);
                }
                continue;
            }
            self.mask.clear();
            self.mask.resize(aliases.div_ceil(64), 0);
            self.by_alias.resize(aliases.max(self.by_alias.len()), 0);
            for Step { alias, bits, .. } in steps.drain(..) {
                self.mask[alias as usize / 64] |= 1 << (alias % 64);
                self.by_alias[alias as usize] = bits;
            }
            out.begin(code::STEPS + form, mask_length as u32);
            (0..).zip(&self.mask).for_each(|(at, &bits)| out.fixed(bits, (mask_length - 8 * at).min(8)));
            for (&bits, first) in self.mask.iter().zip((0..).step_by(64)) {
                places_in(bits, first).for_each(|alias| out.fixed(self.by_alias[alias as usize], length));
            }
        }
        shared
    }
}
