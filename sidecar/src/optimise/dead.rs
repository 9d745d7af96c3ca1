//! Removes what has no effect.

use super::parameters;
use crate::ir::{Block, BlockData, Effect, Flow, Function, Linkage, Op, Table, Value};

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

/// A function that hands on its callee's secondary result need not write back what it just read.
pub fn remove_copies_in_place(function: &mut Function) {
    let field = |function: &Function, node: Value| match function.op(node) {
        Op::Runtime(routine) if routine.definition().linkage == Linkage::Field => {
            Some(routine.definition().name)
        }
        _ => None,
    };
    let (mut reads, mut any) = (Vec::new(), false);
    for block in function.blocks.keys() {
        let mut nodes = std::mem::take(&mut function.blocks[block].nodes);
        reads.clear();
        nodes.retain(|&node| {
            match (field(function, node), function.arguments(node)) {
                (Some(name), []) => reads.push((name, node)),
                (Some(name), &[value]) if reads.contains(&(name, value)) => {
                    any = true;
                    return false;
                }
                (Some(name), _) => reads.retain(|read| read.0 != name),
                _ if function.op(node).effect() == Effect::Grows => reads.clear(),
                _ => {}
            }
            true
        });
        function.blocks[block].nodes = nodes;
    }
    if any {
        remove_dead_code(function);
    }
}
