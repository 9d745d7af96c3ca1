//! Turns an ELF file into a jar and its manifest.
