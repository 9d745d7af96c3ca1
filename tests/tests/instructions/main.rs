//! Runs seeded random instruction sequences through the translator and through the interpreter, and
//! compares each with `qemu-user`. A failure is shrunk, and shown with the registers that differ.
//! The programs that test the machine itself are run in the interpreter too.

mod grammar;

use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::{Arc, OnceLock};

use grammar::{Generator, LABEL_PREFIX};
use libtest_mimic::{Arguments, Trial};
use nestedvm_tests::java_source::EMIT_JAVA;
use nestedvm_tests::program::{Program, SUFFIXES};
use nestedvm_tests::{
    Build, Context, Invocation, Jar, Jdk, Outcome, PathText, Result, bail, full, list, oracle, root,
};

const FOLDER: &str = "tests/tests/instructions";

/// The words of `struct state` in `driver.c` that follow its 16 words of memory.
const REGISTERS: &str = "f0:1 f0:1 f2:3 f2:3 f4:5 f4:5 f6:7 f6:7 f12:13 f12:13 f20:21 f20:21 \
                         $1 $2 $3 $4 $5 $6 $7 $8 $16 $17 $25 hi lo fcsr";

/// Steps, each of which is valid without the others.
type Sequence = Vec<String>;

struct Flavour {
    name: &'static str,
    /// The grammar's rule for a step.
    rule: &'static str,
    max_steps: usize,
    cases: usize,
    inputs: usize,
    rounds: usize,
    /// Whether the cases set the rounding mode and read the flags.
    fenv: bool,
}

const INTEGER: Flavour = Flavour {
    name: "integer",
    rule: "integer-step",
    max_steps: 14,
    cases: 300,
    inputs: 48,
    rounds: 1,
    fenv: false,
};
const FLOAT: Flavour = Flavour { name: "float", rule: "float-step", ..INTEGER };
const FLAVOURS: &[Flavour] = &[
    INTEGER,
    FLOAT,
    Flavour { name: "fenv", rule: "fenv-step", cases: 150, fenv: true, ..INTEGER },
    // One operation a case, so that no later one hides its flags.
    Flavour {
        name: "rounding",
        rule: "float-arithmetic",
        max_steps: 1,
        cases: 120,
        inputs: 2000,
        rounds: 1,
        fenv: true,
    },
    // Long enough for the JVM's optimising compiler.
    Flavour { name: "hot", max_steps: 40, cases: 12, rounds: 2000, ..FLOAT },
];

#[derive(Clone)]
enum Engine {
    /// With these options.
    Translator(&'static [&'static str]),
    /// Holds `exec.c`, translated on first use.
    Interpreter(Arc<OnceLock<Result<Jar>>>),
}

impl Engine {
    fn run(&self, elf: &Path) -> Result<Outcome> {
        match self {
            Self::Translator(options) => {
                Jar::translate(elf, options)?.run(&Jdk::usual()?, &Invocation::default())
            }
            Self::Interpreter(exec) => {
                let translate =
                    || Jar::translate(&Build::new("zig-O2", format!("{FOLDER}/exec.c"))?.executable()?, &[]);
                match exec.get_or_init(translate) {
                    Ok(exec) => exec.run(&Jdk::usual()?, &Invocation::with_args(&[&elf.to_string_lossy()])),
                    Err(error) => bail!("{error:#}"),
                }
            }
        }
    }
}

struct Check {
    flavour: &'static Flavour,
    config: &'static str,
    engine: Engine,
}

impl Check {
    fn run(&self, seed: u64) -> Result<()> {
        let mut generator = Generator::new(seed);
        let mut draw = |_| {
            let steps = 1 + generator.below(self.flavour.max_steps);
            (0..steps).map(|_| generator.expand(self.flavour.rule)).collect()
        };
        let cases: Vec<Sequence> = (0..self.flavour.cases).map(&mut draw).collect();
        let Some(mut failing) = self.shortest_failure(cases)? else { return Ok(()) };
        while let Some(smaller) = self.shortest_failure(parts(&failing))? {
            failing = smaller;
        }
        bail!("this sequence differs from qemu-user:\n  {}\n{}", failing.join("\n  "), self.explain(failing)?)
    }

    /// A crash fails the case that was running, and hides those after it.
    fn shortest_failure(&self, mut cases: Vec<Sequence>) -> Result<Option<Sequence>> {
        if cases.is_empty() {
            return Ok(None);
        }
        cases.sort_by_key(Vec::len);
        let (_, expected, actual) = self.outputs(&cases, false)?;
        assert_eq!(expected.lines().count(), cases.len(), "the driver prints a line for each case");
        let same = expected.lines().zip(actual.stdout.lines()).take_while(|(a, b)| a == b).count();
        if same == cases.len() {
            actual.success()?;
        }
        Ok(cases.into_iter().nth(same))
    }

    fn explain(&self, case: Sequence) -> Result<String> {
        let (elf, expected, actual) = self.outputs(&[case], true)?;
        let mut report = format!("in {}\n{}", elf.display(), actual.stderr);
        let expected: Vec<&str> = expected.lines().collect();
        let differs = |&(index, line): &(usize, &str)| expected.get(index) != Some(&line);
        if let Some((index, line)) = actual.stdout.lines().enumerate().find(differs) {
            let memory = (0..16).map(|word| format!("{}+{}", ["memory", "stack"][word / 8], word % 8 * 4));
            let names = memory.chain(REGISTERS.split(' ').map(str::to_owned));
            let columns =
                expected[index & !1].split(' ').zip(expected[index].split(' ')).zip(line.split(' '));
            for (name, ((before, wanted), got)) in names.zip(columns) {
                let verdict = if wanted == got { String::new() } else { format!(", NOT {got}") };
                writeln!(report, "{name:>9}: {before} becomes {wanted}{verdict}")?;
            }
        }
        Ok(report)
    }

    /// The ELF file, what it prints under `qemu-user`, and what the engine makes of it.
    fn outputs(&self, cases: &[Sequence], verbose: bool) -> Result<(PathBuf, String, Outcome)> {
        let mut text = include_str!("case.S").to_owned();
        for (index, steps) in cases.iter().enumerate() {
            let body = steps.join("\n").replace(LABEL_PREFIX, &format!("{LABEL_PREFIX}{index}_"));
            writeln!(text, "begin case{index}\n{body}\nend case{index}")?;
        }
        text += ".data\n.word 0\n";
        let Flavour { inputs, rounds, fenv, .. } = *self.flavour;
        let rounds = if verbose { 1 } else { rounds };
        let elf = Build::from_text(self.config, "cases.S", &text)?
            .sources([format!("{FOLDER}/driver.c")])
            .flags("-nostdlib -ffreestanding -mno-abicalls -G0 -mfp32 -modd-spreg".split(' '))
            .flags([format!("-DINPUTS={inputs}"), format!("-DROUNDS={rounds}")])
            .flags([format!("-DVERBOSE={}", u8::from(verbose))])
            .flags(fenv.then_some("-DFENV"))
            .executable()?;
        let place = || elf.display().to_string();
        let expected = oracle::qemu(&elf, &Invocation::default())?.success().with_context(place)?;
        let actual = self.engine.run(&elf).with_context(place)?;
        Ok((elf, expected, actual))
    }
}

/// The sequence less each run of its steps.
fn parts(steps: &[String]) -> Vec<Sequence> {
    let lengths = (1..=steps.len()).filter(|length| length.is_power_of_two() || length + 1 == steps.len());
    let runs = lengths.flat_map(|length| (0..=steps.len() - length).map(move |start| start..start + length));
    runs.map(|run| [&steps[..run.start], &steps[run.end..]].concat()).collect()
}

fn check_program(engine: &Engine, source: &Path) -> Result<()> {
    let program = Program::read(source)?;
    let (elf, expected) = program.prepare(&program.configs[0])?;
    engine.run(&elf)?.ensure_matches(&expected)
}

fn trial(name: String, check: impl FnOnce() -> Result<()> + Send + 'static) -> Trial {
    Trial::test(name, || check().map_err(|error| format!("{error:#}").into()))
}

fn main() -> Result<ExitCode> {
    let interpreter = Engine::Interpreter(Arc::default());
    let mut trials = Vec::new();
    for area in ["code", "instructions", "jumps", "machine"] {
        let files = list(&root().join("tests/programs").join(area))?;
        for source in files.into_iter().filter(|file| SUFFIXES.contains(&file.suffix())) {
            let (name, engine) = (format!("interpreter::{area}/{}", source.stem()), interpreter.clone());
            trials.push(trial(name, move || check_program(&engine, &source)));
        }
    }
    for flavour in FLAVOURS {
        for seed in 0..if full() { 24 } else { 2 } {
            let config = ["gcc-O2-nopic", "gcc-O2-nopic-be-stripped"][seed as usize % 2];
            let engines = [("translator", Engine::Translator(&[])), ("interpreter", interpreter.clone())];
            let source = (full() && seed == 0).then_some(("java-source", Engine::Translator(&[EMIT_JAVA])));
            for (name, engine) in engines.into_iter().chain(source) {
                let check = Check { flavour, config, engine };
                trials.push(trial(format!("{name}::{}::seed-{seed}", flavour.name), move || check.run(seed)));
            }
        }
    }
    Ok(libtest_mimic::run(&Arguments::from_args(), trials).exit_code())
}
