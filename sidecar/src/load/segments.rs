//! Places the loadable segments in guest memory.

use super::{Address, Elf, Error, Image, Segment};
use gimli::Endianity;

const PAGE_BYTES: u32 = 4096;
/// Where a position-independent file goes. Addresses below it are taken for null pointers.
const PIE_BASE: u32 = 0x1_0000;
/// o32 programs own the lower half of the address space.
const ADDRESS_LIMIT: u64 = 1 << 31;

/// The alignment that a file's first page needs.
pub fn alignment(elf: &Elf) -> u32 {
    let stated = elf.loads().map(|load| load.p_align as u32).filter(|alignment| alignment.is_power_of_two());
    stated.fold(PAGE_BYTES, u32::max)
}

/// An image with only its segments and entry point. A library goes at or above the address `from`.
pub fn map(elf: &Elf, from: Option<u64>) -> Result<Image, Error> {
    let mut loads: Vec<_> = elf.loads().collect();
    loads.sort_by_key(|load| load.p_vaddr);
    let lowest = loads.first().ok_or_else(|| Error::damaged("it has no loadable segment"))?.p_vaddr as u32;
    let lowest_page = lowest / PAGE_BYTES * PAGE_BYTES;
    let base = match from {
        Some(from) => from.next_multiple_of(alignment(elf).into()).min(ADDRESS_LIMIT) as u32,
        None if elf.is_position_independent() => lowest_page.max(PIE_BASE),
        None => lowest_page,
    };
    let load_bias = base.wrapping_sub(lowest_page);
    if base == 0 {
        let what = "a program linked at address zero";
        return Err(Error::Unsupported { what, remedy: "link it for Linux, without a linker script" });
    }
    if loads.iter().map(|load| load.p_filesz).sum::<u64>() > 2 * elf.bytes.len() as u64 {
        return Err(Error::damaged("its segments overlap in the file"));
    }

    let mut segments = Vec::new();
    let mut end = 0;
    for load in loads {
        let start = load.p_vaddr - u64::from(lowest_page) + u64::from(base);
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
        base: Address(base),
        segments,
        ..Image::default()
    })
}

/// Like [`map`], for a position-independent file that a dynamic linker has placed.
pub fn map_with_bias(elf: &Elf, bias: u32) -> Result<Image, Error> {
    let mut image = map(elf, None)?;
    let shift = bias.wrapping_sub(image.load_bias) as i32;
    (image.load_bias, image.base, image.entry) = (bias, image.base.offset(shift), image.entry.offset(shift));
    for segment in &mut image.segments {
        segment.start = segment.start.offset(shift);
        if segment.start < image.base || u64::from(segment.start.0) + u64::from(segment.size) >= ADDRESS_LIMIT
        {
            return Err(Error::damaged("it does not fit where it was mapped"));
        }
    }
    Ok(image)
}

impl Image {
    /// Where an address that the file states ends up.
    pub fn biased(&self, address: u64) -> Address {
        Address((address as u32).wrapping_add(self.load_bias))
    }
}
