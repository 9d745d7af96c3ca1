//! The methods that a function becomes.
//!
//! Piece zero is the function itself. It calls another piece with the label of a block there, and
//! gets back the label at which to go on. Values that cross between pieces live in a frame object.
//! In an interpreter, piece zero holds only the entry, and the piece with the main loop calls others too.

use super::frequency::Estimate;
use crate::ir::{Block, Flow, Function, Table};
use std::ops::Range;

#[derive(Default)]
pub struct Piece {
    /// In reverse postorder.
    pub blocks: Vec<Block>,
    /// The blocks that other pieces lead to.
    pub entries: Vec<Block>,
    /// The labels of its entries.
    pub labels: Range<i32>,
    /// An estimate of how often it is entered, or for the first piece, returned to.
    pub frequency: f32,
    /// It calls pieces, as the first does.
    pub calls_others: bool,
    /// An estimate, in bytes.
    pub size: usize,
}

pub struct Pieces {
    pub all: Vec<Piece>,
    /// The index of each block's piece.
    pub of_block: Table<Block, usize>,
    pub labels: Table<Block, Option<i32>>,
}

impl Pieces {
    /// The label that tells the first piece to return.
    pub const RETURN: i32 = -1;

    /// Blocks with the same owner share a piece. That of the entry is the one to call the others.
    pub(super) fn new(
        function: &Function,
        flow: &Flow,
        estimate: &Estimate,
        owners: Option<Table<Block, Block>>,
    ) -> Pieces {
        let count = function.blocks.len();
        let mut pieces =
            Pieces { all: Vec::new(), of_block: Table::filled(count, 0), labels: Table::filled(count, None) };
        let Some(mut owners) = owners else {
            pieces.all.push(Piece { blocks: flow.order.clone(), ..Piece::default() });
            return pieces;
        };
        let busiest = owners[Block::ENTRY];
        if !estimate.dispatchers.is_empty() && flow.order.iter().any(|&block| owners[block] != busiest) {
            owners[Block::ENTRY] = Block::ENTRY;
        }
        let mut indices = Table::filled(count, None);
        for &block in &flow.order {
            let index = *indices[owners[block]].get_or_insert_with(|| {
                pieces.all.push(Piece { calls_others: owners[block] == busiest, ..Piece::default() });
                pieces.all.len() - 1
            });
            pieces.of_block[block] = index;
            let piece = &mut pieces.all[index];
            piece.blocks.push(block);
            let mut cuts =
                flow.arrivals[block].iter().filter(|arrival| owners[arrival.0] != owners[block]).peekable();
            piece.entries.extend(cuts.peek().map(|_| block));
            piece.frequency += cuts.map(|&(from, edge)| estimate.edges[from][edge]).sum::<f32>();
        }
        let mut next = 0;
        for piece in &mut pieces.all {
            piece.labels = next..next + piece.entries.len() as i32;
            piece.entries.iter().zip(next..).for_each(|(&entry, label)| pieces.labels[entry] = Some(label));
            next = piece.labels.end;
        }
        pieces
    }

    pub fn is_split(&self) -> bool {
        self.all.len() > 1
    }
}
