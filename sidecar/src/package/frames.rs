//! The `.frames` resource, from which the runtime puts C names, files and lines into stack traces.
//!
//! A row is `class suffix TAB Java line TAB function TAB file TAB line`. Rows that share a Java line are
//! inlined frames, innermost first. A frame that its method's name already describes has no row.

use super::Analysis;
use crate::java::names::is_identifier;
use crate::load::{Address, DebugSections, Image, Part, Reader};
use crate::translate::Class;
use cpp_demangle::DemangleOptions;
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use std::borrow::Cow;
use std::fmt::{self, Write};
use std::ops::Range;
use std::sync::Mutex;

/// These bound the table however odd the debug information is.
const MAX_NAME_BYTES: usize = 1024;
const MAX_INLINED_FRAMES: usize = 64;

type Context<'a> = addr2line::Context<Reader<'a>>;

/// The debug information of one file, and where that file lies.
pub struct Lines<'a> {
    pub sections: DebugSections<'a>,
    span: Range<Address>,
    bias: u32,
}

impl<'a> Lines<'a> {
    pub fn of(part: &Part<'a>) -> Lines<'a> {
        Lines { sections: part.debug_sections(), span: part.span.clone(), bias: part.bias }
    }

    /// The address as the file states it, if it is in this file.
    fn unbiased(&self, address: Address) -> Option<u32> {
        self.span.contains(&address).then(|| address.0.wrapping_sub(self.bias))
    }
}

pub fn table(analysis: &Analysis) -> Vec<u8> {
    let prefix = analysis.settings.class.internal();
    let classes = &analysis.translation.classes;
    // A context cannot be shared and is costly to warm up, so each thread takes one run of classes.
    let runs = classes.par_chunks(classes.len().div_ceil(rayon::current_num_threads()).max(1));
    let rows = |classes: &[Class]| {
        let contexts = analysis.lines.iter().filter_map(|lines| Some((lines, context(lines)?))).collect();
        let mut table =
            Table { image: &analysis.linked.image, contexts, names: FxHashMap::default(), text: Vec::new() };
        for class in classes {
            table.add_class(class, class.name.strip_prefix(&prefix).unwrap_or(&class.name));
        }
        table.text
    };
    runs.map(rows).collect::<Vec<_>>().concat()
}

/// Gives the `file:line` of an instruction, to any thread.
pub fn places(files: &[Lines]) -> impl Fn(Address) -> Option<String> + Sync {
    let contexts: Vec<_> =
        files.iter().filter_map(|lines| Some((lines, Mutex::new(context(lines)?)))).collect();
    move |address| {
        let (context, address) =
            contexts.iter().find_map(|(lines, context)| Some((context, lines.unbiased(address)?)))?;
        let context = context.lock().ok()?;
        let location = context.find_location(address.into()).ok()??;
        Some(format!("{}:{}", bounded(file_name(location.file?)), location.line?))
    }
}

/// A C++ function's qualified name, without its parameters. Other names stay as they are.
pub fn demangle(name: &str) -> Cow<'_, str> {
    let options = DemangleOptions::new().no_params().no_return_type();
    let mut text = Bounded(String::new());
    // Without the prefix, the C function `i` would be taken for the type `int`.
    let symbol = name.starts_with("_Z").then(|| cpp_demangle::Symbol::new(name).ok()).flatten();
    match symbol.map(|symbol| symbol.structured_demangle(&mut text, &options)) {
        Some(Ok(())) => Cow::Owned(text.0),
        _ => Cow::Borrowed(name),
    }
}

/// A mangled name can stand for text that is exponentially longer.
struct Bounded(String);

impl Write for Bounded {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        self.0.push_str(text);
        if self.0.len() <= MAX_NAME_BYTES { Ok(()) } else { Err(fmt::Error) }
    }
}

fn context<'a>(lines: &'a Lines) -> Option<Context<'a>> {
    Context::from_dwarf(lines.sections.dwarf()).ok()
}

struct Frame<'a> {
    function: &'a [u8],
    file: &'a str,
    line: Option<u32>,
}

struct Table<'a> {
    image: &'a Image,
    contexts: Vec<(&'a Lines<'a>, Context<'a>)>,
    /// Demangled and escaped, by the linker's name.
    names: FxHashMap<Vec<u8>, String>,
    text: Vec<u8>,
}

impl Table<'_> {
    fn add_class(&mut self, class: &Class, suffix: &str) {
        for (address, java_line) in class.positions.iter().zip(1..) {
            let Some(address) = address else { continue };
            let symbol = symbol_at(self.image, *address);
            let mut frames = (self.contexts.iter())
                .find_map(|(lines, context)| source_frames(context, lines.unbiased(*address)?, symbol))
                .unwrap_or_default();
            if let Some(name) = symbol.filter(|name| frames.is_empty() && !is_plain(name)) {
                frames.push(Frame { function: name.as_bytes(), file: "", line: None });
            }
            for Frame { function, file, line } in frames {
                if !self.names.contains_key(function) {
                    self.names.insert(
                        function.to_vec(),
                        escaped(&demangle(&String::from_utf8_lossy(function))).into_owned(),
                    );
                }
                let line = line.map(|line| line.to_string()).unwrap_or_default();
                for field in [suffix, &java_line.to_string(), &self.names[function], &escaped(file)] {
                    self.text.extend_from_slice(field.as_bytes());
                    self.text.push(b'\t');
                }
                self.text.extend_from_slice(line.as_bytes());
                self.text.push(b'\n');
            }
        }
    }
}

/// Assembly has lines but no function entries, so `symbol` names its frame.
fn source_frames<'a>(context: &'a Context, address: u32, symbol: Option<&'a str>) -> Option<Vec<Frame<'a>>> {
    let mut found = context.find_frames(address.into()).skip_all_loads().ok()?;
    let mut frames = Vec::new();
    while let Some(frame) = found.next().ok()?
        && frames.len() < MAX_INLINED_FRAMES
    {
        let function = frame.function.map(|function| function.name.slice()).or(symbol.map(str::as_bytes))?;
        let (file, line) = frame.location.map_or((None, None), |location| (location.file, location.line));
        frames.push(Frame { function, file: file_name(file.unwrap_or_default()), line });
    }
    Some(frames)
}

/// The name of the function that contains `address`.
fn symbol_at(image: &Image, address: Address) -> Option<&str> {
    let nearest =
        image.symbols[..image.symbols.partition_point(|symbol| symbol.address <= address)].last()?;
    let symbol = image.symbols_at(nearest.address).first()?;
    (address.0 - symbol.address.0 < symbol.size.max(1)).then_some(&symbol.name)
}

/// Whether a method can bear the name as it is, and it needs no demangling.
fn is_plain(name: &str) -> bool {
    !name.starts_with("_Z") && name.is_ascii() && is_identifier(name)
}

/// Java shows files without their folders, which also keeps the builder's paths out of the jar.
fn file_name(path: &str) -> &str {
    path.rsplit(['/', '\\']).next().unwrap_or(path)
}

fn bounded(name: &str) -> &str {
    &name[..name.floor_char_boundary(MAX_NAME_BYTES)]
}

fn escaped(text: &str) -> Cow<'_, str> {
    let text = bounded(text);
    if !text.contains(['\\', '\t', '\n', '\r']) {
        return Cow::Borrowed(text);
    }
    Cow::Owned(text.replace('\\', r"\\").replace('\t', r"\t").replace('\n', r"\n").replace('\r', r"\r"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_mangled_names_are_demangled() {
        assert_eq!(demangle("_ZN6shapes4areaEPNS_6SquareE"), "shapes::area");
        for name in ["i", "main", "_Zebra", "part.0"] {
            assert_eq!(demangle(name), name);
        }
    }

    #[test]
    fn a_name_cannot_break_out_of_its_field() {
        assert_eq!(escaped("a\tb\r\nc\\n"), r"a\tb\r\nc\\n");
    }
}
