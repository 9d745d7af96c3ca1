//! Java's types, and their names in class files.

use std::borrow::Cow;

/// A Java type.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Type {
    Primitive(Primitive),
    Array(Box<Type>),
    /// The name is in internal form. No class here has more than one type argument.
    Class {
        name: Cow<'static, str>,
        argument: Option<Box<Type>>,
    },
    /// The type argument `?`.
    Wildcard,
}

/// A primitive type, or `void`. Those that the JVM computes with come first, in the order of its opcodes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Primitive {
    Int,
    Long,
    Float,
    Double,
    Byte,
    Char,
    Short,
    Boolean,
    Void,
}

impl Primitive {
    pub fn keyword(self) -> &'static str {
        self.names().0
    }

    pub fn descriptor(self) -> &'static str {
        self.names().1
    }

    pub fn wrapper(self) -> &'static str {
        self.names().2
    }

    fn names(self) -> (&'static str, &'static str, &'static str) {
        match self {
            Primitive::Int => ("int", "I", "java/lang/Integer"),
            Primitive::Long => ("long", "J", "java/lang/Long"),
            Primitive::Float => ("float", "F", "java/lang/Float"),
            Primitive::Double => ("double", "D", "java/lang/Double"),
            Primitive::Byte => ("byte", "B", "java/lang/Byte"),
            Primitive::Char => ("char", "C", "java/lang/Character"),
            Primitive::Short => ("short", "S", "java/lang/Short"),
            Primitive::Boolean => ("boolean", "Z", "java/lang/Boolean"),
            Primitive::Void => ("void", "V", "java/lang/Void"),
        }
    }
}

impl Type {
    pub const VOID: Type = Type::Primitive(Primitive::Void);
    pub const BOOLEAN: Type = Type::Primitive(Primitive::Boolean);
    pub const BYTE: Type = Type::Primitive(Primitive::Byte);
    pub const CHAR: Type = Type::Primitive(Primitive::Char);
    pub const SHORT: Type = Type::Primitive(Primitive::Short);
    pub const INT: Type = Type::Primitive(Primitive::Int);
    pub const LONG: Type = Type::Primitive(Primitive::Long);
    pub const FLOAT: Type = Type::Primitive(Primitive::Float);
    pub const DOUBLE: Type = Type::Primitive(Primitive::Double);
    /// What handlers catch.
    pub const EXCEPTION: Type = Type::known("java/lang/RuntimeException");
    pub const VAR_HANDLE: Type = Type::known("java/lang/invoke/VarHandle");

    pub const fn known(name: &'static str) -> Type {
        Type::Class { name: Cow::Borrowed(name), argument: None }
    }

    pub fn class(name: &str) -> Type {
        Type::Class { name: name.to_owned().into(), argument: None }
    }

    pub fn object() -> Type {
        Type::known("java/lang/Object")
    }

    pub fn string() -> Type {
        Type::known("java/lang/String")
    }

    /// This class, with a type argument, which is boxed if need be.
    pub fn of(self, argument: Type) -> Type {
        Type::Class { name: self.name().into(), argument: Some(Box::new(argument.boxed())) }
    }

    pub fn array(self) -> Type {
        Type::Array(Box::new(self))
    }

    pub fn boxed(self) -> Type {
        if let Type::Primitive(primitive) = self { Type::known(primitive.wrapper()) } else { self }
    }

    pub fn is_floating(&self) -> bool {
        matches!(self, Type::Primitive(Primitive::Float | Primitive::Double))
    }

    /// What a class file calls a reference type.
    pub fn name(&self) -> String {
        self.internal_name().into_owned()
    }

    pub(super) fn internal_name(&self) -> Cow<'_, str> {
        if let Type::Class { name, .. } = self { Cow::Borrowed(name) } else { self.descriptor().into() }
    }

    pub fn descriptor(&self) -> String {
        self.encoded(false)
    }

    /// The descriptor, or with `generic` the signature.
    pub(super) fn encoded(&self, generic: bool) -> String {
        let mut text = String::new();
        self.encode(generic, &mut text);
        text
    }

    /// The same, of a method that returns this type.
    pub(super) fn of_method<'a>(&self, parameters: impl Iterator<Item = &'a Type>, generic: bool) -> String {
        let mut text = String::with_capacity(64);
        text.push('(');
        parameters.for_each(|parameter| parameter.encode(generic, &mut text));
        text.push(')');
        self.encode(generic, &mut text);
        text
    }

    fn encode(&self, generic: bool, text: &mut String) {
        match self {
            Type::Primitive(primitive) => text.push_str(primitive.descriptor()),
            Type::Array(element) => {
                text.push('[');
                element.encode(generic, text);
            }
            Type::Class { name, argument: Some(argument) } if generic => {
                text.extend(["L", name, "<", &argument.encoded(true), ">;"])
            }
            Type::Class { name, .. } => text.extend(["L", name, ";"]),
            Type::Wildcard => text.push('*'),
        }
    }
}
