//! Branches, calls, system calls and non-local jumps.

use super::{Cases, Lifter};
use crate::ir::{Binary, Catch, Comparison, Exit, Flow, Op, Routine, Type, Variables};
use crate::load::Address;
use crate::mips::discover::shape::{Callee, End, Note, Run, Step, SyscallKind, Transfer};
use crate::mips::dispatch::Dispatcher;
use crate::mips::instruction::{Control, Instruction, Target, Test};
use crate::mips::plan::switches_context;
use crate::mips::registers::*;

const PIPE: u32 = 4042;
/// Results from this up to -1 are error numbers.
const LOWEST_ERROR: i32 = -4095;

impl Lifter<'_> {
    /// Fills the entry block.
    pub(super) fn enter(&mut self) {
        self.builder.forget(Variables::ALL - REGISTERS);
        if self.mode.resumes {
            // Callers keep their own copies, so `setjmp` has no need of the real values.
            self.builder.forget(CALLEE_SAVED - self.frame.really_saved - self.plan.globals);
        }
        if self.mode.ends_walk {
            self.builder.set_int(RA, 0);
        }
        let copies = self.frame.saves.iter().filter_map(|(&register, save)| Some((save.copy?, register)));
        for (copy, register) in copies.chain([(ENTRY_SP, SP), (RETURN_ADDRESS, RA)]) {
            let value = self.builder.get(register);
            self.builder.set(copy, value);
        }
        self.load_promoted_arguments();
        let sites = if self.mode.resumes { self.plan.capture_sites(self.shape) } else { Vec::new() };
        let (Some(&low), Some(&high)) = (sites.first(), sites.last()) else {
            return self.builder.jump(self.block(self.shape.entry));
        };
        let (catcher, sp) = (self.builder.new_block(), self.builder.get(ENTRY_SP));
        let catch = Exit::Catch(Catch { low, high, whole_function: true });
        self.builder.end(catch, Some(sp), &[self.block(self.shape.entry), catcher]);
        self.builder.start(catcher);
        self.builder.forget(Variables::ALL - Variables::of(&[ENTRY_SP, RETURN_ADDRESS]));
        self.builder.restore(PRESERVED | Variables::of(&[V0, V1]));
        let pc = self.builder.runtime(Routine::Pc, &[]);
        self.builder
            .switch(pc, sites.iter().map(|&site| (site.0 as i32, self.block(site))).collect::<Vec<_>>());
        self.illegal(self.shape.entry);
    }

    pub(super) fn illegal(&mut self, at: Address) {
        let at = self.builder.int(at.0);
        self.builder.throw(Routine::Illegal, &[at]);
    }

    pub(super) fn run(&mut self, run: &Run) {
        self.builder.at = run.start;
        match run.end {
            End::Control { at, control, ref taken } => self.control(&run.steps, at, control, taken),
            End::TailCall(callee) => self.transfer(&Transfer::TailCall(Callee::Direct(callee)), run.start),
            End::FallInto(next) => {
                self.steps(&run.steps);
                self.builder.jump(self.block(next));
            }
            End::Unreachable(at) => {
                self.steps(&run.steps);
                self.illegal(at);
            }
        }
    }

    fn control(&mut self, steps: &[Step], at: Address, control: Control, taken: &Transfer) {
        let (body, delay) = steps.split_at(steps.len() - 1);
        // Lifting the delay slot with the rest lets it pair up with them.
        let together = !control.likely && !is_entangled(control, &delay[0]);
        self.steps(if together { steps } else { body });
        self.builder.at = at;
        let condition = (control.test != Test::Always).then(|| self.test(control.test));
        if let Target::Register(register) = control.target {
            let target = self.get(if let Transfer::Switch { .. } = taken { CASE_INDEX } else { register });
            self.builder.set(JUMP_TARGET, target);
        }
        if let Some(link) = control.link {
            self.builder.set_int(link, at.offset(8).0);
        }
        if !together && !control.likely {
            self.steps(delay);
        }
        if let Some(condition) = condition {
            let next = self.block(at.offset(8));
            if let (Transfer::Goto(label), false) = (taken, control.likely) {
                return self.builder.branch(condition, self.block(*label), next);
            }
            self.builder.continue_if(condition, next);
        }
        if control.likely {
            self.steps(delay);
        }
        self.builder.at = at;
        // A delay slot that reads a table has replaced the index.
        if let (Transfer::Computed { likely, .. }, false) = (taken, matches!(delay[0].note, Note::Table(_))) {
            self.try_table(likely, at);
        }
        self.transfer(taken, at);
    }

    fn transfer(&mut self, transfer: &Transfer, at: Address) {
        if matches!(transfer, Transfer::Switch { may_overrun: true, .. } | Transfer::Computed { .. }) {
            // A false label reads junk, which must not pass for the rare result of every indirect call.
            self.doubt(WIDE_RESULTS & self.shape.written);
        }
        match *transfer {
            Transfer::Goto(label) => self.builder.jump(self.block(label)),
            Transfer::Return => self.builder.return_to_caller(),
            Transfer::Unreachable => self.illegal(at),
            Transfer::Call { callee, returns, pad } => self.call(callee, Dispatcher::Call, |lifter| {
                if let Some(pad) = pad {
                    lifter.guard_call(pad);
                    if pad == at.offset(8) && lifter.plan.image.is_part_of_process {
                        // An interpreted unwinder's jump to such a pad looks like a return.
                        lifter.builder.restore(Variables::of(&[A0, A1]));
                    }
                }
                if returns { lifter.builder.jump(lifter.block(at.offset(8))) } else { lifter.illegal(at) }
            }),
            Transfer::TailCall(Callee::Direct(callee))
                if [callee, self.shape.entry].iter().all(|entry| self.plan.trampolined.contains(entry)) =>
            {
                self.builder.set_int(JUMP_TARGET, callee.0);
                self.call(Callee::Indirect(None), Dispatcher::Tail, |lifter| {
                    lifter.builder.return_to_caller()
                });
            }
            Transfer::TailCall(callee) => {
                let dispatcher = if self.mode.trampolines { Dispatcher::Tail } else { Dispatcher::Call };
                self.call(callee, dispatcher, |lifter| lifter.builder.return_to_caller());
            }
            Transfer::Switch { ref cases, .. } => self.switch(cases.clone(), false, at),
            Transfer::Computed { ref labels, open, .. } => {
                // A word from memory is one of the labels, if the function's other such words are.
                let target = self.builder.get(JUMP_TARGET);
                let is_alike = |other: &Transfer| matches!(other, Transfer::Computed { labels: theirs, open: false, .. } if theirs == labels);
                let is_label = matches!(self.builder.function.op(target), Op::Load(..))
                    && self.shape.transfers().any(is_alike);
                self.switch(
                    labels.iter().map(|&label| (label.0 as i32, label)).collect(),
                    open && !is_label,
                    at,
                );
            }
            Transfer::Leave { may_return } => self.leave(may_return),
        }
    }

    /// Switches on the index if the address did come from this table, and otherwise carries on.
    fn try_table(&mut self, cases: &Cases, at: Address) {
        if cases.is_empty() || !cases.iter().zip(0..).all(|(case, index)| case.0 == index) {
            return;
        }
        let (index, otherwise) = (self.builder.get(CASE_INDEX), self.builder.new_block());
        let is_inside = self.builder.compare_int(Comparison::BELOW, index, cases.len() as u32);
        self.builder.continue_if(is_inside, otherwise);
        let index = self.builder.get(CASE_INDEX);
        self.builder.set(JUMP_TARGET, index);
        self.switch(cases.clone(), false, at);
        self.builder.start(otherwise);
    }

    /// Jumps with the same cases share one block, so that the cases have one predecessor each.
    fn switch(&mut self, cases: Cases, open: bool, at: Address) {
        let kind = (cases, open);
        if let Some(&shared) = self.switches.get(&kind) {
            return self.builder.jump(shared);
        }
        let shared = self.builder.new_block();
        self.builder.jump(shared);
        self.builder.start(shared);
        let key = self.builder.get(JUMP_TARGET);
        self.builder
            .switch(key, kind.0.iter().map(|&(key, label)| (key, self.block(label))).collect::<Vec<_>>());
        self.switches.insert(kind, shared);
        if open { self.finish_in_interpreter() } else { self.illegal(at) }
    }

    /// `then` ends the block, once for each way in which the call may be made.
    fn call(&mut self, callee: Callee, mut dispatcher: Dispatcher, then: impl Fn(&mut Self)) {
        match callee {
            Callee::Direct(address) => match self.plan.function(address) {
                Some(function) => {
                    self.builder.call(function);
                    return then(self);
                }
                None => self.builder.set_int(JUMP_TARGET, address.0),
            },
            Callee::Indirect(guess) => {
                if let Some((guess, function)) =
                    guess.and_then(|guess| Some((guess, self.plan.function(guess)?)))
                {
                    let (target, otherwise) = (self.builder.get(JUMP_TARGET), self.builder.new_block());
                    let as_guessed = self.builder.compare_int(Comparison::EQUAL, target, guess.0);
                    self.builder.continue_if(as_guessed, otherwise);
                    self.builder.call(function);
                    then(self);
                    self.builder.start(otherwise);
                    dispatcher = Dispatcher::Unexpected;
                }
            }
        }
        let target = self.builder.get(JUMP_TARGET);
        self.builder.set(T9, target);
        self.builder.call(self.plan.dispatcher(dispatcher));
        if dispatcher == Dispatcher::Unexpected {
            // What follows may read them only because the guessed function leaves them alone.
            self.doubt(WIDE_RESULTS);
        }
        then(self);
    }

    /// From here on they are a call's results only if its callee plainly returns something in them.
    fn doubt(&mut self, registers: Variables) {
        for register in registers.iter() {
            let value = self.builder.get_unlikely(register);
            self.builder.set(register, value);
        }
    }

    /// Lets the call that was just made unwind to `pad`.
    fn guard_call(&mut self, pad: Address) {
        let (next, sp) = (self.builder.new_block(), self.builder.get(ENTRY_SP));
        let catcher = *self.catchers.entry(pad).or_insert_with(|| self.builder.new_block());
        self.builder.end(
            Exit::Catch(Catch { low: pad, high: pad, whole_function: false }),
            Some(sp),
            &[next, catcher],
        );
        self.builder.start(next);
    }

    /// A landing pad gets the exception from the unwinder, and all else from the frame's own locals.
    pub(super) fn catch_exceptions(&mut self) {
        for (pad, catcher) in std::mem::take(&mut self.catchers) {
            self.builder.start(catcher);
            self.builder.at = pad;
            self.builder.forget(REGISTERS - PRESERVED);
            self.builder.restore(Variables::of(&[A0, A1]));
            self.builder.jump(self.block(pad));
        }
    }

    /// The registers that the interpreter, or another frame, may need from this one.
    fn publish_own(&mut self, also: Variables) {
        let saved = if self.mode.faithful { PRESERVED } else { Variables::of(&[SP]) };
        self.builder.publish((self.shape.written | saved | also) - SINGLES - Variables::of(&[ZERO]));
    }

    fn finish_in_interpreter(&mut self) {
        self.publish_own(ARGUMENTS | RESULTS | Variables::of(&[RA, GP]) | self.plan.globals);
        let arguments = [JUMP_TARGET, RETURN_ADDRESS, ENTRY_SP].map(|variable| self.builder.get(variable));
        self.builder.runtime(Routine::FinishUntranslated, &arguments);
        self.builder.restore(RESULTS | (WIDE_RESULTS & self.shape.written) | self.plan.globals);
        self.builder.return_to_caller();
    }

    fn leave(&mut self, may_return: bool) {
        if may_return {
            let (elsewhere, sp, entry_sp) =
                (self.builder.new_block(), self.builder.get(SP), self.builder.get(ENTRY_SP));
            let is_return = self.builder.compare(Comparison::EQUAL, sp, entry_sp);
            self.builder.continue_if(is_return, elsewhere);
            self.builder.return_to_caller();
            self.builder.start(elsewhere);
        }
        self.publish_own(Variables::NONE);
        let target = self.builder.get(JUMP_TARGET);
        let routine = if switches_context(self.shape) { Routine::SwitchContext } else { Routine::Jump };
        self.builder.throw(routine, &[target]);
    }

    pub(super) fn syscall(&mut self, step: &Step) {
        let may_fork = self.mode.faithful && step.note == Note::Syscall(SyscallKind::Unknown);
        let result =
            if may_fork || matches!(step.note, Note::Syscall(SyscallKind::Fork(_) | SyscallKind::Spawn(_))) {
                self.publish_own(INT_ARGUMENTS | Variables::of(&[V0, GP]));
                let next = self.builder.int(step.at.offset(4).0);
                self.builder.runtime(Routine::ResumableSyscall, &[next])
            } else {
                let [number, sp] = [V0, SP].map(|register| self.builder.get(register));
                let [a0, a1, a2, a3] = [A0, A1, A2, A3].map(|register| self.builder.get_unlikely(register));
                self.builder.runtime(Routine::Syscall, &[number, a0, a1, a2, a3, sp])
            };
        if let Note::Syscall(SyscallKind::Plain(PIPE) | SyscallKind::Unknown) = step.note {
            let second = self.builder.runtime(Routine::SecondInt, &[]);
            self.builder.set(V1, second);
        }
        let failed = self.builder.compare_int(Comparison::BELOW.negated(), result, LOWEST_ERROR as u32);
        let zero = self.builder.int(0);
        let error = self.builder.binary(Binary::Subtract, zero, result);
        let result = self.builder.select(failed, error, result);
        self.builder.set(V0, result);
        self.builder.set(A3, failed);
    }

    /// Every cycle gets a point where the runtime can interrupt it.
    pub(super) fn add_polls(&mut self) {
        let function = &mut self.builder.function;
        let flow = Flow::new(function);
        for header in flow.order.iter().copied().filter(|&block| flow.is_header(block)) {
            // One poll serves two headers in a row.
            if let [only] = &function.blocks[header].edges[..]
                && flow.is_header(only.target)
                && !flow.is_back_edge(header, only.target)
            {
                continue;
            }
            let at = function.blocks[header]
                .nodes
                .first()
                .map_or(function.address, |&first| function.nodes[first].at);
            let sp = function.add(Op::Get(SP), Type::I32, &[], at);
            let poll = function.add(Op::Poll, Type::Void, &[sp], at);
            function.blocks[header].nodes.splice(..0, [sp, poll]);
        }
    }
}

/// Whether it matters that a branch reads and links before its delay slot runs.
fn is_entangled(control: Control, delay: &Step) -> bool {
    let (written, instruction) = (delay.instruction.written(), delay.instruction);
    let target = if let Target::Register(register) = control.target { Some(register) } else { None };
    Instruction::Control(control).operands().chain(target).any(|register| written.contains(register))
        || matches!(instruction, Instruction::FloatCompare { .. } | Instruction::ToFloatControl { .. })
        || matches!(delay.note, Note::Table(_))
        || control.link.is_some_and(|link| written.contains(link) || instruction.reads(link))
}
