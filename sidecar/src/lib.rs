//! Translates MIPS Linux executables into JVM classes. `docs/architecture.md` shows the pipeline.

pub mod api;
pub mod cc;
pub mod classfile;
pub mod load;
pub mod package;
pub mod translate;
