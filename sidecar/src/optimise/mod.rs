//! Passes over the IR. They know nothing of any instruction set.

mod blocks;
mod calls;
mod dead;
mod liveness;
mod loops;
mod nans;
mod parameters;
mod rules;
mod simplify;
mod ssa;

pub use calls::may_grow_memory;
pub use liveness::Liveness;

use crate::ir::{Function, FunctionId, verify};
use crate::load::Image;

type Pass<'a> = (&'static str, &'a dyn Fn(&mut Function));

/// Takes a function from register form to optimised SSA form.
pub fn optimise(id: FunctionId, registers: &Function, liveness: &Liveness, image: &Image) -> Function {
    let mut function = ssa::construct(id, registers, liveness);
    let passes: [Pass; 9] = [
        ("trivial parameters", &parameters::remove_trivial),
        ("simplify", &|function| simplify::simplify(function, image)),
        ("trivial parameters", &parameters::remove_trivial),
        ("simplify", &|function| simplify::simplify(function, image)),
        ("dead code", &dead::remove_dead_code),
        ("unobserved NaNs", &nans::remove_unobserved),
        ("merge blocks", &blocks::merge),
        ("inner loops", &loops::shape_inner_loops),
        ("dead code", &dead::remove_dead_code),
    ];
    for (name, pass) in passes {
        pass(&mut function);
        verify(&function, name);
    }
    function
}
