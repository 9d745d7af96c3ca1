//! Checks SSA form between stages, long before the JVM could raise a `VerifyError`.

use super::{Binary, BlockData, Catch, Exit, Flow, Function, Op, Table, Type, Value};

/// In debug builds, panics if `pass` left the function malformed.
pub fn verify(function: &Function, pass: &str) {
    if cfg!(debug_assertions)
        && let Err(fault) = check(function)
    {
        panic!("after {pass}: {fault}\n{function}");
    }
}

fn check(function: &Function) -> Result<(), String> {
    let mut defined: Table<Value, bool> =
        function.nodes.keys().map(|value| function.is_literal(value)).collect();
    let types = |values: &[Value]| {
        values.iter().map(|&value| function.ty(value)).collect::<smallvec::SmallVec<[Type; 8]>>()
    };
    for id in Flow::new(function).order {
        let block = &function.blocks[id];
        block.parameters.iter().for_each(|&parameter| defined[parameter] = true);
        for &node in &block.nodes {
            let arguments = function.arguments(node);
            if !arguments.iter().all(|&argument| defined[argument]) {
                return Err(format!("{node:?} uses a value before its definition"));
            }
            if !is_well_typed(function.op(node), function.ty(node), &types(arguments)) {
                return Err(format!("{node:?} is ill-typed"));
            }
            defined[node] = true;
        }
        if !block.exit_values().all(|value| defined[value]) {
            return Err(format!("the exit of {id:?} uses a value before its definition"));
        }
        if handler_misses_value(function, block) {
            return Err(format!("the handler of {id:?} uses a value that its call skips"));
        }
        if block
            .edges
            .iter()
            .any(|edge| types(&edge.arguments) != types(&function.blocks[edge.target].parameters))
        {
            return Err(format!("an edge of {id:?} does not match its target's parameters"));
        }
    }
    Ok(())
}

fn handler_misses_value(function: &Function, block: &BlockData) -> bool {
    let Exit::Catch(Catch { whole_function: false, .. }) = block.exit else { return false };
    let call = block.nodes.iter().rposition(|&node| function.op(node).callee().is_some());
    let (skipped, handler) =
        (&block.nodes[call.unwrap_or(block.nodes.len())..], &function.blocks[block.edges[1].target]);
    let used =
        handler.nodes.iter().flat_map(|&node| function.arguments(node)).chain(&block.edges[1].arguments);
    used.copied().chain(handler.exit_values()).any(|value| skipped.contains(&value))
}

fn is_well_typed(op: Op, ty: Type, arguments: &[Type]) -> bool {
    match op {
        Op::Binary(Binary::Pack) => ty == Type::I64 && arguments == [Type::I32; 2],
        Op::Binary(op) if op.is_shift() => arguments == [ty, Type::I32],
        Op::Binary(_) => arguments == [ty; 2],
        Op::Compare(_) => ty == Type::I32 && arguments[0] == arguments[1],
        Op::Select => arguments == [Type::I32, ty, ty],
        Op::Load(access, ..) => ty == access.ty() && arguments == [Type::I32],
        Op::Store(access, _) => arguments == [Type::I32, access.ty()],
        Op::Get(_)
        | Op::Unlikely
        | Op::Set(_)
        | Op::Publish(_)
        | Op::PublishResults(_)
        | Op::Restore(_)
        | Op::Forget(_) => false,
        _ => true,
    }
}
