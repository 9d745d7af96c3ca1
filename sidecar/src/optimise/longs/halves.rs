//! A long and its words need not both be kept: each block that wants the other form makes it anew.

use crate::ir::*;
use rustc_hash::FxHashMap;

pub fn make_where_used(function: &mut Function) {
    let mut homes = Table::filled(function.nodes.len(), None);
    let mut leaves_home = Table::filled(function.nodes.len(), false);
    for block in Flow::new(function).order {
        let data = &function.blocks[block];
        data.parameters.iter().chain(&data.nodes).for_each(|&value| homes[value] = Some(block));
        let arguments = data.nodes.iter().flat_map(|&node| function.arguments(node)).copied();
        arguments.chain(data.operand).for_each(|value| leaves_home[value] |= homes[value] != Some(block));
        data.edges.iter().flat_map(|edge| &edge.arguments).for_each(|&value| leaves_home[value] = true);
    }
    let converts =
        |value| matches!(function.op(value), Op::Unary(Unary::Low | Unary::High) | Op::Binary(Binary::Pack));
    let is_kept = |&operand: &Value| leaves_home[operand] && !converts(operand);
    let is_copied: Table<Value, bool> = (function.nodes.keys())
        .map(|value| converts(value) && function.arguments(value).iter().all(is_kept))
        .collect();

    for block in function
        .blocks
        .keys()
        .filter(|&block| !matches!(function.blocks[block].exit, Exit::Catch(_)))
        .collect::<Vec<_>>()
    {
        let mut data = std::mem::take(&mut function.blocks[block]);
        let (mut nodes, mut copies) = (Vec::with_capacity(data.nodes.len()), FxHashMap::default());
        let mut local = |function: &mut Function, nodes: &mut Vec<Value>, value: Value| {
            if !is_copied[value] || homes[value] == Some(block) {
                return value;
            }
            *copies.entry(value).or_insert_with(|| {
                let (Node { op, ty, at, .. }, operands) =
                    (function.nodes[value], function.arguments(value).to_vec());
                nodes.push(function.add(op, ty, &operands, at));
                nodes[nodes.len() - 1]
            })
        };
        for &node in &data.nodes {
            for index in 0..function.arguments(node).len() {
                let argument = function.arguments(node)[index];
                function.arguments_mut(node)[index] = local(function, &mut nodes, argument);
            }
            nodes.push(node);
        }
        for value in data.operand.iter_mut().chain(data.edges.iter_mut().flat_map(|edge| &mut edge.arguments))
        {
            *value = local(function, &mut nodes, *value);
        }
        function.blocks[block] = BlockData { nodes, ..data };
    }
}
