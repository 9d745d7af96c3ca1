//! Reads and writes variables, in locals or in a split function's frame.

use super::method::Method;
use super::names::java_type;
use super::pieces::Split;
use crate::java::{Expression, Node, Type};
use crate::layout::{Slot, Storage};
use crate::load::Address;

impl<'a> Method<'a> {
    fn declare(&mut self, name: String, ty: &Type) -> usize {
        self.graph.locals.push((name, ty.clone()));
        self.graph.locals.len() - 1
    }

    pub(super) fn local(&mut self, slot: Slot) -> Expression {
        let ty = java_type(self.layout.variables.kinds[slot.0].0);
        let known = self.variables[slot.0].take();
        let node = known.unwrap_or_else(|| Node::Local(self.declare(slot.to_string(), &ty)));
        self.variables[slot.0].insert(node).clone().typed(ty)
    }

    /// The local of this name, which stands for no slot.
    pub(super) fn named(&mut self, name: &str, ty: Type) -> Expression {
        let known = self.named.iter().copied().find(|&index| self.graph.locals[index].0 == name);
        let index = known.unwrap_or_else(|| {
            self.named.push(self.graph.locals.len());
            self.declare(name.to_owned(), &ty)
        });
        Node::Local(index).typed(ty)
    }

    /// Holds a value until the next is computed.
    pub(super) fn temporary(&mut self, ty: &Type) -> Expression {
        self.numbered_temporary(ty, 0)
    }

    pub(super) fn numbered_temporary(&mut self, ty: &Type, number: usize) -> Expression {
        self.named(&format!("t{}{number}", &ty.descriptor()[..1]), ty.clone())
    }

    pub(super) fn split(&self) -> &'a Split<'a> {
        self.split.expect("only a split function has a frame and pieces")
    }

    pub(super) fn frame(&mut self) -> Expression {
        let ty = self.split().frame.ty.clone();
        if self.index == 0 { self.named("frame", ty) } else { Node::Parameter(1).typed(ty) }
    }

    /// The frame's field for a slot, or for the result.
    pub(super) fn frame_field(&mut self, slot: Option<Slot>) -> Expression {
        let (name, ty) = self.split().frame.field(slot);
        self.frame().field(&name, ty)
    }

    pub(super) fn write_through(&mut self, slot: Slot) {
        let assignment = self.frame_field(Some(slot)).assign(self.local(slot));
        self.add(assignment);
    }

    pub(super) fn read(&mut self, slot: Slot) -> Expression {
        if self.storage[slot.0] == Storage::Frame { self.frame_field(Some(slot)) } else { self.local(slot) }
    }

    pub(super) fn write(&mut self, slot: Slot, value: Expression, at: Option<Address>) {
        let storage = self.storage[slot.0];
        // Only the value may be on the stack where branches meet.
        let is_direct = storage == Storage::Frame && !matches!(value.node, Node::Choice(_));
        let target = if is_direct { self.frame_field(Some(slot)) } else { self.local(slot) };
        self.add(target.assign(value).at(at));
        if !is_direct && matches!(storage, Storage::Frame | Storage::Cached) {
            self.write_through(slot);
        }
    }
}
