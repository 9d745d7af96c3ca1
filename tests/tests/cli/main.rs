//! The `nestedvm` command, as its users run it.

mod bad_input;
mod inspect;
mod install;
mod jar;
mod messages;
mod run;
mod stack_traces;

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use nestedvm_tests::{Build, Jdk, Outcome, PathText, Result, Run, list, sidecar};
use serde_json::Value;
use tempfile::TempDir;

fn build(config: &str, name: &str) -> Result<Build> {
    Build::new(config, format!("tests/tests/cli/programs/{name}"))
}

/// A folder that starts with `report.elf` in it, and where commands run.
struct Folder(TempDir);

impl Folder {
    fn new() -> Result<Folder> {
        let folder = Folder(tempfile::tempdir()?);
        folder.add("report.elf", &build("zig-O2", "report.c")?)?;
        Ok(folder)
    }

    fn add(&self, name: &str, build: &Build) -> Result<()> {
        fs::copy(build.executable()?, self.path(name))?;
        Ok(())
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn names(&self, subfolder: &str) -> Result<Vec<String>> {
        Ok(list(&self.path(subfolder))?.iter().map(|path| path.name().to_owned()).collect())
    }

    fn json(&self, name: &str) -> Result<Value> {
        Ok(serde_json::from_slice(&fs::read(self.path(name))?)?)
    }

    /// `arguments` are separated by spaces.
    fn prepare(&self, mut command: Command, arguments: &str) -> Command {
        command.args(arguments.split_whitespace()).current_dir(&self.0);
        command.env("NESTEDVM_CACHE_DIR", self.path("cache")).env("LC_ALL", "C.UTF-8").env_remove("COLOUR");
        command
    }

    fn command(&self, arguments: &str) -> Result<Command> {
        Ok(self.prepare(Command::new(sidecar()?), arguments))
    }

    fn nestedvm(&self, arguments: &str) -> Result<Outcome> {
        self.command(arguments)?.outcome()
    }

    /// Runs a tool of the JDK.
    fn jdk(&self, tool: &str, arguments: &str) -> Result<Outcome> {
        self.prepare(Jdk::usual()?.tool(tool), arguments).outcome()
    }
}

#[track_caller]
fn assert_fails(outcome: &Outcome, status: i32, part: &str) {
    assert!(outcome.status == status && outcome.stderr.contains(part), "wanted {part:?} from {outcome:#?}");
}
