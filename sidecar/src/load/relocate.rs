//! The dynamic section, and the relocations that a static position-independent program applies to itself.

use super::{Address, Elf, Error, Image};
use goblin::elf::dynamic::{DF_1_PIE, DT_FLAGS_1, DT_NEEDED, DT_NULL, DT_PLTGOT, DT_REL, DT_RELSZ};
use goblin::elf::program_header::{PT_DYNAMIC, PT_INTERP};
use goblin::elf::reloc::R_MIPS_REL32;
use rustc_hash::FxHashMap;
use std::ops::Range;

const DT_RELRSZ: u64 = 35;
const DT_RELR: u64 = 36;
const DT_MIPS_LOCAL_GOTNO: u64 = 0x7000_000a;

/// The values of the dynamic section by tag; empty for most static executables.
pub struct Dynamic(FxHashMap<u64, u32>);

impl Dynamic {
    /// Refuses files that need a dynamic linker.
    pub fn of_static_executable(elf: &Elf) -> Result<Dynamic, Error> {
        let bytes = elf.segment(PT_DYNAMIC).map_or(&[][..], |segment| elf.segment_bytes(segment));
        let mut words = elf.words(bytes);
        let entries = std::iter::from_fn(|| Some((u64::from(words.next()?), words.next()?)));
        let dynamic = Dynamic(entries.take_while(|(tag, _)| *tag != DT_NULL).collect());

        let has_interpreter = elf.segment(PT_INTERP).is_some();
        let is_pie = u64::from(dynamic.value(DT_FLAGS_1)) & DF_1_PIE != 0;
        if elf.is_position_independent() && !is_pie && !has_interpreter {
            let remedy = "link its objects into a static executable (-static, not -shared)";
            return Err(Error::Unsupported { what: "a shared library", remedy });
        }
        if has_interpreter || dynamic.0.contains_key(&DT_NEEDED) {
            let remedy = "link it with -static";
            return Err(Error::Unsupported { what: "a dynamically linked executable", remedy });
        }
        Ok(dynamic)
    }

    /// The part of the GOT that holds addresses within the file.
    pub fn local_got(&self, image: &Image) -> Option<Range<Address>> {
        let start = image.biased((*self.0.get(&DT_PLTGOT)?).into());
        let size = self.value(DT_MIPS_LOCAL_GOTNO).checked_mul(4)?;
        Some(start..Address(start.0.checked_add(size)?))
    }

    /// Does to `image` what the C library's start-up code does: symbols play no part in it.
    pub fn relocate(&self, image: &mut Image) -> Result<(), Error> {
        if let Some(got) = self.local_got(image) {
            (got.start.0..got.end.0).step_by(4).try_for_each(|slot| add_bias(image, Address(slot)))?;
        }
        for relocation in self.table(image, DT_REL, DT_RELSZ)?.chunks_exact(2) {
            if relocation[1] == R_MIPS_REL32 {
                add_bias(image, image.biased(relocation[0].into()))?;
            }
        }
        // An even entry is an address, an odd one a bitmap of the 31 words that follow.
        let mut next = Address(0);
        for entry in self.table(image, DT_RELR, DT_RELRSZ)? {
            if entry & 1 == 0 {
                next = image.biased(entry.into());
                add_bias(image, next)?;
                next = next.offset(4);
            } else {
                for word in (0..31).filter(|word| entry >> (word + 1) & 1 != 0) {
                    add_bias(image, next.offset(4 * word))?;
                }
                next = next.offset(4 * 31);
            }
        }
        Ok(())
    }

    fn value(&self, tag: u64) -> u32 {
        self.0.get(&tag).copied().unwrap_or(0)
    }

    fn table(&self, image: &Image, address_tag: u64, size_tag: u64) -> Result<Vec<u32>, Error> {
        let start = image.biased(self.value(address_tag).into());
        let words =
            (0..self.value(size_tag) / 4).map(|index| image.word(Address(start.0.checked_add(4 * index)?)));
        words.collect::<Option<_>>().ok_or_else(|| Error::damaged("its relocations lie outside its segments"))
    }
}

fn add_bias(image: &mut Image, address: Address) -> Result<(), Error> {
    let outside = || Error::Damaged(format!("a relocation at {address} lies outside its segments"));
    let value = image.word(address).ok_or_else(outside)?.wrapping_add(image.load_bias);
    let bytes = if image.big_endian { value.to_be_bytes() } else { value.to_le_bytes() };
    let index = image.segments.partition_point(|segment| segment.start <= address) - 1;
    let segment = &mut image.segments[index];
    segment.bytes[(address.0 - segment.start.0) as usize..][..4].copy_from_slice(&bytes);
    Ok(())
}
