//! The floating-point unit.

use super::Lifter;
use crate::ir::{Binary, Comparison, Op, Routine, Type, Unary, Value, Variable};
use crate::mips::discover::shape::Shape;
use crate::mips::instruction::{Float, Fpr, Instruction, Test};
use crate::mips::registers::{double, flag, single};

const TOWARD_ZERO: u8 = 1;
const ROUNDING_MODE: u32 = 3;
const WHOLE_CONTROL_REGISTER: u8 = 31;

/// Where a condition code stands in the control register.
fn flag_position(number: u8) -> u32 {
    if number == 0 { 23 } else { 24 + u32::from(number) }
}

/// Whether a function looks at the high words of doubles, and computes nothing in single precision.
pub fn has_only_doubles(shape: &Shape) -> bool {
    let instructions = || shape.steps().map(|step| step.instruction);
    instructions()
        .any(|instruction| matches!(instruction, Instruction::FromFloat { from, .. } if from % 2 == 1))
        && !instructions().any(|instruction| {
            matches!(instruction, Instruction::Float { to: Fpr { ty: Type::F32, .. }, .. })
        })
}

impl Lifter<'_> {
    pub(super) fn reinterpret(&mut self, value: Value, ty: Type) -> Value {
        if self.builder.ty(value) == ty { value } else { self.builder.unary(Unary::Reinterpret, ty, value) }
    }

    /// Sets a double and the two words that overlap it, low one first.
    pub(super) fn set_double(&mut self, whole: Variable, halves: [Variable; 2], value: Value) {
        self.builder.set(whole, value);
        let bits = self.reinterpret(value, Type::I64);
        for (variable, half) in halves.into_iter().zip([Unary::Low, Unary::High]) {
            let half = self.builder.unary(half, Type::I32, bits);
            let half = self.reinterpret(half, self.builder.function.variables[variable.index()]);
            self.builder.set(variable, half);
        }
    }

    /// Brings a double up to date with the two words that overlap it.
    pub(super) fn join_halves(&mut self, whole: Variable, halves: [Variable; 2]) {
        let [low, high] = halves.map(|variable| {
            let half = self.builder.get(variable);
            self.reinterpret(half, Type::I32)
        });
        let bits = self.builder.binary(Binary::Pack, low, high);
        let value = self.reinterpret(bits, Type::F64);
        self.builder.set(whole, value);
    }

    pub(super) fn get_float(&mut self, number: u8, ty: Type) -> Value {
        let value = self.builder.get(if ty == Type::F64 { double(number) } else { single(number) });
        self.reinterpret(value, ty)
    }

    /// Either view would do, but one that is read after a call has to be passed too.
    pub(super) fn float_word(&mut self, number: u8) -> Value {
        if self.only_doubles { self.half_of_double(number) } else { self.get_float(number, Type::I32) }
    }

    fn half_of_double(&mut self, number: u8) -> Value {
        let whole = self.get_float(number, Type::F64);
        let bits = self.reinterpret(whole, Type::I64);
        self.builder.unary([Unary::Low, Unary::High][usize::from(number % 2)], Type::I32, bits)
    }

    pub(super) fn set_float(&mut self, number: u8, value: Value) {
        let halves = [single(number & !1), single(number | 1)];
        if self.builder.ty(value) == Type::F64 {
            return self.set_double(double(number), halves, value);
        }
        let value = self.reinterpret(value, Type::F32);
        self.builder.set(single(number), value);
        self.join_halves(double(number), halves);
    }

    /// The result of arithmetic, which is never just any NaN.
    fn rounded(&mut self, strict: Routine, plain: Op, ty: Type, arguments: &[Value]) -> Value {
        if self.mode.strict_floats {
            return self.builder.runtime(strict, arguments);
        }
        let result = self.builder.node(plain, ty, arguments);
        self.builder.unary(Unary::Canonical, ty, result)
    }

    fn float_binary(&mut self, op: Binary, left: Value, right: Value) -> Value {
        let strict = match op {
            Binary::Add => Routine::StrictAdd,
            Binary::Subtract => Routine::StrictSubtract,
            Binary::Multiply => Routine::StrictMultiply,
            _ => Routine::StrictDivide,
        };
        self.rounded(strict, Op::Binary(op), self.builder.ty(left), &[left, right])
    }

    fn square_root(&mut self, value: Value) -> Value {
        self.rounded(
            Routine::StrictSquareRoot,
            Op::Unary(Unary::SquareRoot),
            self.builder.ty(value),
            &[value],
        )
    }

    fn reciprocal(&mut self, value: Value) -> Value {
        let ty = self.builder.ty(value);
        let one =
            self.builder.constant(ty, if ty == Type::F64 { 1_f64.to_bits() } else { 1_f32.to_bits().into() });
        self.float_binary(Binary::Divide, one, value)
    }

    pub(super) fn float(&mut self, op: Float, to: Fpr, from: Fpr) {
        let (value, ty) = (self.get_float(from.number, from.ty), to.ty);
        let result = match op {
            Float::Binary(op, right) => {
                let right = self.get_float(right, ty);
                self.float_binary(op, value, right)
            }
            Float::MoveIf(Test::Always) => value,
            Float::MoveIf(test) => {
                let (condition, old) = (self.test(test), self.get_float(to.number, ty));
                self.builder.select(condition, value, old)
            }
            Float::SquareRoot => self.square_root(value),
            Float::Reciprocal => self.reciprocal(value),
            Float::ReciprocalSquareRoot => {
                let root = self.square_root(value);
                self.reciprocal(root)
            }
            Float::Absolute => self.builder.unary(Unary::Absolute, ty, value),
            Float::Negate => self.builder.unary(Unary::Negate, ty, value),
            Float::Convert if from.ty == Type::I32 && (ty == Type::F64 || !self.mode.strict_floats) => {
                self.builder.unary(Unary::Convert, ty, value)
            }
            Float::Convert => {
                let strict = if ty == Type::F64 { Routine::StrictToDouble } else { Routine::StrictToFloat };
                self.rounded(strict, Op::Unary(Unary::Convert), ty, &[value])
            }
            Float::Round(mode) => self.round(value, mode),
            Float::MultiplyAdd { factor, combine, term, negate } => {
                let (factor, term) = (self.get_float(factor, ty), self.get_float(term, ty));
                let product = self.float_binary(Binary::Multiply, value, factor);
                let sum = self.float_binary(combine, product, term);
                if negate { self.builder.unary(Unary::Negate, ty, sum) } else { sum }
            }
        };
        self.set_float(to.number, result);
    }

    fn round(&mut self, mut value: Value, mode: Option<u8>) -> Value {
        if self.builder.ty(value) == Type::F32 {
            value = self.builder.unary(Unary::Convert, Type::F64, value);
        }
        if mode == Some(TOWARD_ZERO) && !self.mode.strict_floats {
            return self.builder.runtime(Routine::Truncate, &[value]);
        }
        let mode = if let Some(mode) = mode {
            self.builder.int(mode.into())
        } else {
            let status = self.builder.runtime(Routine::FloatStatus, &[]);
            self.builder.binary_int(Binary::And, status, ROUNDING_MODE)
        };
        self.builder.runtime(
            if self.mode.strict_floats { Routine::StrictToInt } else { Routine::ToInt },
            &[value, mode],
        )
    }

    pub(super) fn float_compare(
        &mut self,
        comparison: Comparison,
        signals: bool,
        flag: Variable,
        operands: [Fpr; 2],
    ) {
        let [left, right] = operands.map(|fpr| self.get_float(fpr.number, fpr.ty));
        if self.mode.strict_floats {
            let signals = self.builder.int(signals.into());
            self.builder.runtime(Routine::StrictCompare, &[left, right, signals]);
        }
        let holds = self.builder.compare(comparison, left, right);
        self.builder.set(flag, holds);
    }

    /// The condition codes live in variables, and join the control register only around its use.
    fn publish_flags(&mut self) {
        let mut status = self.builder.runtime(Routine::FloatStatus, &[]);
        let others = (0..8).fold(!0, |others, number| others & !(1 << flag_position(number)));
        status = self.builder.binary_int(Binary::And, status, others);
        for number in 0..8 {
            let bit = self.builder.get(flag(number));
            let bit = self.builder.binary_int(Binary::And, bit, 1);
            let bit = self.builder.binary_int(Binary::ShiftLeft, bit, flag_position(number));
            status = self.builder.binary(Binary::Or, status, bit);
        }
        self.builder.runtime(Routine::SetFloatStatus, &[status]);
    }

    pub(super) fn read_float_control(&mut self, to: Variable, from: u8) {
        self.publish_flags();
        let from = self.builder.int(from.into());
        let value = self.builder.runtime(Routine::ReadFloatControl, &[from]);
        self.set(to, value);
    }

    pub(super) fn write_float_control(&mut self, to: u8, from: Variable) {
        if to != WHOLE_CONTROL_REGISTER {
            self.publish_flags();
        }
        let arguments = [self.builder.int(to.into()), self.get(from)];
        self.builder.runtime(Routine::WriteFloatControl, &arguments);
        let status = self.builder.runtime(Routine::FloatStatus, &[]);
        for number in 0..8 {
            let bit = self.builder.binary_int(Binary::ShiftRightUnsigned, status, flag_position(number));
            let bit = self.builder.binary_int(Binary::And, bit, 1);
            self.builder.set(flag(number), bit);
        }
    }
}
