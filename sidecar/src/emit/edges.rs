//! Ends blocks: branches, the copies on their edges, and the crossings between pieces.

use super::method::Method;
use super::names::cpu;
use crate::classfile::Condition;
use crate::ir::{self, Block, Edge, Op};
use crate::java::{Exit, Expression, Node, Operator, Path, Statement, Type};
use crate::layout::{Layout, Piece, Pieces, Slot, Storage};

/// A copy that an edge has yet to make.
struct Move {
    target: Slot,
    source: Expression,
    reads: Vec<Slot>,
}

fn label(label: i32) -> Expression {
    Expression::int(label.cast_unsigned())
}

impl Method<'_> {
    pub(super) fn exit(&mut self, block: Block) -> Exit {
        let data = &self.layout.function.blocks[block];
        let operand = || data.operand.expect("this exit has an operand");
        match &data.exit {
            ir::Exit::Jump | ir::Exit::Catch(_) => self.follow(&data.edges[0]),
            ir::Exit::Branch => {
                let condition = self.condition(operand());
                Exit::Branch(condition, Box::new([0, 1].map(|index| self.edge(&data.edges[index]))))
            }
            ir::Exit::Switch(cases) => {
                let key = self.value(operand());
                Exit::Switch(key, cases.clone(), data.edges.iter().map(|edge| self.edge(edge)).collect())
            }
            ir::Exit::Throw => Exit::Throw(self.value(operand())),
            ir::Exit::Return if self.index == 0 => {
                Exit::Return(data.operand.map(|result| self.value(result)))
            }
            ir::Exit::Return => {
                if let Some(result) = data.operand {
                    let assignment = self.frame_field(None).assign(self.value(result));
                    self.add(assignment);
                }
                Exit::Return(Some(label(Pieces::RETURN)))
            }
        }
    }

    fn edge(&mut self, edge: &Edge) -> Path {
        self.path(|method| method.follow(edge))
    }

    pub(super) fn follow(&mut self, edge: &Edge) -> Exit {
        self.copy_arguments(edge);
        let pieces = &self.layout.pieces;
        let piece = pieces.of_block[edge.target];
        if piece != self.index {
            for &slot in &self.layout.variables.entering[edge.target] {
                if self.storage[slot.0] == Storage::Deferred {
                    self.write_through(slot);
                }
            }
        }
        match pieces.labels[edge.target].filter(|_| piece != self.index) {
            Some(target) if self.graph.hub.is_some() => {
                self.call_piece(self.split().piece(piece), label(target))
            }
            Some(target) => Exit::Return(Some(label(target))),
            None => Exit::Goto(self.places[&edge.target]),
        }
    }

    /// Writes no variable that another copy has yet to read.
    fn copy_arguments(&mut self, edge: &Edge) {
        let Layout { function, trees, variables, .. } = self.layout;
        let mut moves = Vec::new();
        for (&parameter, &argument) in function.blocks[edge.target].parameters.iter().zip(&edge.arguments) {
            if let Some(target) = variables.slot(parameter)
                && variables.slot(argument) != Some(target)
                && function.op(argument) != Op::Undefined
            {
                let mut reads = Vec::new();
                trees.leaves(function, &[argument], &mut |value| reads.extend(variables.slot(value)));
                reads.retain(|&slot| slot != target);
                moves.push(Move { target, source: self.value(argument), reads });
            }
        }
        let mut saved = 0;
        while !moves.is_empty() {
            let is_free = |this: &Move| moves.iter().all(|other| !other.reads.contains(&this.target));
            if let Some(index) = moves.iter().position(is_free) {
                let Move { target, source, .. } = moves.remove(index);
                self.write(target, source, None);
            } else if let Some(Move { source, reads, .. }) = moves.iter_mut().find(|it| !it.reads.is_empty())
            {
                saved += 1;
                let temporary = self.numbered_temporary(&source.ty, saved);
                self.add(temporary.clone().assign(std::mem::replace(source, temporary)));
                reads.clear();
            }
        }
    }

    /// The label at which another piece said to go on.
    fn next(&mut self) -> Expression {
        self.named("next", Type::INT)
    }

    fn call_piece(&mut self, (class, name): (Type, String), label: Expression) -> Exit {
        let call = class.call(&name, [cpu(), self.frame(), label], Type::INT);
        let assignment = self.next().assign(call);
        self.add(assignment);
        Exit::Goto(self.graph.hub.expect("a piece that calls others has a route"))
    }

    fn entries(&self, piece: &Piece) -> Vec<(i32, Path)> {
        piece
            .labels
            .clone()
            .zip(piece.entries.iter().map(|entry| Exit::Goto(self.places[entry]).into()))
            .collect()
    }

    /// Fetches what other pieces may have changed.
    fn reload(&mut self) {
        for slot in (0..self.storage.len()).map(Slot) {
            if matches!(self.storage[slot.0], Storage::Cached | Storage::Deferred) {
                let assignment = self.local(slot).assign(self.frame_field(Some(slot)));
                self.add(assignment);
            }
        }
    }

    fn needs_memory_on_entry(&self, piece: &Piece) -> bool {
        piece.entries.iter().any(|&entry| self.needs_memory[entry])
    }

    /// Goes to the label that a piece was called with.
    pub(super) fn enter_piece(&mut self, piece: &Piece) -> Exit {
        let label = Node::Parameter(2).typed(Type::INT);
        self.reload_memory_if(
            self.overflows || self.graph.hub.is_none() && self.needs_memory_on_entry(piece),
        );
        if let Some(hub) = self.graph.hub {
            for assignment in [self.next().assign(label), self.turns().assign(Expression::int(0))] {
                self.add(assignment);
            }
            return Exit::Goto(hub);
        }
        self.reload();
        let mut cases = self.entries(piece);
        let (_, last) = cases.pop().expect("every piece is entered");
        switch(label, cases, last)
    }

    fn turns(&mut self) -> Expression {
        self.named("turns", Type::INT)
    }

    /// Once in 65,536 turns. HotSpot stops patching the calls in code that it has replaced, so a call that
    /// stayed in such code would run what it calls in the JVM's interpreter.
    fn leave_at_times(&mut self) {
        let (turns, next) = (self.turns(), self.next());
        self.add(turns.clone().assign(turns.clone().binary(Operator::Add, Expression::int(1))));
        let is_due = turns.convert(Type::CHAR).convert(Type::INT).compare(Condition::Eq, Expression::int(0));
        self.statements.push(Statement::Rarely(is_due, Exit::Return(Some(next)).into()));
    }

    /// Goes to the label that another piece returned.
    pub(super) fn route(&mut self, piece: &Piece) -> Exit {
        let next = self.next();
        let result = if self.index > 0 {
            self.leave_at_times();
            Some(label(Pieces::RETURN))
        } else {
            (self.layout.function.result != ir::Type::Void).then(|| self.frame_field(None))
        };
        self.reload();
        self.refresh_memory_if(self.needs_memory_on_entry(piece));
        let elsewhere = self.path(|method| method.call_piece(method.split().route(), next.clone()));
        let mut cases = self.entries(piece);
        cases.insert(0, (Pieces::RETURN, Exit::Return(result).into()));
        switch(next, cases, elsewhere)
    }
}

fn switch(key: Expression, cases: Vec<(i32, Path)>, default: Path) -> Exit {
    if cases.is_empty() {
        return default.exit;
    }
    let keys = cases.iter().map(|case| case.0).zip(1..).collect();
    Exit::Switch(key, keys, [default].into_iter().chain(cases.into_iter().map(|case| case.1)).collect())
}
