//! Lets arithmetic that must follow `fenv.h` use the JVM's own, whenever that would neither round
//! differently nor raise a flag that is not yet raised.
//!
//! A whole expression is computed plainly and then checked, since infinities and NaNs carry through
//! to its result. If a check fails, the runtime computes it again.

use crate::ir::*;
use crate::load::Address;

const MOST_OPERATIONS: usize = 12;

type Test = (Comparison, [Value; 2]);

pub fn try_plain_arithmetic(function: &mut Function, machine: &Machine) {
    if !function.placed_nodes().any(|node| function.op(node).plain_arithmetic().is_some()) {
        return;
    }
    let uses = function.use_counts();
    for block in function.blocks.keys() {
        while let Some(expression) = last_expression(function, block, &uses) {
            speculate(function, block, &expression, machine);
        }
    }
}

/// The block's last strict operation, after those that only it needs.
fn last_expression(function: &Function, block: Block, uses: &Table<Value, u32>) -> Option<Vec<Value>> {
    let nodes = &function.blocks[block].nodes;
    let root = nodes.iter().rposition(|&node| function.op(node).plain_arithmetic().is_some())?;
    let mut members = vec![nodes[root]];
    for &node in nodes[..root].iter().rev() {
        match function.op(node) {
            op if op.plain_arithmetic().is_some() => {
                let is_operand = members.iter().any(|&member| function.arguments(member).contains(&node));
                if is_operand && uses[node] == 1 && members.len() < MOST_OPERATIONS {
                    members.push(node);
                }
            }
            // It might read or change the control register.
            Op::Call(_) | Op::Runtime(_) | Op::Poll => break,
            _ => {}
        }
    }
    members.reverse();
    Some(members)
}

/// Ends `block` before the expression's root, which becomes the parameter of the rest.
fn speculate(function: &mut Function, block: Block, members: &[Value], machine: &Machine) {
    let root = members[members.len() - 1];
    let Node { ty, at, .. } = function.nodes[root];
    let mut rest = std::mem::take(&mut function.blocks[block]);
    let mut before: Vec<Value> = rest.nodes.iter().copied().take_while(|&node| node != root).collect();
    rest.nodes.drain(..=before.len());
    before.retain(|node| !members.contains(node));
    let parameters = std::mem::replace(&mut rest.parameters, [root].into_iter().collect());
    function.blocks[block] = BlockData { parameters, nodes: before, ..BlockData::default() };
    let [rest, exact] = [rest, BlockData::default()].map(|data| function.blocks.push(data));

    let mut path = Path { function, block: exact, exact, at };
    let result = path.copy(members, |op| op, |_, _| {});
    path.end(rest, result);

    path.block = block;
    let [mask, routine] = machine.routine_floats.map(|bits| path.constant(Type::I32, bits.into()));
    let status = path.add(Op::Runtime(Routine::FloatStatus), Type::I32, &[]);
    let settings = path.add(Op::Binary(Binary::And), Type::I32, &[status, mask]);
    path.require_any(&[(Comparison::EQUAL, [settings, routine])]);
    let result = path.copy(
        members,
        |op| op.plain_arithmetic().unwrap_or(op),
        |path, value| {
            if may_underflow(path.function, value) {
                path.rule_out_underflow(value);
            }
        },
    );
    let is_finite = path.bound(result, Comparison::LESS, (f32::INFINITY, f64::INFINITY));
    path.require_any(&[is_finite]);
    path.end(rest, result);

    let parameter = function.add(Op::Parameter(Variable(0)), ty, &[], at);
    function.nodes[root] = function.nodes[parameter];
}

fn may_underflow(function: &Function, value: Value) -> bool {
    matches!(function.op(value), Op::Binary(Binary::Multiply | Binary::Divide))
        || function.ty(value) == Type::F32 && function.ty(function.arguments(value)[0]) == Type::F64
}

/// One of the two ways to compute an expression.
struct Path<'a> {
    function: &'a mut Function,
    block: Block,
    /// Where a failed check leads.
    exact: Block,
    at: Address,
}

impl Path<'_> {
    fn constant(&mut self, ty: Type, bits: u64) -> Value {
        self.function.add(Op::constant(bits), ty, &[], self.at)
    }

    fn add(&mut self, op: Op, ty: Type, arguments: &[Value]) -> Value {
        let value = self.function.add(op, ty, arguments, self.at);
        self.function.blocks[self.block].nodes.push(value);
        value
    }

    /// Returns the copy of the root.
    fn copy(&mut self, members: &[Value], change: fn(Op) -> Op, check: fn(&mut Self, Value)) -> Value {
        let mut copies: Vec<Value> = Vec::new();
        for &member in members {
            let copied =
                |value: &Value| members.iter().position(|it| it == value).map_or(*value, |it| copies[it]);
            let arguments: Vec<Value> = self.function.arguments(member).iter().map(copied).collect();
            let Node { op, ty, at, .. } = self.function.nodes[member];
            self.at = at;
            copies.push(self.add(change(op), ty, &arguments));
            check(self, copies[copies.len() - 1]);
        }
        copies[members.len() - 1]
    }

    /// Goes on as soon as one of the tests holds.
    fn require_any(&mut self, tests: &[Test]) {
        let next = self.function.blocks.push(BlockData::default());
        for (index, (comparison, operands)) in tests.iter().enumerate() {
            let holds = self.add(Op::Compare(*comparison), Type::I32, operands);
            let is_last = index + 1 == tests.len();
            let otherwise =
                if is_last { self.exact } else { self.function.blocks.push(BlockData::default()) };
            let data = &mut self.function.blocks[std::mem::replace(&mut self.block, otherwise)];
            (data.exit, data.operand, data.edges) =
                (Exit::Branch, Some(holds), [next.into(), otherwise.into()].into());
        }
        self.block = next;
    }

    /// A test of a value's magnitude.
    fn bound(&mut self, value: Value, comparison: Comparison, (single, double): (f32, f64)) -> Test {
        let ty = self.function.ty(value);
        let limit =
            self.constant(ty, if ty == Type::F32 { single.to_bits().into() } else { double.to_bits() });
        (comparison, [self.add(Op::Unary(Unary::Magnitude), ty, &[value]), limit])
    }

    /// A product with zero is exact. Zeros are common, and one call in a loop slows all of it.
    fn rule_out_underflow(&mut self, value: Value) {
        let mut tests = vec![self.bound(value, Comparison::GREATER, (f32::MIN_POSITIVE, f64::MIN_POSITIVE))];
        if self.function.op(value) == Op::Binary(Binary::Multiply) {
            let zero = self.constant(self.function.ty(value), 0);
            let factors = self.function.arguments(value).iter().filter(|&&it| !self.function.is_literal(it));
            tests.extend(factors.map(|&factor| (Comparison::EQUAL, [factor, zero])));
        }
        self.require_any(&tests);
    }

    fn end(&mut self, target: Block, result: Value) {
        let data = &mut self.function.blocks[self.block];
        data.exit = Exit::Jump;
        data.edges.push(Edge { target, arguments: [result].into_iter().collect() });
    }
}
