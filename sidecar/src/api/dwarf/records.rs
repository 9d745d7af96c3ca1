//! Structs and unions: which entries are the same one, and how each is laid out.

use super::entries::{Damage, Die, Entries, MAX_DEPTH, Result};
use super::types::{Name, Types};
use crate::api::ctype::*;
use crate::cc::Language;
use rustc_hash::FxHashMap;

/// Every unit repeats the records of its headers. Entries with equal keys are one record.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Key {
    spelling: String,
    size: Option<u32>,
    line: Option<i64>,
    members: Vec<Option<String>>,
}

/// What the library's units say about records, and which have been used.
#[derive(Default)]
pub struct RecordIndex {
    /// By tag.
    definitions: FxHashMap<String, Vec<Die>>,
    typedef_of_tag: FxHashMap<String, String>,
    typedef_of_anonymous: FxHashMap<Die, String>,
    by_key: FxHashMap<Key, RecordId>,
    by_die: FxHashMap<Die, RecordId>,
    /// The entry behind each record.
    dies: Vec<Die>,
    alignments: FxHashMap<Die, u32>,
}

pub fn is_record(die: Die) -> bool {
    matches!(die.tag, gimli::DW_TAG_structure_type | gimli::DW_TAG_union_type | gimli::DW_TAG_class_type)
}

impl Types<'_> {
    /// Notes a file-level entry, if it defines or names a record.
    pub fn index(&mut self, die: Die) -> Result<()> {
        let (entries, index) = (self.entries, &mut self.record_index);
        if is_record(die) && !entries.is_declaration(die)? {
            if let Some(tag) = entries.name(die)? {
                index.definitions.entry(tag).or_default().push(die);
            }
        } else if die.tag == gimli::DW_TAG_typedef
            && let Some(record) = entries.type_of(die)?.filter(|ty| is_record(*ty))
            && let Some(typedef) = entries.name(die)?
        {
            let chosen = match entries.name(record)? {
                Some(tag) => index.typedef_of_tag.entry(tag).or_default(),
                None => index.typedef_of_anonymous.entry(record).or_default(),
            };
            if chosen.is_empty() || (chosen.starts_with('_') && !typedef.starts_with('_')) {
                *chosen = typedef;
            }
        }
        Ok(())
    }

    /// Its fields wait for [`Self::define_records`], so that a long chain of records needs no stack.
    pub fn record(&mut self, used: Die, name: Name) -> Result<RecordId> {
        if let Some(&id) = self.record_index.by_die.get(&used) {
            return Ok(id);
        }
        let die = self.definition(used)?;
        let key = key(self.entries, die)?;
        let index = &mut self.record_index;
        let id = *index.by_key.entry(key.clone()).or_insert(RecordId(self.records.len()));
        index.by_die.insert(used, id);
        if id.0 == self.records.len() {
            let name = match self.entries.name(die)? {
                Some(tag) => index.typedef_of_tag.get(&tag).cloned().unwrap_or(tag),
                None => index.typedef_of_anonymous.get(&die).map_or(name.text(), String::as_str).to_owned(),
            };
            let spelling = if key.spelling.ends_with('}') { name.clone() } else { key.spelling };
            index.dies.push(die);
            self.records.push(Record { name, spelling, size: key.size, ..Record::default() });
        }
        Ok(id)
    }

    /// Reads the fields of every record met so far, and of those that they lead to.
    pub fn define_records(&mut self) -> Result<()> {
        let mut next = 0;
        while let Some(&die) = self.record_index.dies.get(next) {
            let mut record = std::mem::take(&mut self.records[next]);
            record.alignment = self.alignment(Some(die), 0)?;
            record.has_behaviour = self.has_behaviour(die, 0)?;
            // A class's members are its own business, and would drag in the C++ library.
            if die.tag != gimli::DW_TAG_class_type && !record.spelling.contains('<') {
                self.add_fields(&mut record, die, 0, 0)?;
            }
            self.records[next] = record;
            next += 1;
        }
        Ok(())
    }

    /// A record that one unit only declares may be defined in another, unless the tag is ambiguous.
    fn definition(&self, die: Die) -> Result<Die> {
        let entries = self.entries;
        let tag = entries.name(die)?.filter(|_| matches!(entries.is_declaration(die), Ok(true)));
        let candidates = tag.and_then(|tag| self.record_index.definitions.get(&tag));
        let Some([first, others @ ..]) = candidates.map(Vec::as_slice) else { return Ok(die) };
        let size = |die| entries.size(die, gimli::DW_AT_byte_size);
        let line = |die| entries.number(die, gimli::DW_AT_decl_line);
        for &other in others {
            if (size(other)?, line(other)?) != (size(*first)?, line(*first)?) {
                return Ok(die);
            }
        }
        Ok(*first)
    }

    fn add_fields(&mut self, record: &mut Record, die: Die, start: u32, depth: u32) -> Result<()> {
        let entries = self.entries;
        if depth > MAX_DEPTH {
            return Err(Damage::Cycle);
        }
        for member in data_members(entries, die)? {
            let location = entries.size(member, gimli::DW_AT_data_member_location)?;
            let mut offset = start.saturating_add(location.unwrap_or(0));
            let underlying = entries.underlying_type(member)?;
            let Some(name) = entries.name(member)? else {
                if let Some(inner) = underlying.filter(|ty| is_record(*ty)) {
                    self.add_fields(record, inner, offset, depth + 1)?;
                }
                continue;
            };
            let place = format!("{}_{name}", record.name);
            let mut ty = self.qualified(entries.type_of(member)?, Name::Use(&place), 0)?.0;
            let mut declaration = entries.declaration(member)?;
            let mut bits = None;
            if let Some(width @ 1..=64) = entries.size(member, gimli::DW_AT_bit_size)? {
                let first = first_bit(entries, member, width)?;
                offset = offset.wrapping_add(first.div_euclid(8) as u32);
                bits = Some(Bits { skip: first.rem_euclid(8) as u32, width });
                declaration += &format!(" : {width}");
                if let Some(enumeration) = underlying.filter(|ty| ty.tag == gimli::DW_TAG_enumeration_type) {
                    ty = Type::Integer { bytes: 4, signed: entries.is_signed_enum(enumeration)? };
                }
            }
            record.fields.push(Field { name, declaration, ty, offset, bits });
        }
        Ok(())
    }

    /// Whether a C++ compiler may pass `die` by hidden address. Where in doubt, it may.
    fn has_behaviour(&self, die: Die, depth: u32) -> Result<bool> {
        let entries = self.entries;
        if entries.language(die.unit)? == Some(Language::C) || depth > MAX_DEPTH {
            return Ok(false);
        }
        if let Some(convention) = entries.number(die, gimli::DW_AT_calling_convention)? {
            return Ok(convention == i64::from(gimli::DW_CC_pass_by_reference.0));
        }
        for child in entries.children(die)? {
            let mut ty = entries.underlying_type(child)?.filter(|_| child.tag == gimli::DW_TAG_member);
            if let Some(array) = ty.filter(|ty| ty.tag == gimli::DW_TAG_array_type) {
                ty = entries.underlying_type(array)?;
            }
            let inner = ty.filter(|ty| is_record(*ty) && matches!(entries.is_declaration(child), Ok(false)));
            if matches!(child.tag, gimli::DW_TAG_subprogram | gimli::DW_TAG_inheritance)
                || inner.map_or(Ok(false), |inner| self.has_behaviour(inner, depth + 1))?
            {
                return Ok(true);
            }
        }
        entries.is_declaration(die)
    }

    /// DWARF does not say that a record is packed, but its offsets or its size show it.
    fn alignment(&mut self, die: Option<Die>, depth: u32) -> Result<u32> {
        let entries = self.entries;
        let Some(die) = die else { return Ok(1) };
        if let Some(&known) = self.record_index.alignments.get(&die) {
            return Ok(known);
        }
        if depth > MAX_DEPTH {
            return Err(Damage::Cycle);
        }
        let size = entries.size(die, gimli::DW_AT_byte_size)?;
        let alignment = match die.tag {
            _ if is_record(die) => {
                let mut alignment = 1;
                let mut offsets = size.unwrap_or(0);
                for member in data_members(entries, die)? {
                    let natural = self.alignment(Some(member), depth + 1)?;
                    let offset = entries.size(member, gimli::DW_AT_data_member_location)?.unwrap_or(0);
                    alignment = alignment.max(natural);
                    offsets |= offset % natural;
                }
                alignment.min(1 << offsets.trailing_zeros().min(30))
            }
            gimli::DW_TAG_base_type | gimli::DW_TAG_enumeration_type => size.unwrap_or(4).clamp(1, 8),
            gimli::DW_TAG_pointer_type
            | gimli::DW_TAG_reference_type
            | gimli::DW_TAG_rvalue_reference_type => 4,
            _ => self.alignment(entries.type_of(die)?, depth + 1)?,
        };
        let stated = entries.size(die, gimli::DW_AT_alignment)?.filter(|value| value.is_power_of_two());
        let alignment = stated.map_or(alignment, |stated| stated.max(alignment));
        self.record_index.alignments.insert(die, alignment);
        Ok(alignment)
    }
}

/// Members that take room in each value, base classes among them.
fn data_members(entries: &Entries, record: Die) -> Result<Vec<Die>> {
    let mut members = Vec::new();
    for child in entries.children(record)? {
        let is_fixed_base = child.tag == gimli::DW_TAG_inheritance
            && entries.size(child, gimli::DW_AT_data_member_location)?.is_some();
        if is_fixed_base || (child.tag == gimli::DW_TAG_member && !entries.is_declaration(child)?) {
            members.push(child);
        }
    }
    Ok(members)
}

fn key(entries: &Entries, die: Die) -> Result<Key> {
    let size = entries
        .size(die, gimli::DW_AT_byte_size)?
        .filter(|_| matches!(entries.is_declaration(die), Ok(false)));
    // A macro can define several anonymous records on one line.
    let anonymous = entries.name(die)?.is_none();
    let describe =
        |member| if anonymous { entries.declaration(member).map(Some) } else { entries.name(member) };
    Ok(Key {
        spelling: entries.spelling(die)?,
        size,
        line: entries.number(die, gimli::DW_AT_decl_line)?.filter(|_| size.is_some()),
        members: data_members(entries, die)?.into_iter().map(describe).collect::<Result<_>>()?,
    })
}

/// A bit-field's distance from its member location, in the order in which bits are allocated.
fn first_bit(entries: &Entries, member: Die, width: u32) -> Result<i64> {
    if let Some(first) = entries.number(member, gimli::DW_AT_data_bit_offset)? {
        return Ok(first);
    }
    // Before version 4, DWARF counts from the most significant bit of a storage unit.
    let from_top = i64::from(entries.number(member, gimli::DW_AT_bit_offset)?.unwrap_or(0) as i32);
    let unit = i64::from(entries.size(member, gimli::DW_AT_byte_size)?.unwrap_or(4)) * 8;
    Ok(if entries.big_endian { from_top } else { unit - from_top - i64::from(width) })
}
