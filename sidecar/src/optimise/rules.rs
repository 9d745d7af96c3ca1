//! Algebraic identities. Each rule returns a simpler value, or `None`.

use super::simplify::Simplifier;
use crate::ir::Binary::*;
use crate::ir::Unary::*;
use crate::ir::{Access, Binary, Comparison, Op, Type, Unary, Value, truncate};
use crate::load::Address;

/// How far back to look for bits that cannot be set.
const DEPTH: u32 = 3;

impl Simplifier<'_> {
    pub fn apply_rules(&mut self, op: Op, ty: Type, arguments: &[Value]) -> Option<Value> {
        if op.treats_nans_alike()
            && arguments.iter().any(|&argument| self.as_unary(Canonical, argument).is_some())
        {
            let raw: Vec<Value> = arguments
                .iter()
                .map(|&argument| self.as_unary(Canonical, argument).unwrap_or(argument))
                .collect();
            return Some(self.make(op, ty, &raw));
        }
        match (op, arguments) {
            (Op::Unary(op), &[operand]) => self.unary_rules(op, ty, operand),
            (Op::Binary(Pack), &[low, high]) => self.pack_rules(low, high),
            (Op::Binary(op), &[left, right]) if !ty.is_float() => self.binary_rules(op, ty, left, right),
            (Op::Compare(comparison), &[left, right]) if self.function.ty(left).is_float() => {
                self.float_compare_rules(comparison, left, right)
            }
            (Op::Compare(comparison), &[left, right]) => self.compare_rules(comparison, left, right),
            (Op::Select, &[condition, yes, no]) => self.select_rules(condition, yes, no),
            (Op::Load(access, offset, _), &[base]) => {
                self.constant_load(access, Address(self.bits(base)? as u32).offset(offset))
            }
            (Op::Store(access, offset), &[base, value]) => {
                let (access, value) = self.plainer_store(access, value)?;
                Some(self.make(Op::Store(access, offset), ty, &[base, value]))
            }
            (Op::Runtime(routine), &[.., value]) if routine.only_stores() => {
                (self.function.op(value) == Op::Undefined).then_some(value)
            }
            (Op::TrapIf(_), &[condition]) => (self.bits(condition)? == 0).then_some(condition),
            _ => None,
        }
    }

    fn unary_rules(&mut self, op: Unary, ty: Type, operand: Value) -> Option<Value> {
        let inner = self.function.arguments(operand).first().copied();
        match (op, self.function.op(operand)) {
            (Reinterpret, Op::Unary(Reinterpret)) | (ReverseBytes, Op::Unary(ReverseBytes)) => inner,
            (Negate, Op::Unary(Negate)) | (Low, Op::Binary(Pack) | Op::Unary(ZeroExtend | Convert)) => inner,
            (High, Op::Binary(Pack)) => self.as_binary(Pack, operand).map(|halves| halves.1),
            (High, Op::Unary(ZeroExtend)) => Some(self.constant(ty, 0)),
            (High, Op::Unary(Convert)) => Some(self.binary_with(ShiftRight, inner?, 31)),
            (SignExtend8, Op::Load(Access::I8, ..))
            | (SignExtend16, Op::Load(Access::I8 | Access::U8 | Access::I16, ..)) => Some(operand),
            (ZeroExtend, _) if self.possible_bits(operand, DEPTH) >> 31 == 0 => {
                Some(self.unary(Convert, ty, operand))
            }
            _ => None,
        }
    }

    fn pack_rules(&mut self, low: Value, high: Value) -> Option<Value> {
        if let Some(whole) = self.as_unary(Low, low).filter(|&whole| self.as_unary(High, high) == Some(whole))
        {
            Some(whole)
        } else if self.bits(high) == Some(0) {
            Some(self.unary(ZeroExtend, Type::I64, low))
        } else {
            (self.as_binary_with(ShiftRight, high) == Some((low, 31)))
                .then(|| self.unary(Convert, Type::I64, low))
        }
    }

    fn binary_rules(&mut self, op: Binary, ty: Type, left: Value, right: Value) -> Option<Value> {
        if let Some(constant) = self.bits(right) {
            return self.constant_rules(op, ty, left, constant);
        }
        match op {
            Add | Multiply | And | Or | Xor if self.bits(left).is_some() => {
                Some(self.binary(op, right, left))
            }
            Subtract if self.bits(left) == Some(0) => Some(self.unary(Negate, ty, right)),
            Subtract | Xor if left == right => Some(self.constant(ty, 0)),
            And | Or if left == right => Some(left),
            _ if op.is_shift() => {
                let needed = u64::from(ty.bits() - 1);
                let (count, _) =
                    self.as_binary_with(And, right).filter(|masked| masked.1 & needed == needed)?;
                Some(self.binary(op, left, count))
            }
            _ => None,
        }
    }

    fn constant_rules(&mut self, op: Binary, ty: Type, left: Value, constant: u64) -> Option<Value> {
        let earlier = self.as_binary_with(op, left);
        match (op, constant) {
            (Add | Subtract | Or | Xor, 0) | (Multiply | Divide | DivideUnsigned, 1) => Some(left),
            _ if op.is_shift() && constant.is_multiple_of(ty.bits().into()) => Some(left),
            (Subtract, _) => Some(self.binary_with(Add, left, constant.wrapping_neg())),
            // Other sums stay apart, or both a pointer and its increment would stay live.
            (Add, _) => earlier
                .filter(|earlier| truncate(earlier.1.wrapping_add(constant), ty) == 0)
                .map(|earlier| earlier.0),
            (And, _) => match self.possible_bits(left, DEPTH) {
                possible if possible & constant == 0 => Some(self.constant(ty, 0)),
                possible if possible & !constant == 0 => Some(left),
                _ => earlier.map(|(value, mask)| self.binary_with(And, value, mask & constant)),
            },
            (Xor, 1) if self.as_compare(left).is_some() => self
                .as_compare(left)
                .map(|(comparison, left, right)| self.compare(comparison.negated(), left, right)),
            (Xor, _) => earlier.map(|(value, bits)| self.binary_with(Xor, value, bits ^ constant)),
            (RotateRight, _) if earlier.is_some() => {
                earlier.map(|(value, count)| self.binary_with(op, value, count + constant))
            }
            (RotateRight, _) => {
                let (value, _) =
                    self.as_binary_with(ShiftLeft, left).filter(|shifted| shifted.1 == constant)?;
                Some(self.binary_with(And, value, truncate(!0, ty) >> (constant % u64::from(ty.bits()))))
            }
            (ShiftRight, 16 | 24) if ty == Type::I32 => {
                let (value, _) =
                    self.as_binary_with(ShiftLeft, left).filter(|shifted| shifted.1 == constant)?;
                Some(self.unary(if constant == 16 { SignExtend16 } else { SignExtend8 }, ty, value))
            }
            _ => None,
        }
    }

    fn compare_rules(&mut self, comparison: Comparison, left: Value, right: Value) -> Option<Value> {
        let ty = self.function.ty(left);
        let [less, equal, greater] = comparison.outcomes();
        if left == right || less == equal && equal == greater {
            return Some(self.constant(Type::I32, equal.into()));
        }
        if self.bits(left).is_some() {
            return Some(self.compare(comparison.swapped(), right, left));
        }
        let zero_test = |holds_at_zero| if holds_at_zero { Comparison::EQUAL } else { Comparison::NOT_EQUAL };
        match self.bits(right) {
            Some(0) if comparison.is_unsigned() && equal == greater => {
                Some(self.constant(Type::I32, equal.into()))
            }
            Some(0) if comparison.is_unsigned() => Some(self.compare(zero_test(equal), left, right)),
            Some(1) if comparison.is_unsigned() && equal == greater => {
                let zero = self.constant(ty, 0);
                Some(self.compare(zero_test(less), left, zero))
            }
            Some(0) if less == greater => {
                // A copy of the comparison, beside its use, fuses with the branch.
                if let Some((inner, a, b)) = self.as_compare(left) {
                    return Some(self.compare(if equal { inner.negated() } else { inner }, a, b));
                }
                let (a, b) = self.as_binary(Xor, left)?;
                Some(self.compare(comparison, a, b))
            }
            _ if comparison.is_unsigned() => {
                let possible = self.possible_bits(left, DEPTH) | self.possible_bits(right, DEPTH);
                (possible >> (ty.bits() - 1) == 0).then(|| self.compare(comparison.signed(), left, right))
            }
            _ => None,
        }
    }

    /// One JVM comparison cannot tell a NaN from both less and greater.
    fn float_compare_rules(&mut self, comparison: Comparison, left: Value, right: Value) -> Option<Value> {
        let ([less, equal, greater], unordered) =
            (comparison.outcomes(), comparison.includes(Comparison::UNORDERED));
        if less != greater || unordered == less && equal != less {
            return None;
        }
        if unordered == less {
            return Some(self.constant(Type::I32, less.into()));
        }
        let [first, second] = if equal == less {
            [left, right].map(|operand| self.compare(Comparison::NOT_EQUAL, operand, operand))
        } else {
            [Comparison::LESS, Comparison::GREATER].map(|order| self.compare(order, left, right))
        };
        let either = self.binary(Or, first, second);
        Some(self.binary_with(Xor, either, equal.into()))
    }

    fn select_rules(&mut self, condition: Value, yes: Value, no: Value) -> Option<Value> {
        if let Some(bits) = self.bits(condition) {
            return Some(if bits != 0 { yes } else { no });
        }
        if yes == no || self.function.op(no) == Op::Undefined {
            return Some(yes);
        }
        if let Some(word) = self.long_shift(condition, yes, no) {
            return Some(word);
        }
        let is_flag = self.function.ty(yes) == Type::I32 && self.as_compare(condition).is_some();
        match (self.bits(yes)?, self.bits(no)?) {
            (1, 0) if is_flag => Some(condition),
            (0, 1) if is_flag => Some(self.binary_with(Xor, condition, 1)),
            _ => None,
        }
    }

    /// The word of a shifted long that takes bits from both halves, unless the count is 32 or more.
    fn long_shift(&mut self, condition: Value, yes: Value, no: Value) -> Option<Value> {
        let (comparison, masked, zero) = self.as_compare(condition)?;
        let (count, _) = self.as_binary_with(And, masked).filter(|masked| masked.1 == 32)?;
        let (far, near) = match (comparison, self.bits(zero)?) {
            (Comparison::NOT_EQUAL, 0) => (yes, no),
            (Comparison::EQUAL, 0) => (no, yes),
            _ => return None,
        };
        let (op, within, across) = match self.function.op(far) {
            Op::Binary(ShiftLeft) => (ShiftLeft, ShiftLeft, ShiftRightUnsigned),
            Op::Binary(op @ (ShiftRight | ShiftRightUnsigned)) => (op, ShiftRightUnsigned, ShiftLeft),
            _ => return None,
        };
        let (other, _) =
            self.as_binary(op, far).filter(|far| far.1 == count && self.function.ty(far.0) == Type::I32)?;
        let (first, second) = self.as_binary(Or, near)?;
        let own = [(first, second), (second, first)].into_iter().find_map(|(kept, carried)| {
            let (once, rest) = self.as_binary(across, carried)?;
            let is_carried = self.as_binary_with(across, once)? == (other, 1)
                && self.as_binary_with(Xor, rest).is_some_and(|rest| rest.0 == count && rest.1 & 31 == 31);
            self.as_binary(within, kept).filter(|kept| is_carried && kept.1 == count).map(|kept| kept.0)
        })?;
        let (low, high, half) = if op == ShiftLeft { (other, own, High) } else { (own, other, Low) };
        let long = self.binary(Pack, low, high);
        let shifted = self.binary(op, long, count);
        Some(self.unary(half, Type::I32, shifted))
    }

    fn constant_load(&mut self, access: Access, address: Address) -> Option<Value> {
        let bits = access.read(self.image.constant_bytes(address)?, self.image.big_endian)?;
        Some(self.constant(access.ty(), bits))
    }

    /// Drops a conversion that the stored bytes do not show.
    fn plainer_store(&self, access: Access, value: Value) -> Option<(Access, Value)> {
        let inner = *self.function.arguments(value).first()?;
        let stored = u64::MAX >> (64 - 8 * access.bytes());
        match (self.function.op(value), access) {
            (Op::Unary(Reinterpret), Access::I32 | Access::I64 | Access::F32 | Access::F64) => {
                Some((Access::whole(self.function.ty(inner)), inner))
            }
            (Op::Unary(SignExtend8), Access::I8) | (Op::Unary(SignExtend16), Access::I8 | Access::I16) => {
                Some((access, inner))
            }
            _ => self
                .as_binary_with(And, value)
                .filter(|masked| masked.1 & stored == stored)
                .map(|_| (access, inner)),
        }
    }
}
