//! Compilers copy an interpreter's decoding of its next instruction to the end of every case. This
//! moves it back in front of the switch, so that more cases fit in one method and fewer values leave them.

use crate::ir::*;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

/// Fewer copies than this stay where they are.
const FEWEST_COPIES: usize = 6;

/// An operation, with those of its operands that are literals.
type Shape = (Op, Type, SmallVec<[Option<Value>; 2]>);

pub fn share_decoding(function: &mut Function) -> bool {
    let is_dispatch =
        |data: &BlockData| matches!(data.exit, Exit::Switch(_)) && data.edges.len() > FEWEST_COPIES;
    if !function.blocks.iter().any(is_dispatch) {
        return false;
    }
    let (flow, mut uses) = (Flow::new(function), function.use_counts());
    let mut pending: Vec<(Block, Vec<Block>)> = Vec::new();
    for &block in flow.order.iter().filter(|&&block| is_dispatch(&function.blocks[block])) {
        let jumps_back = |&from: &Block| {
            flow.is_back_edge(from, block) && matches!(function.blocks[from].exit, Exit::Jump)
        };
        pending
            .push((block, flow.arrivals[block].iter().map(|arrival| arrival.0).filter(jumps_back).collect()));
    }
    let count = function.blocks.len();
    while let Some((target, sources)) = pending.pop() {
        if let Some((place, shape, alike)) = commonest(function, &uses, &sources) {
            pending.push((target, sources.into_iter().filter(|source| !alike.contains(source)).collect()));
            pending.push((share(function, &mut uses, target, place, shape, &alike), alike));
        }
    }
    function.blocks.len() > count
}

fn arguments(function: &Function, source: Block) -> &[Value] {
    &function.blocks[source].edges[0].arguments
}

/// The place and shape of the argument that most blocks compute alike and last, and those blocks.
fn commonest(
    function: &Function,
    uses: &Table<Value, u32>,
    sources: &[Block],
) -> Option<(usize, Shape, Vec<Block>)> {
    let (mut groups, mut indices) = (Vec::<(usize, Shape, Vec<Block>)>::new(), FxHashMap::default());
    for &source in sources {
        let nodes = function.blocks[source].nodes.iter().rev();
        let mut is_overtaken = false;
        for &node in nodes {
            let op = function.op(node);
            is_overtaken |= op.effect() >= Effect::Writes;
            let can_move =
                matches!(op, Op::Unary(_) | Op::Binary(_)) || matches!(op, Op::Load(..)) && !is_overtaken;
            let place = arguments(function, source).iter().position(|&argument| argument == node);
            if let Some(place) = place.filter(|_| can_move && uses[node] == 1) {
                let literals =
                    function.arguments(node).iter().map(|&it| function.is_literal(it).then_some(it));
                let key = (place, (op, function.ty(function.arguments(node)[0]), literals.collect()));
                let index = *indices.entry(key.clone()).or_insert_with(|| {
                    groups.push((key.0, key.1, Vec::new()));
                    groups.len() - 1
                });
                groups[index].2.push(source);
            }
        }
    }
    groups
        .into_iter()
        .max_by_key(|group| group.2.len())
        .filter(|group| group.2.len() >= FEWEST_COPIES.max(sources.len() / 3))
}

/// Sends the `sources` to a new block, which computes their argument at `place` and goes on to `target`.
fn share(
    function: &mut Function,
    uses: &mut Table<Value, u32>,
    target: Block,
    place: usize,
    (op, _, literals): Shape,
    sources: &[Block],
) -> Block {
    let shared = function.blocks.push(BlockData::default());
    let column = |function: &Function, place: usize| -> Vec<Value> {
        sources.iter().map(|&source| arguments(function, source)[place]).collect()
    };
    // What each source passes for each of the new block's parameters. Equal columns are one.
    let mut columns: Vec<(Vec<Value>, Value)> = Vec::new();
    let mut parameter = |function: &mut Function, column: Vec<Value>, like: Value| {
        if let Some((_, known)) = columns.iter().find(|known| known.0 == column) {
            column.iter().for_each(|&value| uses[value] -= 1);
            return *known;
        }
        let Op::Parameter(variable) = function.op(like) else { unreachable!("blocks take parameters") };
        let parameter = function.add_parameter(shared, variable, function.ty(column[0]));
        columns.push((column, parameter));
        parameter
    };
    let (wanted, moved) = (function.blocks[target].parameters.clone(), column(function, place));
    let mut passed: SmallVec<[Value; 4]> = wanted.clone();
    for other in (0..wanted.len()).filter(|&other| other != place) {
        passed[other] = parameter(function, column(function, other), wanted[other]);
    }
    let mut operands = Vec::new();
    for (index, literal) in literals.into_iter().enumerate() {
        let column = moved.iter().map(|&node| function.arguments(node)[index]).collect();
        operands.push(literal.unwrap_or_else(|| parameter(function, column, wanted[place])));
    }
    passed[place] = function.add(op, function.ty(moved[0]), &operands, function.nodes[moved[0]].at);
    let data = &mut function.blocks[shared];
    data.nodes.push(passed[place]);
    (data.exit, data.edges) = (Exit::Jump, [Edge { target, arguments: passed }].into_iter().collect());
    for (index, &source) in sources.iter().enumerate() {
        let data = &mut function.blocks[source];
        data.nodes.retain(|&node| node != moved[index]);
        data.edges[0] =
            Edge { target: shared, arguments: columns.iter().map(|column| column.0[index]).collect() };
    }
    shared
}
