//! Translates MIPS Linux executables into JVM classes. `docs/architecture.md` shows the pipeline.

pub mod load;
pub mod translate;
