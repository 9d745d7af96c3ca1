//! Writes declarations as C spells them, typedefs and all, for documentation.

use super::entries::{Damage, Die, Entries, MAX_DEPTH, Result};

/// Nested function types can make text grow exponentially, so parameters stop here.
const MAX_PARAMETERS_TEXT: usize = 4000;

impl Entries<'_> {
    /// The declaration of a function, variable, member or typedef, without the semicolon.
    pub fn declaration(&self, die: Die) -> Result<String> {
        let name = self.name(die)?.unwrap_or_default();
        let ty = if die.tag == gimli::DW_TAG_subprogram { Some(die) } else { self.type_of(die)? };
        self.declare(ty, name, 0)
    }

    /// The name of a type that is not derived from another, such as `struct point`.
    pub fn spelling(&self, ty: Die) -> Result<String> {
        let keyword = match ty.tag {
            gimli::DW_TAG_structure_type => "struct ",
            gimli::DW_TAG_union_type => "union ",
            gimli::DW_TAG_class_type => "class ",
            gimli::DW_TAG_enumeration_type => "enum ",
            _ => "",
        };
        Ok(format!("{keyword}{}", self.name(ty)?.as_deref().unwrap_or("{...}")))
    }

    /// The element count of each dimension of an array; zero where it is not constant.
    pub fn dimensions(&self, array: Die) -> Result<Vec<u32>> {
        let count = |range| match self.size(range, gimli::DW_AT_count)? {
            Some(count) => Ok(count),
            None => Ok(self.size(range, gimli::DW_AT_upper_bound)?.map_or(0, |last| last + 1)),
        };
        self.children(array)?.into_iter().take(MAX_DEPTH as usize).map(count).collect()
    }

    /// Wraps `inner`, which is the declarator so far, in the type `ty`.
    pub fn declare(&self, ty: Option<Die>, inner: String, depth: u32) -> Result<String> {
        let before_inner = |word: &str| format!("{word} {inner}").trim_end().to_owned();
        let Some(ty) = ty else { return Ok(before_inner("void")) };
        if depth > MAX_DEPTH {
            return Err(Damage::Cycle);
        }
        let next = self.type_of(ty)?;
        let next_is = |tag| next.is_some_and(|next| next.tag == tag);
        let tight = if inner.starts_with(['*', '&']) { format!("({inner})") } else { inner.clone() };
        let wrapped = match ty.tag {
            gimli::DW_TAG_pointer_type => format!("*{inner}"),
            gimli::DW_TAG_reference_type => format!("&{inner}"),
            gimli::DW_TAG_rvalue_reference_type => format!("&&{inner}"),
            gimli::DW_TAG_const_type if next_is(gimli::DW_TAG_pointer_type) => before_inner("const"),
            gimli::DW_TAG_const_type if !next_is(gimli::DW_TAG_array_type) => {
                return Ok(format!("const {}", self.declare(next, inner, depth + 1)?));
            }
            tag if is_qualifier(tag) => inner,
            gimli::DW_TAG_array_type => self.dimensions(ty)?.iter().fold(tight, |text, &count| match count {
                0 => text + "[]",
                _ => format!("{text}[{count}]"),
            }),
            gimli::DW_TAG_subroutine_type | gimli::DW_TAG_subprogram => {
                format!("{tight}({})", self.parameter_list(ty, depth + 10)?)
            }
            _ => return Ok(before_inner(&self.spelling(ty)?)),
        };
        self.declare(next, wrapped, depth + 1)
    }

    fn parameter_list(&self, function: Die, depth: u32) -> Result<String> {
        let mut list = String::new();
        for child in self.children(function)? {
            let text = match child.tag {
                _ if list.len() > MAX_PARAMETERS_TEXT => break,
                gimli::DW_TAG_formal_parameter => {
                    self.declare(self.type_of(child)?, self.name(child)?.unwrap_or_default(), depth)?
                }
                gimli::DW_TAG_unspecified_parameters => "...".to_owned(),
                _ => continue,
            };
            list += if list.is_empty() { "" } else { ", " };
            list += &text;
        }
        Ok(if list.is_empty() { "void".to_owned() } else { list })
    }
}

pub fn is_qualifier(tag: gimli::DwTag) -> bool {
    matches!(
        tag,
        gimli::DW_TAG_const_type
            | gimli::DW_TAG_volatile_type
            | gimli::DW_TAG_restrict_type
            | gimli::DW_TAG_atomic_type
    )
}
