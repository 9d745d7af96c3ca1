//! Calls from Java to C and back. Generated code only lists the arguments, in order, to the
//! runtime's `Downcall` and `Upcall`, which know the calling convention.

use super::runtime;
use super::types::{Mapped, Mapping, arguments, array_for};
use crate::api::ctype::{self, Signature};
use crate::api::java::names::Scope;
use crate::api::java::{Body, Dispatch, Expression, Method, Node, Type};
use crate::classfile::access;

/// What an overload takes in place of a pointer.
#[derive(Clone, Copy, PartialEq)]
pub enum Form {
    Pointer,
    String,
    Array,
    Buffer,
}

/// The forms of text and of other data. All parameters change together, so overloads stay few.
const OVERLOADS: [(Form, Form); 6] = [
    (Form::String, Form::Pointer),
    (Form::Pointer, Form::Pointer),
    (Form::String, Form::Array),
    (Form::Array, Form::Array),
    (Form::String, Form::Buffer),
    (Form::Buffer, Form::Buffer),
];

/// The form of each parameter in each distinct overload.
pub fn overloads(signature: &Signature) -> Vec<Vec<Form>> {
    let mut overloads = Vec::new();
    for (text, data) in OVERLOADS {
        let form = |(index, ty): (usize, &ctype::Type)| {
            let previous = signature.parameters[..index].last().and_then(ctype::Type::target);
            // What follows a callback is its context, which is often null and never a copy.
            let is_context =
                ty.target() == Some(&ctype::Type::Void) && matches!(previous, Some(ctype::Type::Function(_)));
            match array_for(ty) {
                Some(_) if ty.is_text() => text,
                Some(array) if data == Form::Buffer && array != Type::BYTE.array() => Form::Array,
                Some(_) if !is_context => data,
                _ => Form::Pointer,
            }
        };
        let forms: Vec<Form> = signature.parameters.iter().enumerate().map(form).collect();
        if !overloads.contains(&forms) {
            overloads.push(forms);
        }
    }
    overloads
}

/// How Java receives parameters. Text with an integer after it may be counted and not terminated.
pub fn incoming(signature: &Signature) -> Vec<Form> {
    let form = |(index, ty): (usize, &ctype::Type)| match signature.parameters.get(index + 1) {
        Some(ctype::Type::Integer { .. }) => Form::Pointer,
        _ if ty.is_text() => Form::String,
        _ => Form::Pointer,
    };
    signature.parameters.iter().enumerate().map(form).collect()
}

/// One Java view of a C function.
pub struct Shape<'a> {
    pub mapping: &'a Mapping<'a>,
    pub signature: &'a Signature,
    pub forms: Vec<Form>,
    pub result: Mapped,
}

impl Shape<'_> {
    /// The method, with no body yet. `scope` holds the names that its parameters must not hide.
    pub fn method(&self, name: &str, doc: String, names: &[String], mut scope: Scope) -> Method {
        let mut parameters = Vec::new();
        for (index, (ty, form)) in self.signature.parameters.iter().zip(&self.forms).enumerate() {
            let given = names.get(index).filter(|name| !name.is_empty());
            let ty = match (form, array_for(ty)) {
                (Form::Array, Some(array)) => array,
                (Form::Buffer, _) => Type::class("java/nio/ByteBuffer"),
                _ => self.mapped(index).java,
            };
            parameters.push((scope.name(given.unwrap_or(&format!("argument{index}"))), ty));
        }
        let mut flags = access::PUBLIC;
        if self.signature.variadic {
            flags |= access::VARARGS;
            parameters.push((scope.name("more"), Type::object().array()));
        }
        Method {
            flags,
            name: name.to_owned(),
            doc,
            parameters,
            result: self.result.java.clone(),
            body: Body::Abstract,
        }
    }

    /// Gives `method` a body that calls the C function at `address`.
    pub fn downcall(&self, method: Method, owner: &Type, address: Expression) -> Method {
        let mut call = self.with_result_address(Node::Resource.typed(runtime("Downcall")));
        for (index, argument) in arguments(&method.parameters).into_iter().enumerate() {
            call = match self.forms.get(index) {
                None => call.then("varargs", [argument]),
                Some(Form::Array | Form::Buffer) => {
                    let constant = matches!(
                        self.signature.parameters[index],
                        ctype::Type::Pointer { constant: true, .. }
                    );
                    call.then(
                        "argumentCopy",
                        [argument.widened(Type::object()), Expression::boolean(!constant)],
                    )
                }
                Some(_) => send(call, "argument", &self.mapped(index), argument, runtime("Downcall")),
            };
        }
        call = call.then("run", [address]);
        let value = if self.result.java == Type::VOID { call } else { receive(call, "result", &self.result) };
        let resource = Node::This.typed(owner.clone()).call("beginCall", [], runtime("Downcall"));
        Method { body: Body::Guarded { resource: resource.into(), value: value.into() }, ..method }
    }

    /// Calls the interface method `name` of `target` with the arguments that `upcall` holds.
    pub fn upcall(&self, upcall: &Expression, target: Expression, name: &str) -> Expression {
        let start =
            if self.signature.variadic { upcall.clone().then("variadic", []) } else { upcall.clone() };
        let start = self.with_result_address(start);
        // Whichever is evaluated first, the receiver of the result or the first argument, prepares the call.
        let is_void = self.result.java == Type::VOID;
        let source = |index| if is_void && index == 0 { start.clone() } else { upcall.clone() };
        let argument = |index| receive(source(index), "argument", &self.mapped(index));
        let mut arguments: Vec<Expression> = (0..self.forms.len()).map(argument).collect();
        if self.signature.variadic {
            arguments.push(upcall.clone().call("varargs", [], Type::object().array()));
        }
        let value = Dispatch::Interface(Box::new(target)).call(name, arguments, self.result.java.clone());
        if is_void { value } else { send(start, "result", &self.result, value, Type::VOID) }
    }

    fn mapped(&self, index: usize) -> Mapped {
        match self.forms[index] {
            Form::String => Mapped::string(),
            _ => self.mapping.value(&self.signature.parameters[index]),
        }
    }

    /// A struct is returned through an address that precedes the arguments.
    fn with_result_address(&self, call: Expression) -> Expression {
        match self.signature.result {
            ctype::Type::Record(_) => call.then("returning", [self.result.descriptor.clone()]),
            _ => call,
        }
    }
}

fn send(call: Expression, role: &str, mapped: &Mapped, value: Expression, result: Type) -> Expression {
    match mapped.lane {
        Some(lane) => call.call(&format!("{role}{lane}"), [value], result),
        None => call.call(role, [mapped.descriptor.clone(), value.widened(Type::object())], result),
    }
}

fn receive(call: Expression, role: &str, mapped: &Mapped) -> Expression {
    match mapped.lane {
        Some(lane) => call.call(&format!("{role}{lane}"), [], mapped.java.clone()),
        None => call.call_generic(role, [mapped.descriptor.clone()], mapped.java.clone()),
    }
}
