//! Cuts a large function where control passes least often.

use super::frequency::Estimate;
use super::{Trees, size};
use crate::ir::*;
use rustc_hash::FxHashMap;
use std::collections::BinaryHeap;

/// A longer switch becomes a search among shorter ones.
const MOST_CASES: usize = 256;
/// A piece grows past this only to keep a hot path whole, since large methods compile slowly and badly.
const COMFORTABLE: usize = 4500;
/// A path is hot if the hottest block beside it runs no more than this many times as often.
const HOT_RATIO: f32 = 20.0;
/// The piece with a switch of this many opcodes holds none of them: C2 would hoist what a few share into
/// the path of all.
const MANY_OPCODES: usize = 40;
/// It holds only what runs at least once in this many rounds.
const DISPATCH_RATIO: f32 = 5.0;
/// The bytes that a cut edge adds at its source.
const CUT: usize = 10;

/// Makes every block small, above all the entry, which must stay in the first piece.
pub fn prepare(function: &mut Function) {
    if !matches!(function.blocks[Block::ENTRY].exit, Exit::Catch(Catch { whole_function: true, .. })) {
        let parameters = std::mem::take(&mut function.blocks[Block::ENTRY].parameters);
        let body = std::mem::take(&mut function.blocks[Block::ENTRY]);
        let body = function.blocks.push(body);
        function.blocks[Block::ENTRY] = BlockData { parameters, ..BlockData::jump(body.into()) };
    }
    let mut next = 0;
    while next < function.blocks.len() {
        shorten_switch(function, Block(next as u32));
        next += 1;
    }
}

fn shorten_switch(function: &mut Function, block: Block) {
    let BlockData { exit: Exit::Switch(cases), operand: Some(key), edges, .. } = &function.blocks[block]
    else {
        return;
    };
    let (cases, key, mut edges) = (cases.clone(), *key, edges.clone());
    for edge in edges.iter_mut().filter(|edge| !edge.arguments.is_empty()) {
        *edge = function.blocks.push(BlockData::jump(edge.clone())).into();
    }
    if cases.len() <= MOST_CASES {
        function.blocks[block].edges = edges;
        return;
    }
    let (lower, upper) = cases.split_at(cases.len() / 2);
    let halves = [lower, upper].map(|cases| {
        let mut half = BlockData { operand: Some(key), ..BlockData::jump(edges[0].clone()) };
        let mut renumbered = FxHashMap::default();
        let mut renumber = |edge: u32| {
            *renumbered.entry(edge).or_insert_with(|| {
                half.edges.push(edges[edge as usize].clone());
                half.edges.len() as u32 - 1
            })
        };
        half.exit = Exit::Switch(cases.iter().map(|&(key, edge)| (key, renumber(edge))).collect());
        Edge::from(function.blocks.push(half))
    });
    let pivot = function.add(Op::constant((upper[0].0 as u32).into()), Type::I32, &[], function.address);
    let is_lower = function.add(Op::Compare(Comparison::LESS), Type::I32, &[key, pivot], function.address);
    let data = &mut function.blocks[block];
    data.nodes.push(is_lower);
    (data.exit, data.operand, data.edges) = (Exit::Branch, Some(is_lower), halves.into());
}

/// The edges between two clusters, in both directions.
#[derive(Clone, Copy, Default)]
struct Link {
    frequency: f32,
    edges: usize,
}

#[derive(Clone, Default)]
struct Cluster {
    /// With the cost of its cut edges.
    size: usize,
    /// Of what C2 will inline into one method.
    share: f32,
    /// The loop that it lies in, of those that get methods of their own.
    nest: Option<Block>,
    /// It holds an interpreter's main switch.
    dispatches: bool,
    /// The frequency of its hottest block.
    peak: f32,
    links: FxHashMap<Block, Link>,
    merged_into: Option<Block>,
}

struct Clusters(Table<Block, Cluster>);

impl Clusters {
    fn link(&mut self, ends: [Block; 2], added: Link) {
        for (from, to) in [(ends[0], ends[1]), (ends[1], ends[0])] {
            let link = self.0[from].links.entry(to).or_default();
            (link.frequency, link.edges) = (link.frequency + added.frequency, link.edges + added.edges);
        }
    }

    /// Crossings saved for each byte taken on. Large clusters wait, so that they take in whole paths.
    /// Positive floats order as their bits do.
    fn priority(&self, [a, b]: [Block; 2]) -> Option<u32> {
        let (link, sizes) = (self.0[a].links.get(&b)?, [a, b].map(|end| self.0[end].size as f32));
        let (small, large) = (sizes[0].min(sizes[1]), sizes[0].max(sizes[1]));
        Some((link.frequency / small / (large / small).sqrt().sqrt()).to_bits())
    }

    /// Whether the hottest block of the two runs at most `ratio` times as often as their link.
    fn is_within(&self, [a, b]: [Block; 2], ratio: f32) -> bool {
        self.0[a].links[&b].frequency * ratio >= self.0[a].peak.max(self.0[b].peak)
    }

    fn joint_size(&self, [a, b]: [Block; 2]) -> usize {
        self.0[a].size + self.0[b].size - CUT * self.0[a].links[&b].edges
    }

    fn fit_together(&self, pair: [Block; 2], budget: usize) -> bool {
        let [a, b] = pair.map(|end| &self.0[end]);
        let bytes = if self.is_within(pair, HOT_RATIO) { budget } else { budget.min(COMFORTABLE) };
        let is_opcode = (a.dispatches || b.dispatches) && !self.is_within(pair, DISPATCH_RATIO);
        !is_opcode && a.nest == b.nest && self.joint_size(pair) <= bytes && a.share + b.share <= 1.0
    }

    /// Returns the pairs whose link changed.
    fn merge(&mut self, mut ends: [Block; 2]) -> Vec<[Block; 2]> {
        ends.sort_by_key(|&end| self.0[end].links.len());
        let [absorbed, kept] = ends;
        self.0[kept].size = self.joint_size(ends);
        self.0[kept].share += self.0[absorbed].share;
        self.0[kept].dispatches |= self.0[absorbed].dispatches;
        self.0[kept].peak = self.0[kept].peak.max(self.0[absorbed].peak);
        self.0[absorbed].merged_into = Some(kept);
        let mut changed = Vec::new();
        for (other, link) in std::mem::take(&mut self.0[absorbed].links) {
            self.0[other].links.remove(&absorbed);
            if other != kept {
                self.link([kept, other], link);
                changed.push([kept, other]);
            }
        }
        changed
    }

    fn owner(&self, block: Block) -> Block {
        std::iter::successors(Some(block), |&block| self.0[block].merged_into).last().unwrap_or(block)
    }
}

/// Names, for each block, one block that stands for its piece.
pub fn partition(
    function: &Function,
    flow: &Flow,
    trees: &Trees,
    estimate: &Estimate,
    shares: &Table<Block, f32>,
    nests: &Table<Block, Option<Block>>,
    budget: usize,
) -> Table<Block, Block> {
    let mut clusters = Clusters(Table::filled(function.blocks.len(), Cluster::default()));
    let mut pairs = Vec::new();
    for &block in &flow.order[1..] {
        clusters.0[block].size += size::of_block(function, trees, block);
        clusters.0[block].share = shares[block];
        clusters.0[block].nest = nests[block];
        clusters.0[block].peak = estimate.blocks[block];
        for (next, &frequency) in
            function.blocks[block].successors().zip(&estimate.edges[block]).filter(|edge| edge.0 != block)
        {
            clusters.link([block, next], Link { frequency, edges: 1 });
            clusters.0[block].size += CUT;
            pairs.push([block, next]);
        }
    }
    if let Some(&main) = estimate.dispatchers.first() {
        clusters.0[main].dispatches = function.blocks[main].edges.len() >= MANY_OPCODES;
    }
    // Switches that share opcodes belong in the busiest piece, which alone calls the others directly.
    for pair in estimate.dispatchers.windows(2).map(|pair| [pair[0], pair[1]]) {
        clusters
            .link(pair, Link { frequency: estimate.blocks[pair[0]].min(estimate.blocks[pair[1]]), edges: 0 });
        pairs.push(pair);
    }
    let mut queue: BinaryHeap<_> =
        pairs.into_iter().filter_map(|pair| Some((clusters.priority(pair)?, pair))).collect();
    while let Some((queued, pair)) = queue.pop() {
        match clusters.priority(pair) {
            // Growth lowers the priority of all a cluster's links; they are corrected as they come up.
            Some(priority) if f32::from_bits(priority) < 0.9 * f32::from_bits(queued) => {
                queue.push((priority, pair))
            }
            Some(_) if clusters.fit_together(pair, budget) => {
                let changed = clusters.merge(pair);
                queue.extend(changed.into_iter().filter_map(|pair| Some((clusters.priority(pair)?, pair))));
            }
            _ => {}
        }
    }
    let mut owners: Table<Block, Block> = function.blocks.keys().map(|block| clusters.owner(block)).collect();
    // The busiest piece calls the others, so that control passes through it for nothing.
    let traffic = |&block: &Block| {
        let mut frequencies: Vec<f32> = clusters.0[block].links.values().map(|link| link.frequency).collect();
        frequencies.sort_by(f32::total_cmp);
        frequencies.iter().sum::<f32>().to_bits()
    };
    let busiest = flow.order[1..]
        .iter()
        .copied()
        .filter(|&block| owners[block] == block && nests[block].is_none())
        .max_by_key(traffic);
    owners[Block::ENTRY] = busiest.unwrap_or(Block::ENTRY);
    owners
}
