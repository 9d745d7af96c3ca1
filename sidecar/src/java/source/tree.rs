//! Java's statements.

use crate::ir::Block;
use crate::java::Expression;

pub enum Tree {
    Evaluate(Expression),
    /// Takes the first arm if all the conditions hold, else the second.
    If(Vec<Expression>, [Vec<Tree>; 2]),
    /// The keys of each arm. The last has none, and is the default.
    Switch(Expression, Vec<Vec<i32>>, Vec<Vec<Tree>>),
    /// The body and the handler.
    Try([Vec<Tree>; 2]),
    /// `while (true)`, labelled by its header if a `continue` names it.
    Loop(Option<Block>, Vec<Tree>),
    /// Labelled by the block that follows it.
    Labelled(Block, Vec<Tree>),
    Break(Option<Block>),
    Continue(Option<Block>),
    Return(Option<Expression>),
    Throw(Expression),
}

impl Tree {
    pub fn arms(&self) -> &[Vec<Tree>] {
        match self {
            Tree::If(_, arms) | Tree::Try(arms) => arms,
            Tree::Switch(.., arms) => arms,
            Tree::Loop(_, body) | Tree::Labelled(_, body) => std::slice::from_ref(body),
            Tree::Evaluate(_) | Tree::Break(_) | Tree::Continue(_) | Tree::Return(_) | Tree::Throw(_) => &[],
        }
    }

    /// Those that it evaluates itself, before any arm.
    pub fn expressions(&self) -> &[Expression] {
        match self {
            Tree::Evaluate(one) | Tree::Switch(one, ..) | Tree::Throw(one) => std::slice::from_ref(one),
            Tree::If(conditions, _) => conditions,
            Tree::Return(result) => result.as_slice(),
            Tree::Try(_) | Tree::Loop(..) | Tree::Labelled(..) | Tree::Break(_) | Tree::Continue(_) => &[],
        }
    }

    /// Whether it holds a `break` that leads out of it, with this label or with none.
    pub fn breaks(&self, label: Option<Block>) -> bool {
        match self {
            Tree::Break(found) => *found == label,
            Tree::Loop(..) | Tree::Switch(..) if label.is_none() => false,
            _ => self.arms_break(label),
        }
    }

    fn arms_break(&self, label: Option<Block>) -> bool {
        self.arms().iter().flatten().any(|tree| tree.breaks(label))
    }
}

/// Whether control can run off their end, by the rules of JLS 14.22.
pub fn completes(trees: &[Tree]) -> bool {
    trees.last().is_none_or(|last| match last {
        Tree::Evaluate(_) | Tree::Labelled(..) => true,
        Tree::If(_, arms) | Tree::Try(arms) => arms.iter().any(|arm| completes(arm)),
        Tree::Switch(.., arms) => arms.iter().any(|arm| completes(arm)) || last.arms_break(None),
        Tree::Loop(..) => last.arms_break(None),
        Tree::Break(_) | Tree::Continue(_) | Tree::Return(_) | Tree::Throw(_) => false,
    })
}

/// How deeply they nest.
pub fn height(trees: &[Tree]) -> usize {
    trees.iter().flat_map(Tree::arms).map(|arm| 1 + height(arm)).max().unwrap_or(0)
}
