//! Compiling C, C++, Fortran and assembly, cached by content.

use std::fmt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::str::FromStr;

use anyhow::{Context, Result, bail};

use crate::cache::{self, Key};
use crate::process::CpuLimit;
use crate::tools::{self, debian};
use crate::{PathText, Run, list, root};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Toolchain {
    /// Debian's cross GCC with glibc.
    Gcc,
    /// `zig cc` with musl.
    Zig,
    /// For this machine: `zig cc` with musl, or `gfortran`.
    Native,
    /// `zig cc` for WASI, to compare with WebAssembly runtimes.
    Wasm,
}

/// A way to compile, written as words joined by dashes: `zig-O2`, `gcc-Os-be-stripped`.
#[derive(Clone, Debug)]
pub struct Config {
    name: String,
    pub toolchain: Toolchain,
    pub big_endian: bool,
    soft_float: bool,
    stripped: bool,
    pub dynamic: bool,
    flags: Vec<String>,
}

impl FromStr for Config {
    type Err = anyhow::Error;

    fn from_str(name: &str) -> Result<Self> {
        let mut words = name.split('-');
        let toolchain = match words.next() {
            Some("gcc") => Toolchain::Gcc,
            Some("zig") => Toolchain::Zig,
            Some("native") => Toolchain::Native,
            Some("wasm") => Toolchain::Wasm,
            _ => bail!("configuration `{name}` must start with gcc, zig, native or wasm"),
        };
        let mut config = Self {
            name: name.to_owned(),
            toolchain,
            big_endian: false,
            soft_float: false,
            stripped: false,
            dynamic: false,
            flags: Vec::new(),
        };
        for word in words {
            let mut add = |flags: &str| config.flags.extend(flags.split(' ').map(str::to_owned));
            match (word, toolchain) {
                ("be", _) => config.big_endian = true,
                ("soft", Toolchain::Zig) => config.soft_float = true,
                ("O0" | "O1" | "O2" | "O3" | "Os" | "g", _) => add(&format!("-{word}")),
                ("stripped", _) => config.stripped = true,
                ("dynamic", Toolchain::Gcc | Toolchain::Zig) => config.dynamic = true,
                ("lto", _) => add("-flto"),
                ("pic", _) => add("-fPIC"),
                ("nopic", _) => add("-fno-pic"),
                ("fp", _) => add("-fno-omit-frame-pointer"),
                ("nofp", _) => add("-fomit-frame-pointer"),
                ("unroll", _) => add("-funroll-loops"),
                ("nounroll", _) => add("-fno-unroll-loops"),
                ("nosched", Toolchain::Gcc) => add("-fno-schedule-insns -fno-schedule-insns2"),
                ("nodelay", Toolchain::Gcc) => add("-fno-delayed-branch"),
                ("pie", Toolchain::Zig) => add("-fPIE -pie"),
                ("mips1", Toolchain::Gcc) => add("-march=mips1 -mfp32"),
                ("mips2", Toolchain::Gcc) => add("-march=mips2 -mbranch-likely"),
                ("mips32", _) => add("-march=mips32"),
                _ => bail!("configuration `{name}`: `{word}` is unknown, or not for this toolchain"),
            }
        }
        Ok(config)
    }
}

impl fmt::Display for Config {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.pad(&self.name)
    }
}

impl Config {
    pub fn wants_debug_info(&self) -> bool {
        self.flags.iter().any(|flag| flag == "-g")
    }

    /// The compiler for `language` (`gcc`, `g++` or `gfortran`), and text that changes with its version.
    fn compiler(&self, language: &str) -> Result<(Command, String)> {
        let cpu = if self.big_endian { "mips" } else { "mipsel" };
        let float = if self.soft_float { "" } else { "hf" };
        let gnu = |program: PathBuf| {
            let version = Key::default().with_file(&program)?.hex();
            Ok((Command::new(program), version))
        };
        let target = match self.toolchain {
            Toolchain::Gcc => {
                let packages =
                    [&format!("{language}-{cpu}-linux-gnu")[..], &format!("libc6-dev-{cpu}-cross")];
                return gnu(debian::program(&format!("{cpu}-linux-gnu-{language}"), &packages)?);
            }
            Toolchain::Native if language == "gfortran" => {
                return gnu(debian::program(language, &[language])?);
            }
            _ if language == "gfortran" => bail!("zig does not compile Fortran"),
            Toolchain::Zig => format!("{cpu}-linux-musleabi{float}"),
            Toolchain::Native => format!("{}-linux-musl", std::env::consts::ARCH),
            Toolchain::Wasm => "wasm32-wasi".to_owned(),
        };
        let mut zig = Command::new(tools::zig()?);
        zig.args([
            if language == "g++" { "c++" } else { "cc" },
            "-target",
            &target,
            "-fno-sanitize=undefined",
        ]);
        Ok((zig, tools::ZIG_VERSION.to_owned()))
    }
}

/// One run of a compiler. The result is reused until a source, a header beside a source, a flag or the
/// compiler changes; so other included files must come from a pinned download.
#[derive(Clone, Debug)]
pub struct Build {
    config: Config,
    sources: Vec<PathBuf>,
    flags: Vec<String>,
    limit: Option<CpuLimit>,
}

impl Build {
    /// `source` is absolute or relative to the repository. Its suffix picks the language.
    pub fn new(config: &str, source: impl AsRef<Path>) -> Result<Self> {
        Ok(Self {
            config: config.parse()?,
            sources: vec![root().join(source)],
            flags: Vec::new(),
            limit: None,
        })
    }

    /// Builds from text; `name` is a file name such as `main.c`.
    pub fn from_text(config: &str, name: &str, text: &str) -> Result<Self> {
        let entry = format!("text/{}", Key::default().with(name).with(text).hex());
        let folder = cache::entry(&entry, |folder| Ok(std::fs::write(folder.join(name), text)?))?;
        Self::new(config, folder.join(name))
    }

    /// Adds sources or object files.
    pub fn sources(mut self, sources: impl IntoIterator<Item = impl AsRef<Path>>) -> Self {
        self.sources.extend(sources.into_iter().map(|source| root().join(source)));
        self
    }

    pub fn flags(mut self, flags: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.flags.extend(flags.into_iter().map(Into::into));
        self
    }

    /// Gives up on a compiler that uses more processor time than this.
    pub fn within(self, cpu_seconds: u32) -> Self {
        Self { limit: Some(CpuLimit::seconds(cpu_seconds)), ..self }
    }

    /// An executable, named after the first source. It is static unless the configuration says `dynamic`.
    pub fn executable(&self) -> Result<PathBuf> {
        match self.config.toolchain {
            _ if !self.config.dynamic => self.link("elf", &["-static"]),
            Toolchain::Zig => self.link("elf", &["-dynamic"]),
            // Otherwise GCC would make a PIE of code that is not position-independent.
            _ if self.config.flags.iter().any(|flag| flag == "-fno-pic") => {
                self.link("elf", &["-no-pie", "-mplt"])
            }
            _ => self.link("elf", &[]),
        }
    }

    /// A shared library, whose file and `DT_SONAME` are named after the first source: `a.c` gives `a.so`.
    pub fn shared_library(&self) -> Result<PathBuf> {
        self.link("so", &["-shared", "-fPIC", &format!("-Wl,-soname,{}.so", self.sources[0].stem())])
    }

    fn link(&self, suffix: &str, mode: &[&str]) -> Result<PathBuf> {
        let strip: &[&str] = if self.config.stripped { &["-s"] } else { &[] };
        self.compile(suffix, &[mode, &["-lm"], strip].concat())
    }

    pub fn object(&self) -> Result<PathBuf> {
        self.compile("o", &["-c"])
    }

    fn compile(&self, suffix: &str, mode: &[&str]) -> Result<PathBuf> {
        let has = |suffixes: &[&str]| self.sources.iter().any(|source| suffixes.contains(&source.suffix()));
        let language = match () {
            () if has(&["f", "f90"]) => "gfortran",
            () if has(&["cc", "cpp"]) => "g++",
            () => "gcc",
        };
        let (mut compiler, version) = self.config.compiler(language)?;
        compiler.args(&self.config.flags);

        // Clones share results, so the repository's own path stays out of the key and of the output.
        let repository = root().display().to_string();
        let arguments =
            format!("{:?} {:?} {mode:?}", compiler.get_args(), self.flags).replace(&repository, ".");
        let mut key = Key::default().with(version).with(arguments);
        for source in &self.sources {
            key = key.with(source.name()).with_file(source)?;
            let siblings = list(source.parent().context("a source is a file")?)?;
            for header in siblings.iter().filter(|file| file.suffix() == "h") {
                key = key.with_file(header)?;
            }
        }

        let name = format!("{}.{suffix}", self.sources[0].stem());
        let folder = cache::entry(&format!("builds/{}", key.hex()), |folder| {
            compiler.args(&self.sources).args(&self.flags).args(mode);
            compiler.arg(format!("-ffile-prefix-map={repository}=.")).arg("-o").arg(folder.join(&name));
            if let Some(limit) = &self.limit {
                compiler = limit.around(&compiler);
            }
            // zig would otherwise keep a second copy of every object for ever.
            let scratch = tempfile::tempdir()?;
            compiler.env("ZIG_LOCAL_CACHE_DIR", scratch.path()).current_dir(&scratch).stdout_text().map(drop)
        })?;
        Ok(folder.join(name))
    }
}
