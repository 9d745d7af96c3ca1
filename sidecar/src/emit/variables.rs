//! Reads and writes variables, in locals or in a split function's frame.

use super::method::Method;
use super::names::descriptor;
use super::pieces::FrameClass;
use crate::classfile::Local;
use crate::ir::{Binary, Op, Type, Value};
use crate::layout::{Layout, Slot, Storage, may_branch};

impl Method<'_, '_> {
    pub(super) fn local(&mut self, slot: Slot) -> Local {
        let kind = self.code.kind(descriptor(self.layout.variables.kinds[slot.0].0));
        *self.locals[slot.0].get_or_insert_with(|| self.code.new_local(kind))
    }

    /// Reads the frame's field for a slot or for the result, or writes what `value` pushes.
    pub(super) fn frame_field(&mut self, slot: Option<Slot>, value: Option<&dyn Fn(&mut Self)>) {
        self.push_frame();
        value.into_iter().for_each(|value| value(self));
        self.use_field(slot, value.is_some());
    }

    fn push_frame(&mut self) {
        self.frame.iter().for_each(|frame| _ = self.code.load(frame.0));
    }

    fn use_field(&mut self, slot: Option<Slot>, writes: bool) {
        let Some((_, class)) = &self.frame else { return };
        let (name, descriptor) = FrameClass::field(self.layout, slot);
        if writes {
            self.code.put_field(&class.name, &name, descriptor)
        } else {
            self.code.get_field(&class.name, &name, descriptor)
        };
    }

    pub(super) fn write_through(&mut self, slot: Slot) {
        let local = self.local(slot);
        self.frame_field(Some(slot), Some(&|method| _ = method.code.load(local)));
    }

    pub(super) fn read(&mut self, slot: Slot) {
        if self.storage[slot.0] == Storage::Frame {
            self.frame_field(Some(slot), None);
        } else {
            let local = self.local(slot);
            self.code.load(local);
        }
    }

    pub(super) fn start_write(&mut self, slot: Slot) {
        if self.storage[slot.0] == Storage::Frame {
            self.push_frame();
        }
    }

    pub(super) fn finish_write(&mut self, slot: Slot) {
        if self.storage[slot.0] == Storage::Frame {
            return self.use_field(Some(slot), true);
        }
        let local = self.local(slot);
        self.code.store(local);
        if self.storage[slot.0] == Storage::Cached {
            self.write_through(slot);
        }
    }

    pub(super) fn assign(&mut self, slot: Slot, node: Value) {
        let Layout { function, variables, .. } = self.layout;
        if let (Op::Binary(Binary::Add), &[left, right]) = (function.op(node), function.arguments(node))
            && let Some(Ok(step)) = function.constant(right).map(|step| i16::try_from(step as i32))
            && function.ty(node) == Type::I32
            && variables.slot(left) == Some(slot)
            && self.storage[slot.0] == Storage::Local
        {
            let local = self.local(slot);
            self.code.increment(local, step);
        } else if self.storage[slot.0] == Storage::Frame && may_branch(function, node) {
            // Only the value may be on the stack where branches meet.
            self.compute(node);
            let local = self.local(slot);
            self.code.store(local);
            self.write_through(slot);
        } else {
            self.start_write(slot);
            self.compute(node);
            self.finish_write(slot);
        }
    }
}
