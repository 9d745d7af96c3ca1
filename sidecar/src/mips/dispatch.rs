//! Makes up the functions that turn an address into a call. They are IR like any other, so liveness
//! finds what an indirect call must pass.

use super::plan::Plan;
use super::registers::*;
use crate::ir::{Block, Builder, Comparison, Function, FunctionId, Op, Routine, Type, Variables};
use crate::load::Address;
use std::collections::BTreeSet;

/// Each takes its target in `t9`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Dispatcher {
    /// An indirect call.
    Call,
    /// A call from the runtime, with the arguments in the register file. Returns whether it was made.
    Enter,
    /// An indirect tail call.
    Tail,
    /// An indirect call whose target is not the guessed one. If the compiler knew the target, this never
    /// happens, so it must not seem to change registers that the compiler relies on.
    Unexpected,
}

/// What code that was not translated may expect of a call.
const UNTRANSLATED_INPUTS: Variables =
    INT_ARGUMENTS.plus(Variables::of(&[SP, GP, T9, RA, double(12), double(14)]));

/// A method gets at most this many targets, which keeps it small enough to need no splitting.
const CALLS_PER_METHOD: usize = 160;
/// C2 tests the cases that it has not yet seen taken one after another, so a switch must be short.
const CALLS_PER_SWITCH: usize = 8;
const ENTRIES_PER_METHOD: usize = 48;

struct Tree<'a> {
    plan: &'a Plan<'a>,
    functions: &'a mut Vec<Function>,
    which: Dispatcher,
    /// The registers that an indirect call passes on.
    convention: Variables,
}

pub fn append(plan: &Plan, functions: &mut Vec<Function>) {
    let mut convention = ARGUMENTS | Variables::of(&[T7, T9, RA]) | plan.globals;
    if plan.is_faithful() || plan.captures_indirectly() {
        convention |= CALLEE_SAVED;
    }
    if plan.unwinds {
        convention.insert(FP);
    }
    // The interpreter resumes faithful frames, and should not have to run all that they call.
    let resumable = plan
        .shapes
        .iter()
        .zip(&plan.modes)
        .filter(|(shape, mode)| mode.faithful || mode.captures || shape.is_open());
    let entered: BTreeSet<Address> =
        resumable.flat_map(|(shape, _)| shape.direct_callees()).chain(plan.address_taken.clone()).collect();

    functions.resize(functions.len() + 4, Function::default());
    for (which, targets) in [(Dispatcher::Call, &plan.address_taken), (Dispatcher::Enter, &entered)] {
        let targets: Vec<_> =
            targets.iter().filter_map(|&entry| Some((entry, plan.function(entry)?))).collect();
        let mut root = Tree { plan, functions, which, convention }.node(&targets);
        root.exports = if which == Dispatcher::Enter { Variables::of(&[V0]) } else { Variables::NONE };
        functions[plan.dispatcher(which).0 as usize] = root;
    }
    functions[plan.dispatcher(Dispatcher::Tail).0 as usize] = trampoline(plan, convention);

    let mut builder = start(plan, "$unexpected".into());
    builder.function.preserves = REGISTERS - RESULTS - WIDE_RESULTS - plan.globals;
    builder.call(plan.dispatcher(Dispatcher::Call));
    builder.return_to_caller();
    functions[plan.dispatcher(Dispatcher::Unexpected).0 as usize] = builder.function;
}

fn start(plan: &Plan, name: String) -> Builder {
    let mut builder = Builder::new(name, Address(0), types());
    builder.function.preserves = PRESERVED - plan.globals;
    builder.function.guesses = true;
    builder
}

impl Tree<'_> {
    fn node(&mut self, targets: &[(Address, FunctionId)]) -> Function {
        let (name, width) = if self.which == Dispatcher::Call {
            ("$call", CALLS_PER_METHOD)
        } else {
            ("$enter", ENTRIES_PER_METHOD)
        };
        let mut builder = start(self.plan, name.into());
        if targets.len() <= width {
            self.leaf(&mut builder, targets);
        } else {
            let share = std::iter::successors(Some(width), |share| Some(share * 8))
                .find(|share| share * 8 >= targets.len());
            let share = targets.len().div_ceil(targets.len().div_ceil(share.unwrap_or(width)));
            self.choose(&mut builder, &targets.chunks(share).collect::<Vec<_>>());
        }
        builder.function
    }

    /// A binary search among the parts, each of which gets a function of its own.
    fn choose(&mut self, builder: &mut Builder, parts: &[&[(Address, FunctionId)]]) {
        if let [part] = parts {
            let child = self.node(part);
            self.functions.push(child);
            builder.call(FunctionId(self.functions.len() as u32 - 1));
            return builder.return_to_caller();
        }
        let (lower, upper) = parts.split_at(parts.len() / 2);
        let (target, above) = (builder.get(T9), builder.new_block());
        let is_lower = builder.compare_int(Comparison::LESS, target, upper[0][0].0.0);
        builder.continue_if(is_lower, above);
        self.choose(builder, lower);
        builder.start(above);
        self.choose(builder, upper);
    }

    fn leaf(&mut self, builder: &mut Builder, targets: &[(Address, FunctionId)]) {
        if self.which == Dispatcher::Call {
            builder.function.dispatches = true;
            // A trampoline sets the static chain itself, so few indirect calls pass one.
            builder.function.unlikely_inputs = Variables::of(&[T7]);
            builder.forget(REGISTERS - self.convention);
            builder.set_int(GP, self.plan.image.gp.unwrap_or_default().0);
        }
        let blocks: Vec<_> = targets.iter().map(|_| builder.new_block()).collect();
        let cases: Vec<_> =
            targets.iter().zip(&blocks).map(|(target, &block)| (target.0.0 as i32, block)).collect();
        let missing = builder.new_block();
        search(builder, &cases, missing);
        builder.start(missing);
        if self.which == Dispatcher::Call {
            self.call_untranslated(builder);
        } else {
            builder.set_int(V0, 0);
        }
        builder.return_to_caller();

        for (&(_, function), block) in targets.iter().zip(blocks) {
            builder.start(block);
            if self.which == Dispatcher::Enter {
                builder.restore(REGISTERS);
                builder.call(function);
                builder.publish_results((RESULTS | WIDE_RESULTS | self.plan.globals) - SINGLES);
                builder.set_int(V0, 1);
            } else {
                builder.call(function);
            }
            builder.return_to_caller();
        }
    }

    fn call_untranslated(&self, builder: &mut Builder) {
        if !self.plan.unwinds && !self.plan.is_faithful() {
            builder.set_int(RA, 0);
        }
        // A stub for lazy binding expects the global pointer of its library.
        for library in self.plan.image.libraries.iter().filter(|library| library.is_late) {
            let (target, other) = (builder.get(T9), builder.get(GP));
            let is_above = builder.compare_int(Comparison::LESS.negated(), target, library.span.start.0);
            let own = builder.int(library.gp.unwrap_or_default().0);
            let gp = builder.select(is_above, own, other);
            builder.set(GP, gp);
        }
        builder.publish(UNTRANSLATED_INPUTS | ((self.convention & PRESERVED) - SINGLES));
        let target = builder.get(T9);
        builder.runtime(Routine::CallUntranslated, &[target]);
        builder.forget(REGISTERS - PRESERVED);
        builder.restore(RESULTS | WIDE_RESULTS | self.plan.globals);
    }
}

fn search(builder: &mut Builder, cases: &[(i32, Block)], missing: Block) {
    let target = builder.get(T9);
    if cases.len() <= CALLS_PER_SWITCH {
        builder.switch(target, cases.iter().copied());
        return builder.jump(missing);
    }
    let ((lower, upper), above) = (cases.split_at(cases.len() / 2), builder.new_block());
    let is_lower = builder.compare_int(Comparison::LESS, target, upper[0].0 as u32);
    builder.continue_if(is_lower, above);
    search(builder, lower, missing);
    builder.start(above);
    search(builder, upper, missing);
}

/// A chain of tail calls keeps one stack pointer. The first call in it stays here in a loop, and
/// each later one hands its target to that loop and returns.
fn trampoline(plan: &Plan, convention: Variables) -> Function {
    let mut builder = start(plan, "$tail".into());
    let arguments = convention - PRESERVED - SINGLES;
    let [first, again, done] = [(); 3].map(|()| builder.new_block());
    let (sp, active) = (builder.get(SP), builder.runtime(Routine::TailSp, &[]));
    builder.set(ENTRY_SP, active);
    let is_nested = builder.compare(Comparison::EQUAL, sp, active);
    builder.continue_if(is_nested, first);
    builder.publish(arguments);
    let target = builder.get(T9);
    builder.runtime(Routine::SetTailTarget, &[target]);
    builder.forget(RESULTS);
    builder.return_to_caller();

    builder.start(first);
    let sp = builder.get(SP);
    builder.runtime(Routine::SetTailSp, &[sp]);
    builder.jump(again);

    builder.start(again);
    builder.call(plan.dispatcher(Dispatcher::Call));
    let next = builder.runtime(Routine::TailTarget, &[]);
    builder.continue_if(next, done);
    let none = builder.int(0);
    builder.runtime(Routine::SetTailTarget, &[none]);
    builder.restore(convention - PRESERVED);
    let sp = builder.get(SP);
    builder.node(Op::Poll, Type::Void, &[sp]);
    builder.jump(again);

    builder.start(done);
    let outer = builder.get(ENTRY_SP);
    builder.runtime(Routine::SetTailSp, &[outer]);
    builder.return_to_caller();
    builder.function
}
