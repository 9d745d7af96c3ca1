//! Integer arithmetic.

use super::Lifter;
use crate::ir::{Binary, Comparison, Routine, Type, Unary, Value, Variable};
use crate::load::Address;
use crate::mips::discover::shape::{Note, Step};
use crate::mips::instruction::{Alu, Bits, Instruction, Operand, Test, Wide};
use crate::mips::registers::{ENTRY_SP, HI, LO, SP, ZERO};

const OVERFLOW: u16 = 6;
/// The guard zone below a stack has room for a long chain of frames up to this size.
const LARGEST_UNCHECKED_FRAME: i32 = 2048;

impl Lifter<'_> {
    pub(super) fn alu(&mut self, op: Alu, to: Variable, left: Variable, right: Operand, note: Note) {
        let (left, right) = (self.get(left), self.operand(right));
        let result = match op {
            Alu::Plain(op) => self.builder.binary(op, left, right),
            Alu::Set(comparison) => self.builder.compare(comparison, left, right),
            Alu::Nor => {
                let either = self.builder.binary(Binary::Or, left, right);
                self.builder.binary_int(Binary::Xor, either, !0)
            }
            Alu::Checked(op) => {
                let result = self.builder.binary(op, left, right);
                let [left, right, narrow] = [left, right, result].map(|value| self.extend(value, true));
                let exact = self.builder.binary(op, left, right);
                let overflowed = self.builder.compare(Comparison::NOT_EQUAL, exact, narrow);
                self.trap_if(overflowed, OVERFLOW);
                result
            }
        };
        if let Note::Allocate(depth) = note
            && depth.is_none_or(|depth| self.mode.checks_stack || depth < -LARGEST_UNCHECKED_FRAME)
        {
            let before = self.builder.get(if depth.is_some() { ENTRY_SP } else { SP });
            self.builder.runtime(Routine::CheckStack, &[before, result]);
        }
        self.set(to, result);
    }

    pub(super) fn bits(&mut self, op: Bits, to: Variable, from: Variable) {
        let value = self.get(from);
        let mask = |size: u8| u32::MAX >> (32 - size);
        let result = match op {
            Bits::LeadingZeros => self.builder.unary(Unary::LeadingZeros, Type::I32, value),
            Bits::LeadingOnes => {
                let inverted = self.builder.binary_int(Binary::Xor, value, !0);
                self.builder.unary(Unary::LeadingZeros, Type::I32, inverted)
            }
            Bits::SignExtend8 => self.builder.unary(Unary::SignExtend8, Type::I32, value),
            Bits::SignExtend16 => self.builder.unary(Unary::SignExtend16, Type::I32, value),
            Bits::SwapInHalves => {
                let reversed = self.builder.unary(Unary::ReverseBytes, Type::I32, value);
                self.builder.binary_int(Binary::RotateRight, reversed, 16)
            }
            Bits::Extract { position, size } => {
                let shifted = self.builder.binary_int(Binary::ShiftRightUnsigned, value, position.into());
                self.builder.binary_int(Binary::And, shifted, mask(size))
            }
            Bits::Insert { position, size } => {
                let (old, field) = (self.get(to), self.builder.int(mask(size) << position));
                let shifted = self.builder.binary_int(Binary::ShiftLeft, value, position.into());
                self.merge(old, shifted, field)
            }
        };
        self.set(to, result);
    }

    /// The bits of `new` where `mask` is set, and of `old` elsewhere.
    pub(super) fn merge(&mut self, old: Value, new: Value, mask: Value) -> Value {
        let rest = self.builder.binary_int(Binary::Xor, mask, !0);
        let (old, new) =
            (self.builder.binary(Binary::And, old, rest), self.builder.binary(Binary::And, new, mask));
        self.builder.binary(Binary::Or, old, new)
    }

    fn extend(&mut self, value: Value, signed: bool) -> Value {
        self.builder.unary(if signed { Unary::Convert } else { Unary::ZeroExtend }, Type::I64, value)
    }

    pub(super) fn wide(
        &mut self,
        op: Wide,
        signed: bool,
        operands: [Variable; 2],
        rest: &[Step],
    ) -> Option<Address> {
        if op == Wide::Quotient {
            return self.divide(signed, operands, rest);
        }
        let [left, right] = operands.map(|register| {
            let value = self.get(register);
            self.extend(value, signed)
        });
        let mut result = self.builder.binary(Binary::Multiply, left, right);
        if let Wide::Accumulate(combine) = op {
            let (low, high) = (self.get(LO), self.get(HI));
            let before = self.builder.binary(Binary::Pack, low, high);
            result = self.builder.binary(combine, before, result);
        }
        for (register, half) in [(LO, Unary::Low), (HI, Unary::High)] {
            let half = self.builder.unary(half, Type::I32, result);
            self.set(register, half);
        }
        None
    }

    /// Division by zero acts as division by one. Compilers put a trap right after it, which is done first.
    fn divide(&mut self, signed: bool, [left, right]: [Variable; 2], rest: &[Step]) -> Option<Address> {
        let (dividend, mut divisor) = (self.get(left), self.get(right));
        let is_zero = self.builder.compare_int(Comparison::EQUAL, divisor, 0);
        let check = Test::Ints(Comparison::EQUAL, right, Operand::Register(ZERO));
        let trap = rest.first().and_then(|next| match next.instruction {
            Instruction::Trap { test, code } if test == check => Some((next.at, code)),
            _ => None,
        });
        if let Some((_, code)) = trap {
            self.trap_if(is_zero, code);
        } else {
            divisor = self.builder.binary(Binary::Or, divisor, is_zero);
        }
        let ops = if signed {
            [Binary::Divide, Binary::Remainder]
        } else {
            [Binary::DivideUnsigned, Binary::RemainderUnsigned]
        };
        for (register, op) in [LO, HI].into_iter().zip(ops) {
            let result = self.builder.binary(op, dividend, divisor);
            self.set(register, result);
        }
        trap.map(|trap| trap.0)
    }
}
