//! Passes over the IR. They know nothing of any instruction set.

mod blocks;
mod dead;
mod liveness;
mod loops;
mod nans;
mod parameters;
mod rules;
mod simplify;
mod ssa;

pub use liveness::{Liveness, may_grow_memory};

use crate::ir::{Function, FunctionId, verify};
use crate::load::Image;

/// Takes a function from register form to optimised SSA form.
pub fn optimise(id: FunctionId, registers: &Function, liveness: &Liveness, image: &Image) -> Function {
    let mut function = ssa::construct(id, registers, liveness);
    let passes: [(&str, &dyn Fn(&mut Function)); 10] = [
        ("trivial parameters", &parameters::remove_trivial),
        ("simplify", &|function| simplify::simplify(function, image)),
        ("trivial parameters", &parameters::remove_trivial),
        ("simplify", &|function| simplify::simplify(function, image)),
        ("dead code", &dead::remove_dead_code),
        ("unobserved NaNs", &nans::remove_unobserved),
        ("inner loops", &loops::shape_inner_loops),
        ("dead code", &dead::remove_dead_code),
        ("results in place", &dead::remove_copies_in_place),
        ("merge blocks", &blocks::merge),
    ];
    for (name, pass) in passes {
        pass(&mut function);
        verify(&function, name);
    }
    function
}
