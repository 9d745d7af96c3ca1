//! Stands between an indirect call and a function with a long loop.
//!
//! When C1 compiles a dispatcher, HotSpot starts to profile all its targets. One with a long loop then skips
//! C1, and waits for C2 in the interpreter, at the lowest priority. A stub that C1 does not inline hides it.

use super::Context;
use super::memory::beyond_c1;
use super::names::{CPU, MethodName, java_type};
use crate::ir::{Block, Flow, Function, FunctionId, Loops, Table};
use crate::java::{Method, Node};
use std::collections::BTreeSet;

fn has_loop_without_calls(function: &Function) -> bool {
    let loops = Loops::new(&Flow::new(function));
    let mut calls = Table::filled(function.blocks.len(), false);
    for block in function.blocks.keys() {
        if function.blocks[block].nodes.iter().any(|&node| function.op(node).callee().is_some()) {
            loops.innermost[block].into_iter().for_each(|header| calls[header] = true);
        }
    }
    loops.innermost.iter().flatten().any(|&header| !calls[header])
}

impl Context<'_> {
    /// The stub through which one function calls another, if it needs one.
    pub(super) fn stub(&self, caller: FunctionId, callee: FunctionId) -> Option<MethodName> {
        let target = &self.functions[callee];
        let is_needed =
            self.functions[caller].dispatches && !target.is_made_up() && has_loop_without_calls(target);
        is_needed.then(|| MethodName {
            class: self.names.methods[caller].class.clone(),
            name: format!("${}", callee.0),
        })
    }

    pub(super) fn stubs(&self, caller: FunctionId) -> impl Iterator<Item = Method> {
        let function = &self.functions[caller];
        let callees: BTreeSet<_> = function.callees().filter(|_| function.dispatches).collect();
        callees
            .into_iter()
            .filter_map(move |callee| Some(self.forward(&self.stub(caller, callee)?.name, callee)))
    }

    fn forward(&self, name: &str, callee: FunctionId) -> Method {
        let (function, target) = (&self.functions[callee], &self.names.methods[callee]);
        let types = function.blocks[Block::ENTRY].parameters.iter().map(|&it| java_type(function.ty(it)));
        let parameters: Vec<_> =
            [CPU].into_iter().chain(types).enumerate().map(|(index, ty)| (format!("p{index}"), ty)).collect();
        let arguments =
            parameters.iter().enumerate().map(|(index, (_, ty))| Node::Parameter(index).typed(ty.clone()));
        let result = java_type(function.result);
        let call = target.class.call(&target.name, arguments.collect::<Vec<_>>(), result.clone());
        beyond_c1(name, parameters, result, call)
    }
}
