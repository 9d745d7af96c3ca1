//! Integer operations on constants. A 32-bit value is zero-extended.

use super::{Binary, Comparison, Op, Type, Unary};

fn signed(bits: u64, ty: Type) -> i64 {
    if ty == Type::I64 { bits as i64 } else { i64::from(bits as i32) }
}

pub fn truncate(bits: u64, ty: Type) -> u64 {
    bits & u64::MAX >> (64 - ty.bits())
}

/// `operand` is the type of the first argument. `None` if the operation is not one on integers.
pub fn evaluate(op: Op, ty: Type, operand: Type, arguments: &[u64]) -> Option<u64> {
    let result = match (op, arguments) {
        (Op::Unary(Unary::Reinterpret), &[bits]) => bits,

        _ if ty.is_float() || operand.is_float() => return None,
        (Op::Unary(op), &[bits]) => unary(op, operand, bits)?,
        (Op::Binary(op), &[left, right]) => binary(op, operand, left, right)?,
        (Op::Compare(comparison), &[left, right]) => {
            let order = if comparison.is_unsigned() {
                left.cmp(&right)
            } else {
                signed(left, operand).cmp(&signed(right, operand))
            };
            comparison
                .includes(
                    [Comparison::LESS, Comparison::EQUAL, Comparison::GREATER][(order as i8 + 1) as usize],
                )
                .into()
        }
        _ => return None,
    };
    Some(truncate(result, ty))
}

fn unary(op: Unary, operand: Type, bits: u64) -> Option<u64> {
    Some(match op {
        Unary::Negate => bits.wrapping_neg(),
        Unary::Convert => signed(bits, operand) as u64,
        Unary::ZeroExtend | Unary::Low => bits,
        Unary::High => bits >> 32,
        Unary::SignExtend8 => bits as i8 as u64,
        Unary::SignExtend16 => bits as i16 as u64,
        Unary::LeadingZeros => (bits as u32).leading_zeros().into(),
        Unary::ReverseBytes => (bits as u32).swap_bytes().into(),
        Unary::Absolute | Unary::Magnitude | Unary::SquareRoot | Unary::Canonical | Unary::Reinterpret => {
            return None;
        }
    })
}

fn binary(op: Binary, ty: Type, left: u64, right: u64) -> Option<u64> {
    let count = right as u32 % ty.bits();
    let divisor = || (right != 0).then(|| signed(right, ty));
    Some(match op {
        Binary::Add => left.wrapping_add(right),
        Binary::Subtract => left.wrapping_sub(right),
        Binary::Multiply => left.wrapping_mul(right),
        Binary::Divide => signed(left, ty).wrapping_div(divisor()?) as u64,
        Binary::Remainder => signed(left, ty).wrapping_rem(divisor()?) as u64,
        Binary::DivideUnsigned => left.checked_div(right)?,
        Binary::RemainderUnsigned => left.checked_rem(right)?,
        Binary::And => left & right,
        Binary::Or => left | right,
        Binary::Xor => left ^ right,
        Binary::ShiftLeft => left << count,
        Binary::ShiftRight => (signed(left, ty) >> count) as u64,
        Binary::ShiftRightUnsigned => left >> count,
        Binary::RotateRight => left >> count | left.wrapping_shl(ty.bits() - count),
        Binary::Pack => left | right << 32,
    })
}
