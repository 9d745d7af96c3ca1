//! Recognises the high words of 64-bit sums, differences and products.

use super::forms::{Forms, Pair};
use crate::ir::Binary::*;
use crate::ir::*;
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

/// The low word, the operation and its operands.
type Arithmetic = (Value, Binary, [Pair; 2]);

/// One of the terms that make up the high word of a product.
#[derive(Clone, Copy)]
enum Term {
    /// The low word of the product of two words.
    Cross(Pair),
    /// The high word of this long.
    Upper(Value),
}

impl Forms<'_> {
    /// By high word. Later nodes come first, so that a part of a high word is not taken for one.
    pub(super) fn find_arithmetic(&self, flow: &Flow) -> FxHashMap<Value, Arithmetic> {
        let (mut found, mut parts) = (FxHashMap::default(), FxHashSet::default());
        for &node in flow.order.iter().rev().flat_map(|&block| self.function.blocks[block].nodes.iter().rev())
        {
            let matched = match self.function.op(node) {
                _ if self.function.ty(node) != Type::I32 => None,
                Op::Binary(Add | Subtract) | Op::Unary(Unary::Low) if parts.contains(&node) => None,
                Op::Binary(Add) => self.sum(node).or_else(|| self.product(node)),
                Op::Binary(Subtract) => self.difference(node),
                Op::Unary(Unary::Low) => self.product(node),
                _ => None,
            };
            if let Some(arithmetic @ (_, _, [left, right])) = matched {
                let is_part = |part: &&Value| ![left[1], right[1]].contains(part);
                parts.extend(self.function.arguments(node).iter().filter(is_part).copied());
                found.insert(node, arithmetic);
            }
        }
        found
    }

    /// A node in the block of `near`.
    fn find_beside(&self, near: Value, test: impl Fn(Value) -> bool) -> Option<Value> {
        self.function.blocks[self.places[near]?.0].nodes.iter().copied().find(|&node| test(node))
    }

    /// The comparison as `a < b` without sign, if it is one.
    fn below(&self, value: Value) -> Option<Pair> {
        let (comparison, [left, right]) = self.compared(value)?;
        let is_zero = self.function.constant(right) == Some(0);
        match (comparison.outcomes(), comparison.is_unsigned()) {
            ([true, false, false], true) => Some([left, right]),
            ([false, false, true], true) => Some([right, left]),
            ([false, true, false], _) if is_zero => Some([left, self.one]),
            ([true, false, true], _) if is_zero => Some([self.zero, left]),
            _ => None,
        }
    }

    fn same(&self, a: Value, b: Value) -> bool {
        a == b || self.function.constant(a).is_some_and(|bits| self.function.constant(b) == Some(bits))
    }

    /// The sum whose carry this is, and its operands.
    fn carry(&self, value: Value) -> Option<(Value, Pair)> {
        let [sum, addend] = self.below(value)?;
        let operands = self.operands(Add, sum)?;
        operands.iter().any(|&operand| self.same(operand, addend)).then_some((sum, operands))
    }

    fn sum(&self, high: Value) -> Option<Arithmetic> {
        let both_ways = |value| self.operands(Add, value).into_iter().flat_map(|[a, b]| [[a, b], [b, a]]);
        let outermost = both_ways(high).find_map(|[rest, carry]| {
            let carry = self.carry(carry)?;
            let is_whole =
                both_ways(rest).any(|terms| self.carry(terms[1]).is_some()) || self.product(rest).is_some();
            Some((carry, self.operands(Add, rest).filter(|_| !is_whole).unwrap_or([rest, self.zero])))
        });
        let ((low, [a, b]), [c, d]) = outermost.or_else(|| {
            both_ways(high).find_map(|[inner, last]| {
                both_ways(inner).find_map(|[first, carry]| Some((self.carry(carry)?, [first, last])))
            })
        })?;
        Some((low, Add, [[a, c], [b, d]]))
    }

    /// The difference whose borrow this is, and its operands.
    fn borrow(&self, value: Value, near: Value) -> Option<(Value, Pair)> {
        let [a, b] = self.below(value)?;
        let subtrahend =
            |difference: Value| match (self.function.op(difference), self.function.arguments(difference)) {
                (Op::Binary(Subtract), &[left, right]) if self.same(left, a) => Some(right),
                (Op::Unary(Unary::Negate), &[right]) if self.same(self.zero, a) => Some(right),
                _ => None,
            };
        // A difference exceeds its first operand just when it has borrowed.
        subtrahend(b).map(|subtrahend| (b, [a, subtrahend])).or_else(|| {
            let negated = self.function.constant(b).map(|bits| truncate(bits.wrapping_neg(), Type::I32));
            let adds_negated = |[left, right]: Pair| {
                left == a && negated.is_some() && self.function.constant(right) == negated
            };
            let is_difference =
                |node| subtrahend(node) == Some(b) || self.operands(Add, node).is_some_and(adds_negated);
            Some((self.find_beside(near, is_difference)?, [a, b]))
        })
    }

    fn difference(&self, high: Value) -> Option<Arithmetic> {
        let [rest, borrow] = self.operands(Subtract, high)?;
        let (low, [a, b]) = self.borrow(borrow, high)?;
        let [c, d] = match (self.function.op(rest), self.function.arguments(rest)) {
            (Op::Binary(Subtract), &[c, d]) => [c, d],
            (Op::Unary(Unary::Negate), &[d]) => [self.zero, d],
            _ => [rest, self.zero],
        };
        Some((low, Subtract, [[a, c], [b, d]]))
    }

    /// The word that a long was extended from, or for a constant, the constant itself.
    fn narrow(&self, long: Value) -> Option<Value> {
        match self.function.op(long) {
            Op::Unary(Unary::ZeroExtend | Unary::Convert) => Some(self.function.arguments(long)[0]),
            Op::Constant(low, _) => self.words.get(&low).copied(),
            _ => None,
        }
    }

    /// Collects the terms of a word, or of a long's low word.
    fn terms(&self, value: Value, terms: &mut SmallVec<[Term; 4]>, depth: u32) -> Option<()> {
        let (depth, is_long) = (depth.checked_sub(1)?, self.function.ty(value) == Type::I64);
        match (self.function.op(value), self.function.arguments(value)) {
            (Op::Binary(Add), &[left, right]) => {
                self.terms(left, terms, depth).and(self.terms(right, terms, depth))?
            }
            (Op::Unary(Unary::Low | Unary::ZeroExtend), &[inner]) | (Op::Binary(Pack), &[inner, _]) => {
                self.terms(inner, terms, depth)?
            }
            (Op::Binary(Multiply), &[left, right]) if is_long => {
                terms.push(Term::Cross([self.narrow(left)?, self.narrow(right)?]))
            }
            (Op::Binary(Multiply), &[left, right]) => terms.push(Term::Cross([left, right])),
            (Op::Unary(Unary::High), &[long]) => terms.push(Term::Upper(long)),
            _ => return None,
        }
        Some(())
    }

    fn product(&self, high: Value) -> Option<Arithmetic> {
        let mut terms = SmallVec::new();
        self.terms(high, &mut terms, 8)?;
        let place = terms.iter().position(|term| matches!(term, Term::Upper(_)))?;
        let Term::Upper(upper) = terms.remove(place) else { return None };
        let is_unsigned =
            |factor| matches!(self.function.op(factor), Op::Unary(Unary::ZeroExtend) | Op::Constant(_, 0));
        let factors =
            self.operands(Multiply, upper).filter(|factors| factors.iter().all(|&it| is_unsigned(it)))?;
        let lows = [self.narrow(factors[0])?, self.narrow(factors[1])?];
        let mut highs = [None; 2];
        for term in terms {
            let Term::Cross([a, b]) = term else { return None };
            let mut readings = [(0, a, b), (0, b, a), (1, a, b), (1, b, a)].into_iter();
            let (side, _, high) =
                readings.find(|&(side, low, _)| highs[side].is_none() && self.same(low, lows[1 - side]))?;
            highs[side] = Some(high);
        }
        let is_low = |node| {
            self.function.op(node) == Op::Unary(Unary::Low) && self.function.arguments(node) == [upper]
        };
        // In the product's own block, it is as sure to have been computed as the high word is.
        let low = self.find_beside(upper, is_low).filter(|_| highs != [None; 2])?;
        Some((low, Multiply, [0, 1].map(|side| [lows[side], highs[side].unwrap_or(self.zero)])))
    }
}
