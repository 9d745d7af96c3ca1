//! Says which definition each reference gets, as `ld.so` would.

use super::START_MAIN;
use super::table::{SymbolTable, Version, is_undefined};
use crate::load::dynamic::DT_MIPS_GOTSYM;
use crate::load::{Address, Elf, Error, Object, Role};
use goblin::elf::dynamic::{DF_SYMBOLIC, DT_FLAGS, DT_JMPREL, DT_PLTRELSZ, DT_REL, DT_RELSZ, DT_SYMBOLIC};
use goblin::elf::section_header::SHN_ABS;
use goblin::elf::sym::{STB_LOCAL, STB_WEAK, STV_DEFAULT, Sym};
use rustc_hash::FxHashSet;

/// An object, parsed and placed.
pub struct Module<'a> {
    pub object: &'a Object,
    pub elf: Elf<'a>,
    pub table: SymbolTable<'a>,
    pub bias: u32,
}

impl<'a> Module<'a> {
    pub fn new(object: &'a Object) -> Result<Module<'a>, Error> {
        object.read(|elf| Ok(Module { object, table: SymbolTable::read(&elf)?, elf, bias: 0 }))
    }

    pub fn address(&self, entry: &Sym) -> Address {
        let bias = if entry.st_shndx == SHN_ABS as usize { 0 } else { self.bias };
        Address((entry.st_value as u32).wrapping_add(bias))
    }

    pub fn is_late(&self) -> bool {
        self.object.role == Role::Opened
    }

    /// The symbols from this index on have a word each at the end of the GOT.
    pub fn first_in_got(&self) -> usize {
        self.elf.dynamic.get(DT_MIPS_GOTSYM).map_or(usize::MAX, |first| first as usize)
    }

    /// Each is a place, and a word with a symbol's index above the kind.
    pub fn relocations(&self) -> Result<Vec<[u32; 2]>, Error> {
        let tables =
            [self.elf.dynamic_table(DT_REL, DT_RELSZ)?, self.elf.dynamic_table(DT_JMPREL, DT_PLTRELSZ)?];
        Ok(tables.iter().flat_map(|table| table.as_chunks().0).copied().collect())
    }

    fn is_symbolic(&self) -> bool {
        let dynamic = &self.elf.dynamic;
        dynamic.get(DT_SYMBOLIC).is_some() || u64::from(dynamic.value(DT_FLAGS)) & DF_SYMBOLIC != 0
    }
}

/// What a reference comes to.
pub enum Binding {
    /// Zero for a weak reference that nothing defines.
    Certain(Address),
    /// It depends on what the program opens, and how. These are the definitions that are known.
    Open(Vec<Address>),
}

/// The program and its libraries, in the order of [`crate::load::Inputs::objects`].
pub struct Scope<'a> {
    pub modules: Vec<Module<'a>>,
}

impl<'a> Scope<'a> {
    pub fn new(objects: &'a [Object]) -> Result<Scope<'a>, Error> {
        let mut scope = Scope { modules: objects.iter().map(Module::new).collect::<Result<_, _>>()? };
        let is_musl =
            |module: &Module| module.object.role == Role::Linker && module.table.defines(START_MAIN);
        if scope.modules.iter().any(is_musl) {
            scope.modules.iter_mut().for_each(|module| module.table.ignore_versions());
        }
        scope.check_versions()?;
        Ok(scope)
    }

    pub fn at_start(&self) -> impl Iterator<Item = &Module<'a>> {
        self.modules.iter().filter(|module| !module.is_late())
    }

    /// The first definition among the objects that are loaded at start-up, after the first `skipped`.
    pub fn find(&self, name: &str, version: Version, is_call: bool, skipped: usize) -> Option<Address> {
        let mut modules = self.at_start().skip(skipped);
        modules.find_map(|module| Some(module.address(module.table.find(name, version, is_call)?)))
    }

    /// Resolves the symbol at `index` in the table of module `user`.
    pub fn bind(&self, user: usize, index: usize, is_call: bool) -> Result<Binding, Error> {
        let module = &self.modules[user];
        let symbol = module.table.symbols.get(index);
        let symbol = symbol.ok_or_else(|| Error::damaged("a relocation names a symbol that is not there"))?;
        let (entry, version) = (&symbol.entry, module.table.version(index));
        let stays_home =
            entry.st_bind() == STB_LOCAL || entry.st_visibility() != STV_DEFAULT || module.is_symbolic();
        if stays_home && !is_undefined(entry) {
            return Ok(Binding::Certain(module.address(entry)));
        } else if !module.is_late() {
            return Ok(Binding::Certain(self.find(&symbol.name, version, is_call, 0).unwrap_or_default()));
        }
        let definitions = self.modules.iter().enumerate().filter_map(|(owner, module)| {
            Some((owner, module.address(module.table.find(&symbol.name, version, is_call)?)))
        });
        Ok(match definitions.collect::<Vec<_>>()[..] {
            [(owner, address)] if !self.modules[owner].is_late() || self.brings(user, owner) => {
                Binding::Certain(address)
            }
            ref definitions => Binding::Open(definitions.iter().map(|definition| definition.1).collect()),
        })
    }

    /// Whether opening `user` surely opens the jar's copy of `other`. A path or a `DT_RPATH` may find another.
    fn brings(&self, user: usize, other: usize) -> bool {
        let (mut reached, mut next) = (vec![user], 0);
        while let Some(&index) = reached.get(next).filter(|_| !reached.contains(&other)) {
            let needs = self.modules[index].object.needs.iter().filter(|need| !reached.contains(need));
            reached.extend(needs.collect::<Vec<_>>());
            next += 1;
        }
        let Object { inherited_folders, names, .. } = self.modules[other].object;
        let is_found_by_name = inherited_folders.is_empty() && !names.iter().any(|name| name.contains('/'));
        user == other || reached.contains(&other) && is_found_by_name
    }

    /// The strong references of start-up objects that nothing defines, each as a module and an index.
    pub fn unresolved(&self) -> Result<Vec<(&Module<'a>, usize)>, Error> {
        let mut missing = Vec::new();
        for module in self.at_start() {
            // The table also lists symbols that only the static linker used, such as `__gnu_local_gp`.
            let relocations = module.relocations().map_err(module.object.blame())?;
            let relocated: FxHashSet<usize> =
                relocations.iter().map(|relocation| relocation[1] as usize >> 8).collect();
            for (index, symbol) in module.table.symbols.iter().enumerate() {
                if is_undefined(&symbol.entry)
                    && (index >= module.first_in_got() || relocated.contains(&index))
                    && !matches!(symbol.entry.st_bind(), STB_LOCAL | STB_WEAK)
                    && self.find(&symbol.name, module.table.version(index), true, 0).is_none()
                {
                    missing.push((module, index));
                }
            }
        }
        Ok(missing)
    }

    /// The error for references that nothing defines.
    pub fn refuse(&self, missing: &[(&Module, usize)], remedy: &'static str) -> Error {
        let describe = |&(module, index): &(&Module, usize)| {
            let name = module.table.symbols[index].name.escape_debug();
            let version = match module.table.version(index) {
                Version::Named(version) => format!("@{}", version.escape_debug()),
                _ => String::new(),
            };
            format!("`{name}{version}`, which {} needs", module.object.file.name())
        };
        let read = self
            .at_start()
            .map(|module| &module.object.file.path)
            .filter(|path| !path.as_os_str().is_empty());
        let places = read.map(|path| path.display().to_string()).collect();
        Error::Undefined { symbols: missing.iter().map(describe).collect(), places, remedy }
    }

    /// Refuses a library that is older than the one that its user was linked with.
    fn check_versions(&self) -> Result<(), Error> {
        for module in &self.modules {
            for (name, version) in &module.table.needed_versions {
                let library = self.modules.iter().find(|other| other.object.names.contains(name));
                if let Some(library) = library
                    && !library.table.defined_versions.is_empty()
                    && !library.table.defined_versions.contains(version)
                {
                    let (needer, library) = (module.object.file.name(), library.object.file.path.clone());
                    return Err(Error::NoVersion { version: version.clone(), needer, library });
                }
            }
        }
        Ok(())
    }
}
