//! The JSON manifest. These types and their comments are also its published schema.

use super::runtime::{GROUP, NAME};
use super::{Analysis, Emit, Entry, Layout, VERSION};
use crate::api::Export;
use crate::load::File;
use crate::translate::{ABI, Translation};
use schemars::JsonSchema;
use serde::Serialize;
use sha2::{Digest, Sha256};

const SCHEMA_VERSION: u32 = 1;

/// What `nestedvm translate` read and wrote. Readers should ignore properties that they do not know.
#[derive(Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[schemars(title = "NestedVM manifest")]
pub struct Manifest {
    /// Rises when a property is removed or changes its meaning.
    #[schemars(extend("const" = SCHEMA_VERSION))]
    pub schema_version: u32,
    /// The version of `nestedvm`.
    pub translator: String,
    /// Every file that was read: the input, then its libraries, then its debug file.
    pub inputs: Vec<Input>,
    pub options: Options,
    /// The class with `main` and the typed API.
    pub entry_class: String,
    /// The jar's `Automatic-Module-Name`.
    pub module: String,
    /// The binary name of every generated class, sorted.
    pub classes: Vec<String>,
    /// The path in the jar of every generated resource, sorted.
    pub resources: Vec<String>,
    pub exports: Vec<Export>,
    pub runtime: RequiredRuntime,
    pub warnings: Vec<String>,
    pub statistics: Statistics,
}

/// A file that was read.
#[derive(Debug, Serialize, JsonSchema)]
pub struct Input {
    /// The file's name, without its folder.
    pub name: String,
    #[schemars(regex(pattern = "^[0-9a-f]{64}$"))]
    pub sha256: String,
    /// In bytes.
    pub size: usize,
}

/// The options that shaped the jar, besides the class name.
#[derive(Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Options {
    /// The patterns given with `--export`.
    pub exports: Vec<String>,
    pub faithful_frames: bool,
    pub line_numbers: bool,
    /// Present with `--emit java`. The classes are then those that javac makes, and the statistics give
    /// the bytes of source and a bound on the largest method.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub emit: Option<Emit>,
    /// The names of the libraries given with `--dlopen`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub dlopen: Vec<String>,
    /// The `group:name:version` given with `--artifact`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub artifact: Option<String>,
}

/// The Maven artifact that the generated classes need.
#[derive(Debug, Serialize, JsonSchema)]
pub struct RequiredRuntime {
    pub group: String,
    pub name: String,
    pub version: String,
    /// The interface between generated code and runtime. A runtime refuses code for another one.
    pub abi: u32,
    /// Whether the jar contains the runtime.
    pub bundled: bool,
}

/// The size of the translation.
#[derive(Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Statistics {
    /// Translated functions.
    pub functions: usize,
    /// MIPS instructions in those functions.
    pub instructions: usize,
    /// JVM methods that they became.
    pub methods: usize,
    /// Bytes of bytecode in the largest of those methods.
    pub largest_method: usize,
    /// Bytes of the class files that hold them, uncompressed.
    pub class_bytes: usize,
}

impl Manifest {
    pub(super) fn new(analysis: &Analysis, layout: &Layout, generated: &[Entry]) -> Manifest {
        let Analysis { settings, translation, linked, .. } = analysis;
        let paths = generated.iter().map(|entry| &entry.name);
        let classes = paths.clone().filter_map(|path| path.strip_suffix(".class"));
        let mut classes: Vec<_> = classes.map(|class| class.replace('/', ".")).collect();
        classes.sort();
        let opened = linked.inputs.objects.iter().filter(|object| object.is_searched);
        Manifest {
            schema_version: SCHEMA_VERSION,
            translator: VERSION.to_owned(),
            inputs: linked.inputs.files().map(Input::of).collect(),
            options: Options {
                exports: settings.exports.clone(),
                faithful_frames: settings.faithful_frames,
                line_numbers: settings.line_numbers,
                emit: Some(settings.emit).filter(|&emit| emit != Emit::Bytecode),
                dlopen: opened.map(|object| object.file.name()).collect(),
                artifact: layout.coordinates.as_ref().map(ToString::to_string),
            },
            entry_class: settings.class.to_string(),
            module: settings.class.module(),
            classes,
            resources: paths.filter(|path| !path.ends_with(".class")).cloned().collect(),
            exports: analysis.api.exports().to_vec(),
            runtime: RequiredRuntime {
                group: GROUP.to_owned(),
                name: NAME.to_owned(),
                version: VERSION.to_owned(),
                abi: ABI,
                bundled: layout.bundle_runtime,
            },
            warnings: translation.warnings.clone(),
            statistics: Statistics::of(translation),
        }
    }
}

impl Input {
    fn of(file: &File) -> Input {
        Input { name: file.name(), sha256: sha256(&[&file.bytes]), size: file.bytes.len() }
    }
}

impl Statistics {
    pub fn of(translation: &Translation) -> Statistics {
        let method_sizes = translation.functions.iter().flat_map(|function| &function.method_sizes);
        Statistics {
            functions: translation.functions.len(),
            instructions: translation.functions.iter().map(|function| function.instructions).sum(),
            methods: method_sizes.clone().count(),
            largest_method: method_sizes.max().copied().unwrap_or(0),
            class_bytes: translation.classes.iter().map(|class| class.bytes.len()).sum(),
        }
    }
}

/// The digest of the parts in a row, in hexadecimal.
pub fn sha256(parts: &[&[u8]]) -> String {
    format!("{:x}", parts.iter().fold(Sha256::new(), Digest::chain_update).finalize())
}
