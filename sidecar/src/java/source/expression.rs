//! Prints expressions.

use super::{Printer, Scope, escaped};
use crate::classfile::Condition;
use crate::java::{Dispatch, Expression, Node, Operator, Type};

/// Translated code shows larger numbers in hexadecimal.
const LARGEST_DECIMAL: u64 = 4096;

/// How tightly an expression holds together. Readers do not know the order among the bitwise operators.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Precedence {
    Loose,
    Bitwise,
    Sum,
    Product,
    Unary,
    Primary,
}

fn operator(operator: Operator) -> (&'static str, Precedence) {
    match operator {
        Operator::Add => ("+", Precedence::Sum),
        Operator::Subtract => ("-", Precedence::Sum),
        Operator::Multiply => ("*", Precedence::Product),
        Operator::Divide => ("/", Precedence::Product),
        Operator::Remainder => ("%", Precedence::Product),
        Operator::And => ("&", Precedence::Bitwise),
        Operator::Or => ("|", Precedence::Bitwise),
        Operator::Xor => ("^", Precedence::Bitwise),
        Operator::ShiftLeft => ("<<", Precedence::Bitwise),
        Operator::ShiftRight => (">>", Precedence::Bitwise),
        Operator::ShiftRightUnsigned => (">>>", Precedence::Bitwise),
    }
}

fn relation(condition: Condition) -> &'static str {
    match condition {
        Condition::Eq => " == ",
        Condition::Ne => " != ",
        Condition::Lt => " < ",
        Condition::Ge => " >= ",
        Condition::Gt => " > ",
        Condition::Le => " <= ",
    }
}

fn precedence(expression: &Expression) -> Precedence {
    match &expression.node {
        Node::Assign(_) | Node::Compare(..) | Node::Choice(_) => Precedence::Loose,
        Node::Binary(op, _) => operator(*op).1,
        Node::Number(_) | Node::Negate(_) | Node::Not(_) | Node::Cast(_) => Precedence::Unary,
        Node::Call { .. } if expression.is_polymorphic() => Precedence::Unary,
        Node::Implied(inner) => precedence(inner),
        _ => Precedence::Primary,
    }
}

/// `n`, if adding `expression` is as well written as subtracting `n`, and is no longer in bytecode.
fn subtrahend(expression: &Expression) -> Option<Expression> {
    match expression.node {
        Node::Number(value @ -0x7fff_ffff..0) if !expression.ty.is_floating() && value != -0x80 => {
            Some(Node::Number(-value).typed(expression.ty.clone()))
        }
        _ => None,
    }
}

/// The name of what the innermost handler caught.
pub fn caught(scope: Scope) -> String {
    format!("thrown{}", scope.handlers)
}

impl Printer<'_> {
    pub(super) fn expression(&mut self, expression: &Expression, scope: Scope) {
        let ty = &expression.ty;
        match &expression.node {
            Node::This => self.lines.write("this"),
            Node::Parameter(index) => self.lines.write(&scope.parameters[*index].0),
            Node::Local(index) => self.lines.write(&scope.locals.unwrap_or_default()[*index].0),
            Node::Caught => self.lines.write(&caught(scope)),
            Node::Resource => self.lines.write("$call"),
            Node::Null => self.lines.write("null"),
            Node::Number(value) => self.number(*value, ty, scope),
            Node::Address(address) => self.lines.write(&format!("{address:#x}")),
            Node::Text(text) => self.lines.write(&format!("\"{}\"", escaped(text))),
            Node::ClassLiteral(class) => self.named(class, ["", ".class"]),
            Node::Constant { owner, name } if owner.name() == scope.class => self.lines.write(name),
            Node::Constant { owner, name } => self.member(owner, name),
            Node::Field(object, name) => self.selection(object, name, scope),
            Node::Element(operands) => {
                self.lines.bind(expression.at);
                self.operand(&operands[0], Precedence::Primary, scope);
                self.lines.write("[");
                self.expression(&operands[1], scope);
                self.lines.write("]");
            }
            Node::Assign(operands) => {
                self.lines.note(expression.at);
                self.expression(&operands[0], scope);
                if let Some((_, step)) = expression.as_increment() {
                    let sign = if step < 0 { '-' } else { '+' };
                    return self.lines.write(&format!(" {sign}= {}", step.unsigned_abs()));
                }
                self.lines.write(" = ");
                self.expression(&operands[1], scope);
            }
            Node::Negate(operand) | Node::Not(operand) => {
                self.lines.write(if *ty == Type::BOOLEAN { "!" } else { "-" });
                self.operand(operand, Precedence::Primary, scope);
            }
            Node::Binary(op, operands) => self.binary(*op, operands, scope),
            Node::Compare(condition, operands) => {
                self.lines.note(expression.at);
                self.operand(&operands[0], Precedence::Sum, scope);
                self.lines.write(relation(*condition));
                self.operand(&operands[1], Precedence::Sum, scope);
            }
            Node::Choice(operands) => {
                self.expression(&operands[0], scope);
                for (sign, arm) in [" ? ", " : "].iter().zip(&operands[1..]) {
                    self.lines.write(sign);
                    self.exact(arm, scope);
                }
            }
            Node::New(arguments) => {
                self.named(ty, ["new ", ""]);
                self.arguments(arguments, false, scope);
            }
            Node::Call { dispatch, name, arguments } => {
                self.lines.bind(expression.at);
                if expression.is_polymorphic() && *ty != Type::VOID {
                    self.named(ty, ["(", ") "]);
                }
                self.callee(dispatch, name, scope);
                self.arguments(arguments, expression.is_polymorphic(), scope);
            }
            Node::Cast(inner) => self.cast(inner, ty, scope),
            Node::Implied(inner) => self.expression(inner, scope),
        }
    }

    /// In parentheses, unless it holds together at least as tightly as `least`.
    fn operand(&mut self, operand: &Expression, least: Precedence, scope: Scope) {
        let (open, close) = if precedence(operand) < least { ("(", ")") } else { ("", "") };
        self.lines.write(open);
        self.expression(operand, scope);
        self.lines.write(close);
    }

    /// Where javac would not widen it by itself.
    pub(super) fn exact(&mut self, operand: &Expression, scope: Scope) {
        match &operand.node {
            Node::Implied(narrow) => self.cast(narrow, &operand.ty, scope),
            _ => self.operand(operand, Precedence::Bitwise, scope),
        }
    }

    fn cast(&mut self, inner: &Expression, ty: &Type, scope: Scope) {
        self.named(ty, ["(", ") "]);
        self.operand(inner, Precedence::Unary, scope);
    }

    fn named(&mut self, ty: &Type, [before, after]: [&str; 2]) {
        let name = self.type_name(ty);
        [before, &name, after].iter().for_each(|text| self.lines.write(text));
    }

    fn member(&mut self, owner: &Type, name: &str) {
        let qualifier = self.qualifier(owner);
        self.lines.write(&(qualifier + name));
    }

    fn selection(&mut self, object: &Expression, name: &str, scope: Scope) {
        self.operand(object, Precedence::Primary, scope);
        self.lines.write(".");
        self.lines.write(name);
    }

    fn binary(&mut self, op: Operator, [left, right]: &[Expression; 2], scope: Scope) {
        let subtrahend = subtrahend(right).filter(|_| op == Operator::Add);
        let (sign, level) = operator(if subtrahend.is_some() { Operator::Subtract } else { op });
        let tighter = if level == Precedence::Sum { Precedence::Product } else { Precedence::Unary };
        let chains = level != Precedence::Bitwise || matches!(left.node, Node::Binary(same, _) if same == op);
        self.operand(left, if chains { level } else { tighter }, scope);
        self.lines.write(" ");
        self.lines.wrap_if_long();
        self.lines.write(sign);
        self.lines.write(" ");
        self.operand(subtrahend.as_ref().unwrap_or(right), tighter, scope);
    }

    fn callee(&mut self, dispatch: &Dispatch, name: &str, scope: Scope) {
        match dispatch {
            // A bare `yield(...)` is a statement.
            Dispatch::Static(owner)
                if scope.locals.is_some() && owner.name() == scope.class && name != "yield" =>
            {
                self.lines.write(name)
            }
            Dispatch::Static(owner) => self.member(owner, name),
            Dispatch::Virtual(object) | Dispatch::Interface(object) => self.selection(object, name, scope),
            Dispatch::Constructor(owner) if owner.name() == scope.class => self.lines.write("this"),
            Dispatch::Constructor(_) => self.lines.write("super"),
        }
    }

    fn arguments(&mut self, arguments: &[Expression], are_exact: bool, scope: Scope) {
        self.lines.write("(");
        for (index, argument) in arguments.iter().enumerate() {
            if index > 0 {
                self.lines.write(", ");
                self.lines.wrap_if_long();
            }
            if are_exact { self.exact(argument, scope) } else { self.expression(argument, scope) }
        }
        self.lines.write(")");
    }

    pub(super) fn number(&mut self, value: i64, ty: &Type, scope: Scope) {
        let (single, double) = (f32::from_bits(value as u32), f64::from_bits(value as u64));
        let (integer, suffix) = if *ty == Type::LONG { (value, "L") } else { ((value as i32).into(), "") };
        let wide = if *ty == Type::FLOAT { single.into() } else { double };
        self.lines.write(&match ty {
            _ if ty.is_floating() && wide.is_infinite() => {
                let name = if wide > 0.0 { "POSITIVE_INFINITY" } else { "NEGATIVE_INFINITY" };
                return self.member(&ty.clone().boxed(), name);
            }
            _ if *ty == Type::FLOAT => format!("{single:?}f"),
            _ if *ty == Type::DOUBLE => format!("{double:?}"),
            _ if *ty == Type::BOOLEAN => (value != 0).to_string(),
            _ if scope.locals.is_none() || integer.unsigned_abs() <= LARGEST_DECIMAL => {
                format!("{integer}{suffix}")
            }
            _ if *ty == Type::LONG => format!("{value:#x}L"),
            _ => format!("{:#x}", value as u32),
        });
    }
}
