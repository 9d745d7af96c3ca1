//! The global symbols of a file, and the patterns that choose exports among them.

use crate::load::{self, Address, Definition, Linked};
use goblin::elf::section_header::SHN_UNDEF;
use goblin::elf::sym::{STB_LOCAL, STB_WEAK, STT_FILE, STT_FUNC, STT_OBJECT, STV_HIDDEN, STV_INTERNAL};
use std::collections::BTreeMap;
use std::fmt::Write;

/// Where `NESTEDVM_IMPORT` puts its functions.
const IMPORTS_SECTION: &str = "nestedvm_imports";

/// What a symbol names.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, schemars::JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    /// A C function that Java calls.
    Function,
    /// A C global variable.
    Variable,
    /// A function that C calls and Java implements.
    Import,
}

/// A function or variable with external linkage.
#[derive(Clone, Copy, Debug)]
pub struct Global {
    pub address: Address,
    pub kind: Kind,
    pub weak: bool,
    pub hidden: bool,
}

/// By linker name.
pub type Globals = BTreeMap<String, Global>;

/// What the runtime calls on a library's behalf.
const HELPERS: [&str; 3] = ["malloc", "free", "exit"];

/// The input's own globals and imports. Of its libraries', only helpers and those that a pattern names in full.
pub fn read(linked: &Linked, patterns: &Patterns) -> Result<Globals, load::Error> {
    let mut globals = in_symbol_table(linked)?;
    for definition in &linked.definitions {
        let (name, global) = (&definition.name, Global::from(definition));
        if definition.owner == linked.inputs.subject {
            let known = globals.entry(name.clone()).or_insert(global);
            (known.address, known.hidden) = (global.address, false);
        } else if HELPERS.contains(&&**name) || patterns.including.contains(&&**name) {
            globals.entry(name.clone()).or_insert(Global { hidden: true, ..global });
        }
    }
    for import in &linked.imports {
        let global = Global { address: import.address, kind: Kind::Import, weak: false, hidden: false };
        globals.insert(import.name.clone(), global);
    }
    Ok(globals)
}

impl From<&Definition> for Global {
    fn from(definition: &Definition) -> Global {
        let kind = if definition.is_function { Kind::Function } else { Kind::Variable };
        Global { address: definition.address, kind, weak: definition.weak, hidden: false }
    }
}

fn in_symbol_table(linked: &Linked) -> Result<Globals, load::Error> {
    let (part, image) = (linked.subject(), &linked.image);
    let elf = &part.elf;
    let imports = elf.section_index(IMPORTS_SECTION);
    let mut globals = Globals::new();
    // Linkers make hidden symbols local, glibc's `malloc` among them. GNU ld also drops the mark, but
    // lists them under a file with no name.
    let mut made_local = false;
    for symbol in elf.symbols()? {
        let entry = symbol.entry;
        if entry.st_type() == STT_FILE {
            made_local = symbol.name.is_empty();
        }
        let hidden = matches!(entry.st_visibility(), STV_HIDDEN | STV_INTERNAL)
            || (made_local && entry.st_bind() == STB_LOCAL);
        if entry.st_shndx == SHN_UNDEF as usize || (entry.st_bind() == STB_LOCAL && !hidden) {
            continue;
        }
        let address = Address((entry.st_value as u32).wrapping_add(part.bias));
        let kind = match entry.st_type() {
            // The names of versions, and symbols under their versioned names.
            _ if entry.st_value == 0 || symbol.name.contains('@') => continue,
            STT_FUNC if Some(entry.st_shndx) == imports => Kind::Import,
            STT_FUNC if image.is_code(address) => Kind::Function,
            STT_OBJECT => Kind::Variable,
            _ => continue,
        };
        let weak = entry.st_bind() == STB_WEAK;
        globals.insert(symbol.name.into_owned(), Global { address, kind, weak, hidden });
    }
    Ok(globals)
}

/// The resource behind calls by name: rows of hexadecimal address, space and name.
/// A shared library's has the symbols of the libraries that it needs too, as `dlsym` would.
pub fn table(globals: &Globals, linked: &Linked) -> String {
    let needed = linked.definitions.iter().rev().filter(|_| linked.main.is_some());
    let own = globals.iter().map(|(name, global)| (name, global.address));
    let rows: BTreeMap<_, _> = needed.map(|it| (&it.name, it.address)).chain(own).collect();
    let mut table = String::new();
    for (name, address) in rows.iter().filter(|(name, _)| !name.contains(['\n', '\r'])) {
        let _ = writeln!(table, "{:x} {name}", address.0);
    }
    table
}

/// The `--export` patterns: `*` and `?` are wildcards, and a leading `!` excludes.
pub struct Patterns<'a> {
    pub including: Vec<&'a str>,
    excluding: Vec<&'a str>,
}

impl<'a> Patterns<'a> {
    pub fn new(patterns: &'a [String]) -> Self {
        Patterns {
            including: patterns.iter().map(String::as_str).filter(|text| !text.starts_with('!')).collect(),
            excluding: patterns.iter().filter_map(|text| text.strip_prefix('!')).collect(),
        }
    }

    /// Whether a pattern asks for `name`, and none excludes it.
    pub fn request(&self, name: &str) -> bool {
        self.including.iter().any(|pattern| matches(pattern, name)) && !self.exclude(name)
    }

    /// Whether `name` is exported if it belongs to the library's own source.
    pub fn admit(&self, name: &str, global: &Global) -> bool {
        // Weak C++ symbols are inline functions and templates from headers.
        let incidental = global.hidden || name == "main" || (global.weak && name.starts_with("_Z"));
        self.request(name) || (self.including.is_empty() && !incidental && !self.exclude(name))
    }

    fn exclude(&self, name: &str) -> bool {
        self.excluding.iter().any(|pattern| matches(pattern, name))
    }
}

pub fn matches(pattern: &str, name: &str) -> bool {
    let (mut pattern, mut name) = (pattern.chars(), name.chars());
    // Where to try again, with the latest star taking one more character.
    let mut retry = None;
    loop {
        match pattern.next() {
            Some('*') => retry = Some((pattern.clone(), name.clone())),
            wanted => match (wanted, name.next()) {
                (None, None) => return true,
                (Some(wanted), Some(found)) if wanted == '?' || wanted == found => {}
                _ => {
                    let Some((after_star, rest)) = &mut retry else { return false };
                    if rest.next().is_none() {
                        return false;
                    }
                    (pattern, name) = (after_star.clone(), rest.clone());
                }
            },
        }
    }
}

#[cfg(test)]
mod tests {
    use super::matches;

    #[test]
    fn wildcards_match_as_in_a_shell() {
        for (pattern, name) in [("*", ""), ("a*", "abc"), ("*c", "abcc"), ("a*b*c", "aXbbYc"), ("?é", "éé")]
        {
            assert!(matches(pattern, name), "{pattern} {name}");
        }
        for (pattern, name) in [("", "a"), ("a", ""), ("a*c", "abcd"), ("?", "ab"), ("*b", "ba")] {
            assert!(!matches(pattern, name), "{pattern} {name}");
        }
    }
}
