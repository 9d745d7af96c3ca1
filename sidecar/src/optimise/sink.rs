//! Undoes the compiler's scheduling, which computes values early to fill delay slots and hide latency.
//! A value computed just before its use needs no variable of its own.

use crate::ir::*;

/// Moves each pure node that only one branch needs into that branch.
pub fn into_branches(function: &mut Function) {
    let flow = Flow::new(function);
    // By value: the block that uses it, and whether another does.
    let mut users: Table<Value, (Option<Block>, bool)> = Table::filled(function.nodes.len(), (None, false));
    let mut moved: Table<Block, Vec<Value>> = Table::filled(function.blocks.len(), Vec::new());
    for &block in flow.order.iter().rev() {
        let note = |users: &mut Table<Value, (Option<Block>, bool)>, value: Value, user: Block| {
            users[value].1 |= users[value].0.replace(user).is_some_and(|other| other != user);
        };
        function.blocks[block].exit_values().for_each(|value| note(&mut users, value, block));
        let mut nodes = std::mem::take(&mut function.blocks[block].nodes);
        nodes.reverse();
        nodes.retain(|&node| {
            let follows = |user: Block| matches!(flow.arrivals[user][..], [(from, _)] if from == block);
            let is_free =
                function.op(node).effect() == Effect::Pure && !users[node].1 && !catches(function, block);
            let home = users[node].0.filter(|&user| is_free && follows(user));
            function.arguments(node).iter().for_each(|&it| note(&mut users, it, home.unwrap_or(block)));
            home.map(|home| moved[home].push(node)).is_none()
        });
        nodes.reverse();
        function.blocks[block].nodes = nodes;
    }
    for (data, moved) in function.blocks.iter_mut().zip(moved.into_vec()) {
        data.nodes.splice(..0, moved.into_iter().rev());
    }
}

/// Steps each counter after the block's other uses of it, so that one variable serves for both values.
/// The loop then ends in a bare conditional jump, without which C2 does not count it.
pub fn steps_to_end(function: &mut Function) {
    let mut is_passed = Table::filled(function.nodes.len(), false);
    let edges = function.blocks.iter().flat_map(|block| &block.edges);
    edges.flat_map(|edge| &edge.arguments).for_each(|&value| is_passed[value] = true);
    for block in function.blocks.keys() {
        if catches(function, block) {
            continue;
        }
        let mut nodes = std::mem::take(&mut function.blocks[block].nodes);
        let mut end = nodes.len()
            - usize::from(nodes.last().is_some_and(|&it| Some(it) == function.blocks[block].operand));
        for place in (0..end).rev() {
            let node = nodes[place];
            let Some((counter, step)) = as_step(function, node).filter(|_| is_passed[node]) else { continue };
            let is_free = |&later: &Value| {
                let is_access = matches!(function.op(later), Op::Load(..) | Op::Store(..));
                !function.arguments(later)[usize::from(is_access)..].contains(&node)
            };
            if !nodes[place + 1..end].iter().all(is_free) {
                continue;
            }
            for &later in &nodes[place + 1..end] {
                let uses_step = function.arguments(later).first() == Some(&node);
                if let (Op::Load(_, offset, _) | Op::Store(_, offset), true) =
                    (&mut function.nodes[later].op, uses_step)
                {
                    *offset = offset.wrapping_add(step);
                    function.arguments_mut(later)[0] = counter;
                }
            }
            nodes[place..end].rotate_left(1);
            end -= 1;
        }
        function.blocks[block].nodes = nodes;
    }
}

/// A handler starts from the middle of such a block, and must find its values there.
fn catches(function: &Function, block: Block) -> bool {
    matches!(function.blocks[block].exit, Exit::Catch(_))
}

/// The parameter to which a node adds a constant, and the constant.
fn as_step(function: &Function, node: Value) -> Option<(Value, i32)> {
    let (Op::Binary(Binary::Add), &[counter, step]) = (function.op(node), function.arguments(node)) else {
        return None;
    };
    let is_counter = matches!(function.op(counter), Op::Parameter(_)) && function.ty(node) == Type::I32;
    Some((counter, function.constant(step).filter(|_| is_counter)? as i32))
}
