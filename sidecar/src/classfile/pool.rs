//! The constant pool, and the types that descriptors name.

use super::{LimitError, Put};
use rustc_hash::FxHashMap;

/// An index into the constant pool.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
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

#[derive(Default)]
pub(super) struct Pool {
    bytes: Vec<u8>,
    used: u16,
    entries: FxHashMap<Box<[u8]>, Slot>,
    members: FxHashMap<Box<[u8]>, Member>,
    key: Vec<u8>,
    /// The first limit passed. It is reported when the class is finished.
    overflow: Option<LimitError>,
}

impl Pool {
    /// Interns the entry that `self.key` holds.
    fn intern(&mut self, width: u16) -> Slot {
        if let Some(&slot) = self.entries.get(&self.key[..]) {
            return slot;
        }
        let Some(used) = self.used.checked_add(width).filter(|&used| used < u16::MAX) else {
            self.overflow.get_or_insert(LimitError::ClassTooLarge);
            return Slot(0);
        };
        let slot = Slot(self.used + 1);
        self.used = used;
        self.bytes.extend(&self.key);
        self.entries.insert(self.key[..].into(), slot);
        slot
    }

    fn entry(&mut self, tag: u8, content: &[u8]) -> Slot {
        self.key.clear();
        self.key.push(tag);
        self.key.extend(content);
        self.intern(if content.len() == 8 { 2 } else { 1 })
    }

    fn pair(&mut self, tag: u8, first: Slot, second: Slot) -> Slot {
        self.entry(tag, &(u32::from(first.0) << 16 | u32::from(second.0)).to_be_bytes())
    }

    /// Text, in the JVM's modified UTF-8.
    pub fn utf8(&mut self, text: &str) -> Slot {
        self.key.clear();
        self.key.extend([UTF8, 0, 0]);
        for unit in text.encode_utf16() {
            let tail = |shift: u16| 0x80 | (unit >> shift & 0x3f) as u8;
            match unit {
                1..0x80 => self.key.push(unit as u8),
                0 | 0x80..0x800 => self.key.extend([0xc0 | (unit >> 6) as u8, tail(0)]),
                _ => self.key.extend([0xe0 | (unit >> 12) as u8, tail(6), tail(0)]),
            }
        }
        let length = self.key.len() - 3;
        let Ok(length) = u16::try_from(length) else {
            self.overflow.get_or_insert(LimitError::TextTooLong(length));
            return Slot(0);
        };
        self.key[1..3].copy_from_slice(&length.to_be_bytes());
        self.intern(1)
    }

    fn text_entry(&mut self, tag: u8, text: &str) -> Slot {
        let text = self.utf8(text);
        self.entry(tag, &text.0.to_be_bytes())
    }

    pub fn class(&mut self, name: &str) -> Slot {
        self.text_entry(CLASS, name)
    }

    pub fn constant(&mut self, constant: Constant) -> Slot {
        match constant {
            Constant::Int(value) => self.entry(3, &value.to_be_bytes()),
            Constant::Float(value) => self.entry(4, &value.to_be_bytes()),
            Constant::Long(value) => self.entry(5, &value.to_be_bytes()),
            Constant::Double(value) => self.entry(6, &value.to_be_bytes()),
            Constant::String(text) => self.text_entry(STRING, text),
            Constant::Class(name) => self.class(name),
        }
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
        let key = self.key[..].into();
        let (owner, name, type_slot) = (self.class(owner), self.utf8(name), self.utf8(descriptor));
        let name_and_type = self.pair(NAME_AND_TYPE, name, type_slot);
        let (parameters, result) = split_descriptor(descriptor);
        let member = Member {
            slot: self.pair(tag, owner, name_and_type),
            arguments: parameters.count() as u8,
            result: (result != "V").then(|| self.kind(result)),
        };
        self.members.insert(key, member);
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
        let Some((entry, _)) = self.entries.iter().find(|(_, found)| found.0 == slot) else {
            return format!("#{slot}");
        };
        let number = entry[1..].iter().fold(0_u64, |number, &byte| number << 8 | u64::from(byte));
        let (first, second) = ((number >> 16) as u16, number as u16);
        match entry[0] {
            UTF8 => String::from_utf8_lossy(&entry[3..]).into_owned(),
            3 | 5 => format!("{number:#x}"),
            4 => format!("{:?}", f32::from_bits(number as u32)),
            6 => format!("{:?}", f64::from_bits(number)),
            CLASS | STRING => self.describe(second),
            NAME_AND_TYPE => format!("{}:{}", self.describe(first), self.describe(second)),
            _ => format!("{}.{}", self.describe(first), self.describe(second)),
        }
    }

    pub fn write(self, out: &mut Vec<u8>) -> Result<(), LimitError> {
        out.put16(self.used + 1);
        out.extend(self.bytes);
        self.overflow.map_or(Ok(()), Err)
    }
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
