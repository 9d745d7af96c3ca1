//! Gets a method with a long loop out of the JVM's interpreter early.
//!
//! HotSpot compiles a method after 2,000 rounds of its loops if it has been called 100 times, and otherwise
//! only after 60,000, and then only for the call in progress. So a class starts by making those 100 calls,
//! with no `Cpu`, which tells the method to return at once.

use super::expression::literal;
use super::method::Method;
use super::names::{CPU, cpu};
use crate::classfile::{Condition, access};
use crate::ir::{self, Block, Op};
use crate::java::{self, Body, Constant, Exit, Expression, Graph, Node, Operator, Path, Statement, Type};
use crate::layout::{Layout, Piece};

/// HotSpot's `Tier3MinInvocationThreshold`.
const CALLS: u32 = 100;
/// Loops with fewer accesses get through 60,000 rounds soon enough.
const FEWEST_ACCESSES: usize = 4;
const NAME: &str = "$prime";

pub fn is_wanted(layout: &Layout, piece: &Piece) -> bool {
    let Layout { function, flow, loops, .. } = layout;
    let in_loops = piece.blocks.iter().filter(|&&block| loops.depth[block] > 0);
    let nodes = in_loops.flat_map(|&block| &function.blocks[block].nodes);
    let closes_loop = |&block: &Block| {
        let is_near = |next: Block| layout.pieces.of_block[next] == layout.pieces.of_block[block];
        function.blocks[block].successors().any(|next| flow.is_back_edge(block, next) && is_near(next))
    };
    piece.blocks.iter().any(closes_loop)
        && nodes.filter(|&&node| matches!(function.op(node), Op::Load(..) | Op::Store(..))).count()
            >= FEWEST_ACCESSES
}

impl Method<'_> {
    pub(super) fn return_if_priming(&mut self, result: ir::Type) {
        self.graph.is_primed = true;
        let is_priming = cpu().compare(Condition::Eq, Node::Null.typed(CPU));
        let result = (result != ir::Type::Void).then(|| literal(result, 0));
        self.statements.push(Statement::Rarely(is_priming, Exit::Return(result).into()));
    }
}

/// A call that only counts.
pub fn call(class: &Type, method: &java::Method) -> Expression {
    let zero = |(_, ty): &(String, Type)| {
        if matches!(ty, Type::Primitive(_)) { Node::Number(0) } else { Node::Null }.typed(ty.clone())
    };
    class.call(&method.name, method.parameters.iter().map(zero).collect::<Vec<_>>(), method.result.clone())
}

/// Runs [`method`] when its class is first used.
pub fn constant(class: &Type) -> Constant {
    Constant {
        flags: 0,
        name: "$PRIMED".to_owned(),
        doc: String::new(),
        value: class.call(NAME, [], Type::INT),
    }
}

pub fn method(calls: Vec<Expression>) -> java::Method {
    let count = || Node::Local(0).typed(Type::INT);
    let step = count().assign(count().binary(Operator::Add, Expression::int(1)));
    let paths = [Exit::Goto(1).into(), Exit::Return(Some(count())).into()];
    let round = Path {
        statements: calls.into_iter().chain([step]).map(Statement::Evaluate).collect(),
        exit: Exit::Branch(count().compare(Condition::Lt, Expression::int(CALLS)), Box::new(paths)),
    };
    let locals = vec![("count".to_owned(), Type::INT)];
    let body = Graph { locals, blocks: vec![Exit::Goto(1).into(), round], ..Graph::default() };
    java::Method::new(access::STATIC, NAME, Vec::new(), Type::INT, Body::Graph(body.into()))
}
