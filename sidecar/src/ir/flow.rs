//! The shape of a function's control flow: block order, predecessors and loops.

use super::{Block, Function, Table};
use smallvec::SmallVec;

/// An edge, by its source and its index there.
pub type Arrival = (Block, usize);

pub struct Flow {
    /// The reachable blocks in reverse postorder. A block's first successor follows it if it can.
    pub order: Vec<Block>,
    /// Each block's place in `order`; `u32::MAX` if it is unreachable.
    pub rank: Table<Block, u32>,
    pub arrivals: Table<Block, SmallVec<[Arrival; 2]>>,
}

impl Flow {
    pub fn new(function: &Function) -> Flow {
        Flow::of(function.blocks.len(), |block| &function.blocks[block].edges, |edge| edge.target)
    }

    /// Of any graph of `count` blocks.
    pub fn of<'a, E: 'a>(
        count: usize,
        edges: impl Fn(Block) -> &'a [E],
        target: impl Fn(&E) -> Block,
    ) -> Flow {
        let mut seen = Table::filled(count, false);
        let mut order = Vec::with_capacity(count);
        let mut path = vec![(Block::ENTRY, edges(Block::ENTRY).len())];
        while let Some((block, left)) = path.last_mut() {
            if *left == 0 {
                order.push(*block);
                path.pop();
                continue;
            }
            *left -= 1;
            let next = target(&edges(*block)[*left]);
            if !std::mem::replace(&mut seen[next], true) {
                path.push((next, edges(next).len()));
            }
        }
        order.reverse();
        let mut rank = Table::filled(count, u32::MAX);
        let mut arrivals: Table<Block, SmallVec<_>> = Table::filled(count, SmallVec::new());
        for (place, &block) in order.iter().enumerate() {
            rank[block] = place as u32;
            for (index, edge) in edges(block).iter().enumerate() {
                arrivals[target(edge)].push((block, index));
            }
        }
        Flow { order, rank, arrivals }
    }

    /// Each block's immediate dominator, if every loop has one entry. The entry is its own.
    pub fn dominators(&self) -> Table<Block, Block> {
        let mut dominators = Table::filled(self.rank.len(), Block::ENTRY);
        for &block in &self.order[1..] {
            let common = |mut a: Block, mut b: Block| {
                while a != b {
                    if self.rank[a] > self.rank[b] { a = dominators[a] } else { b = dominators[b] }
                }
                a
            };
            let sources = self.arrivals[block].iter().map(|arrival| arrival.0);
            let forward = sources.filter(|&from| !self.is_back_edge(from, block));
            dominators[block] = forward.reduce(common).unwrap_or(Block::ENTRY);
        }
        dominators
    }

    /// Every cycle has such an edge.
    pub fn is_back_edge(&self, from: Block, to: Block) -> bool {
        self.rank[to] <= self.rank[from]
    }

    pub fn is_header(&self, block: Block) -> bool {
        self.arrivals[block].last().is_some_and(|&(from, _)| self.is_back_edge(from, block))
    }
}

/// How loops nest. A loop with several entries counts the blocks that come after its header.
pub struct Loops {
    /// The header of the innermost loop around each block. A header is in its own loop.
    pub innermost: Table<Block, Option<Block>>,
    /// For a header, the header of the next loop out.
    pub parent: Table<Block, Option<Block>>,
    pub depth: Table<Block, u32>,
}

impl Loops {
    pub fn new(flow: &Flow) -> Loops {
        let count = flow.rank.len();
        let (mut innermost, mut parent) = (Table::filled(count, None), Table::filled(count, None));
        // Stands for all blocks of the outermost loop found so far around a block.
        let mut outermost: Table<Block, Block> = flow.rank.keys().collect();
        let mut pending = Vec::new();
        for &header in flow.order.iter().rev().filter(|&&block| flow.is_header(block)) {
            innermost[header] = Some(header);
            pending.extend(flow.arrivals[header].iter().map(|arrival| arrival.0));
            while let Some(mut block) = pending.pop() {
                while outermost[block] != block {
                    outermost[block] = outermost[outermost[block]];
                    block = outermost[block];
                }
                if flow.rank[block] > flow.rank[header] {
                    outermost[block] = header;
                    let link = if innermost[block].is_some() { &mut parent } else { &mut innermost };
                    link[block] = Some(header);
                    pending.extend(flow.arrivals[block].iter().map(|arrival| arrival.0));
                }
            }
        }
        let mut depth = Table::filled(count, 0);
        for &block in &flow.order {
            depth[block] = match innermost[block] {
                Some(header) if header == block => parent[block].map_or(0, |outer| depth[outer]) + 1,
                Some(header) => depth[header],
                None => 0,
            };
        }
        Loops { innermost, parent, depth }
    }

    pub fn contains(&self, header: Block, block: Block) -> bool {
        std::iter::successors(self.innermost[block], |&inner| self.parent[inner]).any(|found| found == header)
    }

    /// Whether the edge leaves the innermost loop around its source.
    pub fn is_exit(&self, from: Block, to: Block) -> bool {
        self.innermost[from].is_some_and(|header| !self.contains(header, to))
    }
}
