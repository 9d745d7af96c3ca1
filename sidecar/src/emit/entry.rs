//! The subclass of the runtime's `Code`, through which the runtime reaches the program.

use super::Context;
use super::names::{CPU, cpu, runtime};
use crate::classfile::{Condition, access};
use crate::ir::Entry;
use crate::java::{Body, Class, Expression, Method, Node, Type};
use crate::load::Address;
use crate::translate::ABI;

/// Eight digits each, in a string constant that stays under its limit.
const ADDRESSES_PER_STRING: usize = 8000;

impl Context<'_> {
    pub(super) fn code_class(&self, entry: &Entry) -> Class {
        let (parent, enter) = (runtime("Code"), &self.names.methods[entry.enter]);
        let facts = [ABI, self.image.base.0, self.image.load_bias, entry.faithful.into()];
        let address = Node::Parameter(1).typed(Type::INT);
        let entered = enter.class.call(&enter.name, [cpu(), address], Type::INT);
        let methods = vec![
            method(access::PUBLIC, "<init>", Vec::new(), parent.delegate(facts.map(Expression::int))),
            method(
                access::PUBLIC,
                "enter",
                vec![("cpu".to_owned(), CPU), ("address".to_owned(), Type::INT)],
                entered.compare(Condition::Ne, Expression::int(0)),
            ),
            method(access::PROTECTED, "landingSites", Vec::new(), addresses(&entry.landing_sites)),
            method(access::PROTECTED, "resumeThrough", Vec::new(), addresses(&entry.resume_through)),
        ];
        let (name, doc) = (format!("{}_Code", self.options.class), "The runtime's way in.".to_owned());
        Class { parent, methods, ..Class::new(access::PUBLIC | access::FINAL, name, doc) }
    }
}

fn method(flags: u16, name: &str, parameters: Vec<(String, Type)>, value: Expression) -> Method {
    Method::new(flags, name, parameters, value.ty.clone(), Body::Sequence(vec![value]))
}

fn addresses(addresses: &[Address]) -> Expression {
    let text = |chunk: &[Address]| {
        Expression::text(&chunk.iter().map(|address| format!("{:08x}", address.0)).collect::<String>())
    };
    let parts = addresses.chunks(ADDRESSES_PER_STRING).map(text);
    let digits = parts.reduce(|all, part| all.then("concat", [part])).unwrap_or_else(|| text(&[]));
    runtime("Intrinsics").call("addresses", [digits], Type::INT.array())
}
