//! Messages and progress: text on standard error, or JSON lines on standard output.

use indicatif::{ProgressBar, ProgressStyle};
use nestedvm::translate::Progress;
use serde::Serialize;
use std::fmt::Display;
use std::io::{self, Write};
use std::panic::{self, AssertUnwindSafe};
use std::path::Path;
use std::process::ExitCode;
use std::sync::OnceLock;
use std::time::Duration;

pub type Result<T> = std::result::Result<T, Failure>;

/// A complete message: the place, the cause and the way out.
pub struct Failure(pub String);

impl Failure {
    pub fn at<E: Display>(path: impl AsRef<Path>) -> impl Fn(E) -> Failure {
        move |cause| Failure(format!("{}: {cause}", path.as_ref().display()))
    }
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Format {
    Human,
    Json,
}

#[derive(Clone, Copy, clap::Args)]
#[group(id = "reporting")]
#[command(next_help_heading = "Messages")]
pub struct Arguments {
    /// Write text to standard error, or one JSON object a line to standard output
    #[arg(long, value_name = "FORMAT", default_value = "human")]
    message_format: Format,
    /// Report the time that each phase takes
    #[arg(long)]
    timings: bool,
}

impl Arguments {
    pub fn human(timings: bool) -> Arguments {
        Arguments { message_format: Format::Human, timings }
    }
}

/// The files written for one input.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Artifact {
    pub input: String,
    pub entry_class: String,
    pub jar: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub source_root: Option<String>,
    pub manifest: Option<String>,
    pub sources_jar: Option<String>,
}

#[derive(Serialize)]
#[serde(tag = "type", rename_all = "lowercase")]
enum Message<'a> {
    Warning { message: &'a str },
    Error { message: &'a str },
    Timing { phase: &'a str, milliseconds: f64 },
    Artifact(&'a Artifact),
}

pub struct Reporter(Arguments);

impl Reporter {
    pub fn new(arguments: Arguments) -> Reporter {
        Reporter(arguments)
    }

    /// Reports a command's failure. Build tools get a message even if the cause is a bug.
    pub fn guard(&self, command: impl FnOnce() -> Result<ExitCode>) -> ExitCode {
        static FIRST_PANIC: OnceLock<String> = OnceLock::new();
        if std::env::var_os("RUST_BACKTRACE").is_none() {
            panic::set_hook(Box::new(|panic| drop(FIRST_PANIC.set(panic.to_string().replace('\n', " ")))));
        }
        let result = panic::catch_unwind(AssertUnwindSafe(command)).unwrap_or_else(|_| {
            let cause = FIRST_PANIC.get().map_or("panicked", String::as_str);
            Err(Failure(format!(
                "internal error: {cause}\n  this is a bug in nestedvm; please report it with the input"
            )))
        });
        result.unwrap_or_else(|Failure(message)| {
            self.send(&Message::Error { message: &message });
            ExitCode::FAILURE
        })
    }

    /// The bar draws itself only on a terminal.
    pub fn with_progress<T>(&self, work: impl FnOnce(Progress) -> T) -> T {
        let bar =
            if self.0.message_format == Format::Human { ProgressBar::new(0) } else { ProgressBar::hidden() };
        if bar.is_hidden() {
            return work(&|_, _, _| ());
        }
        let style = ProgressStyle::with_template("{prefix:>12.bold} [{bar:40}] {pos}/{len}");
        bar.set_style(style.expect("the template is valid").progress_chars("=> "));
        let result = work(&|phase, done, total| {
            if bar.prefix() != phase {
                bar.set_prefix(phase);
            }
            bar.update(|state| {
                state.set_len(total as u64);
                state.set_pos(done as u64);
            });
        });
        bar.finish_and_clear();
        result
    }

    pub fn warning(&self, input: &Path, warning: &str) {
        self.send(&Message::Warning { message: &format!("{}: {warning}", input.display()) });
    }

    pub fn timing(&self, phase: &str, time: Duration) {
        if self.0.timings {
            self.send(&Message::Timing { phase, milliseconds: time.as_micros() as f64 / 1e3 });
        }
    }

    pub fn artifact(&self, artifact: &Artifact) {
        self.send(&Message::Artifact(artifact));
    }

    fn send(&self, message: &Message) {
        // A stream that cannot take a message cannot take news of that either.
        let _ = match (self.0.message_format, message) {
            (Format::Json, _) => writeln!(io::stdout(), "{}", serde_json::json!(message)),
            (_, Message::Warning { message }) => writeln!(io::stderr(), "warning: {message}"),
            (_, Message::Error { message }) => writeln!(io::stderr(), "error: {message}"),
            (_, Message::Timing { phase, milliseconds }) => {
                writeln!(io::stderr(), "{phase:>12} {milliseconds:8.1} ms")
            }
            (_, Message::Artifact(_)) => Ok(()),
        };
    }
}
