//! Turns an ELF file into a jar and its manifest.

mod analysis;
mod frames;
mod interim;
mod jar;
mod manifest;
mod names;
mod pom;
mod runtime;

pub use analysis::{Analysis, Error, Settings};
pub use frames::demangle;
pub use jar::{Compression, Entry};
pub use manifest::{Export, Manifest, Statistics, sha256};
pub use names::ClassName;
pub use pom::Coordinates;
pub use runtime::{Runtime, Support, Syscall};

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
    pub jar: Vec<u8>,
    /// Java sources of the typed API, for IDEs.
    sources: Vec<Entry>,
}

impl Package {
    /// `input_name` is the file's name without its folder, which must not show in any output.
    pub fn new(
        analysis: Analysis,
        input_name: &str,
        runtime: &Runtime,
        layout: &Layout,
    ) -> io::Result<Package> {
        let class = &analysis.settings.class;
        let (frames, mut manifest) =
            rayon::join(|| frames::table(&analysis), || Manifest::new(&analysis, input_name, layout));

        let mut resources = vec![Entry::new(class.resource("image"), analysis.elf.loadable_part())];
        if !frames.is_empty() {
            resources.insert(0, Entry::new(class.resource("frames"), frames.into_bytes()));
        }
        manifest.resources = resources.iter().map(|entry| entry.name.clone()).collect();

        let module = class.module();
        let mut entries =
            vec![jar::manifest(&[("Main-Class", &class.to_string()), ("Automatic-Module-Name", &module)])];
        if let Some(coordinates) = &layout.coordinates {
            entries.extend(pom::entries(coordinates, layout.bundle_runtime)?);
        }
        let classes = analysis.translation.classes.into_iter();
        entries.extend(classes.map(|class| Entry::new(class.name + ".class", class.bytes)));
        entries.extend(resources);
        if layout.bundle_runtime {
            entries.extend(runtime.bundled_entries());
        }
        Ok(Package { manifest, jar: jar::write(&entries, layout.compression)?, sources: analysis.sources })
    }

    pub fn has_sources(&self) -> bool {
        !self.sources.is_empty()
    }

    pub fn sources_jar(&self) -> io::Result<Vec<u8>> {
        jar::write(&[&[jar::manifest(&[])], &self.sources[..]].concat(), Compression::Deflate)
    }
}
