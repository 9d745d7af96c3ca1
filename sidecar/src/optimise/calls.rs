//! Facts that spread from callees to their callers.

use crate::ir::*;
use rayon::prelude::*;

/// Where a function in register form meets other functions.
pub struct Outline {
    pub flow: Flow,
    pub calls: Vec<(Block, FunctionId)>,
    pub returns: Vec<Block>,
}

impl Outline {
    pub fn new(function: &Function) -> Outline {
        let mut outline = Outline { flow: Flow::new(function), calls: Vec::new(), returns: Vec::new() };
        for &block in &outline.flow.order {
            let data = &function.blocks[block];
            outline
                .calls
                .extend(data.nodes.iter().filter_map(|&node| Some((block, function.op(node).callee()?))));
            outline.returns.extend(matches!(data.exit, Exit::Return).then_some(block));
        }
        outline
    }

    /// What the function changes and whom it calls, on the paths that return.
    fn effects(&self, function: &Function) -> (Variables, Vec<FunctionId>) {
        let (mut seen, mut pending) = (Table::filled(function.blocks.len(), false), self.returns.clone());
        let (mut changed, mut callees) = (Variables::NONE, Vec::new());
        while let Some(block) = pending.pop() {
            if std::mem::replace(&mut seen[block], true) {
                continue;
            }
            pending.extend(self.flow.arrivals[block].iter().map(|arrival| arrival.0));
            for &node in &function.blocks[block].nodes {
                match function.op(node) {
                    Op::Set(variable) => changed.insert(variable),
                    Op::Restore(set) | Op::Forget(set) => changed |= function.sets[set as usize],
                    op => callees.extend(op.callee()),
                }
            }
        }
        (changed - function.preserves, callees)
    }
}

/// Whether a function ends by filling the usual result registers and leaving something that it does not use
/// in a rare one, and the functions that it ends by calling.
fn ending(function: &Function, outline: &Outline, machine: &Machine) -> (bool, Vec<FunctionId>) {
    let usual: Variables =
        machine.results.iter().filter(|register| !function.variables[register.index()].is_float()).collect();
    let (mut leaves_value, mut callees) = (false, Vec::new());
    let start = |&block: &Block| (block, machine.rare_results, usual, false);
    let mut pending: Vec<_> = outline.returns.iter().map(start).collect();
    'paths: while let Some((block, mut unread, mut unset, mut has_unused)) = pending.pop() {
        let data = &function.blocks[block];
        for &node in data.nodes.iter().rev() {
            match function.op(node) {
                Op::Get(register) => _ = unread.remove(register),
                Op::Set(register) => {
                    let uses = data.nodes.iter().flat_map(|&user| function.arguments(user));
                    has_unused |= unread.remove(register)
                        && uses.filter(|&&value| value == function.arguments(node)[0]).count() == 1;
                    unset.remove(register);
                    leaves_value |= has_unused && unset == Variables::NONE;
                }
                Op::Call(callee) => {
                    callees.extend((unread != Variables::NONE && unset == usual).then_some(callee));
                    continue 'paths;
                }
                _ => {}
            }
        }
        let earlier = outline.flow.arrivals[block].iter().map(|arrival| arrival.0);
        let only_way = earlier.filter(|&from| function.blocks[from].edges.len() == 1);
        pending.extend(only_way.map(|from| (from, unread, unset, has_unused)));
    }
    (leaves_value, callees)
}

/// Whether each function plainly returns something in the rare result registers.
pub fn rare_returners(
    functions: &Table<FunctionId, Function>,
    outlines: &Table<FunctionId, Outline>,
    machine: &Machine,
) -> Table<FunctionId, bool> {
    let endings =
        functions.iter().zip(outlines.iter()).map(|(function, outline)| ending(function, outline, machine));
    let (own, callees): (Vec<bool>, Vec<_>) = endings.unzip();
    spread(own.into(), &callers(callees.into_iter()), |_, mine, callees| mine || callees)
}

/// Turns each function's callees into each function's callers.
pub fn callers(
    callees: impl ExactSizeIterator<Item = impl IntoIterator<Item = FunctionId>>,
) -> Table<FunctionId, Vec<FunctionId>> {
    let mut callers: Table<FunctionId, Vec<FunctionId>> = Table::filled(callees.len(), Vec::new());
    for (caller, callees) in callers.keys().zip(callees) {
        for callee in callees {
            if callers[callee].last() != Some(&caller) {
                callers[callee].push(caller);
            }
        }
    }
    callers
}

/// Joins each function's fact into its callers', until none changes.
fn spread<T: Copy + PartialEq>(
    mut facts: Table<FunctionId, T>,
    callers: &Table<FunctionId, Vec<FunctionId>>,
    join: impl Fn(FunctionId, T, T) -> T,
) -> Table<FunctionId, T> {
    let mut pending: Vec<FunctionId> = facts.keys().collect();
    while let Some(callee) = pending.pop() {
        for &caller in &callers[callee] {
            let joined = join(caller, facts[caller], facts[callee]);
            if std::mem::replace(&mut facts[caller], joined) != joined {
                pending.push(caller);
            }
        }
    }
    facts
}

/// The registers that a call to each function may change. Too many would be as wrong as too few: GCC
/// keeps values in those that it knows a callee to leave alone.
pub fn clobbers(
    functions: &Table<FunctionId, Function>,
    outlines: &Table<FunctionId, Outline>,
    machine: &Machine,
) -> Table<FunctionId, Variables> {
    let effects = outlines
        .as_slice()
        .par_iter()
        .zip(functions.as_slice())
        .map(|(outline, function)| outline.effects(function));
    let (own, callees): (Vec<Variables>, Vec<_>) =
        effects.map(|(changed, callees)| (changed & machine.registers, callees)).unzip();
    spread(own.into(), &callers(callees.into_iter()), |caller, mine, callees| {
        mine | (callees - functions[caller].preserves)
    })
}

/// Whether a call to each function may replace the memory array.
pub fn may_grow_memory(functions: &Table<FunctionId, Function>) -> Table<FunctionId, bool> {
    let grows = |op: Op| op.effect() == Effect::Grows && op.callee().is_none();
    let own = functions.iter().map(|function| function.placed_nodes().any(|node| grows(function.op(node))));
    spread(own.collect(), &callers(functions.iter().map(Function::callees)), |_, mine, callees| {
        mine || callees
    })
}
