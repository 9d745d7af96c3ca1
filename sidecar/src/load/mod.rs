//! Reads an ELF file and its libraries into an [`Image`], or says why they cannot be run.

mod abi;
mod debug;
mod dynamic;
mod elf;
mod error;
mod foreign;
mod image;
mod input;
mod layout;
mod link;
mod relocate;
mod search;
mod segments;
mod symbols;
mod unwind;

pub use abi::Abi;
pub use debug::{DebugSections, Reader};
pub use dynamic::Linkage;
pub use elf::{Elf, ElfSymbol};
pub use error::Error;
pub use image::*;
pub use input::File;
pub use link::{Definition, Import, Linked, Mapping, Part, alone, link};
pub use search::{Inputs, Object, Role, Search};

/// The largest input, debug information included.
pub const MAX_FILE_BYTES: u64 = 1 << 30;
/// The most machine code in one program.
pub const MAX_CODE_BYTES: u32 = 64 << 20;

/// Loads a file that has no path, with the libraries of an installed toolchain.
pub fn load(bytes: &[u8]) -> Result<Image, Error> {
    Ok(link(&Inputs::of(bytes)?)?.image)
}

/// Finds the code, data and tables of one file, which `image` holds relocated.
/// `symbols` are the file's own, or those of its debug file.
fn describe(elf: &Elf, symbols: &[ElfSymbol], image: &mut Image) {
    image.nan2008 = elf.abi.nan2008;
    image.code = layout::code(elf, image);
    image.gp = layout::gp(elf, symbols, image);
    image.got.extend(layout::got(elf, image));
    image.got = layout::merged(std::mem::take(&mut image.got).into_iter());
    image.relro = layout::relro(elf, image);
    image.symbols = symbols::functions(symbols, image);
    let unwind = unwind::Tables::read(elf, image);
    image.data = layout::data(elf, image, unwind.eh_frame);
    image.function_starts = unwind.function_starts;
    image.landing_pads = unwind.landing_pads;
    image.catches = unwind.catches;
}
