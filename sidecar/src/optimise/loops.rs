//! Puts inner loops into the shape that C2 counts, so that it unrolls them and hoists their bounds
//! checks: no poll, if they must end soon anyway, and a signed comparison as the test.

use crate::ir::*;

/// Any loop with a larger step is too unusual to be worth a proof.
const LARGEST_STEP: u32 = 1 << 20;

/// In blocks. Longer loops gain too little from [`sink_canonical`] to be searched.
const LONGEST_SINKING_LOOP: usize = 8;

struct InnerLoop<'a> {
    function: &'a Function,
    /// The innermost loop around each value's definition.
    owners: &'a Table<Value, Option<Block>>,
    loops: &'a Loops,
    header: Block,
    /// The header's parameters that change by a fixed step in each round.
    counters: Vec<(Value, i32)>,
}

pub fn shape_inner_loops(function: &mut Function) {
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
    loops.parent.iter().flatten().for_each(|outer| _ = bodies.remove(outer));
    let finite = bodies.values().filter_map(|body| {
        // Its poll can move only if the stack pointer comes from outside.
        let poll = find_poll(function, body[0])
            .filter(|&poll| owners[function.arguments(poll)[0]] != Some(body[0]))?;
        let inner = InnerLoop::new(function, &flow, &loops, &owners, body)
            .filter(|inner| inner.is_finite(&flow, body))?;
        Some((body, poll, body.iter().rev().find_map(|&block| inner.signed_test(block))))
    });
    let finite: Vec<_> = finite.collect();
    bodies.values().for_each(|body| sink_canonical(function, &flow, body));
    for &(body, poll, _) in &finite {
        let header = body[0];
        function.blocks[header].nodes.retain(|&node| node != poll);
        // A round with a call may take any time.
        let mut places: Vec<_> =
            body.iter().filter_map(|&block| Some((block, first_call(function, block)?))).collect();
        // The loop around it may have relied on this poll.
        if loops.parent[header].is_some_and(|outer| find_poll(function, outer).is_none()) {
            let entries =
                flow.arrivals[header].iter().filter(|arrival| !flow.is_back_edge(arrival.0, header));
            places.extend(entries.map(|&(block, _)| (block, function.blocks[block].nodes.len())));
        }
        for (block, place) in places {
            let copy =
                function.add(Op::Poll, Type::Void, &[function.arguments(poll)[0]], function.nodes[poll].at);
            function.blocks[block].nodes.insert(place, copy);
        }
    }
    for (body, poll, test) in finite {
        test.into_iter().for_each(|test| test.insert(function, body[0], poll));
    }
}

fn find_poll(function: &Function, block: Block) -> Option<Value> {
    function.blocks[block].nodes.iter().copied().find(|&node| function.op(node) == Op::Poll)
}

fn first_call(function: &Function, block: Block) -> Option<usize> {
    function.blocks[block].nodes.iter().position(|&node| function.op(node).callee().is_some())
}

/// Moves a block's work to a new block, which it then leads to.
fn split_header(function: &mut Function, header: Block) -> Block {
    let work = std::mem::take(&mut function.blocks[header]);
    let copy = |&parameter: &Value| {
        let Node { op, ty, at, .. } = function.nodes[parameter];
        function.add(op, ty, &[], at)
    };
    let arguments = work.parameters.iter().map(copy).collect();
    let edge = Edge { arguments, target: function.blocks.push(work) };
    function.blocks[header] =
        BlockData { parameters: edge.arguments.clone(), ..BlockData::jump(edge.clone()) };
    edge.target
}

/// A NaN that only the code after a loop can see is made canonical there, once.
fn sink_canonical(function: &mut Function, flow: &Flow, body: &[Block]) {
    let is_canonical = |function: &Function, node: Value| function.op(node) == Op::Unary(Unary::Canonical);
    let blocks = || body.iter().map(|&block| &function.blocks[block]);
    let mut unused: Vec<Value> = blocks()
        .flat_map(|block| &block.nodes)
        .copied()
        .filter(|&node| is_canonical(function, node))
        .collect();
    if unused.is_empty() || body.len() > LONGEST_SINKING_LOOP {
        return;
    }
    let exits: Vec<Block> =
        blocks().flat_map(BlockData::successors).filter(|next| !body.contains(next)).collect();
    let Some(&exit) = exits.first().filter(|&&exit| exits.len() == 1 && flow.arrivals[exit].len() == 1)
    else {
        return;
    };
    for block in blocks() {
        let used =
            block.nodes.iter().flat_map(|&node| function.arguments(node)).copied().chain(block.exit_values());
        used.for_each(|value| unused.retain(|&node| node != value));
    }
    body.iter().for_each(|&block| function.blocks[block].nodes.retain(|node| !unused.contains(node)));
    function.blocks[exit].nodes.splice(..0, unused);
}

/// A comparison that C2 can count by, to be tried before a loop's own.
struct SignedTest {
    block: Block,
    comparison: Comparison,
    operands: [Value; 2],
    /// The index of the edge that stays in the loop.
    stays: usize,
    /// The loop's own test is unsigned, and this one equals it unless an operand is negative.
    /// Otherwise the loop's own is for inequality, which this one implies.
    needs_signs: bool,
}

impl SignedTest {
    /// The old test stays, on a path that C2 sees is never taken.
    fn insert(mut self, function: &mut Function, header: Block, poll: Value) {
        let data = function.blocks[self.block].clone();
        let Some(old) = data.operand else { return };
        let at = function.nodes[old].at;
        let mut add = |op, arguments: &[Value]| function.add(op, Type::I32, arguments, at);
        let (signed, zero) = (add(Op::Compare(self.comparison), &self.operands), add(Op::constant(0), &[]));
        let signs = add(Op::Binary(Binary::Or), &self.operands);
        let positive = add(Op::Compare(Comparison::LESS.negated()), &[signs, zero]);
        let (op, arguments) = (function.op(old), function.arguments(old).to_vec());
        let old = function.add(op, Type::I32, &arguments, at);

        let branch = |nodes: Vec<Value>, edges: [Edge; 2]| BlockData {
            operand: nodes.last().copied(),
            nodes,
            exit: Exit::Branch,
            edges: edges.into(),
            ..BlockData::default()
        };
        let [mut stay, leave] = [self.stays, 1 - self.stays].map(|index| data.edges[index].clone());
        let mut old_edges = [stay.clone(), leave.clone()];
        if stay.target == header {
            // C2 counts only a loop with one edge back, so the old test closes a second loop around it.
            stay.target = split_header(function, header);
            function.blocks[header].nodes.push(poll);
            self.block = if self.block == header { stay.target } else { self.block };
        }
        old_edges.swap(0, self.stays);
        let fallback = Edge::from(function.blocks.push(branch(vec![old], old_edges)));
        let ending = if self.needs_signs {
            branch(
                vec![signs, positive],
                [function.blocks.push(branch(vec![signed], [stay, leave])).into(), fallback],
            )
        } else {
            branch(vec![signed], [stay, fallback])
        };
        let block = &mut function.blocks[self.block];
        block.nodes.extend(ending.nodes);
        (block.operand, block.edges) = (ending.operand, ending.edges);
    }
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

impl<'a> InnerLoop<'a> {
    /// `None` if it has a second entry, or calls before which it could not poll.
    fn new(
        function: &'a Function,
        flow: &Flow,
        loops: &'a Loops,
        owners: &'a Table<Value, Option<Block>>,
        body: &[Block],
    ) -> Option<Self> {
        let header = body[0];
        let latches = flow.arrivals[header].iter().filter(|arrival| flow.is_back_edge(arrival.0, header));
        let latches: Vec<&Edge> = latches.map(|&(from, index)| &function.blocks[from].edges[index]).collect();
        let counters =
            (function.blocks[header].parameters.iter().enumerate()).filter_map(|(place, &parameter)| {
                let mut steps =
                    latches.iter().map(|edge| distance(function, parameter, edge.arguments[place]));
                steps
                    .next()?
                    .filter(|&first| steps.all(|step| step == Some(first)))
                    .map(|step| (parameter, step))
            });
        let inner = InnerLoop { function, owners, loops, header, counters: counters.collect() };
        let calls = |&block: &Block| !function.has_fixed_frame && first_call(function, block).is_some();
        let has_side_entry =
            |&block: &Block| flow.arrivals[block].iter().any(|arrival| !inner.contains(arrival.0));
        (!body.iter().any(calls) && !body[1..].iter().any(has_side_entry)).then_some(inner)
    }

    fn contains(&self, block: Block) -> bool {
        self.loops.innermost[block] == Some(self.header)
    }

    /// One that calls in every round has nothing to gain, and does not count.
    fn is_finite(&self, flow: &Flow, body: &[Block]) -> bool {
        // A block runs in every round unless an edge passes over it.
        let mut furthest = 0;
        let in_every_round = body.iter().copied().filter(|&block| {
            let always_runs = furthest <= flow.rank[block];
            for next in self.function.blocks[block].successors().filter(|&next| self.contains(next)) {
                furthest = furthest.max(if next == self.header { u32::MAX } else { flow.rank[next] });
            }
            always_runs
        });
        let blocks: Vec<Block> = in_every_round.collect();
        blocks.iter().all(|&block| first_call(self.function, block).is_none())
            && blocks
                .iter()
                .any(|&block| self.sweeps_memory(&self.function.blocks[block]) || self.counts_to_exit(block))
    }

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

    /// For a block that leaves the loop by comparing a counter with a limit: the edge that stays, when
    /// it is taken, the two operands, and the counter's step.
    fn exit_test(&self, block: Block) -> Option<(usize, Comparison, [Value; 2], i32)> {
        let data = &self.function.blocks[block];
        let condition = data.operand.filter(|_| matches!(data.exit, Exit::Branch))?;
        let (Op::Compare(comparison), &[left, right]) =
            (self.function.op(condition), self.function.arguments(condition))
        else {
            return None;
        };
        let stays = 1 - data.successors().position(|next| !self.contains(next))?;
        let comparison = if stays == 0 { comparison } else { comparison.negated() };
        match (self.step(left, 4)?, self.step(right, 4)?) {
            (0, 0) => None,
            (step, 0) => Some((stays, comparison, [left, right], step)),
            (0, step) => Some((stays, comparison.swapped(), [right, left], step)),
            _ => None,
        }
    }

    /// A counter that steps by one comes to equal any limit.
    fn counts_to_exit(&self, block: Block) -> bool {
        self.exit_test(block).is_some_and(|(_, stays_if, _, step)| {
            step.unsigned_abs() == 1 && !stays_if.includes(Comparison::EQUAL)
        })
    }

    fn signed_test(&self, block: Block) -> Option<SignedTest> {
        let (stays, stays_if, operands, step) = self.exit_test(block)?;
        let ([less, equal, greater], needs_signs) = (stays_if.outcomes(), stays_if.is_unsigned());
        let comparison = match step {
            _ if needs_signs => stays_if.signed(),
            2.. if less && greater && !equal => Comparison::LESS,
            ..-1 if less && greater && !equal => Comparison::GREATER,
            _ => return None,
        };
        Some(SignedTest { block, comparison, operands, stays, needs_signs })
    }
}
