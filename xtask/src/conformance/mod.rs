//! `cargo xtask conformance`: other people's test programs must do on the JVM what they do under qemu.

mod batch;
mod csmith;
mod torture;

use std::collections::BTreeMap;
use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::ValueEnum;
use nestedvm_tests::{Build, Jdk, Outcome, parallel, sidecar};

use self::batch::Batch;

/// Programs that share a JVM: enough to spread its start-up, few enough to report progress.
const BATCH_SIZE: usize = 50;

#[derive(clap::Args)]
pub struct Args {
    suite: Suite,
    /// Tests such as `ieee/inf-1`, or Csmith seeds [default: all]
    names: Vec<String>,
    /// Configurations to use in place of the suite's own
    #[arg(long, value_delimiter = ',')]
    config: Vec<String>,
    /// Take only every Nth program
    #[arg(long, value_name = "N", default_value = "1")]
    every: std::num::NonZeroUsize,
    /// With --every: the first program to take, so that 0 to N-1 share out the whole suite
    #[arg(long, default_value_t = 0)]
    offset: usize,
    /// Only fill the cache with compiled programs and qemu's results
    #[arg(long)]
    prepare: bool,
    /// The JDK's feature release [default: the usual JDK]
    #[arg(long)]
    jdk: Option<u32>,
}

#[derive(Clone, Copy, ValueEnum)]
enum Suite {
    /// GCC's gcc.c-torture/execute, with ieee/
    Torture,
    /// Random programs from Csmith
    Csmith,
}

impl Suite {
    fn arguments(self) -> &'static [&'static str] {
        match self {
            Self::Torture => &[],
            Self::Csmith => csmith::ARGUMENTS,
        }
    }
}

/// One program in one configuration.
struct Case {
    name: String,
    config: String,
}

/// A program that passes under qemu.
struct Ready {
    elf: PathBuf,
    expected: Outcome,
}

/// A program, or the reason why it cannot judge the translator.
type Prepared = Result<Ready, &'static str>;

const PASSED: &str = "passed";
const FAILED: &str = "failed";

/// What `cargo xtask test` runs: a fixed sample, or everything.
pub fn test(full: bool) -> Result<()> {
    let results = [(Suite::Torture, 60), (Suite::Csmith, 75)].map(|(suite, every)| {
        let every = if full { 1 } else { every }.try_into()?;
        run(&Args {
            suite,
            names: Vec::new(),
            config: Vec::new(),
            every,
            offset: 0,
            prepare: false,
            jdk: None,
        })
    });
    results.into_iter().collect()
}

pub fn run(args: &Args) -> Result<()> {
    let cases = cases(args)?;
    let mut counts: BTreeMap<&str, BTreeMap<&str, usize>> =
        cases.iter().map(|case| (&case.config[..], BTreeMap::new())).collect();
    for config in counts.keys() {
        // A missing toolchain must not pass for programs that do not compile.
        Build::new(config, "tests/programs/basics/hello.c")?.executable()?;
    }
    let jdk = args.jdk.map_or_else(Jdk::usual, Jdk::release)?;
    let batch = if args.prepare { None } else { Some(Batch::new(sidecar()?, jdk)?) };
    let chunks: Vec<&[Case]> = cases.chunks(BATCH_SIZE.min(cases.len().div_ceil(2))).collect();
    let verdicts = parallel(&chunks, |chunk| judge(args.suite, chunk, batch.as_ref()));
    for (case, verdict) in cases.iter().zip(verdicts.into_iter().collect::<Result<Vec<_>>>()?.concat()) {
        *counts.entry(&case.config).or_default().entry(verdict).or_default() += 1;
    }

    for (config, verdicts) in &counts {
        let parts: Vec<String> =
            verdicts.iter().map(|(verdict, count)| format!("{count} {verdict}")).collect();
        println!("{config:<22}{}", parts.join(", "));
    }
    if !args.prepare {
        let total = |verdict| counts.values().filter_map(|verdicts| verdicts.get(verdict)).sum::<usize>();
        let (passed, failed) = (total(PASSED), total(FAILED));
        println!("conformance: {passed} passed, {failed} failed, {} skipped", cases.len() - passed - failed);
        ensure!(failed == 0, "{failed} programs behave differently from qemu");
        ensure!(passed * 2 > cases.len(), "most of the programs were skipped");
    }
    Ok(())
}

fn cases(args: &Args) -> Result<Vec<Case>> {
    let names = match args.suite {
        _ if !args.names.is_empty() => args.names.clone(),
        Suite::Torture => torture::names()?,
        Suite::Csmith => csmith::seeds(),
    };
    let mut cases = Vec::new();
    for name in names.iter().skip(args.offset).step_by(args.every.get()) {
        let configs = match args.suite {
            _ if !args.config.is_empty() => args.config.iter().map(String::as_str).collect(),
            Suite::Torture => torture::CONFIGS.to_vec(),
            Suite::Csmith => vec![csmith::config(name)?],
        };
        cases
            .extend(configs.into_iter().map(|config| Case { name: name.clone(), config: config.to_owned() }));
    }
    ensure!(!cases.is_empty(), "no program is selected");
    Ok(cases)
}

/// A verdict for each case. Failures are printed as they are found.
fn judge(suite: Suite, cases: &[Case], batch: Option<&Batch>) -> Result<Vec<&'static str>> {
    let prepare = match suite {
        Suite::Torture => torture::prepare,
        Suite::Csmith => csmith::prepare,
    };
    let prepared = cases.iter().map(prepare).collect::<Result<Vec<_>>>()?;
    let Some(batch) = batch else {
        return Ok(prepared
            .iter()
            .map(|program| program.as_ref().err().map_or("ready", |why| why))
            .collect());
    };
    let elfs: Vec<_> = prepared.iter().flatten().map(|ready| ready.elf.as_path()).collect();
    let mut outcomes = batch.run(&elfs, suite.arguments())?.into_iter();
    let verdict = |(case, program): (&Case, &Prepared)| {
        let Ready { elf, expected } = match program {
            Ok(ready) => ready,
            Err(why) => return *why,
        };
        let mut outcome = outcomes.next().expect("an outcome for each program");
        if let (torture::PRINTS_ADDRESSES, Ok(outcome)) = (case.name.as_str(), &mut outcome) {
            outcome.stdout.clone_from(&expected.stdout);
        }
        let Err(error) = outcome.and_then(|outcome| outcome.ensure_matches(expected)) else { return PASSED };
        println!("FAILED {} {} {}\n{error:#}\n", case.name, case.config, elf.display());
        FAILED
    };
    Ok(cases.iter().zip(&prepared).map(verdict).collect())
}
