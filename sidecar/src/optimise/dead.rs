//! Removes what has no effect.

use super::parameters;
use crate::ir::{Block, BlockData, Flow, Function, Op, Table, Value};

/// Marks the `seeds`, and from each marked value, the arguments of a parameter, or those of a node if
/// `passes_through` it.
pub fn mark(
    function: &Function,
    flow: &Flow,
    mut seeds: Vec<Value>,
    passes_through: impl Fn(Op) -> bool,
) -> Table<Value, bool> {
    let mut places = Table::filled(function.nodes.len(), (Block::ENTRY, 0));
    for &block in &flow.order {
        function.blocks[block]
            .parameters
            .iter()
            .zip(0_u32..)
            .for_each(|(&parameter, place)| places[parameter] = (block, place));
    }
    let mut marked = Table::filled(function.nodes.len(), false);
    while let Some(value) = seeds.pop() {
        if std::mem::replace(&mut marked[value], true) {
            continue;
        }
        if let Op::Parameter(_) = function.op(value) {
            let (block, place) = places[value];
            let arrivals = flow.arrivals[block].iter();
            seeds.extend(
                arrivals.map(|&(from, index)| function.blocks[from].edges[index].arguments[place as usize]),
            );
        } else if passes_through(function.op(value)) {
            seeds.extend(function.arguments(value));
        }
    }
    marked
}

pub fn remove_dead_code(function: &mut Function) {
    let flow = Flow::new(function);
    for block in function.blocks.keys().filter(|&block| flow.rank[block] == u32::MAX) {
        function.blocks[block] = BlockData::default();
    }
    let effects = function.placed_nodes().filter(|&node| function.op(node).is_needed());
    let seeds = effects.chain(function.blocks.iter().filter_map(|block| block.operand)).collect();
    let used = mark(function, &flow, seeds, |_| true);
    function.blocks.iter_mut().for_each(|block| block.nodes.retain(|&node| used[node]));
    parameters::retain(function, &flow, |parameter| used[parameter]);
}
