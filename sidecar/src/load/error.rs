//! Why a file is refused.

use std::path::{Path, PathBuf};

/// A longer list of symbols ends with their number.
const MOST_LISTED: usize = 20;
const BUILD: &str = "`zig cc -target mipsel-linux-musleabihf -O2 main.c -o main.elf` or \
                     `mipsel-linux-gnu-gcc -static -O2 main.c -o main.elf`";

/// What the file is, and on a second line how to get one that can be translated.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("{0}\n  build a MIPS executable with {BUILD}")]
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
    #[error("cannot find the library {}, which {needer} needs\n  looked in:{}\n  {}", name.escape_debug(), list(places), library_remedy(name))]
    NoLibrary { name: String, needer: String, places: Vec<String> },
    #[error("nothing defines {}\n  looked in:{}\n  {remedy}", some_of(symbols), list(places))]
    Undefined { symbols: Vec<String>, places: Vec<String>, remedy: &'static str },
    #[error(
        "{} lacks version {}, which {needer} needs\n  give --sysroot or --library-path a newer one",
        library.display(), version.escape_debug()
    )]
    NoVersion { version: String, needer: String, library: PathBuf },
    #[error("the sysroot {} is not a folder\n  name the folder that holds the libraries' lib or usr/lib", .0.display())]
    NoSysroot(PathBuf),
    #[error(
        "this library is no dynamic linker, and may be a stub for linking\n  {}",
        library_remedy("libc.so")
    )]
    NoLinker,
    #[error("a static executable cannot open libraries\n  leave out --dlopen, or link without -static")]
    StaticDlopen,
    #[error("this debug file belongs to another build\n  name the one that was split from the input")]
    OtherBuild,
    #[error("{}: {cause}", path.display())]
    Within { path: PathBuf, cause: Box<Error> },
}

fn list(places: &[String]) -> String {
    places.iter().map(|place| format!("\n    {place}")).collect()
}

fn some_of(symbols: &[String]) -> String {
    let shown = symbols[..symbols.len().min(MOST_LISTED)].join(",\n  nor ");
    if symbols.len() > MOST_LISTED {
        format!("{shown},\n  nor {} more", symbols.len() - MOST_LISTED)
    } else {
        shown
    }
}

fn library_remedy(name: &str) -> &'static str {
    if name == "libc.so" {
        "zig links with musl and has no copy to run: unpack Debian's MIPS package `musl`, and name its root with --sysroot"
    } else {
        "name its folder with --library-path, or the root of its package with --sysroot"
    }
}

impl Error {
    /// Marks an error as one about another file than the input.
    pub(super) fn within(path: &Path) -> impl Fn(Error) -> Error {
        |cause| Error::Within { path: path.to_owned(), cause: Box::new(cause) }
    }

    pub(super) fn damaged(cause: impl ToString) -> Error {
        Error::Damaged(cause.to_string())
    }
}
