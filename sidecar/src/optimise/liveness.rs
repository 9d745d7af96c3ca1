//! Whole-program liveness: which registers each function really takes and gives back. Nothing is
//! assumed of a calling convention, since compilers invent their own for local functions.

use super::calls::{Outline, callers, clobbers, rare_returners};
use crate::ir::*;
use rayon::prelude::*;

/// Registers that are needed at some point.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Needed {
    pub all: Variables,
    /// Those needed for more than the chance that an unknown callee or caller reads them.
    pub firm: Variables,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub struct Live {
    pub needed: Needed,
    /// Without those that the function only returns as they are. A caller need not supply such a one
    /// unless it wants it back, which keeps one unset result from spreading through the program.
    read: Needed,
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
    outputs: Table<FunctionId, Needed>,
    rare_returners: Table<FunctionId, bool>,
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
            rare_returners: rare_returners(functions, &outlines, machine),
            inputs: Table::filled(functions.len(), Live::default()),
            outputs: functions
                .iter()
                .map(|function| Needed { all: function.exports, firm: function.exports })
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
                let inputs = blocks[Block::ENTRY].as_inputs(&functions[id], machine);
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
            let (Live { needed, read }, signature) = (liveness.inputs[id], &mut liveness.signatures[id]);
            signature.home_inputs =
                needed.all & ((machine.seldom_passed - read.firm) | (machine.rare_results - read.all));
            signature.inputs = needed.all - signature.home_inputs;
            signature.outputs = liveness.outputs[id].all;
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
    ) -> (Table<Block, Live>, Vec<(FunctionId, Needed)>) {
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

    fn results_wanted(&self, caller: &Function, callee: FunctionId, live: &Live) -> Needed {
        let Machine { results, rare_results, globals, .. } = *self.machine;
        let Needed { all, firm } = live.needed.within(self.signatures[callee].clobbers);
        let firm = firm & if caller.guesses { rare_results } else { rare_results | results };
        let likely = if self.rare_returners[callee] { results | rare_results } else { results };
        Needed { all: all & (likely | globals) | firm, firm }
    }

    /// What one call needs, given what is live after it.
    pub fn arguments(&self, caller: &Function, callee: FunctionId, after: &Live) -> Live {
        let (Live { needed, read }, wanted) =
            (self.inputs[callee], self.results_wanted(caller, callee, after));
        after.map(|after| {
            let firm = after.firm & wanted.firm & needed.firm;
            read.with(Needed { all: after.all & wanted.all & needed.all, firm })
        })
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
            live.needed = self.outputs[id];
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
                    for needed in [&mut live.needed, &mut live.read] {
                        needed.all.insert(variable);
                        if need == Need::Firm {
                            needed.firm.insert(variable);
                        }
                    }
                }
                Op::Set(variable) => {
                    live.read.remove(variable);
                    need = live.needed.remove(variable);
                }
                Op::Publish(set) => {
                    let all = function.sets[set as usize];
                    live = live.map(|needed| needed.with(Needed { all, firm: all & self.machine.results }));
                }
                Op::PublishResults(set) => exported = function.sets[set as usize],
                Op::Restore(set) | Op::Forget(set) => {
                    visit(node, &live);
                    live = live.without(function.sets[set as usize]);
                }
                Op::Call(callee) => {
                    let clobbers = self.signatures[callee].clobbers;
                    live.needed.all |= std::mem::take(&mut exported) & clobbers;
                    visit(node, &live);
                    live = live.without(clobbers).with(self.arguments(function, callee, &live));
                }
                Op::Unlikely if need == Need::Firm => need = Need::Perhaps,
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

impl Needed {
    fn with(self, other: Needed) -> Needed {
        Needed { all: self.all | other.all, firm: self.firm | other.firm }
    }

    fn within(self, variables: Variables) -> Needed {
        Needed { all: self.all & variables, firm: self.firm & variables }
    }

    fn remove(&mut self, variable: Variable) -> Need {
        match (self.firm.remove(variable), self.all.remove(variable)) {
            (true, _) => Need::Firm,
            (_, true) => Need::Perhaps,
            _ => Need::None,
        }
    }
}

impl Live {
    /// What a function asks of its callers, if this is live on entry.
    fn as_inputs(self, function: &Function, machine: &Machine) -> Live {
        let read = if function.guesses { Variables::NONE } else { self.read.all };
        let is_crowded = read & machine.last_arguments != Variables::NONE;
        let unlikely = if is_crowded { Variables::NONE } else { function.unlikely_inputs };
        let kept = machine.registers - (unlikely - self.needed.firm - read);
        let may_be_firm = if function.guesses { Variables::NONE } else { kept - function.optional_inputs };
        self.map(|needed| Needed { all: needed.all & kept, firm: needed.firm & may_be_firm })
    }

    fn map(self, change: impl Fn(Needed) -> Needed) -> Live {
        Live { needed: change(self.needed), read: change(self.read) }
    }

    fn with(self, other: Live) -> Live {
        Live { needed: self.needed.with(other.needed), read: self.read.with(other.read) }
    }

    fn without(self, variables: Variables) -> Live {
        self.map(|needed| needed.within(Variables::ALL - variables))
    }
}
