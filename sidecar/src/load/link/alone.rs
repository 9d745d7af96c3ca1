//! One file that a running guest has executed or mapped. No other file is read for it, since the guest
//! must not steer a search of the host.

use super::scope::Module;
use super::table::is_undefined;
use super::{keep_pointers, link, reach};
use crate::load::{Address, Error, File, Image, Inputs, Linkage, Object, Role};
use crate::load::{describe, layout, relocate, segments};
use goblin::elf::dynamic::{DF_TEXTREL, DT_FLAGS, DT_TEXTREL};
use goblin::elf::sym::{STT_FUNC, Sym};

/// The words that `ld.so` keeps for itself at the start of a GOT.
const RESERVED_GOT_BYTES: i32 = 8;
const STUB_BYTES: i32 = 16;

/// Where a dynamic linker has put a position-independent file.
#[derive(Clone, Copy, Debug)]
pub struct Mapping {
    pub bias: u32,
    /// The first address of the process's memory.
    pub base: Address,
}

/// A static executable, or with a mapping, a file whose symbols are all left to the dynamic linker.
pub fn alone(file: File, mapping: Option<Mapping>) -> Result<Image, Error> {
    let object = Object::new(file, Role::Program);
    if let Some(mapping) = mapping {
        return mapped(Module { bias: mapping.bias, ..Module::new(&object)? }, mapping.base);
    }
    if object.read(|elf| Ok(elf.linkage()))? != Linkage::Static {
        return Err(Error::Unsupported {
            what: "a dynamic file with no linker",
            remedy: "link it with -static",
        });
    }
    Ok(link(&Inputs { objects: vec![object], subject: 0, debug_files: Vec::new() })?.image)
}

fn mapped(module: Module, base: Address) -> Result<Image, Error> {
    let (elf, symbols) = (&module.elf, &module.table.symbols);
    let relocates_text =
        elf.dynamic.get(DT_TEXTREL).is_some() || u64::from(elf.dynamic.value(DT_FLAGS)) & DF_TEXTREL != 0;
    if !elf.is_position_independent() || relocates_text {
        return Err(Error::Unsupported {
            what: "a library whose code must be relocated",
            remedy: "build it with -fPIC",
        });
    }
    let mut image = segments::map_with_bias(elf, module.bias)?;
    let pointers = relocate::relocate(elf, &mut image)?;
    let full = elf.symbols()?;
    describe(elf, if full.is_empty() { symbols } else { &full }, &mut image);
    keep_pointers(&mut image, pointers);
    let local = relocate::local_got(elf, &image).map(|got| got.start.offset(RESERVED_GOT_BYTES)..got.end);
    image.got = layout::merged(local.into_iter());

    let functions = symbols.iter().map(|symbol| &symbol.entry).filter(|entry| entry.st_type() == STT_FUNC);
    let (imported, exported): (Vec<&Sym>, Vec<_>) = functions.partition(|entry| is_undefined(entry));
    // A stub for lazy binding passes the linker a register that no call does.
    let stubs = imported.into_iter().filter(|entry| entry.st_value != 0).map(|entry| module.address(entry));
    image.code =
        layout::without(&image.code, &layout::merged(stubs.map(|stub| stub..stub.offset(STUB_BYTES))));
    image.roots = reach::initialisers(&module, &image);
    image.roots.extend(exported.into_iter().map(|entry| module.address(entry)));

    // Any exception may pass through, even if the file catches none.
    image.catches = true;
    (image.base, image.is_part_of_process) = (base, true);
    if !image.is_code(image.entry) {
        image.entry = image.roots.iter().copied().find(|&root| image.is_code(root)).unwrap_or_default();
    }
    layout::check_code(&image)?;
    Ok(image)
}
