//! Makes up the executable that loads a shared library: it starts the C library, and defines the imports.

use super::scope::{Module, Scope};
use super::table::{SymbolTable, Version};
use super::{BASE, Import, OTHER_LIBRARIES, START_MAIN};
use crate::load::dynamic::{DT_MIPS_GOTSYM, DT_MIPS_LOCAL_GOTNO, DT_MIPS_SYMTABNO};
use crate::load::elf::PT_MIPS_ABIFLAGS;
use crate::load::{Address, Elf, Error, Object};
use gimli::Endianity;
use goblin::elf::dynamic::*;
use goblin::elf::header::{EM_MIPS, ET_EXEC};
use goblin::elf::program_header::{PF_R, PF_W, PF_X, PT_DYNAMIC, PT_INTERP, PT_LOAD, PT_PHDR};
use goblin::elf::section_header::SHN_ABS;
use goblin::elf::sym::{STB_GLOBAL, STT_FUNC, STT_NOTYPE};
use std::collections::BTreeSet;

/// Imports lie below guest memory, so a call reaches Java and any other use faults. This keeps them apart.
const IMPORT_BYTES: u32 = 16;
const FIRST_IMPORT: u32 = 0x1_0000;
const HEADER_BYTES: u32 = 52;
const SEGMENTS: u32 = 5;
/// The GOT has two reserved words, and then the address of `__libc_start_main`.
const GOT: u32 = BASE + HEADER_BYTES + 32 * SEGMENTS;
const ENTRY: u32 = GOT + 12;
pub const MAIN: Address = Address(ENTRY + 4 * START.len() as u32);
const MESSAGE: &str = "This is a library: call it from Java.\n";

/// Calls `__libc_start_main(main, argc, argv, 0, 0, v0, sp)`.
const START: [u32; 14] = [
    0x8fa5_0000,                // lw    a1, 0(sp)
    0x27a6_0004,                // addiu a2, sp, 4
    0x27bd_ffe0,                // addiu sp, sp, -32
    0x2401_fff8,                // li    at, -8
    0x03a1_e824,                // and   sp, sp, at
    0xafa0_0010,                // sw    zero, 16(sp)
    0xafa2_0014,                // sw    v0, 20(sp)
    0xafbd_0018,                // sw    sp, 24(sp)
    0x3c04_0000 | BASE >> 16,   // lui   a0, %hi(main)
    0x8c99_0008 + GOT - BASE,   // lw    t9, %lo(got + 8)(a0)
    0x2484_0038 + ENTRY - BASE, // addiu a0, a0, %lo(main)
    0x0320_f809,                // jalr  t9
    0x0000_3825,                // move  a3, zero
    0x0000_000d,                // break
];

/// Writes the message that follows it, and returns 1.
const MAIN_CODE: [u32; 7] = [
    0x2404_0002,                        // li    a0, 2
    0x2725_001c,                        // addiu a1, t9, 28
    0x2406_0000 | MESSAGE.len() as u32, // li    a2, length
    0x2402_0fa4,                        // li    v0, SYS_write
    0x0000_000c,                        // syscall
    0x03e0_0008,                        // jr    ra
    0x2402_0001,                        // li    v0, 1
];

/// The executable for `objects`, whose first is its own empty place. `linker` is the dynamic linker's path.
pub fn host_program(objects: &[Object], linker: &str) -> Result<Vec<u8>, Error> {
    let scope = Scope::new(&objects[1..])?;
    // A version names the library that should have had the symbol.
    let is_import = |(module, index): &(&Module, usize)| {
        matches!(module.table.symbols[*index].entry.st_type(), STT_FUNC | STT_NOTYPE)
            && !matches!(module.table.version(*index), Version::Named(_))
    };
    let (imports, missing): (Vec<_>, Vec<_>) = scope.unresolved()?.into_iter().partition(is_import);
    if !missing.is_empty() {
        return Err(scope.refuse(&missing, OTHER_LIBRARIES));
    }
    let imports: BTreeSet<&str> =
        imports.iter().map(|(module, index)| &*module.table.symbols[*index].name).collect();
    if imports.len() as u32 > (BASE - FIRST_IMPORT) / IMPORT_BYTES {
        return Err(Error::damaged("it has more undefined symbols than any library"));
    }
    let needed: Vec<&str> = objects[0].needs.iter().map(|&need| &*objects[need].names[0]).collect();
    Ok(write(&scope.modules[0].elf, linker, &needed, &imports))
}

/// The imports that the executable with this table defines.
pub fn imports(table: &SymbolTable) -> Vec<Import> {
    let import = |symbol: &crate::load::ElfSymbol| Import {
        name: symbol.name.to_string(),
        address: Address(symbol.entry.st_value as u32),
    };
    table.definitions().map(import).collect()
}

struct Writer {
    bytes: Vec<u8>,
    big_endian: bool,
}

impl Writer {
    /// Appends at the next word boundary, and returns the address and the size.
    fn put(&mut self, bytes: &[u8]) -> [u32; 2] {
        self.bytes.resize(self.bytes.len().next_multiple_of(4), 0);
        let address = BASE + self.bytes.len() as u32;
        self.bytes.extend(bytes);
        [address, bytes.len() as u32]
    }

    fn words(&mut self, words: &[u32]) -> [u32; 2] {
        let encode = if self.big_endian { u32::to_be_bytes } else { u32::to_le_bytes };
        self.put(&words.iter().flat_map(|word| encode(*word)).collect::<Vec<_>>())
    }

    /// The word that holds two half-words in this order.
    fn halves(&self, first: u32, second: u32) -> u32 {
        if self.big_endian { first << 16 | second } else { second << 16 | first }
    }
}

fn write(library: &Elf, linker: &str, needed: &[&str], imports: &BTreeSet<&str>) -> Vec<u8> {
    let big_endian = library.endian.is_big_endian();
    let mut file = Writer { bytes: vec![0; (GOT - BASE) as usize], big_endian };
    file.words(&[&[0, 1 << 31, 0][..], &START, &MAIN_CODE].concat());
    file.put(MESSAGE.as_bytes());
    let interpreter = file.put(format!("{linker}\0").as_bytes());

    let mut strings = vec![0];
    let mut string = |text: &str| {
        strings.extend(text.bytes().chain([0]));
        (strings.len() - text.len() - 1) as u32
    };
    let function = u32::from(STB_GLOBAL << 4 | STT_FUNC) << if big_endian { 8 } else { 0 };
    let mut symbols = vec![0; 4];
    for (name, number) in imports.iter().zip(0..) {
        symbols.extend([
            string(name),
            FIRST_IMPORT + number * IMPORT_BYTES,
            0,
            file.halves(function, SHN_ABS),
        ]);
    }
    symbols.extend([string(START_MAIN), 0, 0, file.halves(function, 0)]);
    let mut entries: Vec<(u64, u32)> = needed.iter().map(|name| (DT_NEEDED, string(name))).collect();
    let count = symbols.len() as u32 / 4;
    // One bucket, whose chain runs from the last symbol to the first.
    let hash: Vec<u32> = [1, count, count - 1, 0].into_iter().chain(0..count - 1).collect();
    let [string_table, string_bytes] = file.put(&strings);
    entries.extend([
        (DT_STRTAB, string_table),
        (DT_STRSZ, string_bytes),
        (DT_SYMTAB, file.words(&symbols)[0]),
        (DT_SYMENT, 16),
        (DT_HASH, file.words(&hash)[0]),
        (DT_PLTGOT, GOT),
        (DT_MIPS_LOCAL_GOTNO, 2),
        (DT_MIPS_SYMTABNO, count),
        (DT_MIPS_GOTSYM, count - 1),
        (DT_NULL, 0),
    ]);
    let dynamic =
        file.words(&entries.iter().flat_map(|&(tag, value)| [tag as u32, value]).collect::<Vec<_>>());
    let abi = library.segment(PT_MIPS_ABIFLAGS);
    let abi_flags = file.put(abi.map_or(&[], |segment| library.segment_bytes(segment)));

    let mut head = Writer { bytes: library.header.e_ident.to_vec(), big_endian };
    head.words(&[
        head.halves(ET_EXEC.into(), EM_MIPS.into()),
        1,
        ENTRY,
        HEADER_BYTES,
        0,
        library.header.e_flags,
    ]);
    head.words(&[head.halves(HEADER_BYTES, 32), head.halves(SEGMENTS, 0), 0]);
    let segments: [_; SEGMENTS as usize] = [
        (PT_PHDR, [BASE + HEADER_BYTES, 32 * SEGMENTS]),
        (PT_INTERP, interpreter),
        (abi.map_or(0, |segment| segment.p_type), abi_flags),
        (PT_LOAD, [BASE, file.bytes.len() as u32]),
        (PT_DYNAMIC, dynamic),
    ];
    for (kind, [address, size]) in segments {
        head.words(&[kind, address - BASE, address, address, size, size, PF_R | PF_W | PF_X, 4]);
    }
    file.bytes[..head.bytes.len()].copy_from_slice(&head.bytes);
    file.bytes
}
