//! A method body whose control flow is any graph.

use super::{Expression, Type};
use crate::load::Address;

#[derive(Clone, Debug, Default)]
pub struct Graph {
    /// Each holds zero until it is assigned, and takes a slot even if it is never used.
    pub locals: Vec<(String, Type)>,
    /// Control starts at the first, and never comes back to it. A jump that is not forward closes a loop.
    pub blocks: Vec<Path>,
    /// Handles what the blocks after the first throw, and ends in a `Goto`. So must the first block.
    pub recovery: Option<Path>,
    /// A block that control passes through rarely, from and to the middle of loops.
    pub hub: Option<usize>,
    /// Code that never runs fills it up to this many bytes.
    pub least_size: usize,
    /// It returns at once if its first parameter is null.
    pub is_primed: bool,
    /// The guest function that it stands for.
    pub at: Option<Address>,
}

/// Code with one way in.
#[derive(Clone, Debug)]
pub struct Path {
    pub statements: Vec<Statement>,
    pub exit: Exit,
}

#[derive(Clone, Debug)]
pub enum Statement {
    /// A call or an assignment.
    Evaluate(Expression),
    /// An `if` that is seldom taken.
    Rarely(Expression, Path),
    /// Evaluates calls and assignments, and takes the path if one throws.
    Try(Vec<Expression>, Path),
}

#[derive(Clone, Debug)]
pub enum Exit {
    /// To the block of this index.
    Goto(usize),
    /// To what follows the `Rarely` that this path belongs to.
    Resume,
    /// Takes the first path if the condition holds, else the second.
    Branch(Expression, Box<[Path; 2]>),
    /// The keys are sorted, each with an index into the paths. Path zero is the default.
    Switch(Expression, Vec<(i32, u32)>, Vec<Path>),
    Return(Option<Expression>),
    Throw(Expression),
}

impl From<Exit> for Path {
    fn from(exit: Exit) -> Path {
        Path { statements: Vec::new(), exit }
    }
}

impl From<Exit> for Graph {
    fn from(exit: Exit) -> Graph {
        Graph { blocks: vec![exit.into()], ..Graph::default() }
    }
}

impl Path {
    /// Where it leads, if it does nothing else.
    pub fn plain_target(&self) -> Option<usize> {
        match self.exit {
            Exit::Goto(target) if self.statements.is_empty() => Some(target),
            _ => None,
        }
    }

    /// Shows `visit` this path and each within it that ends in a `Goto`, with its target.
    pub fn visit_jumps(&mut self, visit: &mut impl FnMut(&mut Vec<Statement>, &mut usize)) {
        for statement in &mut self.statements {
            match statement {
                Statement::Evaluate(_) => {}
                Statement::Rarely(_, path) | Statement::Try(_, path) => path.visit_jumps(visit),
            }
        }
        match &mut self.exit {
            Exit::Goto(target) => visit(&mut self.statements, target),
            Exit::Branch(_, paths) => paths.iter_mut().for_each(|path| path.visit_jumps(visit)),
            Exit::Switch(.., paths) => paths.iter_mut().for_each(|path| path.visit_jumps(visit)),
            Exit::Resume | Exit::Return(_) | Exit::Throw(_) => {}
        }
    }
}

impl Path {
    /// Evaluates an expression, and returns it unless the method is void.
    pub fn returning(value: Expression, result: &Type) -> Path {
        if *result == Type::VOID {
            Path { statements: vec![Statement::Evaluate(value)], exit: Exit::Return(None) }
        } else {
            Exit::Return(Some(value)).into()
        }
    }
}
