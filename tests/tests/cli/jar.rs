//! The jar, its POM and its manifest.

use std::fs;
use std::process::Command;

use nestedvm_tests::{Result, Run, root};
use serde_json::{Value, json};

use crate::Folder;

fn strings(array: &Value) -> impl Iterator<Item = &str> {
    array.as_array().into_iter().flatten().filter_map(Value::as_str)
}

#[test]
fn translating_needs_no_jdk_and_the_jar_is_the_program() -> Result<()> {
    let folder = Folder::new()?;
    folder.command("translate report.elf -o new/folder/a.jar")?.env_clear().stdout_text()?;
    for launch in [
        "-jar new/folder/a.jar",
        "-cp new/folder/a.jar nestedvm.report.Report",
        "-p new/folder -m nestedvm.report",
    ] {
        let outcome = folder.jdk("java", &format!("{launch} one two"))?;
        assert!(
            outcome.status == 2 && outcome.stdout.ends_with("[one][two] none\n"),
            "{launch}: {outcome:?}"
        );
    }
    Ok(())
}

#[test]
fn a_jar_without_the_runtime_runs_beside_it() -> Result<()> {
    let folder = Folder::new()?;
    // The name crosses the manifest's line limit in the middle of a character.
    let class = format!("com.acme.x{}.Tool", "ü".repeat(40));
    folder.nestedvm(&format!("translate report.elf -o a.jar --no-runtime --class {class}"))?.success()?;
    assert!(!folder.jdk("jar", "tf a.jar")?.success()?.contains("dev/nestedvm"));
    folder.nestedvm("runtime -o runtime.jar")?.success()?;
    let outcome = folder.jdk("java", "-Xbootclasspath/a:runtime.jar -jar a.jar one")?;
    assert!(outcome.status == 1 && outcome.stdout.ends_with("[one] none\n"), "{outcome:?}");
    Ok(())
}

#[test]
fn outputs_do_not_depend_on_folder_threads_or_time_zone() -> Result<()> {
    let outputs = |threads, zone| -> Result<_> {
        let folder = Folder::new()?;
        folder.add("crash.elf", &crate::build("gcc-O2-g", "crash.cpp")?)?;
        let mut command =
            folder.command("translate -o a.jar --manifest a.json --sources-jar s.jar --artifact a:b:1")?;
        command
            .arg(folder.path("crash.elf"))
            .env("RAYON_NUM_THREADS", threads)
            .env("TZ", zone)
            .stdout_text()?;
        Ok([
            fs::read(folder.path("a.jar"))?,
            fs::read(folder.path("a.json"))?,
            fs::read(folder.path("s.jar"))?,
        ])
    };
    assert!(outputs("1", "UTC")? == outputs("7", "JST-9")?);
    Ok(())
}

#[test]
fn the_manifest_describes_the_jar() -> Result<()> {
    let folder = Folder::new()?;
    folder
        .nestedvm("translate report.elf -o a.jar --manifest a.json --no-runtime --class com.acme.Tool")?
        .success()?;
    let manifest = folder.json("a.json")?;

    let classes = strings(&manifest["classes"]).map(|class| class.replace('.', "/") + ".class");
    let mut described: Vec<_> = classes.chain(strings(&manifest["resources"]).map(str::to_owned)).collect();
    let listing = folder.jdk("jar", "tf a.jar")?.success()?;
    let mut entries: Vec<_> = listing.lines().filter(|name| !name.starts_with("META-INF/")).collect();
    described.sort();
    entries.sort();
    assert_eq!(described, entries);

    let digest = folder.prepare(Command::new("sha256sum"), "report.elf").stdout_text()?;
    let size = folder.path("report.elf").metadata()?.len();
    assert_eq!(manifest["inputs"], json!([{"name": "report.elf", "sha256": digest[..64], "size": size}]));
    assert_eq!(manifest["entryClass"], "com.acme.Tool");
    assert_eq!(manifest["runtime"]["version"], env!("CARGO_PKG_VERSION"));
    assert_eq!(manifest["runtime"]["bundled"], false);

    let schema: Value = serde_json::from_str(&folder.nestedvm("schema")?.success()?)?;
    let mut required: Vec<_> = strings(&schema["required"]).collect();
    required.sort();
    assert!(manifest.as_object().unwrap().keys().eq(required));
    Ok(())
}

#[test]
fn standard_output_is_added_to_and_not_replaced() -> Result<()> {
    let folder = Folder::new()?;
    fs::write(folder.path("log"), "earlier\n")?;
    let log = fs::File::options().append(true).open(folder.path("log"))?;
    folder.command("translate report.elf -o a.jar --manifest /dev/stdout")?.stdout(log).visibly()?;
    assert!(fs::read_to_string(folder.path("log"))?.starts_with("earlier\n{"));
    Ok(())
}

#[test]
fn the_published_schema_is_current() -> Result<()> {
    let published = fs::read_to_string(root().join("docs/manifest.schema.json"))?;
    let current = Folder::new()?.nestedvm("schema")?.success()?;
    assert!(published == current, "run `nestedvm schema > docs/manifest.schema.json`");
    Ok(())
}

#[test]
fn maven_installs_the_jar_by_its_own_pom() -> Result<()> {
    let folder = Folder::new()?;
    folder.nestedvm("translate report.elf -o a.jar --no-runtime --artifact com.acme:tool:1.0")?.success()?;
    let install =
        "--batch-mode org.apache.maven.plugins:maven-install-plugin:3.1.4:install-file -Dfile=a.jar";
    folder.prepare(Command::new("mvn"), install).arg("-DlocalRepositoryPath=repository").stdout_text()?;
    let installed = folder.path("repository/com/acme/tool/1.0");
    assert_eq!(fs::read(installed.join("tool-1.0.jar"))?, fs::read(folder.path("a.jar"))?);
    assert!(fs::read_to_string(installed.join("tool-1.0.pom"))?.contains("<artifactId>nestedvm-runtime<"));
    Ok(())
}
