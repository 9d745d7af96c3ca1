//! Folds values that are used once into their users, so that they stay on the operand stack.

use crate::ir::{Block, Effect, Exit, Flow, Function, Op, Table, Type, Unary, Value};

/// Deeper trees would only deepen the emitters' recursion.
const DEEPEST: u8 = 24;

pub struct Trees {
    /// Computed where it is used, not where it stands.
    pub inlined: Table<Value, bool>,
    pub uses: Table<Value, u32>,
}

/// What limits the moving of a tree.
#[derive(Clone, Copy)]
struct Tree {
    block: Option<Block>,
    place: usize,
    effect: Effect,
    /// The place of its first node that reads memory.
    first_read: usize,
    depth: u8,
}

impl Trees {
    pub fn new(function: &Function, flow: &Flow) -> Trees {
        let uses = function.use_counts();
        let mut inlined: Table<Value, bool> =
            function.nodes.keys().map(|value| function.is_literal(value)).collect();
        let outside = Tree { block: None, place: 0, effect: Effect::Pure, first_read: usize::MAX, depth: 0 };
        let mut trees = Table::filled(function.nodes.len(), outside);
        for &block in &flow.order {
            let data = &function.blocks[block];
            let mut after_last_write = 0;
            let exit_operand = data.operand.filter(|_| !matches!(data.exit, Exit::Catch(_)));
            for (place, node) in data.nodes.iter().copied().map(Some).chain([None]).enumerate() {
                let op = node.map(|node| function.op(node));
                let arguments = node.map_or(exit_operand.as_slice(), |node| function.arguments(node));
                let effect = op.map_or(Effect::Pure, Op::effect);
                let first_read = if effect == Effect::Reads { place } else { usize::MAX };
                let mut tree = Tree { block: Some(block), place, effect, first_read, depth: 0 };
                for (index, &argument) in arguments.iter().enumerate() {
                    let part = trees[argument];
                    let is_condition = index == 0
                        && matches!(
                            (op, &data.exit),
                            (Some(Op::Select | Op::TrapIf(_)), _) | (None, Exit::Branch)
                        );
                    let can_move = match part.effect {
                        Effect::Pure => true,
                        // A load in one arm of a choice would keep it from becoming a conditional move.
                        Effect::Reads => {
                            part.first_read >= after_last_write && (op != Some(Op::Select) || is_condition)
                        }
                        // A call may feed the very next operation, if nothing else is computed there.
                        _ => {
                            let rest_is_fixed =
                                arguments[1..].iter().all(|&other| function.is_literal(other));
                            index == 0
                                && part.place + 1 == place
                                && effect == Effect::Pure
                                && rest_is_fixed
                                && op != Some(Op::Select)
                        }
                    };
                    // A branch inside an expression would need a frame that lists the operands around it.
                    let fits = !may_branch(function, argument)
                        || is_condition && matches!(function.op(argument), Op::Compare(_));
                    if uses[argument] == 1
                        && part.block == Some(block)
                        && part.depth < DEEPEST
                        && can_move
                        && fits
                        && op != Some(Op::Poll)
                    {
                        inlined[argument] = true;
                        tree.effect = tree.effect.max(part.effect);
                        tree.first_read = tree.first_read.min(part.first_read);
                        tree.depth = tree.depth.max(part.depth + 1);
                    }
                }
                if effect >= Effect::Writes {
                    after_last_write = place + 1;
                }
                node.into_iter().for_each(|node| trees[node] = tree);
            }
        }
        Trees { inlined, uses }
    }

    /// The nodes of a block that are statements.
    pub fn roots<'a>(
        &'a self,
        function: &'a Function,
        block: Block,
    ) -> impl DoubleEndedIterator<Item = Value> + 'a {
        function.blocks[block].nodes.iter().copied().filter(|&node| !self.inlined[node])
    }

    /// Shows `visit` each stored value that computing `values` reads.
    pub fn leaves(&self, function: &Function, values: &[Value], visit: &mut impl FnMut(Value)) {
        for &value in values {
            if self.inlined[value] {
                self.leaves(function, function.arguments(value), visit)
            } else {
                visit(value)
            }
        }
    }

    /// The same, for a block's exit.
    pub fn exit_leaves(&self, function: &Function, block: Block, visit: &mut impl FnMut(Value)) {
        function.blocks[block].exit_values().for_each(|value| self.leaves(function, &[value], visit));
    }
}

/// Whether the value takes a branch to compute.
pub fn may_branch(function: &Function, value: Value) -> bool {
    match function.op(value) {
        // One order of two words is the sign of their difference as longs.
        Op::Compare(comparison) => {
            let [less, _, greater] = comparison.outcomes();
            less == greater || function.ty(function.arguments(value)[0]) != Type::I32
        }
        op => matches!(op, Op::Select | Op::Unary(Unary::Canonical)),
    }
}
