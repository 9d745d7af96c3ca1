//! The dynamic section: what a file says to a dynamic linker.

use super::{Elf, Error};
use goblin::elf::dynamic::{DF_1_PIE, DT_FLAGS_1, DT_NEEDED, DT_NULL, DT_SONAME, DT_STRSZ, DT_STRTAB};
use goblin::elf::program_header::{PT_DYNAMIC, PT_INTERP};
use std::borrow::Cow;

pub const DT_RELRSZ: u64 = 35;
pub const DT_RELR: u64 = 36;
pub const DT_MIPS_LOCAL_GOTNO: u64 = 0x7000_000a;
pub const DT_MIPS_SYMTABNO: u64 = 0x7000_0011;
pub const DT_MIPS_GOTSYM: u64 = 0x7000_0013;

/// Real files have a few dozen.
const MAX_ENTRIES: usize = 4096;

/// How a file is put together with others.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Linkage {
    Static,
    /// An executable that needs a dynamic linker.
    Dynamic,
    /// A shared library.
    Shared,
}

/// Tags and values in the file's order; none for most static executables.
#[derive(Debug, Default)]
pub struct Dynamic {
    entries: Vec<(u64, u32)>,
    address: u64,
}

impl Dynamic {
    pub(super) fn read(elf: &Elf) -> Dynamic {
        let Some(segment) = elf.segment(PT_DYNAMIC) else { return Dynamic::default() };
        let mut words = elf.words(elf.segment_bytes(segment));
        let entries = std::iter::from_fn(|| Some((u64::from(words.next()?), words.next()?)));
        let entries = entries.take_while(|(tag, _)| *tag != DT_NULL).take(MAX_ENTRIES).collect();
        Dynamic { entries, address: segment.p_vaddr }
    }

    pub fn all(&self, tag: u64) -> impl Iterator<Item = u32> {
        self.entries.iter().filter(move |entry| entry.0 == tag).map(|entry| entry.1)
    }

    pub fn get(&self, tag: u64) -> Option<u32> {
        self.all(tag).last()
    }

    /// Zero if the tag is missing.
    pub fn value(&self, tag: u64) -> u32 {
        self.get(tag).unwrap_or(0)
    }

    /// The address, without the load bias, of a tag's value.
    pub fn place(&self, tag: u64) -> Option<u64> {
        Some(self.address + 8 * self.entries.iter().rposition(|entry| entry.0 == tag)? as u64 + 4)
    }
}

impl<'a> Elf<'a> {
    pub fn linkage(&self) -> Linkage {
        let is_pie = u64::from(self.dynamic.value(DT_FLAGS_1)) & DF_1_PIE != 0;
        let has_linker = self.segment(PT_INTERP).is_some();
        // A C library names its linker, so that it can be run to show its version.
        let is_named = self.dynamic.get(DT_SONAME).is_some();
        if self.is_position_independent() && !is_pie && (is_named || !has_linker) {
            Linkage::Shared
        } else if has_linker || self.dynamic.get(DT_NEEDED).is_some() {
            Linkage::Dynamic
        } else {
            Linkage::Static
        }
    }

    /// The path of the dynamic linker that the file asks for.
    pub(super) fn linker(&self) -> Option<Cow<'a, str>> {
        text_at(self.segment_bytes(self.segment(PT_INTERP)?), 0)
    }

    /// The texts that the entries with this tag name.
    pub(super) fn dynamic_texts(&self, tag: u64) -> Result<Vec<String>, Error> {
        self.dynamic.all(tag).map(|offset| self.dynamic_text(offset)).collect()
    }

    pub(super) fn dynamic_text(&self, offset: u32) -> Result<String, Error> {
        const LONGEST: usize = 1 << 16;
        let text = text_at(self.dynamic_strings()?, offset as usize).filter(|text| text.len() < LONGEST);
        Ok(text.ok_or_else(|| Error::damaged("a name is outside its dynamic string table"))?.into_owned())
    }

    pub(super) fn dynamic_strings(&self) -> Result<&'a [u8], Error> {
        self.mapped(self.dynamic.value(DT_STRTAB), self.dynamic.value(DT_STRSZ).into())
    }

    /// The bytes that are loaded at an address, which lacks the load bias.
    pub(super) fn mapped(&self, address: u32, size: u64) -> Result<&'a [u8], Error> {
        let found = self.loads().find_map(|load| {
            let start = u64::from(address).checked_sub(load.p_vaddr)?;
            self.segment_bytes(load).get(start as usize..(start + size) as usize)
        });
        let empty = (size == 0).then_some(&[][..]);
        found.or(empty).ok_or_else(|| Error::damaged("a dynamic table lies outside its segments"))
    }

    /// The words of the table whose address and size in bytes have these tags.
    pub(super) fn dynamic_table(&self, address: u64, size: u64) -> Result<Vec<u32>, Error> {
        Ok(self.words(self.mapped(self.dynamic.value(address), self.dynamic.value(size).into())?).collect())
    }
}

/// The text up to the next zero.
pub fn text_at(table: &[u8], offset: usize) -> Option<Cow<'_, str>> {
    table.get(offset..)?.split(|byte| *byte == 0).next().map(String::from_utf8_lossy)
}
