//! A poll keeps HotSpot from unrolling a loop, so inner loops that must end soon go without.

use crate::ir::*;

/// Any loop with a larger step is too unusual to be worth a proof.
const LARGEST_STEP: u32 = 1 << 20;

struct InnerLoop<'a> {
    function: &'a Function,
    /// The innermost loop around each value's definition.
    owners: &'a Table<Value, Option<Block>>,
    header: Block,
    /// The header's parameters that change by a fixed step in each round.
    counters: Vec<(Value, i32)>,
}

pub fn remove_from_finite_loops(function: &mut Function) {
    if !function.placed_nodes().any(|node| function.op(node) == Op::Poll) {
        return;
    }
    let flow = Flow::new(function);
    let loops = Loops::new(&flow);
    let mut owners = Table::filled(function.nodes.len(), None);
    let mut bodies = std::collections::BTreeMap::<Block, Vec<Block>>::new();
    for &block in &flow.order {
        let data = &function.blocks[block];
        data.parameters.iter().chain(&data.nodes).for_each(|&value| owners[value] = loops.innermost[block]);
        loops.innermost[block].into_iter().for_each(|header| bodies.entry(header).or_default().push(block));
    }
    loops.parent.iter().flatten().for_each(|outer| drop(bodies.remove(outer)));
    for (header, body) in bodies {
        if is_finite(function, &flow, &loops, &owners, &body) {
            let mut nodes = std::mem::take(&mut function.blocks[header].nodes);
            nodes.retain(|&node| function.op(node) != Op::Poll);
            function.blocks[header].nodes = nodes;
        }
    }
}

fn is_finite(
    function: &Function,
    flow: &Flow,
    loops: &Loops,
    owners: &Table<Value, Option<Block>>,
    body: &[Block],
) -> bool {
    let header = body[0];
    let is_inside = |block: Block| loops.innermost[block] == Some(header);
    let calls = |&block: &Block| {
        function.blocks[block].nodes.iter().any(|&node| matches!(function.op(node), Op::Call(_)))
    };
    let has_side_entry = |&block: &Block| flow.arrivals[block].iter().any(|arrival| !is_inside(arrival.0));
    if body.iter().any(calls) || body[1..].iter().any(has_side_entry) {
        return false;
    }
    let latches = flow.arrivals[header].iter().filter(|arrival| flow.is_back_edge(arrival.0, header));
    let latches: Vec<&Edge> = latches.map(|&(from, index)| &function.blocks[from].edges[index]).collect();
    let counters =
        (function.blocks[header].parameters.iter().enumerate()).filter_map(|(place, &parameter)| {
            let mut steps = latches.iter().map(|edge| distance(function, parameter, edge.arguments[place]));
            steps.next()?.filter(|&first| steps.all(|step| step == Some(first))).map(|step| (parameter, step))
        });
    let inner = InnerLoop { function, owners, header, counters: counters.collect() };

    // A block runs in every round unless an edge passes over it.
    let mut furthest = 0;
    body.iter().any(|&block| {
        let (always_runs, data) = (furthest <= flow.rank[block], &function.blocks[block]);
        for next in data.successors().filter(|&next| is_inside(next)) {
            furthest = furthest.max(if next == header { u32::MAX } else { flow.rank[next] });
        }
        always_runs && (inner.sweeps_memory(data) || inner.counts_to_exit(data, is_inside))
    })
}

/// The constant by which `value` exceeds `start`.
fn distance(function: &Function, start: Value, mut value: Value) -> Option<i32> {
    let mut total = 0_i32;
    while value != start {
        let (Op::Binary(Binary::Add), &[left, right]) = (function.op(value), function.arguments(value))
        else {
            return None;
        };
        (total, value) = (total.wrapping_add(function.constant(right)? as i32), left);
    }
    Some(total).filter(|_| function.ty(start) == Type::I32)
}

impl InnerLoop<'_> {
    /// How much a value changes from one round to the next.
    fn step(&self, value: Value, depth: u32) -> Option<i32> {
        if self.owners[value] != Some(self.header) {
            return Some(0);
        }
        let step = |operand| self.step(operand, depth.checked_sub(1)?);
        match (self.function.op(value), self.function.arguments(value)) {
            (Op::Binary(Binary::Add), &[left, right]) => step(left)?.checked_add(step(right)?),
            (Op::Binary(Binary::Subtract), &[left, right]) => step(left)?.checked_sub(step(right)?),
            (Op::Binary(Binary::ShiftLeft), &[left, right]) => {
                Some(step(left)? << (self.function.constant(right)? % 32))
            }
            _ => self.counters.iter().find(|counter| counter.0 == value).map(|counter| counter.1),
        }
    }

    /// An address that keeps moving leaves guest memory in the end.
    fn sweeps_memory(&self, block: &BlockData) -> bool {
        block.nodes.iter().any(|&node| {
            matches!(self.function.op(node), Op::Load(..) | Op::Store(..))
                && self
                    .step(self.function.arguments(node)[0], 4)
                    .is_some_and(|step| (1..LARGEST_STEP).contains(&step.unsigned_abs()))
        })
    }

    /// A counter that steps by one comes to equal any fixed value.
    fn counts_to_exit(&self, block: &BlockData, is_inside: impl Fn(Block) -> bool) -> bool {
        let (Exit::Branch, Some(condition)) = (&block.exit, block.operand) else { return false };
        let (Op::Compare(comparison), &[left, right]) =
            (self.function.op(condition), self.function.arguments(condition))
        else {
            return false;
        };
        let when_equal = block.edges[usize::from(!comparison.includes(Comparison::EQUAL))].target;
        let steps = (self.step(left, 4), self.step(right, 4));
        !is_inside(when_equal) && matches!(steps, (Some(0), Some(-1 | 1)) | (Some(-1 | 1), Some(0)))
    }
}
