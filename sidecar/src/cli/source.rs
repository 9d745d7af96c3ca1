//! An input file and the options that belong to it, which every translating command shares.

use super::report::{Failure, Reporter, Result};
use crate::RUNTIME;
use nestedvm::load;
use nestedvm::package::{Analysis, ClassName, Emit, Layout, Package, Settings};
use std::path::Path;
use std::time::Instant;

#[derive(clap::Args)]
#[command(next_help_heading = "Translation")]
pub struct Options {
    /// The class to generate [default: nestedvm.lib.Lib for lib.elf]
    #[arg(long, value_name = "NAME")]
    class: Option<ClassName>,
    /// Choose the functions of the typed API; * and ? are wildcards, a leading ! excludes (repeatable)
    #[arg(long = "export", value_name = "PATTERN")]
    exports: Vec<String>,
    /// Keep stack frames as the hardware would, for conservative garbage collectors (slower)
    #[arg(long)]
    faithful_frames: bool,
    /// Leave C files and lines out of stack traces, for a smaller jar
    #[arg(long)]
    no_line_numbers: bool,
}

pub struct Source<'a> {
    pub path: &'a Path,
    pub bytes: Vec<u8>,
    pub settings: Settings,
}

impl<'a> Source<'a> {
    pub fn read(path: &'a Path, options: &Options) -> Result<Source<'a>> {
        let settings = Settings {
            class: options.class.clone().unwrap_or_else(|| ClassName::for_file(&file_name(path))),
            emit: Emit::default(),
            exports: options.exports.clone(),
            faithful_frames: options.faithful_frames,
            line_numbers: !options.no_line_numbers,
            list: None,
        };
        Ok(Source { path, bytes: load::read(path).map_err(Failure::at(path))?, settings })
    }

    pub fn emitting(mut self, emit: Emit) -> Self {
        self.settings.emit = emit;
        self
    }

    pub fn analyse(&self, reporter: &Reporter) -> Result<Analysis<'_>> {
        let analysis = reporter
            .with_progress(|progress| Analysis::new(&self.bytes, self.settings.clone(), &RUNTIME, progress));
        let analysis = analysis.map_err(Failure::at(self.path))?;
        analysis.translation.timings.iter().for_each(|(phase, time)| reporter.timing(phase, *time));
        Ok(analysis)
    }

    pub fn package(&self, layout: &Layout, reporter: &Reporter) -> Result<Package> {
        let analysis = self.analyse(reporter)?;
        let started = Instant::now();
        let package = Package::new(analysis, &file_name(self.path), &RUNTIME, layout);
        reporter.timing("package", started.elapsed());
        package.map_err(Failure::at(self.path))
    }
}

fn file_name(path: &Path) -> String {
    path.file_name().unwrap_or_default().display().to_string()
}
