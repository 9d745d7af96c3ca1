//! Java expressions, and a fluent way to build them.

use super::Type;

/// An expression with its static type. Calls take their descriptors from these types.
#[derive(Clone, Debug)]
pub struct Expression {
    pub ty: Type,
    pub node: Node,
}

/// An operation. The class that `Null`, `New` and the conversions yield is the expression's type.
#[derive(Clone, Debug)]
pub enum Node {
    This,
    Parameter(usize),
    /// What the enclosing `Body::Guarded` holds.
    Resource,
    Null,
    /// An `int`, `long` or `boolean`.
    Number(i64),
    /// An `int` that reads best in hexadecimal.
    Address(u32),
    Text(String),
    Constant {
        owner: Type,
        name: String,
    },
    New(Vec<Expression>),
    Call {
        dispatch: Dispatch,
        name: String,
        arguments: Vec<Expression>,
    },
    Cast(Box<Expression>),
    /// A conversion that source leaves to javac: boxing, unboxing, or the cast after a generic call.
    Implied(Box<Expression>),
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
        Expression { ty, node: self }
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
}
