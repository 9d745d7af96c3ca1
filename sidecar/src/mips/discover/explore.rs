//! Follows one function's control flow until what is known at each block settles.

use super::evaluate::{CALL_TARGETS, Evaluator};
use super::knowledge::Knowledge;
use super::shape::*;
use super::state::{Known, State};
use super::tables;
use crate::ir::{Access, Comparison, Variable, Variables};
use crate::load::Address;
use crate::mips::instruction::{Alu, Control, Datum, Instruction, Operand, Target, Test};
use crate::mips::registers::{FP, RA, SP, T9, ZERO};
use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

/// Longer runs are cut, so that any block fits in a method.
const LONGEST_RUN: usize = 48;
/// What passing a state on is worth, in instructions looked at.
const LOOKS_PER_JOIN: usize = 4;
/// A block with one way in takes each new state whole. After this many it joins them, so all settles.
const MOST_REPLACEMENTS: u32 = 32;

struct Leader {
    state: Box<State>,
    /// The instruction that leads here, while there is only one.
    source: Option<Address>,
    arrivals: u32,
    /// Where the last walk from here stopped.
    end: Address,
}

/// What an earlier attempt at the function taught.
#[derive(Default, Clone, PartialEq)]
struct Lessons {
    tables: BTreeSet<Address>,
    /// The addresses after calls that cannot return, since the code there expects no frame.
    dead_returns: BTreeSet<Address>,
    /// Labels whose addresses the code computes.
    labels: BTreeSet<Address>,
}

pub(super) struct Explorer<'a> {
    knowledge: &'a Knowledge<'a>,
    evaluator: Evaluator<'a>,
    extent: Range<Address>,
    leaders: BTreeMap<Address, Leader>,
    pending: BTreeSet<Address>,
    lessons: Lessons,
    /// The states have settled, and `pending` takes the blocks that the walk really reaches.
    settled: bool,
    /// Nothing else can write to a frame that does not escape.
    trusts_slots: bool,
}

/// Returns `None` if `doubtful` and the code does not act like a function, if only the interpreter can
/// run it, or if no looks are left.
pub fn explore(knowledge: &Knowledge, entry: Address, doubtful: bool) -> Option<Shape> {
    let mut lessons = Lessons::default();
    loop {
        let mut explorer = Explorer {
            knowledge,
            evaluator: Evaluator::new(knowledge.image, entry),
            extent: knowledge.extent(entry),
            leaders: BTreeMap::new(),
            pending: BTreeSet::new(),
            lessons: lessons.clone(),
            settled: false,
            trusts_slots: false,
        };
        explorer.arrive(entry, &State::at_entry(), Address(0));
        // Sweeping forward, rather than going back at once, lets many changes travel together.
        let mut start = entry;
        while let Some(&next) = explorer.pending.range(start..).next().or(explorer.pending.first()) {
            explorer.pending.remove(&next);
            let run = explorer.walk(next);
            start = next.offset(4);
            if !knowledge.spend(run.steps.len() + LOOKS_PER_JOIN)
                || doubtful && explorer.evaluator.implausible
            {
                return None;
            }
        }
        let mut shape = explorer.record();
        if !shape.frame.escapes() && shape.calls().any(|call| matches!(call.0, Callee::Indirect(Some(_)))) {
            explorer.trusts_slots = true;
            shape = explorer.record();
        }
        let tables_overlap = (shape.tables.iter()).any(|words| {
            explorer
                .lessons
                .tables
                .range(words.start.offset(4)..)
                .next()
                .is_some_and(|next| *next < words.end)
        });
        if shape.is_open() {
            for &case in &explorer.evaluator.loose_cases {
                let table = tables::read(knowledge.image, case, &explorer.extent, &lessons.tables);
                explorer.lessons.labels.extend(table.cases.iter().map(|case| case.1));
            }
            explorer
                .lessons
                .labels
                .extend(shape.pointers.iter().filter(|&label| explorer.extent.contains(label)));
        }
        if !tables_overlap {
            explorer.lessons.tables.clone_from(&lessons.tables);
        }
        if explorer.lessons == lessons {
            return Some(shape).filter(|shape| !(doubtful && shape.leaves() || shape.resolves_lazily()));
        }
        lessons = explorer.lessons;
    }
}

impl Explorer<'_> {
    fn record(&mut self) -> Shape {
        let entry = self.extent.start;
        (self.evaluator.shape, self.settled) = (Shape { entry, ..Shape::default() }, true);
        self.evaluator.uses_lost = Variables::NONE;
        self.evaluator.loose_cases.clear();
        let mut runs = BTreeMap::new();
        self.pending.insert(entry);
        while let Some(start) = self.pending.pop_first() {
            runs.entry(start).or_insert_with(|| self.walk(start));
        }
        for (register, value) in std::mem::take(&mut self.evaluator.lost) {
            if self.evaluator.uses_lost.contains(register) {
                self.evaluator.take_address(value);
            }
        }
        let mut shape = std::mem::take(&mut self.evaluator.shape);
        shape.runs = runs.into_values().collect();
        shape
    }

    fn arrive(&mut self, target: Address, state: &State, source: Address) {
        if target == self.extent.start && state.get(T9) == Known::Constant(target.0) {
            // A tail call back to the entry passes what any call does.
            let mut state = state.clone();
            state.set(T9, Known::Entry(T9));
            return self.arrive(target, &state, source);
        }
        if self.settled {
            return self.confirm(target, state);
        }
        let Some(leader) = self.leaders.get_mut(&target) else {
            // A run that passed over this address must now stop at it.
            let over = self.leaders.range(..target).rev().take(2).filter(|(_, leader)| leader.end > target);
            self.pending.extend(over.map(|(start, _)| *start).chain([target]));
            self.leaders.insert(
                target,
                Leader { state: Box::new(state.clone()), source: Some(source), arrivals: 1, end: target },
            );
            return;
        };
        if matches!((leader.state.get(SP), state.get(SP)), (Known::Stack(a), Known::Stack(b)) if (a == 0) != (b == 0))
        {
            self.lessons.dead_returns.insert(target);
        }
        leader.arrivals += 1;
        let changed = if leader.source == Some(source) && leader.arrivals < MOST_REPLACEMENTS {
            std::mem::replace(&mut *leader.state, state.clone()) != *state
        } else {
            leader.source = None;
            leader.state.join(state)
        };
        if changed {
            self.pending.insert(target);
        }
    }

    /// Notes the addresses that a join loses track of.
    fn confirm(&mut self, target: Address, state: &State) {
        let leader = self.leaders.entry(target).or_insert_with(|| Leader {
            state: Box::new(state.clone()),
            source: None,
            arrivals: 1,
            end: target,
        });
        let lost = |register| leader.state.get(register) != state.get(register);
        let is_address =
            |&register: &Variable| matches!(state.get(register), Known::Constant(_) | Known::Guess(_));
        let addresses = CALL_TARGETS.iter().filter(is_address).filter(|&register| lost(register));
        self.evaluator.lost.extend(addresses.map(|register| (register, state.get(register))));
        let loses_frame =
            |&register: &Variable| lost(register) && matches!(state.get(register), Known::Stack(_));
        if [SP, FP].iter().any(loses_frame) {
            self.evaluator.shape.frame.escape(i32::MIN);
        }
        self.pending.insert(target);
    }

    fn walk(&mut self, start: Address) -> Run {
        let mut state = State::clone(&self.leaders[&start].state);
        let next_leader = self.leaders.range(start.offset(1)..).next().map(|leader| *leader.0);
        let (mut at, mut steps) = (start, Vec::new());
        let end = loop {
            if at == start && state.get(SP) == Known::Stack(0) && self.is_other_function(start) {
                self.evaluator.shape.written_at_exit |= state.written;
                break End::TailCall(start);
            }
            if Some(at) == next_leader || steps.len() == LONGEST_RUN {
                self.arrive(at, &state, at.offset(-4));
                break End::FallInto(at);
            }
            match self.knowledge.fetch(at) {
                Instruction::Control(control) => {
                    self.covers(start, at);
                    break self.control(state, at, control, &mut steps);
                }
                Instruction::Store { datum: Datum::Int(Access::I32, RA), base: SP, .. }
                    if state.get(RA) == Known::StaleLink =>
                {
                    break End::Unreachable(at);
                }
                Instruction::Illegal => break End::Unreachable(at),
                instruction => {
                    let note = self.evaluator.step(&mut state, at, instruction);
                    steps.push(Step { at, instruction, note });
                    if matches!(instruction, Instruction::Trap { test: Test::Always, .. })
                        || note == Note::Syscall(SyscallKind::Plain(EXIT))
                    {
                        break End::Unreachable(at);
                    }
                }
            }
            at = at.offset(4);
        };
        self.covers(start, at);
        Run { start, steps, end }
    }

    fn covers(&mut self, start: Address, last: Address) {
        self.leaders.entry(start).and_modify(|leader| leader.end = last.offset(4));
    }

    fn is_other_function(&self, address: Address) -> bool {
        (self.knowledge.entries.contains(&address) || !self.knowledge.is_translatable(address))
            && !self.knowledge.is_merged(self.extent.start, address)
    }

    fn control(&mut self, mut state: State, at: Address, control: Control, steps: &mut Vec<Step>) -> End {
        let (slot, next) = (at.offset(4), at.offset(8));
        let instruction = self.knowledge.fetch(slot);
        if matches!(instruction, Instruction::Control(_) | Instruction::Illegal) && !control.likely {
            return End::Unreachable(slot);
        }
        self.evaluator.step(&mut state, at, Instruction::Control(control));
        let target = match control.target {
            Target::Fixed(address) => Known::Constant(address.0),
            Target::Register(register) => state.get(register),
        };
        if let (Known::Mixed, Target::Register(register)) = (target, control.target) {
            self.evaluator.uses_lost.insert(register);
        }
        if let Some(link) = control.link {
            state.set(link, Known::Constant(next.0));
            self.evaluator.shape.written.insert(link);
        }
        let mut not_taken = (control.test != Test::Always).then(|| state.clone());
        if let Some((register, limit, when_taken)) = bound(steps, control.test) {
            not_taken.as_mut().filter(|_| !when_taken).unwrap_or(&mut state).set(register, limit);
        }
        steps.push(Step { at: slot, instruction, note: self.evaluator.step(&mut state, slot, instruction) });
        if let Some(state) = &mut not_taken {
            if !control.likely {
                self.evaluator.step(state, slot, instruction);
            }
            self.arrive(next, state, slot);
        }

        let taken = match (control.target, control.link) {
            // `bltzal zero` only reads the program counter.
            _ if control.test == Test::Ints(Comparison::LESS, ZERO, Operand::Register(ZERO)) => {
                Transfer::Unreachable
            }
            (Target::Fixed(address), Some(_)) if self.reads_own_address(next, address, control.test) => {
                Transfer::Goto(address)
            }
            (_, Some(RA)) => self.call(&mut state, at, target),
            (Target::Fixed(address), _) => Transfer::Goto(address),
            (Target::Register(register), _) => self.jump(&state, at, register, target),
        };
        match &taken {
            Transfer::Goto(label) => self.arrive(*label, &state, at),
            Transfer::Return | Transfer::TailCall(_) => self.evaluator.shape.written_at_exit |= state.written,
            _ => taken.labels().into_iter().for_each(|label| self.arrive(label, &state, at)),
        }
        End::Control { at, control, taken }
    }

    /// Whether a branch that links is only a local branch: conditional, or made to read the program counter.
    fn reads_own_address(&self, next: Address, target: Address, test: Test) -> bool {
        let code = (0..4).map(|index| self.knowledge.fetch(target.offset(4 * index)));
        let mut straight = code.take_while(|instruction| !matches!(instruction, Instruction::Control(_)));
        (next..next.offset(64)).contains(&target)
            && !self.knowledge.entries.contains(&target)
            && (test != Test::Always
                || straight.any(|instruction| {
                    instruction.reads(RA) && !matches!(instruction, Instruction::Store { .. })
                }))
    }

    fn callee(&self, target: Known) -> Callee {
        match target {
            Known::Constant(address) => Callee::Direct(Address(address)),
            Known::Guess(address) if self.trusts_slots => Callee::Direct(Address(address)),
            _ => Callee::Indirect(
                target.constant().map(Address).filter(|&guess| self.knowledge.image.is_code(guess)),
            ),
        }
    }

    fn call(&mut self, state: &mut State, at: Address, target: Known) -> Transfer {
        let (callee, next) = (self.callee(target), at.offset(8));
        state.return_from_call();
        // A weak function that nothing defines is at address zero.
        let ends = |address| address == Address(0) || self.knowledge.never_return.contains(&address);
        let returns = !matches!(callee, Callee::Direct(address) if ends(address))
            && !self.knowledge.entries.contains(&next)
            && !self.lessons.dead_returns.contains(&next);
        if returns {
            self.arrive(next, state, at);
        }
        let pad = self.knowledge.landing_pad(next);
        if let Some(pad) = pad {
            self.arrive(pad, state, at);
        }
        Transfer::Call { callee, returns, pad }
    }

    /// Tells apart the many things that `jr` does.
    fn jump(&mut self, state: &State, at: Address, register: Variable, target: Known) -> Transfer {
        let has_frame_pointer = matches!(state.get(FP), Known::Stack(_));
        let is_return = register == RA || target == Known::Entry(RA);
        let may_be_tail_call = register == T9 && state.get(SP) == Known::Stack(0);
        if let Known::Case(case) = target {
            let table =
                tables::read(self.knowledge.image, case, &self.extent_around(at), &self.lessons.tables);
            // In a tail call, a table of functions is more likely than one of labels.
            if !table.cases.is_empty() && (!may_be_tail_call || table.exact && case.addend != 0) {
                self.lessons.tables.insert(case.table);
                self.evaluator.shape.tables.push(table.words);
                // The guessed table may have been swapped for another array of labels.
                let is_elsewhere = |label: &Address| table.cases.iter().all(|case| case.1 != *label);
                if !case.certain && case.addend == 0 && self.labels(at).iter().any(is_elsewhere) {
                    let likely = if table.constant && case.latest { table.cases } else { Vec::new() };
                    return Transfer::Computed { labels: self.labels(at), open: !table.constant, likely };
                }
                return match table.constant {
                    true if case.latest => Transfer::Switch {
                        cases: table.cases,
                        may_overrun: !table.exact && case.count > 0xff,
                    },
                    true => Transfer::Computed {
                        labels: sorted(table.cases.iter().map(|case| case.1)),
                        open: false,
                        likely: Vec::new(),
                    },
                    false => self.anywhere(at),
                };
            }
        }
        match (state.get(SP), target) {
            (Known::Stack(_), Known::StaleLink) => Transfer::Unreachable,
            (Known::Stack(_), Known::Constant(label))
                if self.is_own_label(Address(label), may_be_tail_call) =>
            {
                Transfer::Goto(Address(label))
            }
            (Known::Stack(0), _) if is_return && !matches!(target, Known::Case(_)) => Transfer::Return,
            (Known::Stack(0), _) if may_be_tail_call => Transfer::TailCall(self.callee(target)),
            (Known::Stack(_), Known::Entry(RA)) => Transfer::Return,
            (Known::Stack(_), _) => self.anywhere(at),
            _ if has_frame_pointer => self.anywhere(at),
            (sp, _) => Transfer::Leave { may_return: sp != Known::Loaded && is_return },
        }
    }

    fn anywhere(&self, at: Address) -> Transfer {
        Transfer::Computed { labels: self.labels(at), open: true, likely: Vec::new() }
    }

    fn is_own_label(&self, label: Address, may_be_tail_call: bool) -> bool {
        self.knowledge.is_translatable(label)
            && (!may_be_tail_call || self.knowledge.is_merged(self.extent.start, label))
    }

    /// Code that this function shares with another has its labels in that one.
    fn extent_around(&self, at: Address) -> Range<Address> {
        let owner = self.knowledge.entries.range(..=at).next_back().filter(|_| !self.extent.contains(&at));
        owner.map_or(self.extent.clone(), |&entry| self.knowledge.extent(entry))
    }

    /// Every place in the function around `at` that data or its own code points to.
    fn labels(&self, at: Address) -> Vec<Address> {
        let Range { start, end } = self.extent_around(at);
        let inside = start.offset(4)..end.max(start.offset(4));
        let in_data = self.knowledge.data_pointers.range(inside).map(|pointer| *pointer.0);
        sorted(in_data.chain(self.lessons.labels.iter().copied()))
    }
}

fn sorted(labels: impl Iterator<Item = Address>) -> Vec<Address> {
    labels.collect::<BTreeSet<_>>().into_iter().collect()
}

/// For a branch on a range check: the register checked, its range, and on which edge that holds.
fn bound(steps: &[Step], test: Test) -> Option<(Variable, Known, bool)> {
    let Test::Ints(comparison @ (Comparison::EQUAL | Comparison::NOT_EQUAL), flag, Operand::Register(ZERO)) =
        test
    else {
        return None;
    };
    let check = steps.iter().rposition(|step| step.instruction.written().contains(flag))?;
    let Instruction::Alu {
        op: Alu::Set(Comparison::BELOW),
        left,
        right: Operand::Immediate(limit @ 2..0x8000),
        ..
    } = steps[check].instruction
    else {
        return None;
    };
    let unchanged = steps[check..].iter().all(|step| !step.instruction.written().contains(left));
    unchanged.then_some((left, Known::AtMost(limit - 1), comparison == Comparison::NOT_EQUAL))
}
