//! Tests several stored results for a NaN at once, by their sum, since a test costs more than an addition.
//! If there is one, the stores are made again with canonical values.

use crate::ir::*;

const CANONICAL: Op = Op::Unary(Unary::Canonical);
const FEWEST_STORES: usize = 3;
/// Their values stay in registers until the test.
const MOST_STORES: usize = 8;

pub fn test_together(function: &mut Function) {
    if !function.placed_nodes().any(|node| function.op(node) == CANONICAL) {
        return;
    }
    let (uses, loops) = (function.use_counts(), Loops::new(&Flow::new(function)));
    let mut blind_uses = Table::filled(function.nodes.len(), 0);
    for node in function.placed_nodes().filter(|&node| function.op(node).treats_nans_alike()) {
        function.arguments(node).iter().for_each(|&argument| blind_uses[argument] += 1);
    }
    for block in function.blocks.keys().filter(|&block| loops.depth[block] > 0) {
        if !matches!(function.blocks[block].exit, Exit::Catch(_)) {
            // Last first, so that the rest stay in this block.
            for stores in groups(function, block, &uses, &blind_uses).iter().rev() {
                test_after(function, block, stores);
            }
        }
    }
}

/// Runs of stores among which nothing else writes, or reads the bits of a NaN.
fn groups(
    function: &Function,
    block: Block,
    uses: &Table<Value, u32>,
    blind_uses: &Table<Value, u32>,
) -> Vec<Vec<Value>> {
    let (mut groups, mut access) = (vec![Vec::new()], None);
    let nodes = &function.blocks[block].nodes;
    for &node in nodes {
        let last = groups.len() - 1;
        match (function.op(node), function.arguments(node)) {
            (Op::Store(own, _), &[_, value])
                if function.op(value) == CANONICAL && uses[value] == 1 && nodes.contains(&value) =>
            {
                if access.replace(own) == Some(own) && groups[last].len() < MOST_STORES {
                    groups[last].push(node);
                } else {
                    groups.push(vec![node]);
                }
            }
            (Op::Load(own, ..), _) if Some(own) == access && blind_uses[node] == uses[node] => {}
            (op, _) if op.effect() == Effect::Pure => {}
            _ => access = None,
        }
    }
    groups.retain(|stores| stores.len() >= FEWEST_STORES);
    groups
}

/// Ends `block` after the last of the stores.
fn test_after(function: &mut Function, block: Block, stores: &[Value]) {
    let mut rest = std::mem::take(&mut function.blocks[block]);
    let end = rest.nodes.iter().rposition(|node| stores.contains(node)).map_or(0, |last| last + 1);
    let mut nodes: Vec<Value> = rest.nodes.drain(..end).collect();
    let (mut again, mut results) = (Vec::new(), Vec::new());
    for &store in stores {
        let (Node { op, ty, at, .. }, arguments) =
            (function.nodes[store], function.arguments(store).to_vec());
        let result = function.arguments(arguments[1])[0];
        nodes.retain(|&node| node != arguments[1]);
        again.extend([arguments[1], function.add(op, ty, &arguments, at)]);
        function.arguments_mut(store)[1] = result;
        results.push(result);
    }
    let Node { ty, at, .. } = function.nodes[results[0]];
    let mut add = |op, ty, arguments: [Value; 2]| {
        nodes.push(function.add(op, ty, &arguments, at));
        nodes[nodes.len() - 1]
    };
    let sum =
        results[1..].iter().fold(results[0], |sum, &result| add(Op::Binary(Binary::Add), ty, [sum, result]));
    let is_nan = add(Op::Compare(Comparison::NOT_EQUAL), Type::I32, [sum, sum]);

    let parameters = std::mem::take(&mut rest.parameters);
    let rest = function.blocks.push(rest);
    let again = function.blocks.push(BlockData { nodes: again, ..BlockData::jump(rest.into()) });
    let edges = [again.into(), rest.into()].into();
    function.blocks[block] =
        BlockData { parameters, nodes, exit: Exit::Branch, operand: Some(is_nan), edges };
}
