//! Real libraries print the native checksum under `java -jar` on both JDKs, and all their methods are
//! short enough to compile.

use std::process::{Command, ExitCode};

use libtest_mimic::{Arguments, Trial};
use nestedvm_tests::class_file::ensure_methods_compile;
use nestedvm_tests::workloads::{self, Group, Workload};
use nestedvm_tests::{Context, Invocation, Jar, Jdk, Result, full};

fn main() -> ExitCode {
    let mut trials = Vec::new();
    for workload in workloads::ALL {
        let configs: &[&str] = match (workload.name(), workload.group) {
            _ if full() => &[
                "native-O2",
                "zig-O2",
                "gcc-O2",
                "zig-O2-be",
                "zig-O2-stripped",
                "gcc-O2-stripped",
                "gcc-O2-dynamic",
            ],
            ("zlib" | "lua", _) => &["native-O2", "zig-O2", "gcc-O2", "gcc-O2-be-stripped"],
            ("linpack" | "containers", _) => &["gcc-O2"],
            (_, Group::Core) => &["zig-O2", "gcc-O2"],
            _ => &[],
        };
        for &config in configs {
            let test = move || check(workload, config).map_err(|error| format!("{error:#}").into());
            trials.push(Trial::test(format!("{}::{config}", workload.name()), test));
        }
    }
    libtest_mimic::run(&Arguments::from_args(), trials).exit_code()
}

fn check(workload: &Workload, config: &str) -> Result<()> {
    let executable = workload.build(config)?;
    // The second round runs largely in C2's code, and must agree with the first.
    let invocation = Invocation::with_args(&["2"]);
    if config.starts_with("native") {
        return workload.round_times(&invocation.run(&mut Command::new(executable))?).map(drop);
    }
    let jar = Jar::translate(&executable, &[])?;
    for release in [17, 25] {
        let outcome = jar.run(&Jdk::release(release)?, &invocation)?;
        workload
            .round_times(&outcome)
            .with_context(|| format!("{} on JDK {release}", executable.display()))?;
    }
    ensure_methods_compile(&jar).map(drop)
}
