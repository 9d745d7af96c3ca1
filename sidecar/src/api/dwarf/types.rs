//! Turns type entries into [`Type`]s.

use super::entries::{Damage, Die, Entries, MAX_DEPTH, Result};
use super::records::{RecordIndex, is_record};
use super::spelling::is_qualifier;
use crate::api::ctype::*;
use crate::cc::Language;
use gimli::AttributeValue;
use rustc_hash::{FxHashMap, FxHashSet};

/// What to call a type that has no name of its own.
#[derive(Clone, Copy)]
pub enum Name<'a> {
    Typedef(&'a str),
    /// Made from the declaration that uses the type.
    Use(&'a str),
}

impl<'a> Name<'a> {
    pub fn text(self) -> &'a str {
        let (Name::Typedef(text) | Name::Use(text)) = self;
        text
    }
}

/// The types met so far.
pub struct Types<'a> {
    pub entries: &'a Entries<'a>,
    pub records: Vec<Record>,
    pub function_types: Vec<FunctionType>,
    pub enumerators: Vec<Enumerator>,
    pub record_index: RecordIndex,
    signatures: FxHashMap<Die, Signature>,
    function_type_ids: FxHashMap<(Option<String>, Signature), FunctionTypeId>,
    enums_read: FxHashSet<Die>,
    enumerator_names: FxHashSet<String>,
}

impl<'a> Types<'a> {
    pub fn new(entries: &'a Entries<'a>) -> Self {
        Types {
            entries,
            records: Vec::new(),
            function_types: Vec::new(),
            enumerators: Vec::new(),
            record_index: RecordIndex::default(),
            signatures: FxHashMap::default(),
            function_type_ids: FxHashMap::default(),
            enums_read: FxHashSet::default(),
            enumerator_names: FxHashSet::default(),
        }
    }

    /// The type, and whether it is `const`.
    pub fn qualified(&mut self, die: Option<Die>, name: Name, depth: u32) -> Result<(Type, bool)> {
        let Some(die) = die else { return Ok((Type::Void, false)) };
        if depth > MAX_DEPTH {
            return Err(Damage::Cycle);
        }
        let entries = self.entries;
        let next = entries.type_of(die)?;
        let ty = match die.tag {
            gimli::DW_TAG_typedef => {
                let typedef = entries.name(die)?.unwrap_or_default();
                return self.qualified(next, Name::Typedef(&typedef), depth + 1);
            }
            tag if is_qualifier(tag) => {
                let (ty, constant) = self.qualified(next, name, depth + 1)?;
                return Ok((ty, constant || tag == gimli::DW_TAG_const_type));
            }
            gimli::DW_TAG_array_type if entries.flag(die, gimli::DW_AT_GNU_vector)? => {
                Type::Unsupported("a vector")
            }
            gimli::DW_TAG_array_type => {
                let (element, constant) = self.qualified(next, name, depth + 1)?;
                let wrap = |element, count| Type::Array { element: Box::new(element), count };
                return Ok((entries.dimensions(die)?.into_iter().rev().fold(element, wrap), constant));
            }
            gimli::DW_TAG_pointer_type
            | gimli::DW_TAG_reference_type
            | gimli::DW_TAG_rvalue_reference_type => {
                let (target, constant) = self.qualified(next, name, depth + 1)?;
                Type::Pointer { target: Box::new(target), constant }
            }
            gimli::DW_TAG_base_type => self.base(die)?,
            gimli::DW_TAG_enumeration_type => self.enumeration(die)?,
            gimli::DW_TAG_subroutine_type => Type::Function(self.function_type(die, name, depth)?),
            _ if is_record(die) => Type::Record(self.record(die, name)?),
            _ => Type::Unsupported("a type that C does not have"),
        };
        Ok((ty, false))
    }

    /// The signature of the function or function type `owner`, and its parameters' names.
    pub fn signature(&mut self, die: Die, owner: &str, depth: u32) -> Result<(Signature, Vec<String>)> {
        let entries = self.entries;
        let old_style =
            !entries.flag(die, gimli::DW_AT_prototyped)? && entries.language(die.unit)? == Some(Language::C);
        let (mut parameters, mut names, mut variadic) = (Vec::new(), Vec::new(), false);
        for child in entries.children(die)? {
            variadic |= child.tag == gimli::DW_TAG_unspecified_parameters;
            if child.tag == gimli::DW_TAG_formal_parameter {
                let name = entries.name(child)?.unwrap_or_default();
                let place = format!("{owner}_{}", if name.is_empty() { "argument" } else { &name });
                parameters.push(
                    match self.qualified(entries.type_of(child)?, Name::Use(&place), depth + 1)?.0 {
                        Type::Float if old_style => Type::Double,
                        Type::Void => Type::Unsupported("a parameter without a type"),
                        ty => ty,
                    },
                );
                names.push(name);
            }
        }
        let result =
            self.qualified(entries.type_of(die)?, Name::Use(&format!("{owner}_result")), depth + 1)?.0;
        Ok((Signature { parameters, variadic, result }, names))
    }

    /// Of two constants with one name, the first is kept.
    pub fn add_enumerators(&mut self, die: Die) -> Result<()> {
        if !self.enums_read.insert(die) {
            return Ok(());
        }
        let entries = self.entries;
        let wide = entries.size(die, gimli::DW_AT_byte_size)? == Some(8);
        let owner = entries.spelling(die)?;
        // The constants of a C++ `enum class` are only unique within it.
        let scope =
            entries.name(die)?.filter(|_| matches!(entries.flag(die, gimli::DW_AT_enum_class), Ok(true)));
        for child in entries.children(die)? {
            let value = entries.number(child, gimli::DW_AT_const_value)?;
            let (Some(name), Some(value)) = (entries.name(child)?, value) else { continue };
            let name = scope.as_ref().map_or(name.clone(), |scope| format!("{scope}_{name}"));
            if self.enumerator_names.insert(name.clone()) {
                self.enumerators.push(Enumerator { name, owner: owner.clone(), value, wide });
            }
        }
        Ok(())
    }

    fn base(&self, die: Die) -> Result<Type> {
        let entries = self.entries;
        let Some(AttributeValue::Encoding(encoding)) = entries.own(die, gimli::DW_AT_encoding)? else {
            return Err(Damage::Dangling);
        };
        Ok(match (encoding, entries.size(die, gimli::DW_AT_byte_size)?.unwrap_or(0)) {
            (gimli::DW_ATE_boolean, 1) => Type::Bool,
            (gimli::DW_ATE_float, 4) => Type::Float,
            (gimli::DW_ATE_float, 8) => Type::Double,
            (_, 1) if entries.name(die)?.is_some_and(|name| name == "char") => Type::Char,
            (gimli::DW_ATE_signed | gimli::DW_ATE_signed_char, bytes @ (1 | 2 | 4 | 8)) => {
                Type::Integer { bytes, signed: true }
            }
            (
                gimli::DW_ATE_unsigned | gimli::DW_ATE_unsigned_char | gimli::DW_ATE_UTF,
                bytes @ (1 | 2 | 4 | 8),
            ) => Type::Integer { bytes, signed: false },
            (gimli::DW_ATE_complex_float, _) => Type::Unsupported("a complex number"),
            _ => Type::Unsupported("a number of a size that Java does not have"),
        })
    }

    /// Constants are `int`s, so a full-sized enum is too, whatever the compiler chose.
    fn enumeration(&mut self, die: Die) -> Result<Type> {
        self.add_enumerators(die)?;
        let entries = self.entries;
        Ok(match entries.size(die, gimli::DW_AT_byte_size)?.unwrap_or(4) {
            bytes @ (4 | 8) => Type::Integer { bytes, signed: true },
            bytes @ (1 | 2) => Type::Integer { bytes, signed: entries.is_signed_enum(die)? },
            _ => Type::Unsupported("an enum of an unusual size"),
        })
    }

    /// Uses of one signature share a type, unless typedefs tell them apart.
    fn function_type(&mut self, die: Die, name: Name, depth: u32) -> Result<FunctionTypeId> {
        let signature = match self.signatures.get(&die) {
            Some(signature) => signature.clone(),
            None => self.signature(die, name.text(), depth)?.0,
        };
        self.signatures.insert(die, signature.clone());
        let key = (matches!(name, Name::Typedef(_)).then(|| name.text().to_owned()), signature.clone());
        if let Some(&id) = self.function_type_ids.get(&key) {
            return Ok(id);
        }
        let id = FunctionTypeId(self.function_types.len());
        let declaration = self.entries.declare(Some(die), "*".to_owned(), 0)?;
        self.function_types.push(FunctionType { name: name.text().to_owned(), declaration, signature });
        self.function_type_ids.insert(key, id);
        Ok(id)
    }
}

impl Entries<'_> {
    /// Looks through typedefs and qualifiers.
    pub fn underlying_type(&self, mut die: Die) -> Result<Option<Die>> {
        for _ in 0..MAX_DEPTH {
            match self.type_of(die)? {
                Some(next) if next.tag == gimli::DW_TAG_typedef || is_qualifier(next.tag) => die = next,
                other => return Ok(other),
            }
        }
        Err(Damage::Cycle)
    }

    /// Matters to small enums and to bit-fields.
    pub fn is_signed_enum(&self, die: Die) -> Result<bool> {
        let encoding = self.own(self.underlying_type(die)?.unwrap_or(die), gimli::DW_AT_encoding)?;
        Ok(matches!(
            encoding,
            Some(AttributeValue::Encoding(gimli::DW_ATE_signed | gimli::DW_ATE_signed_char))
        ))
    }
}
