//! Whole-program liveness: which registers each function really takes and gives back. Nothing is
//! assumed of a calling convention, since compilers invent their own for local functions.

use crate::ir::*;
use rayon::prelude::*;

/// Registers that are needed at some point.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Live {
    pub all: Variables,
    /// Those needed for more than the chance that an unknown callee or caller reads them.
    firm: Variables,
}

#[derive(Clone, Copy, Default, PartialEq, PartialOrd)]
pub enum Need {
    #[default]
    None,
    Perhaps,
    Firm,
}

pub struct Liveness<'a> {
    pub machine: &'a Machine,
    pub signatures: Table<FunctionId, Signature>,
    /// What each function needs on entry, and what its callers need on return.
    inputs: Table<FunctionId, Live>,
    outputs: Table<FunctionId, Live>,
    /// What is live on entry to each block.
    pub blocks: Table<FunctionId, Table<Block, Live>>,
}

/// Where in a function a change to a signature is felt.
struct Outline {
    flow: Flow,
    calls: Vec<(Block, FunctionId)>,
    returns: Vec<Block>,
}

/// What the last round changed in a function's signature.
#[derive(Clone, Copy, Default)]
struct Change {
    inputs: bool,
    outputs: bool,
}

impl Outline {
    fn new(function: &Function) -> Outline {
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
}

impl<'a> Liveness<'a> {
    pub fn new(functions: &Table<FunctionId, Function>, machine: &'a Machine) -> Self {
        let callers = callers(functions);
        let signature = |clobbers| Signature { clobbers, ..Signature::default() };
        let mut liveness = Liveness {
            machine,
            signatures: clobbers(functions, &callers, machine)
                .into_vec()
                .into_iter()
                .map(signature)
                .collect(),
            inputs: Table::filled(functions.len(), Live::default()),
            outputs: functions
                .iter()
                .map(|function| Live { all: function.exports, firm: function.exports })
                .collect(),
            blocks: functions
                .iter()
                .map(|function| Table::filled(function.blocks.len(), Live::default()))
                .collect(),
        };
        let outlines: Table<FunctionId, Outline> =
            functions.as_slice().par_iter().map(Outline::new).collect::<Vec<_>>().into();

        let mut changes = Table::filled(functions.len(), Change::default());
        let mut is_first_round = true;
        let mut pending: Vec<FunctionId> = functions.keys().collect();
        while !pending.is_empty() {
            let solve = |&id: &FunctionId| {
                let (function, outline) = (&functions[id], &outlines[id]);
                let mut stale = Table::filled(function.blocks.len(), is_first_round);
                outline.calls.iter().for_each(|&(block, callee)| stale[block] |= changes[callee].inputs);
                outline.returns.iter().for_each(|&block| stale[block] |= changes[id].outputs);
                liveness.solve(id, function, &outline.flow, stale)
            };
            let solved: Vec<_> = pending.par_iter().map(solve).collect();
            changes.iter_mut().for_each(|change| *change = Change::default());
            is_first_round = false;
            for (id, (blocks, demands)) in std::mem::take(&mut pending).into_iter().zip(solved) {
                let Live { mut all, firm } = blocks[Block::ENTRY];
                if !firm.contains(machine.first_result) {
                    all.remove(machine.first_result);
                }
                let firm = if functions[id].guesses {
                    Variables::NONE
                } else {
                    firm - functions[id].optional_inputs
                };
                let inputs = Live { all: all & machine.registers, firm };
                if std::mem::replace(&mut liveness.inputs[id], inputs) != inputs {
                    changes[id].inputs = true;
                    pending.extend(&callers[id]);
                }
                liveness.blocks[id] = blocks;
                for (callee, results) in demands {
                    liveness.outputs[callee] = liveness.outputs[callee].with(results);
                    changes[callee].outputs = true;
                    pending.push(callee);
                }
            }
            pending.sort_unstable();
            pending.dedup();
        }
        for id in functions.keys() {
            let (Live { all, firm }, signature) = (liveness.inputs[id], &mut liveness.signatures[id]);
            signature.home_inputs = (all & machine.seldom_passed) - firm;
            (signature.inputs, signature.outputs) = (all - signature.home_inputs, liveness.outputs[id].all);
        }
        liveness
    }

    /// What is live in one function, and the new results that it wants from its callees.
    fn solve(
        &self,
        id: FunctionId,
        function: &Function,
        flow: &Flow,
        mut stale: Table<Block, bool>,
    ) -> (Table<Block, Live>, Vec<(FunctionId, Live)>) {
        let (mut blocks, mut demands) = (self.blocks[id].clone(), Vec::new());
        let mut needs = Table::filled(function.nodes.len(), Need::None);
        let mut again = true;
        while std::mem::take(&mut again) {
            for &block in flow.order.iter().rev() {
                if !std::mem::take(&mut stale[block]) {
                    continue;
                }
                let live = self.walk_back(id, function, block, &blocks, &mut needs, |node, live| {
                    if let Op::Call(callee) = function.op(node) {
                        let wanted = self.results_wanted(function, callee, live);
                        demands.extend(
                            (self.outputs[callee].with(wanted) != self.outputs[callee])
                                .then_some((callee, wanted)),
                        );
                    }
                });
                if std::mem::replace(&mut blocks[block], live) != live {
                    flow.arrivals[block].iter().for_each(|arrival| stale[arrival.0] = true);
                    again |= flow.is_header(block);
                }
            }
        }
        (blocks, demands)
    }

    /// Whatever a caller plainly reads after a call is a result. That covers a value that the compiler
    /// knew the callee to leave alone, where the callee only seems to change it.
    fn results_wanted(&self, caller: &Function, callee: FunctionId, live: &Live) -> Live {
        let (Machine { results, rare_results, globals, .. }, clobbers) =
            (*self.machine, self.signatures[callee].clobbers);
        let firm = live.firm & clobbers & if caller.guesses { rare_results } else { Variables::ALL };
        Live { all: live.all & clobbers & (results | globals) | firm, firm }
    }

    /// Returns what is live on entry to a block and marks its needed nodes. Shows `visit` what is
    /// live after each call, `Restore` and `Forget`.
    pub fn walk_back(
        &self,
        id: FunctionId,
        function: &Function,
        block: Block,
        blocks: &Table<Block, Live>,
        needs: &mut Table<Value, Need>,
        mut visit: impl FnMut(Value, &Live),
    ) -> Live {
        let block = &function.blocks[block];
        let mut live = Live::default();
        if let Exit::Return = block.exit {
            live = self.outputs[id];
        }
        for next in block.successors() {
            live = live.with(blocks[next]);
        }
        block.operand.into_iter().for_each(|operand| needs[operand] = Need::Firm);
        let mut exported = Variables::NONE;
        for &node in block.nodes.iter().rev() {
            let mut need = needs[node];
            match function.op(node) {
                Op::Get(variable) if need != Need::None => {
                    live.all.insert(variable);
                    if need == Need::Firm {
                        live.firm.insert(variable);
                    }
                }
                Op::Set(variable) => {
                    let (firm, perhaps) = (live.firm.remove(variable), live.all.remove(variable));
                    need = if firm {
                        Need::Firm
                    } else if perhaps {
                        Need::Perhaps
                    } else {
                        Need::None
                    };
                }
                Op::Publish(set) => {
                    live.all |= function.sets[set as usize];
                    live.firm |= function.sets[set as usize] & self.machine.results;
                }
                Op::PublishResults(set) => exported = function.sets[set as usize],
                Op::Restore(set) | Op::Forget(set) => {
                    visit(node, &live);
                    live = live.without(function.sets[set as usize]);
                }
                Op::Call(callee) => {
                    let signature = &self.signatures[callee];
                    live.all |= std::mem::take(&mut exported) & signature.clobbers;
                    visit(node, &live);
                    live = live.without(signature.clobbers).with(self.inputs[callee]);
                }
                op if op.is_needed() => need = Need::Firm,
                _ => {}
            }
            if need != Need::None {
                needs[node] = need;
                for &argument in function.arguments(node) {
                    if needs[argument] < need {
                        needs[argument] = need;
                    }
                }
            }
        }
        live
    }
}

impl Live {
    fn with(self, other: Live) -> Live {
        Live { all: self.all | other.all, firm: self.firm | other.firm }
    }

    fn without(self, variables: Variables) -> Live {
        Live { all: self.all - variables, firm: self.firm - variables }
    }
}

fn callers(functions: &Table<FunctionId, Function>) -> Table<FunctionId, Vec<FunctionId>> {
    let callees: Vec<Vec<FunctionId>> =
        functions.as_slice().par_iter().map(|function| function.callees().collect()).collect();
    let mut callers: Table<FunctionId, Vec<FunctionId>> = Table::filled(functions.len(), Vec::new());
    for (caller, callees) in functions.keys().zip(callees) {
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

fn clobbers(
    functions: &Table<FunctionId, Function>,
    callers: &Table<FunctionId, Vec<FunctionId>>,
    machine: &Machine,
) -> Table<FunctionId, Variables> {
    let own = |function: &Function| {
        let forgotten = function
            .nodes
            .iter()
            .filter_map(|node| if let Op::Forget(set) = node.op { Some(set) } else { None });
        forgotten.fold(function.assigned(), |all, set| all | function.sets[set as usize])
            & (machine.registers - function.preserves)
    };
    let own: Vec<Variables> = functions.as_slice().par_iter().map(own).collect();
    spread(own.into(), callers, |caller, mine, callees| mine | (callees - functions[caller].preserves))
}

/// Whether a call to each function may replace the memory array.
pub fn may_grow_memory(functions: &Table<FunctionId, Function>) -> Table<FunctionId, bool> {
    let grows = |op: Op| op.effect() == Effect::Grows && !matches!(op, Op::Call(_));
    let own = functions.iter().map(|function| function.placed_nodes().any(|node| grows(function.op(node))));
    spread(own.collect(), &callers(functions), |_, mine, callees| mine || callees)
}
