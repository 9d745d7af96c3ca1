//! The classes that users call.
//!
//! `dwarf` reads the C interface (`ctype`) of the chosen `globals`, `bind` describes its Java classes,
//! and `java` writes that description as class files or as source.

mod bind;
mod ctype;
mod dwarf;
mod globals;

pub use globals::Kind;

use crate::classfile::LimitError;
use crate::java::{self, Form, Written};
use crate::load::{self, Address, Linked};
use bind::{Classes, Startup};
use ctype::{Function, Interface, Signature, Type};
use globals::{Globals, Patterns};
use std::collections::BTreeSet;

/// Why there can be no API.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Load(#[from] load::Error),
    #[error(
        "--export {0} matches no global function or variable\n  \
         `nestedvm cc --library` keeps those that nothing calls; do not strip the file"
    )]
    NoSuchExport(String),
    #[error(
        "nothing defines the variable `{0}`, which the library needs, and Java can only supply functions\n  \
         link the library with one that defines it"
    )]
    ImportedVariable(String),
    #[error("the Java API is too large: {0}\n  choose fewer exports with --export")]
    TooLarge(#[from] LimitError),
}

/// A C name that Java can use, or must implement.
#[derive(Clone, Debug, serde::Serialize, schemars::JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Export {
    /// The name in C.
    pub name: String,
    pub kind: Kind,
    pub address: u32,
    /// The name of its typed methods. Without one, it is reached by its C name.
    pub java_name: Option<String>,
    /// Its C declaration, if the file has debug information.
    pub declaration: Option<String>,
}

/// The Java face of one file.
pub struct Api {
    classes: Classes,
    files: Vec<(String, Vec<u8>)>,
    exports: Vec<Export>,
    /// What the runtime calls on a library's behalf.
    helpers: Vec<Address>,
    warnings: Vec<String>,
}

impl Api {
    /// `class` is the entry class in internal form, and `patterns` are the values of `--export`.
    pub fn read(linked: &Linked, class: &str, patterns: &[String]) -> Result<Api, Error> {
        let patterns = Patterns::new(patterns);
        let globals = globals::read(linked, &patterns)?;
        let is_idle = |pattern: &&&str| !globals.keys().any(|name| globals::matches(pattern, name));
        if let Some(pattern) = patterns.including.iter().find(is_idle) {
            return Err(Error::NoSuchExport((*pattern).to_owned()));
        }
        let file = File { linked, class, globals, patterns };

        // A program runs just as well without types, so only what was asked for by name must succeed.
        let sections = linked.subject().debug_sections();
        let obstacle = match dwarf::read(sections.dwarf(), linked, &file.globals, &file.patterns) {
            Err(damage) => format!("its debug information cannot be read: {damage}"),
            Ok(interface) => match file.api(interface) {
                Err(error @ Error::TooLarge(_)) if file.patterns.including.is_empty() => error.to_string(),
                result => return result,
            },
        };
        let mut api = file.api(Interface::default())?;
        api.warnings = vec![format!("no typed methods were generated, because {obstacle}")];
        Ok(api)
    }

    /// The functions that Java may call.
    pub fn roots(&self) -> Vec<Address> {
        let mut roots = self.addresses(Kind::Function);
        if !self.exports.is_empty() {
            roots.extend(&self.helpers);
        }
        roots.into_iter().collect()
    }

    /// The functions that Java implements.
    pub fn host_functions(&self) -> Vec<Address> {
        self.addresses(Kind::Import).into_iter().collect()
    }

    /// The class that a jar's manifest should name, with dots.
    pub fn main_class(&self) -> String {
        self.classes.launcher.name.replace('/', ".")
    }

    /// Jar entries: the classes, and the table behind calls by name.
    pub fn class_files(&self) -> &[(String, Vec<u8>)] {
        &self.files
    }

    /// The same classes as source.
    pub fn sources(&self) -> Result<Vec<Written>, LimitError> {
        let Classes { entry, launcher, .. } = &self.classes;
        let source = |class| Form::Source(&|_| None).writer(&entry.name, class)?.finish();
        [entry, launcher].into_iter().map(source).collect()
    }

    /// Sorted by name.
    pub fn exports(&self) -> &[Export] {
        &self.exports
    }

    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    fn addresses(&self, kind: Kind) -> BTreeSet<Address> {
        self.exports
            .iter()
            .filter(|export| export.kind == kind)
            .map(|export| Address(export.address))
            .collect()
    }
}

/// What is known of a file without its debug information.
struct File<'a> {
    linked: &'a Linked<'a>,
    class: &'a str,
    globals: Globals,
    patterns: Patterns<'a>,
}

impl File<'_> {
    fn api(&self, mut interface: Interface) -> Result<Api, Error> {
        let is_import = |address| self.linked.imports.iter().any(|import| import.address == address);
        if let Some(variable) = interface.variables.iter().find(|variable| is_import(variable.address)) {
            return Err(Error::ImportedVariable(variable.name.clone()));
        }
        let mut warnings = Vec::from_iter(self.add_raw_imports(&mut interface));
        let mut exports = self.exports(&interface);
        warnings.extend(drop_untypable(&mut interface));
        let startup = self.startup();
        let classes = bind::classes(self.class, &interface, startup.as_ref());
        for export in &mut exports {
            export.java_name = classes.names.get(&(Address(export.address), export.name.clone())).cloned();
        }

        // `nestedvm cc --library` supplies a weak main. Nobody asked a plain program for an API.
        let is_library = self.is_shared() || self.globals.get("main").is_some_and(|main| main.weak);
        if self.patterns.including.is_empty() && !is_library {
            warnings.clear();
        } else if exports
            .iter()
            .all(|export| export.declaration.is_none() || is_import(Address(export.address)))
        {
            let remedy = if self.is_shared() {
                "compile it with -g, or name its separate debug information with --debug-file"
            } else {
                "compile every file with `nestedvm cc --library`, or with -g"
            };
            warnings.push(format!(
                "no export has C debug information, so Java can only call by name\n  {remedy}"
            ));
        }
        let untyped =
            exports.iter().filter(|export| export.kind == Kind::Import && export.java_name.is_none());
        warnings.extend(untyped.map(|import| {
            format!(
                "Java cannot implement the import `{}` without its types, so a call to it traps",
                import.name
            )
        }));
        exports.retain(|export| export.kind != Kind::Import || export.java_name.is_some());

        let mut files = java::bytecode::class_files(&classes.entry)?;
        files.extend(java::bytecode::class_files(&classes.launcher)?);
        let mut helpers = Vec::new();
        if let Some(startup) = startup {
            files.push((
                format!("{}.symbols", self.class),
                globals::table(&self.globals, self.linked).into_bytes(),
            ));
            helpers
                .extend(startup.functions[1..].iter().filter(|address| self.linked.image.is_code(**address)));
        }
        Ok(Api { classes, files, exports, helpers, warnings })
    }

    fn is_shared(&self) -> bool {
        self.linked.main.is_some()
    }

    /// Gives the imports that no debug information declares the four argument registers. Returns a warning.
    fn add_raw_imports(&self, interface: &mut Interface) -> Option<String> {
        let typed: BTreeSet<Address> = interface.imports.iter().map(|import| import.address).collect();
        let raw: Vec<_> =
            self.linked.imports.iter().filter(|import| !typed.contains(&import.address)).collect();
        let int = Type::Integer { bytes: 4, signed: true };
        interface.imports.extend(raw.iter().map(|import| Function {
            name: import.name.clone(),
            declaration: format!("int {}(int, int, int, int)", import.name),
            address: import.address,
            signature: Signature { parameters: vec![int.clone(); 4], variadic: false, result: int.clone() },
            parameter_names: ["a0", "a1", "a2", "a3"].map(String::from).into(),
        }));
        let names: Vec<_> = raw.iter().map(|import| format!("`{}`", import.name.escape_debug())).collect();
        (!names.is_empty()).then(|| {
            format!(
                "no debug information declares the imports {}, so Java implements each as a function of four words\n  \
                 for their C types, build with GCC and -O -g, or declare them with NESTEDVM_IMPORT",
                names.join(", ")
            )
        })
    }

    /// What the debug information describes, and what patterns and the imports section add to that.
    fn exports(&self, interface: &Interface) -> Vec<Export> {
        let export = |name: &String, kind, address: Address, declaration: Option<&String>| Export {
            name: name.clone(),
            kind,
            address: address.0,
            java_name: None,
            declaration: declaration.cloned(),
        };
        let mut exports = Vec::new();
        for (kind, functions) in [(Kind::Function, &interface.functions), (Kind::Import, &interface.imports)]
        {
            exports
                .extend(functions.iter().map(|it| export(&it.name, kind, it.address, Some(&it.declaration))));
        }
        let variables = interface.variables.iter();
        exports
            .extend(variables.map(|it| export(&it.name, Kind::Variable, it.address, Some(&it.declaration))));
        let described: BTreeSet<u32> = exports.iter().map(|export| export.address).collect();
        for (name, global) in &self.globals {
            // A shared library says itself what it exports.
            let is_public = self.is_shared() && self.patterns.admit(name, global);
            if (global.kind == Kind::Import || is_public || self.patterns.request(name))
                && !described.contains(&global.address.0)
            {
                exports.push(export(name, global.kind, global.address, None));
            }
        }
        exports.sort_by(|a, b| a.name.cmp(&b.name));
        exports
    }

    /// A file without a `main` symbol has no known place at which to stop starting.
    fn startup(&self) -> Option<Startup> {
        let find =
            |name: &str| self.globals.get(name).filter(|it| it.kind == Kind::Function).map(|it| it.address);
        let [malloc, free] =
            find("malloc").zip(find("free")).map_or(Default::default(), <[Address; 2]>::from);
        let functions =
            [self.linked.main.or_else(|| find("main"))?, malloc, free, find("exit").unwrap_or_default()];
        Some(Startup { soft_float: self.linked.elf.abi.float == "soft", functions })
    }
}

/// Removes the functions that can have no typed method, and says why.
fn drop_untypable(interface: &mut Interface) -> Vec<String> {
    let mut lists = [std::mem::take(&mut interface.functions), std::mem::take(&mut interface.imports)];
    let mut warnings = Vec::new();
    for list in &mut lists {
        list.retain(|function| {
            let obstacle = interface.obstacle(&function.signature);
            warnings.extend(
                obstacle.map(|what| format!("`{}` has no typed method: it passes {what}", function.name)),
            );
            obstacle.is_none()
        });
    }
    [interface.functions, interface.imports] = lists;
    warnings
}
