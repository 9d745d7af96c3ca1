//! Decides which stack slots become variables, and which register saves can go.

use crate::ir::{Builder, Type, Variable, Variables};
use crate::mips::discover::shape::{Note, Shape};
use crate::mips::instruction::{Datum, Instruction};
use crate::mips::plan::{Mode, Plan, restored};
use crate::mips::registers::{AT, FP, PRESERVED, RA};
use std::collections::BTreeMap;

#[derive(Clone, Copy)]
pub struct Slot {
    pub variable: Variable,
    /// A callee may read it as an argument, so stores must reach memory too.
    pub written_through: bool,
}

/// The slot where a register is saved.
#[derive(Clone, Copy)]
pub struct Save {
    pub offset: i32,
    /// Holds the register's entry value, in place of the slot.
    pub copy: Option<Variable>,
}

/// Offsets count from the entry stack pointer.
#[derive(Default)]
pub struct FrameLayout {
    pub words: BTreeMap<i32, Slot>,
    /// Two words that are also used as one double.
    pub doubles: BTreeMap<i32, Variable>,
    pub saves: BTreeMap<Variable, Save>,
    /// The registers whose saves must reach memory.
    pub really_saved: Variables,
}

#[derive(Default)]
struct Usage {
    count: usize,
    as_double: bool,
    /// By less than a word, or at an odd offset.
    irregular: bool,
}

/// The offset below which only the function's own loads and stores reach its frame.
///
/// GCC may take the address of a member alone, and the rest of that object can lie anywhere. LLVM always
/// computes an object's start first, and puts its spills below all objects.
fn private_below(shape: &Shape) -> i32 {
    match shape.frame.lowest_escape {
        None => i32::MAX,
        Some(lowest) if is_by_llvm(shape) => lowest.min(shape.frame.lowest_in_fp.unwrap_or(0)).min(0),
        Some(_) => i32::MIN,
    }
}

/// GCC leaves `at` to the assembler, which never moves it to or from the frame. Nor does LLVM save it.
fn is_by_llvm(shape: &Shape) -> bool {
    let in_frame =
        || shape.steps().filter(|step| matches!(step.note, Note::Frame(_))).map(|step| step.instruction);
    in_frame().any(|it| matches!(it, Instruction::Store { datum: Datum::Int(_, AT), .. }))
        && in_frame().any(|it| matches!(it, Instruction::Load { datum: Datum::Int(_, AT), .. }))
        && !shape.saves_at
}

impl FrameLayout {
    pub fn new(plan: &Plan, shape: &Shape, mode: Mode, builder: &mut Builder) -> FrameLayout {
        // Something other than its own compiled code reads this frame, or jumps back into it.
        let is_shared = mode.faithful || mode.resumes || mode.captures || shape.leaves() || shape.is_open();
        let mut layout =
            FrameLayout { really_saved: plan.globals - restored(shape), ..FrameLayout::default() };
        if mode.faithful || mode.captures {
            layout.really_saved = PRESERVED;
        } else if mode.unwindable {
            layout.really_saved |= Variables::of(&[RA, FP]);
        } else if is_shared && !mode.resumes || mode.ends_walk {
            layout.really_saved.insert(RA);
        }

        for step in shape.steps() {
            if let (Instruction::Store { datum: Datum::Int(_, register), .. }, Note::Save(offset)) =
                (step.instruction, step.note)
                && shape.written.contains(register)
            {
                // Any lower store of the same value is to an uninitialised variable.
                let save = layout.saves.entry(register).or_insert(Save { offset, copy: None });
                save.offset = save.offset.max(offset);
            }
        }
        if !is_shared {
            layout.saves.values_mut().for_each(|save| save.copy = builder.new_variable(Type::I32));
            layout.promote(shape, builder);
        }
        layout
    }

    /// Whether a store is a register's save, rather than a store to a variable.
    pub fn is_save(&self, datum: Datum, note: Note) -> bool {
        match (datum, note) {
            (Datum::Int(_, register), Note::Save(offset)) => {
                self.saves.get(&register).is_some_and(|save| save.offset == offset)
            }
            _ => matches!(note, Note::Save(_)),
        }
    }

    /// The variable that holds what a load would give, if it loads a saved register.
    pub fn saved_copy(&self, note: Note) -> Option<Variable> {
        let Note::Reload(offset, register) = note else { return None };
        self.saves.get(&register).filter(|save| save.offset == offset)?.copy
    }

    fn usages(&self, shape: &Shape) -> BTreeMap<i32, Usage> {
        let mut usages = BTreeMap::<i32, Usage>::new();
        for step in shape.steps() {
            let (Instruction::Load { datum, .. } | Instruction::Store { datum, .. }) = step.instruction
            else {
                continue;
            };
            let Some(offset) = step.note.frame_offset() else { continue };
            if self.is_save(datum, step.note) || self.saved_copy(step.note).is_some() {
                continue;
            }
            let bytes = if let Datum::Part { .. } = datum { 1 } else { datum.access().bytes() as i32 };
            for word in (offset & !3..=offset.saturating_add(bytes - 1)).step_by(4) {
                let usage = usages.entry(word).or_default();
                usage.count += 1;
                usage.as_double |= bytes == 8;
                usage.irregular |= bytes < 4 || offset % bytes != 0;
            }
        }
        usages
    }

    fn promote(&mut self, shape: &Shape, builder: &mut Builder) {
        let (usages, frame) = (self.usages(shape), &shape.frame);
        let syscalls = shape.syscalls().next().is_some();
        let calls = syscalls || shape.calls().any(|(_, is_tail)| !is_tail);
        let tail_calls = shape.calls().any(|(_, is_tail)| is_tail);
        let private_below = private_below(shape);
        let is_private = |word: i32| word < private_below || frame.gp_slots.contains(&word);
        let is_eligible =
            |word: i32| is_private(word) && usages.get(&word).is_some_and(|usage| !usage.irregular);
        let may_be_argument = |word: i32| match word {
            0.. => tail_calls || syscalls,
            _ => {
                calls
                    && frame.lowest_spill.is_none_or(|spill| word < spill)
                    && !frame.gp_slots.contains(&word)
            }
        };
        let mut candidates: Vec<_> =
            usages.iter().filter(|(word, usage)| !usage.as_double || *word % 8 == 0).collect();
        candidates.sort_by_key(|(_, usage)| std::cmp::Reverse(usage.count));
        for (&first, usage) in candidates {
            let words = (first..=first.saturating_add(if usage.as_double { 4 } else { 0 })).step_by(4);
            if !words.clone().all(is_eligible) || builder.function.variables.len() + 3 > Variable::COUNT {
                continue;
            }
            for word in words {
                let written_through = may_be_argument(word);
                self.words.extend(
                    builder
                        .new_variable(Type::I32)
                        .map(|variable| (word, Slot { variable, written_through })),
                );
            }
            if usage.as_double {
                self.doubles.extend(builder.new_variable(Type::F64).map(|variable| (first, variable)));
            }
        }
    }
}
