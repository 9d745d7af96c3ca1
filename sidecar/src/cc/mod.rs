//! `nestedvm cc` and `nestedvm c++`: drives a cross compiler with the flags that translate best.

mod arguments;
mod compiler;

use crate::load::Elf;
use arguments::Arguments;
use compiler::{Compiler, Target};
use goblin::elf::sym::{STB_LOCAL, STT_FUNC, STT_OBJECT};
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};
use std::{fs, io};

/// Optimised code with direct calls. These come first, so that the user's own override them.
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

/// With one of these, `-fno-pic` would be an error to zig.
const POSITION_INDEPENDENT: &[&str] = &["-fPIC", "-fpic", "-fPIE", "-fpie", "-pie", "-static-pie", "-shared"];

/// Sources that are linked in: into every library, and into whatever zig links at a fixed address.
const LIBRARY_MAIN: [&str; 2] = ["library_main.c", include_str!("library_main.c")];
const MUSL_ENTRIES: [&str; 2] = ["musl_entries.s", include_str!("musl_entries.s")];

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
pub fn run(language: Language, arguments: Vec<OsString>) -> Result<ExitCode, Error> {
    let mut arguments = Arguments(arguments);
    let library = arguments.take(|argument| argument == "--library");
    let big_endian = arguments.take(|argument| argument == "-EB");
    // Link-time optimisation would remove the exports, since nothing calls them.
    arguments.take(|argument| argument == "-EL" || (library && argument.starts_with("-flto")));
    let compiler = Compiler::find(Target { big_endian, soft_float: arguments.has(&["-msoft-float"]) })?;
    let job = Job { compiler, language, library, arguments };
    if job.arguments.link_an_executable() {
        job.link()
    } else {
        finish(job.command(language).args(&job.arguments.0))
    }
}

struct Job {
    compiler: Compiler,
    language: Language,
    library: bool,
    arguments: Arguments,
}

impl Job {
    /// The compiler with the default flags.
    fn command(&self, language: Language) -> Command {
        let mut command = self.compiler.command(language);
        let relocatable = self.arguments.has(POSITION_INDEPENDENT);
        command.args(TUNING.iter().filter(|flag| !(relocatable && **flag == "-fno-pic")));
        command.args(relocatable.then_some("-fPIC")).args(["-D__nestedvm__=1", IMPORT_MACRO]);
        command.args(if self.library { DEBUG_INFORMATION } else { &[] });
        command
    }

    fn link(&self) -> Result<ExitCode, Error> {
        let folder = tempfile::tempdir()?;
        let wrap =
            self.compiler.is_zig() && !self.arguments.has(POSITION_INDEPENDENT) && self.arguments.use_libc();
        let mut inputs = Vec::new();
        for [name, text] in
            [self.library.then_some(LIBRARY_MAIN), wrap.then_some(MUSL_ENTRIES)].into_iter().flatten()
        {
            // Compiled apart, so that no debug information names the temporary folder.
            let (source, object) = (folder.path().join(name), folder.path().join(name).with_extension("o"));
            fs::write(&source, text)?;
            let mut compile = self.command(Language::C);
            compile
                .args(self.arguments.machine())
                .args(["-w", "-g0", "-c"])
                .arg(source)
                .arg("-o")
                .arg(&object);
            let status = finish(&mut compile)?;
            if status != ExitCode::SUCCESS {
                return Ok(status);
            }
            inputs.push(object.into_os_string());
        }
        inputs.extend(wrap.then(|| "-Wl,-wrap,sigsetjmp,-wrap,pipe".into()));
        inputs.extend((!self.arguments.has(&["-static-pie"])).then(|| "-static".into()));
        inputs.extend(if self.library {
            self.arguments.with_whole_archives()
        } else {
            self.arguments.0.clone()
        });
        let keep = if self.library { Some(self.keep_exports(&inputs, folder.path())) } else { None };
        finish(self.command(self.language).args(inputs).args(keep))
    }

    /// The argument that keeps a library's exports. Keeping everything would, with zig, add 200 kB of
    /// its compiler support, so a trial link finds the exports to be named.
    fn keep_exports(&self, inputs: &[OsString], folder: &Path) -> OsString {
        let everything = "-Wl,--no-gc-sections";
        let by_name = || {
            let (trial, list) = (folder.join("trial.elf"), folder.join("exports"));
            self.command(self.language).args(inputs).arg(everything).arg("-o").arg(&trial).output().ok()?;
            let bytes = fs::read(trial).ok()?;
            let mut text = String::new();
            for symbol in Elf::parse(&bytes).ok()?.symbols().ok()? {
                if symbol.entry.st_bind() != STB_LOCAL
                    && matches!(symbol.entry.st_type(), STT_FUNC | STT_OBJECT)
                {
                    text += &format!("\"-Wl,-u,{}\"\n", symbol.name);
                }
            }
            fs::write(&list, text).ok()?;
            Some(["@".as_ref(), list.as_os_str()].into_iter().collect())
        };
        let repeatable = self.compiler.is_zig() && !self.arguments.has(&["-"]);
        repeatable.then(by_name).flatten().unwrap_or_else(|| everything.into())
    }
}

fn finish(command: &mut Command) -> Result<ExitCode, Error> {
    match command.status() {
        Ok(status) if status.success() => Ok(ExitCode::SUCCESS),
        Ok(status) => Ok(status.code().and_then(|code| u8::try_from(code).ok()).unwrap_or(1).into()),
        Err(cause) => Err(Error::CannotRun { program: command.get_program().into(), cause }),
    }
}
