//! The constant pool, and the types that descriptors name.

use super::{LimitError, Put};
use rustc_hash::FxHashMap;

/// An index into the constant pool.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Slot(pub(super) u16);

/// The type of a local or of an operand, as the verifier sees it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Int,
    Long,
    Float,
    Double,
    Object(Slot),
    Null,
}

impl Kind {
    pub(super) fn width(self) -> u16 {
        if matches!(self, Kind::Long | Kind::Double) { 2 } else { 1 }
    }

    /// Typed opcodes come in runs of this order.
    pub(super) fn opcode_offset(self) -> u8 {
        match self {
            Kind::Int => 0,
            Kind::Long => 1,
            Kind::Float => 2,
            Kind::Double => 3,
            Kind::Object(_) | Kind::Null => 4,
        }
    }
}

/// A value that code can push or a field can start with.
#[derive(Clone, Copy, Debug)]
pub enum Constant<'a> {
    Int(i32),
    Long(i64),
    Float(f32),
    Double(f64),
    String(&'a str),
    /// A class in internal form, or an array descriptor.
    Class(&'a str),
}

pub(super) const FIELD: u8 = 9;
pub(super) const METHOD: u8 = 10;
pub(super) const INTERFACE_METHOD: u8 = 11;
const UTF8: u8 = 1;
const INTEGER: u8 = 3;
const FLOAT: u8 = 4;
const LONG: u8 = 5;
const DOUBLE: u8 = 6;
const CLASS: u8 = 7;
const STRING: u8 = 8;
const NAME_AND_TYPE: u8 = 12;

/// A field or method reference, with what using it does to the stack.
#[derive(Clone, Copy)]
pub(super) struct Member {
    pub slot: Slot,
    pub arguments: u8,
    /// The method's result, or the field's type.
    pub result: Option<Kind>,
}

/// A constant, with the text that it refers to.
#[derive(Clone, PartialEq, Eq, Hash)]
enum Entry {
    /// A tag and a number, or other slots.
    Number(u8, u64),
    /// `UTF8`, or a tag whose entry refers to that.
    Text(u8, Box<str>),
    /// A tag, a class, a name and a descriptor.
    Member(u8, Slot, Box<str>, Box<str>),
}

/// Text and the like get their slots last. So code refers to low slots, and like stands with like and
/// compresses well.
#[derive(Default)]
pub(super) struct Pool {
    /// In the order of their slots.
    entries: Vec<(Entry, Slot)>,
    used: u16,
    slots: FxHashMap<Entry, Slot>,
    members: FxHashMap<Box<[u8]>, Member>,
    key: Vec<u8>,
    /// The first limit passed. It is reported when the class is finished.
    overflow: Option<LimitError>,
}

impl Pool {
    fn intern(&mut self, entry: Entry) -> Slot {
        if let Some(&slot) = self.slots.get(&entry) {
            return slot;
        }
        let width = if let Entry::Number(LONG | DOUBLE, _) = entry { 2 } else { 1 };
        let Some(used) = self.used.checked_add(width).filter(|&used| used < u16::MAX) else {
            self.overflow.get_or_insert(LimitError::ClassTooLarge);
            return Slot(0);
        };
        let slot = Slot(std::mem::replace(&mut self.used, used) + 1);
        self.entries.push((entry.clone(), slot));
        self.slots.insert(entry, slot);
        slot
    }

    pub fn utf8(&mut self, text: &str) -> Slot {
        self.intern(Entry::Text(UTF8, text.into()))
    }

    pub fn class(&mut self, name: &str) -> Slot {
        self.intern(Entry::Text(CLASS, name.into()))
    }

    pub fn constant(&mut self, constant: Constant) -> Slot {
        self.intern(match constant {
            Constant::Int(value) => Entry::Number(INTEGER, value.cast_unsigned().into()),
            Constant::Float(value) => Entry::Number(FLOAT, value.to_bits().into()),
            Constant::Long(value) => Entry::Number(LONG, value.cast_unsigned()),
            Constant::Double(value) => Entry::Number(DOUBLE, value.to_bits()),
            Constant::String(text) => Entry::Text(STRING, text.into()),
            Constant::Class(name) => Entry::Text(CLASS, name.into()),
        })
    }

    pub fn member(&mut self, tag: u8, owner: &str, name: &str, descriptor: &str) -> Member {
        self.key.clear();
        for part in [owner, name, descriptor] {
            self.key.extend(part.as_bytes());
            self.key.extend([0xff, tag]);
        }
        if let Some(&member) = self.members.get(&self.key[..]) {
            return member;
        }
        let (owner, (parameters, result)) = (self.class(owner), split_descriptor(descriptor));
        let member = Member {
            slot: self.intern(Entry::Member(tag, owner, name.into(), descriptor.into())),
            arguments: parameters.count() as u8,
            result: (result != "V").then(|| self.kind(result)),
        };
        self.members.insert(self.key[..].into(), member);
        member
    }

    /// The kind of a field descriptor.
    pub fn kind(&mut self, descriptor: &str) -> Kind {
        match descriptor.as_bytes().first() {
            Some(b'J') => Kind::Long,
            Some(b'F') => Kind::Float,
            Some(b'D') => Kind::Double,
            Some(b'[') => Kind::Object(self.class(descriptor)),
            Some(b'L') => Kind::Object(self.class(&descriptor[1..descriptor.len() - 1])),
            _ => Kind::Int,
        }
    }

    /// An entry as text, for listings.
    pub fn describe(&self, slot: u16) -> String {
        match self.entries.iter().find(|entry| entry.1.0 == slot).map(|entry| &entry.0) {
            Some(&Entry::Number(FLOAT, bits)) => format!("{:?}", f32::from_bits(bits as u32)),
            Some(&Entry::Number(DOUBLE, bits)) => format!("{:?}", f64::from_bits(bits)),
            Some(Entry::Number(_, number)) => format!("{number:#x}"),
            Some(Entry::Text(_, text)) => text.to_string(),
            Some(Entry::Member(_, owner, name, descriptor)) => {
                format!("{}.{name}:{descriptor}", self.describe(owner.0))
            }
            None => format!("#{slot}"),
        }
    }

    pub fn write(mut self, out: &mut Vec<u8>) -> Result<(), LimitError> {
        for (entry, _) in self.entries.clone() {
            match entry {
                Entry::Text(_, text) => _ = self.utf8(&text),
                Entry::Member(_, _, name, descriptor) => _ = [self.utf8(&name), self.utf8(&descriptor)],
                Entry::Number(..) => {}
            }
        }
        let (mut bytes, mut next) = (Vec::new(), 0);
        while let Some((entry, _)) = self.entries.get(next).cloned() {
            match entry {
                Entry::Number(tag @ (LONG | DOUBLE), bits) => {
                    bytes.extend([tag].into_iter().chain(bits.to_be_bytes()))
                }
                Entry::Number(tag, bits) => {
                    bytes.extend([tag].into_iter().chain((bits as u32).to_be_bytes()))
                }
                Entry::Text(UTF8, text) => put_text(&mut bytes, &text)?,
                Entry::Text(tag, text) => {
                    bytes.push(tag);
                    bytes.put16(self.utf8(&text).0);
                }
                Entry::Member(tag, owner, name, descriptor) => {
                    let slots = u64::from(self.utf8(&name).0) << 16 | u64::from(self.utf8(&descriptor).0);
                    bytes.push(tag);
                    bytes.put16(owner.0);
                    bytes.put16(self.intern(Entry::Number(NAME_AND_TYPE, slots)).0);
                }
            }
            next += 1;
        }
        out.put16(self.used + 1);
        out.extend(bytes);
        self.overflow.map_or(Ok(()), Err)
    }
}

/// In the JVM's modified UTF-8.
fn put_text(out: &mut Vec<u8>, text: &str) -> Result<(), LimitError> {
    out.extend([UTF8, 0, 0]);
    let start = out.len();
    for unit in text.encode_utf16() {
        let tail = |shift: u16| 0x80 | (unit >> shift & 0x3f) as u8;
        match unit {
            1..0x80 => out.push(unit as u8),
            0 | 0x80..0x800 => out.extend([0xc0 | (unit >> 6) as u8, tail(0)]),
            _ => out.extend([0xe0 | (unit >> 12) as u8, tail(6), tail(0)]),
        }
    }
    let length = u16::try_from(out.len() - start).map_err(|_| LimitError::TextTooLong(out.len() - start))?;
    out[start - 2..start].copy_from_slice(&length.to_be_bytes());
    Ok(())
}

/// A method descriptor's parameters and result. A field descriptor is a result alone.
pub(super) fn split_descriptor(descriptor: &str) -> (impl Iterator<Item = &str>, &str) {
    let (mut rest, result) =
        descriptor.strip_prefix('(').and_then(|rest| rest.rsplit_once(')')).unwrap_or(("", descriptor));
    let parameters = std::iter::from_fn(move || {
        let element = rest.find(|letter| letter != '[')?;
        let last = if rest[element..].starts_with('L') { rest.find(';')? } else { element };
        let parameter;
        (parameter, rest) = rest.split_at(last + 1);
        Some(parameter)
    });
    (parameters, result)
}
