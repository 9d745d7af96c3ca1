//! Turns an ELF file into a jar, or Java source, and its manifest.

mod analysis;
mod code;
mod frames;
mod jar;
mod libraries;
mod manifest;
mod names;
mod pom;
mod runtime;

pub use analysis::{Analysis, Emit, Error, Settings};
pub use code::code_jar;
pub use frames::demangle;
pub use jar::{Compression, Entry};
pub use manifest::{Manifest, Statistics, sha256};
pub use names::{ClassName, KEYWORDS, NOT_FOR_TYPES};
pub use pom::Coordinates;
pub use runtime::{Runtime, Support, Syscall};

use crate::api::Api;
use crate::java::{self, Written};
use std::io;

/// The version of the sidecar, the runtime and the plugins alike.
pub const VERSION: &str = env!("CARGO_PKG_VERSION");

/// How generated classes are wrapped up.
#[derive(Debug, Default)]
pub struct Layout {
    pub bundle_runtime: bool,
    pub coordinates: Option<Coordinates>,
    pub compression: Compression,
}

/// What one input becomes.
pub struct Package {
    pub manifest: Manifest,
    /// With [`Emit::Java`], it has the resources but no generated class.
    pub jar: Vec<u8>,
    /// With [`Emit::Java`], the sources and the resources.
    pub source_root: Vec<Entry>,
    api: Api,
}

impl Package {
    pub fn new(analysis: Analysis, runtime: &Runtime, layout: &Layout) -> io::Result<Package> {
        let mut generated = generated_entries(&analysis);
        let manifest = Manifest::new(&analysis, layout, &generated);
        let mut source_root = Vec::new();
        if analysis.settings.emit == Emit::Java {
            generated.retain(|entry| !entry.name.ends_with(".class"));
            source_root = api_sources(&analysis.api)?;
            source_root.extend(analysis.translation.classes.into_iter().map(source_entry));
            source_root.extend(generated.iter().cloned());
        }
        let attributes =
            [("Main-Class", &*analysis.api.main_class()), ("Automatic-Module-Name", &manifest.module)];
        let mut entries = vec![jar::manifest(&attributes)];
        if let Some(coordinates) = &layout.coordinates {
            entries.extend(pom::entries(coordinates, layout.bundle_runtime)?);
        }
        entries.extend(generated);
        if layout.bundle_runtime {
            entries.extend(runtime.bundled_entries());
        }
        Ok(Package {
            manifest,
            jar: jar::write(&entries, layout.compression)?,
            source_root,
            api: analysis.api,
        })
    }

    /// The source root, or without one the typed API as Java source, for IDEs.
    pub fn sources_jar(&self) -> io::Result<Vec<u8>> {
        let sources =
            if self.source_root.is_empty() { api_sources(&self.api)? } else { self.source_root.clone() };
        let entries: Vec<_> = [jar::manifest(&[])].into_iter().chain(sources).collect();
        jar::write(&entries, Compression::Deflate)
    }

    /// The line that each of its source files starts with.
    pub fn banner(&self) -> String {
        java::source::banner(&self.manifest.entry_class)
    }
}

fn api_sources(api: &Api) -> io::Result<Vec<Entry>> {
    Ok(api.sources().map_err(io::Error::other)?.into_iter().map(source_entry).collect())
}

fn source_entry(class: Written) -> Entry {
    Entry::new(format!("{}.java", class.name), class.bytes)
}

/// The classes and resources, sorted by path.
fn generated_entries(analysis: &Analysis) -> Vec<Entry> {
    let class = &analysis.settings.class;
    let mut entries = vec![Entry::new(class.resource("image"), analysis.linked.parts[0].loadable.clone())];
    entries.extend(libraries::entries(&analysis.linked, class));
    let frames = Some(frames::table(analysis)).filter(|frames| !frames.is_empty());
    entries.extend(frames.map(|frames| Entry::new(class.resource("frames"), frames)));
    let compiled = analysis.translation.classes.iter();
    entries.extend(compiled.map(|class| Entry::new(format!("{}.class", class.name), class.bytes.clone())));
    entries.extend(analysis.api.class_files().iter().map(|(path, bytes)| Entry::new(path, bytes.clone())));
    entries.sort_by(|a, b| a.name.cmp(&b.name));
    entries
}
