//! Bounds the size of the bytecode that javac makes of a method. javac does not optimise, so each construct
//! has a known longest form.

use super::structure::Structure;
use super::tree::{Tree, completes};
use crate::java::{Dispatch, Expression, Node, Type};

/// A jump, or an instruction that names a constant.
const WITH_OPERAND: usize = 3;
/// A load or store of a local in any slot.
const WIDE: usize = 4;

/// By parameter and then by local: the size of a load or a store.
struct Sizes {
    variables: Vec<usize>,
    parameters: usize,
}

/// Of a static method, whose locals are declared first and in order.
pub fn of_method(parameters: &[(String, Type)], structure: &Structure, initialised: &[bool]) -> usize {
    let mut slot = 0;
    let next = |(_, ty): &(String, Type)| {
        let size = [(4, 1), (256, 2)].iter().find(|form| slot < form.0).map_or(WIDE, |form| form.1);
        slot += if [Type::LONG, Type::DOUBLE].contains(ty) { 2 } else { 1 };
        size
    };
    let variables = parameters.iter().chain(&structure.locals).map(next).collect();
    let sizes = Sizes { variables, parameters: parameters.len() };
    let locals = sizes.variables[sizes.parameters..].iter().zip(initialised);
    locals.filter(|local| *local.1).map(|local| 1 + local.0).sum::<usize>() + sizes.trees(&structure.trees)
}

/// With its padding. javac weighs a table's room against a search's time.
fn of_switch(keys: &[Vec<i32>]) -> usize {
    let keys = keys.iter().flatten();
    let count = keys.clone().count();
    let range = keys.clone().max().zip(keys.min()).map_or(0, |(high, low)| high.abs_diff(*low) as usize + 1);
    4 + if count > 0 && range + 10 <= 5 * count { 12 + 4 * range } else { 8 + 8 * count }
}

/// The jump at the end of an arm.
fn leaving(arm: &[Tree]) -> usize {
    if completes(arm) { WITH_OPERAND } else { 0 }
}

impl Sizes {
    fn trees(&self, trees: &[Tree]) -> usize {
        trees.iter().map(|tree| self.tree(tree)).sum()
    }

    fn tree(&self, tree: &Tree) -> usize {
        let own = match tree {
            Tree::Evaluate(expression) => self.evaluation(expression),
            Tree::If(conditions, [yes, no]) => {
                let tests: usize = conditions.iter().map(|condition| self.test(condition)).sum();
                tests + if no.is_empty() { 0 } else { leaving(yes) }
            }
            Tree::Switch(key, keys, arms) => {
                self.value(key) + of_switch(keys) + arms.iter().map(|arm| leaving(arm)).sum::<usize>()
            }
            Tree::Try([body, handler]) => leaving(body) + WIDE + leaving(handler),
            Tree::Loop(_, body) => leaving(body),
            Tree::Labelled(..) => 0,
            Tree::Break(_) | Tree::Continue(_) => WITH_OPERAND,
            Tree::Return(result) => result.as_ref().map_or(0, |result| self.value(result)) + 1,
            Tree::Throw(exception) => self.value(exception) + 1,
        };
        own + tree.arms().iter().map(|arm| self.trees(arm)).sum::<usize>()
    }

    fn evaluation(&self, expression: &Expression) -> usize {
        match (expression.as_increment(), &expression.node) {
            (Some((variable, step)), _) if self.value(variable) < WIDE && i8::try_from(step).is_ok() => 3,
            (Some(_), _) => 6,
            // A store is as long as a load.
            (None, Node::Assign(_)) => self.operands(expression),
            (None, _) => self.value(expression) + usize::from(expression.ty != Type::VOID),
        }
    }

    /// With its jump.
    fn test(&self, condition: &Expression) -> usize {
        match &condition.node {
            Node::Not(inner) => self.test(inner),
            Node::Compare(_, operands) => {
                let right = match operands[1].ty == Type::INT {
                    true if operands[1].is_zero() => 0,
                    is_int => self.value(&operands[1]) + usize::from(!is_int),
                };
                self.value(&operands[0]) + right + WITH_OPERAND
            }
            _ => self.value(condition) + WITH_OPERAND,
        }
    }

    fn operands(&self, expression: &Expression) -> usize {
        expression.operands().map(|operand| self.value(operand)).sum()
    }

    fn value(&self, expression: &Expression) -> usize {
        let after = |own: usize| self.operands(expression) + own;
        match &expression.node {
            Node::Parameter(index) => self.variables[*index],
            Node::Local(index) => self.variables[self.parameters + index],
            Node::This | Node::Null | Node::Number(0) => 1,
            Node::Caught | Node::Resource => WIDE,
            Node::Number(-1..=5) if expression.ty == Type::INT => 1,
            Node::Number(-0x80..0x80) if expression.ty == Type::INT => 2,
            Node::Number(_) | Node::Address(_) | Node::Text(_) | Node::ClassLiteral(_) => WITH_OPERAND,
            Node::Constant { .. } | Node::Field(..) => after(WITH_OPERAND),
            Node::Element(_) | Node::Assign(_) => after(1),
            // javac may fold it into one constant.
            Node::Negate(_) | Node::Binary(..) => after(1).max(WITH_OPERAND),
            Node::Cast(_) if matches!(expression.ty, Type::Primitive(_)) => after(1).max(WITH_OPERAND),
            Node::Implied(_) if expression.ty == Type::INT => after(0),
            Node::Cast(_) | Node::Implied(_) => after(2 * WITH_OPERAND),
            Node::Compare(..) | Node::Not(_) => self.test(expression) + 1 + WITH_OPERAND + 1,
            Node::Choice(operands) => {
                self.test(&operands[0]) + self.value(&operands[1]) + WITH_OPERAND + self.value(&operands[2])
            }
            Node::New(_) => after(2 * WITH_OPERAND + 1),
            Node::Call { dispatch: Dispatch::Static(_) | Dispatch::Virtual(_), .. } => after(WITH_OPERAND),
            Node::Call { dispatch: Dispatch::Interface(_) | Dispatch::Constructor(_), .. } => after(5),
        }
    }
}
