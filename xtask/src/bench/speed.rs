//! Run time on the JVM against the same source compiled for this machine.

use std::process::Command;
use std::time::Duration;

use anyhow::{Context, Result};
use nestedvm_tests::workloads::{self, Group, JUMPS_PER_ROUND, Workload};
use nestedvm_tests::{Invocation, Jar, Jdk, tools};

use super::report::{Line, Report, Row, number, with_means};
use super::{Bench, chart, least, median};

pub const NATIVE: &str = "native-O2";

const CHICORY: [&str; 2] = ["com.dylibso.chicory:compiler:1.6.1", "com.dylibso.chicory:wasi:1.6.1"];
/// Some of Chicory's rounds take many seconds.
const CHICORY_ROUNDS: u32 = 6;
const NATIVE_ROUNDS: u32 = 4;

/// The seconds that each round of each process took.
#[derive(Clone, Default)]
pub struct Runs(Vec<Vec<f64>>);

impl Runs {
    pub fn add(&mut self, workload: &Workload, mut command: Command, rounds: u32) -> Result<()> {
        let timeout = Duration::from_secs(1800);
        let outcome =
            Invocation { timeout, ..Invocation::with_args(&[&rounds.to_string()]) }.run(&mut command)?;
        self.0.push(workload.round_times(&outcome).with_context(|| format!("{command:?}"))?);
        Ok(())
    }

    pub fn steady(&self) -> f64 {
        least(self.0.concat())
    }

    pub fn first(&self) -> f64 {
        median(self.0.iter().map(|rounds| rounds[0]).collect())
    }
}

/// Native runs, and those of each column. They alternate, so that a drift of the machine touches all.
fn measure(bench: &Bench, workload: &Workload, chicory: bool) -> Result<(Runs, Vec<Runs>)> {
    let variants = bench.variants()?;
    let executable = workload.build(NATIVE)?;
    let mut jars = Vec::new();
    for variant in &variants {
        jars.push(Jar::translate_with(variant.sidecar, &workload.build(variant.config)?, &[])?);
    }
    let (mut native, mut columns) = (Runs::default(), vec![Runs::default(); variants.len()]);
    for _ in 0..bench.args.runs.get() {
        for ((variant, jar), runs) in variants.iter().zip(&jars).zip(&mut columns) {
            native.add(workload, Command::new(&executable), NATIVE_ROUNDS)?;
            runs.add(
                workload,
                bench.java_jar(&variant.jdk, variant.java_option, jar),
                bench.args.rounds.get(),
            )?;
        }
    }
    if chicory {
        columns.push(under_chicory(workload, &variants[0].jdk)?);
    }
    native.add(workload, Command::new(&executable), NATIVE_ROUNDS)?;
    Ok((native, columns))
}

fn under_chicory(workload: &Workload, jdk: &Jdk) -> Result<Runs> {
    let mut class_path = tools::maven_class_path(&CHICORY)?;
    let classes = jdk.compile("xtask/java/ChicoryRunner.java", &class_path)?;
    class_path.push(format!(":{}", classes.path().display()));
    let mut java = jdk.tool("java");
    java.arg("-cp").arg(class_path).arg("ChicoryRunner").arg(workload.build("wasm-O2")?);
    let mut runs = Runs::default();
    runs.add(workload, java, CHICORY_ROUNDS)?;
    Ok(runs)
}

fn titles(bench: &Bench) -> Result<Row> {
    Ok(bench.variants()?.into_iter().map(|variant| variant.title).collect())
}

pub fn workloads(bench: &Bench, report: &Report) -> Result<()> {
    let mut titles = titles(bench)?;
    titles.extend(bench.args.chicory.then(|| "Chicory 1.6.1".to_owned()));
    let (mut steady, mut first) = (Vec::new(), Vec::new());
    for &workload in &bench.workloads {
        let (native, columns) =
            measure(bench, workload, bench.args.chicory && workload.group == Group::Core)?;
        let ratios = |time: fn(&Runs) -> f64| -> Vec<Option<f64>> {
            (0..titles.len()).map(|column| Some(time(columns.get(column)?) / native.steady())).collect()
        };
        let times: Vec<String> = columns.iter().map(|runs| number(runs.steady() * 1e3)).collect();
        let baseline = number(native.steady() * 1e3);
        eprintln!("{}: checksums agree; native {baseline} ms, JVM {} ms", workload.name(), times.join(", "));
        steady.push((workload, ratios(Runs::steady)));
        first.push((workload, ratios(Runs::first)));
    }
    for (section, results) in [("steady", &steady), ("first round", &first)] {
        let mut rows = vec![[&["workload".to_owned()], &titles[..]].concat()];
        rows.extend(with_means(results).iter().map(Line::row));
        report.table(section, &rows)?;
    }
    report.chart(&chart::draw(&titles, &with_means(&steady)))
}

pub fn jumps(bench: &Bench, report: &Report) -> Result<()> {
    let mut rows =
        vec![[vec!["ns for five frames".to_owned(), "native".to_owned()], titles(bench)?].concat()];
    for workload in workloads::ALL.iter().filter(|workload| workload.group == Group::Jumps) {
        let (native, columns) = measure(bench, workload, false)?;
        let cells =
            [&native].into_iter().chain(&columns).map(|runs| number(runs.steady() * 1e9 / JUMPS_PER_ROUND));
        rows.push([workload.name().to_owned()].into_iter().chain(cells).collect());
    }
    report.table("jumps", &rows)
}
