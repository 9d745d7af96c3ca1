//! Puts values on the operand stack.

use super::Emitter;
use crate::classfile::Op::*;
use crate::classfile::{Code, Condition, Constant, Label, Local, Op};
use crate::java::{Dispatch, Expression, Node, Operator, Primitive, Type};

pub fn number(expression: &Expression) -> Option<Constant<'static>> {
    Some(match (&expression.node, &expression.ty) {
        (&Node::Number(value), Type::Primitive(Primitive::Long)) => Constant::Long(value),
        (&Node::Number(bits), Type::Primitive(Primitive::Float)) => {
            Constant::Float(f32::from_bits(bits as u32))
        }
        (&Node::Number(bits), Type::Primitive(Primitive::Double)) => {
            Constant::Double(f64::from_bits(bits as u64))
        }
        (&Node::Number(value), _) => Constant::Int(value as i32),
        (&Node::Address(address), _) => Constant::Int(address.cast_signed()),
        _ => return None,
    })
}

/// Picks by type, in the order `int`, `long`, `float`, `double`.
fn typed(ty: &Type, opcodes: &[Op]) -> Op {
    match ty {
        Type::Primitive(primitive) => opcodes[*primitive as usize],
        _ => unreachable!("only numbers have arithmetic"),
    }
}

fn opcodes(operator: Operator) -> &'static [Op] {
    match operator {
        Operator::Add => &[Iadd, Ladd, Fadd, Dadd],
        Operator::Subtract => &[Isub, Lsub, Fsub, Dsub],
        Operator::Multiply => &[Imul, Lmul, Fmul, Dmul],
        Operator::Divide => &[Idiv, Ldiv, Fdiv, Ddiv],
        Operator::Remainder => &[Irem, Lrem],
        Operator::And => &[Iand, Land],
        Operator::Or => &[Ior, Lor],
        Operator::Xor => &[Ixor, Lxor],
        Operator::ShiftLeft => &[Ishl, Lshl],
        Operator::ShiftRight => &[Ishr, Lshr],
        Operator::ShiftRightUnsigned => &[Iushr, Lushr],
    }
}

/// The opcodes that load and store an element.
fn element_opcodes(element: &Type) -> [Op; 2] {
    match element {
        Type::Primitive(Primitive::Byte) => [Baload, Bastore],
        Type::Primitive(Primitive::Int) => [Iaload, Iastore],
        Type::Primitive(Primitive::Long) => [Laload, Lastore],
        Type::Primitive(Primitive::Double) => [Daload, Dastore],
        _ => unreachable!("nothing uses an array of {element:?}"),
    }
}

fn conversion(from: Primitive, to: Primitive) -> Option<Op> {
    use Primitive::*;
    let from = if matches!(from, Byte | Char | Short) { Int } else { from };
    Some(match (from, to) {
        _ if from == to => return None,
        (Int, Long) => I2l,
        (Int, Float) => I2f,
        (Int, Double) => I2d,
        (Int, Byte) => I2b,
        (Int, Char) => I2c,
        (Int, Short) => I2s,
        (Long, Int) => L2i,
        (Float, Double) => F2d,
        (Double, Int) => D2i,
        (Double, Float) => D2f,
        _ => unreachable!("nothing converts {from:?} to {to:?}"),
    })
}

impl<'pool> Emitter<'_, 'pool> {
    /// Leaves nothing on the stack.
    pub(super) fn evaluate(&mut self, expression: &Expression) {
        if let Some((variable, step)) = expression.as_increment() {
            let local = self.variable(variable);
            self.code.increment(local, step);
        } else if let Node::Assign(assignment) = &expression.node {
            self.assign(assignment);
        } else {
            self.push(expression);
            if expression.ty != Type::VOID {
                self.code.pop();
            }
        }
    }

    pub(super) fn push(&mut self, expression: &Expression) -> &mut Code<'pool> {
        let ty = &expression.ty;
        match &expression.node {
            Node::This | Node::Parameter(_) | Node::Local(_) | Node::Resource => {
                self.code.load(self.variable(expression))
            }
            // It is below the receiver.
            Node::Caught => self.code.swap(),
            Node::Null => self.code.null(),
            Node::Number(_) | Node::Address(_) => {
                self.code.constant(number(expression).expect("it is a number"))
            }
            Node::Text(text) => self.code.constant(Constant::String(text)),
            Node::ClassLiteral(class) => self.code.constant(Constant::Class(&class.name())),
            Node::Constant { owner, name } => {
                self.code.get_static(&owner.internal_name(), name, &ty.descriptor())
            }
            Node::Field(object, name) => {
                self.push(object).get_field(&object.ty.internal_name(), name, &ty.descriptor())
            }
            Node::Element(operands) => {
                self.push_all(&**operands);
                self.mark(expression.at).op(element_opcodes(ty)[0])
            }
            Node::Assign(assignment) => {
                let local = self.variable(&assignment[0]);
                self.push(&assignment[1]).dup().store(local)
            }
            Node::Negate(operand) => self.push(operand).op(typed(ty, &[Ineg, Lneg, Fneg, Dneg])),
            Node::Binary(operator, operands) => self.push_all(&**operands).op(typed(ty, opcodes(*operator))),
            Node::Compare(..) | Node::Not(_) => {
                self.choose(expression, &Expression::boolean(true), &Expression::boolean(false))
            }
            Node::Choice(operands) => self.choose(&operands[0], &operands[1], &operands[2]),
            Node::New(arguments) => {
                self.code.new_object(&ty.name()).dup();
                let descriptor = descriptor(arguments, &Type::VOID);
                self.push_all(arguments).invoke_special(&ty.name(), "<init>", &descriptor)
            }
            Node::Call { dispatch, name, arguments } => self.call(dispatch, name, arguments, expression),
            Node::Cast(inner) | Node::Implied(inner) => self.convert(inner, ty),
        }
    }

    fn push_all(&mut self, expressions: &[Expression]) -> &mut Code<'pool> {
        expressions.iter().for_each(|expression| _ = self.push(expression));
        self.code
    }

    fn variable(&self, variable: &Expression) -> Local {
        match variable.node {
            Node::This => self.code.parameter(0),
            Node::Parameter(index) => self.code.parameter(self.first_parameter + index),
            Node::Local(index) => self.locals[index],
            Node::Resource => self.locals[0],
            _ => unreachable!("{variable:?} is not a variable"),
        }
    }

    fn assign(&mut self, [target, value]: &[Expression; 2]) {
        match &target.node {
            Node::Field(object, name) => {
                self.push(object);
                self.push(value).put_field(&object.ty.internal_name(), name, &target.ty.descriptor())
            }
            Node::Element(operands) => {
                self.push_all(&**operands);
                // The store itself narrows.
                match &value.node {
                    Node::Cast(wide) if value.ty == Type::BYTE => self.push(wide),
                    _ => self.push(value),
                };
                self.mark(target.at).op(element_opcodes(&target.ty)[1])
            }
            _ => {
                let local = self.variable(target);
                self.push(value).store(local)
            }
        };
    }

    /// Jumps if whether `test` holds equals `jumps_if`.
    pub(super) fn branch(&mut self, test: &Expression, jumps_if: bool, target: Label) {
        let oriented = |condition: Condition| if jumps_if { condition } else { condition.negated() };
        let (condition, operands) = match &test.node {
            Node::Not(inner) => return self.branch(inner, !jumps_if, target),
            Node::Compare(condition, operands) => (*condition, &**operands),
            _ => {
                self.push(test).branch_if_zero(oriented(Condition::Ne), target);
                return;
            }
        };
        let [left, right] = operands;
        let nan_is_greater = matches!(condition, Condition::Lt | Condition::Le);
        let code = match left.ty {
            Type::Primitive(Primitive::Long) => self.push_all(operands).op(Lcmp),
            Type::Primitive(Primitive::Float) => {
                self.push_all(operands).op(if nan_is_greater { Fcmpg } else { Fcmpl })
            }
            Type::Primitive(Primitive::Double) => {
                self.push_all(operands).op(if nan_is_greater { Dcmpg } else { Dcmpl })
            }
            _ if right.is_zero() => self.push(left),
            _ => {
                self.push_all(operands).branch_if(oriented(condition), target);
                return;
            }
        };
        code.branch_if_zero(oriented(condition), target);
    }

    fn choose(&mut self, test: &Expression, yes: &Expression, no: &Expression) -> &mut Code<'pool> {
        let (otherwise, done) = (self.code.new_label(), self.code.new_label());
        self.branch(test, false, otherwise);
        self.push(yes).goto(done).bind(otherwise);
        self.push(no).bind(done)
    }

    fn call(
        &mut self,
        dispatch: &Dispatch,
        name: &str,
        arguments: &[Expression],
        call: &Expression,
    ) -> &mut Code<'pool> {
        match dispatch {
            Dispatch::Static(_) => &mut *self.code,
            Dispatch::Virtual(receiver) | Dispatch::Interface(receiver) => self.push(receiver),
            Dispatch::Constructor(_) => self.code.load_parameter(0),
        };
        self.push_all(arguments);
        let (code, descriptor) = (self.mark(call.at), descriptor(arguments, &call.ty));
        match dispatch {
            Dispatch::Static(owner) => code.invoke_static(&owner.internal_name(), name, &descriptor),
            Dispatch::Virtual(object) => code.invoke_virtual(&object.ty.internal_name(), name, &descriptor),
            Dispatch::Interface(object) => code.invoke_interface(&object.ty.name(), name, &descriptor),
            Dispatch::Constructor(owner) => code.invoke_special(&owner.name(), name, &descriptor),
        }
    }

    /// Converts a number, boxes, or narrows an `Object`. A conversion to a supertype needs no code.
    fn convert(&mut self, inner: &Expression, to: &Type) -> &mut Code<'pool> {
        let code = self.push(inner);
        match (&inner.ty, to) {
            (&Type::Primitive(from), &Type::Primitive(to)) => {
                conversion(from, to).into_iter().for_each(|op| _ = code.op(op))
            }
            (Type::Primitive(from), _) => {
                let descriptor = format!("({})L{};", from.descriptor(), from.wrapper());
                code.invoke_static(from.wrapper(), "valueOf", &descriptor);
            }
            (from, _) if *from == Type::object() && from != to => {
                code.check_cast(&to.clone().boxed().name());
                if let Type::Primitive(to) = to {
                    let (name, descriptor) =
                        (format!("{}Value", to.keyword()), format!("(){}", to.descriptor()));
                    code.invoke_virtual(to.wrapper(), &name, &descriptor);
                }
            }
            _ => {}
        }
        code
    }
}

fn descriptor(arguments: &[Expression], result: &Type) -> String {
    result.of_method(arguments.iter().map(|argument| &argument.ty), false)
}
