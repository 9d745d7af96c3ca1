//! Guesses how often each block and edge runs, from the shape of the code alone.

use crate::ir::{Block, Comparison, Exit, Flow, Function, Loops, Op, Table, Value};
use smallvec::SmallVec;

const ROUNDS_PER_LOOP: f32 = 8.0;
/// The odds of an edge, against those of an ordinary one.
const INTO_CALL: f32 = 0.35;
const INTO_FAILURE: f32 = 0.001;
const OUT_OF_LOOP: f32 = 0.12;
/// A loop around a switch with this many edges is taken for an interpreter.
const FEWEST_OPCODES: usize = 16;
const SWEEPS: usize = 30;
/// Keeps the estimates of deep nests and long chains in range.
const RANGE: (f32, f32) = (1e-12, 1e12);

pub struct Estimate {
    pub blocks: Table<Block, f32>,
    pub edges: Table<Block, SmallVec<[f32; 2]>>,
    /// The large switches in loops, busiest first.
    pub dispatchers: Vec<Block>,
}

impl Estimate {
    pub fn new(function: &Function, flow: &Flow, loops: &Loops) -> Estimate {
        let count = function.blocks.len();
        let (mut fails, mut calls) = (Table::filled(count, false), Table::filled(count, false));
        let mut is_fallback = Table::filled(count, false);
        for &block in flow.order.iter().rev() {
            let data = &function.blocks[block];
            fails[block] = !matches!(data.exit, Exit::Return) && data.successors().all(|next| fails[next]);
            is_fallback[block] =
                data.nodes.iter().any(|&node| function.op(node).plain_arithmetic().is_some());
            calls[block] = data.nodes.iter().any(|&node| matches!(function.op(node), Op::Call(_)));
        }

        let is_nan_test = |condition: Value| {
            function.op(condition) == Op::Compare(Comparison::NOT_EQUAL)
                && matches!(function.arguments(condition), [left, right] if left == right)
        };

        let mut estimate = Estimate {
            blocks: Table::filled(count, 0.0),
            edges: Table::filled(count, SmallVec::new()),
            dispatchers: Vec::new(),
        };
        estimate.blocks[Block::ENTRY] = 1.0;
        // How often each loop is entered. No exit can be taken more often.
        let mut entered = Table::filled(count, 0.0);
        for &block in &flow.order {
            let data = &function.blocks[block];
            entered[block] = estimate.blocks[block];
            let frequency = (entered[block] * if flow.is_header(block) { ROUNDS_PER_LOOP } else { 1.0 })
                .clamp(RANGE.0, RANGE.1);
            let odds = |(index, next): (usize, Block)| match data.exit {
                Exit::Catch(_) if index == 1 => INTO_FAILURE,
                _ if fails[next] && !fails[block] || is_fallback[next] => INTO_FAILURE,
                Exit::Branch if index == 0 && data.operand.is_some_and(is_nan_test) => INTO_FAILURE,
                _ if loops.is_exit(block, next) => OUT_OF_LOOP,
                Exit::Branch if calls[next] && flow.arrivals[next].len() == 1 => INTO_CALL,
                _ => 1.0,
            };
            let mut edges: SmallVec<[f32; 2]> = data.successors().enumerate().map(odds).collect();
            let total: f32 = edges.iter().sum();
            for (edge, next) in edges.iter_mut().zip(data.successors()) {
                *edge *= frequency / total;
                if let Some(header) = loops.innermost[block].filter(|_| loops.is_exit(block, next)) {
                    *edge = edge.min(entered[header]);
                }
                if !flow.is_back_edge(block, next) {
                    estimate.blocks[next] += *edge;
                }
            }
            (estimate.blocks[block], estimate.edges[block]) = (frequency, edges);
        }
        let dispatches =
            |&block: &Block| loops.depth[block] > 0 && function.blocks[block].edges.len() >= FEWEST_OPCODES;
        let mut dispatchers: Vec<Block> = flow.order.iter().copied().filter(dispatches).collect();
        if !dispatchers.is_empty() {
            (0..SWEEPS).for_each(|_| estimate.balance(flow));
        }
        dispatchers.sort_by(|&a, &b| estimate.blocks[b].total_cmp(&estimate.blocks[a]));
        estimate.dispatchers = dispatchers;
        estimate
    }

    /// Makes each block run as often as it is reached. An interpreter's loops share their blocks, so their
    /// nesting alone does not show that all its opcodes pass through a few.
    fn balance(&mut self, flow: &Flow) {
        for &block in &flow.order[1..] {
            let reached: f32 = flow.arrivals[block].iter().map(|&(from, edge)| self.edges[from][edge]).sum();
            self.blocks[block] = reached.clamp(RANGE.0, RANGE.1);
            let total: f32 = self.edges[block].iter().sum();
            self.edges[block].iter_mut().for_each(|edge| *edge = *edge / total * self.blocks[block]);
        }
    }
}
