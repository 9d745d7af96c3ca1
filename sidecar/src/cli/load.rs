//! What `nestedvm-loader` runs. These commands are private to one version of the two.
//!
//! Standard output gets a line of the version, the entry class and the cache's key, and then the jar.

use super::cache::{self, Cache, Jar};
use super::print;
use super::report::{Failure, Reporter, Result};
use super::source::{self, Source};
use nestedvm::load::{self, Address, File, Mapping, Search};
use nestedvm::package::{self, VERSION};
use std::fmt::Display;
use std::path::{Path, PathBuf};

const STANDARD_INPUT: &str = "-";
const GUEST_CLASS: &str = "nestedvm.guest.Guest";

#[derive(clap::Args)]
pub struct Arguments {
    /// An ELF file, or - for standard input
    input: PathBuf,
    #[command(flatten)]
    source: source::Options,
}

#[derive(clap::Args, Debug)]
pub struct GuestArguments {
    /// Where a dynamic linker has mapped the file; without this it is a static executable
    #[arg(long, requires = "base")]
    bias: Option<u32>,
    /// The first address of the guest's memory
    #[arg(long, requires = "bias")]
    base: Option<u32>,
    #[arg(long)]
    faithful_frames: bool,
}

pub fn execute(arguments: &Arguments, reporter: &Reporter) -> Result<()> {
    let source = Source::read(&arguments.input, &arguments.source)?;
    answer(&source.settings.class, &Cache::open()?.jar(&source, false, reporter)?)
}

/// Answers with the code alone for the file on standard input, which the runtime has loaded itself.
pub fn execute_for_guest(arguments: &GuestArguments) -> Result<()> {
    let file =
        File::read(Path::new(STANDARD_INPUT), &Search::default()).map_err(Failure::at(STANDARD_INPUT))?;
    let mapping =
        arguments.bias.zip(arguments.base).map(|(bias, base)| Mapping { bias, base: Address(base) });
    let jar = Cache::open()?.find_or_build(cache::key(arguments, [&file])?, || {
        let image = load::alone(file, mapping).map_err(Failure::at(STANDARD_INPUT))?;
        package::code_jar(&image, GUEST_CLASS, arguments.faithful_frames).map_err(Failure::at(STANDARD_INPUT))
    })?;
    answer(&GUEST_CLASS, &jar)
}

fn answer(class: &impl Display, jar: &Jar) -> Result<()> {
    print(format!("{VERSION} {class} {}\n", jar.key).as_bytes())?;
    print(&jar.bytes)
}
