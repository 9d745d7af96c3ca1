//! What the loader finds in sound files.

use crate::{build, without_section_headers};
use nestedvm::load::{Address, Image, load};
use nestedvm_tests::tools::debian;
use nestedvm_tests::{Build, Invocation, Result, Run, oracle};
use std::fs;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::process::Command;

fn hex(text: &str) -> u32 {
    u32::from_str_radix(text, 16).expect("a hexadecimal number")
}

/// The pairs of numbers that a program prints under qemu-user.
fn pairs(elf: &Path) -> Result<Vec<(u32, u32)>> {
    let output = oracle::qemu(elf, &Invocation::default())?.success()?;
    Ok(output.lines().filter_map(|line| line.split_once(' ')).map(|(a, b)| (hex(a), hex(b))).collect())
}

fn with_and_without_sections(elf: &Path) -> Result<[Image; 2]> {
    let bytes = fs::read(elf)?;
    Ok([load(&bytes)?, load(&without_section_headers(&bytes)?)?])
}

fn unwinding_program(config: &str) -> Result<PathBuf> {
    build(config, "unwind.cpp")?.executable()
}

fn covers(ranges: &[Range<Address>], address: Address) -> bool {
    ranges.iter().any(|range| range.contains(&address))
}

#[test]
fn landing_pads_are_those_that_the_unwinder_jumps_to() -> Result<()> {
    for config in ["gcc-O2", "gcc-O2-be-stripped", "zig-O2"] {
        let elf = unwinding_program(config)?;
        let jumps = pairs(&elf)?;
        assert_eq!(jumps.len(), 2, "{config}");
        for image in with_and_without_sections(&elf)? {
            assert!(image.catches);
            for (return_address, in_pad) in &jumps {
                let site =
                    image.landing_pads.iter().find(|site| site.calls.contains(&Address(return_address - 1)));
                let distance = site.and_then(|site| in_pad.checked_sub(site.pad.0));
                assert!(matches!(distance, Some(8..=40)), "{config}: {site:?} and {in_pad:x}");
            }
        }
    }
    Ok(())
}

#[test]
fn the_cleanups_in_glibc_catch_nothing() -> Result<()> {
    let image = load(&fs::read(Build::from_text("gcc-O2", "main.c", "int main(void) {}")?.executable()?)?)?;
    assert!(!image.landing_pads.is_empty() && !image.catches);
    Ok(())
}

#[test]
fn a_position_independent_file_is_relocated_as_it_relocates_itself() -> Result<()> {
    let elf = build("zig-O2-pie", "relocated.c")?.executable()?;
    let words = pairs(&elf)?;
    assert!(words.len() > 10);
    for image in with_and_without_sections(&elf)? {
        assert_eq!((image.base, image.load_bias), (Address(0x10000), 0x10000));
        for (offset, value) in &words {
            assert_eq!(
                image.word(Address(offset + 0x10000)),
                Some(value.wrapping_add(0x10000)),
                "at {offset:x}"
            );
        }
    }
    Ok(())
}

#[test]
fn functions_are_those_that_readelf_lists() -> Result<()> {
    let elf = unwinding_program("gcc-O2")?;
    let readelf = debian::program("mipsel-linux-gnu-readelf", &["binutils-mipsel-linux-gnu"])?;
    let table = Command::new(readelf).arg("-sW").arg(&elf).stdout_text()?;
    let rows: Vec<Vec<_>> = table.lines().map(|line| line.split_whitespace().collect()).collect();
    let address_of = |name| rows.iter().find(|row| row.get(7) == Some(&name)).map(|row| Address(hex(row[1])));
    let [image, bare] = with_and_without_sections(&elf)?;

    let functions: Vec<_> =
        rows.iter().filter(|row| row.len() == 8 && row[3] == "FUNC" && row[6] != "UND").collect();
    assert!(functions.len() > 1000);
    for row in functions {
        let address = Address(hex(row[1]));
        assert!(image.symbols_at(address).iter().any(|symbol| symbol.name == row[7]), "{row:?}");
        assert!(bare.is_code(address) && !covers(&bare.data, address), "{row:?}");
    }
    assert_eq!(image.symbols_at(address_of("__libc_malloc").unwrap())[0].name, "malloc");
    assert!(image.function_starts.contains(&address_of("strlen").unwrap()), "only .pdr lists it");
    assert!(bare.function_starts.contains(&address_of("main").unwrap()));
    assert_eq!((image.gp, bare.gp), (address_of("_gp"), address_of("_gp")));
    for image in [image, bare] {
        assert!(covers(&image.data, address_of("_IO_file_jumps").unwrap()));
        assert!(
            !covers(&image.data, image.got[0].start)
                && !covers(&image.data, address_of("__EH_FRAME_BEGIN__").unwrap().offset(4))
        );
    }
    Ok(())
}

#[test]
fn the_got_found_without_sections_is_most_of_the_real_one_and_no_more() -> Result<()> {
    let [image, bare] = with_and_without_sections(&unwinding_program("gcc-O2")?)?;
    let (real, found) = (&image.got[0], &bare.got[0]);
    assert_eq!(found.start, real.start);
    assert!(found.end <= real.end);
    assert!((found.end.0 - found.start.0) * 10 > (real.end.0 - real.start.0) * 9);
    Ok(())
}
