//! `cargo xtask bench-linux`: system calls, beside the same C built for this machine.

use std::process::Command;

use anyhow::{Context, Result};
use nestedvm_tests::{Build, Invocation, Jar, Jdk, jar};

const SOURCE: &str = "tests/workloads/system-calls.c";

#[derive(clap::Args)]
pub struct Args {
    /// The JDK release to run on
    #[arg(long, default_value_t = 25)]
    jdk: u32,
    /// How to compile the guest
    #[arg(long, default_value = "zig-O2")]
    config: String,
}

/// Each operation's name and microseconds.
fn times(command: &mut Command) -> Result<Vec<(String, f64)>> {
    let output = Invocation::default().run(command)?.success()?;
    let parse = |line: &str| {
        let (name, nanoseconds) = line.split_once('\t').context("expected a name and a time")?;
        Ok((name.to_owned(), nanoseconds.parse::<f64>()? / 1e3))
    };
    output.lines().map(parse).collect()
}

pub fn run(args: &Args) -> Result<()> {
    let jdk = Jdk::release(args.jdk)?;
    let guest = Jar::translate(&Build::new(&args.config, SOURCE)?.executable()?, &[])?;
    let native = times(&mut Command::new(Build::new("native-O2", SOURCE)?.executable()?))?;
    let unconfined = times(&mut guest.command(&jdk))?;
    let mount = ["-Dnestedvm.mount=/work=.", "-Dnestedvm.directory=/work", "-jar"];
    let confined = times(jar::java(&jdk).args(mount).arg(&guest.path))?;

    println!("| Microseconds | Native | Unconfined | Confined |\n|---|---|---|---|");
    for (((name, native), (_, unconfined)), (_, confined)) in native.iter().zip(unconfined).zip(confined) {
        let beside = |time: f64| format!("{time:.2} ({:.1}x)", time / native);
        println!("| {name} | {native:.2} | {} | {} |", beside(unconfined), beside(confined));
    }
    Ok(())
}
