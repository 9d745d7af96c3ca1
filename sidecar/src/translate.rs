//! The pipeline from a loaded image to classes.

use crate::ir::{Function, Table};
use crate::load::{Address, Image};
use crate::{emit, mips, optimise};
use rayon::prelude::*;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{Duration, Instant};

pub use crate::java::{Form, Written as Class};

/// The version of the interface between generated code and the runtime.
pub const ABI: u32 = 1;

/// What to translate, and under which name.
#[derive(Debug, Default)]
pub struct Options {
    /// The entry class in internal form, such as `com/acme/Lib`. Generated classes extend this name.
    pub class: String,
    /// Functions that Java may call, besides those that the program reaches.
    pub roots: Vec<Address>,
    /// Functions that are left out, so that calls to them reach the runtime.
    pub host_functions: Vec<Address>,
    /// Keep every frame and register as the hardware would, for conservative garbage collectors.
    pub faithful_frames: bool,
    /// Mark each instruction that can fault or call with its guest address, not only each method.
    pub positions: bool,
    /// Print this function's IR and bytecode into [`Translation::listing`].
    pub list: Option<Address>,
}

/// A translated function.
#[derive(Debug)]
pub struct FunctionReport {
    pub address: Address,
    pub name: String,
    pub instructions: usize,
    /// The size of each method that it became, in bytes.
    pub method_sizes: Vec<usize>,
}

/// The result of [`translate`].
#[derive(Debug, Default)]
pub struct Translation {
    /// `<class>_Code`, which extends the runtime's `Code`, and the classes behind it.
    pub classes: Vec<Class>,
    pub functions: Vec<FunctionReport>,
    /// The system calls that reachable code makes with a constant number, sorted.
    pub syscalls: Vec<u32>,
    pub warnings: Vec<String>,
    pub timings: Vec<(&'static str, Duration)>,
    pub listing: String,
}

/// Why a function cannot be translated.
#[derive(Debug, thiserror::Error)]
#[error("cannot translate `{function}` at {address}\n  {cause}")]
pub struct Error {
    pub function: String,
    pub address: Address,
    /// The cause and the way out.
    pub cause: String,
}

/// Told of the current phase, and of how many of its steps are done out of how many.
pub type Progress<'a> = &'a (dyn Fn(&'static str, usize, usize) + Sync);

/// Times each phase and reports its progress.
struct Phases<'a> {
    progress: Progress<'a>,
    timings: Vec<(&'static str, Duration)>,
}

impl Phases<'_> {
    /// `work` is given something to call after each of its `steps`.
    fn run<T>(&mut self, name: &'static str, steps: usize, work: impl FnOnce(&(dyn Fn() + Sync)) -> T) -> T {
        let (start, done, progress) = (Instant::now(), AtomicUsize::new(0), self.progress);
        progress(name, 0, steps);
        let result = work(&|| progress(name, done.fetch_add(1, Ordering::Relaxed) + 1, steps));
        self.timings.push((name, start.elapsed()));
        result
    }
}

/// Gives the same bytes for any number of threads.
pub fn translate(
    image: &Image,
    options: &Options,
    form: Form,
    progress: Progress,
) -> Result<Translation, Error> {
    let mut phases = Phases { progress, timings: Vec::new() };
    let analysis = phases.run("discover", 1, |_| mips::Analysis::new(image, options))?;
    let mips::Program { functions, machine, entry } = phases.run("lift", 1, |_| analysis.lift());
    let (lengths, syscalls) = (analysis.lengths(), analysis.syscalls());
    drop(analysis);

    let count = functions.len();
    let liveness = phases.run("liveness", 1, |_| optimise::Liveness::new(&functions, &machine));
    let functions: Table<_, Function> = phases.run("optimise", count, |done| {
        let functions: Vec<_> = functions.keys().zip(functions.into_vec()).collect();
        let optimised = functions
            .into_par_iter()
            .map(|(id, function)| optimise::optimise(id, &function, &liveness, image));
        optimised.inspect(|_| done()).collect::<Vec<_>>().into()
    });
    drop(liveness);

    let output = phases.run("emit", count, |done| {
        emit::Context::new(image, options, form, &functions, optimise::may_grow_memory(&functions))
            .emit(&entry, done)
    });
    let output = output.map_err(|(id, limit)| Error {
        function: functions[id].name.clone(),
        address: functions[id].address,
        cause: format!("{limit}; divide the function, or build it with less inlining"),
    })?;

    let report = |((function, method_sizes), instructions): ((&Function, _), _)| FunctionReport {
        address: function.address,
        name: function.name.clone(),
        instructions,
        method_sizes,
    };
    let functions = functions.iter().zip(output.method_sizes).zip(lengths).map(report).collect();
    Ok(Translation {
        classes: output.classes,
        functions,
        syscalls,
        warnings: Vec::new(),
        timings: phases.timings,
        listing: output.listing,
    })
}
