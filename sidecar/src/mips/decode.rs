//! Decodes the user-mode instructions of MIPS I to MIPS32 release 2, with a 32-bit FPU.

use super::instruction::Instruction::{
    FloatCompare, FromFloat, FromFloatControl, Illegal, Load, Nop, ReadHardware,
};
use super::instruction::Instruction::{Linked, Store, Syscall, ToFloat, ToFloatControl, Trap};
use super::instruction::*;
use super::registers::{HI, LO, RA, ZERO, flag};
use crate::ir::{Access, Binary, Comparison, Type, Variable};
use crate::load::Address;
use Operand::{Immediate, Register};

/// An instruction word, with its fields under the manual's names.
#[derive(Clone, Copy)]
struct Word(u32);

impl Word {
    fn field(self, low: u32, size: u32) -> u8 {
        (self.0 >> low & ((1 << size) - 1)) as u8
    }

    fn rs(self) -> Variable {
        Variable(self.field(21, 5))
    }

    fn rt(self) -> Variable {
        Variable(self.field(16, 5))
    }

    fn rd(self) -> Variable {
        Variable(self.field(11, 5))
    }

    fn sa(self) -> u8 {
        self.field(6, 5)
    }

    fn function(self) -> u8 {
        self.field(0, 6)
    }

    fn signed(self) -> u32 {
        self.0 as i16 as u32
    }

    fn flag_test(self) -> Test {
        Test::Flag(flag(self.field(18, 3)), self.field(16, 1) == 1)
    }

    fn branch(self, at: Address, test: Test, link: bool, likely: bool) -> Instruction {
        let test = match test {
            Test::Ints(comparison, left, Register(right))
                if left == right && comparison.includes(Comparison::EQUAL) =>
            {
                Test::Always
            }
            _ => test,
        };
        let target = Target::Fixed(at.offset(4 + ((self.signed() as i32) << 2)));
        Instruction::Control(Control { test, target, link: link.then_some(RA), likely })
    }

    fn trap(self, condition: u8, right: Operand, code: u16) -> Instruction {
        let comparison = match condition {
            0 => Comparison::LESS.negated(),
            1 => Comparison::BELOW.negated(),
            2 => Comparison::LESS,
            3 => Comparison::BELOW,
            4 if right == Register(self.rs()) => return Trap { test: Test::Always, code },
            4 => Comparison::EQUAL,
            6 => Comparison::NOT_EQUAL,
            _ => return Illegal,
        };
        Trap { test: Test::Ints(comparison, self.rs(), right), code }
    }
}

fn jump(target: Target, link: Option<Variable>) -> Instruction {
    Instruction::Control(Control { test: Test::Always, target, link, likely: false })
}

fn alu(op: Alu, to: Variable, left: Variable, right: Operand) -> Instruction {
    if to == ZERO && !matches!(op, Alu::Checked(_)) { Nop } else { Instruction::Alu { op, to, left, right } }
}

/// The operation that three bits select among `add`, `addu`, `sub`, `subu`, `and`, `or`, `xor` and `nor`.
const ARITHMETIC: [Alu; 8] = [
    Alu::Checked(Binary::Add),
    Alu::Plain(Binary::Add),
    Alu::Checked(Binary::Subtract),
    Alu::Plain(Binary::Subtract),
    Alu::Plain(Binary::And),
    Alu::Plain(Binary::Or),
    Alu::Plain(Binary::Xor),
    Alu::Nor,
];

pub fn decode(word: u32, at: Address) -> Instruction {
    let word = Word(word);
    let (opcode, rs, rt) = (word.field(26, 6), word.rs(), word.rt());
    let (base, offset) = (rs, Immediate(word.signed()));
    let int = |access| Datum::Int(access, rt);
    let part = Datum::Part { left: opcode & 4 == 0, register: rt };
    let float = fpr(rt.0, if opcode & 4 == 0 { Type::F32 } else { Type::F64 }).map(Datum::Float);
    match opcode {
        0 => special(word),
        1 => register_immediate(word, at),
        2 | 3 => {
            let target = Address(at.offset(4).0 & 0xf000_0000 | (word.0 & 0x03ff_ffff) << 2);
            jump(Target::Fixed(target), (opcode == 3).then_some(RA))
        }
        4..8 | 20..24 => {
            let comparison = if opcode & 2 == 0 { Comparison::EQUAL } else { Comparison::GREATER.negated() };
            let comparison = if opcode & 1 == 0 { comparison } else { comparison.negated() };
            let right = if opcode & 2 == 0 { rt } else { ZERO };
            word.branch(at, Test::Ints(comparison, rs, Register(right)), false, opcode >= 20)
        }
        8 | 9 => alu(ARITHMETIC[usize::from(opcode & 7)], rt, rs, offset),
        10 => alu(Alu::Set(Comparison::LESS), rt, rs, offset),
        11 => alu(Alu::Set(Comparison::BELOW), rt, rs, offset),
        12..15 => alu(ARITHMETIC[usize::from(opcode & 7)], rt, rs, Immediate(word.0 & 0xffff)),
        15 => alu(Alu::Plain(Binary::Or), rt, ZERO, Immediate(word.0 << 16)),
        17 => coprocessor(word, at).unwrap_or(Illegal),
        19 => coprocessor_extension(word).unwrap_or(Illegal),
        28 => special2(word),
        31 => special3(word),
        32 => Load { datum: int(Access::I8), base, offset },
        33 => Load { datum: int(Access::I16), base, offset },
        34 | 38 => Load { datum: part, base, offset },
        35 => Load { datum: int(Access::I32), base, offset },
        36 => Load { datum: int(Access::U8), base, offset },
        37 => Load { datum: int(Access::U16), base, offset },
        40 => Store { datum: int(Access::I8), base, offset },
        41 => Store { datum: int(Access::I16), base, offset },
        42 | 46 => Store { datum: part, base, offset },
        43 => Store { datum: int(Access::I32), base, offset },
        49 | 53 => float.map_or(Illegal, |datum| Load { datum, base, offset }),
        51 => Nop,
        48 | 56 => Linked { stores: opcode == 56, register: rt, base, offset: word.signed() },
        57 | 61 => float.map_or(Illegal, |datum| Store { datum, base, offset }),
        _ => Illegal,
    }
}

fn special(word: Word) -> Instruction {
    let (function, rs, rt, rd) = (word.function(), word.rs(), word.rt(), word.rd());
    let copy = |to, from| alu(Alu::Plain(Binary::Or), to, from, Register(ZERO));
    let move_if = |test| Instruction::MoveIf { test, to: rd, from: rs };
    match function {
        1 => move_if(word.flag_test()),
        0 | 2 | 3 | 4 | 6 | 7 => {
            let (count, rotates) =
                if function < 4 { (Immediate(word.sa().into()), rs.0) } else { (Register(rs), word.sa()) };
            let shift = match function & 3 {
                0 => Binary::ShiftLeft,
                2 if rotates == 1 => Binary::RotateRight,
                2 => Binary::ShiftRightUnsigned,
                _ => Binary::ShiftRight,
            };
            alu(Alu::Plain(shift), rd, rt, count)
        }
        8 => jump(Target::Register(rs), None),
        9 => jump(Target::Register(rs), (rd != ZERO).then_some(rd)),
        10 => move_if(Test::Ints(Comparison::EQUAL, rt, Register(ZERO))),
        11 => move_if(Test::Ints(Comparison::NOT_EQUAL, rt, Register(ZERO))),
        12 => Syscall,
        13 => {
            // Assemblers put a lone code in the upper field, and Linux looks there first.
            let [upper, lower] = [16, 6].map(|low| (word.0 >> low & 0x3ff) as u16);
            Trap {
                test: Test::Always,
                code: if upper == 0 { lower } else { upper | u16::from(lower != 0) << 10 },
            }
        }
        15 => Nop,
        16 => copy(rd, HI),
        17 => copy(HI, rs),
        18 => copy(rd, LO),
        19 => copy(LO, rs),
        24..28 => {
            let op = if function < 26 { Wide::Product } else { Wide::Quotient };
            Instruction::Wide { op, signed: function & 1 == 0, left: rs, right: rt }
        }
        32..40 => alu(ARITHMETIC[usize::from(function & 7)], rd, rs, Register(rt)),
        42 => alu(Alu::Set(Comparison::LESS), rd, rs, Register(rt)),
        43 => alu(Alu::Set(Comparison::BELOW), rd, rs, Register(rt)),
        48..56 => word.trap(function & 7, Register(rt), (word.0 >> 6 & 0x3ff) as u16),
        _ => Illegal,
    }
}

fn register_immediate(word: Word, at: Address) -> Instruction {
    match word.rt().0 {
        kind @ (0..4 | 16..20) => {
            let comparison = if kind & 1 == 0 { Comparison::LESS } else { Comparison::LESS.negated() };
            word.branch(at, Test::Ints(comparison, word.rs(), Register(ZERO)), kind >= 16, kind & 2 != 0)
        }
        kind @ 8..16 => word.trap(kind & 7, Immediate(word.signed()), 0),
        31 => Nop,
        _ => Illegal,
    }
}

fn special2(word: Word) -> Instruction {
    let (function, rs, rt, rd) = (word.function(), word.rs(), word.rt(), word.rd());
    match function {
        0 | 1 | 4 | 5 => {
            let op = Wide::Accumulate(if function < 4 { Binary::Add } else { Binary::Subtract });
            Instruction::Wide { op, signed: function & 1 == 0, left: rs, right: rt }
        }
        2 => alu(Alu::Plain(Binary::Multiply), rd, rs, Register(rt)),
        32 => Instruction::Bits { op: Bits::LeadingZeros, to: rd, from: rs },
        33 => Instruction::Bits { op: Bits::LeadingOnes, to: rd, from: rs },
        _ => Illegal,
    }
}

fn special3(word: Word) -> Instruction {
    let (rs, rt, rd, position) = (word.rs(), word.rt(), word.rd(), word.sa());
    let (op, to, from) = match (word.function(), position) {
        (0, _) if position + rd.0 < 32 => (Bits::Extract { position, size: rd.0 + 1 }, rt, rs),
        (4, _) if position <= rd.0 => (Bits::Insert { position, size: rd.0 + 1 - position }, rt, rs),
        (32, 2) => (Bits::SwapInHalves, rd, rt),
        (32, 16) => (Bits::SignExtend8, rd, rt),
        (32, 24) => (Bits::SignExtend16, rd, rt),
        (59, _) if matches!(rd.0, 0..4 | 29) => return ReadHardware { to: rt, from: rd.0 },
        _ => return Illegal,
    };
    Instruction::Bits { op, to, from }
}

/// A double needs an even register.
fn fpr(number: u8, ty: Type) -> Option<Fpr> {
    (ty != Type::F64 || number.is_multiple_of(2)).then_some(Fpr { number, ty })
}

fn coprocessor(word: Word, at: Address) -> Option<Instruction> {
    let (rt, fs) = (word.rt(), word.rd().0);
    Some(match word.rs().0 {
        0 => FromFloat { to: rt, from: fs },
        2 => FromFloatControl { to: rt, from: fs },
        3 => FromFloat { to: rt, from: fs | 1 },
        4 => ToFloat { to: fs, from: rt },
        6 => ToFloatControl { to: fs, from: rt },
        7 => ToFloat { to: fs | 1, from: rt },
        8 => word.branch(at, word.flag_test(), false, word.field(17, 1) == 1),
        16 => float_operation(word, Type::F32)?,
        17 => float_operation(word, Type::F64)?,
        20 if matches!(word.function(), 32 | 33) => float_operation(word, Type::I32)?,
        _ => return None,
    })
}

fn float_operation(word: Word, ty: Type) -> Option<Instruction> {
    let (function, from, ft) = (word.function(), fpr(word.rd().0, ty)?, word.rt());
    let (op, result) = match function {
        0..4 => {
            let op = [Binary::Add, Binary::Subtract, Binary::Multiply, Binary::Divide][usize::from(function)];
            (Float::Binary(op, fpr(ft.0, ty)?.number), ty)
        }
        4 => (Float::SquareRoot, ty),
        5 => (Float::Absolute, ty),
        6 => (Float::MoveIf(Test::Always), ty),
        7 => (Float::Negate, ty),
        12..=15 => (Float::Round(Some(function & 3)), Type::I32),
        17 => (Float::MoveIf(word.flag_test()), ty),
        18 => (Float::MoveIf(Test::Ints(Comparison::EQUAL, ft, Register(ZERO))), ty),
        19 => (Float::MoveIf(Test::Ints(Comparison::NOT_EQUAL, ft, Register(ZERO))), ty),
        21 => (Float::Reciprocal, ty),
        22 => (Float::ReciprocalSquareRoot, ty),
        32 if ty != Type::F32 => (Float::Convert, Type::F32),
        33 if ty != Type::F64 => (Float::Convert, Type::F64),
        36 => (Float::Round(None), Type::I32),
        48.. => {
            let outcomes =
                [Comparison::UNORDERED, Comparison::EQUAL, Comparison::LESS].into_iter().enumerate();
            let comparison = (outcomes.filter(|(bit, _)| function >> bit & 1 == 1))
                .fold(Comparison::NEVER, |all, (_, outcome)| all.or(outcome));
            let (signals, flag) = (function & 8 != 0, flag(word.field(8, 3)));
            return Some(FloatCompare { comparison, signals, flag, left: from, right: fpr(ft.0, ty)? });
        }
        _ => return None,
    };
    Some(Instruction::Float { op, to: fpr(word.sa(), result)?, from })
}

fn coprocessor_extension(word: Word) -> Option<Instruction> {
    let (function, base, offset) = (word.function(), word.rs(), Register(word.rt()));
    let ty = if function & 1 == 0 { Type::F32 } else { Type::F64 };
    Some(match function {
        0 | 1 => Load { datum: Datum::Float(fpr(word.sa(), ty)?), base, offset },
        8 | 9 => Store { datum: Datum::Float(fpr(word.rd().0, ty)?), base, offset },
        15 => Nop,
        32.. if function & 6 == 0 => {
            let (factor, term) = (fpr(word.rt().0, ty)?.number, fpr(word.rs().0, ty)?.number);
            let combine = if function & 8 == 0 { Binary::Add } else { Binary::Subtract };
            let op = Float::MultiplyAdd { factor, combine, term, negate: function & 16 != 0 };
            Instruction::Float { op, to: fpr(word.sa(), ty)?, from: fpr(word.rd().0, ty)? }
        }
        _ => return None,
    })
}
