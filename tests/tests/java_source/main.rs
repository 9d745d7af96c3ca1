//! `--emit java`: what javac makes of the source behaves as the program does under the oracle.

mod control_flow;
mod folder;
mod names;

use std::process::ExitCode;

use libtest_mimic::{Arguments, Trial};
use nestedvm_tests::java_source::{EMIT_JAVA, SourceRoot, quick_javac};
use nestedvm_tests::program::{Program, SUFFIXES};
use nestedvm_tests::workloads::{self, Workload};
use nestedvm_tests::{Invocation, Jdk, PathText, Result, full, list, root, sidecar};

/// From `tests/programs`. `--full` adds the rest of [`AREAS`].
const PROGRAMS: [&str; 4] = ["jumps/longjmp", "cxx/exceptions", "arithmetic/nan", "code/computed-goto"];
const AREAS: [&str; 5] = ["arithmetic", "code", "cxx", "instructions", "jumps"];

type Test = fn() -> Result<()>;

const OTHERS: [(&str, Test); 7] = [
    ("random-jumps", control_flow::random_jumps),
    ("deep-nests", control_flow::deep_nests),
    ("hostile-names", names::hostile_names),
    ("hostile-classes", names::hostile_classes),
    ("stack-traces", names::stack_traces),
    ("folder/replacing", folder::replacing),
    ("folder/refusing", folder::refusing),
];

fn trial(name: String, test: impl FnOnce() -> Result<()> + Send + 'static) -> Trial {
    Trial::test(name, move || test().map_err(|error| format!("{error:#}").into()))
}

fn main() -> Result<ExitCode> {
    let mut trials = Vec::from(OTHERS.map(|(name, test)| trial(name.to_owned(), test)));
    for area in AREAS {
        let sources = list(&root().join("tests/programs").join(area))?;
        for source in sources.iter().filter(|file| SUFFIXES.contains(&file.suffix())) {
            let name = format!("{area}/{}", source.stem());
            if full() || PROGRAMS.contains(&name.as_str()) {
                let mut program = Program::read(source)?;
                program.translate_options.push(EMIT_JAVA.to_owned());
                let config = program.configs.last().cloned().unwrap_or_default();
                trials.push(trial(name, move || program.check(&config)));
            }
        }
    }
    for workload in workloads::ALL.iter().filter(|workload| full() || workload.name() == "lua") {
        trials.push(trial(format!("workloads/{}", workload.name()), || check_workload(workload)));
    }
    Ok(libtest_mimic::run(&Arguments::from_args(), trials).exit_code())
}

/// With the newer javac, which has more warnings. The other tests use the usual one.
fn check_workload(workload: &Workload) -> Result<()> {
    let (jdk, elf) = (Jdk::release(25)?, workload.build("zig-O2")?);
    let source = SourceRoot::translate(&sidecar()?, &elf, &[EMIT_JAVA])?;
    source.compile(&mut quick_javac(&jdk))?;
    let jar = source.into_jar()?;
    workload.round_times(&jar.run(&jdk, &Invocation::with_args(&["1"]))?).map(drop)
}
