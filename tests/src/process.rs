//! Running other programs.

use std::fs::{self, File};
use std::path::Path;
use std::process::{Child, Command, ExitStatus};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};

/// How a program ended and what it wrote.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Outcome {
    /// The exit status, 128 + the signal that killed it, or [`Outcome::TIMED_OUT`].
    pub status: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Outcome {
    pub const TIMED_OUT: i32 = -1;

    /// Fails, showing the first difference, unless the status and standard output are the same.
    pub fn ensure_matches(&self, expected: &Outcome) -> Result<()> {
        let mut problems = Vec::new();
        if self.status != expected.status {
            problems.push(format!("expected {}, got {}", expected.ending(), self.ending()));
        }
        if self.stdout != expected.stdout {
            let lines = |text| str::split_inclusive(text, '\n');
            let same = lines(&self.stdout).zip(lines(&expected.stdout)).take_while(|(a, b)| a == b).count();
            let line = |text| lines(text).nth(same).unwrap_or_default();
            let (wanted, got) = (line(&expected.stdout), line(&self.stdout));
            problems.push(format!("output line {}: expected {wanted:?}, got {got:?}", same + 1));
        }
        problems.extend((!problems.is_empty()).then(|| self.stderr_excerpt()));
        ensure!(problems.is_empty(), "{}", problems.join("\n").trim_end());
        Ok(())
    }

    /// The standard output of a run that had to succeed.
    pub fn success(self) -> Result<String> {
        ensure!(self.status == 0, "{}\n{}{}", self.ending(), self.stdout, self.stderr_excerpt());
        Ok(self.stdout)
    }

    fn ending(&self) -> String {
        if self.status == Self::TIMED_OUT {
            "a timeout".to_owned()
        } else {
            format!("status {}", self.status)
        }
    }

    fn stderr_excerpt(&self) -> String {
        let lines = if self.status == Self::TIMED_OUT { usize::MAX } else { 30 };
        self.stderr.split_inclusive('\n').take(lines).collect()
    }
}

/// What a guest program is given. It runs in a new, empty folder and sees no other environment.
#[derive(Clone, Debug)]
pub struct Invocation {
    pub args: Vec<String>,
    pub env: Vec<(String, String)>,
    pub stdin: Vec<u8>,
    pub timeout: Duration,
}

impl Default for Invocation {
    fn default() -> Self {
        let env = vec![("LC_ALL".to_owned(), "C.UTF-8".to_owned())];
        Self { args: Vec::new(), env, stdin: Vec::new(), timeout: Duration::from_secs(300) }
    }
}

impl Invocation {
    pub fn with_args(args: &[&str]) -> Self {
        Self { args: args.iter().map(|&arg| arg.to_owned()).collect(), ..Self::default() }
    }

    /// Runs `command`, which starts the guest and must name it by an absolute path.
    pub fn run(&self, command: &mut Command) -> Result<Outcome> {
        let folder = tempfile::tempdir()?;
        command.args(&self.args).env_clear().envs(self.env.iter().cloned()).current_dir(&folder);
        capture(command, &self.stdin, self.timeout)
    }
}

/// A limit on processor time, which unlike a timeout means the same however busy the machine is.
#[derive(Clone, Debug)]
pub(crate) struct CpuLimit(pub String);

impl CpuLimit {
    pub fn seconds(seconds: u32) -> Self {
        Self(format!("ulimit -t {seconds}; exec \"$@\""))
    }

    /// The program and arguments of `command`, under the limit.
    pub fn around(&self, command: &Command) -> Command {
        let mut shell = Command::new("/bin/sh");
        shell.args(["-c", &self.0, "sh"]).arg(command.get_program()).args(command.get_args());
        shell
    }
}

/// The three ways in which tools are run.
pub trait Run {
    /// Captures the output, whatever the status.
    fn outcome(&mut self) -> Result<Outcome>;
    /// Returns the standard output; failure is an error that shows the command and its output.
    fn stdout_text(&mut self) -> Result<String>;
    /// Lets the output through; failure is an error.
    fn visibly(&mut self) -> Result<()>;
}

impl Run for Command {
    fn outcome(&mut self) -> Result<Outcome> {
        capture(self, b"", Duration::from_secs(3600))
    }

    fn stdout_text(&mut self) -> Result<String> {
        self.outcome()?.success().with_context(|| format!("{self:?} failed"))
    }

    fn visibly(&mut self) -> Result<()> {
        let status = spawn(self)?.wait()?;
        ensure!(status.success(), "{self:?} failed ({status})");
        Ok(())
    }
}

fn spawn(command: &mut Command) -> Result<Child> {
    command.spawn().with_context(|| format!("cannot run {}", command.get_program().display()))
}

/// Files stand in for pipes, so that nothing can block on a full buffer or a surviving grandchild.
fn capture(command: &mut Command, stdin: &[u8], timeout: Duration) -> Result<Outcome> {
    let folder = tempfile::tempdir()?;
    let [input, output, errors] = ["stdin", "stdout", "stderr"].map(|name| folder.path().join(name));
    fs::write(&input, stdin)?;
    command.stdin(File::open(input)?).stdout(File::create(&output)?).stderr(File::create(&errors)?);
    let mut child = spawn(command)?;
    let (status, threads) = match wait(&mut child, timeout)? {
        Some(status) => (status, String::new()),
        None => (Outcome::TIMED_OUT, kill_hung(command, &mut child)?),
    };
    let text = |path| fs::read(path).map(|bytes| escape_invalid(&bytes));
    Ok(Outcome { status, stdout: text(output)?, stderr: text(errors)? + &threads })
}

/// Unlike a lossy conversion, this keeps different binary outputs different.
pub fn escape_invalid(bytes: &[u8]) -> String {
    bytes.utf8_chunks().map(|chunk| format!("{}{}", chunk.valid(), chunk.invalid().escape_ascii())).collect()
}

fn wait(child: &mut Child, timeout: Duration) -> Result<Option<i32>> {
    let start = Instant::now();
    while start.elapsed() < timeout {
        if let Some(status) = child.try_wait()? {
            return shell_status(status).map(Some);
        }
        std::thread::sleep((start.elapsed() / 8).clamp(Duration::from_millis(1), Duration::from_millis(50)));
    }
    Ok(None)
}

/// Ends the `child` that `command` started. If it is a JVM, returns the stacks that its threads had.
pub fn kill_hung(command: &Command, child: &mut Child) -> Result<String> {
    let program = Path::new(command.get_program());
    let threads = program.ends_with("java").then(|| {
        let mut jstack = Command::new(program.with_file_name("jstack"));
        capture(jstack.arg(child.id().to_string()), b"", Duration::from_secs(60))
    });
    child.kill()?;
    child.wait()?;
    Ok(threads.transpose()?.map(|dump| dump.stdout).unwrap_or_default())
}

fn shell_status(status: ExitStatus) -> Result<i32> {
    #[cfg(unix)]
    if let Some(signal) = std::os::unix::process::ExitStatusExt::signal(&status) {
        return Ok(128 + signal);
    }
    let Some(code) = status.code() else { bail!("unexpected {status}") };
    Ok(code)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn shell(script: &str) -> Outcome {
        Command::new("sh").args(["-c", script]).outcome().unwrap()
    }

    #[test]
    fn a_signal_reads_as_in_a_shell() {
        assert_eq!(shell("kill -TERM $$").status, 143);
    }

    #[test]
    fn differences_in_status_text_and_binary_output_are_noticed() {
        let expected = shell(r"printf 'a\n\377'");
        assert!(expected.ensure_matches(&expected).is_ok());
        for script in [r"printf 'a\n\376'", r"printf 'a\n'", r"printf 'a\n\377'; exit 1"] {
            assert!(shell(script).ensure_matches(&expected).is_err(), "{script}");
        }
    }
}
