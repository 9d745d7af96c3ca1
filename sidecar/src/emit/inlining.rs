//! Predicts where in a method C2 stops inlining, since an accessor that it leaves as a call is slow.
//!
//! C2 reads a method in reverse postorder. It inlines until it has made 18,000 nodes or read 8,000
//! bytes, and an access takes so many that it stops after about 80. It always inlines a `VarHandle`.

use crate::ir::{Function, FunctionId, Op, Table, Value};
use crate::layout::{Layout, Piece, estimated_size};
use rustc_hash::FxHashSet;

/// What C2 counts as it inlines.
#[derive(Clone, Copy, Default)]
pub struct Cost {
    nodes: f32,
    bytes: f32,
}

const LIMIT: Cost = Cost { nodes: 18_000.0, bytes: 8000.0 };
const WIDE_ACCESS: Cost = Cost { nodes: 230.0, bytes: 50.0 };
const BYTE_ACCESS: Cost = Cost { nodes: 50.0, bytes: 17.0 };
const CALL: Cost = Cost { nodes: 50.0, bytes: 0.0 };
const OTHER: Cost = Cost { nodes: 10.0, bytes: 0.0 };

/// The estimated size of the largest function that C2 inlines, and how often it does.
const LARGEST_INLINED: usize = 400;
const INLINED_SHARE: f32 = 0.5;
/// How deep to follow functions that are inlined into each other.
const NESTING: usize = 3;

/// An access this many times rarer than the hottest can afford a call.
const COLD_RATIO: f32 = 1000.0;
/// C1 runs out of virtual registers on a method with many more `VarHandle`s, which then stays interpreted.
const MOST_DIRECT: usize = 110;

impl Cost {
    fn plus(self, share: f32, other: Cost) -> Cost {
        Cost { nodes: self.nodes + share * other.nodes, bytes: self.bytes + share * other.bytes }
    }

    fn of(op: Op, callees: &Table<FunctionId, Cost>) -> Cost {
        match op {
            Op::Load(access, ..) | Op::Store(access, _) if access.bytes() == 1 => BYTE_ACCESS,
            Op::Load(..) | Op::Store(..) => WIDE_ACCESS,
            Op::Call(callee) => CALL.plus(INLINED_SHARE, callees[callee]),
            _ => OTHER,
        }
    }
}

/// What each function adds to a caller that inlines it.
pub fn inlined_costs(functions: &Table<FunctionId, Function>) -> Table<FunctionId, Cost> {
    let sizes: Vec<usize> = functions.iter().map(estimated_size).collect();
    (0..NESTING).fold(Table::filled(functions.len(), Cost::default()), |callees, _| {
        let cost = |(function, &size): (&Function, &usize)| {
            let own = Cost { nodes: 0.0, bytes: size as f32 };
            let add = |total: Cost, node| total.plus(1.0, Cost::of(function.op(node), &callees));
            if size > LARGEST_INLINED { Cost::default() } else { function.placed_nodes().fold(own, add) }
        };
        functions.iter().zip(&sizes).map(cost).collect()
    })
}

/// Which accesses of a piece go without an accessor: bytes in loops, and the warm ones that come too late.
pub fn direct_accesses(
    layout: &Layout,
    piece: &Piece,
    callees: &Table<FunctionId, Cost>,
) -> FxHashSet<Value> {
    let (mut direct, mut late) = (FxHashSet::default(), Vec::new());
    let mut spent = Cost { nodes: 0.0, bytes: piece.size as f32 };
    let frequencies = piece.blocks.iter().map(|&block| layout.frequency[block]);
    let coldest = frequencies.clone().fold(0.0, f32::max) / COLD_RATIO;
    for (&block, frequency) in piece.blocks.iter().zip(frequencies).filter(|block| block.1 >= coldest) {
        let in_loop = layout.loops.depth[block] > 0;
        for &node in &layout.function.blocks[block].nodes {
            let op = layout.function.op(node);
            spent = spent.plus(1.0, Cost::of(op, callees));
            let (Op::Load(access, ..) | Op::Store(access, _)) = op else { continue };
            let is_late = spent.nodes > LIMIT.nodes || spent.bytes > LIMIT.bytes;
            if access.bytes() == 1 {
                direct.extend((in_loop || is_late).then_some(node));
            } else if is_late {
                late.push((frequency, node, in_loop));
            }
        }
    }
    late.sort_by(|a, b| b.0.total_cmp(&a.0));
    let chosen = late.iter().enumerate().filter(|&(rank, access)| rank < MOST_DIRECT || access.2);
    direct.extend(chosen.map(|(_, access)| access.1));
    direct
}
