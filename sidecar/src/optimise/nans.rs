//! Keeps NaNs canonical only where their bits can be seen.

use super::dead::mark;
use crate::ir::{Flow, Function, Op, Table, Unary, Value};

const CANONICAL: Op = Op::Unary(Unary::Canonical);

/// Whether a NaN's bits show in the result only as a NaN's bits.
fn copies_bits(op: Op) -> bool {
    matches!(op, Op::Select | Op::Unary(Unary::Negate | Unary::Absolute))
}

pub fn remove_unobserved(function: &mut Function) {
    if !function.placed_nodes().any(|node| function.op(node) == CANONICAL) {
        return;
    }
    let observers = function
        .placed_nodes()
        .filter(|&node| !copies_bits(function.op(node)) && !function.op(node).treats_nans_alike());
    let seen = observers.flat_map(|node| function.arguments(node).iter().copied());
    let seeds = seen.chain(function.blocks.iter().filter_map(|block| block.operand)).collect();
    let observed = mark(function, &Flow::new(function), seeds, copies_bits);
    let is_spare = |function: &Function, value: Value| function.op(value) == CANONICAL && !observed[value];
    let replacement: Table<Value, Value> = function
        .nodes
        .keys()
        .map(|value| if is_spare(function, value) { function.arguments(value)[0] } else { value })
        .collect();
    function.blocks.iter_mut().for_each(|block| block.nodes.retain(|&node| replacement[node] == node));
    function.replace_uses(|value| replacement[value]);
}
