//! The runtime as a Linux: real shells, a real database, threads, and the sandbox. Single system calls
//! are compared with `qemu-user` by the programs in `tests/programs/linux`.

mod database;
mod embedding;
mod launcher;
mod manual;
mod shells;
mod threads;

use std::io::{BufRead, BufReader, Lines, Write};
use std::path::PathBuf;
use std::process::{Child, ChildStdout, Command, Stdio};

use nestedvm_tests::{Context, Result, full, root};

fn here(name: &str) -> PathBuf {
    root().join("tests/tests/linux").join(name)
}

/// How often to repeat something that a race could spoil.
fn repeats(usually: usize, in_full: usize) -> usize {
    if full() { in_full } else { usually }
}

/// A child process that a test talks to by lines, and that does not outlive it.
struct Session {
    child: Child,
    lines: Lines<BufReader<ChildStdout>>,
}

impl Session {
    fn start(command: &mut Command) -> Result<Self> {
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
        let lines = BufReader::new(child.stdout.take().expect("piped")).lines();
        Ok(Self { child, lines })
    }

    fn line(&mut self) -> Result<String> {
        Ok(self.lines.next().context("the program ended early")??)
    }

    fn ask(&mut self, line: &str) -> Result<String> {
        writeln!(self.child.stdin.as_mut().expect("piped"), "{line}")?;
        self.line()
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        // Both fail only if it has ended already.
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
