//! Rebuilds 64-bit arithmetic that the compiler did in pairs of words.
//!
//! It starts from what gives a pair away, such as a carry or two neighbouring stores, and follows the
//! operands back. Each long is computed where its later word was, and the words become its halves.

mod arithmetic;
mod forms;
mod halves;

pub use halves::make_where_used;

use crate::ir::*;
use forms::{Form, Forms, Pair};
use rustc_hash::FxHashMap;

/// How many nodes may lie between the two accesses to a long.
const FURTHEST_APART: usize = 24;

/// A long that is to stand in for a pair.
struct Long {
    value: Value,
    /// The words that its halves replace.
    words: [Option<Value>; 2],
}

struct Rebuilder<'a> {
    /// Answers for the function as it was.
    forms: Forms<'a>,
    function: Function,
    longs: FxHashMap<Pair, Value>,
    /// Longs that have a value, but no node yet.
    pending: Vec<(Value, Pair, Option<Form>)>,
    /// By the value that they follow.
    additions: FxHashMap<Value, Vec<Long>>,
    /// The nodes that go, and what stands for each.
    removed: FxHashMap<Value, Value>,
}

/// Returns whether it found any.
pub fn rebuild(function: &mut Function, big_endian: bool) -> bool {
    let [zero, one] = [0, 1].map(|bits| function.add(Op::constant(bits), Type::I32, &[], function.address));
    let flow = Flow::new(function);
    let forms = Forms::new(function, &flow, [zero, one], big_endian);
    let (longs, pending, additions, removed) = Default::default();
    let mut rebuilder = Rebuilder { forms, function: function.clone(), longs, pending, additions, removed };
    for &block in &flow.order {
        let nodes = &function.blocks[block].nodes;
        (0..nodes.len()).for_each(|index| rebuilder.start_from(nodes[index], &nodes[..index]));
    }
    while let Some((value, pair, form)) = rebuilder.pending.pop() {
        rebuilder.define(value, pair, form);
    }
    let found = !rebuilder.longs.is_empty();
    if found {
        *function = rebuilder.finish(&flow);
    }
    found
}

impl Rebuilder<'_> {
    fn start_from(&mut self, node: Value, earlier: &[Value]) {
        let function = self.forms.function;
        match (function.op(node), function.arguments(node)) {
            (Op::Binary(Binary::Pack), &[low, high]) if self.forms.is_likely([low, high]) => {
                let long = self.long([low, high]);
                self.removed.insert(node, long);
            }
            (Op::Store(Access::I32, _), &[base, _]) => {
                if let Some((first, offset, pair)) = self.other_store(node, earlier) {
                    let long = self.long(pair);
                    self.overwrite(node, Op::Store(Access::I64, offset), &[base, long]);
                    self.removed.insert(first, first);
                }
            }
            _ => {
                if let Some(low) = self.forms.low_word(node) {
                    self.long([low, node]);
                } else if let Some((comparison, operands)) = self.forms.comparison(node) {
                    let operands = operands.map(|pair| self.long(pair));
                    self.overwrite(node, Op::Compare(comparison), &operands);
                }
            }
        }
    }

    /// The store that can wait for `second` and be one with it, their offset, and what they store.
    fn other_store(&self, second: Value, earlier: &[Value]) -> Option<(Value, i32, Pair)> {
        let function = self.forms.function;
        let nearest = &earlier[earlier.len().saturating_sub(FURTHEST_APART)..];
        let (place, (offset, order)) = (0..nearest.len()).rev().find_map(|place| {
            let is_free = self.function.op(nearest[place]) == function.op(nearest[place])
                && matches!(function.op(nearest[place]), Op::Store(Access::I32, _))
                && !self.removed.contains_key(&nearest[place]);
            let found = self.forms.neighbours([nearest[place], second]).filter(|_| is_free)?;
            let pair = found.1.map(|store| function.arguments(store)[1]);
            (self.forms.is_likely(pair) || found.0 % 8 == 0 && self.forms.form(pair).is_some())
                .then_some((place, found))
        })?;
        let (first, pair) = (nearest[place], order.map(|store| function.arguments(store)[1]));
        let can_wait = nearest[place + 1..].iter().all(|&between| self.forms.are_independent(first, between));
        can_wait.then_some((first, offset, pair))
    }

    fn overwrite(&mut self, value: Value, op: Op, arguments: &[Value]) {
        let Node { ty, at, .. } = self.function.nodes[value];
        let new = self.function.add(op, ty, arguments, at);
        self.function.nodes[value] = self.function.nodes[new];
    }

    fn long(&mut self, pair: Pair) -> Value {
        if let Some(&known) = self.longs.get(&pair) {
            return known;
        }
        let at = self.function.nodes[self.forms.later(pair)].at;
        let long = match self.forms.form(pair) {
            Some(Form::Whole(long)) => long,
            Some(Form::Literal(op)) => self.function.add(op, Type::I64, &[], at),
            form => {
                let long = self.function.add(Op::Undefined, Type::I64, &[], at);
                self.pending.push((long, pair, form));
                long
            }
        };
        self.longs.insert(pair, long);
        long
    }

    fn define(&mut self, value: Value, pair: Pair, form: Option<Form>) {
        let later = self.forms.later(pair);
        // The long comes too late for uses of a word that some earlier block defines.
        let mut words = pair.map(|word| Some(word).filter(|&word| self.forms.share_block([word, later])));
        match form {
            Some(Form::Load(base, offset, fault)) => {
                self.overwrite(value, Op::Load(Access::I64, offset, fault), &[base]);
                for word in pair {
                    if let Op::Load(_, _, fault) = &mut self.function.nodes[word].op {
                        *fault = Fault::Never;
                    }
                }
            }
            Some(Form::Parameter(block)) => {
                self.overwrite(value, self.forms.function.op(pair[0]), &[]);
                self.function.blocks[block].parameters.push(value);
                for ((from, index), arguments) in self.forms.arrivals(block, pair).collect::<Vec<_>>() {
                    let argument = self.long(arguments);
                    self.function.blocks[from].edges[index].arguments.push(argument);
                }
            }
            Some(Form::Binary(op, operands)) => {
                let operands = operands.map(|operand| self.long(operand));
                self.overwrite(value, Op::Binary(op), &operands);
            }
            Some(Form::Shift(op, operand, count)) => {
                let count = self.function.add(Op::constant(count), Type::I32, &[], self.function.address);
                let operand = self.long(operand);
                self.overwrite(value, Op::Binary(op), &[operand, count]);
            }
            _ => {
                words = [None; 2];
                match form {
                    Some(Form::Extend(op)) => self.overwrite(value, Op::Unary(op), &pair[..1]),
                    _ => self.overwrite(value, Op::Binary(Binary::Pack), &pair),
                }
            }
        }
        self.additions.entry(later).or_default().push(Long { value, words });
    }

    /// Puts the longs in their blocks.
    fn finish(self, flow: &Flow) -> Function {
        let Rebuilder { mut function, mut additions, removed, .. } = self;
        let mut replacement = FxHashMap::default();
        for &block in &flow.order {
            let mut data = std::mem::take(&mut function.blocks[block]);
            let mut nodes = Vec::with_capacity(data.nodes.len());
            let mut place = |function: &mut Function, replacement: &FxHashMap<_, _>, node: Value| {
                if !matches!(function.op(node), Op::Parameter(_)) {
                    function.arguments_mut(node).iter_mut().for_each(|it| replace(it, replacement));
                    nodes.push(node);
                }
            };
            for &value in data.parameters.iter().chain(&data.nodes) {
                match removed.get(&value) {
                    Some(&long) => _ = replacement.insert(value, long),
                    None => place(&mut function, &replacement, value),
                }
                for Long { value, words } in additions.remove(&value).unwrap_or_default() {
                    place(&mut function, &replacement, value);
                    for (word, half) in words.into_iter().zip([Unary::Low, Unary::High]) {
                        let Some(word) = word else { continue };
                        let half =
                            function.add(Op::Unary(half), Type::I32, &[value], function.nodes[value].at);
                        place(&mut function, &replacement, half);
                        replacement.insert(word, half);
                    }
                }
            }
            let arguments = data.edges.iter_mut().flat_map(|edge| &mut edge.arguments);
            data.operand.iter_mut().chain(arguments).for_each(|it| replace(it, &replacement));
            function.blocks[block] = BlockData { nodes, ..data };
        }
        function
    }
}

fn replace(value: &mut Value, replacement: &FxHashMap<Value, Value>) {
    *value = replacement.get(value).copied().unwrap_or(*value);
}
