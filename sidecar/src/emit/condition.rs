//! Comparisons, as conditions and as values.

use super::expression::{literal, zero_extend};
use super::method::Method;
use crate::classfile::Condition;
use crate::ir::{self, Comparison, Op, Value};
use crate::java::{Expression, Operator, Type};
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

impl Method<'_> {
    /// Whether `value` is not zero.
    pub(super) fn condition(&mut self, value: Value) -> Expression {
        let function = &self.layout.function;
        match (function.op(value), function.arguments(value)) {
            (Op::Compare(comparison), &[left, right]) if self.layout.trees.inlined[value] => {
                self.test(comparison, [left, right]).at(self.position(value))
            }
            _ => self.value(value).compare(Condition::Ne, Expression::int(0)),
        }
    }

    fn test(&mut self, comparison: Comparison, operands: [Value; 2]) -> Expression {
        let [left, right] = operands.map(|operand| {
            if comparison.is_unsigned() { self.with_sign_flipped(operand) } else { self.value(operand) }
        });
        let condition = condition(comparison);
        if left.ty.is_floating() && comparison.includes(Comparison::UNORDERED) != (condition == Condition::Ne)
        {
            left.compare(condition.negated(), right).inverted()
        } else {
            left.compare(condition, right)
        }
    }

    /// By `xor`: C2 in JDK 17 can miscompile the same thing done by adding, as `compareUnsigned` does.
    fn with_sign_flipped(&mut self, value: Value) -> Expression {
        let ty = self.layout.function.ty(value);
        let sign = 1 << (ty.bits() - 1);
        match self.layout.function.constant(value) {
            Some(bits) => literal(ty, bits ^ sign),
            None => self.value(value).binary(Operator::Xor, literal(ty, sign)),
        }
    }

    /// A comparison as zero or one.
    pub(super) fn compare(
        &mut self,
        node: Value,
        comparison: Comparison,
        operands: [Value; 2],
    ) -> Expression {
        if may_branch(&self.layout.function, node) {
            return self.test(comparison, operands).choose(Expression::int(1), Expression::int(0));
        }
        // Carries are unpredictable, so this takes the sign of a difference and does not branch.
        let [left, right] = operands.map(|operand| match self.layout.function.constant(operand) {
            Some(bits) if comparison.is_unsigned() => literal(ir::Type::I64, bits),
            Some(bits) => literal(ir::Type::I64, bits as i32 as u64),
            None if comparison.is_unsigned() => zero_extend(self.value(operand)),
            None => self.value(operand).convert(Type::LONG),
        });
        let [less, equal, _] = comparison.outcomes();
        let difference = left.binary(Operator::Subtract, right);
        let difference = if less == equal { difference.negate() } else { difference };
        let sign = difference.binary(Operator::ShiftRightUnsigned, Expression::int(63)).convert(Type::INT);
        if equal { sign.binary(Operator::Xor, Expression::int(1)) } else { sign }
    }
}
