//! The typed Java API: the libraries in `tests/api/c`, called by the checks in `tests/api/java`.

use std::ffi::OsString;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;

use nestedvm_tests::java_api::cc;
use nestedvm_tests::java_source::EMIT_JAVA;
use nestedvm_tests::{Invocation, Jar, Jdk, Result, Run, ensure, full, jar, root, sidecar};
use tempfile::TempDir;

const TYPES_SOURCES: &str = "values.c structs.c callbacks.c";
const TYPES_CHECKS: &str = "ValueChecks StructChecks CallbackChecks";

/// Jars, and the Java that calls them.
struct Workspace {
    folder: TempDir,
    class_path: Vec<PathBuf>,
}

impl Workspace {
    fn new() -> Result<Self> {
        let folder = tempfile::tempdir()?;
        Ok(Self { class_path: vec![folder.path().join("classes")], folder })
    }

    fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    /// `how` is a compiler and its flags.
    fn compile(&self, class: &str, how: &str, sources: &str) -> Result<PathBuf> {
        let elf = self.path(&format!("{class}.elf"));
        let (compiler, flags) = how.split_once(' ').unwrap_or((how, ""));
        let mut command = cc(if sources.ends_with(".cpp") { "c++" } else { "cc" }, compiler)?;
        command.args(flags.split_whitespace()).args(["-Wall", "-Wextra", "-Werror", "-o"]).arg(&elf);
        command.args(sources.split(' ').map(|file| Path::new("tests/api/c").join(file))).stdout_text()?;
        Ok(elf)
    }

    /// Puts `com.acme.<class>` on the class path.
    fn add(&mut self, class: &str, how: &str, sources: &str) -> Result<()> {
        let jar = self.path(&format!("{class}.jar"));
        let mut translate = Command::new(sidecar()?);
        translate.arg("translate").arg(self.compile(class, how, sources)?).arg("-o").arg(&jar);
        translate.arg(format!("--class=com.acme.{class}")).arg("--sources-jar").arg(self.path("sources.jar"));
        translate.stdout_text()?;
        self.class_path.push(jar);
        Ok(())
    }

    fn class_path(&self) -> Result<OsString> {
        Ok(std::env::join_paths(&self.class_path)?)
    }

    fn javac(&self) -> Result<Command> {
        let mut javac = Jdk::usual()?.tool("javac");
        javac.args(["-J-XX:TieredStopAtLevel=1", "-encoding", "UTF-8", "-Xlint:all,-path", "-Werror", "-d"]);
        javac.arg(self.path("classes")).arg("-cp").arg(self.class_path()?);
        Ok(javac)
    }

    /// Runs every check in the named classes.
    fn check(&self, jdk: &Jdk, classes: &str) -> Result<()> {
        let sources = root().join("tests/api/java");
        let files = classes.split(' ').map(|class| sources.join(format!("{class}.java")));
        self.javac()?.arg("-sourcepath").arg(&sources).args(files).stdout_text()?;
        let mut java = jar::java(jdk);
        java.args(["-Xmx256m", "-cp"]).arg(self.class_path()?).arg("Checks").args(classes.split(' '));
        ensure!(java.current_dir(&self.folder).stdout_text()?.starts_with("ok "), "no check ran");
        Ok(())
    }
}

fn check_types(how: &str) -> Result<()> {
    let mut workspace = Workspace::new()?;
    workspace.add("Types", &format!("{how} --library"), TYPES_SOURCES)?;
    workspace.check(&Jdk::usual()?, TYPES_CHECKS).map_err(|error| error.context(how.to_owned()))
}

#[test]
fn every_type_with_zig() -> Result<()> {
    ["zig", "zig -EB", "zig -EB -msoft-float"].into_iter().try_for_each(check_types)
}

#[test]
fn every_type_with_gcc() -> Result<()> {
    ["mipsel", "mips"].into_iter().try_for_each(check_types)
}

#[test]
fn every_type_through_java_source() -> Result<()> {
    let mut workspace = Workspace::new()?;
    let elf = workspace.compile("Types", "zig --library", TYPES_SOURCES)?;
    let jar = Jar::translate(&elf, &[EMIT_JAVA, "--class=com.acme.Types"])?;
    workspace.class_path.push(jar.path.clone());
    workspace.check(&Jdk::usual()?, TYPES_CHECKS)
}

#[test]
fn every_type_with_other_flags() -> Result<()> {
    let long = [
        "zig -msoft-float",
        "zig -O0 -gdwarf-5",
        "zig -fPIE -pie",
        "mipsel -O0 -gdwarf-2",
        "mipsel -O3 -flto",
        "mipsel -gz -fdebug-types-section",
    ];
    ["mips -Os -fPIC -gdwarf-3"]
        .into_iter()
        .chain(long.into_iter().filter(|_| full()))
        .try_for_each(check_types)
}

#[test]
fn the_sources_jar_compiles_to_the_same_api() -> Result<()> {
    let mut workspace = Workspace::new()?;
    workspace.add("Types", "zig --library", TYPES_SOURCES)?;
    let members = || -> Result<Vec<String>> {
        let mut javap = Jdk::usual()?.tool("javap");
        javap.args(["-protected", "-constants", "-cp"]).arg(workspace.class_path()?);
        let classes =
            ["", "$everything", "$unary", "$Imports"].map(|member| format!("com.acme.Types{member}"));
        let text = javap.args(classes).stdout_text()?;
        // javac adds a bridge, and the line that names the source file.
        let lines = text
            .lines()
            .filter(|line| !line.starts_with("Compiled") && !line.contains(" dev.nestedvm.View "));
        Ok(lines.map(str::to_owned).collect())
    };
    let assembled = members()?;

    zip::ZipArchive::new(File::open(workspace.path("sources.jar"))?)?.extract(workspace.path("sources"))?;
    let files =
        ["Types", "Types_Main"].map(|class| workspace.path(&format!("sources/com/acme/{class}.java")));
    let source = fs::read_to_string(&files[0])?;
    for prototype in [
        "uint32_t checksum(const char *data, size_t length)",
        "float call_floats(float (*function)(float, float, float))",
        "const char *show(const char *format, ...)",
        "short grid[2][3]",
        "int sign : 9",
    ] {
        ensure!(source.contains(prototype), "the source lacks {prototype}");
    }
    workspace.javac()?.arg("-Xdoclint:all,-missing").args(files).stdout_text()?;
    assert_eq!(members()?, assembled);
    workspace.check(&Jdk::usual()?, TYPES_CHECKS)
}

#[test]
fn instances_stay_under_control() -> Result<()> {
    [("zig --library", Jdk::release(25)?), ("mips --library", Jdk::usual()?)].into_iter().try_for_each(
        |(how, jdk)| {
            let mut workspace = Workspace::new()?;
            workspace.add("Control", how, "control.c")?;
            workspace.check(&jdk, "ControlChecks")
        },
    )
}

#[test]
fn programs_and_cxx_are_libraries_too() -> Result<()> {
    let mut workspace = Workspace::new()?;
    workspace.add("Program", "zig -g", "program.c")?;
    workspace.add("Bare", "mips", "program.c")?;
    workspace.add("Classes", "mipsel --library", "classes.cpp")?;
    workspace.check(&Jdk::usual()?, "ProgramChecks ClassChecks")
}

#[test]
fn running_a_program_loads_none_of_the_api() -> Result<()> {
    let workspace = Workspace::new()?;
    let jar = Jar::translate(&workspace.compile("Program", "zig -g", "program.c")?, &[])?;
    let mut java = jar::java(&Jdk::usual()?);
    let loaded =
        Invocation::with_args(&[]).run(java.arg("-verbose:class").arg("-jar").arg(&jar.path))?.stdout;
    ensure!(loaded.contains("dev.nestedvm.Launcher ") && !loaded.contains("dev.nestedvm.Library "));
    Ok(())
}

#[test]
fn patterns_choose_the_exports() -> Result<()> {
    let workspace = Workspace::new()?;
    let elf = workspace.compile("Control", "zig --library", "control.c")?;
    let translate = |patterns: &[&str]| {
        let mut command = Command::new(sidecar()?);
        command.arg("translate").arg(&elf).args(["-o", "out.jar", "--manifest", "out.json"]);
        command.args(patterns.iter().map(|pattern| format!("--export={pattern}")));
        command.current_dir(&workspace.folder).outcome()
    };
    translate(&["do_*", "!*exit", "c?unt", "getenv"])?.success()?;
    let manifest: serde_json::Value = serde_json::from_slice(&fs::read(workspace.path("out.json"))?)?;
    let exports = manifest["exports"].as_array().into_iter().flatten();
    let declarations: Vec<_> = exports.filter_map(|export| export["declaration"].as_str()).collect();
    assert_eq!(declarations, ["int count", "void do_abort(void)", "char *getenv(const char *name)"]);

    let refused = translate(&["do_nothing"])?;
    ensure!(refused.status == 1 && refused.stderr.contains("--export do_nothing matches no"), "{refused:?}");
    Ok(())
}

#[test]
fn damaged_debug_information_costs_only_the_types() -> Result<()> {
    let workspace = Workspace::new()?;
    let elf = workspace.compile("Program", "mipsel -g", "program.c")?;
    fs::write(workspace.path("noise"), [0x55; 100])?;
    let mut objcopy = Command::new("mipsel-linux-gnu-objcopy");
    objcopy
        .arg("--update-section=.debug_abbrev=noise")
        .arg(&elf)
        .current_dir(&workspace.folder)
        .stdout_text()?;
    let mut translate = Command::new(sidecar()?);
    translate.arg("translate").arg(&elf).arg("-o").arg(workspace.path("out.jar"));
    let outcome = translate.outcome()?;
    ensure!(outcome.status == 0 && outcome.stderr.contains("no typed methods were generated"), "{outcome:?}");
    Ok(())
}
