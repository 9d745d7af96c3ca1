//! A file's dynamic symbols and their versions, and the rules by which a reference matches one.

use crate::load::dynamic::DT_MIPS_SYMTABNO;
use crate::load::elf::SYMBOL_BYTES;
use crate::load::{Elf, ElfSymbol, Error};
use gimli::Endianity;
use goblin::elf::dynamic::{DT_SYMTAB, DT_VERDEF, DT_VERNEED, DT_VERSYM};
use goblin::elf::section_header::SHN_UNDEF;
use goblin::elf::sym::{STB_LOCAL, STT_FILE, STT_SECTION, STV_HIDDEN, STV_INTERNAL, Sym};
use goblin::elf::symver::{VER_FLG_BASE, VER_FLG_WEAK, VERSYM_HIDDEN, VERSYM_VERSION};
use rustc_hash::FxHashMap;
use std::borrow::Cow;

/// An undefined function whose value, an entry in the executable's PLT, is its address everywhere.
const STO_MIPS_PLT: u8 = 0x8;
/// The index of a file's first and oldest version.
const OLDEST: u16 = 2;

/// Which of a name's definitions a reference means.
#[derive(Clone, Copy)]
pub enum Version<'a> {
    Named(&'a str),
    /// The reference was linked before the library had versions.
    Oldest,
    /// What `dlsym` and a new link would take.
    Default,
}

pub struct SymbolTable<'a> {
    pub symbols: Vec<ElfSymbol<'a>>,
    /// For each symbol, or empty.
    version_indices: Vec<u16>,
    versions: FxHashMap<u16, String>,
    /// What a reference without a version gets.
    unnamed: Version<'static>,
    pub defined_versions: Vec<String>,
    /// The library and the version, for each that the file cannot do without.
    pub needed_versions: Vec<(String, String)>,
    by_name: FxHashMap<Cow<'a, str>, Vec<usize>>,
}

impl<'a> SymbolTable<'a> {
    pub fn read(elf: &Elf<'a>) -> Result<SymbolTable<'a>, Error> {
        let count = u64::from(elf.dynamic.value(DT_MIPS_SYMTABNO));
        let entries = elf.mapped(elf.dynamic.value(DT_SYMTAB), count * SYMBOL_BYTES as u64)?;
        let symbols = elf.named_symbols(entries, elf.dynamic_strings()?)?;
        let indices = elf.dynamic.get(DT_VERSYM).map_or(Ok(&[][..]), |start| elf.mapped(start, 2 * count))?;
        let version_indices = indices.chunks_exact(2).map(|index| elf.endian.read_u16(index)).collect();
        let mut by_name = FxHashMap::<_, Vec<_>>::default();
        for (index, symbol) in symbols.iter().enumerate().filter(|(_, symbol)| is_public(&symbol.entry)) {
            by_name.entry(symbol.name.clone()).or_default().push(index);
        }
        let (versions, defined_versions, needed_versions) = Default::default();
        let unnamed = Version::Oldest;
        let mut table = SymbolTable {
            symbols,
            version_indices,
            versions,
            unnamed,
            defined_versions,
            needed_versions,
            by_name,
        };
        table.read_versions(elf)?;
        Ok(table)
    }

    /// The records are those of the Linux Standard Base's chapter on symbol versioning.
    fn read_versions(&mut self, elf: &Elf) -> Result<(), Error> {
        let half =
            |at: u32, offset| Ok::<_, Error>(elf.endian.read_u16(elf.mapped(at.wrapping_add(offset), 2)?));
        let word =
            |at: u32, offset| Ok::<_, Error>(elf.endian.read_u32(elf.mapped(at.wrapping_add(offset), 4)?));
        let mut budget = VERSYM_VERSION;
        let mut chain = |mut next: Option<u32>, link: u32| {
            let mut records = Vec::new();
            while let Some(at) = next {
                budget = budget.checked_sub(1).ok_or_else(|| Error::damaged("it has too many versions"))?;
                records.push(at);
                next = Some(word(at, link)?).filter(|step| *step != 0).map(|step| at.wrapping_add(step));
            }
            Ok::<_, Error>(records)
        };
        for definition in chain(elf.dynamic.get(DT_VERDEF), 16)? {
            let name = elf.dynamic_text(word(definition, word(definition, 12)?)?)?;
            if half(definition, 2)? & VER_FLG_BASE == 0 {
                self.versions.insert(half(definition, 4)? & VERSYM_VERSION, name.clone());
            }
            self.defined_versions.push(name);
        }
        for library in chain(elf.dynamic.get(DT_VERNEED), 12)? {
            for need in chain(Some(library.wrapping_add(word(library, 8)?)), 12)? {
                let name = elf.dynamic_text(word(need, 8)?)?;
                self.versions.insert(half(need, 6)? & VERSYM_VERSION, name.clone());
                if half(need, 4)? & VER_FLG_WEAK == 0 {
                    self.needed_versions.push((elf.dynamic_text(word(library, 4)?)?, name));
                }
            }
        }
        Ok(())
    }

    /// Makes every reference take the default version.
    pub fn ignore_versions(&mut self) {
        (self.versions, self.needed_versions, self.unnamed) =
            (FxHashMap::default(), Vec::new(), Version::Default);
    }

    /// The version that a reference to the symbol at `index` asks for.
    pub fn version(&self, index: usize) -> Version<'_> {
        let name = self.version_indices.get(index).and_then(|at| self.versions.get(&(at & VERSYM_VERSION)));
        name.map_or(self.unnamed, |name| Version::Named(name))
    }

    /// The definition that a reference gets from this file. A call passes over entries in a PLT.
    pub fn find(&self, name: &str, wanted: Version, is_call: bool) -> Option<&Sym> {
        let is_defined = |&&index: &&usize| {
            let entry = &self.symbols[index].entry;
            !is_undefined(entry) || !is_call && entry.st_other & STO_MIPS_PLT != 0 && entry.st_value != 0
        };
        let candidates = || self.by_name.get(name).into_iter().flatten().filter(is_defined).copied();
        let number = |index: usize| self.version_indices.get(index).copied().unwrap_or(0);
        let is_default = |&index: &usize| number(index) & VERSYM_HIDDEN == 0;
        let found = match wanted {
            Version::Named(wanted) => candidates().find(|index| match self.version(*index) {
                Version::Named(version) => version == wanted,
                _ => is_default(index),
            }),
            Version::Oldest => (candidates().find(|&index| number(index) & VERSYM_VERSION <= OLDEST))
                .or_else(|| candidates().find(is_default)),
            Version::Default => candidates().find(is_default),
        };
        found.map(|index| &self.symbols[index].entry)
    }

    pub fn defines(&self, name: &str) -> bool {
        self.find(name, Version::Default, true).is_some()
    }

    pub fn imports(&self, name: &str) -> bool {
        self.by_name.get(name).into_iter().flatten().any(|&index| is_undefined(&self.symbols[index].entry))
    }

    /// What other files can use, in every version.
    pub fn definitions(&self) -> impl Iterator<Item = &ElfSymbol<'a>> {
        self.symbols.iter().filter(|symbol| is_public(&symbol.entry) && !is_undefined(&symbol.entry))
    }
}

pub fn is_undefined(entry: &Sym) -> bool {
    entry.st_shndx == SHN_UNDEF as usize
}

fn is_public(entry: &Sym) -> bool {
    entry.st_bind() != STB_LOCAL
        && !matches!(entry.st_visibility(), STV_HIDDEN | STV_INTERNAL)
        && !matches!(entry.st_type(), STT_SECTION | STT_FILE)
}
