//! Translates MIPS Linux executables into JVM classes. `docs/architecture.md` shows the pipeline.

pub mod api;
pub mod cc;
pub mod classfile;
mod emit;
mod ir;
mod java;
mod layout;
pub mod load;
mod mips;
mod optimise;
pub mod package;
pub mod translate;
