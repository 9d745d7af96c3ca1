//! Finds the locals that need an initialiser, by javac's rules of definite assignment (JLS 16).

use super::structure::Structure;
use super::tree::Tree;
use crate::ir::Block;
use crate::java::{Expression, Node};

/// By local: whether it may be unassigned here. None is where control cannot reach.
type Unassigned = Vec<bool>;

struct Walk {
    needed: Vec<bool>,
    /// For each statement that a `break` can leave, innermost last: its label, and the state at its breaks.
    targets: Vec<(Option<Block>, Unassigned)>,
}

/// By local.
pub fn need_initialisers(structure: &Structure) -> Vec<bool> {
    let count = structure.locals.len();
    let mut walk = Walk { needed: vec![false; count], targets: Vec::new() };
    walk.trees(&structure.trees, &mut vec![true; count]);
    walk.needed
}

fn merge(into: &mut Unassigned, other: &Unassigned) {
    into.iter_mut().zip(other).for_each(|(into, other)| *into |= other);
}

impl Walk {
    fn trees(&mut self, trees: &[Tree], state: &mut Unassigned) {
        for tree in trees {
            tree.expressions().iter().for_each(|expression| self.expression(expression, state));
            match tree {
                Tree::Evaluate(_) => {}
                Tree::If(..) | Tree::Try(_) => self.arms(tree, state),
                Tree::Switch(..) | Tree::Loop(..) => self.breakable(None, tree, state),
                Tree::Labelled(label, _) => self.breakable(Some(*label), tree, state),
                Tree::Break(label) => {
                    let target = self.targets.iter_mut().rfind(|target| target.0 == *label);
                    merge(&mut target.expect("a break is inside its target").1, state);
                    state.fill(false);
                }
                Tree::Continue(_) | Tree::Return(_) | Tree::Throw(_) => state.fill(false),
            }
        }
    }

    fn arms(&mut self, tree: &Tree, state: &mut Unassigned) {
        let before = std::mem::replace(state, vec![false; self.needed.len()]);
        for arm in tree.arms() {
            let mut after = before.clone();
            self.trees(arm, &mut after);
            if !matches!(tree, Tree::Loop(..)) {
                merge(state, &after);
            }
        }
    }

    fn breakable(&mut self, label: Option<Block>, tree: &Tree, state: &mut Unassigned) {
        self.targets.push((label, vec![false; state.len()]));
        self.arms(tree, state);
        self.targets.pop().iter().for_each(|target| merge(state, &target.1));
    }

    /// An assignment within an expression is to a temporary, which only the rest of that expression reads.
    fn expression(&mut self, expression: &Expression, state: &mut Unassigned) {
        if let Node::Assign(assignment) = &expression.node
            && let Node::Local(local) = assignment[0].node
        {
            self.expression(&assignment[1], state);
            state[local] = false;
        } else if let Node::Local(local) = expression.node {
            self.needed[local] |= state[local];
        } else {
            expression.operands().for_each(|operand| self.expression(operand, state));
        }
    }
}
