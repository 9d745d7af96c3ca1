//! The o32 registers as IR variables, and their roles.

use crate::ir::{Home, Machine, Routine, Type, Variable, Variables};

pub const ZERO: Variable = Variable(0);
pub const AT: Variable = Variable(1);
pub const V0: Variable = Variable(2);
pub const V1: Variable = Variable(3);
pub const A0: Variable = Variable(4);
pub const A1: Variable = Variable(5);
pub const A2: Variable = Variable(6);
pub const A3: Variable = Variable(7);
const T6: Variable = Variable(14);
/// The static chain of nested functions.
pub const T7: Variable = Variable(15);
const T8: Variable = Variable(24);
pub const T9: Variable = Variable(25);
pub const GP: Variable = Variable(28);
pub const SP: Variable = Variable(29);
pub const FP: Variable = Variable(30);
pub const RA: Variable = Variable(31);
pub const HI: Variable = Variable(32);
pub const LO: Variable = Variable(33);

const FIRST_DOUBLE: u8 = 34;
const FIRST_SINGLE: u8 = FIRST_DOUBLE + 16;
const FIRST_FLAG: u8 = FIRST_SINGLE + 32;

/// The stack pointer on entry, which is private to each function, as the rest are.
pub const ENTRY_SP: Variable = Variable(FIRST_FLAG + 8);
/// The index of the jump table entry that was loaded last.
pub const CASE_INDEX: Variable = Variable(ENTRY_SP.0 + 1);
/// Where a jump through a register goes, read before its delay slot.
pub const JUMP_TARGET: Variable = Variable(ENTRY_SP.0 + 2);
/// The return address on entry.
pub const RETURN_ADDRESS: Variable = Variable(ENTRY_SP.0 + 3);
/// What the last `ll` read.
pub const LINKED_WORD: Variable = Variable(ENTRY_SP.0 + 4);

/// A floating-point register as a single. Every write also updates the double that overlaps it,
/// and the reverse; whichever view nothing reads is dead code.
pub const fn single(number: u8) -> Variable {
    Variable(FIRST_SINGLE + number)
}

/// The pair that holds floating-point register `number`.
pub const fn double(number: u8) -> Variable {
    Variable(FIRST_DOUBLE + number / 2)
}

/// A floating-point condition code.
pub const fn flag(number: u8) -> Variable {
    Variable(FIRST_FLAG + number)
}

/// All views of an even register and the odd one after it.
pub const fn pair(number: u8) -> Variables {
    Variables::of(&[double(number), single(number & !1), single(number | 1)])
}

pub const GENERAL: Variables = Variables::range(Variable(1), RA);
pub const SINGLES: Variables = Variables::range(single(0), single(31));
pub const REGISTERS: Variables = Variables::range(Variable(1), single(31));
pub const INT_ARGUMENTS: Variables = Variables::range(A0, A3);
pub const ARGUMENTS: Variables = INT_ARGUMENTS.plus(pair(12)).plus(pair(14)).plus(Variables::of(&[SP]));
pub const RESULTS: Variables = Variables::of(&[V0, V1]).plus(pair(0)).plus(pair(2));
/// Complex numbers and vectors of more than two words also come back in these.
pub const WIDE_RESULTS: Variables = Variables::of(&[A0, A1]);
pub const TEMPORARIES: Variables = Variables::range(Variable(8), T7);
pub const S0_TO_S7: Variables = Variables::range(Variable(16), Variable(23));
pub const SAVED_FLOATS: Variables =
    Variables::range(double(20), double(30)).plus(Variables::range(single(20), single(31)));
pub const CALLEE_SAVED: Variables = S0_TO_S7.plus(Variables::of(&[FP])).plus(SAVED_FLOATS);
/// A caller that relies on `gp` after a call relies on its having the value it had before.
pub const PRESERVED: Variables = CALLEE_SAVED.plus(Variables::of(&[GP, SP, RA]));

/// `globals` are the callee-saved registers that the program keeps variables in.
pub fn machine(globals: Variables) -> Machine {
    Machine {
        registers: REGISTERS,
        results: RESULTS,
        rare_results: WIDE_RESULTS,
        seldom_passed: RESULTS | pair(12) | pair(14) | Variables::of(&[T7]),
        last_arguments: Variables::of(&[T6, T8]),
        globals,
        routine_floats: super::fenv::ROUTINE,
        home,
        transfer_home,
    }
}

/// The types of the variables that every function has.
pub fn types() -> Vec<Type> {
    let ty = |number| match number {
        FIRST_DOUBLE..FIRST_SINGLE => Type::F64,
        FIRST_SINGLE..FIRST_FLAG => Type::F32,
        _ => Type::I32,
    };
    (0..=LINKED_WORD.0).map(ty).collect()
}

fn home(register: Variable) -> Home {
    let (read, write, index) = match register.0 {
        number @ ..FIRST_DOUBLE => (Routine::Word, Routine::SetWord, number),
        number @ ..FIRST_SINGLE => (Routine::Pair, Routine::SetPair, (number - FIRST_DOUBLE) * 2),
        number => (Routine::Single, Routine::SetSingle, number - FIRST_SINGLE),
    };
    Home { read, write, index: Some(index.into()) }
}

fn transfer_home(register: Variable) -> Home {
    let (read, write) = match register {
        V1 => (Routine::SecondInt, Routine::SetSecondInt),
        _ if register == double(0) => (Routine::FirstDouble, Routine::SetFirstDouble),
        _ if register == double(2) => (Routine::SecondDouble, Routine::SetSecondDouble),
        _ => return home(register),
    };
    Home { read, write, index: None }
}
