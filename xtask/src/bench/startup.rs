//! The time from starting `java -jar` to its exit, against a plain Java hello world.

use std::process::Command;
use std::time::Instant;

use anyhow::{Result, ensure};
use nestedvm_tests::libraries::SQLITE;
use nestedvm_tests::{Build, Jar, Run};

use super::report::Report;
use super::{Bench, median};

const LAUNCHES: usize = 21;

pub fn measure(bench: &Bench, report: &Report) -> Result<()> {
    let heading = ["ms", "plain Java", "hello world", "SQLite `select 1`"];
    let mut rows = vec![heading.map(str::to_owned).to_vec()];
    for variant in bench.variants()? {
        let classes = variant.jdk.compile("xtask/java/Hello.java", ".".as_ref())?;
        variant
            .jdk
            .tool("jar")
            .args(["cfe", "hello.jar", "Hello", "Hello.class"])
            .current_dir(&classes)
            .stdout_text()?;
        let mut plain = variant.jdk.tool("java");
        plain.arg("-jar").arg(classes.path().join("hello.jar"));

        let translate = |build: Build| Jar::translate_with(variant.sidecar, &build.executable()?, &[]);
        let hello = translate(Build::new(variant.config, "tests/workloads/start-hello.c")?)?;
        let sqlite = translate(SQLITE.link(variant.config, "tests/workloads/start-sqlite.c")?)?;
        let java_jar = |jar| bench.java_jar(&variant.jdk, variant.java_option, jar);
        let mut commands = [plain, java_jar(&hello), java_jar(&sqlite)];
        let mut times: [Vec<f64>; 3] = Default::default();
        for _ in 0..LAUNCHES {
            for (command, times) in commands.iter_mut().zip(&mut times) {
                times.push(milliseconds(command)?);
            }
        }
        let [plain, hello, sqlite] = times.map(median);
        let beside_plain = |time: f64| format!("{time:.0} ({:+.0})", time - plain);
        rows.push(vec![variant.title, format!("{plain:.0}"), beside_plain(hello), beside_plain(sqlite)]);
    }
    report.table("start-up", &rows)
}

fn milliseconds(command: &mut Command) -> Result<f64> {
    let start = Instant::now();
    let output = command.output()?;
    let elapsed = start.elapsed();
    ensure!(output.status.success() && output.stdout == b"1\n", "{command:?} gave {output:?}");
    Ok(elapsed.as_secs_f64() * 1e3)
}
