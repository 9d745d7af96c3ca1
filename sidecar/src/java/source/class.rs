//! Declarations, and the names of types.

use super::{Printer, Scope};
use crate::classfile::{LimitError, access};
use crate::java::{Body, Class, Expression, Method, Type};

const MODIFIERS: [(u16, &str); 5] = [
    (access::PUBLIC, "public "),
    (access::PROTECTED, "protected "),
    (access::PRIVATE, "private "),
    (access::STATIC, "static "),
    (access::FINAL, "final "),
];

fn modifiers(flags: u16) -> String {
    MODIFIERS.iter().filter(|(flag, _)| flags & flag != 0).map(|(_, word)| *word).collect()
}

fn simple_name(class: &str) -> &str {
    class.rsplit('/').next().unwrap_or(class)
}

impl Printer<'_> {
    pub(super) fn doc(&mut self, doc: &str) {
        self.lines.space();
        if !doc.is_empty() {
            self.lines.line(&format!("/** {doc} */"));
        }
    }

    /// Leaves out the closing brace.
    pub(super) fn open_class(&mut self, class: &Class) -> Result<(), LimitError> {
        let is_interface = class.flags & access::INTERFACE != 0;
        let name = self.class_name(&class.name);
        let mut head =
            format!("{}{} {name}", modifiers(class.flags), if is_interface { "interface" } else { "class" });
        if class.parent != Type::object() {
            head += &format!(" extends {}", self.type_name(&class.parent));
        }
        if let Some(interface) = &class.interface {
            head += &format!(" implements {}", self.type_name(interface));
        }
        self.doc(&class.doc);
        self.lines.line(&(head + " {"));
        for constant in &class.constants {
            let modifiers = modifiers(constant.flags | access::STATIC | access::FINAL);
            let start = format!("{modifiers}{} {} = ", self.type_name(&constant.value.ty), constant.name);
            self.doc(&constant.doc);
            self.statement(&start, &constant.value, ";", Scope::new(&class.name, &[]));
        }
        for (name, ty) in &class.fields {
            let ty = self.type_name(ty);
            self.lines.line(&format!("{ty} {name};"));
        }
        for method in &class.methods {
            let is_default = is_interface && !matches!(method.body, Body::Abstract);
            let head = self.method_head(&class.name, method, if is_default { "default " } else { "" });
            self.method(&head, method, Scope::new(&class.name, &method.parameters))?;
        }
        for member in &class.members {
            self.open_class(member)?;
            self.lines.line("}");
        }
        Ok(())
    }

    pub(super) fn method_head(&mut self, class: &str, method: &Method, modifier: &str) -> String {
        let title = match method.name.as_str() {
            "<init>" => self.class_name(class),
            _ => format!("{} {}", self.type_name(&method.result), method.name),
        };
        let parameter = |(name, ty): &(String, Type)| format!("{} {name}", self.type_name(ty));
        let mut parameters: Vec<String> = method.parameters.iter().map(parameter).collect();
        if let Some(last) = parameters.last_mut().filter(|_| method.flags & access::VARARGS != 0) {
            *last = last.replace("[]", "...");
        }
        format!("{}{modifier}{title}({})", modifiers(method.flags), parameters.join(", "))
    }

    fn method(&mut self, head: &str, method: &Method, scope: Scope) -> Result<(), LimitError> {
        let returning = if method.result == Type::VOID { "" } else { "return " };
        match &method.body {
            Body::Graph(graph) => return self.graph(head, method, graph, scope).map(drop),
            Body::Abstract => {
                self.doc(&method.doc);
                self.lines.line(&format!("{head};"));
                return Ok(());
            }
            Body::Sequence(steps) => {
                self.open_method(head, method);
                for (index, step) in steps.iter().enumerate() {
                    self.statement(if index + 1 == steps.len() { returning } else { "" }, step, ";", scope);
                }
            }
            Body::Guarded { resource, value } => {
                self.open_method(head, method);
                let start = format!("{} $call = ", self.type_name(&resource.ty));
                self.statement(&start, resource, ";", scope);
                self.lines.line("try {");
                self.statement(returning, value, ";", scope);
                ["} finally {", "$call.end();", "}"].iter().for_each(|line| self.lines.line(line));
            }
            Body::Switch(cases) => {
                self.open_method(head, method);
                self.lines.line(&format!("switch ({}) {{", method.parameters[0].0));
                for (key, action) in cases {
                    self.statement(&format!("case {key:#x} -> "), action, ";", scope);
                }
                let end = ["default -> {", "return false;", "}", "}", "return true;"];
                end.iter().for_each(|line| self.lines.line(line));
            }
        }
        self.lines.line("}");
        Ok(())
    }

    pub(super) fn open_method(&mut self, head: &str, method: &Method) {
        self.doc(&method.doc);
        self.lines.line(&format!("{head} {{"));
    }

    /// A line with an expression in it.
    pub(super) fn statement(&mut self, start: &str, expression: &Expression, end: &str, scope: Scope) {
        self.lines.write(start);
        self.expression(expression, scope);
        self.lines.line(end);
    }

    /// What comes before a static member's name. A parameter would hide a member class of the same name.
    pub(super) fn qualifier(&mut self, owner: &Type) -> String {
        match self.member_name(&owner.name()) {
            _ if self.opens.as_ref() == Some(owner) => String::new(),
            Some(member) => format!("{}.{member}.", simple_name(&self.outer)),
            None => self.type_name(owner) + ".",
        }
    }

    fn member_name<'n>(&self, class: &'n str) -> Option<&'n str> {
        class.strip_prefix(&self.outer)?.strip_prefix('$')
    }

    pub(super) fn type_name(&mut self, ty: &Type) -> String {
        match ty {
            Type::Primitive(primitive) => primitive.keyword().to_owned(),
            Type::Array(element) => self.type_name(element) + "[]",
            Type::Wildcard => "?".to_owned(),
            Type::Class { name, argument: None } => self.class_name(name),
            Type::Class { name, argument: Some(argument) } => {
                format!("{}<{}>", self.class_name(name), self.type_name(argument))
            }
        }
    }

    fn class_name(&mut self, class: &str) -> String {
        let (package, name) = class.rsplit_once('/').unwrap_or(("", class));
        if let Some(member) = self.member_name(class) {
            return member.to_owned();
        }
        if package != self.package {
            // The entry class may itself be called Library or String.
            if simple_name(&self.program) == name {
                return class.replace('/', ".");
            }
            // Even from java.lang, since the package may have a Math of its own.
            self.imports.insert(class.replace('/', "."));
        }
        name.to_owned()
    }
}
