//! Which Java type stands for each C type, and which `CType` converts it.

use super::runtime;
use crate::api::ctype::{self, Interface};
use crate::api::java::{Expression, Node, Type};

/// A C type as Java sees it.
#[derive(Clone)]
pub struct Mapped {
    pub java: Type,
    /// Evaluates to its `CType`.
    pub descriptor: Expression,
    /// The suffix of the runtime's methods that pass it without boxing, if there are any.
    pub lane: Option<&'static str>,
}

impl Mapped {
    /// One of `CType`'s constants.
    fn builtin(constant: &str, java: Type, lane: Option<&'static str>) -> Mapped {
        Mapped { descriptor: runtime("CType").constant(constant, runtime("CType")), java, lane }
    }

    pub fn string() -> Mapped {
        Mapped::builtin("STRING", Type::string(), None)
    }

    fn any_pointer() -> Mapped {
        Mapped::builtin("POINTER", runtime("Pointer").of(Type::Wildcard), None)
    }

    /// The `TYPE` or `POINTER` of a generated class.
    fn generated(class: &Type, constant: &str) -> Mapped {
        Mapped { java: class.clone(), descriptor: class.constant(constant, runtime("CType")), lane: None }
    }

    /// A pointer to this, or an array of it.
    fn derived(self, method: &str, arguments: &[Expression]) -> Mapped {
        let descriptor = self.descriptor.then(method, arguments);
        Mapped { java: runtime("Pointer").of(self.java), descriptor, lane: None }
    }
}

/// The generated classes, by the index of what they stand for.
pub struct Mapping<'a> {
    pub interface: &'a Interface,
    pub records: Vec<Type>,
    /// `None` where the signature cannot be typed.
    pub function_types: Vec<Option<Type>>,
}

impl Mapping<'_> {
    /// An integer becomes the smaller of `int` and `long` that holds all its values.
    pub fn value(&self, ty: &ctype::Type) -> Mapped {
        use ctype::Type::*;
        match ty {
            Void | Unsupported(_) | Function(_) => Mapped::builtin("VOID", Type::VOID, None),
            Bool => Mapped::builtin("BOOL", Type::BOOLEAN, None),
            Char | Integer { bytes: 1, signed: true } => Mapped::builtin("CHAR", Type::INT, None),
            Integer { bytes: 1, .. } => Mapped::builtin("UNSIGNED_CHAR", Type::INT, None),
            Integer { bytes: 2, signed: true } => Mapped::builtin("SHORT", Type::INT, None),
            Integer { bytes: 2, .. } => Mapped::builtin("UNSIGNED_SHORT", Type::INT, None),
            Integer { bytes: 4, signed: true } => Mapped::builtin("INT", Type::INT, Some("Int")),
            Integer { bytes: 4, .. } => Mapped::builtin("UNSIGNED_INT", Type::LONG, Some("Unsigned")),
            Integer { .. } => Mapped::builtin("LONG_LONG", Type::LONG, Some("Long")),
            Float => Mapped::builtin("FLOAT", Type::FLOAT, Some("Float")),
            Double => Mapped::builtin("DOUBLE", Type::DOUBLE, Some("Double")),
            Record(id) => Mapped::generated(&self.records[id.0], "TYPE"),
            Array { element, count } => self.element(element).derived("array", &[Expression::int(*count)]),
            Pointer { target, .. } => match &**target {
                Record(id) => Mapped::generated(&self.records[id.0], "POINTER"),
                Function(id) => match &self.function_types[id.0] {
                    Some(class) => Mapped::generated(class, "POINTER"),
                    None => Mapped::any_pointer(),
                },
                Void | Unsupported(_) => Mapped::any_pointer(),
                target => self.element(target).derived("pointer", &[]),
            },
        }
    }

    /// The same, but with `const char *` as a `String`.
    pub fn readable(&self, ty: &ctype::Type) -> Mapped {
        if ty.is_text() { Mapped::string() } else { self.value(ty) }
    }

    /// In memory, characters are bytes.
    fn element(&self, ty: &ctype::Type) -> Mapped {
        match ty {
            ctype::Type::Char | ctype::Type::Integer { bytes: 1, .. } => {
                Mapped::builtin("BYTE", Type::BYTE, None)
            }
            _ => self.value(ty),
        }
    }
}

/// The Java array with the same bits as what a pointer parameter points at.
pub fn array_for(pointer: &ctype::Type) -> Option<Type> {
    use ctype::Type::*;
    let element = match pointer.target()? {
        Void | Char | Integer { bytes: 1, .. } => Type::BYTE,
        Integer { bytes: 2, .. } => Type::SHORT,
        Integer { bytes: 4, .. } => Type::INT,
        Integer { .. } => Type::LONG,
        Float => Type::FLOAT,
        Double => Type::DOUBLE,
        _ => return None,
    };
    Some(element.array())
}

/// The expressions that name a method's parameters.
pub fn arguments(parameters: &[(String, Type)]) -> Vec<Expression> {
    parameters.iter().enumerate().map(|(index, (_, ty))| Node::Parameter(index).typed(ty.clone())).collect()
}
