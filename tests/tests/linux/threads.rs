//! Threaded programs, run again and again, since a race may show only now and then.

use std::path::Path;

use nestedvm_tests::libraries::XZ;
use nestedvm_tests::{Build, Invocation, Jar, Jdk, Result, oracle};

use crate::embedding::run_java;
use crate::{here, repeats};

const CONFIGS: [&str; 2] = ["gcc-O2", "zig-O2"];

fn always_agrees_with_qemu(elf: &Path) -> Result<()> {
    let expected = oracle::qemu(elf, &Invocation::default())?;
    assert_eq!(expected.status, 0);
    let jar = Jar::translate(elf, &[])?;
    jar.run(&Jdk::usual()?, &Invocation::default())?.ensure_matches(&expected)?;
    // Starting a JVM would cost more than a run, so the series is of instances in one.
    let runs = repeats(3, 100);
    let outputs = run_java(&Jdk::usual()?, &jar, "Repeat", &[&runs.to_string()])?;
    let outputs: Vec<_> = outputs.split_terminator('\0').collect();
    assert_eq!(outputs.len(), runs);
    for (run, output) in outputs.into_iter().enumerate() {
        assert_eq!(output, expected.stdout, "run {run} of {}", elf.display());
    }
    Ok(())
}

#[test]
fn xz_compresses_with_four_threads() -> Result<()> {
    let common = (XZ.sources)()?.join("common");
    for config in CONFIGS {
        let build = XZ
            .link(config, here("programs/parallel_xz.c"))?
            .sources(["stream_encoder_mt.c", "outqueue.c"].map(|file| common.join(file)))
            .flags(["-pthread", "-DMYTHREAD_POSIX", "-DHAVE_CLOCK_GETTIME"]);
        always_agrees_with_qemu(&build.executable()?)?;
    }
    Ok(())
}

#[test]
fn mutexes_and_condition_variables_hold_under_stress() -> Result<()> {
    for config in CONFIGS {
        let build = Build::new(config, "tests/programs/linux/threads.c")?.flags(["-pthread"]);
        always_agrees_with_qemu(&build.executable()?)?;
    }
    Ok(())
}
