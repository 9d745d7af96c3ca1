//! Reads an ELF file into an [`Image`].

mod image;

pub use image::*;
