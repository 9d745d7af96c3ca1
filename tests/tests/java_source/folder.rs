//! The output folder: what is replaced, what stays, and what a failure leaves.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use nestedvm_tests::java_source::{EMIT_JAVA, files};
use nestedvm_tests::{Build, Outcome, Result, Run, ensure, sidecar};

fn program(config: &str, body: &str) -> Result<PathBuf> {
    let text = format!("#include <stdio.h>\nint main(int n, char **v) {{ {body} }}");
    Build::from_text(config, "program.c", &text)?.executable()
}

fn translate(elf: &Path, root: &Path, options: &[&str]) -> Result<Outcome> {
    Command::new(sidecar()?)
        .arg("translate")
        .arg(elf)
        .args([EMIT_JAVA, "-o"])
        .arg(root)
        .args(options)
        .outcome()
}

fn contents(root: &Path) -> Result<BTreeMap<PathBuf, Vec<u8>>> {
    files(root)?.iter().map(|file| Ok((file.strip_prefix(root)?.to_owned(), fs::read(file)?))).collect()
}

/// A smaller program takes a larger one's place, and leaves the folder as if that had never been there.
pub fn replacing() -> Result<()> {
    let large = program("zig-O2-g", r#"double d; scanf("%lf", &d); printf("%f", d);"#)?;
    let small = program("zig-O2-stripped", "return n;")?;
    let folder = tempfile::tempdir()?;
    let [used, fresh] = ["used", "fresh"].map(|name| folder.path().join(name));
    translate(&large, &used, &["--class=p.P"])?.success()?;
    let (before, copy) = (contents(&used)?, fs::read(used.join("p/P_0.java"))?);
    for root in [&used, &fresh] {
        translate(&small, root, &["--class=p.P_9"])?.success()?;
        fs::write(root.join("p/P_99.java"), "class P_99 {}")?;
        fs::write(root.join("p/P_0 copy.java"), &copy)?;
        fs::write(root.join("p/P.txt"), "notes")?;
    }
    let neighbours = contents(&fresh)?;
    for root in [&used, &fresh] {
        translate(&small, root, &["--class=p.P"])?.success()?;
    }
    let after = contents(&used)?;
    ensure!(after == contents(&fresh)?, "{:?} differ from a first translation's", after.keys());
    ensure!(neighbours.iter().all(|(name, bytes)| after.get(name) == Some(bytes)), "a neighbour changed");
    for obsolete in ["p/P_Frame", "p/P.symbols"] {
        let is_gone =
            |name: &PathBuf| name.to_string_lossy().starts_with(obsolete) && !after.contains_key(name);
        ensure!(before.keys().any(is_gone), "{obsolete} was not removed");
    }
    Ok(())
}

pub fn refusing() -> Result<()> {
    let (elf, other) = (program("zig-O2-stripped", "return n;")?, program("zig-O2-stripped", "return 7;")?);
    let folder = tempfile::tempdir()?;
    let root = folder.path();
    translate(&elf, root, &["--class=p.P"])?.success()?;
    for name in ["p/Own.java", "p/Data.image", "p/Late_Code.java"] {
        fs::write(root.join(name), "the user's")?;
    }
    let (before, file) = (contents(root)?, root.join("p/Own.java"));
    let unwritable = format!("--manifest={}/m.json", file.display());
    let cases: [(&Path, &Path, &[&str], i32, &str); 7] = [
        (&other, root, &["--class=p.Own"], 1, "Own.java: this file was not generated for p.Own"),
        (&other, root, &["--class=p.Data"], 1, "Data.image: this file was not generated"),
        (&other, root, &["--class=p.Late"], 1, "Late_Code.java: this file was not generated"),
        (&other, root, &["--class=p.P", &unwritable], 1, "cannot write"),
        (&other, root, &["--class=p.P", "--artifact=a:b:1"], 2, "--artifact"),
        (&other, &file, &[], 1, "this is not a folder"),
        (&file, root, &["--class=p.P"], 1, "Own.java"),
    ];
    for (input, output, options, status, message) in cases {
        let outcome = translate(input, output, options)?;
        ensure!(outcome.status == status && outcome.stderr.contains(message), "{options:?}: {outcome:?}");
        ensure!(contents(root)? == before, "{options:?} changed the folder");
    }
    Ok(())
}
