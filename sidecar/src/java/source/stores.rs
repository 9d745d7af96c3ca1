//! Keeps stack traces true for array stores, to which javac gives the line of the last load or call before.

use super::Places;
use crate::java::{Expression, Graph, Node, Statement};

/// Computes a stored value in a statement of its own, if part of it came from another place than the store.
pub fn separate(graph: &mut Graph, places: Places) {
    for block in &mut graph.blocks {
        for mut statement in std::mem::take(&mut block.statements) {
            if let Statement::Evaluate(Expression { node: Node::Assign(assignment), .. }) = &mut statement
                && let [Expression { node: Node::Element(_), at: Some(store), .. }, value] = &mut **assignment
                && is_from_elsewhere(value, &places(*store), places)
            {
                let local = (format!("stored{}", value.ty.descriptor()), value.ty.clone());
                let index = graph.locals.iter().position(|known| *known == local).unwrap_or_else(|| {
                    graph.locals.push(local);
                    graph.locals.len() - 1
                });
                let variable = Node::Local(index).typed(value.ty.clone());
                let value = std::mem::replace(value, variable.clone());
                block.statements.push(Statement::Evaluate(variable.assign(value)));
            }
            block.statements.push(statement);
        }
    }
}

fn is_from_elsewhere(expression: &Expression, place: &Option<String>, places: Places) -> bool {
    expression.at.is_some_and(|at| places(at) != *place)
        || expression.operands().any(|operand| is_from_elsewhere(operand, place, places))
}
