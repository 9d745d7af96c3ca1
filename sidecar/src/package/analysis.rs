//! Runs the pipeline on one input: load, choose the API, translate.

use super::{ClassName, Runtime, Support, Syscall, frames};
use crate::api::{self, Api};
use crate::load::{self, Address, Image, Inputs, Linked};
use crate::translate::{self, Form, Options, Progress, Translation};
use std::time::Instant;

/// The C libraries link these unasked, and carry on without them or prefer a call that is supported.
const DISPENSABLE_SYSCALLS: [&str; 14] = [
    "clone3",
    "eventfd",
    "fstat",
    "fstatfs",
    "futimesat",
    "lstat",
    "membarrier",
    "rseq",
    "rt_sigreturn",
    "sigreturn",
    "socketcall",
    "stat",
    "statfs",
    "utimes",
];

/// What the classes are written as.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum, serde::Serialize, schemars::JsonSchema,
)]
#[serde(rename_all = "lowercase")]
pub enum Emit {
    /// Class files in a jar
    #[default]
    Bytecode,
    /// Java source in a folder
    Java,
}

/// The choices that shape the generated classes.
#[derive(Clone, Debug)]
pub struct Settings {
    pub class: ClassName,
    pub emit: Emit,
    /// Patterns that choose the functions of the typed API.
    pub exports: Vec<String>,
    pub faithful_frames: bool,
    /// Show C files and lines in stack traces, if the input has them.
    pub line_numbers: bool,
    /// The name or hexadecimal address of a function whose IR and bytecode are wanted.
    pub list: Option<String>,
}

impl Settings {
    /// The defaults.
    pub fn new(class: ClassName) -> Settings {
        Settings {
            class,
            emit: Emit::default(),
            exports: Vec::new(),
            faithful_frames: false,
            line_numbers: true,
            list: None,
        }
    }
}

/// Why an input cannot become a jar.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Load(#[from] load::Error),
    #[error("cannot translate `{}` at {}{place}\n  {}", error.function.escape_debug(), error.address, error.cause)]
    Translate { error: translate::Error, place: String },
    #[error(transparent)]
    Api(#[from] api::Error),
    #[error("no function `{0}` is translated\n  leave out --function to list the names and addresses")]
    NoFunction(String),
    #[error("the class {0} would be in a package of the runtime\n  choose another with --class")]
    RuntimePackage(ClassName),
}

/// A translated input.
pub struct Analysis<'a> {
    pub settings: Settings,
    pub linked: Linked<'a>,
    /// Its warnings and timings cover every stage.
    pub translation: Translation,
    pub api: Api,
    pub syscalls: Vec<Syscall>,
    /// Those that stack traces are to show.
    pub(super) lines: Vec<frames::Lines<'a>>,
}

impl<'a> Analysis<'a> {
    pub fn new(
        inputs: &'a Inputs,
        settings: Settings,
        runtime: &Runtime,
        progress: Progress,
    ) -> Result<Self, Error> {
        if runtime.owns_package_of(&settings.class) {
            return Err(Error::RuntimePackage(settings.class));
        }
        let started = Instant::now();
        let linked = load::link(inputs)?;
        let image = &linked.image;
        let mut lines: Vec<_> = linked.parts.iter().map(frames::Lines::of).collect();
        let mut warnings = Vec::new();
        if lines[inputs.subject].sections.incomplete {
            warnings.push(
                "some debug information cannot be read, so C types and line numbers may be missing\n  \
                 rebuild it uncompressed or with -gz=zlib"
                    .to_owned(),
            );
        }
        lines.retain(|lines| settings.line_numbers && lines.sections.has_line_tables());
        let loading = started.elapsed();
        let class = settings.class.internal();
        let api = Api::read(&linked, &class, &settings.exports)?;
        let timings = [("load", loading), ("api", started.elapsed() - loading)];
        let options = Options {
            class,
            roots: api.roots(),
            host_functions: api.host_functions(),
            faithful_frames: settings.faithful_frames,
            positions: !lines.is_empty(),
            list: settings.list.as_deref().map(|function| find_function(image, function)).transpose()?,
        };

        let mut translation = {
            let places = frames::places(&lines);
            let form = if settings.emit == Emit::Java { Form::Source(&places) } else { Form::Bytecode };
            translate::translate(image, &options, form, progress).map_err(|error| {
                let place = places(error.address).map(|place| format!(" ({})", place.escape_debug()));
                Error::Translate { error, place: place.unwrap_or_default() }
            })?
        };
        if let Some(function) = settings.list.as_ref().filter(|_| translation.listing.is_empty()) {
            return Err(Error::NoFunction(function.clone()));
        }
        translation.timings.splice(..0, timings);

        let syscalls = runtime.describe_syscalls(&translation.syscalls);
        warnings.extend_from_slice(api.warnings());
        warnings.extend(unsupported_syscalls(&syscalls));
        translation.warnings.extend(warnings);
        Ok(Analysis { settings, linked, translation, api, syscalls, lines })
    }
}

fn find_function(image: &Image, function: &str) -> Result<Address, Error> {
    let by_address = function.strip_prefix("0x").and_then(|digits| u32::from_str_radix(digits, 16).ok());
    let named =
        |symbol: &&load::Symbol| symbol.name == function || frames::demangle(&symbol.name) == function;
    let by_name = || image.symbols.iter().find(named).map(|symbol| symbol.address);
    by_address.map(Address).or_else(by_name).ok_or_else(|| Error::NoFunction(function.to_owned()))
}

fn unsupported_syscalls(syscalls: &[Syscall]) -> Option<String> {
    let unsupported = syscalls.iter().filter(|syscall| syscall.support == Support::None);
    let unsupported = unsupported.filter(|syscall| !DISPENSABLE_SYSCALLS.contains(&syscall.name.as_str()));
    let names: Vec<_> = unsupported.map(|syscall| syscall.name.as_str()).collect();
    let names = Some(names.join(", ")).filter(|names| !names.is_empty())?;
    Some(format!(
        "the program can reach system calls that are not supported: {names}\n  they fail with ENOSYS; `nestedvm inspect` lists every call"
    ))
}
