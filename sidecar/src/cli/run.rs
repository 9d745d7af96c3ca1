//! `nestedvm run`.

use super::cache::Cache;
use super::report::{Failure, Reporter, Result};
use super::source::{self, Source};
use clap::ValueHint;
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};
use std::{env, io};

const EXAMPLES: &str = "\
Examples:
  nestedvm run lua.elf -- -e 'print(6 * 7)'
  nestedvm run convert.elf --mount-read-only /in=photos --memory 256m -- /in/cat.jpg

The JVM is the one in JAVA_HOME, or else `java` on PATH. NESTEDVM_CACHE_DIR moves the cache.";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    /// A MIPS Linux executable
    #[arg(value_hint = ValueHint::FilePath)]
    input: PathBuf,
    /// The program's arguments
    #[arg(last = true, value_name = "ARGS")]
    arguments: Vec<OsString>,
    /// Pass an option to the JVM, as in -J-Xmx4g (repeatable)
    #[arg(short = 'J', long = "java-option", value_name = "OPTION", allow_hyphen_values = true)]
    java_options: Vec<OsString>,
    /// Report the time that each phase of a translation takes
    #[arg(long)]
    pub timings: bool,
    #[command(flatten)]
    guest: Guest,
    #[command(flatten)]
    source: source::Options,
}

/// The system properties that the runtime's launcher reads.
#[derive(clap::Args)]
#[command(next_help_heading = "Guest")]
struct Guest {
    /// The name that the program sees as its own [default: INPUT]
    #[arg(long, value_name = "NAME", allow_hyphen_values = true)]
    argv0: Option<OsString>,
    /// The most memory that the program may use, such as 256m
    #[arg(long, value_name = "SIZE")]
    memory: Option<String>,
    /// The size of its stack
    #[arg(long, value_name = "SIZE")]
    stack: Option<String>,
    /// Its working folder, as a guest path
    #[arg(long, value_name = "PATH")]
    directory: Option<String>,
    /// Print each system call to standard error
    #[arg(long)]
    trace: bool,
    /// Grant only the standard streams and what the next four options name; each of them implies this
    #[arg(long)]
    sandbox: bool,
    /// Grant a host folder (repeatable)
    #[arg(long, value_name = "GUEST=HOST", value_parser = list_item)]
    mount: Vec<String>,
    /// Grant a host folder for reading (repeatable)
    #[arg(long, value_name = "GUEST=HOST", value_parser = list_item)]
    mount_read_only: Vec<String>,
    /// Pass on or set an environment variable (repeatable)
    #[arg(long, value_name = "NAME[=VALUE]", value_parser = list_item)]
    env: Vec<String>,
    /// Grant a network address (repeatable)
    #[arg(long, value_name = "HOST:PORT", value_parser = list_item)]
    network: Vec<String>,
}

/// The launcher splits lists at commas, so one here would grant something that was not meant.
fn list_item(text: &str) -> std::result::Result<String, &'static str> {
    if text.is_empty() || text.contains(',') {
        return Err("it cannot be empty or contain a comma; repeat the option for several values");
    }
    Ok(text.to_owned())
}

impl Guest {
    fn properties(&self, input: &Path) -> Vec<OsString> {
        let flag = |set: bool| set.then(|| "true".to_owned());
        let list = |items: &[String]| (!items.is_empty()).then(|| items.join(","));
        let values = [
            ("memory", self.memory.clone()),
            ("stack", self.stack.clone()),
            ("directory", self.directory.clone()),
            ("trace", flag(self.trace)),
            ("sandbox", flag(self.sandbox)),
            ("mount", list(&self.mount)),
            ("mountReadOnly", list(&self.mount_read_only)),
            ("env", list(&self.env)),
            ("network", list(&self.network)),
        ];
        let argv0 = [OsStr::new("-Dnestedvm.argv0="), self.argv0.as_deref().unwrap_or(input.as_os_str())];
        let set = values
            .into_iter()
            .filter_map(|(name, value)| Some(format!("-Dnestedvm.{name}={}", value?).into()));
        set.chain([argv0.into_iter().collect()]).collect()
    }
}

pub fn execute(arguments: &Arguments, reporter: &Reporter) -> Result<ExitCode> {
    let source = Source::read(&arguments.input, &arguments.source)?;
    let jar = Cache::open()?.jar(&source, true, reporter)?.path;

    let home = env::var_os("JAVA_HOME").filter(|home| !home.is_empty());
    let java = home.map_or_else(|| "java".into(), |home| Path::new(&home).join("bin").join("java"));
    let mut command = Command::new(&java);
    command.arg("-XX:-UsePerfData").args(arguments.guest.properties(&arguments.input));
    command.args(&arguments.java_options).arg("-jar").arg(jar).args(&arguments.arguments);
    hand_over(&mut command).map_err(|error| {
        Failure::at(&java)(format!(
            "cannot start Java: {error}\n  install Java 17 or later, and put it on PATH or in JAVA_HOME"
        ))
    })
}

/// The JVM takes this process's place, so signals and the exit status need no relaying.
#[cfg(unix)]
fn hand_over(command: &mut Command) -> io::Result<ExitCode> {
    Err(std::os::unix::process::CommandExt::exec(command))
}

#[cfg(not(unix))]
fn hand_over(command: &mut Command) -> io::Result<ExitCode> {
    Ok(command.status()?.code().map_or(ExitCode::FAILURE, |code| ExitCode::from(code as u8)))
}
