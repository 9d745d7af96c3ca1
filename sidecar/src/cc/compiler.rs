//! Finds zig or a cross GCC, and knows how each is told the target.

use super::{Error, Language};
use std::env;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;

/// zig alone turns on a sanitizer at -O0 and turns off `assert` at -O2.
const ZIG_AS_OTHER_COMPILERS: &[&str] = &["-fno-sanitize=undefined", "-UNDEBUG"];

/// A variant of 32-bit MIPS Linux.
#[derive(Clone, Copy)]
pub struct Target {
    pub big_endian: bool,
    pub soft_float: bool,
}

impl Target {
    fn triple(self, libc: &str) -> String {
        format!("{}-linux-{libc}", if self.big_endian { "mips" } else { "mipsel" })
    }
}

/// A command line that starts a compiler driver.
pub struct Compiler {
    /// Never empty.
    words: Vec<OsString>,
    target: Target,
}

impl Compiler {
    /// Takes `NESTEDVM_CC`, which is a path or a command with arguments, or else searches `PATH`.
    pub fn find(target: Target) -> Result<Compiler, Error> {
        let chosen = env::var_os("NESTEDVM_CC").unwrap_or_default();
        let mut words: Vec<OsString> = match chosen.to_str() {
            Some(text) if !Path::new(text).is_file() => text.split_whitespace().map(Into::into).collect(),
            _ => vec![chosen],
        };
        if words.is_empty() {
            let gcc = |libc| target.triple(libc) + "-gcc";
            // pip installs zig as python-zig.
            let names = ["zig".to_owned(), "python-zig".to_owned(), gcc("gnu"), gcc("musl")];
            let missing = || Error::NoCompiler { searched: names.join(", "), triple: target.triple("gnu") };
            words.push(names.iter().find_map(|name| on_path(name)).ok_or_else(missing)?.into());
        }
        if words.len() > 1 {
            words.pop_if(|word| word == "cc" || word == "c++");
        }
        Ok(Compiler { words, target })
    }

    pub fn is_zig(&self) -> bool {
        self.words.iter().any(|word| {
            let name = Path::new(word).file_stem().unwrap_or_default();
            ["zig", "python-zig", "ziglang"].iter().any(|zig| name == *zig)
        })
    }

    /// The driver for `language`, aimed at the target.
    pub fn command(&self, language: Language) -> Command {
        let driver =
            |word: &OsString| if language == Language::Cxx { gxx_beside(word) } else { word.clone() };
        let mut command = Command::new(driver(&self.words[0]));
        command.args(self.words[1..].iter().map(driver));
        if self.is_zig() {
            let triple = self.target.triple(if self.target.soft_float { "musleabi" } else { "musleabihf" });
            command.args([if language == Language::Cxx { "c++" } else { "cc" }, "-target", &triple]);
            command.args(ZIG_AS_OTHER_COMPILERS);
        } else if self.target.big_endian {
            command.arg("-EB");
        }
        command
    }
}

/// Turns the path of a `gcc` into that of its `g++`, and leaves any other word alone.
fn gxx_beside(word: &OsString) -> OsString {
    let path = Path::new(word);
    match path.file_name().and_then(|name| name.to_str()?.rsplit_once("-gcc")) {
        Some((target, version)) if !word.as_encoded_bytes().starts_with(b"-") => {
            path.with_file_name(format!("{target}-g++{version}")).into()
        }
        _ => word.clone(),
    }
}

fn on_path(name: &str) -> Option<PathBuf> {
    let file = format!("{name}{}", env::consts::EXE_SUFFIX);
    env::split_paths(&env::var_os("PATH")?).map(|folder| folder.join(&file)).find(|path| path.is_file())
}
