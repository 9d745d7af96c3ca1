//! A library's C interface, with typedefs resolved and each struct listed once.

use crate::load::Address;

/// A JVM method takes at most 255 words, and a `long` is two.
const MAX_PARAMETERS: usize = 126;

/// An index into [`Interface::records`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct RecordId(pub usize);

/// An index into [`Interface::function_types`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct FunctionTypeId(pub usize);

/// Enums are integers.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Type {
    Void,
    Bool,
    Integer {
        bytes: u32,
        signed: bool,
    },
    /// Plain `char`, which is signed on MIPS and is what text is made of.
    Char,
    Float,
    Double,
    Pointer {
        target: Box<Type>,
        constant: bool,
    },
    /// A flexible array has a count of zero.
    Array {
        element: Box<Type>,
        count: u32,
    },
    Record(RecordId),
    Function(FunctionTypeId),
    /// Has no Java counterpart, for the reason given. A pointer to it still works.
    Unsupported(&'static str),
}

impl Type {
    /// What a pointer points at.
    pub fn target(&self) -> Option<&Type> {
        if let Type::Pointer { target, .. } = self { Some(target) } else { None }
    }

    /// Whether this is `const char *`.
    pub fn is_text(&self) -> bool {
        matches!(self, Type::Pointer { target, constant: true } if **target == Type::Char)
    }
}

/// A struct or union.
#[derive(Debug, Default)]
pub struct Record {
    /// Its typedef, or else its tag, or else a name made from where it is used.
    pub name: String,
    /// As C spells it, such as `struct point`.
    pub spelling: String,
    /// `None` if no source file defines it.
    pub size: Option<u32>,
    pub alignment: u32,
    /// A C++ class, which only its own code may copy.
    pub has_behaviour: bool,
    /// Those of anonymous members are listed in their place.
    pub fields: Vec<Field>,
}

/// A member of a record.
#[derive(Debug)]
pub struct Field {
    pub name: String,
    pub declaration: String,
    pub ty: Type,
    pub offset: u32,
    pub bits: Option<Bits>,
}

/// Where a bit-field lies, counted from the first bit of the byte at its offset.
#[derive(Clone, Copy, Debug)]
pub struct Bits {
    pub skip: u32,
    pub width: u32,
}

/// The types that a function takes and returns.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Signature {
    pub parameters: Vec<Type>,
    pub variadic: bool,
    pub result: Type,
}

/// What a function pointer points at.
#[derive(Debug)]
pub struct FunctionType {
    /// Its typedef, or else a name made from its first use.
    pub name: String,
    pub declaration: String,
    pub signature: Signature,
}

/// An export or an import.
#[derive(Debug)]
pub struct Function {
    pub name: String,
    pub declaration: String,
    pub address: Address,
    pub signature: Signature,
    /// One for each parameter; empty where the source has none.
    pub parameter_names: Vec<String>,
}

/// A global variable.
#[derive(Debug)]
pub struct Variable {
    pub name: String,
    pub declaration: String,
    pub address: Address,
    pub ty: Type,
    pub constant: bool,
}

/// An enum's constant.
#[derive(Debug)]
pub struct Enumerator {
    pub name: String,
    /// As C spells its enum.
    pub owner: String,
    pub value: i64,
    /// Whether its enum has 64 bits.
    pub wide: bool,
}

/// All that gets a typed Java counterpart.
#[derive(Debug, Default)]
pub struct Interface {
    pub functions: Vec<Function>,
    pub imports: Vec<Function>,
    pub variables: Vec<Variable>,
    pub enumerators: Vec<Enumerator>,
    pub records: Vec<Record>,
    pub function_types: Vec<FunctionType>,
}

impl Interface {
    /// Why a call with this signature cannot be typed, if it cannot.
    pub fn obstacle(&self, signature: &Signature) -> Option<&'static str> {
        if signature.parameters.len() > MAX_PARAMETERS {
            return Some("more arguments than a Java method can take");
        }
        signature.parameters.iter().chain([&signature.result]).find_map(|ty| match ty {
            Type::Unsupported(what) => Some(*what),
            Type::Record(id) if self.records[id.0].has_behaviour => Some("a C++ class by value"),
            Type::Record(id) if self.records[id.0].size.is_none() => Some("an incomplete struct by value"),
            Type::Array { .. } | Type::Function(_) => Some("an array or function by value"),
            _ => None,
        })
    }
}
