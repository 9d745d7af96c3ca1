//! Tells code, data and the GOT apart: by the section headers, or else by the segments and the code itself.

use super::elf::has_contents;
use super::relocate;
use super::{Address, Elf, ElfSymbol, Error, Image, MAX_CODE_BYTES};
use goblin::elf::program_header::{PT_GNU_RELRO, ProgramHeader};
use goblin::elf::section_header::{
    SHT_FINI_ARRAY, SHT_INIT_ARRAY, SHT_PREINIT_ARRAY, SHT_PROGBITS, SectionHeader,
};
use std::ops::Range;

const PT_MIPS_REGINFO: u32 = 0x7000_0000;
/// How far `_gp` points into the GOT.
const GP_OFFSET: i32 = 0x7ff0;
const JR_RA: u32 = 0x03e0_0008;
/// The upper half of `lw t9, offset(gp)`.
const LW_T9_GP: u32 = 0x8f99;
/// The opcode and base register of `sw any, offset(gp)`.
const SW_GP: u32 = 0x2b << 5 | 28;

const UNWIND_SECTIONS: [&str; 3] = [".eh_frame", ".eh_frame_hdr", ".gcc_except_table"];
const RELRO_SECTIONS: [&str; 6] =
    [".data.rel.ro", ".preinit_array", ".init_array", ".fini_array", ".ctors", ".dtors"];

type Ranges = Vec<Range<Address>>;

pub fn code(elf: &Elf, image: &Image) -> Ranges {
    let code = sections(elf, image, SectionHeader::is_executable);
    if !code.is_empty() {
        return code;
    }
    let executable = elf.loads().filter(|load| load.is_executable());
    merged(executable.map(|load| code_in_segment(elf, image, load)))
}

pub fn check_code(image: &Image) -> Result<(), Error> {
    if !image.is_code(image.entry) {
        return Err(Error::Damaged(format!("there is no code at its entry point, {}", image.entry)));
    }
    if image.code.iter().map(|range| range.end.0 - range.start.0).sum::<u32>() > MAX_CODE_BYTES {
        let remedy = "link with -Wl,--gc-sections, or split the program";
        return Err(Error::TooLarge { what: "the machine code", limit: MAX_CODE_BYTES.into(), remedy });
    }
    Ok(())
}

/// GNU ld puts the headers before the code and the constants after it, all in one segment. Its last code
/// is `.fini`, which returns. A wrong guess costs only speed: the interpreter runs whatever is left out.
fn code_in_segment(elf: &Elf, image: &Image, load: &ProgramHeader) -> Range<Address> {
    let whole = file_backed(image, load.p_vaddr, load.p_filesz);
    if load.p_offset != 0 {
        return whole;
    }
    let returns = elf.words(elf.segment_bytes(load)).zip(0..).filter(|(word, _)| *word == JR_RA);
    match returns.last().map(|(_, index)| whole.start.offset(4 * index + 8)) {
        Some(end) if end > image.entry => whole.start..end.min(whole.end),
        _ => whole,
    }
}

pub fn gp(elf: &Elf, symbols: &[ElfSymbol], image: &Image) -> Option<Address> {
    let symbol = symbols.iter().find(|symbol| symbol.name == "_gp").map(|symbol| symbol.entry.st_value);
    let reginfo = || elf.words(elf.segment_bytes(elf.segment(PT_MIPS_REGINFO)?)).nth(5).map(u64::from);
    let by_got = || Some(elf.section_header(".got")?.sh_addr + GP_OFFSET as u64);
    symbol.or_else(reginfo).filter(|gp| *gp != 0).or_else(by_got).map(|gp| image.biased(gp))
}

pub fn got(elf: &Elf, image: &Image) -> Option<Range<Address>> {
    if !elf.sections.is_empty() {
        return section(elf, image, ".got");
    }
    relocate::local_got(elf, image).or_else(|| got_used_by_calls(elf, image))
}

/// Small variables follow the GOT, so only the slots up to the last that a call loads are surely constant.
fn got_used_by_calls(elf: &Elf, image: &Image) -> Option<Range<Address>> {
    let gp = image.gp?;
    let start = gp.offset(-GP_OFFSET);
    let room = file_backed(image, start.0.wrapping_sub(image.load_bias).into(), 0x1_0000);
    let (mut end, mut first_variable) = (start, room.end);
    for range in &image.code {
        let bytes = &image.bytes_at(range.start)?.0;
        for word in elf.words(bytes).take((range.end.0 - range.start.0) as usize / 4) {
            let slot = gp.offset((word as i16).into());
            if word >> 16 == LW_T9_GP && room.contains(&slot) {
                end = end.max(slot.offset(4));
            } else if word >> 21 == SW_GP && room.contains(&slot) {
                first_variable = first_variable.min(slot);
            }
        }
    }
    Some(start..end.min(first_variable))
}

pub fn relro(elf: &Elf, image: &Image) -> Ranges {
    let segment = elf.segment(PT_GNU_RELRO).map(|relro| file_backed(image, relro.p_vaddr, relro.p_memsz));
    let named = RELRO_SECTIONS.iter().filter_map(|name| section(elf, image, name));
    merged(named.chain(segment))
}

pub fn data(elf: &Elf, image: &Image, eh_frame: Range<Address>) -> Ranges {
    let candidates = if elf.sections.is_empty() {
        merged(elf.loads().map(|load| file_backed(image, load.p_vaddr, load.p_filesz)))
    } else {
        sections(elf, image, |section| {
            matches!(section.sh_type, SHT_PROGBITS | SHT_INIT_ARRAY | SHT_FINI_ARRAY | SHT_PREINIT_ARRAY)
        })
    };
    let unwind = UNWIND_SECTIONS.iter().filter_map(|name| section(elf, image, name));
    let holes = merged(unwind.chain(image.code.iter().chain(&image.got).cloned()).chain([eh_frame]));
    without(&candidates, &holes)
}

/// The addresses of the loaded section with this name.
pub fn section(elf: &Elf, image: &Image, name: &str) -> Option<Range<Address>> {
    let section = elf.section_header(name).filter(|section| section.is_alloc())?;
    Some(file_backed(image, section.sh_addr, section.sh_size))
}

fn sections(elf: &Elf, image: &Image, wanted: impl Fn(&SectionHeader) -> bool) -> Ranges {
    let loaded = elf.sections.iter().filter(|section| section.is_alloc() && has_contents(section));
    let wanted = loaded.filter(|section| wanted(section));
    merged(wanted.map(|section| file_backed(image, section.sh_addr, section.sh_size)))
}

/// As much of an extent that the file states as one segment's bytes cover.
fn file_backed(image: &Image, address: u64, size: u64) -> Range<Address> {
    let start = image.biased(address);
    let available = image.bytes_at(start).map_or(0, |(bytes, _)| bytes.len() as u64);
    start..Address(start.0 + size.min(available) as u32)
}

/// Sorts and joins overlapping ranges. Neighbours stay apart, since they may lie in different segments.
pub fn merged(ranges: impl Iterator<Item = Range<Address>>) -> Ranges {
    let mut ranges: Ranges = ranges.filter(|range| !range.is_empty()).collect();
    ranges.sort_by_key(|range| range.start);
    ranges.dedup_by(|next, last| {
        let overlaps = next.start < last.end;
        if overlaps {
            last.end = last.end.max(next.end);
        }
        overlaps
    });
    ranges
}

/// Both lists are sorted and free of overlaps.
pub fn without(ranges: &[Range<Address>], holes: &[Range<Address>]) -> Ranges {
    let mut rest = Vec::new();
    for range in ranges {
        let mut start = range.start;
        let first = holes.partition_point(|hole| hole.end <= range.start);
        for hole in holes[first..].iter().take_while(|hole| hole.start < range.end) {
            rest.push(start..hole.start);
            start = hole.end;
        }
        rest.push(start..range.end);
    }
    rest.retain(|range| !range.is_empty());
    rest
}
