//! Reads a library's [`Interface`] from its debug information.

mod entries;
mod records;
mod spelling;
mod types;

use super::ctype::{Function, Interface, Variable};
use super::globals::{Globals, Kind, Patterns};
use crate::cc::Language;
use crate::load::{Linked, Reader};
use entries::{Die, Entries, MAX_DEPTH, Result};
use rustc_hash::FxHashSet;
use std::collections::BTreeMap;
use types::{Name, Types};

/// Parts of the paths of the sources and headers that come with zig and GCC.
const TOOLCHAIN_PATHS: &[&str] = &[
    "/lib/libc/",
    "/lib/libcxx/",
    "/lib/libcxxabi/",
    "/lib/libunwind/",
    "/zig/libc/",
    "/zig/libcxx/",
    "/zig/libcxxabi/",
    "/zig/libunwind/",
    "/libgcc/",
    "/libgfortran/",
    "/libstdc++-v3/",
    "/lib/gcc/",
    "/lib/gcc-cross/",
    "/include/bits/",
    "-linux-gnu/include/",
    "-linux-musl/include/",
];

/// Types the globals that `patterns` admit, and the imports. The result is sorted by linker name.
pub fn read(
    dwarf: gimli::Dwarf<Reader>,
    linked: &Linked,
    globals: &Globals,
    patterns: &Patterns,
) -> Result<Interface> {
    let entries = Entries::new(dwarf, linked.image.big_endian)?;
    // Only a function named in full is looked for in libc.
    let named = patterns.including.iter().filter_map(|name| globals.get(*name));
    let mut named: Vec<u64> =
        named.map(|global| global.address.0.wrapping_sub(linked.subject().bias).into()).collect();
    named.sort_unstable();

    // A shared library may export a function only under another name, or under a versioned one.
    let exported =
        globals.iter().filter(|(name, global)| linked.main.is_some() && patterns.admit(name, global));
    let aliases: BTreeMap<_, _> =
        exported.rev().map(|(name, global)| (global.address, (name, global))).collect();

    let mut types = Types::new(&entries);
    let mut chosen = BTreeMap::new();
    let mut enums = Vec::new();
    for root in entries.roots() {
        let root = root?;
        let own = !is_toolchain(&entries.source_of(root.unit));
        if entries.language(root.unit)?.is_none()
            || !(own || (!named.is_empty() && entries.covers(root.unit, &named)?))
        {
            continue;
        }
        let members = members(&entries, root, 0, &mut FxHashSet::default())?;
        // At -g1 every function would seem to take and return nothing.
        let has_types = members.iter().any(|die| die.tag == gimli::DW_TAG_base_type);
        for die in members {
            match die.tag {
                gimli::DW_TAG_subprogram | gimli::DW_TAG_variable if is_global(&entries, die)? => {
                    let Some((name, global)) = globals.get_key_value(&linker_name(&entries, die)?) else {
                        continue;
                    };
                    let is_private = global.kind != Kind::Import && !patterns.admit(name, global);
                    let alias = aliases.get(&global.address).filter(|_| is_private).copied();
                    let (name, global) = alias.unwrap_or((name, global));
                    let wanted = global.kind == Kind::Import || patterns.admit(name, global);
                    let prototyped = entries.flag(die, gimli::DW_AT_prototyped)?;
                    let typed = if entries.is_declaration(die)? {
                        // Only a shared library's imports have no definition.
                        !linked.image.is_code(global.address)
                            && global.kind == Kind::Import
                            && (prototyped
                                || die.tag == gimli::DW_TAG_variable
                                || has_types && entries.language(root.unit)? == Some(Language::Cxx))
                    } else {
                        has_types || prototyped || entries.type_of(die)?.is_some()
                    };
                    if wanted && typed && (own || patterns.including.contains(&name.as_str())) {
                        chosen.entry(name).or_insert((die, global, alias.map(|_| name)));
                    }
                }
                gimli::DW_TAG_enumeration_type if own => enums.push(die),
                _ => types.index(die)?,
            }
        }
    }

    let mut interface = Interface::default();
    if chosen.is_empty() {
        return Ok(interface);
    }
    for (die, global, alias) in chosen.into_values() {
        let (name, address) = (alias.cloned().or(entries.name(die)?).unwrap_or_default(), global.address);
        let declaration = entries.declaration(die)?;
        if global.kind == Kind::Variable || die.tag == gimli::DW_TAG_variable {
            let (ty, constant) = types.qualified(entries.type_of(die)?, Name::Use(&name), 0)?;
            interface.variables.push(Variable { name, declaration, address, ty, constant });
        } else {
            let (signature, parameter_names) = types.signature(die, &name, 0)?;
            let list =
                if global.kind == Kind::Import { &mut interface.imports } else { &mut interface.functions };
            list.push(Function { name, declaration, address, signature, parameter_names });
        }
    }
    types.define_records()?;
    for die in enums {
        if !is_toolchain(&entries.file_of(die)?) {
            types.add_enumerators(die)?;
        }
    }
    Ok(Interface {
        records: types.records,
        function_types: types.function_types,
        enumerators: types.enumerators,
        ..interface
    })
}

fn is_toolchain(path: &str) -> bool {
    TOOLCHAIN_PATHS.iter().any(|part| path.contains(part))
}

/// What a unit declares at file level and in its own namespaces.
fn members(entries: &Entries, scope: Die, depth: u32, imported: &mut FxHashSet<Die>) -> Result<Vec<Die>> {
    let mut found = Vec::new();
    for die in entries.children(scope)? {
        if die.tag == gimli::DW_TAG_imported_unit {
            // `dwz` moves what several units repeat into one that they import.
            let unit = entries.imported(die)?;
            if depth < MAX_DEPTH && imported.insert(unit) {
                found.extend(members(entries, unit, depth + 1, imported)?);
            }
        } else if die.tag != gimli::DW_TAG_namespace {
            found.push(die);
        } else if depth < MAX_DEPTH
            && entries.name(die)?.is_some_and(|name| name != "std" && !name.starts_with("__"))
        {
            found.extend(members(entries, die, depth + 1, imported)?);
        }
    }
    Ok(found)
}

/// Leaves out C++ methods, operators and template instances.
fn is_global(entries: &Entries, die: Die) -> Result<bool> {
    Ok(entries.flag(die, gimli::DW_AT_external)?
        && entries.own(die, gimli::DW_AT_object_pointer)?.is_none()
        && entries
            .name(die)?
            .is_some_and(|name| !name.contains(|c: char| c.is_ascii_punctuation() && !"_$".contains(c))))
}

fn linker_name(entries: &Entries, die: Die) -> Result<String> {
    for attribute in [gimli::DW_AT_linkage_name, gimli::DW_AT_MIPS_linkage_name, gimli::DW_AT_name] {
        if let Some(name) = entries.text(die, attribute)? {
            return Ok(name);
        }
    }
    Ok(String::new())
}
