//! Reads an ELF file into an [`Image`], or says why it cannot be run.

mod abi;
mod debug;
mod elf;
mod error;
mod foreign;
mod image;
mod input;
mod layout;
mod relocate;
mod segments;
mod symbols;
mod unwind;

pub use abi::Abi;
pub use debug::{DebugSections, Reader};
pub use elf::{Elf, ElfSymbol};
pub use error::Error;
pub use image::*;
pub use input::read;

/// The largest input, debug information included.
pub const MAX_FILE_BYTES: u64 = 1 << 30;
/// The most machine code in one program.
pub const MAX_CODE_BYTES: u32 = 64 << 20;

/// Loads a static MIPS executable.
pub fn load(bytes: &[u8]) -> Result<Image, Error> {
    image(&Elf::parse(bytes)?)
}

/// Lays out a parsed file as Linux and the program's start-up code would.
pub fn image(elf: &Elf) -> Result<Image, Error> {
    let dynamic = relocate::Dynamic::of_static_executable(elf)?;
    let mut image = segments::map(elf)?;
    image.nan2008 = elf.abi.nan2008;
    if elf.is_position_independent() {
        dynamic.relocate(&mut image)?;
    }
    let symbols = elf.symbols()?;
    image.code = layout::code(elf, &image)?;
    image.gp = layout::gp(elf, &symbols, &image);
    image.got = layout::got(elf, &dynamic, &image);
    image.relro = layout::relro(elf, &image);
    image.symbols = symbols::functions(&symbols, &image);
    let unwind = unwind::Tables::read(elf, &image);
    image.data = layout::data(elf, &image, unwind.eh_frame);
    image.function_starts = unwind.function_starts;
    image.landing_pads = unwind.landing_pads;
    image.catches = unwind.catches;
    Ok(image)
}
