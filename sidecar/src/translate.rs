//! The pipeline from a loaded image to class files.

use crate::load::{Address, Image};
use std::time::Duration;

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

/// A generated class.
#[derive(Debug)]
pub struct Class {
    /// In internal form.
    pub name: String,
    pub bytes: Vec<u8>,
    /// Java line number `n` in this class stands for guest address `positions[n - 1]`.
    pub positions: Vec<Address>,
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
