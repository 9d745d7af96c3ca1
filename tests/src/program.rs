//! A test that is one source file, with `@name value` directives in its opening comment.
//! `docs/testing.md` lists them.

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};

use crate::libraries::Library;
use crate::{Build, Config, Invocation, Jar, Jdk, Outcome, PathText, jar, oracle};

pub const SUFFIXES: &[&str] = &["c", "cpp", "f90", "S"];

#[derive(Clone, Debug, Default)]
enum Oracle {
    #[default]
    Qemu,
    Native,
    /// The directives alone, for behaviour in which this project differs from Linux on purpose.
    Stated,
}

#[derive(Clone, Debug, Default)]
pub struct Program {
    source: PathBuf,
    /// The configurations of every test run.
    pub configs: Vec<String>,
    /// Those that `--full` adds.
    pub full_configs: Vec<String>,
    cflags: Vec<String>,
    library: Option<&'static Library>,
    pub translate_options: Vec<String>,
    jdks: Vec<u32>,
    invocation: Invocation,
    oracle: Oracle,
    wholly_compiled: bool,
    status: i32,
    stdout: Option<String>,
    stderr_parts: Vec<String>,
}

impl Program {
    pub fn read(source: &Path) -> Result<Self> {
        let (configs, full_configs) = match source.suffix() {
            "c" => ("gcc-O2 zig-O2", "gcc-O0 gcc-Os-be-stripped zig-O3-be-stripped gcc-O2-dynamic"),
            "cpp" => ("gcc-O2 zig-O2", "gcc-O0 gcc-Os-be-stripped zig-O2-stripped gcc-O2-dynamic"),
            "f90" => ("gcc-O2", "gcc-O0 gcc-O2-stripped gcc-O2-dynamic"),
            _ => ("gcc-O2", "gcc-O2-be-stripped"),
        };
        let mut program = Self {
            source: source.to_owned(),
            configs: words(configs),
            full_configs: words(full_configs),
            ..Self::default()
        };
        let text = std::fs::read_to_string(source)?;
        let header = text.lines().map(str::trim).take_while(|line| line.starts_with(['/', '*', '!']));
        for line in header {
            if let Some(directive) = line.trim_start_matches(['/', '*', '!', ' ']).strip_prefix('@') {
                let (name, value) = directive.split_once(' ').unwrap_or((directive, ""));
                program.apply(name, value).with_context(|| format!("{}: `{line}`", source.display()))?;
            }
        }
        program.full_configs.retain(|config| !program.configs.contains(config));
        Ok(program)
    }

    fn apply(&mut self, name: &str, value: &str) -> Result<()> {
        match name {
            "configs" => self.configs = words(value),
            "full" => self.full_configs = words(value),
            "cflags" => self.cflags.extend(words(value)),
            "library" => self.library = Some(Library::named(value)?),
            "compiled" => self.wholly_compiled = true,
            "translate" => self.translate_options.extend(words(value)),
            "jdks" => self.jdks = value.split_whitespace().map(str::parse).collect::<Result<_, _>>()?,
            "args" => self.invocation.args.extend(words(value)),
            "arg" => self.invocation.args.push(value.to_owned()),
            "env" => {
                let (name, value) = value.split_once('=').context("expected NAME=VALUE")?;
                self.invocation.env.push((name.to_owned(), value.to_owned()));
            }
            "stdin" => self.invocation.stdin.extend(format!("{value}\n").bytes()),
            "timeout" => self.invocation.timeout = Duration::from_secs(value.parse()?),
            "status" => self.status = value.parse()?,
            "stdout" => self.stdout.get_or_insert_default().push_str(&format!("{value}\n")),
            "stderr" => self.stderr_parts.push(value.to_owned()),
            "oracle" => {
                self.oracle = match value {
                    "qemu" => Oracle::Qemu,
                    "native" => Oracle::Native,
                    "stated" => Oracle::Stated,
                    _ => bail!("expected qemu, native or stated"),
                }
            }
            _ => bail!("unknown directive"),
        }
        Ok(())
    }

    /// Compiles the program and asks the oracle what it does.
    pub fn prepare(&self, config: &str) -> Result<(PathBuf, Outcome)> {
        let elf = self.build(config)?;
        let stated = |stdout: &str| Outcome {
            status: self.status,
            stdout: self.stdout.as_deref().unwrap_or(stdout).to_owned(),
            stderr: String::new(),
        };
        let expected = match self.oracle {
            Oracle::Qemu => oracle::qemu(&elf, &self.invocation)?,
            Oracle::Native => oracle::native(&self.build("native-O2")?, &self.invocation)?,
            Oracle::Stated => stated(""),
        };
        // Without this, a program that crashed everywhere would pass.
        expected.ensure_matches(&stated(&expected.stdout)).context("the oracle contradicts the test")?;
        Ok((elf, expected))
    }

    /// Translates the program and compares `java -jar` with the oracle.
    pub fn check(&self, config: &str) -> Result<()> {
        let (elf, expected) = self.prepare(config)?;
        let options: Vec<&str> = self.translate_options.iter().map(String::as_str).collect();
        let jar = Jar::translate(&elf, &options)?;
        let mut jdks = self.jdks.iter().map(|&release| Jdk::release(release)).collect::<Result<Vec<_>>>()?;
        if jdks.is_empty() {
            jdks.push(Jdk::usual()?);
        }
        // A dynamic linker starts in the interpreter.
        let wholly_compiled = self.wholly_compiled && !config.parse::<Config>()?.dynamic;
        for jdk in jdks {
            let place = || format!("{} on {}", elf.display(), jdk.home.display());
            let mut java = jar::java(&jdk);
            java.args(wholly_compiled.then_some("-Dnestedvm.statistics=true"));
            let actual = self.invocation.run(java.arg("-jar").arg(&jar.path))?;
            actual.ensure_matches(&expected).with_context(place)?;
            let statistics = wholly_compiled.then_some("interpreted instructions: 0\n");
            for part in self.stderr_parts.iter().map(String::as_str).chain(statistics) {
                ensure!(actual.stderr.contains(part), "{}: no {part:?} in\n{}", place(), actual.stderr);
            }
        }
        Ok(())
    }

    fn build(&self, config: &str) -> Result<PathBuf> {
        let build = match self.library {
            Some(library) => library.link(config, &self.source)?,
            None => Build::new(config, &self.source)?,
        };
        build.flags(&self.cflags).executable()
    }
}

fn words(text: &str) -> Vec<String> {
    text.split_whitespace().map(str::to_owned).collect()
}
