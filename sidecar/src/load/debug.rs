//! The file's DWARF sections.

use super::{Elf, MAX_FILE_BYTES};
use flate2::read::ZlibDecoder;
use gimli::{Dwarf, DwarfSections, EndianSlice, RunTimeEndian, Section};
use goblin::elf::compression_header::ELFCOMPRESS_ZLIB;
use goblin::elf::section_header::SHF_COMPRESSED;
use std::borrow::Cow;
use std::convert::Infallible;
use std::io::Read;

const COMPRESSION_HEADER_BYTES: usize = 12;
const MAX_DEPTH: isize = 256;

/// How `gimli` reads the file.
pub type Reader<'a> = EndianSlice<'a, RunTimeEndian>;

/// DWARF sections, decompressed. Their addresses lack the load bias.
pub struct DebugSections<'a> {
    sections: DwarfSections<Cow<'a, [u8]>>,
    supplement: Option<DwarfSections<Cow<'a, [u8]>>>,
    endian: RunTimeEndian,
    /// Some section is left empty, because it is damaged or compressed by a method other than zlib.
    pub incomplete: bool,
}

impl DebugSections<'_> {
    pub fn dwarf<'s>(&'s self) -> Dwarf<Reader<'s>> {
        let read = |section: &'s Cow<[u8]>| EndianSlice::new(section, self.endian);
        let mut dwarf = self.sections.borrow(read);
        if let Some(supplement) = &self.supplement {
            dwarf.set_sup(supplement.borrow(read));
        }
        dwarf
    }

    pub(super) fn with(self, supplement: Option<Self>) -> Self {
        DebugSections { supplement: supplement.map(|other| other.sections), ..self }
    }

    pub fn has_line_tables(&self) -> bool {
        !self.dwarf().debug_line.reader().is_empty()
    }

    /// Readers of the tree of entries recurse, so endless nesting would overflow the stack.
    fn is_nested_too_deeply(&self) -> gimli::Result<bool> {
        let dwarf = self.dwarf();
        let mut units = dwarf.units();
        while let Some(unit) = units.next()? {
            let Ok(abbreviations) = dwarf.abbreviations(&unit) else { continue };
            let Ok(mut entries) = unit.entries_raw(&abbreviations, None) else { continue };
            while let Ok(abbreviation) = entries.read_abbreviation()
                && entries.skip_attributes(abbreviation.map_or(&[], |it| it.attributes())).is_ok()
            {
                if entries.next_depth() > MAX_DEPTH {
                    return Ok(true);
                }
            }
        }
        Ok(false)
    }
}

impl<'a> Elf<'a> {
    /// Sections that the file lacks are empty.
    pub(super) fn debug_sections(&self) -> DebugSections<'a> {
        let mut incomplete = false;
        let mut budget = MAX_FILE_BYTES;
        let Ok(sections) = DwarfSections::load(|id| {
            let contents = self.decompressed(id.name(), &mut budget);
            incomplete |= contents.is_none();
            Ok::<_, Infallible>(contents.unwrap_or_default())
        });
        let debug = DebugSections { sections, supplement: None, endian: self.endian, incomplete };
        if debug.is_nested_too_deeply() == Ok(false) {
            debug
        } else {
            DebugSections { sections: DwarfSections::default(), incomplete: true, ..debug }
        }
    }

    fn decompressed(&self, name: &str, budget: &mut u64) -> Option<Cow<'a, [u8]>> {
        let Some(section) = self.section_header(name) else { return Some(Cow::default()) };
        let bytes = self.section_bytes(section);
        if section.sh_flags & u64::from(SHF_COMPRESSED) == 0 {
            return Some(Cow::Borrowed(bytes));
        }
        let mut header = self.words(bytes);
        header.next().filter(|method| *method == ELFCOMPRESS_ZLIB)?;
        let size = u64::from(header.next()?);
        *budget = budget.checked_sub(size)?;
        let mut contents = Vec::new();
        ZlibDecoder::new(bytes.get(COMPRESSION_HEADER_BYTES..)?)
            .take(size)
            .read_to_end(&mut contents)
            .ok()?;
        Some(Cow::Owned(contents))
    }
}
