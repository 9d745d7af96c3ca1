//! The runtime as a Linux: real shells, a real database, threads, and the sandbox. Single system calls
//! are compared with `qemu-user` by the programs in `tests/programs/linux`.

mod database;
mod embedding;
mod launcher;
mod manual;
mod pinning;
mod shells;
mod threads;

use std::io::{BufRead, BufReader, Write};
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};

use nestedvm_tests::{Invocation, Result, bail, full, process, root};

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
    program: Command,
    lines: Receiver<std::io::Result<String>>,
}

impl Session {
    fn start(command: &mut Command) -> Result<Self> {
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
        let output = BufReader::new(child.stdout.take().expect("piped"));
        let (sender, lines) = mpsc::channel();
        std::thread::spawn(move || output.lines().try_for_each(|line| sender.send(line)));
        Ok(Self { child, program: Command::new(command.get_program()), lines })
    }

    fn line(&mut self) -> Result<String> {
        match self.lines.recv_timeout(Invocation::default().timeout) {
            Ok(line) => Ok(line?),
            Err(RecvTimeoutError::Disconnected) => bail!("the program ended early"),
            Err(RecvTimeoutError::Timeout) => {
                bail!("the program hangs\n{}", process::kill_hung(&self.program, &mut self.child)?)
            }
        }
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
