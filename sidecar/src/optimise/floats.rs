//! Lets arithmetic that must follow `fenv.h` use the JVM's own, whenever that would neither round
//! differently nor raise a flag that is not yet raised.
//!
//! A whole expression is computed plainly and then checked, since infinities and NaNs carry through
//! to its result. If a check fails, the runtime computes it again.

use crate::ir::*;

const MOST_OPERATIONS: usize = 12;

pub fn try_plain_arithmetic(function: &mut Function) {
    if !function.placed_nodes().any(|node| function.op(node).plain_arithmetic().is_some()) {
        return;
    }
    let uses = function.use_counts();
    for block in function.blocks.keys() {
        while let Some(expression) = last_expression(function, block, &uses) {
            speculate(function, block, &expression);
        }
    }
}

/// The block's last strict operation, after those that only it needs.
fn last_expression(function: &Function, block: Block, uses: &Table<Value, u32>) -> Option<Vec<Value>> {
    let nodes = &function.blocks[block].nodes;
    let root = nodes.iter().rposition(|&node| function.op(node).plain_arithmetic().is_some())?;
    let mut members = vec![nodes[root]];
    for &node in nodes[..root].iter().rev() {
        match function.op(node) {
            op if op.plain_arithmetic().is_some() => {
                let is_operand = members.iter().any(|&member| function.arguments(member).contains(&node));
                if is_operand && uses[node] == 1 && members.len() < MOST_OPERATIONS {
                    members.push(node);
                }
            }
            // It might read or change the control register.
            Op::Call(_) | Op::Runtime(_) | Op::Poll => break,
            _ => {}
        }
    }
    members.reverse();
    Some(members)
}

/// Ends `block` before the expression's root, which becomes the parameter of the rest.
fn speculate(function: &mut Function, block: Block, members: &[Value]) {
    let root = members[members.len() - 1];
    let Node { ty, at, .. } = function.nodes[root];
    let mut rest = std::mem::take(&mut function.blocks[block]);
    let mut nodes: Vec<Value> = rest.nodes.iter().copied().take_while(|&node| node != root).collect();
    rest.nodes.drain(..=nodes.len());
    nodes.retain(|node| !members.contains(node));
    function.blocks[block].parameters = std::mem::replace(&mut rest.parameters, [root].into_iter().collect());
    let rest = function.blocks.push(rest);
    let finish = |nodes: Vec<Value>, result: Value| {
        BlockData { nodes, ..BlockData::jump(Edge { target: rest, arguments: [result].into_iter().collect() }) }
    };
    let copy = |function: &mut Function, copies: &[Value], op: Op| {
        let member = members[copies.len()];
        let copied = |argument: &Value| members.iter().position(|it| it == argument).map_or(*argument, |it| copies[it]);
        let arguments: Vec<Value> = function.arguments(member).iter().map(copied).collect();
        function.add(op, function.ty(member), &arguments, function.nodes[member].at)
    };

    let mut exact = Vec::new();
    for &member in members {
        exact.push(copy(function, &exact, function.op(member)));
    }
    let result = exact[exact.len() - 1];
    let exact = function.blocks.push(finish(exact, result));

    let (mut current, mut copies) = (block, Vec::new());
    let mut require = |function: &mut Function, mut nodes: Vec<Value>, comparison, operands: [Value; 2]| {
        nodes.push(function.add(Op::Compare(comparison), Type::I32, &operands, at));
        let next = function.blocks.push(BlockData::default());
        let data = &mut function.blocks[std::mem::replace(&mut current, next)];
        (data.exit, data.operand, data.edges) = (Exit::Branch, nodes.last().copied(), [next.into(), exact.into()].into());
        data.nodes = nodes;
    };
    let mut bound = |function: &mut Function, mut nodes: Vec<Value>, value: Value, comparison, limits: (f32, f64)| {
        let ty = function.ty(value);
        let limit = Op::constant(if ty == Type::F32 { limits.0.to_bits().into() } else { limits.1.to_bits() });
        let operands = match ty {
            Type::I32 => [value, function.add(Op::constant(0), ty, &[], at)],
            _ => [function.add(Op::Runtime(Routine::Magnitude), ty, &[value], at), function.add(limit, ty, &[], at)],
        };
        nodes.extend((operands[0] != value).then_some(operands[0]));
        require(function, nodes, comparison, operands);
    };
    let settings = function.add(Op::Runtime(Routine::UnusualFloatSettings), Type::I32, &[], at);
    nodes.push(settings);
    bound(function, std::mem::take(&mut nodes), settings, Comparison::EQUAL, (0.0, 0.0));
    for op in members.iter().filter_map(|&member| function.op(member).plain_arithmetic()).collect::<Vec<_>>() {
        let value = copy(function, &copies, op);
        copies.push(value);
        nodes.push(value);
        if matches!(op, Op::Binary(Binary::Multiply | Binary::Divide)) || narrows(function, value) {
            let smallest = (f32::MIN_POSITIVE, f64::MIN_POSITIVE);
            bound(function, std::mem::take(&mut nodes), value, Comparison::GREATER, smallest);
        }
    }
    let result = copies[copies.len() - 1];
    bound(function, nodes, result, Comparison::LESS, (f32::INFINITY, f64::INFINITY));
    function.blocks[current] = finish(Vec::new(), result);
    let parameter = function.add(Op::Parameter(Variable(0)), ty, &[], at);
    function.nodes[root] = function.nodes[parameter];
}

fn narrows(function: &Function, value: Value) -> bool {
    function.ty(value) == Type::F32 && function.ty(function.arguments(value)[0]) == Type::F64
}
