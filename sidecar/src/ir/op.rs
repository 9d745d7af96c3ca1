//! What a node computes.

use super::{FunctionId, Routine, Variable};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Type {
    I32,
    I64,
    F32,
    F64,
    #[default]
    Void,
    /// What the runtime hands back to be thrown.
    Exception,
}

impl Type {
    pub fn is_float(self) -> bool {
        matches!(self, Type::F32 | Type::F64)
    }

    pub fn bits(self) -> u32 {
        if matches!(self, Type::I64 | Type::F64) { 64 } else { 32 }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Unary {
    Negate,
    Absolute,
    /// The same, with either sign for a NaN.
    Magnitude,
    SquareRoot,
    /// Replaces any NaN by the guest's default one.
    Canonical,
    /// The same bits as the node's type.
    Reinterpret,
    /// The nearest value in the node's type; sign extension between integers.
    Convert,
    ZeroExtend,
    /// The halves of an `I64`.
    Low,
    High,
    SignExtend8,
    SignExtend16,
    LeadingZeros,
    ReverseBytes,
}

/// Shift counts are `I32`s and wrap at the width. A divisor is never zero.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Binary {
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    DivideUnsigned,
    RemainderUnsigned,
    And,
    Or,
    Xor,
    ShiftLeft,
    ShiftRight,
    ShiftRightUnsigned,
    RotateRight,
    /// An `I64` from its low and high halves.
    Pack,
}

impl Binary {
    pub fn is_shift(self) -> bool {
        matches!(
            self,
            Binary::ShiftLeft | Binary::ShiftRight | Binary::ShiftRightUnsigned | Binary::RotateRight
        )
    }
}

/// A comparison is the set of outcomes for which it holds.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Comparison(u8);

impl Comparison {
    pub const NEVER: Self = Self(0);
    pub const UNORDERED: Self = Self(1);
    pub const EQUAL: Self = Self(2);
    pub const LESS: Self = Self(4);
    pub const GREATER: Self = Self(8);
    const UNSIGNED: u8 = 16;
    pub const NOT_EQUAL: Self = Self::EQUAL.negated();
    pub const BELOW: Self = Self::LESS.unsigned();

    pub const fn or(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    pub const fn negated(self) -> Self {
        Self(self.0 ^ 15)
    }

    pub const fn unsigned(self) -> Self {
        Self(self.0 | Self::UNSIGNED)
    }

    pub const fn signed(self) -> Self {
        Self(self.0 & !Self::UNSIGNED)
    }

    /// The comparison that holds with the operands exchanged.
    pub fn swapped(self) -> Self {
        Self(self.0 & !12 | (self.0 & 4) << 1 | (self.0 & 8) >> 1)
    }

    pub fn is_unsigned(self) -> bool {
        self.0 & Self::UNSIGNED != 0
    }

    pub fn includes(self, outcome: Self) -> bool {
        self.0 & outcome.0 != 0
    }

    /// Whether it holds for less, equal and greater.
    pub fn outcomes(self) -> [bool; 3] {
        [Self::LESS, Self::EQUAL, Self::GREATER].map(|outcome| self.includes(outcome))
    }
}

impl std::fmt::Debug for Comparison {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let marks = [(Self::UNSIGNED, "u"), (4, "<"), (8, ">"), (2, "="), (1, "?")];
        marks.iter().filter(|mark| self.0 & mark.0 != 0).try_for_each(|mark| f.write_str(mark.1))
    }
}

/// The width of a memory access, and how a narrow load is extended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Access {
    I8,
    U8,
    I16,
    U16,
    I32,
    I64,
    F32,
    F64,
}

impl Access {
    /// The access that moves all of a value.
    pub fn whole(ty: Type) -> Access {
        match ty {
            Type::I64 => Access::I64,
            Type::F32 => Access::F32,
            Type::F64 => Access::F64,
            _ => Access::I32,
        }
    }

    pub fn ty(self) -> Type {
        match self {
            Access::I64 => Type::I64,
            Access::F32 => Type::F32,
            Access::F64 => Type::F64,
            _ => Type::I32,
        }
    }

    /// The bits that a load gives from the start of `memory`.
    pub fn read(self, memory: &[u8], big_endian: bool) -> Option<u64> {
        let (bytes, append) =
            (memory.get(..self.bytes() as usize)?, |bits: u64, &byte: &u8| bits << 8 | u64::from(byte));
        let bits = if big_endian { bytes.iter().fold(0, append) } else { bytes.iter().rev().fold(0, append) };
        Some(match self {
            Access::I8 => (bits as i8 as u32).into(),
            Access::I16 => (bits as i16 as u32).into(),
            _ => bits,
        })
    }

    pub fn bytes(self) -> u32 {
        match self {
            Access::I8 | Access::U8 => 1,
            Access::I16 | Access::U16 => 2,
            _ => self.ty().bits() / 8,
        }
    }
}

/// Whether a load might be out of range. If so it stays, even when nothing uses its result.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Fault {
    Possible,
    Never,
}

/// How freely a node may be moved or dropped, from most to least.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Effect {
    Pure,
    /// May be dropped, but not moved past a write.
    Reads,
    Writes,
    /// Writes, and may replace the memory array.
    Grows,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Op {
    /// The low and high words of the value's bits. In SSA form it belongs to no block.
    Constant(u32, u32),
    /// Any value will do. In SSA form it belongs to no block.
    Undefined,
    /// A block's parameter, and the variable that it stands for.
    Parameter(Variable),
    Unary(Unary),
    Binary(Binary),
    /// One if it holds, else zero.
    Compare(Comparison),
    /// The second argument if the first is not zero, else the third.
    Select,
    /// From the argument plus the offset.
    Load(Access, i32, Fault),
    /// The second argument, to the first plus the offset.
    Store(Access, i32),
    /// Faults with this code if the argument is not zero.
    TrapIf(u16),
    /// Lets the runtime interrupt a loop. The argument is the stack pointer.
    Poll,
    Call(FunctionId),
    Runtime(Routine),

    // Register form only. The numbers index `Function::sets`.
    Get(Variable),
    /// The same as its argument, which probably has no bearing on anything.
    Unlikely,
    Set(Variable),
    /// Copies registers to the runtime's register file.
    Publish(u32),
    /// Right after a call: copies there those of the registers in which the callee has results.
    PublishResults(u32),
    /// Copies registers from it.
    Restore(u32),
    /// Makes variables undefined.
    Forget(u32),
}

impl Op {
    pub fn constant(bits: u64) -> Op {
        Op::Constant(bits as u32, (bits >> 32) as u32)
    }

    /// Whether it does the same for one NaN as for another, up to which NaN it yields.
    pub fn treats_nans_alike(self) -> bool {
        matches!(
            self,
            Op::Binary(_)
                | Op::Compare(_)
                | Op::Unary(Unary::SquareRoot | Unary::Convert | Unary::Canonical)
                | Op::Runtime(Routine::Truncate | Routine::ToInt)
        )
    }

    /// For arithmetic that follows `fenv.h`: the same operation in the JVM's own.
    pub fn plain_arithmetic(self) -> Option<Op> {
        let Op::Runtime(routine) = self else { return None };
        Some(match routine {
            Routine::StrictAdd => Op::Binary(Binary::Add),
            Routine::StrictSubtract => Op::Binary(Binary::Subtract),
            Routine::StrictMultiply => Op::Binary(Binary::Multiply),
            Routine::StrictDivide => Op::Binary(Binary::Divide),
            Routine::StrictSquareRoot => Op::Unary(Unary::SquareRoot),
            Routine::StrictToFloat | Routine::StrictToDouble => Op::Unary(Unary::Convert),
            _ => return None,
        })
    }

    pub fn callee(self) -> Option<FunctionId> {
        if let Op::Call(callee) = self { Some(callee) } else { None }
    }

    /// Whether the node must run even if its result is unused.
    #[inline]
    pub fn is_needed(self) -> bool {
        self.effect() >= Effect::Writes || matches!(self, Op::Load(_, _, Fault::Possible))
    }

    /// A call's signature says whether it really grows memory.
    #[inline]
    pub fn effect(self) -> Effect {
        match self {
            Op::Load(..) | Op::Get(_) => Effect::Reads,
            Op::Store(..) | Op::TrapIf(_) => Effect::Writes,
            Op::Set(_) | Op::Publish(_) | Op::PublishResults(_) | Op::Restore(_) | Op::Forget(_) => {
                Effect::Writes
            }
            Op::Poll | Op::Call(_) => Effect::Grows,
            Op::Runtime(routine) => routine.definition().effect,
            _ => Effect::Pure,
        }
    }
}
