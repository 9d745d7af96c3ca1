//! Memory that compiled code takes for a constant, and each way in which that ends.

use nestedvm_tests::class_file::method_sizes;
use nestedvm_tests::{Build, Invocation, Jar, Jdk, Result, jar, oracle};

use crate::embedding::run_java;
use crate::here;

fn program() -> Result<(std::path::PathBuf, Jar)> {
    let elf = Build::new("zig-O2", here("programs/pinned.c"))?.executable()?;
    let jar = Jar::translate(&elf, &[])?;
    Ok((elf, jar))
}

#[test]
fn a_program_goes_on_when_it_is_pinned_and_when_it_no_longer_is() -> Result<()> {
    let (elf, jar) = program()?;
    let cases = [
        (25, "stay", "-Xmx1g", true),
        (25, "grow", "-Xmx1g", true),
        (17, "thread", "-Xmx1g", true),
        (17, "fork", "-Dnestedvm.pin=32m", true),
        (25, "fork", "-Xmx1g", true),
        (25, "stay", "-Dnestedvm.pin=0", false),
        (17, "stay", "-Xmx48m", false),
    ];
    for (release, how, option, is_pinned) in cases {
        let (invocation, log) = (Invocation::with_args(&[how]), tempfile::NamedTempFile::new()?);
        let mut java = jar::java(&Jdk::release(release)?);
        java.arg(option).arg(format!("-Xlog:class+init:file={}::filecount=0", log.path().display()));
        invocation.run(java.arg("-jar").arg(&jar.path))?.ensure_matches(&oracle::qemu(&elf, &invocation)?)?;
        let initialised = std::fs::read_to_string(log.path())?;
        assert_eq!(
            initialised.contains("Initializing 'dev/nestedvm/machine/Pinned'"),
            is_pinned,
            "{how} {option}"
        );
    }
    Ok(())
}

#[test]
fn a_second_guest_has_its_own_memory_while_the_pinned_one_runs() -> Result<()> {
    let (elf, jar) = program()?;
    let expected = oracle::qemu(&elf, &Invocation::default())?.success()?;
    assert_eq!(run_java(&Jdk::usual()?, &jar, "TwoPinned", &[])?, expected.repeat(2));
    Ok(())
}

#[test]
fn accessors_are_short_enough_for_c2_to_inline_anywhere() -> Result<()> {
    let entries = program()?.1.entries()?;
    let class = entries.iter().find(|entry| entry.name.ends_with("_Memory.class")).expect("accessors");
    let sizes = method_sizes(&class.bytes)?;
    assert!(sizes.iter().any(|(name, _)| name == "$putI16"));
    assert!(sizes.iter().all(|(name, size)| name == "<clinit>" || *size <= 35), "{sizes:?}");
    Ok(())
}
