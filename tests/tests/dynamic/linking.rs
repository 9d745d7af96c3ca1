//! What `ld.so` decides: versions, interposition, copies, TLS, constructors, `dlopen` and exceptions.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use nestedvm_tests::tools::debian;
use nestedvm_tests::{Build, Context, Invocation, Jar, Result, Run, ensure, full, root, sidecar};

use crate::{folder_of, library, qemu, run_counting, source, text};

/// Several times what the linker interprets, and a fraction of what the plug-in's loop would take.
const MOST_INTERPRETED: u64 = 1_000_000;

fn toolchain_root(config: &str) -> PathBuf {
    format!("/usr/{}-linux-gnu", if config.contains("-be") { "mips" } else { "mipsel" }).into()
}

fn check_linking(config: &str, sysroot: Option<&Path>) -> Result<()> {
    let shared = &config.replace("-nopic", "");
    let versions = format!("-Wl,--version-script={}", root().join(source("base.map")).display());
    let base = Build::new(shared, source("base.c"))?.flags([versions]).shared_library()?;
    let (middle, helper) = (library(shared, "middle.c", &[&base])?, library(shared, "helper.c", &[])?);
    let (plugin, provider) = (library(shared, "plugin.c", &[&helper])?, library(shared, "provider.c", &[])?);
    let program = Build::new(config, source("program.c"))?
        .sources([&middle, &base])
        .flags(["-rdynamic"])
        .executable()?;

    let folder = folder_of(&[&base, &middle, &helper, &plugin, &provider])?;
    let (libraries, plugin) = (text(folder.path()).to_owned(), folder.path().join("plugin.so"));
    let mut invocation =
        Invocation::with_args(&["provider.so", text(&plugin), &format!("{libraries}/middle.so"), "1000000"]);
    invocation.env.push(("LD_LIBRARY_PATH".into(), libraries.clone()));
    let expected = qemu(sysroot.unwrap_or(&toolchain_root(config)), &program, &[], &invocation)?;
    ensure!(expected.status == 3 && expected.stdout.ends_with("base stops\n"), "{expected:?}");

    let mut options = vec!["-L", &libraries];
    options.extend(sysroot.iter().flat_map(|sysroot| ["--sysroot", text(sysroot)]));
    let unnamed = Jar::translate(&program, &options)?;
    let (actual, interpreted) = run_counting(&unnamed, &invocation)?;
    actual.ensure_matches(&expected).context("with plug-ins that were not translated")?;
    ensure!(interpreted > 10 * MOST_INTERPRETED, "the loop is too short to show anything");

    options.extend(["--dlopen", "provider.so", "--dlopen", text(&plugin)]);
    let named = Jar::translate(&program, &options)?;
    let check = |when: &str| {
        let (actual, interpreted) = run_counting(&named, &invocation)?;
        actual.ensure_matches(&expected).with_context(|| when.to_owned())?;
        ensure!(interpreted < MOST_INTERPRETED, "{when}: {}", actual.stderr);
        Ok(())
    };
    // The jar's libraries win over any that the environment points to.
    fs::copy(&helper, folder.path().join("base.so"))?;
    check("with the plug-in's file in place")?;
    drop(folder);
    check("with no files left")
}

#[test]
fn a_position_independent_program() -> Result<()> {
    let more: &[&str] = if full() { &["gcc-O0-dynamic", "gcc-Os-be-stripped-dynamic"] } else { &[] };
    ["gcc-O2-dynamic"].iter().chain(more).try_for_each(|config| check_linking(config, None).context(*config))
}

#[test]
fn a_program_with_copies_and_a_plt() -> Result<()> {
    check_linking("gcc-O2-nopic-dynamic", None)
}

#[test]
fn a_program_for_musl() -> Result<()> {
    check_linking("zig-O2-dynamic", Some(&debian::unpacked("musl", "mipsel")?))
}

#[test]
fn exceptions_cross_libraries() -> Result<()> {
    let more: &[&str] = if full() { &["gcc-O2-nopic-dynamic", "gcc-O0-be-stripped-dynamic"] } else { &[] };
    for config in ["gcc-O2-dynamic"].iter().chain(more) {
        let thrower = library(&config.replace("-nopic", ""), "thrower.cpp", &[])?;
        let program = Build::new(config, source("catcher.cpp"))?.sources([&thrower]);
        let program = program.flags(["-Wl,-rpath,$ORIGIN"]).executable()?;
        let folder = folder_of(&[&program, &thrower])?;
        let program = folder.path().join("catcher.elf");
        let expected = qemu(&toolchain_root(config), &program, &[], &Invocation::default())?;
        ensure!(expected.stdout.ends_with("4 2.5\n"), "{expected:?}");
        let jar = Jar::translate(&program, &[])?;
        drop(folder);
        let (actual, interpreted) = run_counting(&jar, &Invocation::default())?;
        actual.ensure_matches(&expected).context(*config)?;
        ensure!(interpreted < MOST_INTERPRETED, "{}", actual.stderr);
    }
    Ok(())
}

#[test]
fn calls_are_direct_and_the_unreachable_is_left_out() -> Result<()> {
    let hello = Build::new("gcc-O2-dynamic", "tests/workloads/start-hello.c")?.executable()?;
    let inspect =
        |options: &[&str]| Command::new(sidecar()?).arg("inspect").arg(&hello).args(options).stdout_text();
    let report = inspect(&[])?;
    let has = |function: &str| report.contains(&format!("  {function}\n"));
    ensure!(has("malloc") && has("exit"), "{report}");
    for function in ["fork", "getaddrinfo", "regcomp", "setcontext", "strftime", "xdr_int"] {
        ensure!(!has(function), "{function} is translated");
    }
    let main = inspect(&["--function", "main"])?;
    ensure!(main.contains("invokestatic") && main.contains("printf") && !main.contains("$call"), "{main}");
    Ok(())
}

#[test]
fn arithmetic_is_as_fast_as_in_a_static_program() -> Result<()> {
    let asks_runtime = |statement: &str| -> Result<bool> {
        let source = format!(
            "#include <fenv.h>\n#include <math.h>\nvolatile double x = 2;\n\
             int main(int argc, char **argv) {{ {statement} x = x * sqrt(x); }}"
        );
        let program = Build::from_text("gcc-O2-dynamic", "product.c", &source)?.executable()?;
        let listing =
            Command::new(sidecar()?).arg("inspect").arg(program).arg("--function=main").stdout_text()?;
        Ok(listing.contains("Fpu.mul"))
    };
    ensure!(!asks_runtime("")? && asks_runtime("fesetround(argc);")?);
    Ok(())
}
