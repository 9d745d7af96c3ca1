//! Estimates bytecode size. The emitter checks the real one.

use super::trees::Trees;
use crate::ir::{Binary, Block, BlockData, Exit, Function, Op, Unary, Value};

/// Reading or writing a variable, which in a split function may be a field.
const VARIABLE: usize = 3;

/// Without its operands.
fn of_node(op: Op) -> usize {
    match op {
        Op::Load(..) | Op::Store(..) => 11,
        Op::Call(_) => 8,
        Op::Poll | Op::TrapIf(_) | Op::Unary(Unary::Canonical) => 14,
        Op::Compare(comparison) if comparison.is_unsigned() => 7,
        Op::Select | Op::Binary(Binary::Pack) => 8,
        Op::Unary(_) | Op::Runtime(_) => 4,
        _ => 1,
    }
}

fn of_exit(block: &BlockData) -> usize {
    let moves: usize = block.edges.iter().map(|edge| edge.arguments.len()).sum();
    moves
        + match &block.exit {
            Exit::Switch(cases) => {
                16 + cases
                    .last()
                    .map_or(0, |last| (last.0.abs_diff(cases[0].0) as usize).min(2 * cases.len()) * 4)
            }
            Exit::Catch(_) => 20,
            _ => 3,
        }
}

/// Enough to tell a function that cannot possibly be one method.
pub fn of_function(function: &Function) -> usize {
    let of_block = |block: &BlockData| {
        block.nodes.iter().map(|&node| of_node(function.op(node)) + 2).sum::<usize>() + block.edges.len()
    };
    function.blocks.iter().map(of_block).sum()
}

pub fn of_block(function: &Function, trees: &Trees, block: Block) -> usize {
    let is_stored = |value: Value| !trees.inlined[value] || function.is_literal(value);
    let of_statement = |&node: &Value| {
        let operands = function.arguments(node).iter().filter(|&&argument| is_stored(argument)).count();
        of_node(function.op(node))
            + VARIABLE * (operands + usize::from(is_stored(node) && trees.uses[node] > 0))
    };
    function.blocks[block].nodes.iter().map(of_statement).sum::<usize>() + of_exit(&function.blocks[block])
}
