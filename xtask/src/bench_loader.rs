//! `cargo xtask bench-loader`: how long a Java program takes to load zlib from bytes.

use std::path::Path;

use anyhow::Result;
use nestedvm_tests::jar::sidecar_in_profile;
use nestedvm_tests::java_api::build_library;
use nestedvm_tests::libraries::ZLIB;
use nestedvm_tests::loader::LoaderJars;
use nestedvm_tests::{Jdk, Run};

const RELOADS: &str = "200";

#[derive(clap::Args)]
pub struct Args {
    /// The JDK's feature release
    #[arg(long, default_value_t = 25)]
    jdk: u32,
    /// How many JVMs each median is taken over
    #[arg(long, default_value_t = 9, value_parser = clap::value_parser!(u16).range(1..))]
    runs: u16,
}

pub fn run(args: &Args) -> Result<()> {
    let (jdk, folder) = (Jdk::release(args.jdk)?, tempfile::tempdir()?);
    let elf = folder.path().join("zlib.elf");
    build_library(&ZLIB, "-O2", &[], &elf)?;
    let jars = LoaderJars::with_classes(&sidecar_in_profile("release")?, &["tests/tests/loader/Zlib.java"])?;
    let figures = |cache: &Path, more: &[&str]| -> Result<Vec<f64>> {
        let output = jars.java(&jdk, cache)?.arg("Zlib").arg(&elf).args(more).stdout_text()?;
        Ok(output.lines().map(str::parse).collect::<Result<_, _>>()?)
    };

    let (mut cold, mut cached) = (Vec::new(), Vec::new());
    for _ in 0..args.runs {
        let cache = tempfile::tempdir()?;
        cold.push(figures(cache.path(), &[])?);
        cached.push(figures(cache.path(), &[])?);
    }
    println!("| In a new JVM | Loaded | First call returned |\n|---|--:|--:|");
    for (name, mut runs) in [("empty cache", cold), ("from the cache", cached)] {
        let [loaded, called] = [0, 1].map(|column| {
            runs.sort_by(|a, b| a[column].total_cmp(&b[column]));
            runs[runs.len() / 2][column] / 1e6
        });
        println!("| {name} | {loaded:.0} ms | {called:.0} ms |");
    }
    let many = figures(folder.path(), &[RELOADS])?;
    println!("\nIn a warm JVM, a load and a call take {:.1} ms.", many[3] / 1e6);
    println!("{RELOADS} of them take metaspace from {:.2} to {:.2} MB.", many[2] / 1e6, many[4] / 1e6);
    Ok(())
}
