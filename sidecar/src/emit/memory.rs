//! Guest memory is one `byte[]`, read through `VarHandle`s.
//!
//! A `VarHandle` is as fast as a plain access once C2 has inlined it, but slow before that, and long.
//! So code calls an accessor, except where C2 would [not inline](crate::layout::inlining) one.

use super::Context;
use super::array::pinned_memory;
use super::method::Method;
use super::names::{CPU, cpu, java_type};
use crate::classfile::access;
use crate::ir::{Access, Op, Value};
use crate::java::{self, Body, Class, Constant, Expression, Graph, Node, Operator, Path, Type};
use crate::load::Address;
use rustc_hash::FxHashSet;

const ALL: [Access; 8] =
    [Access::I8, Access::U8, Access::I16, Access::U16, Access::I32, Access::I64, Access::F32, Access::F64];

/// C1 does not inline a method with this many locals, though C2 does. That spares C1 the `VarHandle`s.
const SPARE_LOCALS: usize = 12;

/// A static method that evaluates one expression, and that only C2 inlines.
pub fn beyond_c1(
    name: &str,
    parameters: Vec<(String, Type)>,
    result: Type,
    value: Expression,
) -> java::Method {
    let locals = (0..SPARE_LOCALS).map(|index| (format!("spare{index}"), Type::INT)).collect();
    let body = Graph { locals, blocks: vec![Path::returning(value, &result)], ..Graph::default() };
    java::Method::new(access::STATIC, name, parameters, result, Body::Graph(body.into()))
}

/// The element type that stands for an access.
fn element(access: Access) -> Type {
    match access {
        Access::I8 | Access::U8 => Type::BYTE,
        Access::I16 => Type::SHORT,
        Access::U16 => Type::CHAR,
        Access::I32 | Access::I64 | Access::F32 | Access::F64 => java_type(access.ty()),
    }
}

fn handle_name(access: Access) -> String {
    format!("{access:?}")
}

fn accessor_name(access: Access, stores: bool) -> String {
    format!("${}{access:?}", if stores { "put" } else { "get" })
}

impl Context<'_> {
    /// A load from the array, or with a value, a store.
    fn transfer(
        &self,
        access: Access,
        [array, index]: [Expression; 2],
        value: Option<Expression>,
        at: Option<Address>,
    ) -> Expression {
        let handle = || self.names.accessors.constant(&handle_name(access), Type::VAR_HANDLE);
        let loaded = match (access.bytes(), value.map(|value| value.convert(element(access)))) {
            (1, Some(value)) => return array.element(index).at(at).assign(value),
            (_, Some(value)) => return handle().call("set", [array, index, value], Type::VOID).at(at),
            (1, None) => array.element(index),
            (_, None) => handle().call("get", [array, index], element(access)),
        };
        let loaded = loaded.at(at).convert(java_type(access.ty()));
        if access == Access::U8 { loaded.binary(Operator::And, Expression::int(0xff)) } else { loaded }
    }

    /// C2 inlines at most 35 bytes where a call is not hot, which leaves a store no room for an offset.
    fn accessor(&self, access: Access, stores: bool, has_offset: bool) -> java::Method {
        let mut parameters = vec![("cpu".to_owned(), CPU)];
        let mut parameter = |name: &str, ty: Type| {
            parameters.push((name.to_owned(), ty.clone()));
            Node::Parameter(parameters.len() - 1).typed(ty)
        };
        let mut address = parameter("address", Type::INT);
        if has_offset {
            address = address.binary(Operator::Add, parameter("offset", Type::INT));
        }
        let index = address.binary(Operator::Subtract, Expression::int(self.image.base.0));
        let value = stores.then(|| parameter("value", java_type(access.ty())));
        let result = if stores { Type::VOID } else { java_type(access.ty()) };
        let transfer = self.transfer(access, [pinned_memory(), index], value, None);
        beyond_c1(&accessor_name(access, stores), parameters, result, transfer)
    }

    /// The array. C2 inlines so short a method even where it is seldom called, and then the one behind it.
    pub(super) fn current_memory(&self) -> Expression {
        self.names.accessors.call("$memory", [cpu()], Type::BYTE.array())
    }

    fn memory_getters(&self) -> [java::Method; 2] {
        let inner = self.names.accessors.call("$array", [cpu()], Type::BYTE.array());
        [("$memory", inner), ("$array", pinned_memory())]
            .map(|(name, value)| beyond_c1(name, vec![("cpu".to_owned(), CPU)], value.ty.clone(), value))
    }

    pub(super) fn accessor_class(&self) -> Class {
        let doc = "Guest memory. Spare locals keep HotSpot's first compiler from inlining an accessor.";
        let mut class = Class::new(access::FINAL, self.names.accessors.name(), doc.to_owned());
        class.methods.extend(self.memory_getters());
        let orders = Type::known("java/nio/ByteOrder");
        let order = if self.image.big_endian { "BIG_ENDIAN" } else { "LITTLE_ENDIAN" };
        let ops =
            self.functions.iter().flat_map(|function| function.placed_nodes().map(|node| function.op(node)));
        let used: FxHashSet<(Access, bool)> = ops
            .filter_map(|op| match op {
                Op::Load(access, ..) => Some((access, false)),
                Op::Store(access, _) => Some((access, true)),
                _ => None,
            })
            .collect();
        for access in ALL {
            let directions: Vec<bool> =
                [false, true].into_iter().filter(|&stores| used.contains(&(access, stores))).collect();
            if access.bytes() > 1 && !directions.is_empty() {
                let view = Node::ClassLiteral(element(access).array()).typed(Type::known("java/lang/Class"));
                let value = Type::known("java/lang/invoke/MethodHandles").call(
                    "byteArrayViewVarHandle",
                    [view, orders.constant(order, orders.clone())],
                    Type::VAR_HANDLE,
                );
                class.constants.push(Constant {
                    flags: 0,
                    name: handle_name(access),
                    doc: String::new(),
                    value,
                });
            }
            for stores in directions {
                class.methods.push(self.accessor(access, stores, false));
                class.methods.extend((!stores).then(|| self.accessor(access, stores, true)));
            }
        }
        class
    }
}

impl Method<'_> {
    /// A load, or with a value, a store.
    pub(super) fn access(
        &mut self,
        node: Value,
        access: Access,
        base: Value,
        offset: i32,
        value: Option<Value>,
    ) -> Expression {
        let (context, offset, at) = (self.context, offset.cast_unsigned(), self.position(node));
        let fixed = self.layout.function.constant(base).map(|base| (base as u32).wrapping_add(offset));
        if self.direct.contains(&node) {
            let (memory, bias) = (self.memory(), context.image.base.0);
            let index = match fixed {
                Some(address) => Expression::int(address.wrapping_sub(bias)),
                None => self.value(base).binary(Operator::Add, Expression::int(offset.wrapping_sub(bias))),
            };
            return context.transfer(access, [memory, index], value.map(|value| self.value(value)), at);
        }
        let mut arguments = Vec::with_capacity(4);
        let address = fixed.map_or_else(|| self.value(base), Expression::int);
        match (fixed.is_none() && offset != 0).then(|| Expression::int(offset)) {
            Some(offset) if value.is_none() => arguments.extend([cpu(), address, offset]),
            Some(offset) => arguments.extend([cpu(), address.binary(Operator::Add, offset)]),
            None => arguments.extend([cpu(), address]),
        }
        arguments.extend(value.map(|value| self.value(value)));
        let result = if value.is_some() { Type::VOID } else { java_type(access.ty()) };
        context.names.accessors.call(&accessor_name(access, value.is_some()), arguments, result).at(at)
    }
}
