//! Says how a pair of words could be computed as one long.
//!
//! Any two words are some long, so a wrong guess at which belong together costs only speed.

use super::FURTHEST_APART;
use crate::ir::Binary::*;
use crate::ir::*;
use rustc_hash::FxHashMap;

/// The low word and the high word.
pub type Pair = [Value; 2];

/// How many operations back to look for a sign that two words belong together.
const DEPTH: u32 = 3;
/// A parameter stays two words if more edges than this would have to pack its argument.
const MOST_PACKED_ARGUMENTS: usize = 2;

#[derive(Clone, Copy)]
pub enum Form {
    /// The halves of this.
    Whole(Value),
    Literal(Op),
    /// Of the low word.
    Extend(Unary),
    Load(Value, i32, Fault),
    Parameter(Block),
    Binary(Binary, [Pair; 2]),
    Shift(Binary, Pair, u64),
}

pub struct Forms<'a> {
    pub function: &'a Function,
    flow: &'a Flow,
    big_endian: bool,
    pub(super) zero: Value,
    pub(super) one: Value,
    /// The function's constant words, by their bits.
    pub(super) words: FxHashMap<u32, Value>,
    /// Each value's block, and its place among the block's parameters and nodes.
    pub(super) places: Table<Value, Option<(Block, u32)>>,
    /// By high word: the low word, operation and operands of a sum, difference or product.
    arithmetic: FxHashMap<Value, (Value, Binary, [Pair; 2])>,
}

impl<'a> Forms<'a> {
    pub fn new(function: &'a Function, flow: &'a Flow, [zero, one]: Pair, big_endian: bool) -> Self {
        let mut places = Table::filled(function.nodes.len(), None);
        for &block in &flow.order {
            let values = function.blocks[block].parameters.iter().chain(&function.blocks[block].nodes);
            values.zip(0..).for_each(|(&value, place)| places[value] = Some((block, place)));
        }
        let word = |value| {
            Some((function.constant(value).filter(|_| function.ty(value) == Type::I32)? as u32, value))
        };
        let words = function.nodes.keys().filter_map(word).collect();
        let forms =
            Forms { function, flow, big_endian, zero, one, words, places, arithmetic: FxHashMap::default() };
        Forms { arithmetic: forms.find_arithmetic(flow), ..forms }
    }

    /// The word that is defined after the other.
    pub fn later(&self, [low, high]: Pair) -> Value {
        let position =
            |word| self.places[word].map(|(block, place): (Block, _)| (self.flow.rank[block], place));
        if position(low) > position(high) { low } else { high }
    }

    pub fn share_block(&self, pair: Pair) -> bool {
        matches!(pair.map(|word| self.places[word]), [Some(low), Some(high)] if low.0 == high.0)
    }

    /// The low word of the sum, difference or product whose high word this is.
    pub fn low_word(&self, high: Value) -> Option<Value> {
        self.arithmetic.get(&high).map(|found| found.0)
    }

    /// Whether the compiler probably thought of the words as one value.
    pub fn is_likely(&self, pair: Pair) -> bool {
        self.evidence(pair, DEPTH) > 1
    }

    pub fn form(&self, pair: Pair) -> Option<Form> {
        self.search(pair, DEPTH).map(|form| match form {
            Form::Binary(op @ Add, operands) => Form::Binary(op, self.best_pairing(operands, DEPTH).1),
            _ => form,
        })
    }

    fn evidence(&self, pair: Pair, depth: u32) -> u32 {
        match self.search(pair, depth) {
            Some(Form::Literal(_) | Form::Extend(Unary::ZeroExtend)) => 1,
            Some(_) => 3,
            None => 0,
        }
    }

    /// The operands of a commutative operation may have exchanged their high words.
    fn best_pairing(&self, [[a, b], [c, d]]: [Pair; 2], depth: u32) -> (u32, [Pair; 2]) {
        let [straight, crossed] = [[[a, b], [c, d]], [[a, d], [c, b]]]
            .map(|pairs| (pairs.iter().map(|&pair| self.evidence(pair, depth)).sum(), pairs));
        if crossed.0 > straight.0 { crossed } else { straight }
    }

    fn search(&self, pair @ [low, high]: Pair, depth: u32) -> Option<Form> {
        let function = self.function;
        if let Some(&(_, op, operands)) = self.arithmetic.get(&high).filter(|found| found.0 == low) {
            return Some(Form::Binary(op, operands));
        }
        let [of_low, of_high] = pair.map(|word| function.arguments(word));
        match (function.op(low), function.op(high)) {
            (Op::Undefined, Op::Undefined) => Some(Form::Literal(Op::Undefined)),
            (Op::Constant(..) | Op::Undefined, Op::Constant(..) | Op::Undefined) => {
                let [low, high] = pair.map(|word| function.constant(word).unwrap_or(0));
                Some(Form::Literal(Op::constant(high << 32 | low)))
            }
            (_, Op::Constant(0, 0)) => Some(Form::Extend(Unary::ZeroExtend)),
            _ if self.shifted(ShiftRight, high) == Some((low, 31)) => Some(Form::Extend(Unary::Convert)),
            (Op::Unary(Unary::Low), Op::Unary(Unary::High)) if of_low == of_high => {
                Some(Form::Whole(of_low[0]))
            }
            (Op::Load(Access::I32, _, first), Op::Load(Access::I32, _, second)) => {
                let (offset, _) = self.neighbours(pair).filter(|found| found.1 == pair)?;
                let fault = if first == second { first } else { Fault::Possible };
                self.read_together(pair).then_some(Form::Load(of_low[0], offset, fault))
            }
            (Op::Parameter(_), Op::Parameter(_)) => self.parameter(pair, depth.checked_sub(1)?),
            (Op::Binary(first), Op::Binary(second)) => self.shift(pair, depth).or_else(|| {
                let operands = [[of_low[0], of_high[0]], [of_low[1], of_high[1]]];
                let deeper =
                    depth.checked_sub(1).filter(|_| first == second && matches!(first, And | Or | Xor))?;
                let (evidence, operands) = self.best_pairing(operands, deeper);
                (evidence > 2).then_some(Form::Binary(first, operands))
            }),
            _ => None,
        }
    }

    /// For each edge into a block: what it passes for two of the block's parameters.
    pub fn arrivals(&self, block: Block, pair: Pair) -> impl Iterator<Item = ((Block, usize), Pair)> {
        let places = pair.map(|word| self.places[word].map_or(0, |place| place.1 as usize));
        self.flow.arrivals[block].iter().map(move |&(from, index)| {
            ((from, index), places.map(|place| self.function.blocks[from].edges[index].arguments[place]))
        })
    }

    fn parameter(&self, pair: Pair, depth: u32) -> Option<Form> {
        let (block, _) = self.places[pair[0]].filter(|_| self.share_block(pair) && pair[0] != pair[1])?;
        // The bound keeps the search short where many edges meet.
        let depth = if self.flow.arrivals[block].len() > 3 { 0 } else { depth };
        let (mut best, mut packed) = (0, 0);
        for (_, arguments) in self.arrivals(block, pair).filter(|arrival| arrival.1 != pair) {
            let evidence = self.evidence(arguments, depth);
            (best, packed) = (best.max(evidence), packed + usize::from(evidence == 0));
            if packed > MOST_PACKED_ARGUMENTS {
                return None;
            }
        }
        (best > 1).then_some(Form::Parameter(block))
    }

    pub(super) fn operands(&self, op: Binary, value: Value) -> Option<Pair> {
        self.function.arguments(value).try_into().ok().filter(|_| self.function.op(value) == Op::Binary(op))
    }

    fn shifted(&self, op: Binary, value: Value) -> Option<(Value, u64)> {
        let [operand, count] = self.operands(op, value)?;
        Some((operand, self.function.constant(count).filter(|count| (1..32).contains(count))?))
    }

    /// The long of which the value is the low word after a shift to the right, and by how much.
    fn funnel(&self, value: Value) -> Option<(Pair, u64)> {
        let [first, second] = [Or, Xor, Add].into_iter().find_map(|op| self.operands(op, value))?;
        [[first, second], [second, first]].into_iter().find_map(|[lower, upper]| {
            let ((low, right), (high, left)) =
                (self.shifted(ShiftRightUnsigned, lower)?, self.shifted(ShiftLeft, upper)?);
            (left + right == 32).then_some(([low, high], right))
        })
    }

    fn shift(&self, [low, high]: Pair, depth: u32) -> Option<Form> {
        match (self.funnel(low), self.funnel(high)) {
            (Some(([a, b], count)), Some(other)) if other == ([b, a], count) => {
                let evidence = |pair| depth.checked_sub(1).map_or(0, |depth| self.evidence(pair, depth));
                let (operand, count) =
                    if evidence([b, a]) > evidence([a, b]) { ([b, a], count + 32) } else { ([a, b], count) };
                Some(Form::Shift(RotateRight, operand, count))
            }
            (Some((operand, count)), _) => [ShiftRight, ShiftRightUnsigned]
                .into_iter()
                .find(|&op| self.shifted(op, high) == Some((operand[1], count)))
                .map(|op| Form::Shift(op, operand, count)),
            (_, Some((operand, count))) => (self.shifted(ShiftLeft, low) == Some((operand[0], 32 - count)))
                .then_some(Form::Shift(ShiftLeft, operand, 32 - count)),
            _ => None,
        }
    }

    /// The base, offset and width of a memory access.
    fn extent(&self, node: Value) -> Option<(Value, i64, i64)> {
        let (Op::Load(access, offset, _) | Op::Store(access, offset)) = self.function.op(node) else {
            return None;
        };
        Some((self.function.arguments(node)[0], offset.into(), access.bytes().into()))
    }

    /// For accesses to the two words of a long: its offset, and the accesses with the low word's first.
    pub fn neighbours(&self, [a, b]: Pair) -> Option<(i32, Pair)> {
        let (first, second) = (self.extent(a)?, self.extent(b)?);
        let order = if (first.1 < second.1) != self.big_endian { [a, b] } else { [b, a] };
        (first.0 == second.0 && first.1.abs_diff(second.1) == 4)
            .then_some((first.1.min(second.1) as i32, order))
    }

    /// Whether an access may be put off until after another node.
    pub fn are_independent(&self, access: Value, other: Value) -> bool {
        match (self.function.op(access).effect().max(self.function.op(other).effect()), self.extent(other)) {
            _ if self.function.op(other).effect() == Effect::Pure => true,
            (Effect::Reads, _) => true,
            (_, Some((base, offset, bytes))) => self.extent(access).is_some_and(|(ours, start, length)| {
                base == ours && (offset + bytes <= start || start + length <= offset)
            }),
            _ => false,
        }
    }

    fn read_together(&self, pair: Pair) -> bool {
        let [Some((block, a)), Some((other, b))] = pair.map(|word| self.places[word]) else { return false };
        let data = &self.function.blocks[block];
        let [first, last] =
            [a.min(b), a.max(b)].map(|place| (place as usize).wrapping_sub(data.parameters.len()));
        block == other
            && last - first <= FURTHEST_APART
            && data.nodes[first + 1..last]
                .iter()
                .all(|&between| self.are_independent(data.nodes[first], between))
    }

    /// A comparison of longs, made of comparisons of their words.
    pub fn comparison(&self, node: Value) -> Option<(Comparison, [Pair; 2])> {
        let (comparison, operands) = self.equality(node).or_else(|| self.ordering(node))?;
        operands.iter().any(|&pair| self.is_likely(pair)).then_some((comparison, operands))
    }

    pub(super) fn compared(&self, value: Value) -> Option<(Comparison, Pair)> {
        let Op::Compare(comparison) = self.function.op(value) else { return None };
        let operands: Pair = self.function.arguments(value).try_into().ok()?;
        (self.function.ty(operands[0]) == Type::I32).then_some((comparison, operands))
    }

    fn equality(&self, node: Value) -> Option<(Comparison, [Pair; 2])> {
        let (comparison, [either, zero]) = self.compared(node)?;
        let [less, _, greater] = comparison.outcomes();
        let words = self
            .operands(Or, either)
            .filter(|_| less == greater && self.function.constant(zero) == Some(0))?;
        let [[a, b], [c, d]] = words.map(|word| self.operands(Xor, word).unwrap_or([word, zero]));
        let [first, second] = [[[a, c], [b, d]], [[c, a], [d, b]]].map(|pairs| self.best_pairing(pairs, 1));
        Some((comparison, if second.0 > first.0 { second.1 } else { first.1 }))
    }

    /// No word is below zero, so a test for zero is an order too.
    fn order(&self, value: Value) -> Option<(Comparison, Pair)> {
        let (comparison, operands) = self.compared(value)?;
        let at_most = Comparison::BELOW.or(Comparison::EQUAL);
        match (comparison, self.function.constant(operands[1])) {
            (Comparison::EQUAL, Some(0)) => Some((at_most, operands)),
            (Comparison::NOT_EQUAL, Some(0)) => Some((at_most.negated(), operands)),
            _ => Some((comparison, operands)),
        }
    }

    /// The low words decide if the high ones are equal.
    fn ordering(&self, node: Value) -> Option<(Comparison, [Pair; 2])> {
        let [test, yes, no]: [Value; 3] = self.function.arguments(node).try_into().ok()?;
        let (test, equals) = self.compared(test).filter(|_| self.function.op(node) == Op::Select)?;
        let [if_equal, otherwise] = match test {
            Comparison::EQUAL => [yes, no],
            Comparison::NOT_EQUAL => [no, yes],
            _ => return None,
        };
        let (lows, [a, b]) = self.order(if_equal)?;
        let (highs, [c, d]) = match [otherwise, equals[1]].map(|value| self.function.constant(value)) {
            [Some(0), Some(0)] => (Comparison::BELOW, equals),
            [Some(1), Some(0)] => (Comparison::BELOW.negated(), equals),
            _ => self.order(otherwise)?,
        };
        let direction = |comparison: Comparison| {
            [Comparison::LESS, Comparison::GREATER].map(|it| comparison.includes(it))
        };
        let (lows, [a, b]) =
            if direction(lows) == direction(highs) { (lows, [a, b]) } else { (lows.swapped(), [b, a]) };
        (lows.is_unsigned() && direction(lows) == direction(highs) && (equals == [c, d] || equals == [d, c]))
            .then_some((if highs.is_unsigned() { lows } else { lows.signed() }, [[a, c], [b, d]]))
    }
}
