//! What translating costs, and how large its output is.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Instant;

use anyhow::{Context, Result};
use nestedvm_tests::cache::{self, Key};
use nestedvm_tests::libraries::SQLITE;
use nestedvm_tests::tools::debian;
use nestedvm_tests::{Build, Jar, Run};

use super::report::{Report, Row, number, with_means};
use super::{Bench, least};

const REPEATS: usize = 3;

struct Cost {
    seconds: f64,
    megabytes: f64,
    jar_bytes: u64,
}

/// The least time and the greatest peak of resident memory over a few runs.
fn cost(sidecar: &Path, elf: &Path) -> Result<Cost> {
    let time = debian::program("time", &["time"])?;
    let folder = tempfile::tempdir()?;
    let [jar, peak] = ["out.jar", "peak"].map(|name| folder.path().join(name));
    let (mut times, mut kibibytes) = (Vec::new(), 0.0);
    for _ in 0..REPEATS {
        let mut translate = Command::new(&time);
        translate.args(["--format=%M", "--output"]).arg(&peak).arg(sidecar);
        translate.arg("translate").arg(elf).arg("-o").arg(&jar);
        let start = Instant::now();
        let output = translate.output()?;
        times.push(start.elapsed().as_secs_f64());
        anyhow::ensure!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        kibibytes = f64::max(kibibytes, fs::read_to_string(&peak)?.trim().parse()?);
    }
    Ok(Cost { seconds: least(times), megabytes: kibibytes * 1024.0 / 1e6, jar_bytes: jar.metadata()?.len() })
}

fn text_kilobytes(elf: &Path) -> Result<f64> {
    let bytes = fs::read(elf)?;
    let elf = goblin::elf::Elf::parse(&bytes)?;
    let text =
        elf.section_headers.iter().find(|section| elf.shdr_strtab.get_at(section.sh_name) == Some(".text"));
    Ok(text.context("no .text section")?.sh_size as f64 / 1e3)
}

/// The generated classes, compressed and without line tables.
fn class_kilobytes(sidecar: &Path, elf: &Path) -> Result<f64> {
    let entries = Jar::translate_with(sidecar, elf, &["--no-runtime", "--no-line-numbers"])?.entries()?;
    let classes = entries.iter().filter(|entry| entry.name.ends_with(".class"));
    Ok(classes.map(|entry| entry.compressed_size).sum::<u64>() as f64 / 1e3)
}

fn heading(titles: &[&str]) -> Vec<Row> {
    vec![titles.iter().map(|&title| title.to_owned()).collect()]
}

pub fn workloads(bench: &Bench, report: &Report) -> Result<()> {
    let config = &bench.args.config[0];
    let mut results = Vec::new();
    for &workload in &bench.workloads {
        let elf = workload.build(config)?;
        let Cost { seconds, megabytes, jar_bytes } = cost(&bench.sidecar, &elf)?;
        let (text, classes) = (text_kilobytes(&elf)?, class_kilobytes(&bench.sidecar, &elf)?);
        let values = [seconds, megabytes, jar_bytes as f64 / 1e3, text, classes, classes / text];
        results.push((workload, values.map(Some).to_vec()));
    }
    let mut rows =
        heading(&[config, "seconds", "peak MB", "jar kB", "`.text` kB", "classes kB", "classes / `.text`"]);
    rows.extend(with_means(&results).iter().map(|line| line.row()));
    report.table("translation", &rows)
}

pub fn scaling(bench: &Bench, report: &Report) -> Result<()> {
    let mut rows = heading(&["copies of SQLite", "`.text` kB", "seconds", "peak MB"]);
    let mut results = Vec::new();
    for copies in [1, 10] {
        let elf = copies_of_sqlite(copies)?;
        let Cost { seconds, megabytes, .. } = cost(&bench.sidecar, &elf)?;
        results.push((copies.to_string(), [text_kilobytes(&elf)?, seconds, megabytes]));
    }
    results.push(("**ratio**".to_owned(), std::array::from_fn(|i| results[1].1[i] / results[0].1[i])));
    rows.extend(
        results.into_iter().map(|(label, values)| [label].into_iter().chain(values.map(number)).collect()),
    );
    report.table("scaling", &rows)
}

/// A program that runs the SQLite workload once in each of several renamed copies of it.
fn copies_of_sqlite(count: usize) -> Result<PathBuf> {
    const CONFIG: &str = "zig-O2";
    let tool = |name| debian::program(&format!("mipsel-linux-gnu-{name}"), &["binutils-mipsel-linux-gnu"]);
    let mut objects = SQLITE.objects(CONFIG)?;
    objects.push(
        Build::new(CONFIG, "tests/workloads/sqlite.c")?
            .flags(SQLITE.flags(CONFIG)?)
            .flags(["-g0"])
            .object()?,
    );
    let mut nm = Command::new(tool("nm")?);
    let symbols =
        nm.args(["--defined-only", "--extern-only", "--format=just-symbols"]).args(&objects).stdout_text()?;

    let (mut copies, mut calls) = (Vec::new(), String::new());
    for copy in 0..count {
        let renames: Vec<String> =
            symbols.lines().map(|name| format!("--redefine-sym={name}={name}_{copy}")).collect();
        for object in &objects {
            let key = Key::default().with_file(object)?.with(renames.concat());
            let folder = cache::entry(&format!("builds/{}", key.hex()), |folder| {
                let mut objcopy = Command::new(tool("objcopy")?);
                objcopy.args(&renames).arg(object).arg(folder.join("copy.o")).stdout_text().map(drop)
            })?;
            copies.push(folder.join("copy.o"));
        }
        calls += &format!("int main_{copy}(int, char **); if (main_{copy}(argc, argv)) return 1;\n");
    }
    let main = format!("int main(int argc, char **argv) {{\n{calls}}}\n");
    Build::from_text(CONFIG, "copies.c", &main)?.sources(copies).executable()
}
