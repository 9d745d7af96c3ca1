//! `nestedvm cc` and `nestedvm c++`: drives a cross compiler with the flags that translate best.

mod compiler;

use compiler::{Compiler, Target};
use std::ffi::{OsStr, OsString};
use std::io;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};

/// The flags measured to translate best. They come first, so that the user's own override them.
const TUNING: &[&str] = &["-O2", "-fno-pic"];

/// What `--library` adds when compiling. The second flag keeps enums that no signature mentions.
const DEBUG_INFORMATION: &[&str] = &["-g", "-fno-eliminate-unused-debug-types"];

/// Gives an import a body, so that it links and has debug information, in a section that marks it.
/// The body is weak so that a header may hold it, and so that callers assume nothing about it.
const IMPORT_MACRO: &str = concat!(
    r#"-DNESTEDVM_IMPORT(...)=_Pragma("GCC diagnostic push") "#,
    r#"_Pragma("GCC diagnostic ignored \"-Wunused-parameter\"") __VA_ARGS__; "#,
    r#"__attribute__((weak, used, noinline, section("nestedvm_imports"))) "#,
    r#"__VA_ARGS__ { __builtin_trap(); } _Pragma("GCC diagnostic pop") struct nestedvm_import"#,
);

/// Linked into every library.
const LIBRARY_MAIN: &str = include_str!("library_main.c");

/// With one of these the compiler stops before linking.
const STOP_EARLY: &[&str] = &["-c", "-S", "-E", "-M", "-MM", "-r", "-fsyntax-only", "-###"];

/// Options whose value is the next argument, which is therefore no input file.
const TAKE_A_VALUE: &[&str] = &[
    "-o", "-x", "-I", "-L", "-D", "-U", "-u", "-z", "-T", "-MF", "-MT", "-MQ", "-include", "-isystem",
    "-iquote", "-Xlinker",
];

/// Which driver to run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Language {
    C,
    Cxx,
}

/// Why the compiler could not be run. A failed compilation is an exit code instead.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(
        "found no MIPS compiler on PATH (looked for {searched})\n  \
         install zig (`pip install ziglang==0.15.2`, or see ziglang.org) or a cross GCC \
         (`apt install g++-{triple}`), or name a compiler in NESTEDVM_CC"
    )]
    NoCompiler { searched: String, triple: String },
    #[error("cannot run {}: {cause}\n  NESTEDVM_CC or PATH must lead to zig or a MIPS cross GCC", program.display())]
    CannotRun { program: PathBuf, cause: io::Error },
    #[error("cannot write a temporary file: {0}")]
    Temporary(#[from] io::Error),
}

/// Runs the compiler on `arguments`, and returns its exit code.
pub fn run(language: Language, mut arguments: Vec<OsString>) -> Result<ExitCode, Error> {
    let library = take(&mut arguments, "--library");
    let big_endian = take(&mut arguments, "-EB");
    take(&mut arguments, "-EL");
    let has = |flag: &str| arguments.iter().any(|argument| argument == flag);
    let compiler = Compiler::find(Target { big_endian, soft_float: has("-msoft-float") })?;
    let links = inputs(&arguments).next().is_some() && !STOP_EARLY.iter().any(|flag| has(flag));
    let executable = links && !has("-shared");

    let mut command = compiler.command(language);
    command.args(TUNING).args(["-D__nestedvm__=1", IMPORT_MACRO]);
    if library {
        command.args(DEBUG_INFORMATION);
    }
    if has("-shared") {
        command.arg("-fPIC");
    }
    if executable && !has("-static-pie") {
        command.arg("-static");
    }
    if !(library && executable) {
        return finish(command.args(&arguments));
    }

    let folder = tempfile::tempdir()?;
    let [source, object] = ["library_main.c", "library_main.o"].map(|name| folder.path().join(name));
    std::fs::write(&source, LIBRARY_MAIN)?;
    let mut compile = compiler.command(Language::C);
    compile.args(TUNING).args(arguments.iter().filter(|argument| selects_machine(argument)));
    let status = finish(compile.args(["-g0", "-c"]).arg(&source).arg("-o").arg(&object))?;
    if status != ExitCode::SUCCESS {
        return Ok(status);
    }
    finish(command.arg(&object).args(whole_archives(&arguments)).arg("-Wl,--no-gc-sections"))
}

/// Removes `flag`, and says whether it was there.
fn take(arguments: &mut Vec<OsString>, flag: &str) -> bool {
    arguments.extract_if(.., |argument| argument == flag).count() > 0
}

fn selects_machine(argument: &OsStr) -> bool {
    argument.to_str().is_some_and(|text| text != "-mllvm" && (text.starts_with("-m") || text == "-fPIE"))
}

/// The positions of the input files.
fn inputs(arguments: &[OsString]) -> impl Iterator<Item = usize> {
    (0..arguments.len()).filter(|&index| {
        let is_value = index > 0 && TAKE_A_VALUE.iter().any(|option| arguments[index - 1] == *option);
        !is_value && (arguments[index] == "-" || !arguments[index].as_encoded_bytes().starts_with(b"-"))
    })
}

/// Nothing in the link refers to a library's exports, so an archive named by path is taken whole.
fn whole_archives(arguments: &[OsString]) -> Vec<&OsStr> {
    let mut result: Vec<&OsStr> = arguments.iter().map(OsString::as_os_str).collect();
    let is_archive = |index: &usize| Path::new(&arguments[*index]).extension().is_some_and(|end| end == "a");
    let archives: Vec<usize> = inputs(arguments).filter(is_archive).collect();
    for &index in archives.iter().rev() {
        result.insert(index + 1, "-Wl,--no-whole-archive".as_ref());
        result.insert(index, "-Wl,--whole-archive".as_ref());
    }
    result
}

fn finish(command: &mut Command) -> Result<ExitCode, Error> {
    match command.status() {
        Ok(status) if status.success() => Ok(ExitCode::SUCCESS),
        Ok(status) => Ok(status.code().and_then(|code| u8::try_from(code).ok()).unwrap_or(1).into()),
        Err(cause) => Err(Error::CannotRun { program: command.get_program().into(), cause }),
    }
}
