//! Applies the relocations that name symbols, and takes the work that is done off `ld.so`'s lists.

use super::scope::{Binding, Scope};
use super::table::is_undefined;
use crate::load::dynamic::{DT_MIPS_GOTSYM, DT_MIPS_LOCAL_GOTNO, DT_MIPS_SYMTABNO, DT_RELRSZ};
use crate::load::{Address, Elf, Error, Image, relocate};
use goblin::elf::dynamic::{DT_PLTRELSZ, DT_REL, DT_RELCOUNT, DT_RELSZ};
use goblin::elf::reloc::{R_MIPS_COPY, R_MIPS_GLOB_DAT, R_MIPS_JUMP_SLOT, R_MIPS_NONE, R_MIPS_REL32};
use goblin::elf::sym::STT_FUNC;
use std::ops::Range;

/// `ld.so` keeps its resolver in a GOT's first word, and in the second the object, if this bit is set.
const OBJECT_SLOT_MARK: u32 = 1 << 31;

/// What relocating one module showed.
#[derive(Default)]
pub struct Relocated {
    /// The places, other than the primary GOT, that hold addresses.
    pub pointers: Vec<Address>,
    /// The words whose values only `ld.so` will know.
    pub unsettled: Vec<Range<Address>>,
    /// What those may point to, and what is copied into the program.
    pub roots: Vec<Address>,
    /// The relocations for thread-local storage and copies, which are `ld.so`'s in any case.
    left: Vec<u32>,
}

/// Relocates `image`, which holds module `user` alone, and lists its tables of addresses in `image.got`.
pub fn relocate(scope: &Scope, user: usize, image: &mut Image) -> Result<Relocated, Error> {
    let module = &scope.modules[user];
    let (elf, table) = (&module.elf, &module.table);
    let local = relocate::local_got(elf, image).unwrap_or_default();
    let has_object_slot = image.word(local.start.offset(4)).is_some_and(|word| word & OBJECT_SLOT_MARK != 0);
    let mut done = Relocated { pointers: relocate::relocate(elf, image)?, ..Relocated::default() };
    done.unsettled.push(local.start..local.start.offset(if has_object_slot { 8 } else { 4 }));

    let resolve = |done: &mut Relocated, place: Address, index: usize, is_call: bool| {
        Ok::<_, Error>(match scope.bind(user, index, is_call)? {
            Binding::Certain(address) => address.0,
            Binding::Open(definitions) => {
                done.unsettled.push(place..place.offset(4));
                done.roots.extend(definitions);
                0
            }
        })
    };
    let mut slot = local.end;
    for (index, symbol) in table.symbols.iter().enumerate().skip(module.first_in_got()) {
        // A function that has a stub for lazy binding is only ever called.
        let entry = &symbol.entry;
        let has_stub =
            is_undefined(entry) && entry.st_type() == STT_FUNC && entry.st_value != 0 && entry.st_other == 0;
        let value = resolve(&mut done, slot, index, has_stub)?;
        image.set(slot, value)?;
        slot = slot.offset(4);
    }
    image.got.push(local.start..slot);

    for relocation in module.relocations()? {
        let (place, index) = (image.biased(relocation[0].into()), relocation[1] as usize >> 8);
        match relocation[1] & 0xff {
            R_MIPS_NONE => {}
            R_MIPS_REL32 if index == 0 => {}
            R_MIPS_REL32 => {
                let value = resolve(&mut done, place, index, false)?;
                image.add(place, value)?;
                done.pointers.push(place);
            }
            kind @ (R_MIPS_JUMP_SLOT | R_MIPS_GLOB_DAT) => {
                let value = resolve(&mut done, place, index, kind == R_MIPS_JUMP_SLOT)?;
                image.set(place, value)?;
                image.got.push(place..place.offset(4));
            }
            kind => {
                if let Some(symbol) = table.symbols.get(index).filter(|_| kind == R_MIPS_COPY) {
                    let source = scope.find(&symbol.name, table.version(index), true, 1);
                    let missing = || scope.refuse(&[(module, index)], super::OTHER_LIBRARIES);
                    done.roots.push(source.ok_or_else(missing)?);
                }
                done.unsettled.push(place..place.offset(4));
                done.left.extend(relocation);
            }
        }
    }
    Ok(done)
}

/// The file as `image` has it, with tables that tell `ld.so` to do only what is left.
///
/// That spares a cold JVM most of the linking, and makes the addresses in compiled code true by construction.
pub fn prelink(elf: &Elf, image: &mut Image, done: &Relocated) -> Result<Vec<u8>, Error> {
    let size = 4 * done.left.len() as u32;
    if size > elf.dynamic.value(DT_RELSZ) {
        return Err(Error::damaged("its PLT has relocations of an unknown kind"));
    }
    let table = image.biased(elf.dynamic.value(DT_REL).into());
    (0..).zip(&done.left).try_for_each(|(index, &word)| image.set(table.offset(4 * index), word))?;
    let values = [
        (DT_RELSZ, size),
        (DT_RELCOUNT, 0),
        (DT_RELRSZ, 0),
        (DT_PLTRELSZ, 0),
        (DT_MIPS_LOCAL_GOTNO, 0),
        (DT_MIPS_GOTSYM, elf.dynamic.value(DT_MIPS_SYMTABNO)),
    ];
    for (tag, value) in values {
        elf.dynamic.place(tag).map_or(Ok(()), |place| image.set(image.biased(place), value))?;
    }
    Ok(elf.loadable_part_with(|load| image.bytes_at(image.biased(load.p_vaddr)).map(|found| found.0)))
}
