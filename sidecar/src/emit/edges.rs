//! Ends blocks: branches, the copies on their edges, and the crossings between pieces.

use super::method::{EXCEPTION, Method, Stub};
use super::pieces::FrameClass;
use crate::classfile::Label;
use crate::ir::{Block, Edge, Exit, Op, Type, Value};
use crate::layout::{Layout, Piece, Pieces, Slot, Storage};

impl<'a> Method<'a, '_> {
    pub(super) fn exit(&mut self, block: Block, next: Option<Block>) {
        let data = &self.layout.function.blocks[block];
        match (&data.exit, data.operand) {
            (Exit::Branch, Some(condition)) => {
                // Jump along the edge that needs no code of its own, and fall into the other.
                let cost = |edge: &Edge| (!self.is_plain(edge), Some(edge.target) == next);
                let jumps_if = cost(&data.edges[0]) < cost(&data.edges[1]);
                let (jumped, other) =
                    (&data.edges[usize::from(!jumps_if)], &data.edges[usize::from(jumps_if)]);
                let target = self.label(jumped, true);
                self.branch(condition, jumps_if, target);
                self.follow(other, next.filter(|_| self.is_plain(jumped)));
                self.finish_edge(jumped, target, next);
            }
            (Exit::Switch(cases), Some(key)) => {
                let flow = &self.layout.flow;
                let is_forward = |edge: &Edge| !flow.is_back_edge(block, edge.target);
                let labels: Vec<Label> =
                    data.edges.iter().map(|edge| self.label(edge, is_forward(edge))).collect();
                self.push(key);
                self.code.switch(
                    &cases.iter().map(|&(key, edge)| (key, labels[edge as usize])).collect::<Vec<_>>(),
                    labels[0],
                );
                data.edges.iter().zip(labels).for_each(|(edge, label)| self.finish_edge(edge, label, None));
            }
            (&Exit::Catch(catch), Some(sp)) => {
                let stub = Stub::Catch(catch, sp, &data.edges[1]);
                if catch.whole_function {
                    self.outermost_catch = Some((self.code.here(), stub));
                } else if let Some(range) = self.last_call.take() {
                    let handler = self.later(stub);
                    self.code.catch(range, EXCEPTION, handler);
                }
                self.follow(&data.edges[0], next);
            }
            (Exit::Throw, Some(exception)) => {
                self.push(exception);
                self.code.throw();
            }
            (Exit::Return, result) if self.index > 0 => {
                result
                    .into_iter()
                    .for_each(|result| self.frame_field(None, Some(&|method| method.push(result))));
                self.code.int(Pieces::RETURN).return_value();
            }
            (Exit::Return, Some(result)) => {
                self.push(result);
                self.code.return_value();
            }
            (Exit::Return, None) => _ = self.code.return_void(),
            _ => self.follow(&data.edges[0], next),
        }
    }

    /// The copies that an edge must make.
    fn moves(&self, edge: &'a Edge) -> impl DoubleEndedIterator<Item = (Slot, Value)> + use<'a> {
        let Layout { function, variables, .. } = self.layout;
        let pairs = function.blocks[edge.target].parameters.iter().zip(&edge.arguments);
        pairs.filter_map(|(&parameter, &argument)| {
            let slot = variables.slot(parameter)?;
            (variables.slot(argument) != Some(slot) && function.op(argument) != Op::Undefined)
                .then_some((slot, argument))
        })
    }

    fn is_plain(&self, edge: &'a Edge) -> bool {
        self.layout.pieces.of_block[edge.target] == self.index && self.moves(edge).next().is_none()
    }

    fn label(&mut self, edge: &'a Edge, may_be_direct: bool) -> Label {
        if may_be_direct && self.is_plain(edge) { self.labels[&edge.target] } else { self.code.new_label() }
    }

    /// An edge's own code stays beside its branch, since HotSpot takes any backward jump for a loop.
    fn finish_edge(&mut self, edge: &'a Edge, label: Label, next: Option<Block>) {
        if self.labels.get(&edge.target) != Some(&label) {
            self.code.bind(label);
            self.follow(edge, next);
        }
    }

    pub(super) fn follow(&mut self, edge: &'a Edge, next: Option<Block>) {
        // All sources are read before any target is written.
        for (slot, source) in self.moves(edge) {
            self.start_write(slot);
            self.push(source);
        }
        self.moves(edge).rev().for_each(|(slot, _)| self.finish_write(slot));

        let pieces = &self.layout.pieces;
        let piece = pieces.of_block[edge.target];
        match (pieces.labels[edge.target].filter(|_| piece != self.index), &self.frame, self.route) {
            (Some(label), Some((frame, class)), Some((route, next))) => {
                let (owner, name) = class.piece(piece);
                self.code.load(self.cpu).load(*frame).int(label);
                self.code.invoke_static(&owner, &name, &class.piece_descriptor()).store(next).goto(route);
            }
            (Some(label), ..) => _ = self.code.int(label).return_value(),
            _ if Some(edge.target) == next => {}
            _ => _ = self.code.goto(self.labels[&edge.target]),
        }
    }

    pub(super) fn entries(&self, piece: &Piece) -> impl Iterator<Item = (i32, Label)> {
        piece.labels.clone().zip(piece.entries.iter().map(|entry| self.labels[entry]))
    }

    /// Fetches what other pieces may have changed.
    pub(super) fn reload(&mut self, piece: &Piece) {
        for slot in (0..self.storage.len()).map(Slot) {
            if self.storage[slot.0] == Storage::Cached {
                let local = self.local(slot);
                self.frame_field(Some(slot), None);
                self.code.store(local);
            }
        }
        self.reload_memory_if(piece.entries.iter().any(|&entry| self.needs_memory[entry]));
    }

    /// Goes to the label that another piece returned.
    pub(super) fn route(&mut self, piece: &Piece) {
        let (Some((frame, class)), Some((route, next))) = (self.frame.clone(), self.route) else { return };
        let (done, elsewhere) = (self.code.new_label(), self.code.new_label());
        self.code.bind(route);
        self.reload(piece);
        let cases: Vec<_> = [(Pieces::RETURN, done)].into_iter().chain(self.entries(piece)).collect();
        self.code.load(next).switch(&cases, elsewhere);
        self.code.bind(elsewhere).load(self.cpu).load(frame).load(next);
        self.code
            .invoke_static(&class.name, FrameClass::ROUTER, &class.piece_descriptor())
            .store(next)
            .goto(route);
        self.code.bind(done);
        if self.layout.function.result == Type::Void {
            self.code.return_void();
        } else {
            self.frame_field(None, None);
            self.code.return_value();
        }
    }
}
