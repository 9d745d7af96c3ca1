//! How the runtime gets into a program.

use super::FunctionId;
use crate::load::Address;

/// What the runtime needs to know of the front end's work.
pub struct Entry {
    /// Takes an address, and runs the function there on the register file; returns whether there is one.
    pub enter: FunctionId,
    /// Return addresses of `setjmp` calls that compiled frames catch jumps to.
    pub landing_sites: Vec<Address>,
    /// Return addresses inside wrappers of `setjmp`, from which the interpreter must reach a landing site.
    pub resume_through: Vec<Address>,
    /// Whether a copy of memory and registers at a `fork` is a whole continuation.
    pub faithful: bool,
}
