//! Writes a described class as class files.

use super::{Body, Class, Dispatch, Expression, Method, Node, Type};
use crate::classfile::{ClassBuilder, Code, Constant, LimitError, Local, access};

/// The jar entries of a top-level class and of its members.
pub fn class_files(outer: &Class) -> Result<Vec<(String, Vec<u8>)>, LimitError> {
    let file = |class: &Class| Ok((format!("{}.class", class.name), assemble(class, outer)?));
    [outer].into_iter().chain(&outer.members).map(file).collect()
}

fn assemble(class: &Class, outer: &Class) -> Result<Vec<u8>, LimitError> {
    let mut builder = ClassBuilder::new(class.flags & !access::STATIC, &class.name, &class.parent.name());
    if let Some(interface) = &class.interface {
        builder.implement(&interface.name());
    }
    let related = if class.name == outer.name { &outer.members[..] } else { std::slice::from_ref(class) };
    for member in related {
        builder.nested_class(member.flags, &outer.name, &member.name[outer.name.len() + 1..]);
    }

    let mut computed = Vec::new();
    for constant in &class.constants {
        let ty = &constant.value.ty;
        let value = number(&constant.value);
        builder.field(
            constant.flags | access::STATIC | access::FINAL,
            &constant.name,
            &ty.descriptor(),
            value,
        );
        if ty.encode(true) != ty.descriptor() {
            builder.sign_last_field(&ty.encode(true));
        }
        computed.extend(value.is_none().then_some(constant));
    }
    if !computed.is_empty() {
        builder.method(access::STATIC, "<clinit>", "()V", |code| {
            for constant in computed {
                Emitter { code, first_parameter: 0, resource: None }.push(&constant.value);
                code.put_static(&class.name, &constant.name, &constant.value.ty.descriptor());
            }
            code.return_void();
        })?;
    }

    for method in &class.methods {
        let [descriptor, signature] = [false, true].map(|generic| {
            let parameters: String = method.parameters.iter().map(|(_, ty)| ty.encode(generic)).collect();
            format!("({parameters}){}", method.result.encode(generic))
        });
        if let Body::Abstract = method.body {
            builder.add_method(method.flags | access::ABSTRACT, &method.name, &descriptor, None);
        } else {
            builder.method(method.flags, &method.name, &descriptor, |code| {
                let first_parameter = usize::from(method.flags & access::STATIC == 0);
                Emitter { code, first_parameter, resource: None }.body(method);
            })?;
        }
        let names: Vec<&str> = method.parameters.iter().map(|(name, _)| name.as_str()).collect();
        builder.describe_last_method((signature != descriptor).then_some(&signature), &names);
    }
    builder.finish()
}

fn number(expression: &Expression) -> Option<Constant<'static>> {
    match expression.node {
        Node::Number(value) if expression.ty == Type::LONG => Some(Constant::Long(value)),
        Node::Number(value) => Some(Constant::Int(value as i32)),
        Node::Address(address) => Some(Constant::Int(address.cast_signed())),
        _ => None,
    }
}

struct Emitter<'a, 'pool> {
    code: &'a mut Code<'pool>,
    first_parameter: usize,
    resource: Option<Local>,
}

impl<'pool> Emitter<'_, 'pool> {
    fn body(&mut self, method: &Method) {
        match &method.body {
            Body::Abstract => {}
            Body::Sequence(steps) => {
                for (index, step) in steps.iter().enumerate() {
                    self.evaluate(step, index + 1 == steps.len() && method.result != Type::VOID);
                }
                self.leave(method);
            }
            Body::Guarded { resource, value } => {
                let kind = self.code.kind(&resource.ty.descriptor());
                let local = *self.resource.insert(self.code.new_local(kind));
                self.push(resource);
                let start = self.code.store(local).here();
                self.evaluate(value, method.result != Type::VOID);
                let (end, handler) = (self.code.here(), self.code.new_label());
                self.code.catch([start, end], "java/lang/Throwable", handler);
                self.code.load(local).invoke_virtual(&resource.ty.name(), "end", "()V");
                self.leave(method);
                self.code.bind(handler).load(local).invoke_virtual(&resource.ty.name(), "end", "()V").throw();
            }
            Body::Switch(cases) => {
                let labelled = |case: &(u32, _)| (case.0.cast_signed(), self.code.new_label());
                let labels: Vec<_> = cases.iter().map(labelled).collect();
                let mut sorted = labels.clone();
                sorted.sort_by_key(|label| label.0);
                let (selector, default) = (self.code.parameter(self.first_parameter), self.code.new_label());
                self.code.load(selector).switch(&sorted, default);
                for ((_, label), (_, action)) in labels.into_iter().zip(cases) {
                    self.code.bind(label);
                    self.evaluate(action, false);
                    self.code.int(1).return_value();
                }
                self.code.bind(default).int(0).return_value();
            }
        }
    }

    fn evaluate(&mut self, expression: &Expression, keep: bool) {
        self.push(expression);
        if !keep && expression.ty != Type::VOID {
            self.code.pop();
        }
    }

    fn leave(&mut self, method: &Method) {
        if method.result == Type::VOID {
            self.code.return_void()
        } else {
            self.code.return_value()
        };
    }

    fn push(&mut self, expression: &Expression) -> &mut Code<'pool> {
        let ty = &expression.ty;
        match &expression.node {
            Node::This => self.code.load(self.code.parameter(0)),
            Node::Parameter(index) => self.code.load(self.code.parameter(self.first_parameter + index)),
            Node::Resource => self.code.load(self.resource.expect("only a guarded body names its resource")),
            Node::Null => self.code.null(),
            Node::Number(_) | Node::Address(_) => {
                self.code.constant(number(expression).expect("it is a number"))
            }
            Node::Text(text) => self.code.constant(Constant::String(text)),
            Node::Constant { owner, name } => self.code.get_static(&owner.name(), name, &ty.descriptor()),
            Node::New(arguments) => {
                self.code.new_object(&ty.name()).dup();
                let descriptor = self.push_arguments(arguments, &Type::VOID);
                self.code.invoke_special(&ty.name(), "<init>", &descriptor)
            }
            Node::Call { dispatch, name, arguments } => self.call(dispatch, name, arguments, ty),
            Node::Cast(inner) | Node::Implied(inner) => self.convert(inner, ty),
        }
    }

    /// Returns the descriptor of a method that takes them.
    fn push_arguments(&mut self, arguments: &[Expression], result: &Type) -> String {
        for argument in arguments {
            self.push(argument);
        }
        let parameters: String = arguments.iter().map(|argument| argument.ty.descriptor()).collect();
        format!("({parameters}){}", result.descriptor())
    }

    fn call(
        &mut self,
        dispatch: &Dispatch,
        name: &str,
        arguments: &[Expression],
        result: &Type,
    ) -> &mut Code<'pool> {
        match dispatch {
            Dispatch::Static(_) => &mut *self.code,
            Dispatch::Virtual(receiver) | Dispatch::Interface(receiver) => self.push(receiver),
            Dispatch::Constructor(owner) => self.push(&Node::This.typed(owner.clone())),
        };
        let descriptor = self.push_arguments(arguments, result);
        match dispatch {
            Dispatch::Static(owner) => self.code.invoke_static(&owner.name(), name, &descriptor),
            Dispatch::Virtual(receiver) => self.code.invoke_virtual(&receiver.ty.name(), name, &descriptor),
            Dispatch::Interface(receiver) => {
                self.code.invoke_interface(&receiver.ty.name(), name, &descriptor)
            }
            Dispatch::Constructor(owner) => self.code.invoke_special(&owner.name(), name, &descriptor),
        }
    }

    /// Boxes, or narrows an `Object`. Any other conversion is to a supertype, and needs no code.
    fn convert(&mut self, inner: &Expression, to: &Type) -> &mut Code<'pool> {
        self.push(inner);
        if let Type::Primitive(from) = inner.ty {
            let descriptor = format!("({})L{};", from.descriptor, from.wrapper);
            self.code.invoke_static(from.wrapper, "valueOf", &descriptor);
        } else if inner.ty == Type::object() && *to != inner.ty {
            self.code.check_cast(&to.clone().boxed().name());
            if let Type::Primitive(to) = to {
                self.code.invoke_virtual(
                    to.wrapper,
                    &format!("{}Value", to.keyword),
                    &format!("(){}", to.descriptor),
                );
            }
        }
        self.code
    }
}
