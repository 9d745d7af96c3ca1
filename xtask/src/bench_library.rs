//! `cargo xtask bench-library`: what calls, callbacks, copies and instances cost, measured by JMH.

use anyhow::Result;
use nestedvm_tests::java_api::build_library;
use nestedvm_tests::libraries::ZLIB;
use nestedvm_tests::tools::maven_class_path;
use nestedvm_tests::{Jar, Jdk, Run, jar};

const JMH: [&str; 2] = ["org.openjdk.jmh:jmh-core:1.37", "org.openjdk.jmh:jmh-generator-annprocess:1.37"];

#[derive(clap::Args)]
pub struct Args {
    /// The JDK's feature release
    #[arg(long, default_value_t = 25)]
    jdk: u32,
    /// Arguments for JMH, such as a pattern of benchmark names, or `-f 3` for more forks
    #[arg(last = true)]
    jmh: Vec<String>,
}

pub fn run(args: &Args) -> Result<()> {
    let (jdk, folder) = (Jdk::release(args.jdk)?, tempfile::tempdir()?);
    let elf = folder.path().join("zlib.elf");
    build_library(&ZLIB, "-O2", &["tests/api/bench/calls.c".into()], &elf)?;
    let library = Jar::translate(&elf, &["--class=bench.Zlib"])?;
    let jmh = maven_class_path(&JMH)?;
    let own = [library.path.clone(), folder.path().to_owned()];
    let class_path = std::env::join_paths(std::env::split_paths(&jmh).chain(own))?;

    let mut javac = jdk.tool("javac");
    javac.args([
        "-Xlint:all,-processing",
        "-Werror",
        "-processor",
        "org.openjdk.jmh.generators.BenchmarkProcessor",
    ]);
    javac.arg("-cp").arg(&class_path).arg("-d").arg(folder.path());
    javac.arg("tests/api/bench/LibraryBenchmark.java").visibly()?;
    let mut java = jar::java(&jdk);
    java.arg("-cp").arg(class_path).args(["org.openjdk.jmh.Main", "-foe", "true"]).args(&args.jmh).visibly()
}
