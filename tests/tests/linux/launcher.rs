//! `java -jar`: the host's signals, terminals and locks, and the options that confine a program.

use std::os::unix::fs::MetadataExt;
use std::process::Command;

use nestedvm_tests::tools::debian;
use nestedvm_tests::{Jdk, Result, Run, jar, process};

use crate::Session;
use crate::embedding::PROBE;

fn probe(options: &[&str], commands: &[&str]) -> Result<Command> {
    let mut java = jar::java(&Jdk::usual()?);
    java.args(options).arg("-jar").arg(&PROBE.path).args(commands);
    Ok(java)
}

#[test]
fn a_signal_to_the_jvm_reaches_the_program() -> Result<()> {
    for (setup, signal, then, status) in [
        ("handle 2", "-INT", "spin", 42),
        ("handle 15", "-TERM", "input", 55),
        ("env A", "-TERM", "spin", 143),
    ] {
        // A test runner in the background has SIGINT ignored, which the JVM would inherit.
        let java = probe(&[], &[setup, then])?;
        let mut command = Command::new("env");
        command.arg("--default-signal").arg(java.get_program()).args(java.get_args());
        let mut session = Session::start(&mut command)?;
        let _keeps_input_open = session.child.stdin.take();
        session.line()?;
        Command::new("sh").arg("-c").arg(format!("kill {signal} {}", session.child.id())).stdout_text()?;
        assert_eq!(session.child.wait()?.code(), Some(status), "{setup}");
    }
    Ok(())
}

#[test]
fn a_program_that_hangs_shows_the_tests_where() -> Result<()> {
    let mut session = Session::start(&mut probe(&[], &["env A", "wait"])?)?;
    session.line()?;
    let threads = process::kill_hung(&session.program, &mut session.child)?;
    assert!(threads.contains("\"nestedvm-2\""), "{threads}");
    Ok(())
}

#[test]
fn a_terminal_is_told_from_a_pipe() -> Result<()> {
    let java = probe(&[], &["terminal"])?;
    let mut script = Command::new(debian::program("script", &["bsdutils"])?);
    script.args(["--quiet", "--command", &format!("{java:?}; {java:?} | cat"), "/dev/null"]);
    assert_eq!(script.stdout_text()?, "1\r\n0\r\n");
    Ok(())
}

#[test]
fn a_redirected_stream_is_the_file_itself() -> Result<()> {
    let file = tempfile::NamedTempFile::new()?;
    let mut java = probe(&[], &["inode /dev/stdin"])?;
    let output = java.stdin(file.reopen()?).output()?;
    assert_eq!(String::from_utf8(output.stdout)?, format!("{}\n", file.as_file().metadata()?.ino() as i32));
    Ok(())
}

#[test]
fn locks_and_mappings_keep_other_jvms_out() -> Result<()> {
    let folder = tempfile::tempdir()?;
    std::fs::write(folder.path().join("file"), "text")?;
    let run = |commands: &[&str]| probe(&[], commands)?.current_dir(&folder).stdout_text();
    // Touching the file and appending to it each close a descriptor, which must not drop the locks.
    let path = folder.path().join("file").display().to_string();
    let (touch, append) = (format!("touch {path}"), format!("append {path} more"));
    let mut holder = Session::start(
        probe(&[], &["open file w", "flock", "map", &touch, &append, "wait"])?.current_dir(&folder),
    )?;
    for _ in 0..5 {
        assert_eq!(holder.line()?, "ok");
    }
    assert_eq!(run(&["open file w", "flock", "lock", "map"])?, "ok\nEAGAIN\nEAGAIN\nEAGAIN\n");
    drop(holder);
    assert_eq!(run(&["open file w", "flock", "lock", "map"])?, "ok\nok\nok\nok\n");
    Ok(())
}

#[test]
fn properties_confine_and_limit_a_program() -> Result<()> {
    let folder = tempfile::tempdir()?;
    let file = folder.path().join("file");
    std::fs::write(&file, "text")?;
    let by_host_path = format!("read {}", file.display());
    let commands = [&by_host_path[..], "read file", "write file x", "env SHOWN", "env HIDDEN"];
    let run = |options: &[&str]| {
        probe(options, &commands)?.envs([("SHOWN", "1"), ("HIDDEN", "2")]).current_dir(&folder).stdout_text()
    };
    let mount = format!("-Dnestedvm.mountReadOnly=/in={}", folder.path().display());
    assert_eq!(run(&["-Dnestedvm.sandbox=true"])?, "ENOENT\nENOENT\nENOENT\nunset\nunset\n");
    assert_eq!(
        run(&[&mount, "-Dnestedvm.directory=/in", "-Dnestedvm.env=SHOWN"])?,
        "ENOENT\ntext\nEROFS\n1\nunset\n"
    );
    assert_eq!(run(&[])?, "text\ntext\nok\n1\n2\n");

    let capped =
        probe(&["-Dnestedvm.memory=4m", "-Dnestedvm.stack=64k"], &["exhaust megabytes"])?.stdout_text()?;
    assert_eq!(capped, "2 ENOMEM\n");
    for wrong in
        ["memory=lots", "sandbox=yes", "mount=/in=no-such-folder", "network=localhost", "sandbx=true"]
    {
        let outcome = probe(&[&format!("-Dnestedvm.{wrong}")], &["env A"])?.outcome()?;
        assert_eq!((outcome.status, &outcome.stdout[..]), (2, ""));
        assert!(outcome.stderr.starts_with(&format!("nestedvm: -Dnestedvm.{wrong}: ")), "{}", outcome.stderr);
    }
    Ok(())
}
