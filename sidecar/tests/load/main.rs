//! The loader against binutils and qemu-user, and the whole pipeline against damaged files.

mod damage;
mod tables;

use nestedvm_tests::{Build, Result};

fn build(config: &str, name: &str) -> Result<Build> {
    Build::new(config, format!("sidecar/tests/load/programs/{name}"))
}

/// As `sstrip` leaves a file.
fn without_section_headers(bytes: &[u8]) -> Result<Vec<u8>> {
    Ok(nestedvm::load::Elf::parse(bytes)?.loadable_part())
}
