//! An input file and the options that belong to it, which every translating command shares.

use super::report::{Failure, Reporter, Result};
use crate::RUNTIME;
use clap::ValueHint;
use nestedvm::load::{File, Inputs, Search};
use nestedvm::package::{Analysis, ClassName, Emit, Layout, Package, Settings};
use std::path::{Path, PathBuf};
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
    /// The root under which shared libraries are found [default: an installed cross toolchain]
    #[arg(long, value_name = "FOLDER", value_hint = ValueHint::DirPath)]
    sysroot: Option<PathBuf>,
    /// Look for shared libraries in this folder first (repeatable)
    #[arg(short = 'L', long, value_name = "FOLDER", value_hint = ValueHint::DirPath)]
    library_path: Vec<PathBuf>,
    /// Also translate this library, by name or path, for the program to open with dlopen (repeatable)
    #[arg(long, value_name = "LIBRARY", value_hint = ValueHint::FilePath)]
    dlopen: Vec<String>,
    /// The input's separate debug information [default: found by build id or debug link]
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    debug_file: Option<PathBuf>,
}

pub struct Source<'a> {
    pub path: &'a Path,
    pub inputs: Inputs,
    pub settings: Settings,
}

impl<'a> Source<'a> {
    pub fn read(path: &'a Path, options: &Options) -> Result<Source<'a>> {
        let search = Search {
            sysroot: options.sysroot.clone(),
            library_path: options.library_path.clone(),
            dlopen: options.dlopen.clone(),
            debug_file: options.debug_file.clone(),
        };
        let inputs = File::read(path, &search).and_then(|file| Inputs::gather(file, &search));
        let inputs = inputs.map_err(Failure::at(path))?;
        let settings = Settings {
            class: options.class.clone().unwrap_or_else(|| ClassName::for_file(&inputs.input().name())),
            emit: Emit::default(),
            exports: options.exports.clone(),
            faithful_frames: options.faithful_frames,
            line_numbers: !options.no_line_numbers,
            list: None,
        };
        Ok(Source { path, inputs, settings })
    }

    /// The paths of the files that were read.
    pub fn paths(&self) -> Vec<PathBuf> {
        self.inputs.files().map(|file| file.path.clone()).collect()
    }

    pub fn emitting(mut self, emit: Emit) -> Self {
        self.settings.emit = emit;
        self
    }

    pub fn analyse(&self, reporter: &Reporter) -> Result<Analysis<'_>> {
        let analysis = reporter
            .with_progress(|progress| Analysis::new(&self.inputs, self.settings.clone(), &RUNTIME, progress));
        let analysis = analysis.map_err(Failure::at(self.path))?;
        analysis.translation.timings.iter().for_each(|(phase, time)| reporter.timing(phase, *time));
        Ok(analysis)
    }

    pub fn package(&self, layout: &Layout, reporter: &Reporter) -> Result<Package> {
        let analysis = self.analyse(reporter)?;
        let started = Instant::now();
        let package = Package::new(analysis, &RUNTIME, layout);
        reporter.timing("package", started.elapsed());
        package.map_err(Failure::at(self.path))
    }
}
