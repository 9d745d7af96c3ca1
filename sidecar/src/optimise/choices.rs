//! Computes both arms of a small choice and masks one out, where the compiler kept a branch only because
//! the arms work on longs, which are slow on the guest.

use crate::ir::Binary::*;
use crate::ir::*;

/// In both arms, without conversions.
const MOST_OPERATIONS: usize = 10;

/// Returns whether it found any.
pub fn remove_branches(function: &mut Function) -> bool {
    if !function.nodes.iter().any(|node| node.ty == Type::I64) {
        return false;
    }
    let mut found = false;
    let flow = Flow::new(function);
    let loops = Loops::new(&flow);
    for &block in flow.order.iter().filter(|&&block| loops.depth[block] > 0) {
        if let Some(arms) = small_arms(function, &flow, block) {
            join(function, block, arms);
            found = true;
        }
    }
    found
}

/// The arms after a test of a sign, if they meet at once and differ in one word.
fn small_arms(function: &Function, flow: &Flow, block: Block) -> Option<[Block; 2]> {
    let data = &function.blocks[block];
    let condition = data.operand.filter(|_| matches!(data.exit, Exit::Branch))?;
    let (Op::Compare(comparison), &[left, right]) = (function.op(condition), function.arguments(condition))
    else {
        return None;
    };
    let tests_sign = [Comparison::LESS, Comparison::LESS.negated()].contains(&comparison)
        && function.ty(left) == Type::I32
        && function.constant(right) == Some(0);
    let arms = [0, 1].map(|index| data.edges[index].target);
    let [yes, no] = arms.map(|arm| &function.blocks[arm]);
    let is_simple = |&arm: &Block| {
        let arm_data = &function.blocks[arm];
        flow.arrivals[arm].len() == 1 && arm_data.parameters.is_empty() && matches!(arm_data.exit, Exit::Jump)
    };
    if !tests_sign || !arms.iter().all(is_simple) || yes.edges[0].target != no.edges[0].target {
        return None;
    }
    let nodes = || yes.nodes.iter().chain(&no.nodes).copied();
    let is_cheap = |node| match function.op(node) {
        Op::Binary(op) => !matches!(op, Divide | Remainder | DivideUnsigned | RemainderUnsigned),
        op => matches!(op, Op::Unary(_)),
    };
    let pairs = yes.edges[0].arguments.iter().zip(&no.edges[0].arguments);
    let differing: Vec<Type> = pairs.filter(|(a, b)| a != b).map(|(&a, _)| function.ty(a)).collect();
    (differing == [Type::I32]
        && nodes().all(|node| is_cheap(node) && !function.ty(node).is_float())
        && nodes().any(|node| function.ty(node) == Type::I64)
        && nodes().filter(|&node| matches!(function.op(node), Op::Binary(_))).count() <= MOST_OPERATIONS)
        .then_some(arms)
}

fn join(function: &mut Function, block: Block, mut arms: [Block; 2]) {
    let mut data = std::mem::take(&mut function.blocks[block]);
    let Some(condition) = data.operand.take() else { return };
    if function.op(condition) != Op::Compare(Comparison::LESS) {
        arms.reverse();
    }
    let [negative, other] = arms.map(|arm| std::mem::take(&mut function.blocks[arm]));
    data.nodes.extend(negative.nodes.iter().chain(&other.nodes));
    let (tested, at) = (function.arguments(condition)[0], function.nodes[condition].at);
    let sign_place = function.add(Op::constant(31), Type::I32, &[], at);
    let mut add = |op, arguments: [Value; 2]| {
        data.nodes.push(function.add(Op::Binary(op), Type::I32, &arguments, at));
        data.nodes[data.nodes.len() - 1]
    };
    let mut edge = other.edges[0].clone();
    for (value, &if_negative) in edge.arguments.iter_mut().zip(&negative.edges[0].arguments) {
        if *value != if_negative {
            let operands = [add(Xor, [*value, if_negative]), add(ShiftRight, [tested, sign_place])];
            let change = add(And, operands);
            *value = add(Xor, [*value, change]);
        }
    }
    function.blocks[block] = BlockData { exit: Exit::Jump, edges: [edge].into_iter().collect(), ..data };
}
