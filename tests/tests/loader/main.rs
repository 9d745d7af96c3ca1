//! Loading ELF files at run time, with `nestedvm-loader` and without it. Most assertions are in Java.

mod guests;

use std::path::Path;
use std::process::Command;
use std::sync::{Arc, Mutex, Weak};

use nestedvm_tests::java_api::{build_library, cc};
use nestedvm_tests::libraries::ZLIB;
use nestedvm_tests::loader::LoaderJars;
use nestedvm_tests::tools::debian;
use nestedvm_tests::{Jdk, PathText, Result, Run, ensure, full, jar, list, root, sidecar};
use tempfile::TempDir;

const SOURCES: [&str; 4] = [
    "tests/api/java/Checks.java",
    "tests/tests/loader/CommonChecks.java",
    "tests/tests/loader/LoaderChecks.java",
    "tests/tests/loader/Zlib.java",
];

/// The files that `sample.c` becomes, with their compilers and flags.
const SAMPLES: [(&str, &str, &str); 5] = [
    ("sample.elf", "zig", "--library"),
    ("big-endian.elf", "mips", "--library"),
    ("soft-float.elf", "zig", "--library -msoft-float"),
    ("stripped.elf", "zig", "-s"),
    ("importing.elf", "zig", "--library -DWITH_IMPORT"),
];
const SAMPLE: &str = "tests/tests/loader/sample.c";

/// Where Debian's cross compiler keeps the dynamic linker and the C library.
const TOOLCHAIN: &str = "/usr/mipsel-linux-gnu";

/// The JIT's profiles of the JDK's own methods would take metaspace too.
const WITHOUT_PROFILES: &str = "-XX:TieredStopAtLevel=1";

/// Links dynamically, as the cross compiler does by default.
fn cross_compile(source: impl AsRef<Path>, flags: &str, output: &Path) -> Result<()> {
    let driver =
        if source.as_ref().suffix() == "cpp" { "mipsel-linux-gnu-g++" } else { "mipsel-linux-gnu-gcc" };
    let mut gcc = Command::new(debian::program(driver, &["g++-mipsel-linux-gnu"])?);
    gcc.arg("-O2").args(flags.split_whitespace()).arg(source.as_ref()).args(["-lm", "-o"]).arg(output);
    gcc.current_dir(root()).stdout_text().map(drop)
}

/// The jars and the files to load, shared by the tests that run together.
struct Setup {
    jars: LoaderJars,
    folder: TempDir,
}

impl Setup {
    fn shared() -> Result<Arc<Self>> {
        static LIVE: Mutex<Weak<Setup>> = Mutex::new(Weak::new());
        let mut live = LIVE.lock().expect("no test panics while it builds");
        let setup = live.upgrade().map_or_else(|| Self::new().map(Arc::new), Ok)?;
        *live = Arc::downgrade(&setup);
        Ok(setup)
    }

    fn new() -> Result<Self> {
        let folder = tempfile::tempdir()?;
        for (name, compiler, flags) in SAMPLES {
            let output = folder.path().join(name);
            cc("cc", compiler)?.args(flags.split(' ')).args([SAMPLE, "-o"]).arg(output).stdout_text()?;
        }
        cross_compile(SAMPLE, "", &folder.path().join("dynamic.elf"))?;
        let shared = |flags: &str, name: &str| {
            cross_compile(
                "tests/tests/loader/needed.c",
                &format!("-shared -fPIC {flags}"),
                &folder.path().join(name),
            )
        };
        shared("-DVARIANT=1 -Wl,-soname,libneeded.so", "libneeded1.so")?;
        shared("-DVARIANT=2 -Wl,-soname,libneeded.so", "libneeded2.so")?;
        let needs = format!("-Wl,--no-as-needed,-rpath,$ORIGIN -L{} -lneeded1", folder.path().display());
        shared(&needs, "libneeding.so")?;
        build_library(&ZLIB, "-O2", &[], &folder.path().join("zlib.elf"))?;
        Ok(Self { jars: LoaderJars::with_classes(&sidecar()?, &SOURCES)?, folder })
    }

    fn java(&self, jdk: &Jdk, cache: impl AsRef<Path>) -> Result<Command> {
        let mut java = self.jars.java(jdk, cache.as_ref())?;
        java.current_dir(&self.folder).env("LC_ALL", "C.UTF-8");
        Ok(java)
    }

    fn check(&self, java: &mut Command, classes: &[&str]) -> Result<()> {
        java.arg(format!("-Dlibraries={TOOLCHAIN}/lib")).arg("Checks").args(classes);
        let output = java.current_dir(&self.folder).env("LC_ALL", "C.UTF-8").stdout_text()?;
        ensure!(output.starts_with("ok "), "no check ran");
        Ok(())
    }
}

#[test]
fn the_loader_translates() -> Result<()> {
    let (setup, cache) = (Setup::shared()?, tempfile::tempdir()?);
    let mut java = setup.java(&Jdk::usual()?, &cache)?;
    setup.check(java.arg("-Dtranslated=true"), &["CommonChecks", "LoaderChecks"])
}

#[test]
fn the_bare_runtime_interprets() -> Result<()> {
    let setup = Setup::shared()?;
    let mut java = jar::java(&Jdk::usual()?);
    java.arg("-cp").arg(std::env::join_paths([setup.jars.classes(), setup.jars.runtime()])?);
    setup.check(&mut java, &["CommonChecks"])
}

#[test]
fn two_hundred_loads_leave_no_classes_behind() -> Result<()> {
    let (setup, cache) = (Setup::shared()?, tempfile::tempdir()?);
    for release in if full() { &[17, 25][..] } else { &[25] } {
        let mut java = setup.java(&Jdk::release(*release)?, &cache)?;
        let output = java.args([WITHOUT_PROFILES, "Zlib", "zlib.elf", "200"]).stdout_text()?;
        let figures = output.lines().map(str::parse).collect::<Result<Vec<u64>, _>>()?;
        ensure!(figures[4] < figures[2] + (64 << 10), "metaspace went from {} to {}", figures[2], figures[4]);
    }
    Ok(())
}

#[test]
fn eight_jvms_fill_one_cache_at_once() -> Result<()> {
    let (setup, cache) = (Setup::shared()?, tempfile::tempdir()?);
    let load = || setup.java(&Jdk::usual()?, &cache)?.args(["Zlib", "zlib.elf"]).stdout_text().map(drop);
    std::thread::scope(|scope| {
        let jvms: Vec<_> = (0..8).map(|_| scope.spawn(load)).collect();
        jvms.into_iter().try_for_each(|jvm| jvm.join().expect("no thread panics"))
    })?;
    for folder in ["jars", "sidecars"] {
        let files = list(&cache.path().join(folder))?;
        ensure!(files.len() == 1, "the cache holds {files:?}");
    }
    Ok(())
}
