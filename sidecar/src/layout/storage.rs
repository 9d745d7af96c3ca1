//! Chooses where each piece of a split function keeps the values that cross between pieces.

use super::{Layout, Piece, Slot};
use crate::ir::{Block, Catch, Exit, Value};

/// For each entry to a piece.
const READS_WORTH_CACHING: f32 = 1.5;
/// For each round of an interpreter's main loop. Most of its rounds make a call, which no register survives.
const READS_WORTH_CACHING_IN_DISPATCH: f32 = 0.75;
/// How many more stores the code may hold, so that fewer of them run.
const EXTRA_STORES: usize = 2;

/// Where a piece keeps a variable.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Storage {
    Unused,
    Local,
    Frame,
    /// Loaded from the frame on entry, and written to both.
    Cached,
    /// Loaded from the frame on entry, and written back on the way to another piece.
    Deferred,
}

/// Places in the code, and how often they run.
#[derive(Clone, Copy, Default)]
struct Sites {
    count: usize,
    frequency: f32,
}

#[derive(Clone, Copy, Default)]
struct Usage {
    is_named: bool,
    reads: Sites,
    writes: Sites,
    /// The edges to other pieces on which it is live.
    exits: Sites,
}

impl Sites {
    fn add(&mut self, frequency: f32) {
        (self.count, self.frequency) = (self.count + 1, self.frequency + frequency);
    }
}

impl Layout {
    fn usages(&self, piece: &Piece) -> Vec<Usage> {
        let Layout { function, trees, variables, pieces, .. } = self;
        let mut usages = vec![Usage::default(); variables.kinds.len()];
        let mut note = |value: Value, change: &dyn Fn(&mut Usage)| {
            if let Some(slot) = variables.slot(value) {
                usages[slot.0].is_named = true;
                change(&mut usages[slot.0]);
            }
        };
        let mut exits = Vec::new();
        for &block in &piece.blocks {
            let (data, frequency) = (&function.blocks[block], self.frequency[block]);
            let read = |usage: &mut Usage| usage.reads.add(frequency);
            for root in trees.roots(function, block) {
                trees.leaves(function, function.arguments(root), &mut |value| note(value, &read));
                note(root, &|usage| usage.writes.add(frequency));
            }
            trees.leaves(function, data.operand.as_slice(), &mut |value| note(value, &read));
            for &parameter in &data.parameters {
                note(parameter, &|usage| {
                    if block == Block::ENTRY {
                        usage.writes.add(frequency)
                    }
                });
            }
            for (edge, &frequency) in data.edges.iter().zip(&self.edge_frequency[block]) {
                for (&parameter, &argument) in
                    function.blocks[edge.target].parameters.iter().zip(&edge.arguments)
                {
                    let is_copied = variables.slot(parameter) != variables.slot(argument);
                    note(argument, &|_| {});
                    note(parameter, &|usage| {
                        if is_copied {
                            usage.writes.add(frequency)
                        }
                    });
                }
                exits.extend(
                    (pieces.of_block[edge.target] != pieces.of_block[block])
                        .then_some((edge.target, frequency)),
                );
            }
        }
        for (target, frequency) in exits {
            variables.entering[target].iter().for_each(|slot: &Slot| usages[slot.0].exits.add(frequency));
        }
        usages
    }

    /// By slot: where a piece keeps it.
    pub fn storage(&self, piece: &Piece) -> Vec<Storage> {
        let kinds = &self.variables.kinds;
        if !self.pieces.is_split() {
            return vec![Storage::Local; kinds.len()];
        }
        // Such a handler takes over on no edge, so the frame must always be current.
        let recovers = matches!(
            self.function.blocks[Block::ENTRY].exit,
            Exit::Catch(Catch { whole_function: true, .. })
        );
        let worth_caching = if piece.calls_others && piece.blocks[0] != Block::ENTRY {
            READS_WORTH_CACHING_IN_DISPATCH
                * piece.blocks.iter().map(|&block| self.frequency[block]).fold(0.0, f32::max)
        } else {
            READS_WORTH_CACHING * piece.frequency
        };
        let storage = |(Usage { is_named, reads, writes, exits }, &(_, crosses)): (Usage, &(_, bool))| {
            let can_wait =
                !recovers && writes.frequency > exits.frequency && exits.count <= writes.count + EXTRA_STORES;
            match () {
                _ if !is_named => Storage::Unused,
                _ if !crosses => Storage::Local,
                _ if can_wait && reads.frequency + writes.frequency > worth_caching => Storage::Deferred,
                _ if reads.frequency > worth_caching => Storage::Cached,
                _ => Storage::Frame,
            }
        };
        self.usages(piece).into_iter().zip(kinds).map(storage).collect()
    }
}
