//! Says where a dynamic program's code can be entered from, so that the rest of its libraries is left out.

use super::START_MAIN;
use super::scope::{Module, Scope};
use super::table::Version;
use crate::load::{Address, Image, layout};
use goblin::elf::dynamic::*;
use goblin::elf::sym::{STT_OBJECT, STT_TLS};
use rustc_hash::FxHashSet;
use std::collections::BTreeSet;
use std::ops::Range;

/// What glibc's `ld.so` looks up for itself.
const USED_BY_LINKER: [&str; 6] =
    ["malloc", "calloc", "realloc", "free", "pthread_mutex_lock", "pthread_mutex_unlock"];
/// What glibc looks up in `libgcc_s`.
const USED_BY_LIBC: [&str; 6] = [
    "_Unwind_Backtrace",
    "_Unwind_ForcedUnwind",
    "_Unwind_GetCFA",
    "_Unwind_GetIP",
    "_Unwind_Resume",
    "__gcc_personality_v0",
];

/// The functions and data that are found by name.
pub fn looked_up(scope: &Scope) -> Vec<Address> {
    let searches = |module: &&Module| module.table.imports("dlsym") || module.table.imports("dlvsym");
    // A name that `dlsym` is given is most often a literal.
    let constants = scope.modules.iter().filter(searches).filter_map(|module| module.elf.section(".rodata"));
    let mut names: FxHashSet<&[u8]> = constants.flat_map(|bytes| bytes.split(|byte| *byte == 0)).collect();
    names.extend(USED_BY_LIBC.map(str::as_bytes));

    let mut roots = Vec::new();
    for (index, module) in scope.modules.iter().enumerate() {
        // A program's own symbols are there for whatever it opens.
        let whole = module.object.is_searched || index == 0 && module.table.imports("dlopen");
        let wanted =
            module.table.definitions().filter(|symbol| whole || names.contains(symbol.name.as_bytes()));
        roots.extend(wanted.filter(|it| it.entry.st_type() != STT_TLS).map(|it| module.address(&it.entry)));
    }
    if scope.find(START_MAIN, Version::Default, true, 0).is_some() {
        roots.extend(USED_BY_LINKER.iter().filter_map(|name| scope.find(name, Version::Oldest, false, 0)));
    }
    roots
}

/// Whether this is glibc, and the program leaves `__fpu_control` alone. Its few short constructors are then
/// left to the interpreter: one could set the rounding mode, which would slow down all arithmetic.
pub fn has_idle_constructors(scope: &Scope, module: &Module) -> bool {
    const FPU_CONTROL: &str = "__fpu_control";
    let own = module.table.find(FPU_CONTROL, Version::Default, true).map(|entry| module.address(entry));
    module.table.defines(START_MAIN)
        && own.is_some()
        && own == scope.find(FPU_CONTROL, Version::Default, true, 0)
}

/// A module's constructors and destructors.
pub fn initialisers(module: &Module, image: &Image) -> Vec<Address> {
    let dynamic = &module.elf.dynamic;
    let biased = |tag| dynamic.get(tag).map(|address| image.biased(address.into()));
    let mut roots: Vec<Address> = [DT_INIT, DT_FINI].into_iter().filter_map(biased).collect();
    for (array, size) in [
        (DT_PREINIT_ARRAY, DT_PREINIT_ARRAYSZ),
        (DT_INIT_ARRAY, DT_INIT_ARRAYSZ),
        (DT_FINI_ARRAY, DT_FINI_ARRAYSZ),
    ] {
        let words = (0..dynamic.value(size) / 4)
            .map_while(|index| image.word(biased(array)?.offset(4 * index as i32)));
        roots.extend(words.map(Address));
    }
    roots
}

/// Divides a library's exported variables and constant tables into pieces that count only once
/// something points into them. Between the symbols, the bounds of objects are unknown, so a gap is one piece.
pub fn optional_data(module: &Module, image: &Image) -> Vec<Range<Address>> {
    let variables = module.table.definitions().filter(|symbol| symbol.entry.st_type() == STT_OBJECT);
    let extent =
        |entry: &goblin::elf::Sym| module.address(entry)..module.address(entry).offset(entry.st_size as i32);
    let variables = layout::merged(variables.map(|symbol| extent(&symbol.entry)));
    let sections =
        [".data.rel.ro", "__libc_subfreeres"].map(|name| layout::section(&module.elf, image, name));
    let gaps = layout::without(&layout::merged(sections.into_iter().flatten()), &variables);
    // The C library has hundreds of tables in one gap, and little that is hot depends on any.
    let cuts =
        if module.table.defines(START_MAIN) { addresses_in_code(module, image) } else { BTreeSet::new() };
    let pieces = gaps.into_iter().flat_map(|gap| {
        let starts = || cuts.range(gap.clone()).copied();
        let bounds = [gap.start].into_iter().chain(starts()).zip(starts().chain([gap.end]));
        bounds.map(|(start, end)| start..end).collect::<Vec<_>>()
    });
    layout::merged(variables.into_iter().chain(pieces))
}

/// The addresses that position-independent code makes from a page in the GOT and an offset.
fn addresses_in_code(module: &Module, image: &Image) -> BTreeSet<Address> {
    const LW: u32 = 0x23;
    const ADDIU: u32 = 0x09;
    const GP: usize = 28;
    let (mut pages, mut found) = ([None; 32], BTreeSet::new());
    for word in module.elf.words(module.elf.section(".text").unwrap_or_default()) {
        let (from, to, offset) =
            ((word >> 21 & 31) as usize, (word >> 16 & 31) as usize, (word as i16).into());
        match word >> 26 {
            LW => pages[to] = image.gp.filter(|_| from == GP).and_then(|gp| image.word(gp.offset(offset))),
            ADDIU => {
                found.extend(
                    pages[from].filter(|page| page & 0xffff == 0).map(|page| Address(page).offset(offset)),
                );
                pages[to] = None;
            }
            _ => {}
        }
    }
    found
}
