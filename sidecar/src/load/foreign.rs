//! Names the files that people pass by mistake.

use goblin::elf::header::{self, Header};

const SIGNATURES: &[(&[u8], &str)] = &[
    (b"!<arch>\ndebian-binary", "a Debian package (unpack it with `dpkg-deb -x`)"),
    (b"!<arch>\n", "an archive of object files (a static library) that is still to be linked"),
    (b"!<thin>\n", "a thin archive of object files that is still to be linked"),
    (b"MZ", "a Windows executable"),
    (b"\xcf\xfa\xed\xfe", "a macOS (Mach-O) binary"),
    (b"\xca\xfe\xba\xbe", "a Java class file or a macOS universal binary"),
    (b"\0asm", "a WebAssembly module"),
    (b"BC\xc0\xde", "LLVM bitcode that is still to be linked"),
    (b"PK\x03\x04", "a zip or jar file"),
    (b"\x1f\x8b", "a gzip-compressed file"),
    (b"#!", "a script"),
    (b"version https://git-lfs", "a Git LFS pointer (fetch its file with `git lfs pull`)"),
];

/// Describes a file that lacks the ELF signature.
pub fn describe(bytes: &[u8]) -> &'static str {
    let is_text = |byte: &u8| *byte >= b' ' || byte.is_ascii_whitespace();
    match SIGNATURES.iter().find(|(signature, _)| bytes.starts_with(signature)) {
        Some((_, description)) => description,
        None if bytes.is_empty() => "an empty file",
        None if bytes.iter().take(512).all(is_text) => "a text file",
        None => "a file without the ELF signature",
    }
}

/// Describes an ELF file for another processor.
pub fn describe_elf(header: &Header) -> String {
    let processor = match header.e_machine {
        header::EM_X86_64 => "x86-64",
        header::EM_386 => "32-bit x86",
        header::EM_AARCH64 => "AArch64",
        header::EM_RISCV => "RISC-V",
        header::EM_MIPS => "MIPS64",
        other => header::machine_to_str(other),
    };
    format!("an ELF file for {processor}")
}
