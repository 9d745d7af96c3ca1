//! `cargo xtask bench`. `docs/performance.md` gives the method.

mod chart;
mod java_source;
mod report;
mod speed;
mod startup;
mod translation;

use std::num::NonZeroU32;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Result, ensure};
use clap::ValueEnum;
use clap::builder::PossibleValuesParser;
use nestedvm_tests::workloads::{self, Group, Workload};
use nestedvm_tests::{Jar, Jdk, jar};

use self::report::Report;

#[derive(clap::Args)]
pub struct Args {
    /// Workloads, or the groups core, added and held-out [default: all]
    #[arg(value_parser = PossibleValuesParser::new(selectors()))]
    workloads: Vec<String>,
    /// What to measure [default: everything]
    #[arg(long, value_delimiter = ',')]
    only: Vec<Section>,
    /// How to compile, such as gcc-O2, zig-O2-be or zig-O2-stripped; each gets a column
    #[arg(long, value_delimiter = ',', default_value = "zig-O2")]
    config: Vec<String>,
    /// JDK releases; after the first, each gets a column with the first configuration
    #[arg(long, value_delimiter = ',', default_value = "25")]
    jdk: Vec<u32>,
    /// Add a column for the core workloads as WebAssembly under Chicory (slow)
    #[arg(long)]
    chicory: bool,
    /// Add a column for memory that is not pinned, as in an instance that Java starts
    #[arg(long)]
    unpinned: bool,
    /// Rounds in each JVM
    #[arg(long, default_value = "12")]
    rounds: NonZeroU32,
    /// JVMs for each figure
    #[arg(long, default_value = "1")]
    runs: NonZeroU32,
    /// Add a column for another build of the sidecar, to see what a change does
    #[arg(long, value_name = "SIDECAR")]
    against: Option<PathBuf>,
    /// An option for the JVMs that run translated code
    #[arg(long, allow_hyphen_values = true)]
    java_option: Vec<String>,
    /// Only compile the inputs, and print their paths
    #[arg(long)]
    prepare: bool,
    /// Put the results into docs/performance.md and draw its chart
    #[arg(long)]
    write: bool,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Section {
    /// Steady and first-round time against native code
    Speed,
    /// longjmp and throw across five frames
    Jumps,
    /// Hello world and SQLite's `select 1` against plain Java
    Startup,
    /// Translation time, peak memory and the size of the output
    Translation,
    /// Translation of a program ten times the size of SQLite
    Scaling,
    /// --emit java against bytecode, for docs/java-source.md
    JavaSource,
}

const GROUPS: [(&str, Group); 3] =
    [("core", Group::Core), ("added", Group::Added), ("held-out", Group::HeldOut)];

fn selectors() -> Vec<&'static str> {
    let measured = workloads::ALL.iter().filter(|workload| workload.group != Group::Jumps);
    GROUPS.iter().map(|&(name, _)| name).chain(measured.map(Workload::name)).collect()
}

struct Bench<'a> {
    args: &'a Args,
    workloads: Vec<&'static Workload>,
    sidecar: PathBuf,
}

pub fn run(args: &Args) -> Result<()> {
    let is_selected = |workload: &&Workload| {
        let Some((group, _)) = GROUPS.iter().find(|(_, group)| *group == workload.group) else {
            return false;
        };
        args.workloads.is_empty()
            || args.workloads.iter().any(|name| name == group || name == workload.name())
    };
    let workloads: Vec<_> = workloads::ALL.iter().filter(is_selected).collect();
    ensure!(!args.write || args.workloads.is_empty(), "--write needs all the workloads");
    if args.prepare {
        for config in args.config.iter().map(String::as_str).chain([speed::NATIVE]) {
            for workload in &workloads {
                println!("{:<12}{config:<20}{}", workload.name(), workload.build(config)?.display());
            }
        }
        return Ok(());
    }

    eprintln!("building nestedvm");
    let bench = Bench { args, workloads, sidecar: jar::sidecar_in_profile("release")? };
    let report = Report::new(args.write);
    for section in if args.only.is_empty() { Section::value_variants() } else { &args.only } {
        match section {
            Section::Speed => speed::workloads(&bench, &report)?,
            Section::Jumps => speed::jumps(&bench, &report)?,
            Section::Startup => startup::measure(&bench, &report)?,
            Section::Translation => translation::workloads(&bench, &report)?,
            Section::Scaling => translation::scaling(&bench, &report)?,
            Section::JavaSource => java_source::compare(&bench)?,
        }
    }
    if args.only == [Section::JavaSource] { Ok(()) } else { report.machine(&args.jdk) }
}

/// One way to run a program on the JVM: a column of results.
struct Variant<'a> {
    title: String,
    config: &'a str,
    jdk: Jdk,
    sidecar: &'a Path,
    java_option: Option<&'static str>,
}

impl Bench<'_> {
    fn variants(&self) -> Result<Vec<Variant<'_>>> {
        let Args { config: configs, jdk: releases, against, .. } = self.args;
        let mut columns: Vec<_> = configs.iter().map(|config| (config, releases[0], None)).collect();
        columns.extend(releases[1..].iter().map(|&release| (&configs[0], release, None)));
        columns.extend(against.as_deref().map(|other| (&configs[0], releases[0], Some(other))));
        let mut variants = Vec::new();
        for (config, release, other) in columns {
            let title = format!("{config}, JDK {release}{}", other.map_or("", |_| ", other sidecar"));
            let sidecar = other.unwrap_or(&self.sidecar);
            variants.push(Variant { title, config, jdk: Jdk::release(release)?, sidecar, java_option: None });
        }
        if self.args.unpinned {
            let (title, jdk) = ("unpinned".to_owned(), Jdk::release(releases[0])?);
            variants.insert(1, Variant { title, jdk, java_option: Some("-Dnestedvm.pin=0"), ..variants[0] });
        }
        Ok(variants)
    }

    fn java_jar(&self, jdk: &Jdk, option: Option<&str>, jar: &Jar) -> Command {
        let mut java = jar::java(jdk);
        java.args(&self.args.java_option).args(option).arg("-jar").arg(&jar.path);
        java
    }
}

fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    (values[(values.len() - 1) / 2] + values[values.len() / 2]) / 2.0
}

fn least(values: impl IntoIterator<Item = f64>) -> f64 {
    values.into_iter().fold(f64::INFINITY, f64::min)
}

/// None if any value is missing: a mean of some would not compare with a mean of all.
fn geometric_mean(values: impl ExactSizeIterator<Item = Option<f64>>) -> Option<f64> {
    let count = values.len() as f64;
    Some((values.map(|value| value.map(f64::ln)).sum::<Option<f64>>()? / count).exp())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn statistics_follow_their_definitions() {
        assert_eq!(median(vec![9.0, 1.0, 2.0]), 2.0);
        assert_eq!(median(vec![9.0, 1.0, 2.0, 4.0]), 3.0);
        assert!((geometric_mean([Some(2.0), Some(8.0)].into_iter()).unwrap() - 4.0).abs() < 1e-12);
        assert_eq!(geometric_mean([Some(2.0), None].into_iter()), None);
    }
}
