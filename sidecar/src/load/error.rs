//! Why a file is refused.

const BUILD: &str = "`zig cc -target mipsel-linux-musleabihf -O2 main.c -o main.elf` or \
                     `mipsel-linux-gnu-gcc -static -O2 main.c -o main.elf`";

/// What the file is, and on a second line how to get one that can be translated.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("{0}\n  build a static MIPS executable with {BUILD}")]
    Unreadable(String),
    #[error("this is {0}, not a 32-bit MIPS Linux executable\n  build one with {BUILD}")]
    Foreign(String),
    #[error("this is {what}, which NestedVM cannot run\n  {remedy}, as in {BUILD}")]
    Unsupported { what: &'static str, remedy: &'static str },
    #[error(
        "this ELF file is truncated: it ends at byte {length}, before the end of {part}\n  \
         copy it again, or rebuild it with {BUILD}"
    )]
    Truncated { part: &'static str, length: usize },
    #[error("this ELF file is damaged: {0}\n  copy it again, or rebuild it with {BUILD}")]
    Damaged(String),
    #[error("{what} is over the limit of {} MiB\n  {remedy}", limit >> 20)]
    TooLarge { what: &'static str, limit: u64, remedy: &'static str },
}

impl Error {
    pub(super) fn damaged(cause: impl ToString) -> Error {
        Error::Damaged(cause.to_string())
    }
}
