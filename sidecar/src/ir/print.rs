//! A function as text.

use super::{Flow, Function, Op, Value};
use std::fmt::{Display, Formatter, Result};

impl Function {
    fn list<'a>(&self, values: impl IntoIterator<Item = &'a Value>) -> String {
        let describe = |&value: &Value| match (self.op(value), self.constant(value)) {
            (_, Some(bits)) => format!("{bits:#x}"),
            (Op::Undefined, _) => "undefined".into(),
            _ => format!("{value:?}"),
        };
        values.into_iter().map(describe).collect::<Vec<_>>().join(", ")
    }
}

impl Display for Function {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        writeln!(f, "{} at {}", self.name, self.address)?;
        for id in Flow::new(self).order {
            let block = &self.blocks[id];
            writeln!(f, "{id:?}({}):", self.list(&block.parameters))?;
            for &value in &block.nodes {
                let (node, arguments) = (&self.nodes[value], self.list(self.arguments(value)));
                writeln!(f, "  {}  {value:?}: {:?} = {:?} {arguments}", node.at, node.ty, node.op)?;
            }
            write!(f, "  {:?} {}", block.exit, self.list(&block.operand))?;
            for edge in &block.edges {
                write!(f, " -> {:?}({})", edge.target, self.list(&edge.arguments))?;
            }
            writeln!(f)?;
        }
        Ok(())
    }
}
