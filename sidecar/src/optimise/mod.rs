//! Passes over the IR. They know nothing of any instruction set.

mod blocks;
mod calls;
mod choices;
mod dead;
mod dispatch;
mod floats;
mod liveness;
mod longs;
mod loops;
mod nan_stores;
mod nans;
mod parameters;
mod rules;
mod simplify;
mod sink;
mod ssa;

pub use calls::may_grow_memory;
pub use liveness::Liveness;

use crate::ir::{Function, FunctionId, verify};
use crate::load::Image;

/// Takes a function from register form to optimised SSA form.
pub fn optimise(id: FunctionId, registers: &Function, liveness: &Liveness, image: &Image) -> Function {
    let mut function = ssa::construct(id, registers, liveness);
    let clean = |function: &mut Function| {
        run(function, "trivial parameters", parameters::remove_trivial);
        run(function, "simplify", |function| simplify::simplify(function, image));
    };
    let shrink = |function: &mut Function| {
        run(function, "dead code", dead::remove_dead_code);
        run(function, "merge blocks", blocks::merge);
    };
    clean(&mut function);
    clean(&mut function);
    shrink(&mut function);
    let rebuilt = run(&mut function, "longs", |function| longs::rebuild(function, image.big_endian));
    if run(&mut function, "shared decoding", dispatch::share_decoding) || rebuilt {
        clean(&mut function);
        shrink(&mut function);
    }
    if rebuilt {
        run(&mut function, "halves", longs::make_where_used);
        run(&mut function, "dead code", dead::remove_dead_code);
    }
    run(&mut function, "unobserved NaNs", nans::remove_unobserved);
    run(&mut function, "returns", blocks::return_at_once);
    run(&mut function, "sink", sink::into_branches);
    if run(&mut function, "choices", choices::remove_branches) {
        clean(&mut function);
        shrink(&mut function);
    }
    run(&mut function, "steps", sink::steps_to_end);
    run(&mut function, "inner loops", loops::shape_inner_loops);
    run(&mut function, "stored NaNs", nan_stores::test_together);
    run(&mut function, "plain arithmetic", |function| {
        floats::try_plain_arithmetic(function, liveness.machine)
    });
    run(&mut function, "dead code", dead::remove_dead_code);
    function
}

fn run<T>(function: &mut Function, name: &str, pass: impl FnOnce(&mut Function) -> T) -> T {
    let result = pass(function);
    verify(function, name);
    result
}
