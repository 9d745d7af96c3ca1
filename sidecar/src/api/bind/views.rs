//! The member classes: a view for each struct, and an interface for each function pointer type.

use super::calls::{Form, Shape, incoming};
use super::members::{Member, OF_STRUCT, Storage, name_members};
use super::types::arguments;
use super::{Binder, INTERFACE, constructor, method, runtime};
use crate::api::ctype::{self, Field, FunctionType, Record};
use crate::api::java::source::code;
use crate::api::java::{Body, Class, Constant, Dispatch, Expression, Method, Node, Type};
use crate::classfile::access;

impl Binder<'_> {
    pub(super) fn record_view(&self, record: &Record, ty: &Type) -> Class {
        let doc = format!("A view of a {}.", code(&record.spelling));
        let mut class = view_class(access::PUBLIC, ty, runtime("Struct"), doc);
        let [size, alignment] = [record.size.unwrap_or(u32::MAX), record.alignment].map(Expression::int);
        let layout = [prototype(ty, "Struct"), Expression::text(&record.spelling), size, alignment];
        class.constants = type_constants(ty, runtime("Struct").call("define", layout, runtime("CType")));
        if record.size.is_some() {
            let scope = Node::Parameter(0).typed(runtime("Scope"));
            let allocated =
                scope.call("allocate", [ty.constant("TYPE", runtime("CType"))], runtime("Pointer"));
            let view = allocated.call_generic("get", [], ty.clone());
            class.methods.push(Method {
                doc: "Allocates one, zeroed, that lasts until the scope is closed.".to_owned(),
                ..method(access::PUBLIC | access::STATIC, "allocate", &[("scope", runtime("Scope"))], view)
            });
        }
        let mut members: Vec<Member> = record.fields.iter().map(|field| self.field(field, ty)).collect();
        name_members(&mut members, OF_STRUCT);
        class.methods.extend(members.into_iter().flat_map(|member| member.methods));
        class
    }

    fn field<'f>(&self, field: &'f Field, owner: &Type) -> Member<'f> {
        let locate = |descriptor| {
            let mut arguments = vec![Expression::int(field.offset), descriptor];
            arguments.extend(field.bits.iter().flat_map(|bits| [bits.skip, bits.width]).map(Expression::int));
            Node::This.typed(owner.clone()).call("fieldAt", arguments, runtime("Pointer"))
        };
        // A bit-field's Java type follows its width, not its declared type.
        let ty = match (field.bits, &field.ty) {
            (Some(bits), &ctype::Type::Integer { signed, .. }) if bits.width < 32 => {
                &ctype::Type::Integer { bytes: 2, signed }
            }
            (Some(_), ctype::Type::Integer { signed: false, .. }) => {
                &ctype::Type::Integer { bytes: 4, signed: false }
            }
            (_, ty) => ty,
        };
        let storage = Storage { ty, declaration: &field.declaration, writable: true, locate: &locate };
        Member { name: &field.name, methods: storage.accessors(&self.mapping, owner) }
    }

    /// The interface that lambdas implement, and the class that stands for a function written in C.
    pub(super) fn function_view(&self, function: &FunctionType, ty: &Type) -> [Class; 2] {
        let stub_type = Type::class(&format!("{}$Stub", ty.name()));
        let doc = format!("A function pointer, {}.", code(&function.declaration));
        let mut interface = Class::new(INTERFACE, ty.name(), doc);
        let definition = [prototype(&stub_type, "Stub"), Expression::text(&function.declaration)];
        interface.constants =
            type_constants(ty, runtime("Stub").call("define", definition, runtime("CType")));
        let mut stub = view_class(0, &stub_type, runtime("Stub"), String::new());
        stub.interface = Some(ty.clone());

        let signature = &function.signature;
        let shape = |forms| Shape {
            mapping: &self.mapping,
            signature,
            forms,
            result: self.mapping.value(&signature.result),
        };
        let declare =
            |shape: &Shape, doc: &str| shape.method("call", doc.to_owned(), &[], self.variables.clone());
        let address = Node::This.typed(stub_type.clone()).call("functionAddress", [], Type::INT);
        let (natural, raw) =
            (shape(incoming(signature)), shape(vec![Form::Pointer; signature.parameters.len()]));
        interface.methods.push(declare(&natural, "Calls the function."));
        stub.methods.push(natural.downcall(declare(&natural, ""), &stub_type, address.clone()));
        if natural.forms != raw.forms {
            let forwarder = declare(&raw, "Calls the function with text that it may keep a pointer to.");
            let mut forwarded = arguments(&forwarder.parameters);
            for (argument, _) in
                forwarded.iter_mut().zip(&natural.forms).filter(|pair| *pair.1 == Form::String)
            {
                *argument = runtime("Stub").call("text", [argument.clone()], Type::string());
            }
            let this = Dispatch::Interface(Box::new(Node::This.typed(ty.clone())));
            let body = Body::Sequence(vec![this.call("call", forwarded, forwarder.result.clone())]);
            interface.methods.push(Method { body, ..forwarder });
            stub.methods.push(raw.downcall(declare(&raw, ""), &stub_type, address));
        }

        let target = Node::Parameter(0).typed(Type::object()).cast(ty.clone());
        let call = natural.upcall(&Node::Parameter(1).typed(runtime("Upcall")), target, "call");
        let parameters = [("target", Type::object()), ("call", runtime("Upcall"))];
        stub.methods.push(method(access::PROTECTED, "callJava", &parameters, call));
        [interface, stub]
    }
}

/// A class whose instances wrap a pointer. Each can make more of its kind, which spares reflection.
fn view_class(visibility: u16, ty: &Type, parent: Type, doc: String) -> Class {
    let parameters = [("pointer", runtime("Pointer").of(Type::Wildcard))];
    let pointer = Node::Parameter(0).typed(runtime("Pointer"));
    let another = ty.instantiate([pointer.clone()]).widened(parent.clone());
    let mut class = Class::new(visibility | access::STATIC | access::FINAL, ty.name(), doc);
    class.methods.push(constructor(0, "", &parameters, parent.delegate([pointer])));
    class.methods.push(method(access::PROTECTED, "viewAt", &parameters, another));
    Class { parent, ..class }
}

fn prototype(class: &Type, parent: &str) -> Expression {
    class.instantiate([Node::Null.typed(runtime("Pointer"))]).widened(runtime(parent))
}

fn type_constants(class: &Type, definition: Expression) -> Vec<Constant> {
    let constant = |name: &str, doc: &str, value: Expression| Constant {
        flags: access::PUBLIC,
        name: name.to_owned(),
        doc: doc.to_owned(),
        value: Expression { ty: runtime("CType").of(class.clone()), ..value },
    };
    let pointer = class.constant("TYPE", runtime("CType")).then("reference", []);
    vec![
        constant("TYPE", "This C type.", definition),
        constant("POINTER", "A pointer to this C type.", pointer),
    ]
}
