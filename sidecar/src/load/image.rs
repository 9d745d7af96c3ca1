//! A program as it stands in memory once it is loaded and relocated.

use std::ops::Range;

/// A guest address.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Address(pub u32);

impl Address {
    /// Wraps, as the guest's arithmetic does.
    pub fn offset(self, bytes: i32) -> Address {
        Address(self.0.wrapping_add_signed(bytes))
    }
}

impl std::fmt::Display for Address {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{:#010x}", self.0)
    }
}

impl std::fmt::Debug for Address {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        std::fmt::Display::fmt(self, f)
    }
}

/// A `PT_LOAD` segment. Memory past `bytes`, up to `size`, is zero.
#[derive(Debug)]
pub struct Segment {
    pub start: Address,
    pub size: u32,
    pub bytes: Vec<u8>,
    pub writable: bool,
}

/// A function in the symbol table.
#[derive(Debug)]
pub struct Symbol {
    pub address: Address,
    /// Zero if the table does not say.
    pub size: u32,
    /// The linker's name, still mangled.
    pub name: String,
    pub global: bool,
}

/// Calls whose return address, less one, lies in `calls` unwind to `pad`.
#[derive(Debug)]
pub struct LandingPad {
    pub calls: Range<Address>,
    pub pad: Address,
}

/// A shared library's place in an image.
#[derive(Debug)]
pub struct Library {
    pub span: Range<Address>,
    pub gp: Option<Address>,
    /// `dlopen` loads it, and may leave its calls to be bound when they are first made.
    pub is_late: bool,
}

/// Every address here includes its file's load bias, and every list is sorted by address.
#[derive(Debug, Default)]
pub struct Image {
    pub big_endian: bool,
    /// Arithmetic yields IEEE 754-2008 NaNs, not the legacy MIPS ones.
    pub nan2008: bool,
    pub entry: Address,
    /// What a position-independent program's addresses are moved by; otherwise zero.
    pub load_bias: u32,
    /// The lowest mapped page: index zero of guest memory. Never zero, so null stays outside.
    pub base: Address,
    /// Relocated as the program's own start-up will relocate them.
    pub segments: Vec<Segment>,
    /// Executable sections, or executable segments if there are no section headers.
    pub code: Vec<Range<Address>>,
    /// Where to look for code pointers: initialised data, less the GOT and the unwind tables.
    pub data: Vec<Range<Address>>,
    /// Pieces of libraries' data whose code pointers count only if something points into the piece.
    pub optional_data: Vec<Range<Address>>,
    /// Functions and data that the dynamic linker uses or finds by name. Not sorted.
    pub roots: Vec<Address>,
    /// Data that is meant to be constant after relocation, in a writable segment.
    pub relro: Vec<Range<Address>>,
    /// The words of global offset tables that are known, and never change after relocation.
    pub got: Vec<Range<Address>>,
    /// The program's value of `_gp`.
    pub gp: Option<Address>,
    pub libraries: Vec<Library>,
    /// Aliases share an address; the best-known name comes first.
    pub symbols: Vec<Symbol>,
    /// Function starts that `.eh_frame` and `.pdr` list, which survive stripping.
    pub function_starts: Vec<Address>,
    pub landing_pads: Vec<LandingPad>,
    /// Some landing pad catches an exception, rather than only cleaning up.
    pub catches: bool,
    /// Code that is not known here shares the process, and may use `fenv.h`.
    pub is_part_of_process: bool,
}

impl Image {
    /// The file-backed bytes from `address` to the end of their segment.
    pub fn bytes_at(&self, address: Address) -> Option<(&[u8], &Segment)> {
        let after = self.segments.partition_point(|segment| segment.start <= address);
        let segment = self.segments[..after].last()?;
        Some((segment.bytes.get((address.0 - segment.start.0) as usize..)?, segment))
    }

    /// The initial value of a word.
    pub fn word(&self, address: Address) -> Option<u32> {
        let bytes = *self.bytes_at(address)?.0.first_chunk()?;
        Some(if self.big_endian { u32::from_be_bytes(bytes) } else { u32::from_le_bytes(bytes) })
    }

    /// Whether the byte at `address` keeps its initial value for the whole run.
    pub fn is_constant(&self, address: Address) -> bool {
        self.constant_bytes(address).is_some()
    }

    /// The bytes from `address` on that keep their initial values.
    pub fn constant_bytes(&self, address: Address) -> Option<&[u8]> {
        let (bytes, segment) = self.bytes_at(address)?;
        if !segment.writable {
            return Some(bytes);
        }
        bytes.get(..(self.got[range_at(&self.got, address)?].end.0 - address.0) as usize)
    }

    /// The global pointer of the file that holds `address`.
    pub fn gp_at(&self, address: Address) -> Option<Address> {
        let after = self.libraries.partition_point(|library| library.span.start <= address);
        self.libraries[..after].last().map_or(self.gp, |library| library.gp)
    }

    /// Whether an instruction can start at `address`.
    pub fn is_code(&self, address: Address) -> bool {
        address.0.is_multiple_of(4) && range_at(&self.code, address).is_some()
    }

    /// The names of the function that starts at `address`.
    pub fn symbols_at(&self, address: Address) -> &[Symbol] {
        let rest = &self.symbols[self.symbols.partition_point(|symbol| symbol.address < address)..];
        &rest[..rest.partition_point(|symbol| symbol.address == address)]
    }
}

/// The index of the range that holds `address`, in a sorted list.
pub fn range_at(ranges: &[Range<Address>], address: Address) -> Option<usize> {
    let index = ranges.partition_point(|range| range.start <= address).checked_sub(1)?;
    ranges[index].contains(&address).then_some(index)
}
