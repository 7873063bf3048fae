//! Parses a Python pickle into plain data. Calls are recorded, and never made.
//!
//! Objects refer to each other by their index in one list, so neither sharing nor deep nesting
//! costs more memory or stack than the pickle's own length.

use std::collections::HashMap;

use super::invalid;
use crate::ReadError;

/// An object's index in [`Pickle::objects`].
pub(super) type Id = usize;

/// Far more than a dict of arrays has.
const MAX_OBJECTS: usize = 1 << 20;

pub(super) enum Object<'a> {
    /// `None`, a float, a long integer or a global name: nothing that describes an array.
    Opaque,
    /// An integer or a truth value.
    Integer(i64),
    /// Text or bytes.
    Bytes(&'a [u8]),
    /// A tuple, a list or a set.
    Sequence(Vec<Id>),
    /// Keys and values by turns.
    Dict(Vec<Id>),
    /// An object that Python would make from these arguments, and then give this state.
    Call { arguments: Id, state: Option<Id> },
}

#[derive(Default)]
pub(super) struct Pickle<'a> {
    pub(super) objects: Vec<Object<'a>>,
    unread: &'a [u8],
    stack: Vec<Id>,
    marks: Vec<usize>,
    memo: HashMap<usize, Id>,
}

impl<'a> Pickle<'a> {
    /// The objects, and the one that was pickled.
    pub(super) fn parse(bytes: &'a [u8]) -> Result<(Self, Id), ReadError> {
        let mut pickle = Self { unread: bytes, ..Self::default() };
        for _ in 0..MAX_OBJECTS {
            let opcode = pickle.take(1).ok_or(ReadError::CutShort)?[0];
            let damaged = || invalid("its pickle is cut short, damaged or older than protocol 2");
            if opcode == b'.' {
                let root = pickle.stack.pop().ok_or_else(damaged)?;
                return Ok((pickle, root));
            }
            pickle.step(opcode).ok_or_else(damaged)?;
        }
        Err(invalid(format!("its pickle has more than the limit of {MAX_OBJECTS} parts")))
    }

    fn take(&mut self, count: usize) -> Option<&'a [u8]> {
        self.unread.split_off(..count)
    }

    /// A little-endian number of `width` bytes.
    fn number(&mut self, width: usize) -> Option<usize> {
        Some(self.take(width)?.iter().rfold(0, |number, &byte| number << 8 | usize::from(byte)))
    }

    fn counted(&mut self, width: usize) -> Option<&'a [u8]> {
        let count = self.number(width)?;
        self.take(count)
    }

    fn skip_line(&mut self) -> Option<&'a [u8]> {
        self.take(self.unread.iter().position(|&byte| byte == b'\n')? + 1)
    }

    fn pop(&mut self, count: usize) -> Option<Vec<Id>> {
        Some(self.stack.split_off(self.stack.len().checked_sub(count)?))
    }

    fn pop_to_mark(&mut self) -> Option<Vec<Id>> {
        let count = self.stack.len().checked_sub(self.marks.pop()?)?;
        self.pop(count)
    }

    fn step(&mut self, opcode: u8) -> Option<()> {
        let object = match opcode {
            b'N' => Object::Opaque,
            0x88 | 0x89 => Object::Integer((opcode == 0x88).into()),
            b'K' => Object::Integer(self.number(1)? as i64),
            b'M' => Object::Integer(self.number(2)? as i64),
            b'J' => Object::Integer((self.number(4)? as i32).into()),
            b'G' => self.take(8).map(|_| Object::Opaque)?,
            0x8a => self.counted(1).map(|_| Object::Opaque)?,
            b'C' | b'U' | 0x8c => Object::Bytes(self.counted(1)?),
            b'B' | b'T' | b'X' => Object::Bytes(self.counted(4)?),
            0x8d | 0x8e | 0x96 => Object::Bytes(self.counted(8)?),
            b')' | b']' | 0x8f => Object::Sequence(Vec::new()),
            0x85..=0x87 => Object::Sequence(self.pop(usize::from(opcode - 0x84))?),
            b't' | 0x91 => Object::Sequence(self.pop_to_mark()?),
            b'}' => Object::Dict(Vec::new()),
            b'c' => self.skip_line().and(self.skip_line()).map(|_| Object::Opaque)?,
            0x93 => self.pop(2).map(|_| Object::Opaque)?,
            b'R' | 0x81 => Object::Call { arguments: self.pop(2)?[1], state: None },
            _ => return self.rearrange(opcode),
        };
        self.stack.push(self.objects.len());
        self.objects.push(object);
        Some(())
    }

    /// The opcodes that make no object.
    fn rearrange(&mut self, opcode: u8) -> Option<()> {
        match opcode {
            0x80 => _ = self.take(1)?,
            0x95 => _ = self.take(8)?,
            b'(' => self.marks.push(self.stack.len()),
            b'q' | b'r' => {
                let key = self.number(if opcode == b'q' { 1 } else { 4 })?;
                self.memo.insert(key, *self.stack.last()?);
            }
            0x94 => _ = self.memo.insert(self.memo.len(), *self.stack.last()?),
            b'h' | b'j' => {
                let key = self.number(if opcode == b'h' { 1 } else { 4 })?;
                self.stack.push(*self.memo.get(&key)?);
            }
            b'b' => {
                let given = self.stack.pop()?;
                if let Object::Call { state, .. } = &mut self.objects[*self.stack.last()?] {
                    *state = Some(given);
                }
            }
            b'a' | b's' | b'e' | b'u' | 0x90 => {
                let added = match opcode {
                    b'a' => self.pop(1)?,
                    b's' => self.pop(2)?,
                    _ => self.pop_to_mark()?,
                };
                match &mut self.objects[*self.stack.last()?] {
                    Object::Sequence(items) | Object::Dict(items) => items.extend(added),
                    // A dict of another class, such as an OrderedDict.
                    other if matches!(opcode, b's' | b'u') => *other = Object::Dict(added),
                    _ => {}
                }
            }
            _ => return None,
        }
        Some(())
    }
}
