//! Function starts and landing pads, from the tables that survive stripping.
//!
//! Reading stops quietly at damage: only the program's own unwinder would notice it on hardware.

use super::{Address, Elf, Image, LandingPad, Reader, layout};
use gimli::{BaseAddresses, CieOrFde, DwEhPe, EhFrame, EhFrameHdr, Pointer, Reader as _, UnwindSection};
use goblin::elf::program_header::PT_GNU_EH_FRAME;
use rustc_hash::FxHashMap;
use std::ops::Range;

const PDR_RECORD_WORDS: usize = 8;

#[derive(Default)]
pub struct Tables {
    pub eh_frame: Range<Address>,
    pub function_starts: Vec<Address>,
    pub landing_pads: Vec<LandingPad>,
    pub catches: bool,
}

impl Tables {
    pub fn read(elf: &Elf, image: &Image) -> Tables {
        let mut tables =
            Tables { eh_frame: find_eh_frame(elf, image).unwrap_or_default(), ..Tables::default() };
        tables.read_eh_frame(elf, image);
        let pdr = elf.words(elf.section(".pdr").unwrap_or_default()).step_by(PDR_RECORD_WORDS);
        tables.function_starts.extend(pdr.map(|start| image.biased(start.into())));
        tables.function_starts.retain(|start| image.is_code(*start));
        tables.function_starts.sort_unstable();
        tables.function_starts.dedup();
        tables.landing_pads.sort_by_key(|pad| pad.calls.start);
        tables
    }

    fn read_eh_frame(&mut self, elf: &Elf, image: &Image) -> Option<()> {
        let Range { start, end } = self.eh_frame;
        let mut section =
            EhFrame::new(image.bytes_at(start)?.0.get(..(end.0 - start.0) as usize)?, elf.endian);
        section.set_address_size(4);
        let bases = BaseAddresses::default().set_eh_frame(start.0.into());
        // Call sites do not overlap, so there are fewer than instructions, unless the tables are damaged.
        let mut budget = image.code.iter().map(|range| range.end.0 - range.start.0).sum::<u32>() / 4;
        let mut cies = FxHashMap::default();
        let mut entries = section.entries(&bases);
        while let Some(entry) = entries.next().ok()? {
            match entry {
                CieOrFde::Cie(cie) => drop(cies.insert(cie.offset(), cie)),
                CieOrFde::Fde(partial) => {
                    let cie = cies.get(&partial.cie_offset().0)?;
                    let Ok(fde) = partial.parse(|_, _, _| Ok(cie.clone())) else { continue };
                    let function = Address(fde.initial_address() as u32);
                    self.function_starts.push(function);
                    if let Some(lsda) = fde.lsda().and_then(|pointer| resolve(image, pointer)) {
                        self.read_lsda(Cursor::at(elf, image, lsda), image, function, &mut budget);
                    }
                }
            }
        }
        Some(())
    }

    /// Reads the call-site table of a function's language-specific data area (Itanium C++ ABI).
    fn read_lsda(
        &mut self,
        mut lsda: Cursor,
        image: &Image,
        function: Address,
        budget: &mut u32,
    ) -> Option<()> {
        let pads_base = match lsda.encoding()? {
            gimli::DW_EH_PE_omit => function,
            encoding => Address(lsda.value(encoding)?),
        };
        if lsda.encoding()? != gimli::DW_EH_PE_omit {
            lsda.value(gimli::DW_EH_PE_uleb128)?; // the offset of the type table
        }
        let encoding = lsda.encoding()?;
        let length = lsda.value(gimli::DW_EH_PE_uleb128)?;
        let end = lsda.address().0.checked_add(length)?;
        while lsda.address().0 < end {
            *budget = budget.checked_sub(1)?;
            let start = function.offset(lsda.value(encoding)? as i32);
            let calls = start..start.offset(lsda.value(encoding)? as i32);
            let pad_offset = lsda.value(encoding)?;
            let action = lsda.value(gimli::DW_EH_PE_uleb128)?;
            let pad = pads_base.offset(pad_offset as i32);
            if pad_offset != 0 && !calls.is_empty() && image.is_code(pad) {
                self.landing_pads.push(LandingPad { calls, pad });
                self.catches |= action != 0;
            }
        }
        Some(())
    }
}

fn resolve(image: &Image, pointer: Pointer) -> Option<Address> {
    match pointer {
        Pointer::Direct(address) => Some(Address(address as u32)),
        Pointer::Indirect(slot) => image.word(Address(slot as u32)).map(Address),
    }
}

fn find_eh_frame(elf: &Elf, image: &Image) -> Option<Range<Address>> {
    if !elf.sections.is_empty() {
        return layout::section(elf, image, ".eh_frame");
    }
    let start = start_by_header(elf, image).or_else(|| start_by_search(image))?;
    let available = image.bytes_at(start)?.0.len() as u64;
    let mut size = 0;
    while let Some(length @ 1..) = image.word(start.offset(size as i32))
        && size + 4 + u64::from(length) <= available
    {
        size += 4 + u64::from(length);
    }
    Some(start..start.offset(size as i32))
}

fn start_by_header(elf: &Elf, image: &Image) -> Option<Address> {
    let segment = elf.segment(PT_GNU_EH_FRAME)?;
    let bases = BaseAddresses::default().set_eh_frame_hdr(image.biased(segment.p_vaddr).0.into());
    let header = EhFrameHdr::new(elf.segment_bytes(segment), elf.endian).parse(&bases, 4).ok()?;
    resolve(image, header.eh_frame_ptr())
}

/// GCC's static links have no `PT_GNU_EH_FRAME`, so this looks for the first common information entry.
fn start_by_search(image: &Image) -> Option<Address> {
    // After the length: a zero id, version 1, the augmentation, and MIPS's alignments and return register.
    let is_cie = |bytes: &[u8]| {
        let Some(rest) = bytes[4..].strip_prefix(&[0, 0, 0, 0, 1]) else { return false };
        let augmentation = rest.iter().take(5).take_while(|letter| b"zPLRS".contains(letter)).count();
        rest[augmentation..].starts_with(&[0, 1, 0x7c, 31])
    };
    image.segments.iter().find_map(|segment| {
        let first = segment.start.0.wrapping_neg() as usize % 4;
        let mut offsets = (first..segment.bytes.len().saturating_sub(4)).step_by(4);
        offsets
            .find(|offset| is_cie(&segment.bytes[*offset..]))
            .map(|offset| segment.start.offset(offset as i32))
    })
}

/// Reads `DW_EH_PE`-encoded values from guest memory.
struct Cursor<'a> {
    rest: Reader<'a>,
    end: Address,
}

impl<'a> Cursor<'a> {
    fn at(elf: &Elf, image: &'a Image, address: Address) -> Cursor<'a> {
        let bytes = image.bytes_at(address).map_or(&[][..], |(bytes, _)| bytes);
        Cursor { rest: Reader::new(bytes, elf.endian), end: address.offset(bytes.len() as i32) }
    }

    fn address(&self) -> Address {
        self.end.offset(-(self.rest.len() as i32))
    }

    fn encoding(&mut self) -> Option<DwEhPe> {
        self.rest.read_u8().ok().map(DwEhPe)
    }

    fn value(&mut self, encoding: DwEhPe) -> Option<u32> {
        let base = if encoding.application() == gimli::DW_EH_PE_pcrel { self.address().0 } else { 0 };
        let value = match encoding.format() {
            gimli::DW_EH_PE_uleb128 => self.rest.read_uleb128().ok()? as u32,
            gimli::DW_EH_PE_absptr | gimli::DW_EH_PE_udata4 | gimli::DW_EH_PE_sdata4 => {
                self.rest.read_u32().ok()?
            }
            _ => return None,
        };
        Some(base.wrapping_add(value))
    }
}
