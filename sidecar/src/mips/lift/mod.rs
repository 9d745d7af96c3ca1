//! Says what each instruction means, in register-form IR.

mod control;
mod float;
mod frame;
mod integer;
mod memory;

use super::discover::shape::{Note, Shape, Step};
use super::instruction::{Instruction, Operand, Test};
use super::plan::{Mode, Plan};
use super::registers::*;
use crate::ir::{Block, Builder, Comparison, Function, Op, Routine, Type, Value, Variable, Variables};
use crate::load::Address;
use frame::FrameLayout;
use std::collections::BTreeMap;

/// Keys and the labels that they lead to.
type Cases = Vec<(i32, Address)>;

struct Lifter<'a> {
    plan: &'a Plan<'a>,
    shape: &'a Shape,
    mode: Mode,
    builder: Builder,
    frame: FrameLayout,
    /// It has no use for a floating-point register but as half of a double.
    only_doubles: bool,
    /// The block of each run.
    blocks: Vec<Block>,
    /// By landing pad: the block that takes the unwinder's registers and goes there.
    catchers: BTreeMap<Address, Block>,
    /// The blocks that switch, by their cases and by whether the interpreter takes any other.
    switches: BTreeMap<(Cases, bool), Block>,
}

pub fn lift(plan: &Plan, index: usize) -> Function {
    let (shape, mode) = (&plan.shapes[index], plan.modes[index]);
    let symbol = plan.image.symbols_at(shape.entry).first();
    let name = symbol.map_or_else(|| format!("sub_{:x}", shape.entry.0), |symbol| symbol.name.clone());
    let mut builder = Builder::new(name, shape.entry, types());
    builder.function.preserves = plan.preserved(shape);
    // Only a function of its own file can be passed something in a result register, to hand it back.
    let is_global = plan.image.symbols_at(shape.entry).iter().any(|symbol| symbol.global);
    builder.function.unlikely_inputs = if is_global { RESULTS } else { Variables::of(&[V0, V1]) };
    let mut allocations = shape.steps().filter(|step| matches!(step.note, Note::Allocate(_)));
    builder.function.has_fixed_frame =
        allocations.next().is_some_and(|first| first.note != Note::Allocate(None))
            && allocations.next().is_none();
    // A variadic function stores its argument registers beside the rest.
    if shape.frame.escapes()
        && shape.steps().any(|step| step.note == Note::Frame(12) && step.instruction.reads(A3))
    {
        builder.function.optional_inputs = Variables::of(&[A1, A2, A3]);
    }
    // So does an unwinder, or whatever saves a context, with any register.
    if shape.stores_context() || shape.leaves() {
        builder.function.optional_inputs = REGISTERS - Variables::of(&[V0]);
    }
    let blocks = shape.runs.iter().map(|_| builder.new_block()).collect();
    let frame = FrameLayout::new(plan, shape, mode, &mut builder);
    let (catchers, switches) = Default::default();
    let only_doubles = float::has_only_doubles(shape);
    let mut lifter = Lifter { plan, shape, mode, builder, frame, only_doubles, blocks, catchers, switches };
    lifter.enter();
    for (index, run) in shape.runs.iter().enumerate() {
        lifter.builder.start(lifter.blocks[index]);
        lifter.run(run);
    }
    lifter.catch_exceptions();
    lifter.add_polls();
    lifter.builder.function
}

impl Lifter<'_> {
    fn block(&self, start: Address) -> Block {
        self.blocks[self.shape.runs.partition_point(|run| run.start < start)]
    }

    fn get(&mut self, register: Variable) -> Value {
        if register == ZERO { self.builder.int(0) } else { self.builder.get(register) }
    }

    fn set(&mut self, register: Variable, value: Value) {
        if register != ZERO {
            self.builder.set(register, value);
        }
    }

    fn operand(&mut self, operand: Operand) -> Value {
        match operand {
            Operand::Register(register) => self.get(register),
            Operand::Immediate(value) => self.builder.int(value),
        }
    }

    fn test(&mut self, test: Test) -> Value {
        match test {
            Test::Always => self.builder.int(1),
            Test::Ints(comparison, left, right) => {
                let (left, right) = (self.get(left), self.operand(right));
                self.builder.compare(comparison, left, right)
            }
            Test::Flag(flag, wanted) => {
                let flag = self.builder.get(flag);
                self.builder.compare_int(
                    if wanted { Comparison::NOT_EQUAL } else { Comparison::EQUAL },
                    flag,
                    0,
                )
            }
        }
    }

    fn trap_if(&mut self, condition: Value, code: u16) {
        self.builder.node(Op::TrapIf(code), Type::Void, &[condition]);
    }

    /// Lifts instructions that run one after another.
    fn steps(&mut self, steps: &[Step]) {
        let mut done = Vec::new();
        for (index, step) in steps.iter().enumerate() {
            self.builder.at = step.at;
            if !done.contains(&step.at) {
                done.extend(self.step(step, &steps[index + 1..]));
            }
        }
    }

    /// Returns the address of one of the `rest`, if it did that one's work too.
    fn step(&mut self, step: &Step, rest: &[Step]) -> Option<Address> {
        if let Note::Constant(value) = step.note {
            let value = self.builder.int(value);
            step.instruction.written().iter().for_each(|register| self.set(register, value));
            return None;
        }
        if let Some((other_half, instruction)) = self.partner(step.instruction, rest) {
            self.step(&Step { instruction, note: Note::None, ..*step }, &[]);
            return Some(other_half);
        }
        match step.instruction {
            Instruction::Alu { op, to, left, right } => self.alu(op, to, left, right, step.note),
            Instruction::Bits { op, to, from } => self.bits(op, to, from),
            Instruction::MoveIf { test, to, from } => {
                let (condition, yes, no) = (self.test(test), self.get(from), self.get(to));
                let value = self.builder.select(condition, yes, no);
                self.set(to, value);
            }
            Instruction::Wide { op, signed, left, right } => {
                return self.wide(op, signed, [left, right], rest);
            }
            Instruction::Load { datum, base, offset } => self.load(datum, base, offset, step.note),
            Instruction::Store { datum, base, offset } => self.store(datum, base, offset, step.note),
            Instruction::Linked { stores, register, base, offset } => {
                self.linked(stores, register, base, offset)
            }
            Instruction::Float { op, to, from } => self.float(op, to, from),
            Instruction::FloatCompare { comparison, signals, flag, left, right } => {
                self.float_compare(comparison, signals, flag, [left, right]);
            }
            Instruction::ToFloat { to, from } => {
                let bits = self.get(from);
                self.set_float(to, bits);
            }
            Instruction::FromFloat { to, from } => {
                let bits = self.float_word(from);
                self.set(to, bits);
            }
            Instruction::ToFloatControl { to, from } => self.write_float_control(to, from),
            Instruction::FromFloatControl { to, from } => self.read_float_control(to, from),
            Instruction::ReadHardware { to, from } => {
                let value = match from {
                    29 => self.builder.runtime(Routine::ThreadPointer, &[]),
                    2 => self.builder.runtime(Routine::Cycles, &[]),
                    // The processor's number, the cache line for `synci`, and cycles per count.
                    _ => self.builder.int([0, 32, 0, 2][usize::from(from)]),
                };
                self.set(to, value);
            }
            Instruction::Trap { test, code } => {
                let condition = self.test(test);
                self.trap_if(condition, code);
            }
            Instruction::Syscall => self.syscall(step),
            Instruction::Nop => {}
            // Only in the delay slot of a branch-likely.
            Instruction::Control(_) | Instruction::Illegal => {
                self.illegal(step.at);
                let never = self.builder.new_block();
                self.builder.start(never);
            }
        }
        None
    }
}
