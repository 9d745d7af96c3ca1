//! Rewrites each node by the algebraic [rules](super::rules), and decides constant branches.

use crate::ir::*;
use crate::load::{Address, Image};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

pub struct Simplifier<'a> {
    pub function: &'a mut Function,
    pub image: &'a Image,
    /// Equal constants are one value, so that rules can compare values.
    constants: FxHashMap<(Type, u64), Value>,
    /// The current block's nodes so far.
    nodes: Vec<Value>,
    at: Address,
}

pub fn simplify(function: &mut Function, image: &Image) {
    let order = Flow::new(function).order;
    let mut constants = FxHashMap::default();
    let first_equal = |value| {
        function
            .constant(value)
            .map_or(value, |bits| *constants.entry((function.ty(value), bits)).or_insert(value))
    };
    let mut replacement: Table<Value, Value> = function.nodes.keys().map(first_equal).collect();
    let mut simplifier = Simplifier { at: function.address, function, image, constants, nodes: Vec::new() };
    for block in order {
        let mut data = std::mem::take(&mut simplifier.function.blocks[block]);
        for &node in &data.nodes {
            simplifier
                .function
                .arguments_mut(node)
                .iter_mut()
                .for_each(|argument| *argument = replacement[*argument]);
            let Node { op, ty, at, .. } = simplifier.function.nodes[node];
            let arguments = SmallVec::<[Value; 8]>::from_slice(simplifier.function.arguments(node));
            simplifier.at = at;
            match simplifier.fold(op, ty, &arguments) {
                Some(value) => replacement[node] = value,
                None => simplifier.nodes.push(node),
            }
        }
        std::mem::swap(&mut data.nodes, &mut simplifier.nodes);
        simplifier.nodes.clear();
        let arguments = data.edges.iter_mut().flat_map(|edge| &mut edge.arguments);
        data.operand.iter_mut().chain(arguments).for_each(|value| *value = replacement[*value]);
        match (&data.exit, data.operand.and_then(|operand| simplifier.function.constant(operand))) {
            (Exit::Branch, Some(condition)) => data.keep_edge(usize::from(condition == 0)),
            (Exit::Switch(cases), Some(key)) => {
                let case = cases.iter().find(|case| case.0 == key as i32);
                data.keep_edge(case.map_or(0, |case| case.1 as usize));
            }
            _ => {}
        }
        simplifier.function.blocks[block] = data;
    }
}

impl Simplifier<'_> {
    /// A simpler value for a node, if there is one.
    fn fold(&mut self, op: Op, ty: Type, arguments: &[Value]) -> Option<Value> {
        if matches!(op, Op::Unary(_) | Op::Binary(_) | Op::Compare(_)) {
            let bits: Option<SmallVec<[u64; 2]>> =
                arguments.iter().map(|&argument| self.bits(argument)).collect();
            if let Some(result) =
                bits.and_then(|bits| evaluate(op, ty, self.function.ty(arguments[0]), &bits))
            {
                let all_undefined =
                    arguments.iter().all(|&argument| self.function.op(argument) == Op::Undefined);
                let moves_bits = matches!(
                    op,
                    Op::Unary(Unary::Reinterpret | Unary::Low | Unary::High) | Op::Binary(Binary::Pack)
                );
                return Some(if all_undefined && moves_bits {
                    self.function.add(Op::Undefined, ty, &[], self.at)
                } else {
                    self.constant(ty, result)
                });
            }
        }
        self.apply_rules(op, ty, arguments)
    }

    /// Adds a node, or finds a simpler value for it.
    pub fn make(&mut self, op: Op, ty: Type, arguments: &[Value]) -> Value {
        self.fold(op, ty, arguments).unwrap_or_else(|| {
            let value = self.function.add(op, ty, arguments, self.at);
            self.nodes.push(value);
            value
        })
    }

    pub fn unary(&mut self, op: Unary, ty: Type, operand: Value) -> Value {
        self.make(Op::Unary(op), ty, &[operand])
    }

    pub fn binary(&mut self, op: Binary, left: Value, right: Value) -> Value {
        self.make(
            Op::Binary(op),
            if op == Binary::Pack { Type::I64 } else { self.function.ty(left) },
            &[left, right],
        )
    }

    /// With a constant on the right.
    pub fn binary_with(&mut self, op: Binary, left: Value, right: u64) -> Value {
        let right = self.constant(if op.is_shift() { Type::I32 } else { self.function.ty(left) }, right);
        self.binary(op, left, right)
    }

    pub fn compare(&mut self, comparison: Comparison, left: Value, right: Value) -> Value {
        self.make(Op::Compare(comparison), Type::I32, &[left, right])
    }

    pub fn constant(&mut self, ty: Type, bits: u64) -> Value {
        let bits = truncate(bits, ty);
        *self
            .constants
            .entry((ty, bits))
            .or_insert_with(|| self.function.add(Op::constant(bits), ty, &[], self.at))
    }

    /// The bits of a constant. Zero will do for an undefined value.
    pub fn bits(&self, value: Value) -> Option<u64> {
        self.function.constant(value).or((self.function.op(value) == Op::Undefined).then_some(0))
    }

    /// The operand, if the value is the result of this operation.
    pub fn as_unary(&self, op: Unary, value: Value) -> Option<Value> {
        (self.function.op(value) == Op::Unary(op)).then(|| self.function.arguments(value)[0])
    }

    pub fn as_binary(&self, op: Binary, value: Value) -> Option<(Value, Value)> {
        (self.function.op(value) == Op::Binary(op)).then(|| self.pair(value))
    }

    /// The same, with a constant on the right.
    pub fn as_binary_with(&self, op: Binary, value: Value) -> Option<(Value, u64)> {
        self.as_binary(op, value).and_then(|(left, right)| Some((left, self.bits(right)?)))
    }

    pub fn as_compare(&self, value: Value) -> Option<(Comparison, Value, Value)> {
        let Op::Compare(comparison) = self.function.op(value) else { return None };
        let (left, right) = self.pair(value);
        Some((comparison, left, right))
    }

    fn pair(&self, value: Value) -> (Value, Value) {
        (self.function.arguments(value)[0], self.function.arguments(value)[1])
    }

    /// The bits of an integer that may be set, looking `depth` operations back.
    pub fn possible_bits(&self, value: Value, depth: u32) -> u64 {
        let all = truncate(!0, self.function.ty(value));
        let Some(depth) = depth.checked_sub(1) else { return self.bits(value).unwrap_or(all) };
        let of = |index: usize| self.possible_bits(self.function.arguments(value)[index], depth);
        let count =
            || self.bits(self.function.arguments(value)[1]).map(|count| count % u64::from(all.count_ones()));
        match self.function.op(value) {
            Op::Compare(_) => 1,
            Op::Load(Access::U8, ..) => 0xff,
            Op::Load(Access::U16, ..) => 0xffff,
            Op::Unary(Unary::LeadingZeros) => 63,
            Op::Unary(Unary::ZeroExtend) => of(0),
            Op::Binary(Binary::And) => of(0) & of(1),
            Op::Binary(Binary::Or | Binary::Xor) => of(0) | of(1),
            Op::Select => of(1) | of(2),
            Op::Binary(Binary::ShiftLeft) => count().map_or(all, |count| of(0) << count & all),
            Op::Binary(Binary::ShiftRightUnsigned) => count().map_or(all, |count| of(0) >> count),
            _ => self.bits(value).unwrap_or(all),
        }
    }
}
