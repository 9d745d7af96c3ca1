//! The three ways to install the sidecar, each from a fresh clone of the last commit.

use std::path::Path;
use std::process::Command;

use nestedvm_tests::{Result, Run, full, root};

use crate::Folder;

#[test]
fn a_packaged_crate_carries_the_runtime_sources() -> Result<()> {
    let mut list = Command::new("cargo");
    list.args(["package", "--package", "nestedvm", "--list", "--allow-dirty"]).current_dir(root());
    assert!(list.stdout_text()?.lines().any(|file| file == "runtime/dev/nestedvm/Launcher.java"));
    Ok(())
}

#[test]
fn each_install_does_the_main_job_outside_the_checkout() -> Result<()> {
    if !full() {
        return Ok(());
    }
    let folder = Folder::new()?;
    let run = |program: &str, arguments: &str| {
        let mut command = folder.prepare(Command::new(program), arguments);
        command.env("CARGO_TARGET_DIR", root().join("target/install-test")).stdout_text()
    };
    folder.prepare(Command::new("git"), "clone").args([root(), Path::new("clone")]).stdout_text()?;
    run("cargo", "package --manifest-path clone/sidecar/Cargo.toml --no-verify")?;
    let packaged = format!("nestedvm-{}", env!("CARGO_PKG_VERSION"));
    folder
        .prepare(Command::new("tar"), "xf")
        .arg(root().join(format!("target/install-test/package/{packaged}.crate")))
        .stdout_text()?;

    let origins = [
        ("path", "--path clone/sidecar".to_owned()),
        ("git", format!("--git file://{} nestedvm", folder.path("clone").display())),
        ("crate", format!("--path {packaged}")),
    ];
    for (name, origin) in &origins {
        run("cargo", &format!("install --debug --locked --root {name} {origin}"))?;
    }
    run("rm", &format!("-rf clone {packaged}"))?;
    for (name, _) in origins {
        let installed = Command::new(folder.path(name).join("bin/nestedvm"));
        folder.prepare(installed, "translate report.elf -o a.jar").env_clear().stdout_text()?;
        assert!(folder.jdk("java", "-jar a.jar")?.success()?.ends_with("] none\n"), "{name}");
    }
    Ok(())
}
