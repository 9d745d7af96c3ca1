//! Tells code that uses `fenv.h` from a C library that merely saves and restores the control register.

use super::discover::shape::{Note, Shape};
use super::instruction::{Alu, Datum, Instruction, Operand};
use super::registers::{A0, A1, GENERAL};
use crate::ir::Binary;
use std::collections::BTreeMap;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Usage {
    None,
    /// It changes the rounding mode, and puts it back.
    Function,
    /// It lets its caller do so.
    Program,
}

const ROUNDING: u32 = 3;
const FLAGS: u32 = 0x7c;
const ENABLES: u32 = 0xf80;

const INEXACT_FLAG: u32 = 4;
const FLUSH_TO_ZERO: u32 = 1 << 24;
/// Rounding is to nearest, and inexact is flagged already and does not trap: a mask and its value.
pub const ROUTINE: [u32; 2] = [ROUNDING | INEXACT_FLAG | INEXACT_FLAG << 5 | FLUSH_TO_ZERO, INEXACT_FLAG];

/// Where the bits of a register may come from.
#[derive(Clone, Copy, Default)]
struct Sources {
    control: u32,
    /// From an argument, or from memory.
    argument: u32,
    /// Bits that are certainly set.
    ones: u32,
}

/// Follows the instructions in address order, which is enough for these small routines.
pub fn usage(shape: &Shape) -> Usage {
    let writes_control =
        shape.steps().any(|step| matches!(step.instruction, Instruction::ToFloatControl { .. }));
    if !writes_control
        && !shape.steps().any(|step| matches!(step.instruction, Instruction::FromFloatControl { .. }))
    {
        return Usage::None;
    }
    let mut registers = [Sources::default(); 34];
    [A0, A1].iter().for_each(|argument| registers[argument.index()].argument = !0);
    let mut slots = BTreeMap::new();
    let (mut usage, mut left_changed) = (Usage::None, false);
    for step in shape.steps() {
        let result = match step.instruction {
            Instruction::FromFloatControl { .. } => Sources { control: !0, ..Sources::default() },
            Instruction::ToFloatControl { from, .. } => {
                let value = registers[from.index()];
                left_changed = value.ones & (ROUNDING | ENABLES) != 0;
                if value.argument & (ROUNDING | ENABLES) != 0 {
                    return Usage::Program;
                }
                usage = usage.max(if left_changed { Usage::Function } else { Usage::None });
                continue;
            }
            Instruction::Alu { op, left, right, .. } => {
                let (left, constant) = (registers[left.index()], matches!(right, Operand::Immediate(_)));
                let right = match right {
                    Operand::Register(register) => registers[register.index()],
                    Operand::Immediate(ones) => Sources { ones, ..Sources::default() },
                };
                let result = combine(op, left, right, constant);
                // Flags that survive a mask are being tested, unless they are written back.
                if op == Alu::Plain(Binary::And) && result.control & FLAGS != 0 && !writes_control {
                    return Usage::Program;
                }
                result
            }
            Instruction::Bits { from, to, .. } => {
                let (from, to) = (registers[from.index()], registers[to.index()]);
                Sources { control: from.control | to.control, argument: from.argument, ones: 0 }
            }
            Instruction::Store { datum: Datum::Int(_, from), .. } => {
                slots.extend(step.note.frame_offset().map(|slot| (slot, registers[from.index()])));
                continue;
            }
            Instruction::Load { .. } => match (step.note.frame_offset(), step.note) {
                (Some(slot), _) => slots.get(&slot).copied().unwrap_or_default(),
                (_, Note::Constant(ones)) => Sources { ones, ..Sources::default() },
                _ => Sources { argument: !0, ..Sources::default() },
            },
            _ => Sources::default(),
        };
        (step.instruction.written() & GENERAL)
            .iter()
            .for_each(|register| registers[register.index()] = result);
    }
    if left_changed { Usage::Program } else { usage }
}

fn combine(op: Alu, left: Sources, right: Sources, constant: bool) -> Sources {
    let (control, argument) = (left.control | right.control, left.argument | right.argument);
    let map = |change: &dyn Fn(u32) -> u32| Sources {
        control: change(control),
        argument: change(argument),
        ones: change(left.ones),
    };
    match op {
        Alu::Plain(Binary::And) if constant => map(&|bits| bits & right.ones),
        Alu::Plain(Binary::ShiftLeft) if constant => map(&|bits| bits << right.ones),
        Alu::Plain(Binary::Or) => {
            Sources { control: control & !right.ones, argument, ones: left.ones | right.ones }
        }
        Alu::Plain(Binary::Xor) => Sources { control, argument, ones: left.ones ^ right.ones },
        Alu::Plain(Binary::Add) if control | argument == 0 => {
            Sources { ones: left.ones.wrapping_add(right.ones), ..left }
        }
        _ => Sources { control, argument, ones: 0 },
    }
}
