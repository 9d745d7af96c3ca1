//! Runs one instruction on what is known, and notes what the lifter can rely on.

use super::shape::{CLONE, FORK, Note, Shape, SyscallKind, lower};
use super::state::{Case, Known, State};
use crate::ir::{Access, Binary, Variable, Variables};
use crate::load::{Address, Image, range_at};
use crate::mips::instruction::{Alu, Bits, Datum, Instruction, Operand};
use crate::mips::registers::*;

const CLONE3: u32 = 4435;
/// The words below this offset from the stack pointer stand for arguments passed in registers.
const FIRST_STACK_ARGUMENT: i32 = 16;

/// Where compilers keep the address of a function that they mean only to call. One that never reaches
/// another register or memory is not passed on.
pub const CALL_TARGETS: Variables = S0_TO_S7.plus(Variables::of(&[FP, T9]));

pub struct Evaluator<'a> {
    pub image: &'a Image,
    /// The function's own global pointer, where the program has several.
    gp: Option<u32>,
    /// Facts gathered so far. They hold only when gathered from settled states.
    pub shape: Shape,
    /// Addresses in [`CALL_TARGETS`] that joins lost track of. They are taken if such a value is used.
    pub lost: Vec<(Variable, Known)>,
    pub uses_lost: Variables,
    /// Entries of tables of label differences that were used other than in a jump.
    pub loose_cases: Vec<Case>,
    /// It uses registers or stack that no function can expect on entry.
    pub implausible: bool,
}

impl<'a> Evaluator<'a> {
    pub fn new(image: &'a Image, entry: Address) -> Self {
        let shape = Shape { entry, ..Shape::default() };
        Evaluator {
            image,
            gp: image.gp_at(entry).map(|gp| gp.0),
            shape,
            lost: Vec::new(),
            uses_lost: Variables::NONE,
            loose_cases: Vec::new(),
            implausible: false,
        }
    }

    pub fn step(&mut self, state: &mut State, at: Address, instruction: Instruction) -> Note {
        let (mut result, mut note) = (Known::Nothing, Note::None);
        let written = instruction.written();
        match instruction {
            Instruction::Nop => return note,
            Instruction::Alu { op: Alu::Plain(op) | Alu::Checked(op), to, left, right } => {
                let operand = match right {
                    Operand::Register(register) => state.get(register),
                    Operand::Immediate(value) => Known::Constant(value),
                };
                result = self.arithmetic(at, op, state.get(left), operand);
                if to == SP {
                    note = self.allocation(state, op, left, result);
                }
            }
            Instruction::Bits { op: Bits::Extract { size, .. }, .. } => {
                result = Known::AtMost(u32::MAX >> (32 - size))
            }
            Instruction::Load { datum, base, offset: Operand::Immediate(offset) } => {
                (result, note) = self.load(state, datum, base, offset);
            }
            Instruction::Store { datum, base, offset: Operand::Immediate(offset) } => {
                note = self.store(state, datum, base, offset);
            }
            Instruction::Linked { base, .. } => {
                if let Known::Stack(offset) = state.get(base) {
                    self.shape.frame.escape(offset);
                }
            }
            Instruction::Syscall => note = Note::Syscall(syscall_kind(state)),
            _ => {}
        }

        let moves_frame = matches!(result, Known::Stack(_)) && (written.contains(SP) || written.contains(FP));
        if let (Known::Stack(offset), Instruction::Alu { to: FP, left, right, .. }) = (result, instruction)
            && (left, right) != (SP, Operand::Register(ZERO))
        {
            lower(&mut self.shape.frame.lowest_in_fp, offset);
        }
        for operand in instruction.operands().filter(|_| !moves_frame && !matches!(note, Note::Save(_))) {
            self.use_value(state.get(operand), operand, result);
        }
        if let (
            Known::Constant(value),
            Instruction::Alu { op: Alu::Plain(_), .. } | Instruction::Load { .. },
        ) = (result, instruction)
        {
            note = Note::Constant(value);
        }
        if let Some(address) = result.constant() {
            self.refer_to(address);
            // LLVM may choose between the addresses of two GOT slots, and load only the chosen one.
            let slot = Some(Address(address)).filter(|&slot| range_at(&self.image.got, slot).is_some());
            if let Some(word) = slot.filter(|_| !written.contains(GP)).and_then(|slot| self.image.word(slot))
            {
                self.take_address(Known::Constant(word));
            }
        }
        for register in (written & GENERAL).iter() {
            if !CALL_TARGETS.contains(register) {
                self.take_address(result);
            }
            state.set(register, result);
        }
        state.written |= written;
        self.shape.written |= written;
        note
    }

    pub fn take_address(&mut self, value: Known) {
        self.shape
            .pointers
            .extend(value.constant().map(Address).filter(|&address| self.image.is_code(address)));
    }

    fn refer_to(&mut self, address: u32) {
        self.shape.data.extend(range_at(&self.image.optional_data, Address(address)));
    }

    /// `result` is what the instruction makes of the value.
    fn use_value(&mut self, value: Known, register: Variable, result: Known) {
        match value {
            Known::Stack(offset) => {
                self.shape.frame.escape(if let Known::Stack(sum) = result { sum } else { offset })
            }
            Known::Entry(RA) => self.shape.reads_return_address = true,
            Known::Entry(AT) => self.shape.saves_at = true,
            Known::Case(case) if self.image.is_code(Address(case.addend)) => self.loose_cases.push(case),
            Known::Mixed => self.uses_lost.insert(register),
            _ if CALL_TARGETS.contains(register) && result.constant().is_none() => self.take_address(value),
            _ => {}
        }
    }

    fn allocation(&mut self, state: &State, op: Binary, left: Variable, result: Known) -> Note {
        match (state.get(SP), result) {
            (Known::Stack(before), Known::Stack(after)) => {
                self.implausible |= after > 0;
                // With a frame pointer, the same instruction may be an `alloca` in a loop.
                let fixed = !matches!(state.get(FP), Known::Stack(_));
                if after < before { Note::Allocate(fixed.then_some(after)) } else { Note::None }
            }
            (_, Known::Stack(_)) => Note::None,
            // A move to another stack.
            (_, Known::Entry(_) | Known::Loaded | Known::Constant(_)) => Note::None,
            _ if op == Binary::Subtract || left != FP => Note::Allocate(None),
            _ => Note::None,
        }
    }

    fn arithmetic(&mut self, at: Address, op: Binary, left: Known, right: Known) -> Known {
        use Known::*;
        let entry = self.shape.entry;
        let map = |known: Known, change: &dyn Fn(u32) -> u32| match known {
            Constant(value) => Constant(change(value)),
            Guess(value) => Guess(change(value)),
            Survivor(value) => Survivor(change(value)),
            Stack(offset) => Stack(change(offset as u32) as i32),
            _ => Nothing,
        };
        let span = |index| if let AtMost(span) = index { span } else { u32::MAX };
        match (op, left, right) {
            (Binary::Add | Binary::Or, value, Constant(0))
            | (Binary::Add | Binary::Or, Constant(0), value) => value,
            // Position-independent code finds its global pointer from its own address.
            (Binary::Add, Constant(offset), Entry(T9)) | (Binary::Add, Entry(T9), Constant(offset))
                if Some(entry.0.wrapping_add(offset)) == self.gp
                    || at == entry.offset(8) && offset > 0xffff =>
            {
                Constant(*self.gp.insert(entry.0.wrapping_add(offset)))
            }
            (Binary::Add, value @ (Constant(_) | Guess(_) | Survivor(_) | Stack(_)), Constant(addend))
            | (Binary::Add, Constant(addend), value @ (Guess(_) | Stack(_))) => {
                map(value, &|value| value.wrapping_add(addend))
            }
            (Binary::Subtract, value, Constant(subtrahend)) => {
                map(value, &|value| value.wrapping_sub(subtrahend))
            }
            (Binary::Or, value @ Constant(_), Constant(bits)) => map(value, &|value| value | bits),
            (Binary::Add, Case(case), Constant(addend)) | (Binary::Add, Constant(addend), Case(case)) => {
                Case(self::Case { addend: case.addend.wrapping_add(addend), ..case })
            }
            (Binary::Add, Element { base, span, certain }, Constant(addend)) => {
                Element { base: base.wrapping_add(addend), span, certain }
            }
            (Binary::Add, Constant(base) | Guess(base) | Survivor(base), index)
            | (Binary::Add, index, Constant(base) | Guess(base) | Survivor(base))
                if base >= self.image.base.0 && !matches!(index, Stack(_)) =>
            {
                Element { base, span: span(index), certain: [left, right].contains(&Constant(base)) }
            }
            (Binary::And, _, Constant(mask)) => AtMost(mask.min(span(left))),
            (Binary::ShiftLeft, _, Constant(2)) => AtMost(span(left).saturating_mul(4)),
            (Binary::ShiftRightUnsigned, _, Constant(count)) => AtMost(u32::MAX >> (count % 32)),
            _ => Nothing,
        }
    }

    /// The offset in the frame of an access, if it is there.
    fn frame_offset(&mut self, state: &State, base: Variable, offset: u32) -> Option<i32> {
        match state.get(base) {
            Known::Stack(start) => return Some(start.wrapping_add(offset as i32)),
            Known::Entry(register) => self.implausible |= CALLEE_SAVED.contains(register),
            _ => {}
        }
        None
    }

    fn load(&mut self, state: &mut State, datum: Datum, base: Variable, offset: u32) -> (Known, Note) {
        let is_word = matches!(datum, Datum::Int(Access::I32, _));
        let loaded = if datum.access() == Access::U8 { Known::AtMost(0xff) } else { Known::Loaded };
        if let Some(slot) = self.frame_offset(state, base, offset) {
            if let Known::Stack(sp) = state.get(SP)
                && slot >= sp.saturating_add(FIRST_STACK_ARGUMENT)
                && !state.is_fresh(slot)
            {
                lower(&mut self.shape.frame.lowest_spill, slot);
            }
            return match state.slot(slot).filter(|_| is_word) {
                Some(value @ Known::Entry(register)) if register != T9 => {
                    (value, Note::Reload(slot, register))
                }
                value => (value.unwrap_or(loaded), Note::Frame(slot)),
            };
        }
        if let Known::Constant(start)
        | Known::Guess(start)
        | Known::Survivor(start)
        | Known::Element { base: start, .. } = state.get(base)
        {
            self.refer_to(start.wrapping_add(offset));
        }
        match state.get(base) {
            _ if !is_word => {}
            Known::Constant(address) | Known::Guess(address) => {
                let address = Address(address.wrapping_add(offset));
                if let Some(word) = self.image.word(address).filter(|_| self.image.is_constant(address)) {
                    let certain = matches!(state.get(base), Known::Constant(_));
                    return (if certain { Known::Constant(word) } else { Known::Guess(word) }, Note::None);
                }
            }
            // Without the caller's `gp` this is only a guess, but it finds the callee.
            Known::Entry(GP) => {
                let address = self.image.gp_at(self.shape.entry).map(|gp| gp.offset(offset as i32));
                let address = address.filter(|&at| range_at(&self.image.got, at).is_some());
                return (address.and_then(|at| self.image.word(at)).map_or(loaded, Known::Guess), Note::None);
            }
            Known::Element { base, span, certain } => {
                let table = Address(base.wrapping_add(offset));
                if self.image.word(table).is_some() {
                    state.outdate_cases();
                    let count = u16::try_from(span / 4 + 1).unwrap_or(0);
                    return (
                        Known::Case(Case { table, addend: 0, count, latest: true, certain }),
                        Note::Table(table),
                    );
                }
            }
            _ => {}
        }
        (loaded, Note::None)
    }

    fn store(&mut self, state: &mut State, datum: Datum, base: Variable, offset: u32) -> Note {
        let value =
            if let Datum::Int(Access::I32, register) = datum { state.get(register) } else { Known::Nothing };
        let Some(slot) = self.frame_offset(state, base, offset) else {
            if let Known::Entry(register) = value {
                self.shape.captured.insert(register);
            }
            return Note::None;
        };
        let saves = match datum {
            Datum::Int(_, register) => {
                value == Known::Entry(register) && register != GP && PRESERVED.contains(register)
            }
            Datum::Float(fpr) => fpr.number >= 20 && !state.written.contains(single(fpr.number)),
            Datum::Part { .. } => false,
        };
        let tracked = match value {
            Known::Constant(gp) if Some(gp) == self.gp => {
                self.shape.frame.gp_slots.push(slot);
                Some(value)
            }
            Known::Constant(address) | Known::Guess(address) if address >= self.image.base.0 => {
                Some(Known::Guess(address))
            }
            _ => (saves || value == Known::Entry(T9)).then_some(value),
        };
        let start = if let Datum::Part { .. } = datum { slot & !3 } else { slot };
        state.store(start, datum.access().bytes(), tracked.filter(|&value| value != Known::Nothing));
        if saves && slot < 0 { Note::Save(slot) } else { Note::Frame(slot) }
    }
}

fn syscall_kind(state: &State) -> SyscallKind {
    match (state.get(V0), state.get(A1)) {
        (Known::Constant(FORK), _) => SyscallKind::Fork(FORK),
        (Known::Constant(CLONE), Known::Constant(0) | Known::Stack(_)) => SyscallKind::Fork(CLONE),
        (Known::Constant(number @ (CLONE | CLONE3)), _) => SyscallKind::Spawn(number),
        (Known::Constant(number), _) => SyscallKind::Plain(number),
        _ => SyscallKind::Unknown,
    }
}
