//! Damaged files end in a jar or an error. A panic, a hang or a huge allocation fails these tests.

use crate::{build, without_section_headers};
use nestedvm::load::{self, Address, Elf, Error, Image, MAX_CODE_BYTES, MAX_FILE_BYTES, Segment};
use nestedvm::package::{Analysis, ClassName, Compression, Layout, Package, Runtime, Settings};
use nestedvm::translate::{Options, translate};
use nestedvm_tests::{Build, Result, full};
use std::{fs, panic};

const PROGRAM_HEADERS: usize = 52;

fn small_program(config: &str, flags: &[&str]) -> Result<Vec<u8>> {
    let build = build(config, "small.c")?
        .flags(["-g", "-fexceptions", "-nostdlib", "-Wl,-e,begin"])
        .flags(flags.iter().copied());
    Ok(fs::read(build.executable()?)?)
}

fn package(bytes: &[u8]) -> Result<Package> {
    let (runtime, inputs) = (Runtime::default(), load::Inputs::of(bytes)?);
    let analysis =
        Analysis::new(&inputs, Settings::new(ClassName::for_file("small")), &runtime, &|_, _, _| ())?;
    let layout = Layout { compression: Compression::None, ..Layout::default() };
    Ok(Package::new(analysis, &runtime, &layout)?)
}

fn mutate(bytes: &mut [u8], random: &mut fastrand::Rng) {
    const EDGES: [u32; 8] = [0, 1, 4, 0xffff, 0x7fff_fffc, 0x8000_0000, 0xffff_fffc, 0xffff_ffff];
    let words = bytes.len() / 4;
    // The headers lie at the two ends, and steer everything else.
    let word = match random.u8(..4) {
        0 => random.usize(..words.min(80)),
        1 => words - 1 - random.usize(..words.min(250)),
        _ => random.usize(..words),
    };
    let at = 4 * word;
    match random.u8(..5) {
        0 => bytes[at..at + 4].copy_from_slice(&EDGES[random.usize(..EDGES.len())].to_le_bytes()),
        1 => bytes[at..at + 4].copy_from_slice(&random.u32(..).to_le_bytes()),
        2 => bytes.copy_within(at..at + 4, 4 * (word + random.usize(..32)).min(words - 1)),
        _ => bytes[at + random.usize(..4)] ^= 1 << random.u8(..8),
    }
}

/// Checks that `accepts` never panics, and neither refuses nor accepts nearly everything.
fn try_mutations(originals: &[Vec<u8>], rounds: u64, accepts: fn(&[u8]) -> bool) -> Result<()> {
    let mut accepted = 0;
    for seed in 0..rounds {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut bytes = originals[seed as usize % originals.len()].clone();
        (0..random.u8(1..16)).for_each(|_| mutate(&mut bytes, &mut random));
        let Ok(succeeded) = panic::catch_unwind(|| accepts(&bytes)) else {
            let kept = format!("{}/mutated-{seed}.elf", env!("CARGO_TARGET_TMPDIR"));
            fs::write(&kept, bytes)?;
            panic!("{kept} causes a panic");
        };
        accepted += u64::from(succeeded);
    }
    assert!((rounds / 10..rounds * 9 / 10).contains(&accepted), "{accepted} of {rounds} were accepted");
    Ok(())
}

#[test]
fn mutated_dynamic_files_never_panic() -> Result<()> {
    let library = Build::new("gcc-O2", "tests/tests/dynamic/c/middle.c")?.shared_library()?;
    let program = Build::new("gcc-O2-nopic-dynamic", "tests/workloads/start-hello.c")?.executable()?;
    let originals =
        [without_section_headers(&fs::read(library)?)?, without_section_headers(&fs::read(program)?)?];
    try_mutations(&originals, if full() { 2_000 } else { 200 }, |bytes| load::load(bytes).is_ok())
}

#[test]
fn mutated_files_never_panic() -> Result<()> {
    let gcc = small_program("gcc-O2", &[])?;
    let originals = [
        without_section_headers(&gcc)?,
        gcc,
        small_program("gcc-O0-be", &["-gz"])?,
        small_program("zig-O2-pie", &[])?,
    ];
    try_mutations(&originals, if full() { 50_000 } else { 2_000 }, |bytes| package(bytes).is_ok())
}

#[test]
fn every_truncation_is_reported_as_one() -> Result<()> {
    let bytes = small_program("gcc-O2", &[])?;
    for length in 4..bytes.len() {
        assert!(matches!(load::load(&bytes[..length]), Err(Error::Truncated { .. })), "at {length}");
    }
    Ok(())
}

/// A little-endian file whose program headers are replaced by `loads`, each `[address, size in file, size in memory]`.
fn with_segments(loads: &[[u32; 3]], length: usize) -> Result<Vec<u8>> {
    let mut bytes = without_section_headers(&small_program("gcc-O2", &[])?)?;
    bytes.truncate(PROGRAM_HEADERS);
    bytes[44..46].copy_from_slice(&(loads.len() as u16).to_le_bytes());
    for [address, in_file, in_memory] in loads {
        bytes.extend(
            [1, 0, *address, *address, *in_file, *in_memory, 5, 4096].map(u32::to_le_bytes).as_flattened(),
        );
    }
    bytes.resize(length.max(bytes.len()), 0);
    Ok(bytes)
}

#[test]
fn code_and_addresses_are_limited() -> Result<()> {
    let code = |size: u32| with_segments(&[[0x40_0000, size, size]], size as usize);
    assert!(load::load(&code(MAX_CODE_BYTES)?).is_ok());
    assert!(matches!(load::load(&code(MAX_CODE_BYTES + 4)?), Err(Error::TooLarge { .. })));
    let reaching = |end: u32| with_segments(&[[0x40_0000, 4096, end - 0x40_0000]], 4096);
    assert!(load::load(&reaching(0x7fff_ffff)?).is_ok());
    assert!(matches!(load::load(&reaching(0x8000_0000)?), Err(Error::TooLarge { .. })));
    Ok(())
}

#[test]
fn a_file_over_the_limit_is_refused_unread() -> Result<()> {
    let file = tempfile::NamedTempFile::new()?;
    fs::write(&file, small_program("gcc-O2", &[])?)?;
    file.as_file().set_len(MAX_FILE_BYTES + 1)?;
    assert!(matches!(load::File::read(file.path(), &load::Search::default()), Err(Error::TooLarge { .. })));
    Ok(())
}

#[test]
fn segments_cannot_multiply_the_file() -> Result<()> {
    let loads: Vec<_> = (4..2000).map(|index| [index << 20, 1 << 20, 1 << 20]).collect();
    assert!(matches!(load::load(&with_segments(&loads, 1 << 20)?), Err(Error::Damaged(_))));
    Ok(())
}

#[test]
fn endlessly_nested_debug_information_is_dropped_with_a_warning() -> Result<()> {
    let mut bytes = small_program("gcc-O2", &[])?;
    let extent = |bytes: &[u8], name| {
        let section = Elf::parse(bytes).unwrap().section(name).unwrap();
        let start = section.as_ptr().addr() - bytes.as_ptr().addr();
        start..start + section.len()
    };
    let (abbreviations, entries) = (extent(&bytes, ".debug_abbrev"), extent(&bytes, ".debug_info"));
    // Abbreviation 1 becomes an inlined subroutine with children, and every entry uses it.
    bytes[abbreviations][..6].copy_from_slice(&[1, 0x1d, 1, 0, 0, 0]);
    bytes[entries][12..].fill(1);
    assert!(package(&bytes)?.manifest.warnings.iter().any(|warning| warning.contains("debug information")));
    Ok(())
}

#[test]
fn functions_that_all_branch_into_each_other_are_refused() {
    const INSTRUCTIONS: i32 = 20_000;
    const BEQZ_V0: u32 = 0x1040_0000;
    const JAL: u32 = 0x0c00_0000;
    const LOWER_SP: u32 = 0x27bd_fff8;
    let (start, mut random) = (Address(0x1_0000), fastrand::Rng::with_seed(1));
    let mut words = Vec::new();
    for at in (0..INSTRUCTIONS).step_by(2) {
        let target = random.i32(0..INSTRUCTIONS / 2) * 2;
        let (call, branch) =
            (JAL | (start.offset(4 * target).0 >> 2), BEQZ_V0 | ((target - at - 1) as u32 & 0xffff));
        words.extend([if at % 16 == 0 { call } else { branch }, LOWER_SP]);
    }
    let bytes: Vec<u8> = words.iter().flat_map(|word| word.to_le_bytes()).collect();
    let size = bytes.len() as u32;
    let mut image = Image { entry: start, base: start, ..Image::default() };
    image.code.push(start..start.offset(size as i32));
    image.segments.push(Segment { start, size, bytes, writable: false });
    image.function_starts = (0..INSTRUCTIONS).step_by(64).map(|at| start.offset(4 * at + 8)).collect();
    let error = translate(&image, &Options::default(), nestedvm::translate::Form::Bytecode, &|_, _, _| ())
        .unwrap_err();
    assert!(error.to_string().contains("probably damaged"), "{error}");
}
