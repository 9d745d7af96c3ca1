//! Describes the Java classes for a C interface. `docs/java-api.md` gives the rules.

mod calls;
mod members;
mod types;
mod views;

use super::ctype::{Function, Interface, Variable};
use super::java::names::Scope;
use super::java::source::code;
use super::java::{Body, Class, Constant, Expression, Method, Node, Type};
use crate::classfile::access;
use crate::load::Address;
use calls::{Shape, incoming, overloads};
use members::{Member, OF_LIBRARY, RAW_SUFFIX, Storage, name_members};
use std::collections::BTreeMap;
use types::{Mapping, arguments};

const INTERFACE: u16 = access::PUBLIC | access::STATIC | access::INTERFACE | access::ABSTRACT;

/// The classes that generated source mentions by their simple names, which C names must not hide.
const MENTIONED: &str = "Binding Boolean Byte ByteBuffer CType Double Downcall Float GuestConfig GuestProgram \
    Imports Integer Library Long Object Objects Pointer Scope String Struct Stub Upcall Void";

/// What the runtime must know to load a file as a library.
pub struct Startup {
    pub soft_float: bool,
    /// `main`, `malloc`, `free` and `exit`; zero for any but the first that is missing.
    pub functions: [Address; 4],
}

/// The generated classes.
pub struct Classes {
    /// Runs the program, and loads none of the API.
    pub launcher: Class,
    pub entry: Class,
    /// The Java names of the methods for functions, variables and imports, by address and C name.
    pub names: BTreeMap<(Address, String), String>,
}

/// `class` is the entry class in internal form. Without `startup` it can only be run as a program.
pub fn classes(class: &str, interface: &Interface, startup: Option<&Startup>) -> Classes {
    let simple_name = class.rsplit('/').next().unwrap_or(class);
    let launcher_name = format!("{simple_name}_Main");
    let variables = Scope::without(MENTIONED.split(' ').chain([simple_name, &launcher_name]));
    let mut statics = variables.clone();
    let constants = enum_constants(interface, &mut statics);
    let mut member = |name: &str| Type::class(&format!("{class}${}", statics.class_name(name)));
    let records = interface.records.iter().map(|record| member(&record.name)).collect();
    let function_types = (interface.function_types.iter())
        .map(|function| interface.obstacle(&function.signature).is_none().then(|| member(&function.name)))
        .collect();
    let mut binder = Binder {
        entry: Type::class(class),
        mapping: Mapping { interface, records, function_types },
        variables,
        names: BTreeMap::new(),
    };
    let mut entry = Class { constants, ..binder.program() };
    if let Some(startup) = startup {
        binder.extend_to_library(&mut entry, startup);
    }
    Classes { launcher: binder.launcher(), entry, names: binder.names }
}

struct Binder<'a> {
    entry: Type,
    mapping: Mapping<'a>,
    /// The names that no variable may have.
    variables: Scope,
    names: BTreeMap<(Address, String), String>,
}

impl Binder<'_> {
    fn beside_entry(&self, suffix: &str) -> Type {
        Type::class(&(self.entry.name() + suffix))
    }

    fn code(&self) -> Expression {
        self.beside_entry("_Main").constant("CODE", runtime("machine/Code"))
    }

    fn launcher(&self) -> Class {
        let name = self.beside_entry("_Main").name();
        let mut class = Class::new(access::PUBLIC | access::FINAL, name, "Runs the program.".to_owned());
        let value = self.beside_entry("_Code").instantiate([]).widened(runtime("machine/Code"));
        class.constants.push(Constant { flags: 0, name: "CODE".to_owned(), doc: String::new(), value });
        class.methods = vec![no_instances(), main(&runtime("Launcher"), vec![self.code()])];
        class
    }

    fn program(&self) -> Class {
        let doc = "A translated program or library.".to_owned();
        let mut class = Class::new(access::PUBLIC | access::FINAL, self.entry.name(), doc);
        let parameters = [("config", runtime("GuestConfig")), ("arguments", Type::string().array())];
        let passed = [vec![self.code()], arguments(&owned(&parameters))].concat();
        let started = runtime("GuestProgram").call("start", passed, runtime("GuestProgram"));
        let start = Method {
            doc: "Starts the program inside this JVM, with only what the configuration grants.".to_owned(),
            ..method(access::PUBLIC | access::STATIC | access::VARARGS, "start", &parameters, started)
        };
        class.methods = vec![no_instances(), main(&self.beside_entry("_Main"), vec![]), start];
        class
    }

    fn extend_to_library(&mut self, class: &mut Class, startup: &Startup) {
        let interface = self.mapping.interface;
        class.parent = runtime("Library");
        let mut facts = vec![self.code(), Expression::boolean(startup.soft_float)];
        facts.extend(startup.functions.map(address));
        let value = runtime("Binding").instantiate(facts);
        class.constants.push(Constant {
            flags: access::PRIVATE,
            name: "$BINDING".to_owned(),
            doc: String::new(),
            value,
        });
        class.methods.splice(..1, self.constructors());
        if !interface.imports.is_empty() {
            self.add_imports(class);
        }

        let functions =
            interface.functions.iter().map(|function| (function.address, self.function(function)));
        let variables =
            interface.variables.iter().map(|variable| (variable.address, self.variable(variable)));
        let members = functions.chain(variables).collect();
        class.methods.extend(self.name_globals(members, OF_LIBRARY));
        for (record, ty) in interface.records.iter().zip(&self.mapping.records) {
            class.members.push(self.record_view(record, ty));
        }
        for (function, ty) in interface.function_types.iter().zip(&self.mapping.function_types) {
            class.members.extend(ty.iter().flat_map(|ty| self.function_view(function, ty)));
        }
    }

    fn constructors(&self) -> Vec<Method> {
        let has_imports = !self.mapping.interface.imports.is_empty();
        let short = Vec::from_iter(has_imports.then(|| ("imports", self.beside_entry("$Imports"))));
        let full = [vec![("config", runtime("GuestConfig"))], short.clone()].concat();
        let isolated = runtime("GuestConfig").call("isolated", [], runtime("GuestConfig"));
        let to_full = self.entry.delegate([vec![isolated], arguments(&owned(&short))].concat());

        let imports = if has_imports {
            let checked = [Node::Parameter(1).typed(Type::object()), Expression::text("imports")];
            Type::class("java/util/Objects").call("requireNonNull", checked, Type::object())
        } else {
            Node::Null.typed(Type::object())
        };
        let binding = self.entry.constant("$BINDING", runtime("Binding"));
        let config = Node::Parameter(0).typed(runtime("GuestConfig"));
        let to_parent = runtime("Library").delegate([binding, config, imports]);

        let copy = runtime("Library").delegate([Node::Parameter(0).typed(runtime("Library"))]);
        let duplicate =
            self.entry.instantiate([Node::This.typed(runtime("Library"))]).widened(runtime("Library"));
        vec![
            constructor(
                access::PUBLIC,
                "Starts an instance with no files, environment or network.",
                &short,
                to_full,
            ),
            constructor(
                access::PUBLIC,
                "Starts an instance with what the configuration grants.",
                &full,
                to_parent,
            ),
            constructor(access::PRIVATE, "", &[("original", runtime("Library"))], copy),
            method(access::PROTECTED, "duplicateInstance", &[], duplicate),
        ]
    }

    fn function<'f>(&self, function: &'f Function) -> Member<'f> {
        let (mapping, signature) = (&self.mapping, &function.signature);
        let mut results = vec![("", "", mapping.readable(&signature.result))];
        if signature.result.is_text() {
            results.push((
                RAW_SUFFIX,
                ", and returns its result as a pointer",
                mapping.value(&signature.result),
            ));
        }
        let mut methods = Vec::new();
        for (suffix, note, result) in results {
            for forms in overloads(signature) {
                let shape = Shape { mapping, signature, forms, result: result.clone() };
                let doc = format!("Calls {}{note}.", code(&function.declaration));
                let method = shape.method(suffix, doc, &function.parameter_names, self.variables.clone());
                methods.push(shape.downcall(method, &self.entry, address(function.address)));
            }
        }
        Member { name: &function.name, methods }
    }

    fn variable<'v>(&self, variable: &'v Variable) -> Member<'v> {
        let locate = |descriptor| {
            let location = Node::Number(variable.address.0.into()).typed(Type::LONG);
            Node::This.typed(self.entry.clone()).call("pointerAt", [descriptor, location], runtime("Pointer"))
        };
        let Variable { name, ty, declaration, constant, .. } = variable;
        let storage = Storage { ty, declaration, writable: !constant, locate: &locate };
        Member { name, methods: storage.accessors(&self.mapping, &self.entry) }
    }

    fn add_imports(&mut self, class: &mut Class) {
        let (ty, imports) = (self.beside_entry("$Imports"), &self.mapping.interface.imports);
        let members = imports.iter().map(|import| {
            let doc = format!("Implements {}.", code(&import.declaration));
            let method =
                self.import_shape(import).method("", doc, &import.parameter_names, self.variables.clone());
            (import.address, Member { name: &import.name, methods: vec![method] })
        });
        let methods = self.name_globals(members.collect(), &[]);

        let target = Node::Parameter(1).typed(Type::object()).cast(ty.clone());
        let upcall = Node::Parameter(2).typed(runtime("Upcall"));
        let case = |(import, method): (&Function, &Method)| {
            (import.address.0, self.import_shape(import).upcall(&upcall, target.clone(), &method.name))
        };
        let parameters = [("address", Type::INT), ("imports", Type::object()), ("call", runtime("Upcall"))];
        class.methods.push(Method {
            body: Body::Switch(imports.iter().zip(&methods).map(case).collect()),
            ..method(access::PROTECTED, "callImport", &parameters, Expression::boolean(false))
        });
        let doc = "The functions that the C code declares and Java implements.".to_owned();
        class.members.push(Class { methods, ..Class::new(INTERFACE, ty.name(), doc) });
    }

    fn import_shape<'s>(&'s self, import: &'s Function) -> Shape<'s> {
        let (mapping, signature) = (&self.mapping, &import.signature);
        Shape { mapping, signature, forms: incoming(signature), result: mapping.value(&signature.result) }
    }

    fn name_globals(&mut self, members: Vec<(Address, Member)>, inherited: &[&str]) -> Vec<Method> {
        let (addresses, mut members): (Vec<_>, Vec<_>) = members.into_iter().unzip();
        let names = name_members(&mut members, inherited);
        let keys = addresses.into_iter().zip(members.iter().map(|member| member.name.to_owned()));
        self.names.extend(keys.zip(names));
        members.into_iter().flat_map(|member| member.methods).collect()
    }
}

fn enum_constants(interface: &Interface, scope: &mut Scope) -> Vec<Constant> {
    let constants = interface.enumerators.iter().map(|enumerator| Constant {
        flags: access::PUBLIC,
        name: scope.name(&enumerator.name),
        doc: format!("A constant of {}.", code(&enumerator.owner)),
        value: Node::Number(enumerator.value).typed(if enumerator.wide { Type::LONG } else { Type::INT }),
    });
    constants.collect()
}

/// A class of the runtime.
fn runtime(name: &str) -> Type {
    Type::class(&format!("dev/nestedvm/{name}"))
}

fn address(address: Address) -> Expression {
    Node::Address(address.0).typed(Type::INT)
}

fn owned(parameters: &[(&str, Type)]) -> Vec<(String, Type)> {
    parameters.iter().map(|(name, ty)| ((*name).to_owned(), ty.clone())).collect()
}

/// A method that returns `value`.
fn method(flags: u16, name: &str, parameters: &[(&str, Type)], value: Expression) -> Method {
    let (name, parameters, result) = (name.to_owned(), owned(parameters), value.ty.clone());
    Method { flags, name, doc: String::new(), parameters, result, body: Body::Sequence(vec![value]) }
}

fn constructor(flags: u16, doc: &str, parameters: &[(&str, Type)], delegation: Expression) -> Method {
    Method { doc: doc.to_owned(), ..method(flags, "<init>", parameters, delegation) }
}

fn no_instances() -> Method {
    constructor(access::PRIVATE, "", &[], Type::object().delegate([]))
}

/// A `main` that passes its arguments on to that of `class`, after `first`.
fn main(class: &Type, mut first: Vec<Expression>) -> Method {
    let parameters = [("arguments", Type::string().array())];
    first.extend(arguments(&owned(&parameters)));
    Method {
        doc: "Runs the program with this process's streams and rights, and exits with its status.".to_owned(),
        ..method(access::PUBLIC | access::STATIC, "main", &parameters, class.call("main", first, Type::VOID))
    }
}
