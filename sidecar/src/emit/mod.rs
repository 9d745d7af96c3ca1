//! Writes functions as JVM classes.

mod array;
mod condition;
mod edges;
mod entry;
mod expression;
mod memory;
mod method;
mod names;
mod pieces;
mod variables;

use crate::classfile::{ClassBuilder, LimitError, access};
use crate::ir::{Entry, Function, FunctionId, Table};
use crate::layout::{LARGEST_METHOD, Layout};
use crate::load::{Address, Image};
use crate::translate::{Class, Options};
use names::Names;
use rayon::prelude::*;

/// What all emitters of one program share.
pub struct Context<'a> {
    image: &'a Image,
    options: &'a Options,
    functions: &'a Table<FunctionId, Function>,
    grows_memory: Table<FunctionId, bool>,
    names: Names,
}

/// A class under construction, and the guest addresses that its line numbers stand for.
struct Unit {
    name: String,
    builder: ClassBuilder,
    positions: Vec<Address>,
}

#[derive(Default)]
pub struct Output {
    pub classes: Vec<Class>,
    /// By function: the size of each of its methods.
    pub method_sizes: Vec<Vec<usize>>,
    pub listing: String,
}

impl Unit {
    fn new(name: String) -> Unit {
        Unit { builder: ClassBuilder::new(access::FINAL, &name, names::OBJECT), name, positions: Vec::new() }
    }

    fn finish(self) -> Result<Class, LimitError> {
        Ok(Class { name: self.name, bytes: self.builder.finish()?, positions: self.positions })
    }
}

impl<'a> Context<'a> {
    pub fn new(
        image: &'a Image,
        options: &'a Options,
        functions: &'a Table<FunctionId, Function>,
        grows_memory: Table<FunctionId, bool>,
    ) -> Self {
        Context { image, options, functions, grows_memory, names: Names::new(&options.class, functions) }
    }

    /// Calls `done` after each function. An error names the function at fault.
    pub fn emit(&self, entry: &Entry, done: &(dyn Fn() + Sync)) -> Result<Output, (FunctionId, LimitError)> {
        let outputs: Vec<Output> = self
            .names
            .groups
            .par_iter()
            .with_max_len(1)
            .map(|group| self.group(group, done))
            .collect::<Result<_, _>>()?;
        let support = [entry::code_class(self, entry), memory::accessor_class(self)];
        let classes = support.into_iter().collect::<Result<_, _>>().map_err(|error| (entry.enter, error))?;
        let mut all = Output { classes, ..Output::default() };
        for output in outputs {
            all.classes.extend(output.classes);
            all.method_sizes.extend(output.method_sizes);
            all.listing += &output.listing;
        }
        Ok(all)
    }

    /// The functions that share one class.
    fn group(
        &self,
        group: &[FunctionId],
        done: &(dyn Fn() + Sync),
    ) -> Result<Output, (FunctionId, LimitError)> {
        let (mut unit, mut output) =
            (Unit::new(self.names.methods[group[0]].class.clone()), Output::default());
        for &id in group {
            let mut failure = LimitError::ClassTooLarge;
            let attempt =
                |layout: &Layout| self.function(id, layout, &mut unit).map_err(|error| failure = error).ok();
            let emitted = Layout::fit(&self.functions[id], attempt).ok_or((id, failure))?;
            output.classes.extend(emitted.classes);
            output.method_sizes.extend(emitted.method_sizes);
            output.listing += &emitted.listing;
            done();
        }
        output.classes.push(unit.finish().map_err(|error| (group[0], error))?);
        Ok(output)
    }

    /// Adds nothing to `unit` but constants, unless every method fits.
    fn function(&self, id: FunctionId, layout: &Layout, unit: &mut Unit) -> Result<Output, LimitError> {
        let mut sink = Sink {
            output: Output::default(),
            sizes: Vec::new(),
            lists: self.options.list == Some(layout.function.address),
        };
        if sink.lists {
            sink.output.listing = layout.function.to_string();
        }
        let (name, first_position) = (&self.names.methods[id], unit.positions.len());
        let root = method::piece(self, id, layout, 0, unit);
        let added = root.and_then(|root| {
            sink.check(unit, &name.name, &root)?;
            pieces::classes(self, id, layout, &mut sink)?;
            unit.builder.add_method(access::STATIC, &name.name, &name.descriptor, Some(&root));
            Ok(())
        });
        added.inspect_err(|_| unit.positions.truncate(first_position))?;
        Ok(Output { method_sizes: vec![sink.sizes], ..sink.output })
    }
}

/// Collects what one function becomes.
struct Sink {
    output: Output,
    sizes: Vec<usize>,
    lists: bool,
}

impl Sink {
    /// Every method passes here, so none is too large for HotSpot to compile.
    fn check(&mut self, unit: &Unit, name: &str, body: &crate::classfile::Body) -> Result<(), LimitError> {
        if body.size() > LARGEST_METHOD {
            return Err(LimitError::MethodTooLarge(body.size()));
        }
        self.sizes.push(body.size());
        if self.lists {
            self.output.listing += &format!("\n{}.{name}\n{}", unit.name, unit.builder.disassemble(body));
        }
        Ok(())
    }
}
