//! `nestedvm run` and its cache.

use std::fs::{self, File};
use std::os::unix::fs::PermissionsExt;
use std::time::{Duration, SystemTime};

use nestedvm_tests::{Result, Run};

use crate::{Folder, assert_fails, build};

#[test]
fn arguments_environment_and_status_pass_through() -> Result<()> {
    let folder = Folder::new()?;
    let outcome =
        folder.command("run report.elf -- @file --help")?.args(["", "a b"]).env("COLOUR", "red").outcome()?;
    assert_eq!(outcome.stdout, "[report.elf][@file][--help][][a b] red\n");
    assert_eq!((outcome.status, outcome.stderr.as_str()), (4, ""));

    let sandboxed =
        folder.command("run report.elf --sandbox --argv0 other")?.env("COLOUR", "red").stdout_text()?;
    assert_eq!(sandboxed, "[other] none\n");
    assert_eq!(
        folder.nestedvm("run report.elf --env A=b --env COLOUR=blue -J-Xmx200m")?.stdout,
        "[report.elf] blue\n"
    );
    assert_fails(
        &folder.command("run report.elf")?.env("JAVA_HOME", folder.path("none")).outcome()?,
        1,
        "install Java 17",
    );
    Ok(())
}

#[test]
fn the_cache_goes_by_content_and_options() -> Result<()> {
    let folder = Folder::new()?;
    let translates = |options: &str| -> Result<bool> {
        let outcome = folder.nestedvm(&format!("run report.elf --timings {options}"))?;
        assert_eq!(outcome.stdout, "[report.elf] none\n");
        Ok(outcome.stderr.contains("load"))
    };
    assert!(translates("")?);
    folder.add("report.elf", &build("zig-O2", "report.c")?)?;
    assert!(!translates("")?, "a newer file with the same content");
    assert!(translates("--no-line-numbers")?);
    folder.add("report.elf", &build("zig-O2-stripped", "report.c")?)?;
    assert!(translates("")?);
    assert_eq!(folder.path("cache/jars").metadata()?.permissions().mode() & 0o777, 0o700);
    Ok(())
}

#[test]
fn the_cache_drops_the_least_recently_used_and_what_a_crash_left() -> Result<()> {
    let folder = Folder::new()?;
    fs::create_dir_all(folder.path("cache/jars"))?;
    let [recent, old] = ["a", "b"].map(|digit| digit.repeat(64) + ".jar");
    for (name, hours) in [(&*recent, 1), (&*old, 2), (".nestedvm-crashed", 1), ("notes.txt", 3)] {
        let file = File::create(folder.path("cache/jars").join(name))?;
        file.set_len(300 << 20)?;
        file.set_modified(SystemTime::now() - Duration::from_secs(3600 * hours))?;
    }
    folder.nestedvm("run report.elf")?.success()?;
    let names = folder.names("cache/jars")?;
    assert!(
        names.len() == 3 && names.contains(&recent) && names.contains(&"notes.txt".to_owned()),
        "{names:?}"
    );
    Ok(())
}

#[test]
fn several_runs_fill_the_cache_at_once() -> Result<()> {
    let folder = Folder::new()?;
    std::thread::scope(|scope| {
        let runs = [(); 4].map(|()| scope.spawn(|| folder.nestedvm("run report.elf")?.success()));
        runs.into_iter().for_each(|run| assert_eq!(run.join().unwrap().unwrap(), "[report.elf] none\n"));
    });
    assert_eq!(folder.names("cache/jars")?.len(), 1);
    Ok(())
}
