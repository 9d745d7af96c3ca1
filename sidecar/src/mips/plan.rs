//! Decides which functions must give up which optimisations, so that only they pay for non-local
//! control.

use super::discover::Discovery;
use super::discover::shape::{CLONE, Callee, End, FORK, Note, Shape, SyscallKind, Transfer};
use super::dispatch::Dispatcher;
use super::instruction::{Datum, Instruction};
use super::registers::*;
use super::{fenv, graph};
use crate::ir::{FunctionId, Variables};
use crate::load::{Address, Image};
use std::collections::BTreeSet;

#[derive(Clone, Copy, Default)]
pub struct Mode {
    /// Memory and registers hold all that the interpreter needs to resume it after a call.
    pub faithful: bool,
    /// An unwinder may walk through its frame, which needs the real `ra` and `s8`.
    pub unwindable: bool,
    /// It may start an unwinder in a program whose frames cannot be walked, and must end the walk.
    pub ends_walk: bool,
    /// It stores its caller's registers, as `setjmp` does.
    pub captures: bool,
    /// It calls a function that captures, and so must catch jumps back to that call.
    pub resumes: bool,
    /// Every cycle of calls has a function that checks for stack overflow.
    pub checks_stack: bool,
    /// Its arithmetic follows the rounding mode and raises flags.
    pub strict_floats: bool,
    /// Its indirect tail calls may form a cycle, which must not grow the Java stack.
    pub trampolines: bool,
}

pub struct Plan<'a> {
    pub image: &'a Image,
    pub shapes: Vec<Shape>,
    pub modes: Vec<Mode>,
    pub address_taken: BTreeSet<Address>,
    /// Functions in a long cycle of tail calls, which reach each other as if by pointer.
    pub trampolined: BTreeSet<Address>,
    /// Callee-saved registers that hold global variables.
    pub globals: Variables,
    pub unwinds: bool,
    /// Jumps between frames go through the interpreter, since the target's Java frame may be gone.
    pub switches_contexts: bool,
}

impl<'a> Plan<'a> {
    pub fn new(image: &'a Image, discovery: Discovery, unwinds: bool, all_faithful: bool) -> Self {
        let Discovery { shapes, address_taken, trampolined } = discovery;
        let switches_contexts = shapes.iter().any(switches_context);
        let (modes, globals) = Default::default();
        let mut plan =
            Plan { image, shapes, modes, address_taken, trampolined, globals, unwinds, switches_contexts };
        let (calls, tail_calls) = (plan.call_graph(false), plan.call_graph(true));
        let indirect = plan.shapes.len();

        let mut direct_tail_calls = tail_calls.clone();
        direct_tail_calls[indirect].clear();
        let captures = graph::reaching(&direct_tail_calls, |node| plan.holds(node, Shape::stores_context));
        let faithful = plan.faithful_functions(&calls, &captures, all_faithful);
        let starts_walk = |node: usize| plan.holds(node, |shape| starts_walk(shape, &plan.shapes));
        let walked = graph::reaching(&calls, |node| {
            unwinds
                && (starts_walk(node) || plan.holds(node, |shape| shape.leaves() || shape.stores_context()))
        });
        let checks_stack = graph::cycle_breakers(&without_hub(&calls));
        let may_cycle = graph::reachable(&tail_calls, |node| node == indirect);
        let strict_program = image.is_part_of_process
            || plan.shapes.iter().any(|shape| fenv::usage(shape) == fenv::Usage::Program);

        let any_faithful = faithful.contains(&true);
        let mode = |(node, shape): (usize, &Shape)| Mode {
            // An exception may unwind into a frame that the interpreter has resumed.
            faithful: faithful[node] || any_faithful && walked[node],
            unwindable: walked[node],
            ends_walk: !unwinds && starts_walk(node),
            captures: captures[node],
            resumes: false,
            checks_stack: checks_stack[node],
            strict_floats: strict_program || fenv::usage(shape) == fenv::Usage::Function,
            trampolines: may_cycle[node],
        };
        plan.modes = plan.shapes.iter().enumerate().map(mode).collect();
        for index in (0..indirect).filter(|&index| !switches_contexts && !captures[index]) {
            plan.modes[index].resumes = !plan.capture_calls(&plan.shapes[index]).is_empty();
        }
        for (shape, mode) in plan.shapes.iter().zip(&plan.modes) {
            // Between files, calls keep to the ABI.
            if !mode.captures && !shape.leaves() && !image.is_part_of_process {
                plan.globals |= (shape.written_at_exit & CALLEE_SAVED) - restored(shape);
            }
        }
        plan
    }

    /// Those whose frames may be on the stack at a `fork` or a switch of context.
    fn faithful_functions(&self, calls: &[Vec<usize>], captures: &[bool], all: bool) -> Vec<bool> {
        // A C library may hand the number to a wrapper that makes the call.
        let wrappers = |node: usize| {
            let names_fork = self.holds(node, |shape| {
                shape.steps().any(|step| matches!(step.note, Note::Constant(FORK | CLONE)))
            });
            let wraps = |shape: &Shape| shape.syscalls().any(|kind| kind == SyscallKind::Unknown);
            calls[node].iter().copied().filter(move |&callee| names_fork && self.holds(callee, wraps))
        };
        let mut faithful = graph::reaching(calls, |node| {
            all || wrappers(node).next().is_some()
                || self.switches_contexts && (captures[node] || self.holds(node, switches_context))
                || self.holds(node, |shape| shape.syscalls().any(|kind| matches!(kind, SyscallKind::Fork(_))))
        });
        (0..self.shapes.len()).flat_map(wrappers).for_each(|wrapper| faithful[wrapper] = true);
        faithful
    }

    /// False for the node that stands for indirect calls.
    fn holds(&self, node: usize, test: impl Fn(&Shape) -> bool) -> bool {
        self.shapes.get(node).is_some_and(test)
    }

    /// The last node stands for any indirect call.
    fn call_graph(&self, only_tail_calls: bool) -> Vec<Vec<usize>> {
        let indirect = self.shapes.len();
        let callees = |shape: &Shape| {
            let mut callees = Vec::from_iter((shape.is_open() && !only_tail_calls).then_some(indirect));
            for (callee, _) in shape.calls().filter(|&(_, is_tail)| is_tail || !only_tail_calls) {
                callees.push(if let Callee::Direct(to) = callee {
                    self.index(to).unwrap_or(indirect)
                } else {
                    indirect
                });
            }
            callees.sort_unstable();
            callees.dedup();
            callees
        };
        let targets = self.address_taken.iter().filter_map(|&target| self.index(target)).collect();
        self.shapes.iter().map(callees).chain([targets]).collect()
    }

    pub fn is_faithful(&self) -> bool {
        self.modes.iter().any(|mode| mode.faithful)
    }

    pub fn index(&self, entry: Address) -> Option<usize> {
        self.shapes.binary_search_by_key(&entry, |shape| shape.entry).ok()
    }

    pub fn function(&self, entry: Address) -> Option<FunctionId> {
        self.index(entry).map(|index| FunctionId(index as u32))
    }

    pub fn dispatcher(&self, which: Dispatcher) -> FunctionId {
        FunctionId(self.shapes.len() as u32 + which as u32)
    }

    /// A function's calls that may capture, with their return addresses.
    pub fn capture_calls(&self, shape: &Shape) -> Vec<(Address, Callee)> {
        let captures =
            |address: Address| self.index(address).is_some_and(|callee| self.modes[callee].captures);
        let holds_address = shape.pointers.iter().any(|&pointer| captures(pointer));
        let call = |end: &End| match *end {
            End::Control { at, taken: Transfer::Call { callee, returns: true, .. }, .. } => {
                callee.address().map_or(holds_address, captures).then_some((at.offset(8), callee))
            }
            _ => None,
        };
        shape.runs.iter().filter_map(|run| call(&run.end)).collect()
    }

    pub fn capture_sites(&self, shape: &Shape) -> Vec<Address> {
        self.capture_calls(shape).into_iter().map(|call| call.0).collect()
    }

    /// Whether some `setjmp` is reached through a register whose value is not known.
    pub fn captures_indirectly(&self) -> bool {
        let hosts = self.shapes.iter().zip(&self.modes).filter(|(_, mode)| mode.resumes);
        hosts.flat_map(|(shape, _)| self.capture_calls(shape)).any(|call| call.1.address().is_none())
    }

    /// The registers that a function's callers find unchanged.
    pub fn preserved(&self, shape: &Shape) -> Variables {
        (PRESERVED - self.globals) | restored(shape)
    }
}

/// The node for indirect calls cannot break a cycle, so each target that leads back to it gets a
/// cycle of its own.
fn without_hub(calls: &[Vec<usize>]) -> Vec<Vec<usize>> {
    let indirect = calls.len() - 1;
    let reaches_hub = graph::reaching(calls, |node| node == indirect);
    let mut graph = calls.to_vec();
    for target in std::mem::take(&mut graph[indirect]).into_iter().filter(|&target| reaches_hub[target]) {
        graph[target].push(target);
    }
    graph
}

/// An unwinder saves every register, and passes the top of its frame to a function that reads its return address.
pub fn starts_walk(shape: &Shape, shapes: &[Shape]) -> bool {
    let shape_at =
        |entry| shapes.binary_search_by_key(&entry, |shape| shape.entry).ok().map(|index| &shapes[index]);
    shape
        .direct_callees()
        .filter_map(shape_at)
        .any(|callee| callee.reads_return_address && !callee.stores_context())
        && restored(shape) & S0_TO_S7 == S0_TO_S7
        && shape.frame.passes_top
}

/// Whether it leaves for another frame in a way that `longjmp` and unwinders do not: they load all
/// the saved registers, and make no system call themselves, as `setcontext` does.
pub fn switches_context(shape: &Shape) -> bool {
    shape.transfers().any(|transfer| matches!(transfer, Transfer::Leave { may_return: false }))
        && (shape.written & S0_TO_S7 != S0_TO_S7
            || shape.syscalls().next().is_some()
            || shape.stores_context())
}

/// The callee-saved registers that it loads back from where it saved them.
pub fn restored(shape: &Shape) -> Variables {
    shape.steps().fold(Variables::NONE, |all, step| match (step.instruction, step.note) {
        (Instruction::Load { datum: Datum::Int(_, to), .. }, Note::Reload(_, saved)) if to == saved => {
            all | Variables::of(&[to])
        }
        (Instruction::Store { datum: Datum::Float(fpr), .. }, Note::Save(_)) => all | pair(fpr.number),
        _ => all,
    })
}
