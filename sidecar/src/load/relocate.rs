//! The relocations in which symbols play no part.

use super::dynamic::{DT_MIPS_LOCAL_GOTNO, DT_RELR, DT_RELRSZ};
use super::{Address, Elf, Error, Image};
use goblin::elf::dynamic::{DT_PLTGOT, DT_REL, DT_RELSZ};
use goblin::elf::reloc::R_MIPS_REL32;
use std::ops::Range;

/// The part of the GOT that holds addresses within the file.
pub fn local_got(elf: &Elf, image: &Image) -> Option<Range<Address>> {
    let start = image.biased(elf.dynamic.get(DT_PLTGOT)?.into());
    let size = elf.dynamic.value(DT_MIPS_LOCAL_GOTNO).checked_mul(4)?;
    Some(start..Address(start.0.checked_add(size)?))
}

/// Adds the load bias wherever the file points into itself. Returns those places, less the local GOT.
pub fn relocate(elf: &Elf, image: &mut Image) -> Result<Vec<Address>, Error> {
    if let Some(got) = local_got(elf, image) {
        (got.start.0..got.end.0).step_by(4).try_for_each(|slot| image.add(Address(slot), image.load_bias))?;
    }
    let table = elf.dynamic_table(DT_REL, DT_RELSZ)?;
    let relative = table.chunks_exact(2).filter(|relocation| relocation[1] == R_MIPS_REL32);
    let mut places: Vec<Address> = relative.map(|relocation| image.biased(relocation[0].into())).collect();
    // An even entry is an address, an odd one a bitmap of the 31 words that follow.
    let mut next = Address(0);
    for entry in elf.dynamic_table(DT_RELR, DT_RELRSZ)? {
        if entry & 1 == 0 {
            next = image.biased(entry.into());
            places.push(next);
            next = next.offset(4);
        } else {
            let words = (0..31).filter(|word| entry >> (word + 1) & 1 != 0);
            places.extend(words.map(|word| next.offset(4 * word)));
            next = next.offset(4 * 31);
        }
    }
    places.iter().try_for_each(|&place| image.add(place, image.load_bias))?;
    Ok(places)
}

impl Image {
    pub(super) fn add(&mut self, address: Address, addend: u32) -> Result<(), Error> {
        self.set(address, self.word(address).unwrap_or(0).wrapping_add(addend))
    }

    pub(super) fn set(&mut self, address: Address, value: u32) -> Result<(), Error> {
        if self.word(address).is_none() {
            return Err(Error::Damaged(format!("a relocation at {address} lies outside its segments")));
        }
        let bytes = if self.big_endian { value.to_be_bytes() } else { value.to_le_bytes() };
        let index = self.segments.partition_point(|segment| segment.start <= address) - 1;
        let segment = &mut self.segments[index];
        segment.bytes[(address.0 - segment.start.0) as usize..][..4].copy_from_slice(&bytes);
        Ok(())
    }
}
