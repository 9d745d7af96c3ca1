//! A function that is called once never leaves the code that HotSpot enters in mid-loop, and C2 cannot
//! count that loop. So its inner loops get methods of their own, which are called afresh.

use crate::ir::{Block, Flow, Function, FunctionId, Loops, Op, Table};
use std::collections::BTreeSet;

/// `main`, and what it alone calls outside any loop.
pub fn functions(functions: &Table<FunctionId, Function>) -> BTreeSet<FunctionId> {
    let mut calls = Table::filled(functions.len(), 0_u32);
    functions.iter().flat_map(Function::callees).for_each(|callee| calls[callee] += 1);
    let mut pending: Vec<_> = functions.keys().filter(|&id| functions[id].name == "main").collect();
    let mut found = BTreeSet::new();
    while let Some(id) = pending.pop() {
        found.insert(id);
        let function = &functions[id];
        let loops = Loops::new(&Flow::new(function));
        let straight = function.blocks.keys().filter(|&block| loops.depth[block] == 0);
        let callees = straight
            .flat_map(|block| &function.blocks[block].nodes)
            .filter_map(|&node| function.op(node).callee());
        pending.extend(callees.filter(|&callee| calls[callee] == 1 && functions[callee].name != "main"));
    }
    found
}

/// By block: the header of the second loop in from the outside, if a loop to count lies within that.
pub(super) fn nests(
    function: &Function,
    runs_once: bool,
    flow: &Flow,
    loops: &Loops,
) -> Table<Block, Option<Block>> {
    let mut nests = Table::filled(function.blocks.len(), None);
    let mut is_wanted = Table::filled(function.blocks.len(), false);
    for &block in flow.order.iter().filter(|&&block| runs_once && loops.depth[block] >= 2) {
        let outer = if flow.is_header(block) { loops.parent[block] } else { loops.innermost[block] };
        nests[block] = outer.and_then(|outer| nests[outer]).or(loops.innermost[block]);
        let polls = function.blocks[block].nodes.iter().any(|&node| function.op(node) == Op::Poll);
        if let Some(nest) = nests[block].filter(|_| flow.is_header(block) && !polls && loops.depth[block] > 2)
        {
            is_wanted[nest] = true;
        }
    }
    nests.iter().map(|nest| nest.filter(|&nest| is_wanted[nest])).collect()
}
