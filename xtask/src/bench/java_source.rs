//! `--emit java` and javac, beside the bytecode emitter.

use std::time::Instant;

use anyhow::Result;
use nestedvm_tests::java_source::{EMIT_JAVA, SourceRoot};
use nestedvm_tests::workloads::Workload;
use nestedvm_tests::{Jar, Jdk};

use super::Bench;
use super::report::{Line, Report, Row, number, with_means};
use super::speed::Runs;

const PAGE: &str = "docs/java-source.md";

struct Comparison {
    /// Steady and first-round time of the source's classes, as multiples of the bytecode emitter's.
    ratios: Vec<Option<f64>>,
    sizes: Row,
    build_times: Row,
}

fn timed<T>(work: impl FnOnce() -> Result<T>) -> Result<(T, String)> {
    let start = Instant::now();
    Ok((work()?, format!("{:.2}", start.elapsed().as_secs_f64())))
}

/// Without the runtime's.
fn class_bytes(jar: &Jar) -> Result<u64> {
    let entries = jar.entries()?.into_iter();
    let classes = entries.filter(|entry| entry.name.ends_with(".class") && !entry.name.starts_with("dev/"));
    Ok(classes.map(|class| class.bytes.len() as u64).sum())
}

fn measure(bench: &Bench, workload: &Workload, jdk: &Jdk) -> Result<Comparison> {
    let elf = workload.build(&bench.args.config[0])?;
    let (direct, direct_time) = timed(|| Jar::translate_with(&bench.sidecar, &elf, &[]))?;
    let (source, source_time) = timed(|| SourceRoot::translate(&bench.sidecar, &elf, &[EMIT_JAVA]))?;
    let ((), javac_time) = timed(|| source.compile(&mut jdk.tool("javac")))?;
    let text = source.sources()?.iter().map(|file| Ok(file.metadata()?.len())).sum::<Result<u64>>()?;
    let jars = [direct, source.into_jar()?];

    let mut runs = [Runs::default(), Runs::default()];
    for _ in 0..bench.args.runs.get() {
        for (jar, runs) in jars.iter().zip(&mut runs) {
            runs.add(workload, bench.java_jar(jdk, None, jar), bench.args.rounds.get())?;
        }
    }
    let [direct, source] = &runs;
    let [before, after] = [direct, source].map(|runs| number(runs.steady() * 1e3));
    eprintln!("{}: checksums agree; bytecode {before} ms, source {after} ms", workload.name());
    let sizes = [class_bytes(&jars[0])?, class_bytes(&jars[1])?, text];
    Ok(Comparison {
        ratios: vec![Some(source.steady() / direct.steady()), Some(source.first() / direct.first())],
        sizes: sizes.map(|bytes| (bytes / 1000).to_string()).into(),
        build_times: vec![direct_time, source_time, javac_time],
    })
}

pub fn compare(bench: &Bench) -> Result<()> {
    let (report, releases) = (Report::for_page(bench.args.write, PAGE), &bench.args.jdk[..1]);
    let jdk = Jdk::release(releases[0])?;
    let heading =
        |titles: &[&str]| vec![["workload"].iter().chain(titles).map(|&title| title.to_owned()).collect()];
    let mut times: Vec<Row> = heading(&["steady", "first round"]);
    let mut sizes: Vec<Row> = heading(&["emitted classes", "javac's classes", "source"]);
    let mut build_times: Vec<Row> = heading(&["translate to a jar", "translate to source", "javac"]);
    let mut ratios = Vec::new();
    for &workload in &bench.workloads {
        let (comparison, name) = (measure(bench, workload, &jdk)?, vec![workload.name().to_owned()]);
        ratios.push((workload, comparison.ratios));
        sizes.push([name.clone(), comparison.sizes].concat());
        build_times.push([name, comparison.build_times].concat());
    }
    times.extend(with_means(&ratios).iter().map(Line::row));
    for (section, rows) in [("time", times), ("size", sizes), ("build time", build_times)] {
        report.table(section, &rows)?;
    }
    report.machine(releases)
}
