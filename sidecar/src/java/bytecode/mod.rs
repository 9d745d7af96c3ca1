//! Writes a described class as class files.

mod expression;
mod graph;

use super::{Body, Class, Expression, Method, Type, Writer, Written};
use crate::classfile::{self, ClassBuilder, Code, LimitError, Local, access};
use crate::load::Address;
use expression::number;

/// The jar entries of a top-level class and of its members.
pub fn class_files(outer: &Class) -> Result<Vec<(String, Vec<u8>)>, LimitError> {
    let file = |class: &Class| {
        Ok((format!("{}.class", class.name), ClassFile::new(class, outer)?.builder.finish()?))
    };
    [outer].into_iter().chain(&outer.members).map(file).collect()
}

/// Starts a class that has no member classes with what it holds so far.
pub(super) fn writer(class: &Class) -> Result<Box<dyn Writer>, LimitError> {
    Ok(Box::new(ClassFile::new(class, class)?))
}

struct ClassFile {
    name: String,
    builder: ClassBuilder,
    /// The drafts' come last.
    positions: Vec<Option<Address>>,
    kept_positions: usize,
    drafts: Vec<Draft>,
}

struct Draft {
    flags: u16,
    name: String,
    descriptor: String,
    body: Option<classfile::Body>,
}

impl ClassFile {
    fn new(class: &Class, outer: &Class) -> Result<ClassFile, LimitError> {
        let mut builder = ClassBuilder::new(class.flags & !access::STATIC, &class.name, &class.parent.name());
        if let Some(interface) = &class.interface {
            builder.implement(&interface.name());
        }
        let related = if class.name == outer.name { &outer.members[..] } else { std::slice::from_ref(class) };
        for member in related {
            builder.nested_class(member.flags, &outer.name, &member.name[outer.name.len() + 1..]);
        }
        let name = class.name.clone();
        let mut file =
            ClassFile { name, builder, positions: Vec::new(), kept_positions: 0, drafts: Vec::new() };
        file.fields(class)?;
        for method in &class.methods {
            file.draft(method)?;
            file.keep();
            if method.flags & (access::PUBLIC | access::PROTECTED) != 0 {
                let signature = Some(signature(method, true)).filter(|it| *it != signature(method, false));
                let names: Vec<&str> = method.parameters.iter().map(|(name, _)| name.as_str()).collect();
                file.builder.describe_last_method(signature.as_deref(), &names);
            }
        }
        Ok(file)
    }

    fn fields(&mut self, class: &Class) -> Result<(), LimitError> {
        class.fields.iter().for_each(|(name, ty)| self.builder.field(0, name, &ty.descriptor(), None));
        let mut computed = Vec::new();
        for constant in &class.constants {
            let (ty, value) = (&constant.value.ty, number(&constant.value));
            let flags = constant.flags | access::STATIC | access::FINAL;
            self.builder.field(flags, &constant.name, &ty.descriptor(), value);
            if ty.encoded(true) != ty.descriptor() {
                self.builder.sign_last_field(&ty.encoded(true));
            }
            computed.extend(value.is_none().then_some(constant));
        }
        if computed.is_empty() {
            return Ok(());
        }
        self.builder.method(access::STATIC, "<clinit>", "()V", |code| {
            let mut emitter = Emitter::new(code, access::STATIC, &mut self.positions);
            for constant in computed {
                let value = &constant.value;
                emitter.push(value).put_static(&class.name, &constant.name, &value.ty.descriptor());
            }
            code.return_void();
        })
    }
}

fn signature(method: &Method, generic: bool) -> String {
    method.result.of_method(method.parameters.iter().map(|(_, ty)| ty), generic)
}

impl Writer for ClassFile {
    fn draft(&mut self, method: &Method) -> Result<usize, LimitError> {
        let (flags, name, descriptor) = (method.flags, method.name.clone(), signature(method, false));
        if let Body::Abstract = method.body {
            self.drafts.push(Draft { flags: flags | access::ABSTRACT, name, descriptor, body: None });
            return Ok(0);
        }
        let mut code = self.builder.code(flags, &descriptor);
        Emitter::new(&mut code, flags, &mut self.positions).body(method);
        let body = code.finish()?;
        let size = body.size();
        self.drafts.push(Draft { flags, name, descriptor, body: Some(body) });
        Ok(size)
    }

    fn listing(&self) -> String {
        let body = self.drafts.last().and_then(|draft| draft.body.as_ref());
        body.map(|body| self.builder.disassemble(body)).unwrap_or_default()
    }

    fn keep(&mut self) {
        for Draft { flags, name, descriptor, body } in self.drafts.drain(..) {
            self.builder.add_method(flags, &name, &descriptor, body.as_ref());
        }
        self.kept_positions = self.positions.len();
    }

    fn discard(&mut self) {
        self.drafts.clear();
        self.positions.truncate(self.kept_positions);
    }

    fn finish(self: Box<Self>) -> Result<Written, LimitError> {
        Ok(Written { name: self.name, bytes: self.builder.finish()?, positions: self.positions })
    }
}

/// Assembles one method.
struct Emitter<'a, 'pool> {
    code: &'a mut Code<'pool>,
    first_parameter: usize,
    /// A graph's locals, or a guarded body's resource.
    locals: Vec<Local>,
    positions: &'a mut Vec<Option<Address>>,
    position: Option<Address>,
}

impl<'a, 'pool> Emitter<'a, 'pool> {
    fn new(code: &'a mut Code<'pool>, flags: u16, positions: &'a mut Vec<Option<Address>>) -> Self {
        let first_parameter = usize::from(flags & access::STATIC == 0);
        Emitter { code, first_parameter, locals: Vec::new(), positions, position: None }
    }

    fn body(&mut self, method: &Method) {
        match &method.body {
            Body::Abstract => {}
            Body::Sequence(steps) => {
                for (index, step) in steps.iter().enumerate() {
                    self.evaluate_or_push(step, index + 1 == steps.len() && method.result != Type::VOID);
                }
                self.leave(method);
            }
            Body::Guarded { resource, value } => {
                let local = self.declare(&resource.ty);
                let start = self.push(resource).store(local).here();
                self.evaluate_or_push(value, method.result != Type::VOID);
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
                    self.evaluate(action);
                    self.code.int(1).return_value();
                }
                self.code.bind(default).int(0).return_value();
            }
            Body::Graph(body) => graph::assemble(self, body),
        }
    }

    fn declare(&mut self, ty: &Type) -> Local {
        let kind = self.code.kind(&ty.descriptor());
        self.locals.push(self.code.new_local(kind));
        self.locals[self.locals.len() - 1]
    }

    fn evaluate_or_push(&mut self, expression: &Expression, keep: bool) {
        if keep { _ = self.push(expression) } else { self.evaluate(expression) }
    }

    fn leave(&mut self, method: &Method) {
        if method.result == Type::VOID {
            self.code.return_void()
        } else {
            self.code.return_value()
        };
    }

    /// Lets stack traces show where the next instruction came from.
    fn mark(&mut self, at: Option<Address>) -> &mut Code<'pool> {
        if at.is_some()
            && at != self.position
            && let Ok(line) = u16::try_from(self.positions.len() + 1)
        {
            self.position = at;
            self.positions.push(at);
            self.code.line(line);
        }
        self.code
    }
}
