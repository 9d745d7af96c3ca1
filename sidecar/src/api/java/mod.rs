//! A description of Java classes, just large enough for the generated API. The same description is
//! written as class files and as source.

pub mod bytecode;
mod expression;
pub mod names;
pub mod source;

pub use expression::{Dispatch, Expression, Node};

/// A Java type.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Type {
    Primitive(Primitive),
    Array(Box<Type>),
    /// The name is in internal form. No class here has more than one type argument.
    Class {
        name: String,
        argument: Option<Box<Type>>,
    },
    /// The type argument `?`.
    Wildcard,
}

/// A primitive type, or `void`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Primitive {
    keyword: &'static str,
    descriptor: &'static str,
    wrapper: &'static str,
}

const fn primitive(keyword: &'static str, descriptor: &'static str, wrapper: &'static str) -> Type {
    Type::Primitive(Primitive { keyword, descriptor, wrapper })
}

impl Type {
    pub const VOID: Type = primitive("void", "V", "java/lang/Void");
    pub const BOOLEAN: Type = primitive("boolean", "Z", "java/lang/Boolean");
    pub const BYTE: Type = primitive("byte", "B", "java/lang/Byte");
    pub const SHORT: Type = primitive("short", "S", "java/lang/Short");
    pub const INT: Type = primitive("int", "I", "java/lang/Integer");
    pub const LONG: Type = primitive("long", "J", "java/lang/Long");
    pub const FLOAT: Type = primitive("float", "F", "java/lang/Float");
    pub const DOUBLE: Type = primitive("double", "D", "java/lang/Double");

    pub fn class(name: &str) -> Type {
        Type::Class { name: name.to_owned(), argument: None }
    }

    pub fn object() -> Type {
        Type::class("java/lang/Object")
    }

    pub fn string() -> Type {
        Type::class("java/lang/String")
    }

    /// This class, with a type argument, which is boxed if need be.
    pub fn of(self, argument: Type) -> Type {
        Type::Class { name: self.name(), argument: Some(Box::new(argument.boxed())) }
    }

    pub fn array(self) -> Type {
        Type::Array(Box::new(self))
    }

    pub fn boxed(self) -> Type {
        if let Type::Primitive(primitive) = self { Type::class(primitive.wrapper) } else { self }
    }

    /// What a class file calls a reference type.
    pub fn name(&self) -> String {
        if let Type::Class { name, .. } = self { name.clone() } else { self.descriptor() }
    }

    pub fn descriptor(&self) -> String {
        self.encode(false)
    }

    /// The descriptor, or with `generic` the signature.
    fn encode(&self, generic: bool) -> String {
        match self {
            Type::Primitive(primitive) => primitive.descriptor.to_owned(),
            Type::Array(element) => format!("[{}", element.encode(generic)),
            Type::Class { name, argument: Some(argument) } if generic => {
                format!("L{name}<{}>;", argument.encode(true))
            }
            Type::Class { name, .. } => format!("L{name};"),
            Type::Wildcard => "*".to_owned(),
        }
    }
}

/// A top-level class or a member of one. Flags are those of class files.
#[derive(Debug)]
pub struct Class {
    pub flags: u16,
    /// In internal form.
    pub name: String,
    /// HTML, in which users' text has been through [`source::code`].
    pub doc: String,
    pub parent: Type,
    pub interface: Option<Type>,
    pub constants: Vec<Constant>,
    pub methods: Vec<Method>,
    pub members: Vec<Class>,
}

impl Class {
    pub fn new(flags: u16, name: String, doc: String) -> Class {
        let (constants, methods, members) = Default::default();
        Class { flags, name, doc, parent: Type::object(), interface: None, constants, methods, members }
    }
}

/// A static final field, of its value's type.
#[derive(Debug)]
pub struct Constant {
    pub flags: u16,
    pub name: String,
    pub doc: String,
    pub value: Expression,
}

/// A method, or under the name `<init>` a constructor.
#[derive(Debug)]
pub struct Method {
    pub flags: u16,
    pub name: String,
    pub doc: String,
    pub parameters: Vec<(String, Type)>,
    pub result: Type,
    pub body: Body,
}

impl Method {
    /// The parameters' descriptors, which is what tells overloads apart.
    pub fn erased_parameters(&self) -> String {
        self.parameters.iter().map(|(_, ty)| ty.descriptor()).collect()
    }
}

/// What a method does.
#[derive(Debug)]
pub enum Body {
    Abstract,
    /// Evaluates each in turn. A method with a result returns the last.
    Sequence(Vec<Expression>),
    /// Evaluates `value` with [`Node::Resource`] bound, and calls the resource's `end()` whatever happens.
    Guarded {
        resource: Box<Expression>,
        value: Box<Expression>,
    },
    /// Evaluates the case that the first parameter selects, and returns whether there was one.
    Switch(Vec<(u32, Expression)>),
}
