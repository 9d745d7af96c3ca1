//! The typed intermediate representation that stands between the front end and the emitters.
//!
//! A function is in one of two forms. In *register form*, which a front end builds, values stay
//! inside their block and travel between blocks and calls in [`Variable`]s. In *SSA form* there are
//! no variables: blocks have parameters, and calls have arguments.

mod builder;
mod entry;
mod evaluate;
mod flow;
mod function;
mod index;
mod op;
mod print;
mod routine;
mod sandbox;
mod variable;
mod verify;

pub use builder::Builder;
pub use entry::Entry;
pub use evaluate::{evaluate, truncate};
pub use flow::{Flow, Loops};
pub use function::{BlockData, Catch, Edge, Exit, Function, Node};
pub use index::{Block, FunctionId, Table, Value};
pub use op::{Access, Binary, Comparison, Effect, Fault, Op, Type, Unary};
pub use routine::{Definition, Linkage, Routine};
pub use sandbox::Sandbox;
pub use variable::{Home, Machine, Signature, Variable, Variables};
pub use verify::verify;
