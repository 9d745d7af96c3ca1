//! Loads and stores.

use super::Lifter;
use crate::ir::{Access, Binary, Comparison, Fault, Type, Value, Variable};
use crate::load::Address;
use crate::mips::discover::shape::{Note, Step};
use crate::mips::instruction::{Datum, Instruction, Operand};
use crate::mips::registers::{CASE_INDEX, ENTRY_SP, LINKED_WORD, single};

impl Lifter<'_> {
    fn address(&mut self, base: Variable, offset: Operand) -> (Value, i32) {
        let base = self.get(base);
        match offset {
            Operand::Immediate(offset) => (base, offset as i32),
            Operand::Register(index) => {
                let index = self.get(index);
                (self.builder.binary(Binary::Add, base, index), 0)
            }
        }
    }

    /// The variables of a promoted double and of its words, low one first.
    fn double_slot(&self, offset: i32) -> Option<(Variable, [Variable; 2])> {
        let whole = *self.frame.doubles.get(&offset)?;
        let offsets = if self.plan.image.big_endian { [offset + 4, offset] } else { [offset, offset + 4] };
        Some((whole, offsets.map(|word| self.frame.words[&word].variable)))
    }

    pub(super) fn load_promoted_arguments(&mut self) {
        let sp = self.builder.get(ENTRY_SP);
        let words = self.frame.words.range(0..).map(|(&offset, slot)| (offset, slot.variable, Access::I32));
        let doubles =
            self.frame.doubles.range(0..).map(|(&offset, &variable)| (offset, variable, Access::F64));
        for (offset, variable, access) in words.chain(doubles) {
            let value = self.builder.load(access, sp, offset, Fault::Never);
            self.builder.set(variable, value);
        }
    }

    fn promoted(&self, access: Access, note: Note) -> Option<Variable> {
        let offset = note.frame_offset()?;
        match access {
            Access::F64 => self.frame.doubles.get(&offset).copied(),
            _ => self.frame.words.get(&offset).map(|slot| slot.variable),
        }
    }

    pub(super) fn load(&mut self, datum: Datum, base: Variable, offset: Operand, note: Note) {
        let access = datum.access();
        let value = if let Some(variable) = self.frame.saved_copy(note).or(self.promoted(access, note)) {
            self.builder.get(variable)
        } else if let Datum::Part { left, register } = datum {
            return self.load_part(left, register, base, offset);
        } else {
            let (base, offset) = self.address(base, offset);
            let mut safe = note.frame_offset().is_some();
            if let Note::Table(table) = note {
                // Rotating makes an unaligned entry miss every case.
                let distance =
                    self.builder.binary_int(Binary::Add, base, (offset as u32).wrapping_sub(table.0));
                let index = self.builder.binary_int(Binary::RotateRight, distance, 2);
                self.builder.set(CASE_INDEX, index);
                safe = self.shape.tables.iter().any(|words| words.contains(&table));
            }
            self.builder.load(access, base, offset, if safe { Fault::Never } else { Fault::Possible })
        };
        match datum {
            Datum::Float(fpr) => self.set_float(fpr.number, value),
            Datum::Int(_, register) | Datum::Part { register, .. } => self.set(register, value),
        }
    }

    pub(super) fn store(&mut self, datum: Datum, base: Variable, offset: Operand, note: Note) {
        let (value, register) = match datum {
            Datum::Int(_, register) => (self.get(register), register),
            Datum::Float(fpr) => (self.get_float(fpr.number, fpr.ty), single(fpr.number)),
            Datum::Part { left, register } => return self.store_part(left, register, base, offset),
        };
        let reaches_memory = if self.frame.is_save(datum, note) {
            self.frame.really_saved.contains(register)
        } else {
            note.frame_offset().is_none_or(|offset| self.store_promoted(offset, value))
        };
        if reaches_memory {
            let (base, offset) = self.address(base, offset);
            self.builder.store(datum.access(), base, offset, value);
        }
    }

    /// Returns whether memory must be written as well.
    fn store_promoted(&mut self, offset: i32, value: Value) -> bool {
        let Some(&slot) = self.frame.words.get(&offset) else { return true };
        let double = self.double_slot(offset & !7);
        if let Some((whole, halves)) = double.filter(|_| self.builder.ty(value) == Type::F64) {
            self.set_double(whole, halves, value);
        } else {
            let bits = self.reinterpret(value, Type::I32);
            self.builder.set(slot.variable, bits);
            double.into_iter().for_each(|(whole, halves)| self.join_halves(whole, halves));
        }
        slot.written_through
    }

    /// Threads take turns, so `sc` need only check that the word still holds what `ll` read.
    pub(super) fn linked(&mut self, stores: bool, register: Variable, base: Variable, offset: u32) {
        let (base, offset) = (self.get(base), offset as i32);
        let word = self.builder.load(Access::I32, base, offset, Fault::Possible);
        if !stores {
            self.builder.set(LINKED_WORD, word);
            return self.set(register, word);
        }
        let has_link = self
            .shape
            .steps()
            .any(|step| matches!(step.instruction, Instruction::Linked { stores: false, .. }));
        let (expected, new) =
            (if has_link { self.builder.get(LINKED_WORD) } else { word }, self.get(register));
        let succeeds = self.builder.compare(Comparison::EQUAL, word, expected);
        let word = self.builder.select(succeeds, new, word);
        self.builder.store(Access::I32, base, offset, word);
        self.set(register, succeeds);
    }

    /// Finds the other half of an unaligned access, if the two can be done now as one. Returns its
    /// address and the whole access.
    pub(super) fn partner(&self, first: Instruction, rest: &[Step]) -> Option<(Address, Instruction)> {
        let (Instruction::Load { datum, base, offset } | Instruction::Store { datum, base, offset }) = first
        else {
            return None;
        };
        let (Datum::Part { left, register }, Operand::Immediate(offset)) = (datum, offset) else {
            return None;
        };
        let is_load = matches!(first, Instruction::Load { .. });
        let other_offset = offset as i32 + if left == self.plan.image.big_endian { 3 } else { -3 };
        let start = other_offset.min(offset as i32);
        let access = |datum, offset: i32| {
            let offset = Operand::Immediate(offset as u32);
            if is_load {
                Instruction::Load { datum, base, offset }
            } else {
                Instruction::Store { datum, base, offset }
            }
        };
        let wanted = access(Datum::Part { left: !left, register }, other_offset);
        let is_harmless = |step: &Step| {
            let conflicts = match step.instruction {
                Instruction::Load { .. } if is_load => false,
                // Compilers put nothing that may alias a word between its halves.
                Instruction::Load { datum, base: theirs, offset: Operand::Immediate(at) }
                | Instruction::Store { datum, base: theirs, offset: Operand::Immediate(at) } => {
                    let bytes =
                        if let Datum::Part { .. } = datum { 1 } else { datum.access().bytes() as i32 };
                    theirs == base && (start + 1 - bytes..start + 4).contains(&(at as i32))
                }
                other => matches!(other, Instruction::Syscall | Instruction::Linked { .. }),
            };
            let written = step.instruction.written();
            !(written.contains(base)
                || written.contains(register)
                || conflicts
                || is_load && step.instruction.reads(register))
        };
        let next = rest.iter().find(|step| step.instruction == wanted || !is_harmless(step))?;
        (next.instruction == wanted && !(is_load && base == register))
            .then_some((next.at, access(Datum::Int(Access::I32, register), start)))
    }

    /// The address and value of the aligned word that a partial access touches, and how far its bytes move.
    fn partial_access(&mut self, left: bool, base: Variable, offset: Operand) -> (Value, Value, Value) {
        let (base, offset) = self.address(base, offset);
        let address = self.builder.binary_int(Binary::Add, base, offset as u32);
        let aligned = self.builder.binary_int(Binary::And, address, !3);
        let byte = self.builder.binary_int(
            Binary::Xor,
            address,
            if left == self.plan.image.big_endian { 0 } else { 3 },
        );
        let shift = self.builder.binary_int(Binary::ShiftLeft, byte, 3);
        (aligned, self.builder.load(Access::I32, aligned, 0, Fault::Possible), shift)
    }

    /// `new`, shifted, in place of as much of `old` as it then covers.
    fn shift_into(&mut self, old: Value, new: Value, leftwards: bool, count: Value) -> Value {
        let shift = if leftwards { Binary::ShiftLeft } else { Binary::ShiftRightUnsigned };
        let ones = self.builder.int(!0);
        let [new, mask] = [new, ones].map(|value| self.builder.binary(shift, value, count));
        self.merge(old, new, mask)
    }

    fn load_part(&mut self, left: bool, register: Variable, base: Variable, offset: Operand) {
        let (_, word, shift) = self.partial_access(left, base, offset);
        // The other half of the load replaces the rest of it.
        let old = self.builder.get_unlikely(register);
        let merged = self.shift_into(old, word, left, shift);
        self.set(register, merged);
    }

    fn store_part(&mut self, left: bool, register: Variable, base: Variable, offset: Operand) {
        let (value, (aligned, word, shift)) = (self.get(register), self.partial_access(left, base, offset));
        let merged = self.shift_into(word, value, !left, shift);
        self.builder.store(Access::I32, aligned, 0, merged);
    }
}
