//! Keeps a local copy of `cpu.mem`, loaded again wherever memory may have grown and the copy is needed.

use super::method::Method;
use super::names::{cpu, runtime};
use crate::classfile::Condition;
use crate::ir::{Block, Effect, Op, Table, Value};
use crate::java::{Exit, Expression, Statement, Type};
use crate::layout::Piece;

/// The array, as the field that always holds it.
pub fn memory_field() -> Expression {
    cpu().field("mem", Type::BYTE.array())
}

/// The same, as a constant while the runtime has it pinned.
pub fn pinned_memory() -> Expression {
    let (pin, handle) = (runtime("Pin"), Type::known("java/lang/invoke/MethodHandle"));
    let site = pin.constant("STATE", Type::known("java/lang/invoke/MutableCallSite"));
    let is_loose =
        site.call("getTarget", [], handle.clone()).compare(Condition::Eq, pin.constant("LOOSE", handle));
    is_loose.choose(memory_field(), runtime("Pinned").constant("BYTES", Type::BYTE.array()))
}

impl Method<'_> {
    /// By block: whether it reads the copy of `cpu.mem` before that is loaded again.
    pub(super) fn memory_needs(&self, piece: &Piece) -> Table<Block, bool> {
        let (function, flow) = (&self.layout.function, &self.layout.flow);
        let first_event =
            |block: Block| function.blocks[block].nodes.iter().find_map(|&node| self.memory_event(node));
        let mut needs = Table::filled(function.blocks.len(), false);
        let mut pending: Vec<Block> =
            piece.blocks.iter().copied().filter(|&block| first_event(block) == Some(true)).collect();
        while let Some(block) = pending.pop() {
            if !std::mem::replace(&mut needs[block], true) {
                let earlier = flow.arrivals[block].iter().map(|arrival| arrival.0);
                pending.extend(earlier.filter(|&from| {
                    self.layout.pieces.of_block[from] == self.index && first_event(from).is_none()
                }));
            }
        }
        needs
    }

    /// `Some(true)` if a node reads the copy of `cpu.mem`, and `Some(false)` if it makes it stale.
    fn memory_event(&self, node: Value) -> Option<bool> {
        match self.layout.function.op(node) {
            Op::Load(..) | Op::Store(..) => self.direct.contains(&node).then_some(true),
            Op::Call(callee) => self.context.grows_memory[callee].then_some(false),
            Op::Runtime(routine) if routine.definition().effect == Effect::Grows => Some(false),
            _ => None,
        }
    }

    pub(super) fn memory(&mut self) -> Expression {
        self.named("mem", Type::BYTE.array())
    }

    pub(super) fn reload_memory_if(&mut self, needed: bool) {
        if needed {
            let memory = self.memory();
            self.add(memory.assign(self.context.current_memory()));
        }
    }

    /// The same after a call. Late in a method C2 may not inline the getter, and would lose the constant.
    pub(super) fn refresh_memory_if(&mut self, needed: bool) {
        if needed && self.overflows {
            let is_stale = self.memory().compare(Condition::Ne, memory_field());
            let reload = self.path(|method| {
                method.reload_memory_if(true);
                Exit::Resume
            });
            self.statements.push(Statement::Rarely(is_stale, reload));
        } else {
            self.reload_memory_if(needed);
        }
    }

    /// Finds the nodes of a block after which to load it.
    pub(super) fn plan_reloads(&mut self, block: Block) {
        let function = &self.layout.function;
        let mut needed = function.blocks[block].successors().any(|next| self.needs_memory[next]);
        self.reloads_after.clear();
        for &node in function.blocks[block].nodes.iter().rev() {
            let event = self.memory_event(node);
            if needed && (event == Some(false) || function.op(node) == Op::Poll) {
                self.reloads_after.push(node);
            }
            needed = event.unwrap_or(needed);
        }
    }
}
