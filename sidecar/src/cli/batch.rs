//! `nestedvm batch`: what the Gradle and Maven plugins run.

use super::report::{self, Failure, Reporter, Result};
use super::source::{self, Source};
use super::translate::{Delivery, Output, deliver};
use clap::{Parser, ValueHint};
use nestedvm::load::File;
use nestedvm::package::{Emit, Layout, sha256};
use std::collections::HashMap;
use std::ffi::OsString;
use std::path::PathBuf;

const USAGE: &str =
    "nestedvm batch [OPTIONS] --output-dir <FOLDER> [--source <INPUT> [TRANSLATION OPTIONS]]...";
const HELP: &str = "\
The options after a --source belong to it; `nestedvm translate --help` lists them under Translation.
Each source becomes CLASS.jar, CLASS.json and CLASS-sources.jar. After --emit java, the
classes are in the sources jar alone.

Example:
  nestedvm batch --output-dir out --no-runtime --source lua.elf --source lib.elf --class com.acme.Codec";

#[derive(clap::Args)]
#[command(override_usage = USAGE, after_help = HELP)]
pub struct Arguments {
    /// The folder to write to
    #[arg(long, value_name = "FOLDER", value_hint = ValueHint::DirPath, required_unless_present = "list_inputs")]
    output_dir: Option<PathBuf>,
    /// Leave the runtime out of the jars
    #[arg(long)]
    no_runtime: bool,
    /// Translate nothing, and print the SHA-256 and path of each file that would be read
    #[arg(long)]
    list_inputs: bool,
    #[command(flatten)]
    pub reporting: report::Arguments,
}

#[derive(Parser)]
#[command(name = "nestedvm batch", no_binary_name = true, override_usage = USAGE)]
struct SourceArguments {
    /// A MIPS Linux executable or shared library
    #[arg(long, value_name = "INPUT")]
    source: PathBuf,
    #[arg(long, value_enum, default_value_t)]
    emit: Emit,
    #[command(flatten)]
    options: source::Options,
}

/// clap has no repeated groups of options, so each source is parsed on its own.
pub fn split_off_sources(arguments: &[OsString]) -> (&[OsString], &[OsString]) {
    let is_batch = arguments.get(1).is_some_and(|command| command == "batch");
    arguments
        .split_at(arguments.iter().position(starts_source).filter(|_| is_batch).unwrap_or(arguments.len()))
}

fn starts_source(argument: &OsString) -> bool {
    argument == "--source" || argument.as_encoded_bytes().starts_with(b"--source=")
}

pub fn execute(arguments: &Arguments, sources: &[OsString], reporter: &Reporter) -> Result<()> {
    let sources: Vec<_> =
        sources.chunk_by(|_, next| !starts_source(next)).map(SourceArguments::parse_from).collect();
    let Some(output_dir) = arguments.output_dir.as_ref().filter(|_| !arguments.list_inputs) else {
        return sources.iter().try_for_each(list_inputs);
    };
    let layout = Layout { bundle_runtime: !arguments.no_runtime, ..Layout::default() };
    let mut deliveries = Vec::new();
    for SourceArguments { source, emit, options } in &sources {
        let found = Source::read(source, options)?.emitting(*emit);
        let package = found.package(&layout, reporter)?;
        let file = |suffix| output_dir.join(format!("{}{suffix}", package.manifest.entry_class));
        let sources_jar = Some(file("-sources.jar"));
        deliveries.push(Delivery {
            input: source,
            read: found.paths(),
            output: Output::Jar(file(".jar")),
            manifest: Some(file(".json")),
            sources_jar,
            package,
        });
    }
    refuse_clashes(&deliveries)?;
    deliver(deliveries, reporter)
}

fn list_inputs(SourceArguments { source, options, .. }: &SourceArguments) -> Result<()> {
    let line = |file: &File| format!("{}  {}\n", sha256(&[&file.bytes]), file.path.display());
    super::print(Source::read(source, options)?.inputs.files().map(line).collect::<String>().as_bytes())
}

/// Case is ignored, since the classes may be unpacked on a file system that ignores it.
fn refuse_clashes(deliveries: &[Delivery]) -> Result<()> {
    let mut owners = HashMap::new();
    for (index, delivery) in deliveries.iter().enumerate() {
        for class in &delivery.package.manifest.classes {
            let owner = *owners.entry(class.to_lowercase()).or_insert(index);
            if owner != index {
                return Err(Failure::at(delivery.input)(format!(
                    "its class {class} clashes with one from {}\n  \
                     give one of them another class name (className in Gradle and Maven, --class here)",
                    deliveries[owner].input.display()
                )));
            }
        }
    }
    Ok(())
}
