//! Places the loadable segments in guest memory.

use super::{Address, Elf, Error, Image, Segment};
use gimli::Endianity;

const PAGE_BYTES: u32 = 4096;
/// Where a position-independent file goes. Addresses below it are taken for null pointers.
const PIE_BASE: u32 = 0x1_0000;
/// o32 programs own the lower half of the address space.
const ADDRESS_LIMIT: u64 = 1 << 31;

/// An image with only its segments and entry point.
pub fn map(elf: &Elf) -> Result<Image, Error> {
    let mut loads: Vec<_> = elf.loads().collect();
    loads.sort_by_key(|load| load.p_vaddr);
    let lowest = loads.first().ok_or_else(|| Error::damaged("it has no loadable segment"))?.p_vaddr as u32;
    let lowest_page = lowest / PAGE_BYTES * PAGE_BYTES;
    let load_bias = if elf.is_position_independent() { PIE_BASE.saturating_sub(lowest_page) } else { 0 };
    if lowest_page + load_bias == 0 {
        let what = "a program linked at address zero";
        return Err(Error::Unsupported { what, remedy: "link it for Linux, without a linker script" });
    }
    if loads.iter().map(|load| load.p_filesz).sum::<u64>() > 2 * elf.bytes.len() as u64 {
        return Err(Error::damaged("its segments overlap in the file"));
    }

    let mut segments = Vec::new();
    let mut end = 0;
    for load in loads {
        let start = load.p_vaddr + u64::from(load_bias);
        if start < end {
            return Err(Error::damaged("its segments overlap in memory"));
        }
        if load.p_filesz > load.p_memsz {
            return Err(Error::damaged("a segment is larger in the file than in memory"));
        }
        end = start + load.p_memsz;
        if end >= ADDRESS_LIMIT {
            return Err(Error::TooLarge {
                what: "the program's highest address",
                limit: ADDRESS_LIMIT,
                remedy: "shrink its static arrays, and link it for Linux without a linker script",
            });
        }
        segments.push(Segment {
            start: Address(start as u32),
            size: load.p_memsz as u32,
            bytes: elf.segment_bytes(load).to_vec(),
            writable: load.is_write(),
        });
    }
    Ok(Image {
        big_endian: elf.endian.is_big_endian(),
        entry: Address((elf.header.e_entry as u32).wrapping_add(load_bias)),
        load_bias,
        base: Address(lowest_page + load_bias),
        segments,
        ..Image::default()
    })
}

impl Image {
    /// Where an address that the file states ends up.
    pub fn biased(&self, address: u64) -> Address {
        Address((address as u32).wrapping_add(self.load_bias))
    }
}
