//! Comparisons, as branches and as values.

use super::expression::{constant, zero_extend};
use super::method::Method;
use crate::classfile::Op::*;
use crate::classfile::{Condition, Label};
use crate::ir::{Comparison, Op, Type, Value};
use crate::layout::may_branch;

fn condition(comparison: Comparison) -> Condition {
    match comparison.outcomes() {
        [false, true, false] => Condition::Eq,
        [true, false, false] => Condition::Lt,
        [false, true, true] => Condition::Ge,
        [false, false, true] => Condition::Gt,
        [true, true, false] => Condition::Le,
        _ => Condition::Ne,
    }
}

impl Method<'_, '_> {
    /// Jumps if whether `value` is not zero equals `jumps_if`.
    pub(super) fn branch(&mut self, value: Value, jumps_if: bool, target: Label) {
        if self.layout.trees.inlined[value] && matches!(self.layout.function.op(value), Op::Compare(_)) {
            return self.branch_on_compare(value, jumps_if, target);
        }
        self.push(value);
        self.code.branch_if_zero(if jumps_if { Condition::Ne } else { Condition::Eq }, target);
    }

    fn branch_on_compare(&mut self, node: Value, jumps_if: bool, target: Label) {
        let function = &self.layout.function;
        let (Op::Compare(comparison), &[left, right]) = (function.op(node), function.arguments(node)) else {
            return;
        };
        let (comparison, ty) = (if jumps_if { comparison } else { comparison.negated() }, function.ty(left));
        if ty == Type::I32 && !comparison.is_unsigned() && function.constant(right) == Some(0) {
            self.push(left);
            self.code.branch_if_zero(condition(comparison), target);
            return;
        }
        for operand in [left, right] {
            if comparison.is_unsigned() { self.push_with_sign_flipped(operand) } else { self.push(operand) }
        }
        let nan_is_less = comparison.includes(Comparison::UNORDERED) == comparison.includes(Comparison::LESS);
        match ty {
            Type::I64 => self.code.op(Lcmp),
            Type::F32 => self.code.op(if nan_is_less { Fcmpl } else { Fcmpg }),
            Type::F64 => self.code.op(if nan_is_less { Dcmpl } else { Dcmpg }),
            _ => {
                self.code.branch_if(condition(comparison), target);
                return;
            }
        }
        .branch_if_zero(condition(comparison), target);
    }

    /// By `xor`: C2 in JDK 17 can miscompile the same thing done by adding, as `compareUnsigned` does.
    fn push_with_sign_flipped(&mut self, value: Value) {
        let ty = self.layout.function.ty(value);
        let sign = 1 << (ty.bits() - 1);
        if let Some(bits) = self.layout.function.constant(value) {
            self.code.constant(constant(ty, bits ^ sign));
        } else {
            self.push(value);
            self.code.constant(constant(ty, sign)).op(if ty == Type::I32 { Ixor } else { Lxor });
        }
    }

    fn either(
        &mut self,
        test: impl FnOnce(&mut Self, Label),
        yes: impl FnOnce(&mut Self),
        no: impl FnOnce(&mut Self),
    ) {
        let (otherwise, done) = (self.code.new_label(), self.code.new_label());
        test(self, otherwise);
        yes(self);
        self.code.goto(done).bind(otherwise);
        no(self);
        self.code.bind(done);
    }

    pub(super) fn select(
        &mut self,
        condition: Value,
        yes: impl FnOnce(&mut Self),
        no: impl FnOnce(&mut Self),
    ) {
        self.either(|method, otherwise| method.branch(condition, false, otherwise), yes, no);
    }

    /// A comparison as zero or one.
    pub(super) fn compare(&mut self, node: Value, comparison: Comparison, left: Value, right: Value) {
        if may_branch(&self.layout.function, node) {
            let test = |method: &mut Self, otherwise| method.branch_on_compare(node, false, otherwise);
            return self.either(test, |method| _ = method.code.int(1), |method| _ = method.code.int(0));
        }
        // Carries are unpredictable, so this takes the sign of a difference and does not branch.
        for operand in [left, right] {
            match self.layout.function.constant(operand) {
                Some(bits) if comparison.is_unsigned() => _ = self.code.constant(constant(Type::I64, bits)),
                Some(bits) => _ = self.code.constant(constant(Type::I64, bits as i32 as u64)),
                None => {
                    self.push(operand);
                    if comparison.is_unsigned() { zero_extend(self.code) } else { _ = self.code.op(I2l) }
                }
            }
        }
        let [less, equal, _] = comparison.outcomes();
        self.code.op(Lsub);
        if less == equal {
            self.code.op(Lneg);
        }
        self.code.int(63).op(Lushr).op(L2i);
        if equal {
            self.code.int(1).op(Ixor);
        }
    }
}
