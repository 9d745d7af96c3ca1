//! Debian's own stripped busybox and bash, against the same packages built for this machine.

use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use nestedvm_tests::tools::{debian, maven_class_path};
use nestedvm_tests::{Context, Invocation, Jar, Jdk, Outcome, Result, Run, jar};

use crate::embedding::run_java_with;
use crate::{Session, here};

fn program(package: &str, name: &str, architecture: &str) -> Result<PathBuf> {
    let files = debian::unpacked(package, architecture)?;
    let merged = files.join("usr/bin").join(name);
    Ok(if merged.exists() { merged } else { files.join("bin").join(name) })
}

fn native_architecture() -> Result<String> {
    Ok(Command::new("dpkg").arg("--print-architecture").stdout_text()?.trim().to_owned())
}

static BUSYBOX: LazyLock<Jar> =
    LazyLock::new(|| Jar::translate(&program("busybox-static", "busybox", "mipsel").unwrap(), &[]).unwrap());

/// Runs a script with nothing on the PATH but the tools of one busybox.
fn run(shell: &mut Command, architecture: &str, script: &Path) -> Result<Outcome> {
    let tools = tempfile::tempdir()?;
    let busybox = program("busybox-static", "busybox", architecture)?;
    let native = program("busybox-static", "busybox", &native_architecture()?)?;
    for name in Command::new(native).arg("--list").stdout_text()?.lines() {
        symlink(&busybox, tools.path().join(name))?;
    }
    let port = std::net::TcpListener::bind("127.0.0.1:0")?.local_addr()?.port();
    let mut invocation = Invocation::with_args(&[&script.to_string_lossy(), &port.to_string()]);
    invocation.env.push(("PATH".to_owned(), tools.path().display().to_string()));
    invocation.run(shell)
}

fn natively(package: &str, name: &str, arguments: &[&str], script: &Path) -> Result<Outcome> {
    let architecture = native_architecture()?;
    let mut native = Command::new(program(package, name, &architecture)?);
    let outcome = run(native.args(arguments), &architecture, script)?;
    assert!(outcome.stdout.ends_with("finished\n"), "the native shell is at fault: {outcome:?}");
    Ok(outcome)
}

fn compare(jar: &Jar, package: &str, name: &str, arguments: &[&str], script: &str) -> Result<()> {
    let script = here("scripts").join(script);
    let expected = natively(package, name, arguments, &script)?;
    run(jar.command(&Jdk::usual()?).args(arguments), "mipsel", &script)?.ensure_matches(&expected)
}

fn busybox(script: &str) -> Result<()> {
    compare(&BUSYBOX, "busybox-static", "busybox", &["sh"], script)
}

#[test]
fn busybox_runs_the_shell_language() -> Result<()> {
    busybox("language.sh")
}

#[test]
fn busybox_runs_its_tools() -> Result<()> {
    busybox("tools.sh")
}

#[test]
fn busybox_serves_and_fetches_pages() -> Result<()> {
    busybox("web.sh")
}

#[test]
fn busybox_works_in_any_kind_of_file_system() -> Result<()> {
    let jimfs = maven_class_path(&["com.google.jimfs:jimfs:1.3.0"])?;
    let jimfs: Vec<_> = std::env::split_paths(&jimfs).collect();
    for (script, kinds) in
        [("files.sh", "disk zip memory memory-unix"), ("links.sh", "disk memory memory-unix")]
    {
        let script = here("scripts").join(script);
        let expected = natively("busybox-static", "busybox", &["sh"], &script)?;
        let kinds: Vec<_> = kinds.split(' ').collect();
        let text = std::fs::read_to_string(script)?;
        let arguments = [&[&text[..]], &kinds[..]].concat();
        let outputs = run_java_with(&Jdk::usual()?, &BUSYBOX, &jimfs, "Mounts", &arguments)?;
        let outputs: Vec<_> = outputs.split_terminator('\0').collect();
        assert_eq!(outputs.len(), kinds.len());
        for (kind, output) in kinds.into_iter().zip(outputs) {
            let outcome = Outcome { stdout: output.to_owned(), ..expected.clone() };
            outcome.ensure_matches(&expected).context(kind)?;
        }
    }
    Ok(())
}

#[test]
fn fifos_of_the_host_reach_its_processes() -> Result<()> {
    let folder = tempfile::tempdir()?;
    Command::new("mkfifo").args(["in", "out"]).current_dir(&folder).stdout_text()?;
    // Readers that are killed, one as it opens and one as it reads, must not take what comes later.
    let script = "cat in & sleep 0.3; kill $!; wait
        exec 3<> in; cat in 3>&- & sleep 0.3; kill $!; wait; exec 3>&-
        echo ready; tr a-z A-Z < in > out; echo finished";
    let mut guest =
        Session::start(BUSYBOX.command(&Jdk::usual()?).args(["sh", "-c", script]).current_dir(&folder))?;
    assert_eq!(guest.line()?, "ready");
    let mut native =
        Session::start(Command::new("sh").args(["-c", "echo text > in; exec cat out"]).current_dir(&folder))?;
    assert_eq!([native.line()?, guest.line()?], ["TEXT", "finished"]);
    Ok(())
}

#[test]
fn bash_runs_scripts_and_untranslated_tools() -> Result<()> {
    let jar = Jar::translate(&program("bash-static", "bash-static", "mipsel")?, &[])?;
    for script in ["language.sh", "bash.sh", "tools.sh"] {
        compare(&jar, "bash-static", "bash-static", &[], script)?;
    }
    Ok(())
}

#[test]
fn a_dynamically_linked_file_is_executed_with_its_linker() -> Result<()> {
    let files = debian::unpacked("libc6", "mipsel")?;
    let merged = files.join("usr/lib/mipsel-linux-gnu/libc.so.6").exists();
    let mount = format!(
        "-Dnestedvm.mountReadOnly=/lib={}",
        files.join(if merged { "usr/lib" } else { "lib" }).join("mipsel-linux-gnu").display()
    );
    let mut java = jar::java(&Jdk::usual()?);
    let banner =
        java.arg(mount).arg("-jar").arg(&BUSYBOX.path).args(["env", "/lib/libc.so.6"]).stdout_text()?;
    assert!(banner.starts_with("GNU C Library"), "{banner}");
    Ok(())
}
