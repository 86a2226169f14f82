//! The bytes of a string in a value. Most are as short as keys and names are, and take no allocation.

use std::ops::Deref;
use std::rc::Rc;

use super::value::SHARING_BYTES;

/// With more, a value would grow.
const MOST_INLINE: usize = 22;

/// It never changes, so its copies share a long one.
#[derive(Clone, Debug, PartialEq)]
pub struct Text(Form);

#[derive(Clone, Debug, PartialEq)]
enum Form {
    /// The bytes past its length are 0.
    Inline(u8, [u8; MOST_INLINE]),
    Shared(Rc<[u8]>),
}

impl Text {
    /// Its heap memory.
    #[inline]
    pub fn bytes(&self) -> usize {
        if let Form::Shared(text) = &self.0 { SHARING_BYTES + text.len() } else { 0 }
    }
}

impl From<&[u8]> for Text {
    #[inline]
    fn from(text: &[u8]) -> Self {
        let mut bytes = [0; MOST_INLINE];
        let Some(start) = bytes.get_mut(..text.len()) else { return Self(Form::Shared(text.into())) };
        start.copy_from_slice(text);
        Self(Form::Inline(text.len() as u8, bytes))
    }
}

impl Deref for Text {
    type Target = [u8];

    #[inline]
    fn deref(&self) -> &[u8] {
        match &self.0 {
            Form::Inline(length, bytes) => &bytes[..usize::from(*length)],
            Form::Shared(text) => text,
        }
    }
}
