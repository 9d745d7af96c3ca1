//! `nestedvm translate`.

use super::outputs::Outputs;
use super::report::{self, Artifact, Failure, Reporter, Result};
use super::source::{self, Source};
use super::source_root;
use clap::ValueHint;
use clap::error::ErrorKind;
use nestedvm::package::{Coordinates, Emit, Layout, Package};
use std::path::{Path, PathBuf};

const EXAMPLES: &str = "\
Examples:
  nestedvm translate lua.elf -o lua.jar
  nestedvm translate usr/bin/lua5.4 --sysroot . -o lua.jar
  nestedvm translate lib.elf -o codec.jar --class com.acme.Codec --manifest codec.json
  nestedvm translate lib.elf -o codec.jar --no-runtime --artifact com.acme:codec:1.0
  nestedvm translate lib.elf --emit java -o src/generated";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    /// A MIPS Linux executable or shared library
    #[arg(value_hint = ValueHint::FilePath)]
    input: PathBuf,
    /// The jar to write, or with --emit java the folder
    #[arg(short, long, value_name = "PATH", value_hint = ValueHint::AnyPath)]
    output: PathBuf,
    /// What to write
    #[arg(long, value_name = "FORM", value_enum, default_value_t)]
    emit: Emit,
    /// Also write a JSON description of the jar
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    manifest: Option<PathBuf>,
    /// Also write the typed API's Java sources, for IDEs
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    sources_jar: Option<PathBuf>,
    /// Leave the runtime out of the jar
    #[arg(long)]
    no_runtime: bool,
    /// Put a POM with these Maven coordinates in the jar
    #[arg(long, value_name = "GROUP:NAME:VERSION")]
    artifact: Option<Coordinates>,
    #[command(flatten)]
    source: source::Options,
    #[command(flatten)]
    pub reporting: report::Arguments,
}

pub enum Output {
    Jar(PathBuf),
    SourceRoot(PathBuf),
}

/// A translated input, and where its files go.
pub struct Delivery<'a> {
    pub input: &'a Path,
    /// The input, its libraries and its debug file.
    pub read: Vec<PathBuf>,
    pub package: Package,
    pub output: Output,
    pub manifest: Option<PathBuf>,
    pub sources_jar: Option<PathBuf>,
}

pub fn execute(arguments: &Arguments, reporter: &Reporter) -> Result<()> {
    let Arguments { input, output, emit, .. } = arguments;
    if *emit == Emit::Java && arguments.artifact.is_some() {
        let message = "--artifact describes a jar, and --emit java writes none; leave one of them out\n";
        clap::Error::raw(ErrorKind::ArgumentConflict, message).exit();
    }
    let layout = Layout {
        bundle_runtime: !arguments.no_runtime && *emit == Emit::Bytecode,
        coordinates: arguments.artifact.clone(),
        ..Layout::default()
    };
    let source = Source::read(input, &arguments.source)?.emitting(*emit);
    let delivery = Delivery {
        input,
        read: source.paths(),
        package: source.package(&layout, reporter)?,
        output: if *emit == Emit::Java { Output::SourceRoot } else { Output::Jar }(output.clone()),
        manifest: arguments.manifest.clone(),
        sources_jar: arguments.sources_jar.clone(),
    };
    deliver(vec![delivery], reporter)
}

/// Writes all the files or none, then reports them.
pub fn deliver(deliveries: Vec<Delivery>, reporter: &Reporter) -> Result<()> {
    let mut outputs =
        Outputs::apart_from(deliveries.iter().flat_map(|delivery| &delivery.read).map(PathBuf::as_path));
    let mut written = Vec::new();
    for Delivery { input, package, output, manifest, sources_jar, .. } in deliveries {
        if let Some(path) = &sources_jar {
            outputs.stage(path, package.sources_jar().map_err(Failure::at(path))?)?;
        }
        if let Some(path) = &manifest {
            outputs.stage(path, super::json(&package.manifest))?;
        }
        let (jar, source_root) = match output {
            Output::Jar(path) => outputs.stage(&path, package.jar).map(|()| (Some(path), None))?,
            Output::SourceRoot(path) => {
                source_root::stage(&mut outputs, &path, &package).map(|()| (None, Some(path)))?
            }
        };
        let text = |path: PathBuf| path.display().to_string();
        let artifact = Artifact {
            input: input.display().to_string(),
            entry_class: package.manifest.entry_class,
            jar: jar.map(text),
            source_root: source_root.map(text),
            manifest: manifest.map(text),
            sources_jar: sources_jar.map(text),
        };
        written.push((input, package.manifest.warnings, artifact));
    }
    outputs.commit()?;
    for (input, warnings, artifact) in written {
        warnings.iter().for_each(|warning| reporter.warning(input, warning));
        reporter.artifact(&artifact);
    }
    Ok(())
}
