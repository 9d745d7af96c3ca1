//! The MIPS o32 front end: all that knows the instruction set and its ABI.

mod decode;
mod discover;
mod dispatch;
mod fenv;
mod graph;
mod instruction;
mod intrinsics;
mod lift;
mod plan;
mod registers;

use crate::ir::{Entry, Function, FunctionId, Machine, Table};
use crate::load::{Address, Image};
use crate::translate::{Error, Options};
use discover::shape::{Shape, SyscallKind};
use discover::{Discovery, Tangled, discover};
use plan::Plan;
use rayon::prelude::*;

/// The functions that a program reaches, and what must be done for each.
pub struct Analysis<'a> {
    plan: Plan<'a>,
}

/// A whole program in register form.
pub struct Program {
    /// The guest's functions by address, then the ones made up to dispatch among them.
    pub functions: Table<FunctionId, Function>,
    pub machine: Machine,
    pub entry: Entry,
}

impl<'a> Analysis<'a> {
    pub fn new(image: &'a Image, options: &Options) -> Result<Self, Error> {
        let linked = image.roots.iter().filter(|&&root| image.is_code(root));
        let roots: Vec<Address> = options.roots.iter().chain(linked).copied().chain([image.entry]).collect();
        let tangled = |Tangled| {
            Error {
            function: "the program".into(),
            address: image.entry,
            cause: "its functions branch into each other as no compiler's do; the file is probably damaged, so build it again".into(),
        }
        };
        let search = |unwinds| {
            Ok((discover(image, &roots, &options.host_functions, unwinds).map_err(tangled)?, unwinds))
        };
        // The C library's own cleanup handlers run only when a thread exits or is cancelled.
        let (mut discovery, mut unwinds) = search(image.catches)?;
        if !unwinds && !image.landing_pads.is_empty() && forces_unwinding(image, &discovery) {
            (discovery, unwinds) = search(true)?;
        }
        Ok(Analysis { plan: Plan::new(image, discovery, unwinds, options.faithful_frames) })
    }

    /// The number of instructions in each of the guest's functions.
    pub fn lengths(&self) -> Vec<usize> {
        self.plan.shapes.iter().map(|shape| shape.steps().count() + shape.transfers().count()).collect()
    }

    /// The constant system call numbers, sorted.
    pub fn syscalls(&self) -> Vec<u32> {
        let numbers = self.plan.shapes.iter().flat_map(Shape::syscalls).filter_map(|kind| match kind {
            SyscallKind::Plain(number) | SyscallKind::Spawn(number) | SyscallKind::Fork(number) => {
                Some(number)
            }
            SyscallKind::Unknown => None,
        });
        numbers.collect::<std::collections::BTreeSet<_>>().into_iter().collect()
    }

    pub fn lift(&self) -> Program {
        let plan = &self.plan;
        let mut functions: Vec<Function> =
            (0..plan.shapes.len()).into_par_iter().map(|index| lift::lift(plan, index)).collect();
        dispatch::append(plan, &mut functions);
        intrinsics::substitute(plan.image, &mut functions, plan.shapes.len());
        let sites = |wanted: fn(&plan::Mode) -> bool| {
            let shapes = plan.shapes.iter().zip(&plan.modes).filter(|(_, mode)| wanted(mode));
            let mut sites: Vec<Address> = shapes.flat_map(|(shape, _)| plan.capture_sites(shape)).collect();
            sites.sort_unstable();
            sites
        };
        let entry = Entry {
            enter: plan.dispatcher(dispatch::Dispatcher::Enter),
            landing_sites: sites(|mode| mode.resumes),
            resume_through: if plan.switches_contexts { Vec::new() } else { sites(|mode| mode.captures) },
            faithful: plan.is_faithful(),
        };
        Program { functions: functions.into(), machine: registers::machine(plan.globals), entry }
    }
}

/// Whether a program that catches nothing may still walk its stack: for a thread's exit, a backtrace, or a
/// library that it opens.
fn forces_unwinding(image: &Image, Discovery { shapes, .. }: &Discovery) -> bool {
    let unwinds = |name: &str| name == "pthread_exit" || name == "dlopen" && !image.libraries.is_empty();
    shapes.iter().any(|shape| {
        shape.syscalls().any(|kind| matches!(kind, SyscallKind::Spawn(_)))
            || image.symbols_at(shape.entry).iter().any(|symbol| unwinds(&symbol.name))
            || plan::starts_walk(shape, shapes)
    })
}
