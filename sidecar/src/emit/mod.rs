//! Describes functions as Java classes, which `java` writes as class files or as source.

mod array;
mod condition;
mod edges;
mod entry;
mod expression;
mod frame;
mod memory;
mod method;
mod names;
mod pieces;
mod priming;
mod stubs;
mod variables;

use crate::classfile::{LimitError, access};
use crate::ir::{Entry, Function, FunctionId, Table};
use crate::java::{self, Body, Class, Form, Type, Writer, Written};
use crate::layout::{LARGEST_METHOD, Layout, Setting, inlining, once};
use crate::load::Image;
use crate::package::demangle;
use crate::translate::Options;
use names::Names;
use pieces::Split;
use rayon::prelude::*;
use std::collections::BTreeSet;

/// What all emitters of one program share.
pub struct Context<'a> {
    image: &'a Image,
    options: &'a Options,
    form: Form<'a>,
    functions: &'a Table<FunctionId, Function>,
    grows_memory: Table<FunctionId, bool>,
    inlined_costs: Table<FunctionId, inlining::Cost>,
    run_once: BTreeSet<FunctionId>,
    names: Names,
}

#[derive(Default)]
pub struct Output {
    pub classes: Vec<Written>,
    /// By function: the size of each of its methods.
    pub method_sizes: Vec<Vec<usize>>,
    pub listing: String,
    frames: BTreeSet<frame::Shape>,
    /// For the class that is being written.
    priming_calls: Vec<java::Expression>,
}

impl Output {
    fn append(&mut self, other: Output) {
        self.classes.extend(other.classes);
        self.method_sizes.extend(other.method_sizes);
        self.listing += &other.listing;
        self.frames.extend(other.frames);
        self.priming_calls.extend(other.priming_calls);
    }
}

impl<'a> Context<'a> {
    pub fn new(
        image: &'a Image,
        options: &'a Options,
        form: Form<'a>,
        functions: &'a Table<FunctionId, Function>,
        grows_memory: Table<FunctionId, bool>,
    ) -> Self {
        Context {
            image,
            options,
            form,
            functions,
            grows_memory,
            inlined_costs: inlining::inlined_costs(functions),
            run_once: once::functions(functions),
            names: Names::new(&options.class, functions),
        }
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
        let mut all = Output::default();
        outputs.into_iter().for_each(|output| all.append(output));
        let frames = all.frames.iter().map(|shape| shape.class(&self.options.class));
        let support = [self.code_class(entry), self.accessor_class()].into_iter().chain(frames);
        let support: Result<Vec<_>, _> = support.map(|class| self.writer(&class)?.finish()).collect();
        all.classes.splice(..0, support.map_err(|error| (entry.enter, error))?);
        Ok(all)
    }

    fn writer(&self, class: &Class) -> Result<Box<dyn Writer + 'a>, LimitError> {
        self.form.writer(&self.options.class, class)
    }

    /// A class of functions, or of their pieces, before it has any.
    fn empty_class(&self, name: &Type) -> Class {
        Class {
            opens: Some(self.names.accessors.clone()),
            constants: vec![priming::constant(name)],
            ..Class::new(access::FINAL, name.name(), String::new())
        }
    }

    /// The functions that share one class.
    fn group(
        &self,
        group: &[FunctionId],
        done: &(dyn Fn() + Sync),
    ) -> Result<Output, (FunctionId, LimitError)> {
        let class = self.empty_class(&self.names.methods[group[0]].class);
        let mut writer = self.writer(&class).map_err(|error| (group[0], error))?;
        let mut output = Output::default();
        for &id in group {
            let mut failure = LimitError::ClassTooLarge;
            let attempt = |layout: &Layout| {
                self.function(id, layout, &mut *writer).map_err(|error| failure = error).ok()
            };
            let setting =
                Setting { inlined_costs: &self.inlined_costs, runs_once: self.run_once.contains(&id) };
            output.append(Layout::fit(&self.functions[id], setting, attempt).ok_or((id, failure))?);
            done();
        }
        let calls = std::mem::take(&mut output.priming_calls);
        output.classes.push(finish(writer, calls).map_err(|error| (group[0], error))?);
        Ok(output)
    }

    /// Adds nothing to `writer` but constants, unless every method fits.
    fn function(
        &self,
        id: FunctionId,
        layout: &Layout,
        writer: &mut dyn Writer,
    ) -> Result<Output, LimitError> {
        let mut sink = Sink {
            output: Output::default(),
            sizes: Vec::new(),
            lists: self.options.list == Some(layout.function.address),
        };
        if sink.lists {
            sink.output.listing = layout.function.to_string();
        }
        writer.discard();
        let split = Split::new(self, id, layout);
        let mut root = method::piece(self, id, layout, split.as_ref(), 0);
        if matches!(self.form, Form::Source(_)) && root.name != layout.function.name {
            root.doc = java::source::code(&demangle(&layout.function.name));
        }
        sink.draft(writer, &self.names.methods[id].class, &root)?;
        if let Some(split) = split {
            split.draft(layout, writer, &mut sink)?;
        }
        for stub in self.stubs(id) {
            writer.draft(&stub)?;
        }
        writer.keep();
        Ok(Output { method_sizes: vec![sink.sizes], ..sink.output })
    }
}

/// Ends a class of functions, or of their pieces.
fn finish(
    mut writer: Box<dyn Writer + '_>,
    priming_calls: Vec<java::Expression>,
) -> Result<Written, LimitError> {
    writer.draft(&priming::method(priming_calls))?;
    writer.keep();
    writer.finish()
}

/// Collects what one function becomes.
struct Sink {
    output: Output,
    sizes: Vec<usize>,
    lists: bool,
}

impl Sink {
    /// Every method passes here, so none is too large for HotSpot to compile.
    fn draft(
        &mut self,
        writer: &mut dyn Writer,
        class: &Type,
        method: &java::Method,
    ) -> Result<(), LimitError> {
        let size = writer.draft(method)?;
        if size > LARGEST_METHOD {
            return Err(LimitError::MethodTooLarge(size));
        }
        self.sizes.push(size);
        if matches!(&method.body, Body::Graph(graph) if graph.is_primed) {
            self.output.priming_calls.push(priming::call(class, method));
        }
        if self.lists {
            self.output.listing += &format!("\n{}.{}\n{}", class.name(), method.name, writer.listing());
        }
        Ok(())
    }
}
