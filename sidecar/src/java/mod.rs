//! A description of Java classes, just large enough for the typed API and for translated functions. The
//! same description is written as class files and as source.

pub mod bytecode;
mod expression;
mod graph;
pub mod names;
pub mod source;
mod types;

pub use expression::{Dispatch, Expression, Node, Operator};
pub use graph::{Exit, Graph, Path, Statement};
pub use types::{Primitive, Type};

use crate::classfile::LimitError;
use crate::load::Address;

/// What a description is written as.
#[derive(Clone, Copy)]
pub enum Form<'a> {
    Bytecode,
    /// With comments that give these places.
    Source(source::Places<'a>),
}

impl<'a> Form<'a> {
    /// Starts a class with what it holds so far. `program` is the entry class, in internal form.
    pub fn writer(self, program: &str, class: &Class) -> Result<Box<dyn Writer + 'a>, LimitError> {
        match self {
            Form::Bytecode => bytecode::writer(class),
            Form::Source(places) => source::writer(program, class, places),
        }
    }
}

/// Writes one class, and lets its caller see how large a method is before adding it.
pub trait Writer {
    /// Returns a size that the method's bytecode does not exceed.
    fn draft(&mut self, method: &Method) -> Result<usize, LimitError>;
    /// The latest draft, for people to read.
    fn listing(&self) -> String;
    /// Adds the drafts to the class.
    fn keep(&mut self);
    fn discard(&mut self);
    fn finish(self: Box<Self>) -> Result<Written, LimitError>;
}

/// A generated class.
#[derive(Debug)]
pub struct Written {
    /// In internal form.
    pub name: String,
    /// Its class file, or its source.
    pub bytes: Vec<u8>,
    /// Java line number `n` in this class stands for guest address `positions[n - 1]`.
    pub positions: Vec<Option<Address>>,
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
    /// Those of each instance, which its package may use.
    pub fields: Vec<(String, Type)>,
    pub methods: Vec<Method>,
    pub members: Vec<Class>,
    /// A class whose static members its source may use by their bare names.
    pub opens: Option<Type>,
}

impl Class {
    pub fn new(flags: u16, name: String, doc: String) -> Class {
        let (interface, constants, fields, methods, members, opens) = Default::default();
        Class {
            flags,
            name,
            doc,
            parent: Type::object(),
            interface,
            constants,
            fields,
            methods,
            members,
            opens,
        }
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
    pub fn new(flags: u16, name: &str, parameters: Vec<(String, Type)>, result: Type, body: Body) -> Method {
        Method { flags, name: name.to_owned(), doc: String::new(), parameters, result, body }
    }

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
    Graph(Box<Graph>),
}
