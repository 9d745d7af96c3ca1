//! A class-file assembler for Java 17. It owns offsets, encodings, the constant pool, stack depth
//! and frames, and knows nothing of MIPS or of the IR.

mod class;
mod code;
mod disassemble;
mod frames;
mod opcode;
mod pool;

pub use class::{ClassBuilder, access};
pub use code::{Body, Code, Label, Local};
pub use opcode::{Condition, Op};
pub use pool::{Constant, Kind};

/// A limit of the format was passed. Callers answer it by splitting.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum LimitError {
    #[error("a method of {0} bytes is too large")]
    MethodTooLarge(usize),
    #[error("its statements nest too deeply for javac")]
    NestedTooDeeply,
    #[error("a class needs more than 65,535 constants, fields or methods")]
    ClassTooLarge,
    #[error("a name or string of {0} bytes is longer than the 65,535 that a class file can hold")]
    TextTooLong(usize),
}

/// Big-endian output, as the whole format is.
trait Put {
    fn put16(&mut self, value: u16);
    fn put32(&mut self, value: u32);
    /// An attribute: its name's pool slot, its length and its content.
    fn put_attribute(&mut self, name: pool::Slot, content: &[u8]);
}

impl Put for Vec<u8> {
    fn put16(&mut self, value: u16) {
        self.extend(value.to_be_bytes());
    }

    fn put32(&mut self, value: u32) {
        self.extend(value.to_be_bytes());
    }

    fn put_attribute(&mut self, name: pool::Slot, content: &[u8]) {
        self.put16(name.0);
        self.put32(content.len() as u32);
        self.extend(content);
    }
}

#[cfg(test)]
mod tests;
