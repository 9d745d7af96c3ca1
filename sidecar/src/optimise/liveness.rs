//! Whole-program liveness: which registers each function really takes and gives back. Nothing is
//! assumed of a calling convention, since compilers invent their own for local functions.

use super::calls::{Outline, callers, clobbers};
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

/// What the last round changed in a function's signature.
#[derive(Clone, Copy, Default)]
struct Change {
    inputs: bool,
    outputs: bool,
}

impl<'a> Liveness<'a> {
    pub fn new(functions: &Table<FunctionId, Function>, machine: &'a Machine) -> Self {
        let outlines: Table<FunctionId, Outline> =
            functions.as_slice().par_iter().map(Outline::new).collect::<Vec<_>>().into();
        let callers = callers(outlines.iter().map(|outline| outline.calls.iter().map(|call| call.1)));
        let signature = |clobbers| Signature { clobbers, ..Signature::default() };
        let mut liveness = Liveness {
            machine,
            signatures: clobbers(functions, &outlines, machine)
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
                let Live { all, firm } = blocks[Block::ENTRY];
                let all = all - (functions[id].unlikely_inputs - firm);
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

    fn results_wanted(&self, caller: &Function, callee: FunctionId, live: &Live) -> Live {
        let (Machine { results, rare_results, globals, .. }, clobbers) =
            (*self.machine, self.signatures[callee].clobbers);
        let firm = live.firm & clobbers & if caller.guesses { rare_results } else { rare_results | results };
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
