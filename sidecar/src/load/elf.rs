//! A view of a 32-bit MIPS ELF file whose segments and sections are known to lie inside it.

use super::dynamic::{Dynamic, text_at};
use super::{Abi, Error, foreign};
use gimli::{Endianity, RunTimeEndian};
use goblin::container::{Container, Ctx, Endian};
use goblin::elf::header::{self, Header};
use goblin::elf::program_header::{PT_LOAD, ProgramHeader};
use goblin::elf::section_header::{SHT_DYNSYM, SHT_NOBITS, SHT_NULL, SHT_SYMTAB, SectionHeader};
use goblin::elf::sym::Sym;
use std::borrow::Cow;

pub(super) const PT_MIPS_ABIFLAGS: u32 = 0x7000_0003;
const HEADER_BYTES: usize = 52;
const PROGRAM_HEADER_BYTES: u64 = 32;
const SECTION_HEADER_BYTES: u64 = 40;
pub(super) const SYMBOL_BYTES: usize = 16;

/// An entry of the symbol table. Its value lacks the load bias.
#[derive(Debug)]
pub struct ElfSymbol<'a> {
    pub name: Cow<'a, str>,
    pub entry: Sym,
}

/// A parsed file.
#[derive(Debug)]
pub struct Elf<'a> {
    pub abi: Abi,
    pub(super) bytes: &'a [u8],
    pub(super) header: Header,
    pub(super) endian: RunTimeEndian,
    pub(super) segments: Vec<ProgramHeader>,
    pub(super) sections: Vec<SectionHeader>,
    pub(super) dynamic: Dynamic,
}

impl<'a> Elf<'a> {
    /// Accepts linked o32 files for the supported instruction sets.
    pub fn parse(bytes: &'a [u8]) -> Result<Elf<'a>, Error> {
        Elf::parse_parts(bytes, true)
    }

    /// A separate debug file describes segments that it does not hold.
    pub(super) fn parse_debug_file(bytes: &'a [u8]) -> Result<Elf<'a>, Error> {
        Elf::parse_parts(bytes, false)
    }

    fn parse_parts(bytes: &'a [u8], with_segments: bool) -> Result<Elf<'a>, Error> {
        let header = parse_header(bytes)?;
        if with_segments {
            check_type(&header)?;
        }
        let little = header.e_ident[header::EI_DATA] == header::ELFDATA2LSB;
        let endian = if little { RunTimeEndian::Little } else { RunTimeEndian::Big };
        let context = context(endian);

        let count = if with_segments { u64::from(header.e_phnum) } else { 0 };
        require(bytes, header.e_phoff, count * PROGRAM_HEADER_BYTES, "its program headers")?;
        if with_segments && u64::from(header.e_phentsize) != PROGRAM_HEADER_BYTES {
            return Err(Error::damaged("its program headers have the wrong size"));
        }
        let segments = ProgramHeader::parse(bytes, header.e_phoff as usize, count as usize, context)
            .map_err(Error::damaged)?;
        for segment in segments.iter().filter(|segment| segment.p_filesz != 0) {
            require(bytes, segment.p_offset, segment.p_filesz, "a segment")?;
        }

        let count = if header.e_shoff == 0 { 0 } else { u64::from(header.e_shnum) };
        let mut sections = Vec::new();
        if count != 0 {
            require(bytes, header.e_shoff, count * SECTION_HEADER_BYTES, "its section headers")?;
            sections = SectionHeader::parse(bytes, header.e_shoff as usize, count as usize, context)
                .map_err(Error::damaged)?;
        }
        for section in sections.iter().filter(|section| has_contents(section)) {
            require(bytes, section.sh_offset, section.sh_size, "a section")?;
        }

        let abiflags = segments.iter().find(|segment| segment.p_type == PT_MIPS_ABIFLAGS);
        let abiflags = abiflags.and_then(|segment| bytes.get(segment.file_range())).unwrap_or_default();
        let abi = Abi::check(header.e_flags, abiflags, endian)?;
        let elf = Elf { abi, bytes, header, endian, segments, sections, dynamic: Dynamic::default() };
        Ok(Elf { dynamic: Dynamic::read(&elf), ..elf })
    }

    pub fn is_position_independent(&self) -> bool {
        self.header.e_type == header::ET_DYN
    }

    /// The contents of the section with this name, as the file has them.
    pub fn section(&self, name: &str) -> Option<&'a [u8]> {
        self.section_header(name).map(|section| self.section_bytes(section))
    }

    /// What symbols in the section with this name have as their `st_shndx`.
    pub fn section_index(&self, name: &str) -> Option<usize> {
        self.sections.iter().position(|section| self.is_named(section, name))
    }

    /// Every symbol, in the table's order; none if the file is stripped.
    pub fn symbols(&self) -> Result<Vec<ElfSymbol<'a>>, Error> {
        let of_type = |kind| self.sections.iter().find(|section| section.sh_type == kind);
        let Some(table) = of_type(SHT_SYMTAB).or_else(|| of_type(SHT_DYNSYM)) else { return Ok(Vec::new()) };
        self.named_symbols(self.section_bytes(table), self.linked_bytes(table.sh_link))
    }

    pub(super) fn named_symbols(&self, entries: &[u8], names: &'a [u8]) -> Result<Vec<ElfSymbol<'a>>, Error> {
        let entries = Sym::parse(entries, 0, entries.len() / SYMBOL_BYTES, context(self.endian));
        // Names may share their tails, so a damaged table could name far more text than the file holds.
        let mut budget = self.bytes.len().saturating_mul(4);
        let named = |entry: Sym| {
            let name = text_at(names, entry.st_name);
            let name = name.ok_or_else(|| Error::damaged("a symbol's name is outside the string table"))?;
            budget = budget.checked_sub(name.len()).ok_or_else(|| Error::damaged("its symbols overlap"))?;
            Ok(ElfSymbol { name, entry })
        };
        entries.map_err(Error::damaged)?.into_iter().map(named).collect()
    }

    /// What Linux reads of the file, as a valid ELF file without sections.
    pub fn loadable_part(&self) -> Vec<u8> {
        self.loadable_part_with(|_| None)
    }

    /// The same, with new contents for some segments.
    pub(super) fn loadable_part_with<'b>(
        &self,
        contents: impl Fn(&ProgramHeader) -> Option<&'b [u8]>,
    ) -> Vec<u8> {
        let headers_end = self.header.e_phoff + self.segments.len() as u64 * PROGRAM_HEADER_BYTES;
        let ends = self.loads().filter(|load| load.p_filesz != 0).map(|load| load.file_range().end);
        let mut part = self.bytes[..ends.fold(HEADER_BYTES.max(headers_end as usize), usize::max)].to_vec();
        for load in self.loads().filter(|load| load.p_filesz != 0) {
            contents(load).inspect(|bytes| part[load.file_range()].copy_from_slice(bytes));
        }
        part[32..36].fill(0); // e_shoff
        part[46..52].fill(0); // e_shentsize, e_shnum, e_shstrndx
        part
    }

    pub(super) fn loads(&self) -> impl Iterator<Item = &ProgramHeader> {
        self.segments.iter().filter(|segment| segment.p_type == PT_LOAD && segment.p_memsz != 0)
    }

    pub(super) fn segment(&self, kind: u32) -> Option<&ProgramHeader> {
        self.segments.iter().find(|segment| segment.p_type == kind)
    }

    pub(super) fn segment_bytes(&self, segment: &ProgramHeader) -> &'a [u8] {
        self.bytes.get(segment.file_range()).unwrap_or_default()
    }

    pub(super) fn section_header(&self, name: &str) -> Option<&SectionHeader> {
        self.sections.iter().find(|section| self.is_named(section, name))
    }

    pub(super) fn is_named(&self, section: &SectionHeader, name: &str) -> bool {
        let rest = self.linked_bytes(self.header.e_shstrndx.into()).get(section.sh_name..);
        rest.and_then(|rest| rest.strip_prefix(name.as_bytes())).is_some_and(|end| end.starts_with(&[0]))
    }

    pub(super) fn section_bytes(&self, section: &SectionHeader) -> &'a [u8] {
        let range = section.file_range().filter(|_| has_contents(section));
        range.map_or(&[], |range| &self.bytes[range])
    }

    /// The whole words in `bytes`, in the file's byte order.
    pub(super) fn words<'b>(&self, bytes: &'b [u8]) -> impl Iterator<Item = u32> + use<'b> {
        let endian = self.endian;
        bytes.chunks_exact(4).map(move |word| endian.read_u32(word))
    }

    fn linked_bytes(&self, index: u32) -> &'a [u8] {
        self.sections.get(index as usize).map_or(&[], |section| self.section_bytes(section))
    }
}

pub(super) fn has_contents(section: &SectionHeader) -> bool {
    !matches!(section.sh_type, SHT_NULL | SHT_NOBITS) && section.sh_size != 0
}

fn context(endian: RunTimeEndian) -> Ctx {
    Ctx::new(Container::Little, if endian.is_big_endian() { Endian::Big } else { Endian::Little })
}

fn parse_header(bytes: &[u8]) -> Result<Header, Error> {
    if !bytes.starts_with(header::ELFMAG) {
        return Err(Error::Foreign(foreign::describe(bytes).to_owned()));
    }
    require(bytes, 0, HEADER_BYTES as u64, "its header")?;
    let header = goblin::elf::Elf::parse_header(bytes).map_err(Error::damaged)?;
    if header.e_machine != header::EM_MIPS || header.e_ident[header::EI_CLASS] != header::ELFCLASS32 {
        return Err(Error::Foreign(foreign::describe_elf(&header)));
    }
    Ok(header)
}

fn check_type(header: &Header) -> Result<(), Error> {
    match header.e_type {
        header::ET_EXEC | header::ET_DYN => Ok(()),
        header::ET_REL => {
            Err(Error::Unsupported { what: "an object file", remedy: "link it (leave out -c)" })
        }
        header::ET_CORE => Err(Error::Foreign("a core dump".to_owned())),
        other => Err(Error::Damaged(format!("its file type, {other}, is unknown"))),
    }
}

fn require(bytes: &[u8], offset: u64, size: u64, part: &'static str) -> Result<(), Error> {
    if offset + size <= bytes.len() as u64 {
        Ok(())
    } else {
        Err(Error::Truncated { part, length: bytes.len() })
    }
}
