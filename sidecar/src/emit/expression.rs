//! Says what each operation is in Java.

use super::array::memory_field;
use super::method::Method;
use super::names::{cpu, java_type, runtime};
use crate::classfile::Condition;
use crate::ir::{self, Binary, Definition, Linkage, Op, Routine, Unary, Value};
use crate::java::{Expression, Node, Operator, Type};

const MATH: Type = Type::known("java/lang/Math");

pub fn literal(ty: ir::Type, bits: u64) -> Expression {
    let (integer, is_nan) = match ty {
        ir::Type::F32 => (Expression::int(bits as u32), f32::from_bits(bits as u32).is_nan()),
        ir::Type::F64 => (Expression::long(bits), f64::from_bits(bits).is_nan()),
        ir::Type::I64 => return Expression::long(bits),
        _ => return Expression::int(bits as u32),
    };
    // The JVM may load a NaN constant as any NaN.
    if is_nan { reinterpret(integer, java_type(ty)) } else { integer.node.typed(java_type(ty)) }
}

pub fn zero_extend(value: Expression) -> Expression {
    value.convert(Type::LONG).binary(Operator::And, Expression::long(0xffff_ffff))
}

fn reinterpret(value: Expression, to: Type) -> Expression {
    let (class, name) = match (value.ty == to, to.is_floating(), to == Type::INT || to == Type::FLOAT) {
        (true, ..) => return value,
        (_, true, true) => (Type::FLOAT, "intBitsToFloat"),
        (_, false, true) => (Type::FLOAT, "floatToRawIntBits"),
        (_, true, false) => (Type::DOUBLE, "longBitsToDouble"),
        (_, false, false) => (Type::DOUBLE, "doubleToRawLongBits"),
    };
    class.boxed().call(name, [value], to)
}

/// A static method of the first argument's wrapper class, which returns the same type.
fn library<const N: usize>(name: &str, arguments: [Expression; N]) -> Expression {
    let ty = arguments[0].ty.clone();
    ty.clone().boxed().call(name, arguments, ty)
}

impl Method<'_> {
    /// Reads a stored value, or computes an inlined one.
    pub(super) fn value(&mut self, value: Value) -> Expression {
        match self.layout.variables.slot(value) {
            Some(slot) => self.read(slot),
            None if self.hoisted == Some(value) => self.temporary(&java_type(self.layout.function.ty(value))),
            None => self.compute(value),
        }
    }

    pub(super) fn compute(&mut self, node: Value) -> Expression {
        let function = &self.layout.function;
        let (ty, arguments) = (function.ty(node), function.arguments(node));
        match function.op(node) {
            Op::Constant(..) | Op::Undefined => literal(ty, function.constant(node).unwrap_or(0)),
            Op::Unary(op) => self.unary(op, ty, arguments[0]),
            Op::Binary(op) => self.binary(op, arguments[0], arguments[1]),
            Op::Compare(comparison) => self.compare(node, comparison, [arguments[0], arguments[1]]),
            Op::Select => {
                self.condition(arguments[0]).choose(self.value(arguments[1]), self.value(arguments[2]))
            }
            Op::Load(access, offset, _) => self.access(node, access, arguments[0], offset, None),
            Op::Store(access, offset) => self.access(node, access, arguments[0], offset, Some(arguments[1])),
            Op::Call(callee) => {
                let stub = self.context.stub(self.id, callee);
                let callee = stub.as_ref().unwrap_or(&self.context.names.methods[callee]);
                let arguments = self.arguments([cpu()], arguments);
                callee.class.call(&callee.name, arguments, java_type(ty)).at(self.position(node))
            }
            Op::Runtime(routine) => self.runtime(node, routine, arguments),
            op @ (Op::Parameter(_)
            | Op::TrapIf(_)
            | Op::Poll
            | Op::Get(_)
            | Op::Unlikely
            | Op::Set(_)
            | Op::Publish(_)
            | Op::PublishResults(_)
            | Op::Restore(_)
            | Op::Forget(_)) => unreachable!("{op:?} is not an expression"),
        }
    }

    fn arguments<const N: usize>(&mut self, leading: [Expression; N], rest: &[Value]) -> Vec<Expression> {
        leading.into_iter().chain(rest.iter().map(|&argument| self.value(argument))).collect()
    }

    /// An expression that computes `value`, and one that then gives it again.
    fn twice(&mut self, value: Expression) -> [Expression; 2] {
        if value.is_variable() {
            return [value.clone(), value];
        }
        let temporary = self.temporary(&value.ty);
        [temporary.clone().assign(value), temporary]
    }

    fn unary(&mut self, op: Unary, ty: ir::Type, operand: Value) -> Expression {
        let (operand, to) = (self.value(operand), java_type(ty));
        match op {
            Unary::Negate => operand.negate(),
            // `Math.abs` keeps the sign of a NaN in JDK 17's interpreter.
            Unary::Absolute => {
                let one = if to == Type::FLOAT { 1f32.to_bits().into() } else { 1f64.to_bits() };
                MATH.call("copySign", [operand, literal(ty, one)], to)
            }
            Unary::Magnitude => MATH.call("abs", [operand], to),
            Unary::SquareRoot => MATH.call("sqrt", [operand.convert(Type::DOUBLE)], Type::DOUBLE).convert(to),
            Unary::Canonical => self.canonical(ty, operand),
            Unary::Reinterpret => reinterpret(operand, to),
            Unary::Convert | Unary::Low => operand.convert(to),
            Unary::ZeroExtend => zero_extend(operand),
            Unary::High => operand.binary(Operator::ShiftRight, Expression::int(32)).convert(to),
            Unary::SignExtend8 => operand.convert(Type::BYTE).convert(to),
            Unary::SignExtend16 => operand.convert(Type::SHORT).convert(to),
            Unary::LeadingZeros => library("numberOfLeadingZeros", [operand]),
            Unary::ReverseBytes => library("reverseBytes", [operand]),
        }
    }

    fn canonical(&mut self, ty: ir::Type, operand: Expression) -> Expression {
        let bits = match (ty, self.context.image.nan2008) {
            (ir::Type::F32, false) => 0x7fbf_ffff,
            (ir::Type::F32, true) => 0x7fc0_0000,
            (_, false) => 0x7ff7_ffff_ffff_ffff,
            (_, true) => 0x7ff8_0000_0000_0000,
        };
        let [value, again] = self.twice(operand);
        value.compare(Condition::Ne, again.clone()).choose(literal(ty, bits), again)
    }

    fn binary(&mut self, op: Binary, left: Value, right: Value) -> Expression {
        let fixed = self.layout.function.constant(right);
        let (left, mut right) = (self.value(left), self.value(right));
        if matches!(op, Binary::Divide | Binary::Remainder) && right.is_zero() && !left.ty.is_floating() {
            // This never runs, but javac would warn of it.
            right = self.temporary(&right.ty).assign(right);
        }
        let operator = match op {
            Binary::And if left.ty == Type::INT && fixed == Some(0xffff) => {
                return left.convert(Type::CHAR).convert(Type::INT);
            }
            Binary::Add => Operator::Add,
            Binary::Subtract => Operator::Subtract,
            Binary::Multiply => Operator::Multiply,
            Binary::Divide => Operator::Divide,
            Binary::Remainder => Operator::Remainder,
            Binary::And => Operator::And,
            Binary::Or => Operator::Or,
            Binary::Xor => Operator::Xor,
            Binary::ShiftLeft => Operator::ShiftLeft,
            Binary::ShiftRight => Operator::ShiftRight,
            Binary::ShiftRightUnsigned => Operator::ShiftRightUnsigned,
            Binary::DivideUnsigned => return library("divideUnsigned", [left, right]),
            Binary::RemainderUnsigned => return library("remainderUnsigned", [left, right]),
            Binary::RotateRight => {
                let Some(count) = fixed.filter(|_| left.ty == Type::INT) else {
                    return library("rotateRight", [left, right]);
                };
                // C2 knows the idiom, and may have no room left to inline the library's method.
                let [value, again] = self.twice(left);
                let wrapped =
                    again.binary(Operator::ShiftLeft, Expression::int((count as u32).wrapping_neg()));
                return value.binary(Operator::ShiftRightUnsigned, right).binary(Operator::Or, wrapped);
            }
            Binary::Pack => {
                let high = right.convert(Type::LONG).binary(Operator::ShiftLeft, Expression::int(32));
                return zero_extend(left).binary(Operator::Or, high);
            }
        };
        left.binary(operator, right)
    }

    fn runtime(&mut self, node: Value, routine: Routine, arguments: &[Value]) -> Expression {
        let Definition { linkage, name, .. } = routine.definition();
        let result = java_type(self.layout.function.ty(node));
        let call = match linkage {
            Linkage::Field => {
                let Some(&value) = arguments.first() else { return cpu().field(name, result) };
                let value = self.value(value);
                return cpu().field(name, value.ty.clone()).assign(value);
            }
            Linkage::Element => {
                let element = cpu().field(name, Type::INT.array()).element(self.value(arguments[0]));
                let Some(&value) = arguments.get(1) else { return reinterpret(element, result) };
                return element.assign(reinterpret(self.value(value), Type::INT));
            }
            Linkage::Method => cpu().call(name, self.arguments([], arguments), result),
            Linkage::Static(class) => runtime(class).call(name, self.arguments([], arguments), result),
            Linkage::WithCpu(class) => runtime(class).call(name, self.arguments([cpu()], arguments), result),
            Linkage::WithMemory(class) => {
                let base = Node::Address(self.context.image.base.0).typed(Type::INT);
                runtime(class).call(name, self.arguments([memory_field(), base], arguments), result)
            }
        };
        call.at(self.position(node))
    }
}
