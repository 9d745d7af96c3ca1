//! Gives each stored value a variable. Values that flow into one parameter share its variable where
//! they can, which saves the copy.

use super::live::live_on_entry;
use super::{Pieces, Trees};
use crate::ir::{Block, Catch, Exit, Flow, Function, Op, Table, Type, Value};

/// A variable of the emitted code.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Slot(pub usize);

impl std::fmt::Display for Slot {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "v{}", self.0)
    }
}

pub struct Variables {
    slots: Table<Value, Option<Slot>>,
    /// By slot: its type, and whether it crosses between pieces.
    pub kinds: Vec<(Type, bool)>,
    /// By block that another piece leads to: the slots that are live there.
    pub entering: Table<Block, Vec<Slot>>,
}

/// Values that are meant to share a slot.
#[derive(Clone, Copy)]
struct Web {
    parent: Value,
    slot: Option<Slot>,
    crosses: bool,
    /// The rank of the last block that defines a member, if there are several.
    last_rank: Option<u32>,
}

#[derive(Clone, Copy)]
struct Occupancy {
    holder: Option<Value>,
    /// Only the web that has it may take it before the block of this rank.
    reserved_before: u32,
}

struct Allocator<'a> {
    function: &'a Function,
    webs: Table<Value, Web>,
    variables: Variables,
    occupancy: Vec<Occupancy>,
    rank: u32,
}

impl Variables {
    pub(super) fn new(function: &Function, flow: &Flow, trees: &Trees, pieces: &Pieces) -> Variables {
        let live = live_on_entry(function, flow, trees);
        let webs = function
            .nodes
            .keys()
            .map(|parent| Web { parent, slot: None, crosses: false, last_rank: None })
            .collect();
        let variables = Variables {
            slots: Table::filled(function.nodes.len(), None),
            kinds: Vec::new(),
            entering: Table::default(),
        };
        let mut allocator = Allocator { function, webs, variables, occupancy: Vec::new(), rank: 0 };
        allocator.weave(flow, &live, pieces);

        // By value: the last block that uses it, and the last statement there that does.
        let mut last_use = Table::filled(function.nodes.len(), (Block::ENTRY, None));
        for (rank, &block) in (0..).zip(&flow.order) {
            let data = &function.blocks[block];
            for root in trees.roots(function, block) {
                trees.leaves(function, function.arguments(root), &mut |value| {
                    last_use[value] = (block, Some(root))
                });
            }
            trees.exit_leaves(function, block, &mut |value| last_use[value] = (block, None));
            data.successors().flat_map(|next| &live[next]).for_each(|&value| last_use[value] = (block, None));

            allocator.rank = rank;
            allocator.occupancy.iter_mut().for_each(|slot| slot.holder = None);
            live[block].iter().for_each(|&value| allocator.hold(value, true));
            allocator.assign_parameters(&data.parameters);
            for root in trees.roots(function, block) {
                trees.leaves(function, function.arguments(root), &mut |value| {
                    if last_use[value] == (block, Some(root)) {
                        allocator.hold(value, false);
                    }
                });
                if trees.uses[root] > 0 {
                    allocator.assign(root);
                }
            }
            // A handler for the whole function may read its values at any time.
            if let Exit::Catch(Catch { whole_function: true, .. }) = data.exit {
                for value in live[data.edges[1].target]
                    .iter()
                    .copied()
                    .chain(data.operand)
                    .chain(data.edges[1].arguments.clone())
                {
                    allocator.variables.slots[value]
                        .into_iter()
                        .for_each(|slot| allocator.occupancy[slot.0].reserved_before = u32::MAX);
                }
            }
        }
        let variables = allocator.variables;
        let entering = |block: Block| {
            let values = function.blocks[block].parameters.iter().chain(&live[block]);
            values
                .filter(|_| pieces.labels[block].is_some())
                .filter_map(|&value| variables.slot(value))
                .collect()
        };
        Variables { entering: function.blocks.keys().map(entering).collect(), ..variables }
    }

    /// `None` for a value that is inlined or never used.
    pub fn slot(&self, value: Value) -> Option<Slot> {
        self.slots[value]
    }
}

impl Allocator<'_> {
    fn web(&mut self, mut value: Value) -> Value {
        while self.webs[value].parent != value {
            self.webs[value].parent = self.webs[self.webs[value].parent].parent;
            value = self.webs[value].parent;
        }
        value
    }

    /// Webs follow the guest's own registers, whose values are seldom live at once.
    fn weave(&mut self, flow: &Flow, live: &Table<Block, Vec<Value>>, pieces: &Pieces) {
        let function = self.function;
        let mut registers: Table<Value, Option<Op>> = function
            .nodes
            .iter()
            .map(|node| matches!(node.op, Op::Parameter(_)).then_some(node.op))
            .collect();
        let pinned: Vec<Value> = match function.blocks[Block::ENTRY].exit {
            Exit::Catch(Catch { whole_function: true, .. }) => {
                function.blocks[Block::ENTRY].parameters.to_vec()
            }
            _ => Vec::new(),
        };
        let mut woven = Table::filled(function.nodes.len(), false);
        // Later edges first, so that a loop's own values have first claim.
        for &block in flow.order.iter().rev() {
            for edge in &function.blocks[block].edges {
                for (&argument, &parameter) in
                    edge.arguments.iter().zip(&function.blocks[edge.target].parameters)
                {
                    let is_free = !function.is_literal(argument)
                        && !pinned.contains(&argument)
                        && live[edge.target].binary_search(&argument).is_err();
                    if is_free
                        && *registers[argument].get_or_insert(function.op(parameter))
                            == function.op(parameter)
                    {
                        let (web, other) = (self.web(parameter), self.web(argument));
                        self.webs[other].parent = web;
                        (woven[argument], woven[parameter]) = (true, true);
                    }
                }
            }
        }
        for &block in &flow.order {
            let data = &function.blocks[block];
            for &value in data.parameters.iter().chain(&data.nodes).filter(|&&value| woven[value]) {
                let web = self.web(value);
                self.webs[web].last_rank = Some(flow.rank[block]);
            }
            for &value in
                data.parameters.iter().chain(&live[block]).filter(|_| pieces.labels[block].is_some())
            {
                let web = self.web(value);
                self.webs[web].crosses = true;
            }
        }
    }

    fn hold(&mut self, value: Value, holds: bool) {
        if let Some(slot) = self.variables.slots[value] {
            self.occupancy[slot.0].holder = holds.then_some(value);
        }
    }

    /// Parameters whose webs have a slot choose first.
    fn assign_parameters(&mut self, parameters: &[Value]) {
        for has_slot in [true, false] {
            for &parameter in parameters {
                let web = self.web(parameter);
                if self.variables.slots[parameter].is_none() && (self.webs[web].slot.is_some() || !has_slot) {
                    self.assign(parameter);
                }
            }
        }
    }

    fn assign(&mut self, value: Value) {
        let web = self.web(value);
        let Web { slot: preferred, crosses, last_rank, .. } = self.webs[web];
        let kind = (self.function.ty(value), crosses);
        let is_open = |slot: &Slot| {
            let Occupancy { holder, reserved_before } = self.occupancy[slot.0];
            holder.is_none() && reserved_before <= self.rank && self.variables.kinds[slot.0] == kind
        };
        let slot = (preferred.filter(|slot| self.occupancy[slot.0].holder.is_none()))
            .or_else(|| {
                self.function
                    .arguments(value)
                    .first()
                    .and_then(|&first| self.variables.slots[first])
                    .filter(is_open)
            })
            .or_else(|| (0..self.occupancy.len()).map(Slot).find(is_open))
            .unwrap_or_else(|| {
                self.variables.kinds.push(kind);
                self.occupancy.push(Occupancy { holder: None, reserved_before: 0 });
                Slot(self.occupancy.len() - 1)
            });
        if let (None, Some(last_rank)) = (preferred, last_rank) {
            (self.webs[web].slot, self.occupancy[slot.0].reserved_before) = (Some(slot), last_rank + 1);
        }
        self.variables.slots[value] = Some(slot);
        self.hold(value, true);
    }
}
