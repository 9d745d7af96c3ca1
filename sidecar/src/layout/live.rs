//! Which stored values are live on entry to each block.

use super::Trees;
use crate::ir::{Block, Flow, Function, Table, Value};

/// Each list is sorted, and leaves out the block's own parameters. The time taken is the total
/// length of the live ranges.
pub fn live_on_entry(function: &Function, flow: &Flow, trees: &Trees) -> Table<Block, Vec<Value>> {
    let mut homes = Table::filled(function.nodes.len(), Block::ENTRY);
    let mut uses: Vec<(Value, Block)> = Vec::new();
    for &block in &flow.order {
        let data = &function.blocks[block];
        data.parameters.iter().chain(&data.nodes).for_each(|&value| homes[value] = block);
        let mut note = |value: Value| uses.extend((homes[value] != block).then_some((value, block)));
        trees
            .roots(function, block)
            .for_each(|root| trees.leaves(function, function.arguments(root), &mut note));
        trees.exit_leaves(function, block, &mut note);
    }
    uses.sort_unstable();
    let mut live: Table<Block, Vec<Value>> = Table::filled(function.blocks.len(), Vec::new());
    let mut pending = Vec::new();
    for (value, user) in uses {
        pending.push(user);
        while let Some(block) = pending.pop() {
            if block != homes[value] && live[block].last() != Some(&value) {
                live[block].push(value);
                pending.extend(flow.arrivals[block].iter().map(|arrival| arrival.0));
            }
        }
    }
    live
}
