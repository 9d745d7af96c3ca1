//! Programs embedded in Java. The assertions are in `java/`.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use nestedvm_tests::{Build, Invocation, Jar, Jdk, Result, jar};

use crate::here;

pub static PROBE: LazyLock<Jar> = LazyLock::new(|| {
    let elf = Build::new("gcc-O2", here("programs/probe.c")).and_then(|build| build.executable());
    Jar::translate(&elf.unwrap(), &[]).unwrap()
});

/// Compiles and runs a class from `java/`. Host names come from a file there, never from a server.
pub fn run_java(jdk: &Jdk, guest: &Jar, class: &str, arguments: &[&str]) -> Result<String> {
    run_java_with(jdk, guest, &[], class, arguments)
}

pub fn run_java_with(
    jdk: &Jdk,
    guest: &Jar,
    libraries: &[PathBuf],
    class: &str,
    arguments: &[&str],
) -> Result<String> {
    let class_path = |own: &Path| {
        std::env::join_paths([&guest.path, own].into_iter().chain(libraries.iter().map(PathBuf::as_path)))
    };
    let sources = class_path(&here("java"))?;
    let classes = jdk.compile(&format!("tests/tests/linux/java/{class}.java"), &sources)?;
    let mut java = jar::java(jdk);
    java.arg("-Xmx512m").arg(format!("-Djdk.net.hosts.file={}", here("java/hosts").display()));
    java.arg("-cp").arg(class_path(classes.path())?);
    Invocation::with_args(arguments).run(java.arg(class))?.success()
}

fn passes(class: &str) -> Result<()> {
    for release in [17, 25] {
        let folder = tempfile::tempdir()?;
        run_java(&Jdk::release(release)?, &PROBE, class, &[&folder.path().to_string_lossy()])?;
    }
    Ok(())
}

#[test]
fn programs_can_be_fed_limited_paused_and_closed() -> Result<()> {
    passes("Embedding")
}

#[test]
fn nothing_leads_out_of_what_is_granted() -> Result<()> {
    passes("Sandbox")
}
