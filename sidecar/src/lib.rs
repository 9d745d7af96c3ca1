//! Translates MIPS Linux executables into JVM classes. `docs/architecture.md` shows the pipeline.

pub mod api;
pub mod cc;
pub mod classfile;
mod emit;
mod ir;
mod layout;
pub mod load;
mod mips;
mod optimise;
pub mod package;
pub mod translate;

pub(crate) fn tune(name: &str, default: usize) -> usize {
    static ALL: std::sync::LazyLock<Vec<(String, usize)>> = std::sync::LazyLock::new(|| {
        std::env::vars()
            .filter_map(|(name, value)| Some((name.strip_prefix("T_")?.into(), value.parse().ok()?)))
            .collect()
    });
    ALL.iter().find(|found| found.0 == name).map_or(default, |found| found.1)
}
