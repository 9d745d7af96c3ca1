//! What a launched program executes and opens, with `-Dnestedvm.loader=true`.

use std::path::{Path, PathBuf};
use std::process::Command;

use nestedvm_tests::tools::debian;
use nestedvm_tests::{Context, Jar, Jdk, Outcome, Result, Run, ensure, full, jar, root};

use crate::{Setup, TOOLCHAIN, cross_compile};

/// Programs whose control flow crosses between themselves, the C library and the unwinder.
const CROSSING: [&str; 8] = [
    "jumps/longjmp.c",
    "jumps/ucontext.c",
    "cxx/exceptions.cpp",
    "calls/long-tail-cycle.c",
    "arithmetic/fenv.c",
    "linux/cancel.c",
    "linux/processes.c",
    "linux/signals.c",
];

/// `java` in the set-up's folder, with the loader and a jar on its class path.
fn launch(setup: &Setup, program: &Jar) -> Result<Command> {
    let mut java = jar::java(&Jdk::usual()?);
    java.arg("-cp").arg(std::env::join_paths([&program.path, &setup.jars.loader()])?);
    java.args(["-Dnestedvm.loader=true", "-Dnestedvm.statistics=true"]);
    java.env("NESTEDVM_CACHE_DIR", setup.folder.path().join("cache")).current_dir(&setup.folder);
    Ok(java)
}

fn sample(setup: &Setup) -> Result<Jar> {
    Jar::translate(&setup.folder.path().join("sample.elf"), &["--class=Sample"])
}

fn qemu(folder: &Path, arguments: &[&str]) -> Result<Outcome> {
    let mut qemu = Command::new(debian::program("qemu-mipsel", &["qemu-user"])?);
    qemu.args(["-L", TOOLCHAIN]).args(arguments).current_dir(folder).outcome()
}

fn ensure_compiled(outcome: &Outcome) -> Result<()> {
    let count = outcome.stderr.lines().find_map(|line| line.strip_prefix("interpreted instructions: "));
    let count: u64 = count.with_context(|| format!("{outcome:?}"))?.parse()?;
    // The library's loop alone has 30 million. The dynamic linker is always interpreted.
    ensure!(count < 10_000_000, "{count} instructions were interpreted");
    Ok(())
}

/// Builds `host.elf`, and returns its arguments and what it does with them.
fn host_and_plugins(folder: &Path) -> Result<(PathBuf, [&'static str; 2], Outcome)> {
    let plugins = ["./1.so", "./2.so"];
    for (variant, name) in (1..).zip(plugins) {
        cross_compile(
            "tests/tests/loader/plugin.cpp",
            &format!("-shared -fPIC -DVARIANT={variant}"),
            &folder.join(name),
        )?;
    }
    cross_compile("tests/tests/loader/host.cpp", "-pie -fPIE", &folder.join("host.elf"))?;
    let expected = qemu(folder, &[&["host.elf"], &plugins[..]].concat())?;
    ensure!(expected.status == 0, "{expected:?}");
    Ok((folder.join("host.elf"), plugins, expected))
}

#[test]
fn a_static_program_is_translated_for_execve() -> Result<()> {
    let setup = Setup::shared()?;
    let (program, arguments) = (sample(&setup)?, ["Sample", "exec", "soft-float.elf", "crash"]);
    let with = launch(&setup, &program)?.args(arguments).outcome()?;
    ensure!(with.status == 139 && with.stderr.contains(".read_from("), "{with:?}");
    let mut java = jar::java(&Jdk::usual()?);
    let without = java.args(["-Dnestedvm.loader=true", "-jar"]).arg(&program.path).outcome()?;
    ensure!(without.status == 2 && without.stderr.contains("not on the class path"), "{without:?}");
    Ok(())
}

#[test]
fn a_library_is_translated_for_dlopen() -> Result<()> {
    let (setup, folder) = (Setup::shared()?, tempfile::tempdir()?);
    let (host, plugins, expected) = host_and_plugins(folder.path())?;
    // The library forks, which the program cannot foresee.
    let program = Jar::translate(&host, &["--class=Host", "--faithful-frames"])?;
    let outcome = launch(&setup, &program)?.arg("Host").args(plugins).current_dir(&folder).outcome()?;
    outcome.ensure_matches(&expected)?;
    ensure_compiled(&outcome)
}

#[test]
fn a_dynamic_program_and_its_libraries_are_translated_for_execve() -> Result<()> {
    if !full() {
        return Ok(());
    }
    let (setup, folder) = (Setup::shared()?, tempfile::tempdir()?);
    let launcher = sample(&setup)?;
    let execute = |arguments: &[&str]| {
        let mut java = launch(&setup, &launcher)?;
        java.arg(format!("-Dnestedvm.mountReadOnly=/lib={TOOLCHAIN}/lib")).current_dir(&folder);
        java.args(["-Dnestedvm.mount=/work=.", "-Dnestedvm.directory=/work", "Sample", "exec"]);
        java.args(arguments).outcome()
    };
    let (_, plugins, expected) = host_and_plugins(folder.path())?;
    let outcome = execute(&[&["host.elf"], &plugins[..]].concat())?;
    outcome.ensure_matches(&expected)?;
    ensure_compiled(&outcome)?;
    for program in CROSSING {
        let source = root().join("tests/programs").join(program);
        let text = std::fs::read_to_string(&source)?;
        let flags = text.lines().find_map(|line| Some(line.split_once("@cflags ")?.1)).unwrap_or_default();
        cross_compile(
            source,
            &format!("-pie -fPIE -Itests/programs {flags}"),
            &folder.path().join("test.elf"),
        )?;
        execute(&["test.elf"])?.ensure_matches(&qemu(folder.path(), &["test.elf"])?).context(program)?;
    }
    Ok(())
}
