//! Java expressions, and a fluent way to build them.

use super::Type;
use crate::classfile::Condition;
use crate::load::Address;

/// An expression with its static type. Calls take their descriptors from these types.
#[derive(Clone, Debug)]
pub struct Expression {
    pub ty: Type,
    pub node: Node,
    /// The guest instruction that it stands for. Stack traces show that of a call or an array element.
    pub at: Option<Address>,
}

/// An operation. The class that `Null`, `New` and the conversions yield is the expression's type.
#[derive(Clone, Debug)]
pub enum Node {
    This,
    Parameter(usize),
    /// One of the graph's locals.
    Local(usize),
    /// What a handler caught. It can only be the first argument of a virtual call that starts the handler.
    Caught,
    /// What the enclosing `Body::Guarded` holds.
    Resource,
    Null,
    /// An `int`, `long` or `boolean`, or the bits of a `float` or `double` that is not a NaN.
    Number(i64),
    /// An `int` that reads best in hexadecimal.
    Address(u32),
    Text(String),
    Constant {
        owner: Type,
        name: String,
    },
    ClassLiteral(Type),
    Field(Box<Expression>, String),
    /// The array and the index.
    Element(Box<[Expression; 2]>),
    /// A variable, field or element, and its new value. Only an assignment to a local yields that value.
    Assign(Box<[Expression; 2]>),
    Negate(Box<Expression>),
    Binary(Operator, Box<[Expression; 2]>),
    /// As in Java, only `Ne` holds for a NaN.
    Compare(Condition, Box<[Expression; 2]>),
    Not(Box<Expression>),
    /// The operands of `?:`.
    Choice(Box<[Expression; 3]>),
    New(Vec<Expression>),
    Call {
        dispatch: Dispatch,
        name: String,
        arguments: Vec<Expression>,
    },
    Cast(Box<Expression>),
    /// A conversion that source leaves to javac: widening, boxing, unboxing, or the cast after a generic call.
    Implied(Box<Expression>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operator {
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    And,
    Or,
    Xor,
    ShiftLeft,
    ShiftRight,
    ShiftRightUnsigned,
}

/// How a call finds its method.
#[derive(Clone, Debug)]
pub enum Dispatch {
    Static(Type),
    Virtual(Box<Expression>),
    Interface(Box<Expression>),
    /// From one constructor to another, of this class or of its parent.
    Constructor(Type),
}

impl Node {
    pub fn typed(self, ty: Type) -> Expression {
        Expression { ty, node: self, at: None }
    }
}

impl Dispatch {
    pub fn call(self, name: &str, arguments: impl Into<Vec<Expression>>, result: Type) -> Expression {
        Node::Call { dispatch: self, name: name.to_owned(), arguments: arguments.into() }.typed(result)
    }
}

impl Type {
    pub fn constant(&self, name: &str, ty: Type) -> Expression {
        Node::Constant { owner: self.clone(), name: name.to_owned() }.typed(ty)
    }

    pub fn instantiate(&self, arguments: impl Into<Vec<Expression>>) -> Expression {
        Node::New(arguments.into()).typed(self.clone())
    }

    pub fn call(&self, name: &str, arguments: impl Into<Vec<Expression>>, result: Type) -> Expression {
        Dispatch::Static(self.clone()).call(name, arguments, result)
    }

    /// `this(...)` or `super(...)`.
    pub fn delegate(&self, arguments: impl Into<Vec<Expression>>) -> Expression {
        Dispatch::Constructor(self.clone()).call("<init>", arguments, Type::VOID)
    }
}

impl Expression {
    pub fn int(value: u32) -> Expression {
        Node::Number(value.cast_signed().into()).typed(Type::INT)
    }

    pub fn long(value: u64) -> Expression {
        Node::Number(value.cast_signed()).typed(Type::LONG)
    }

    pub fn boolean(value: bool) -> Expression {
        Node::Number(value.into()).typed(Type::BOOLEAN)
    }

    pub fn text(value: &str) -> Expression {
        Node::Text(value.to_owned()).typed(Type::string())
    }

    pub fn call(self, name: &str, arguments: impl Into<Vec<Expression>>, result: Type) -> Expression {
        Dispatch::Virtual(Box::new(self)).call(name, arguments, result)
    }

    /// Calls a method that returns its receiver.
    pub fn then(self, name: &str, arguments: impl Into<Vec<Expression>>) -> Expression {
        let result = self.ty.clone();
        self.call(name, arguments, result)
    }

    /// Calls a method that returns a type variable, which here stands for `result`.
    pub fn call_generic(self, name: &str, arguments: impl Into<Vec<Expression>>, result: Type) -> Expression {
        Node::Implied(Box::new(self.call(name, arguments, Type::object()))).typed(result)
    }

    /// As an argument for a parameter of a supertype, or of a type variable.
    pub fn widened(self, ty: Type) -> Expression {
        Node::Implied(Box::new(self)).typed(ty)
    }

    pub fn cast(self, ty: Type) -> Expression {
        Node::Cast(Box::new(self)).typed(ty)
    }

    /// As another primitive type, with no cast that javac would call redundant.
    pub fn convert(self, ty: Type) -> Expression {
        match self.node {
            _ if self.ty == ty => self,
            Node::Implied(narrow) => narrow.convert(ty),
            _ if ty == Type::INT && [Type::BYTE, Type::SHORT, Type::CHAR].contains(&self.ty) => {
                self.widened(ty)
            }
            _ => self.cast(ty),
        }
    }

    pub fn at(self, at: Option<Address>) -> Expression {
        Expression { at, ..self }
    }

    pub fn field(self, name: &str, ty: Type) -> Expression {
        Node::Field(Box::new(self), name.to_owned()).typed(ty)
    }

    pub fn element(self, index: Expression) -> Expression {
        let Type::Array(element) = &self.ty else { unreachable!("only an array has elements") };
        let ty = Type::clone(element);
        Node::Element(Box::new([self, index])).typed(ty)
    }

    pub fn assign(self, value: Expression) -> Expression {
        let ty = self.ty.clone();
        Node::Assign(Box::new([self, value])).typed(ty)
    }

    pub fn negate(self) -> Expression {
        let ty = self.ty.clone();
        Node::Negate(Box::new(self)).typed(ty)
    }

    pub fn binary(self, operator: Operator, right: Expression) -> Expression {
        let ty = self.ty.clone();
        Node::Binary(operator, Box::new([self, right])).typed(ty)
    }

    pub fn compare(self, condition: Condition, right: Expression) -> Expression {
        Node::Compare(condition, Box::new([self, right])).typed(Type::BOOLEAN)
    }

    /// The opposite of a condition.
    pub fn inverted(self) -> Expression {
        let node = match self.node {
            Node::Not(inner) => return *inner,
            Node::Compare(condition, operands) if !operands[0].ty.is_floating() => {
                Node::Compare(condition.negated(), operands)
            }
            _ => Node::Not(Box::new(self)),
        };
        node.typed(Type::BOOLEAN)
    }

    pub fn choose(self, yes: Expression, no: Expression) -> Expression {
        let ty = yes.ty.clone();
        Node::Choice(Box::new([self, yes, no])).typed(ty)
    }

    /// What it evaluates first, in order.
    pub fn operands(&self) -> impl Iterator<Item = &Expression> {
        let (receiver, rest): (Option<&Expression>, &[Expression]) = match &self.node {
            Node::This
            | Node::Parameter(_)
            | Node::Local(_)
            | Node::Caught
            | Node::Resource
            | Node::Null
            | Node::Number(_)
            | Node::Address(_)
            | Node::Text(_)
            | Node::Constant { .. }
            | Node::ClassLiteral(_) => (None, &[]),
            Node::Field(inner, _)
            | Node::Negate(inner)
            | Node::Not(inner)
            | Node::Cast(inner)
            | Node::Implied(inner) => (Some(inner), &[]),
            Node::Element(pair) | Node::Assign(pair) | Node::Binary(_, pair) | Node::Compare(_, pair) => {
                (None, &**pair)
            }
            Node::Choice(operands) => (None, &**operands),
            Node::Call {
                dispatch: Dispatch::Virtual(object) | Dispatch::Interface(object),
                arguments,
                ..
            } => (Some(object), arguments),
            Node::New(arguments) | Node::Call { arguments, .. } => (None, arguments),
        };
        receiver.into_iter().chain(rest)
    }

    pub fn is_zero(&self) -> bool {
        matches!(self.node, Node::Number(0))
    }

    /// Whether it is a call whose descriptor javac takes from the arguments, and from a cast of the result.
    pub fn is_polymorphic(&self) -> bool {
        matches!(&self.node, Node::Call { dispatch: Dispatch::Virtual(object), .. } if object.ty == Type::VAR_HANDLE)
    }

    /// Whether source may evaluate it and drop its value.
    pub fn is_statement(&self) -> bool {
        matches!(self.node, Node::Call { .. } | Node::Assign(_))
            && (self.ty == Type::VOID || !self.is_polymorphic())
    }

    /// Whether using it twice costs nothing.
    pub fn is_variable(&self) -> bool {
        matches!(self.node, Node::Parameter(_) | Node::Local(_))
    }

    /// For `variable = variable + step` on an `int`, which is one instruction: the variable and the step.
    pub fn as_increment(&self) -> Option<(&Expression, i16)> {
        let Node::Assign(assignment) = &self.node else { return None };
        let [variable, Expression { node: Node::Binary(Operator::Add, sum), .. }] = &**assignment else {
            return None;
        };
        match (&variable.node, &sum[0].node, &sum[1].node) {
            (Node::Parameter(a), Node::Parameter(b), &Node::Number(step))
            | (Node::Local(a), Node::Local(b), &Node::Number(step))
                if a == b && self.ty == Type::INT =>
            {
                Some((variable, i16::try_from(step).ok()?))
            }
            _ => None,
        }
    }
}

impl Condition {
    pub fn negated(self) -> Condition {
        use Condition::*;
        [Ne, Eq, Ge, Lt, Le, Gt][self as usize]
    }
}
