//! What users made with a release still works. Each folder here is what `store.sh` kept of one.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use nestedvm_tests::tools::debian;
use nestedvm_tests::{Jar, Jdk, Result, Run, ensure, jar, root, sidecar};
use serde_json::Value;
use tempfile::TempDir;

const RELEASES: [&str; 1] = ["0.1.0"];

fn here(name: &str) -> PathBuf {
    root().join("tests/tests/release").join(name)
}

fn todays_runtime(folder: &TempDir) -> Result<PathBuf> {
    let runtime = folder.path().join("runtime.jar");
    Command::new(sidecar()?).args(["runtime", "-o"]).arg(&runtime).stdout_text()?;
    Ok(runtime)
}

#[test]
fn stored_jars_run_on_todays_runtime() -> Result<()> {
    let folder = tempfile::tempdir()?;
    let runtime = todays_runtime(&folder)?;
    for stored in RELEASES.map(here) {
        let qemu = debian::program("qemu-mipsel", &["qemu-user"])?;
        // qemu wants the right to execute, which a checkout may not keep.
        let elf = folder.path().join("stored.elf");
        Command::new("install").arg(stored.join("stored.elf")).arg(&elf).stdout_text()?;
        let expected = Command::new(qemu).arg(elf).outcome()?;
        ensure!(expected.status == 3, "{expected:?}");
        let class_path =
            std::env::join_paths([&runtime, &stored.join("stored.jar"), &stored.join("caller.jar")])?;
        for jdk in [Jdk::release(17)?, Jdk::release(25)?] {
            let run = |class| jar::java(&jdk).arg("-cp").arg(&class_path).arg(class).outcome();
            run("com.acme.Stored")?.ensure_matches(&expected)?;
            assert_eq!(run("Caller")?.success()?, include_str!("Caller.out"));
        }
    }
    Ok(())
}

#[test]
fn the_runtime_has_every_member_that_stored_classes_can_link_to() -> Result<()> {
    let folder = tempfile::tempdir()?;
    let runtime = todays_runtime(&folder)?;
    let mut java = Jdk::usual()?.tool("java");
    let listing = java.arg("-cp").arg(&runtime).arg(here("Members.java")).arg(&runtime).stdout_text()?;
    let today: BTreeSet<_> = listing.lines().collect();
    for release in RELEASES {
        let listing = fs::read_to_string(here(release).join("members.txt"))?;
        let then: BTreeSet<_> = listing.lines().collect();
        let lost: Vec<_> = then.difference(&today).collect();
        ensure!(lost.is_empty(), "code made by {release} may need {lost:#?}");
        let classes: BTreeSet<_> = then.iter().map(|line| line.split(' ').next()).collect();
        let burdens = |line: &&&str| line.contains(" abstract ") && classes.contains(&line.split(' ').next());
        let new: Vec<_> = today.difference(&then).filter(burdens).collect();
        ensure!(new.is_empty(), "code made by {release} does not implement {new:#?}");
    }
    Ok(())
}

#[test]
fn manifests_keep_their_properties_and_stay_valid() -> Result<()> {
    let read = |path: &Path| -> Result<Value> { Ok(serde_json::from_slice(&fs::read(path)?)?) };
    let schema = read(&root().join("docs/manifest.schema.json"))?;
    for stored in RELEASES.map(here) {
        let folder = tempfile::tempdir()?;
        let manifest = folder.path().join("today.json");
        let options =
            ["--class=com.acme.Stored", "--no-runtime", &format!("--manifest={}", manifest.display())];
        Jar::translate(&stored.join("stored.elf"), &options)?;
        let (then, today) = (read(&stored.join("stored.json"))?, read(&manifest)?);
        for unchanged in ["schemaVersion", "entryClass", "module", "exports"] {
            assert_eq!(then[unchanged], today[unchanged]);
        }
        compare(&then, &today, &schema, &schema)?;
    }
    Ok(())
}

/// Today's value has all the old one's properties, and today's schema requires no others.
fn compare(then: &Value, today: &Value, schema: &Value, whole_schema: &Value) -> Result<()> {
    let referred = schema["$ref"].as_str().and_then(|path| whole_schema.pointer(&path[1..]));
    let schema = referred.unwrap_or(schema);
    ensure!(std::mem::discriminant(then) == std::mem::discriminant(today), "{then} has become {today}");
    for name in schema["required"].as_array().into_iter().flatten().filter_map(Value::as_str) {
        ensure!(then.get(name).is_some(), "the schema now requires `{name}`, which is not in {then}");
    }
    for (name, value) in then.as_object().into_iter().flatten() {
        compare(value, &today[name], &schema["properties"][name], whole_schema)?;
    }
    match then.get(0) {
        Some(first) => compare(first, &today[0], &schema["items"], whole_schema),
        None => Ok(()),
    }
}
