//! Predicts where in a method C2 stops inlining, since an accessor that it leaves as a call is slow.
//!
//! C2 reads a method in reverse postorder. It inlines until it has made 18,000 nodes or read 8,000
//! bytes, and an access takes so many that it stops after about 70. It always inlines a `VarHandle`,
//! but that is slow until then, so most methods are split before they need one.

use super::{Layout, Piece, size};
use crate::ir::{Block, Flow, Function, FunctionId, Loops, Op, Routine, Table, Value};
use rustc_hash::FxHashSet;

/// What C2 counts as it inlines.
#[derive(Clone, Copy, Default)]
pub struct Cost {
    nodes: f32,
    bytes: f32,
}

const LIMIT: Cost = Cost { nodes: 18_000.0, bytes: 8000.0 };
const WIDE_ACCESS: Cost = Cost { nodes: 250.0, bytes: 70.0 };
const BYTE_ACCESS: Cost = Cost { nodes: 85.0, bytes: 38.0 };
const CALL: Cost = Cost { nodes: 50.0, bytes: 0.0 };
const MEMORY_ROUTINE: Cost = Cost { nodes: 300.0, bytes: 60.0 };
const OTHER: Cost = Cost { nodes: 10.0, bytes: 0.0 };

/// The estimated size of the largest function that C2 inlines, and how often it does.
const LARGEST_INLINED: usize = 400;
const INLINED_SHARE: f32 = 0.5;
/// In bytes: one more than HotSpot's `FreqInlineSize`.
const SMALLEST_NOT_INLINED: usize = 326;
const LARGEST_INLINED_OPCODE: usize = 100;
/// A callee of more nodes takes more from its caller's budget than its call costs.
const MOST_INLINED_NODES: f32 = 2500.0;
/// How deep to follow functions that are inlined into each other.
const NESTING: usize = 3;

/// How likely a block outside loops is to have run, at least.
const LEAST_ODDS: f32 = 0.4;
/// An access this many times rarer than the hottest can afford a call.
const COLD_RATIO: f32 = 1000.0;
/// C1 runs out of virtual registers on a method with many more `VarHandle`s, which then stays interpreted.
const MOST_DIRECT: usize = 80;

impl Cost {
    /// The size that a function must have, for C2 to do what this cost assumes.
    pub fn least_size(self) -> usize {
        if self.bytes == 0.0 { SMALLEST_NOT_INLINED } else { 0 }
    }

    fn plus(self, share: f32, other: Cost) -> Cost {
        Cost { nodes: self.nodes + share * other.nodes, bytes: self.bytes + share * other.bytes }
    }

    fn of(op: Op, callees: &Table<FunctionId, Cost>) -> Cost {
        match op {
            Op::Load(access, ..) | Op::Store(access, _) if access.bytes() == 1 => BYTE_ACCESS,
            Op::Load(..) | Op::Store(..) => WIDE_ACCESS,
            Op::Call(callee) => CALL.plus(INLINED_SHARE, callees[callee]),
            Op::Runtime(Routine::Memmove | Routine::Memset | Routine::Memcmp) => MEMORY_ROUTINE,
            _ => OTHER,
        }
    }
}

fn has_loop(function: &Function) -> bool {
    let flow = Flow::new(function);
    flow.order.iter().any(|&block| flow.is_header(block))
}

/// What each function adds to a caller that inlines it. One with a loop is better compiled once, alone.
pub fn inlined_costs(functions: &Table<FunctionId, Function>) -> Table<FunctionId, Cost> {
    let size = |function| {
        Some(size::of_function(function)).filter(|&size| size <= LARGEST_INLINED && !has_loop(function))
    };
    let sizes: Vec<Option<usize>> = functions.iter().map(size).collect();
    (0..NESTING).fold(Table::filled(functions.len(), Cost::default()), |callees, _| {
        let cost = |(function, size): (&Function, &Option<usize>)| {
            let add = |total: Cost, node| total.plus(1.0, Cost::of(function.op(node), &callees));
            let cost =
                size.map(|size| function.placed_nodes().fold(Cost { nodes: 0.0, bytes: size as f32 }, add));
            cost.filter(|cost| cost.nodes <= MOST_INLINED_NODES).unwrap_or_default()
        };
        functions.iter().zip(&sizes).map(cost).collect()
    })
}

/// The size to which a later piece is padded. C2 compiles an interpreter's main loop again for each opcode
/// that is new to it, so that loop had better not take in the others.
pub fn least_size(layout: &Layout, piece: &Piece) -> usize {
    let is_interpreter = layout.pieces.all[1..].iter().any(|other| other.calls_others);
    if is_interpreter && piece.size > LARGEST_INLINED_OPCODE { SMALLEST_NOT_INLINED } else { 0 }
}

/// How much of C2's budget each block is likely to take. It skips blocks that have never run.
pub(super) fn shares(
    function: &Function,
    loops: &Loops,
    frequency: &Table<Block, f32>,
    callees: &Table<FunctionId, Cost>,
) -> Table<Block, f32> {
    let share = |block: Block| {
        let nodes =
            function.blocks[block].nodes.iter().map(|&node| Cost::of(function.op(node), callees).nodes);
        nodes.sum::<f32>() / LIMIT.nodes
            * if loops.depth[block] > 0 { 1.0 } else { frequency[block].clamp(LEAST_ODDS, 1.0) }
    };
    function.blocks.keys().map(share).collect()
}

/// Which accesses of a piece go without an accessor: bytes in loops, and any that come too late in a warm loop.
/// Also says whether there are any of those.
pub fn direct_accesses(
    layout: &Layout,
    piece: &Piece,
    callees: &Table<FunctionId, Cost>,
) -> (FxHashSet<Value>, bool) {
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
            } else if is_late && in_loop {
                late.push((frequency, node));
            }
        }
    }
    late.sort_by(|a, b| b.0.total_cmp(&a.0));
    direct.extend(late.iter().take(MOST_DIRECT).map(|access| access.1));
    (direct, !late.is_empty())
}
