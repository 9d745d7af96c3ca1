//! Joins blocks that always run together, steps over empty ones, and returns without a jump.

use crate::ir::{Block, BlockData, Edge, Exit, Flow, Function};

/// A block must fit in a method with room to spare.
const MOST_NODES: usize = 120;

pub fn merge(function: &mut Function) {
    for block in function.blocks.keys() {
        for index in 0..function.blocks[block].edges.len() {
            // The bound ends an empty loop.
            for _ in 0..4 {
                let target = &function.blocks[function.blocks[block].edges[index].target];
                if !(matches!(target.exit, Exit::Jump)
                    && target.nodes.is_empty()
                    && target.parameters.is_empty())
                {
                    break;
                }
                function.blocks[block].edges[index] = target.edges[0].clone();
            }
        }
    }
    let flow = Flow::new(function);
    for &block in &flow.order {
        while let Some(next) = sole_follower(function, &flow, block) {
            let next = std::mem::take(&mut function.blocks[next]);
            let block = &mut function.blocks[block];
            block.nodes.extend(next.nodes);
            (block.exit, block.operand, block.edges) = (next.exit, next.operand, next.edges);
        }
    }
}

fn sole_follower(function: &Function, flow: &Flow, block: Block) -> Option<Block> {
    let block = &function.blocks[block];
    let target = block.edges.first().filter(|_| matches!(block.exit, Exit::Jump))?.target;
    let next = &function.blocks[target];
    (flow.arrivals[target].len() == 1
        && next.parameters.is_empty()
        && block.nodes.len() + next.nodes.len() <= MOST_NODES)
        .then_some(target)
}

/// A block that only returns is shorter than the copy and the jump that lead to it.
pub fn return_at_once(function: &mut Function) {
    for block in function.blocks.keys() {
        for index in 0..function.blocks[block].edges.len() {
            let Edge { target, arguments } = &function.blocks[block].edges[index];
            let target = &function.blocks[*target];
            if !matches!(target.exit, Exit::Return) || !target.nodes.is_empty() {
                continue;
            }
            let place = target.parameters.iter().position(|&parameter| Some(parameter) == target.operand);
            let operand = place.map(|place| arguments[place]).or(target.operand);
            let data = &mut function.blocks[block];
            if matches!(data.exit, Exit::Jump) {
                (data.exit, data.operand) = (Exit::Return, operand);
                data.edges.clear();
            } else if place.is_some() && matches!(data.exit, Exit::Branch | Exit::Switch(_)) {
                let own = function.blocks.push(BlockData { operand, ..BlockData::default() });
                function.blocks[block].edges[index] = own.into();
            }
        }
    }
}
