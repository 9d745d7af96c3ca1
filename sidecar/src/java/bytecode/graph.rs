//! Lays out a graph's blocks in their order, with handlers after them all.

use super::Emitter;
use crate::classfile::Label;
use crate::java::{Exit, Graph, Path, Statement, Type};

struct Assembler<'a, 'b, 'pool> {
    emitter: &'a mut Emitter<'b, 'pool>,
    labels: Vec<Label>,
    /// The block that is being written.
    block: usize,
    handlers: Vec<(Label, &'a Path)>,
}

pub fn assemble(emitter: &mut Emitter, graph: &Graph) {
    graph.locals.iter().for_each(|(_, ty)| _ = emitter.declare(ty));
    emitter.mark(graph.at);
    let labels = graph.blocks.iter().map(|_| emitter.code.new_label()).collect();
    let mut assembler = Assembler { emitter, labels, block: 0, handlers: Vec::new() };
    for (block, path) in graph.blocks.iter().enumerate() {
        if block > 0 {
            assembler.emitter.code.bind(assembler.labels[block]);
        }
        assembler.block = block;
        assembler.path(path, Some(block + 1));
    }
    for (label, path) in std::mem::take(&mut assembler.handlers) {
        assembler.emitter.code.bind(label);
        assembler.path(path, None);
    }
    if let Some(recovery) = &graph.recovery {
        let handler = assembler.catch_since(assembler.labels[1]);
        assembler.emitter.code.bind(handler);
        assembler.path(recovery, None);
    }
    emitter.code.pad_to(graph.least_size);
}

impl<'a> Assembler<'a, '_, '_> {
    /// `next` is the block that the code would fall into.
    fn path(&mut self, path: &'a Path, next: Option<usize>) {
        path.statements.iter().for_each(|statement| self.statement(statement));
        match &path.exit {
            &Exit::Goto(target) if Some(target) == next => {}
            &Exit::Goto(target) => _ = self.emitter.code.goto(self.labels[target]),
            Exit::Resume => {}
            Exit::Branch(condition, paths) => {
                // Jump along the path that needs no code of its own, and fall into the other.
                let cost = |path: &Path| {
                    let is_next = matches!(path.exit, Exit::Goto(to) if Some(to) == next);
                    (path.plain_target().is_none(), is_next, path.plain_target() > Some(self.block))
                };
                let jumps_if = cost(&paths[0]) < cost(&paths[1]);
                let (jumped, other) = (&paths[usize::from(!jumps_if)], &paths[usize::from(jumps_if)]);
                let (label, is_direct) = self.label(jumped, 0);
                self.emitter.branch(condition, jumps_if, label);
                self.path(other, next.filter(|_| is_direct));
                self.finish(jumped, (label, is_direct), next);
            }
            Exit::Switch(key, cases, paths) => {
                // The interpreter counts a backward `goto` toward compiling a loop, but not a switch.
                let labels: Vec<_> = paths.iter().map(|path| self.label(path, self.block + 1)).collect();
                let cases: Vec<_> = cases.iter().map(|&(key, path)| (key, labels[path as usize].0)).collect();
                self.emitter.push(key).switch(&cases, labels[0].0);
                paths.iter().zip(labels).for_each(|(path, label)| self.finish(path, label, None));
            }
            Exit::Return(Some(result)) => _ = self.emitter.push(result).return_value(),
            Exit::Return(None) => _ = self.emitter.code.return_void(),
            Exit::Throw(exception) => _ = self.emitter.push(exception).throw(),
        }
    }

    fn statement(&mut self, statement: &'a Statement) {
        match statement {
            Statement::Evaluate(expression) => self.emitter.evaluate(expression),
            Statement::Rarely(condition, path) => {
                // A jump over it is the same everywhere, and so compresses well.
                let after = self.emitter.code.new_label();
                self.emitter.branch(condition, false, after);
                self.path(path, None);
                self.emitter.code.bind(after);
            }
            Statement::Try(steps, path) => {
                let start = self.emitter.code.here();
                steps.iter().for_each(|step| self.emitter.evaluate(step));
                let handler = self.catch_since(start);
                self.handlers.push((handler, path));
            }
        }
    }

    fn catch_since(&mut self, start: Label) -> Label {
        let code = &mut *self.emitter.code;
        let (end, handler) = (code.here(), code.new_label());
        code.catch([start, end], &Type::EXCEPTION.name(), handler);
        handler
    }

    /// Where to jump for a path, and whether that is its target itself, which must not be before `earliest`.
    fn label(&mut self, path: &Path, earliest: usize) -> (Label, bool) {
        match path.plain_target() {
            Some(target) if target >= earliest => (self.labels[target], true),
            _ => (self.emitter.code.new_label(), false),
        }
    }

    /// A path's own code stays beside its branch, since HotSpot takes any backward jump for a loop.
    fn finish(&mut self, path: &'a Path, (label, is_direct): (Label, bool), next: Option<usize>) {
        if !is_direct {
            self.emitter.code.bind(label);
            self.path(path, next);
        }
    }
}
