//! A decoded instruction. Variants group instructions by what the later stages do with them.

use super::registers::{self, A3, HI, LO, V0, V1};
use crate::ir::{Access, Binary, Comparison, Type, Variable, Variables};
use crate::load::Address;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operand {
    Register(Variable),
    Immediate(u32),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Alu {
    Plain(Binary),
    /// Traps on signed overflow.
    Checked(Binary),
    Nor,
    Set(Comparison),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Bits {
    LeadingZeros,
    LeadingOnes,
    SignExtend8,
    SignExtend16,
    SwapInHalves,
    Extract { position: u8, size: u8 },
    Insert { position: u8, size: u8 },
}

/// What goes into `hi` and `lo`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Wide {
    Product,
    /// Adds the product to them, or subtracts it.
    Accumulate(Binary),
    Quotient,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Test {
    Always,
    Ints(Comparison, Variable, Operand),
    /// A floating-point condition code has this value.
    Flag(Variable, bool),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Target {
    Fixed(Address),
    Register(Variable),
}

/// A floating-point register, read as `F32`, `F64` or `I32`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Fpr {
    pub number: u8,
    pub ty: Type,
}

/// What a load or store moves.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Datum {
    Int(Access, Variable),
    Float(Fpr),
    /// The most significant part of an unaligned word (`lwl`, `swl`), or the least.
    Part {
        left: bool,
        register: Variable,
    },
}

impl Datum {
    pub fn access(self) -> Access {
        match self {
            Datum::Int(access, _) => access,
            Datum::Float(Fpr { ty: Type::F64, .. }) => Access::F64,
            Datum::Float(_) => Access::F32,
            Datum::Part { .. } => Access::I32,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Float {
    Binary(Binary, u8),
    MoveIf(Test),
    SquareRoot,
    Reciprocal,
    ReciprocalSquareRoot,
    Absolute,
    Negate,
    Convert,
    /// To an integer, in this rounding mode or else the current one.
    Round(Option<u8>),
    /// Not fused: the source times `factor`, combined with `term`.
    MultiplyAdd {
        factor: u8,
        combine: Binary,
        term: u8,
        negate: bool,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Control {
    pub test: Test,
    pub target: Target,
    pub link: Option<Variable>,
    /// The delay slot runs only if the branch is taken.
    pub likely: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Instruction {
    Nop,
    Alu {
        op: Alu,
        to: Variable,
        left: Variable,
        right: Operand,
    },
    Bits {
        op: Bits,
        to: Variable,
        from: Variable,
    },
    MoveIf {
        test: Test,
        to: Variable,
        from: Variable,
    },
    Wide {
        op: Wide,
        signed: bool,
        left: Variable,
        right: Variable,
    },
    Load {
        datum: Datum,
        base: Variable,
        offset: Operand,
    },
    Store {
        datum: Datum,
        base: Variable,
        offset: Operand,
    },
    /// `ll`, or `sc`.
    Linked {
        stores: bool,
        register: Variable,
        base: Variable,
        offset: u32,
    },
    Float {
        op: Float,
        to: Fpr,
        from: Fpr,
    },
    FloatCompare {
        comparison: Comparison,
        signals: bool,
        flag: Variable,
        left: Fpr,
        right: Fpr,
    },
    ToFloat {
        to: u8,
        from: Variable,
    },
    FromFloat {
        to: Variable,
        from: u8,
    },
    ToFloatControl {
        to: u8,
        from: Variable,
    },
    FromFloatControl {
        to: Variable,
        from: u8,
    },
    ReadHardware {
        to: Variable,
        from: u8,
    },
    Control(Control),
    Trap {
        test: Test,
        code: u16,
    },
    Syscall,
    Illegal,
}

impl Instruction {
    /// The registers that it changes, apart from a link register.
    pub fn written(self) -> Variables {
        match self {
            Self::Alu { to, .. }
            | Self::Bits { to, .. }
            | Self::MoveIf { to, .. }
            | Self::Load { datum: Datum::Int(_, to) | Datum::Part { register: to, .. }, .. }
            | Self::Linked { register: to, .. }
            | Self::FromFloat { to, .. }
            | Self::FromFloatControl { to, .. }
            | Self::ReadHardware { to, .. } => Variables::of(&[to]),
            Self::Wide { .. } => Variables::of(&[HI, LO]),
            Self::Load { datum: Datum::Float(Fpr { number, .. }), .. }
            | Self::Float { to: Fpr { number, .. }, .. }
            | Self::ToFloat { to: number, .. } => registers::pair(number),
            Self::Syscall => Variables::of(&[V0, V1, A3]),
            _ => Variables::NONE,
        }
    }

    /// Whether it reads a general register, as a number or as an address.
    pub fn reads(self, register: Variable) -> bool {
        matches!(self, Self::Load { base, .. } | Self::Store { base, .. } | Self::Linked { base, .. } if base == register)
            || self.operands().any(|operand| operand == register)
    }

    /// The general registers that it reads as numbers: all but the base of an address.
    pub fn operands(self) -> impl Iterator<Item = Variable> {
        let register =
            |operand| if let Operand::Register(register) = operand { Some(register) } else { None };
        let tested = |test| match test {
            Test::Ints(_, left, right) => [Some(left), register(right)],
            _ => [None; 2],
        };
        let operands = match self {
            Self::Alu { left, right, .. } => [Some(left), register(right)],
            Self::Wide { left, right, .. } => [Some(left), Some(right)],
            Self::Bits { op: Bits::Insert { .. }, to, from } => [Some(from), Some(to)],
            Self::Bits { from, .. } | Self::ToFloat { from, .. } | Self::ToFloatControl { from, .. } => {
                [Some(from), None]
            }
            Self::MoveIf { test, from, .. } => [Some(from), tested(test)[0]],
            Self::Store { datum: Datum::Int(_, from) | Datum::Part { register: from, .. }, .. }
            | Self::Linked { stores: true, register: from, .. } => [Some(from), None],
            Self::Load { base, offset: Operand::Register(index), .. }
            | Self::Store { base, offset: Operand::Register(index), .. } => [Some(base), Some(index)],
            Self::Float { op: Float::MoveIf(test), .. }
            | Self::Control(Control { test, .. })
            | Self::Trap { test, .. } => tested(test),
            _ => [None; 2],
        };
        operands.into_iter().flatten()
    }
}
