//! `nestedvm load`: what `nestedvm-loader` runs. It is private to one version of the two.
//!
//! Standard output gets a line of the version, the entry class and the cache's key, and then the jar.

use super::cache::Cache;
use super::print;
use super::report::{Reporter, Result};
use super::source::{self, Source};
use nestedvm::package::VERSION;
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct Arguments {
    /// An ELF file, or - for standard input
    input: PathBuf,
    #[command(flatten)]
    source: source::Options,
}

pub fn execute(arguments: &Arguments, reporter: &Reporter) -> Result<()> {
    let source = Source::read(&arguments.input, &arguments.source)?;
    let jar = Cache::open()?.jar(&source, false, reporter)?;
    print(format!("{VERSION} {} {}\n", source.settings.class, jar.key).as_bytes())?;
    print(&jar.bytes)
}
