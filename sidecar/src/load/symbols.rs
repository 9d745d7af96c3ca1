//! Picks the functions out of the symbol table.

use super::{ElfSymbol, Image, Symbol};
use goblin::elf::section_header::SHN_UNDEF;
use goblin::elf::sym::{STB_LOCAL, STT_FUNC, STT_NOTYPE};

/// Linkers define these at the edges of sections, where no function need start.
const MARKERS: [&str; 6] = ["_ftext", "_etext", "etext", "__etext", "__executable_start", "__ehdr_start"];

/// Assembly often leaves its global functions without a type, so those count too.
pub fn functions(symbols: &[ElfSymbol], image: &Image) -> Vec<Symbol> {
    let is_marker =
        |name: &str| MARKERS.contains(&name) || name.starts_with("__start_") || name.starts_with("__stop_");
    let mut functions: Vec<Symbol> = symbols
        .iter()
        .filter(|symbol| symbol.entry.st_shndx != SHN_UNDEF as usize && !symbol.name.is_empty())
        .filter(|symbol| image.is_code(image.biased(symbol.entry.st_value)))
        .filter(|symbol| match symbol.entry.st_type() {
            STT_NOTYPE => symbol.entry.st_bind() != STB_LOCAL && !is_marker(&symbol.name),
            kind => kind == STT_FUNC,
        })
        .map(|symbol| Symbol {
            address: image.biased(symbol.entry.st_value),
            size: symbol.entry.st_size as u32,
            name: symbol.name.to_string(),
            global: symbol.entry.st_bind() != STB_LOCAL,
        })
        .collect();
    functions.sort_by(|a, b| a.address.cmp(&b.address).then_with(|| obscurity(a).cmp(&obscurity(b))));
    functions
}

/// Orders aliases: `malloc` before `__malloc` before `__libc_malloc`.
fn obscurity(symbol: &Symbol) -> impl Ord {
    let underscores = symbol.name.bytes().take_while(|byte| *byte == b'_').count();
    (underscores, !symbol.global, symbol.name.len(), &symbol.name)
}
