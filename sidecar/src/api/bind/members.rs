//! Names the methods of a class, and writes the accessors of fields and variables.

use super::runtime;
use super::types::{Mapped, Mapping};
use crate::api::ctype;
use crate::api::java::names::{Scope, is_identifier};
use crate::api::java::source::code;
use crate::api::java::{Body, Expression, Method, Node, Type};
use crate::classfile::access;

/// Ends the name of the method that gives a `const char *` as a pointer and not as a `String`.
pub const RAW_SUFFIX: &str = "_pointer";

/// Methods that a generated class may not override by accident, with their parameters' descriptors.
/// Those of `Library` and `Struct` that take the runtime's own types cannot collide.
const OF_OBJECT: &[&str] = &[
    "clone()",
    "finalize()",
    "getClass()",
    "hashCode()",
    "notify()",
    "notifyAll()",
    "toString()",
    "wait()",
    "wait(J)",
    "wait(JI)",
];
pub const OF_LIBRARY: &[&str] = &[
    "beginCall()",
    "close()",
    "duplicateInstance()",
    "invoke(Ljava/lang/String;[Ljava/lang/Object;)",
    "isOpen()",
    "scope()",
    "symbol(Ljava/lang/String;)",
];
pub const OF_STRUCT: &[&str] = &["pointer()", "viewAt(Ldev/nestedvm/Pointer;)"];

/// The methods for one C name, whose names are so far only their suffixes.
pub struct Member<'a> {
    pub name: &'a str,
    pub methods: Vec<Method>,
}

/// Names the members' methods, and returns the name that each member got. A member keeps its C name
/// if Java allows that at all, so the ones that need another name choose last.
pub fn name_members(members: &mut [Member], inherited: &[&str]) -> Vec<String> {
    let overrides = |member: &Member| {
        member.methods.iter().any(|method| {
            let key = format!("{}{}({})", member.name, method.name, method.erased_parameters());
            inherited.contains(&key.as_str()) || OF_OBJECT.contains(&key.as_str())
        })
    };
    let mut order: Vec<(bool, usize)> = Vec::new();
    order.extend(members.iter().map(|member| overrides(member) || !is_identifier(member.name)).zip(0..));
    order.sort_unstable();
    let mut scope = Scope::default();
    let mut names = vec![String::new(); members.len()];
    for (_, index) in order {
        let member = &members[index];
        names[index] = scope.name(&format!("{}{}", member.name, if overrides(member) { "_" } else { "" }));
    }
    for (member, name) in members.iter_mut().zip(&names) {
        let has_raw = member.methods.iter().any(|method| method.name == RAW_SUFFIX);
        let raw = if has_raw { scope.name(&format!("{name}{RAW_SUFFIX}")) } else { String::new() };
        for method in &mut member.methods {
            method.name.clone_from(if method.name.is_empty() { name } else { &raw });
        }
    }
    names
}

/// A field or a global variable.
pub struct Storage<'a> {
    pub ty: &'a ctype::Type,
    pub declaration: &'a str,
    pub writable: bool,
    /// Given a `CType`, evaluates to a `Pointer` to the storage.
    pub locate: &'a dyn Fn(Expression) -> Expression,
}

impl Storage<'_> {
    /// Setters return `owner`, so that they chain.
    pub fn accessors(&self, mapping: &Mapping, owner: &Type) -> Vec<Method> {
        let method = |suffix: &str, verb: &str, parameters, result, steps| Method {
            flags: access::PUBLIC,
            name: suffix.to_owned(),
            doc: format!("{verb} {}.", code(self.declaration)),
            parameters,
            result,
            body: Body::Sequence(steps),
        };
        let getter = |suffix, verb, Mapped { java, descriptor, .. }| {
            method(
                suffix,
                verb,
                vec![],
                java.clone(),
                vec![(self.locate)(descriptor).call_generic("get", [], java)],
            )
        };
        let raw = mapping.value(self.ty);
        let mut methods = vec![match self.ty {
            _ if raw.java == Type::VOID => {
                let pointer = runtime("Pointer").of(Type::Wildcard);
                return vec![method("", "Points at", vec![], pointer, vec![(self.locate)(raw.descriptor)])];
            }
            ctype::Type::Array { .. } => return vec![getter("", "Points at the elements of", raw)],
            ctype::Type::Record(_) => getter("", "Returns a view of", raw.clone()),
            _ => getter("", "Reads", mapping.readable(self.ty)),
        }];
        if self.ty.is_text() {
            methods.push(getter(RAW_SUFFIX, "Reads, as a pointer,", raw.clone()));
        }
        if self.writable {
            let value = Node::Parameter(0).typed(raw.java.clone()).widened(Type::object());
            let steps =
                vec![(self.locate)(raw.descriptor).then("set", [value]), Node::This.typed(owner.clone())];
            methods.push(method("", "Writes", vec![("value".to_owned(), raw.java)], owner.clone(), steps));
        }
        methods
    }
}
