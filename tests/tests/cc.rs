//! `nestedvm cc` and `nestedvm c++`, alone and as the compiler of a build system.

use std::fs;
use std::path::Path;
use std::process::Command;

use nestedvm_tests::java_api::cc;
use nestedvm_tests::tools::{debian, zig};
use nestedvm_tests::{Invocation, Result, Run, ensure, oracle, sidecar};

/// With zig's own defaults, the assertion would vanish and `sigsetjmp` would crash.
const MAIN: &str = r#"#include <assert.h>
#include <setjmp.h>
#include <stdio.h>
int answer(void);
int main(void) {
    static sigjmp_buf place;
    static int asserts;
    assert(++asserts);
    if (!sigsetjmp(place, 1)) siglongjmp(place, 1);
    printf("%d %d\n", answer(), asserts);
}
"#;
const ANSWER: &str = "int answer(void) { return 42; }\n";

const CMAKE_LISTS: &str = "cmake_minimum_required(VERSION 3.13)
project(answer C)
include(CheckFunctionExists)
check_function_exists(mmap HAS_MMAP)
check_function_exists(no_such_function HAS_NOTHING)
if(NOT HAS_MMAP OR HAS_NOTHING OR NOT CMAKE_SIZEOF_VOID_P EQUAL 4)
  message(FATAL_ERROR \"a probe went wrong\")
endif()
add_library(answer STATIC answer.c)
add_executable(main main.c)
target_link_libraries(main answer)
";

fn project() -> Result<tempfile::TempDir> {
    let folder = tempfile::tempdir()?;
    let files = [
        ("main.c", MAIN),
        ("answer.c", ANSWER),
        ("CMakeLists.txt", CMAKE_LISTS),
        ("Makefile", "main: answer.o\n"),
    ];
    files.iter().try_for_each(|(name, text)| fs::write(folder.path().join(name), text))?;
    Ok(folder)
}

fn expect_answer(elf: &Path) -> Result<()> {
    assert_eq!(oracle::qemu(elf, &Invocation::with_args(&[]))?.success()?, "42 1\n");
    Ok(())
}

#[test]
fn works_as_cc_for_make_and_cmake() -> Result<()> {
    let folder = project()?;
    let run = |tool: &str, arguments: &[&str]| {
        let mut command = Command::new(debian::program(tool, &[tool])?);
        command.env("CC", format!("{} cc", sidecar()?.display())).env("NESTEDVM_CC", zig()?);
        command.args(arguments).current_dir(&folder).stdout_text()
    };
    run("make", &[])?;
    expect_answer(&folder.path().join("main"))?;
    run("cmake", &["-B", "build", "-DCMAKE_SYSTEM_NAME=Linux"])?;
    run("cmake", &["--build", "build"])?;
    expect_answer(&folder.path().join("build/main"))
}

#[test]
fn a_library_takes_archives_whole_and_needs_no_main() -> Result<()> {
    for compiler in ["zig", "mipsel"] {
        let folder = project()?;
        let run = |mut command: Command, arguments: &str| {
            command.args(arguments.split(' ')).current_dir(&folder).stdout_text()
        };
        run(cc("cc", compiler)?, "--library -c answer.c")?;
        run(Command::new(zig()?), "ar rcs libanswer.a answer.o")?;
        run(cc("cc", compiler)?, "--library libanswer.a -o lib.elf")?;
        let report = run(Command::new(sidecar()?), "inspect --json lib.elf")?;
        ensure!(report.contains("int answer(void)"), "{report}");
        run(cc("cc", compiler)?, "--library main.c libanswer.a -o main")?;
        expect_answer(&folder.path().join("main"))?;
    }
    Ok(())
}

#[test]
fn finds_a_compiler_on_the_path_or_says_how_to_get_one() -> Result<()> {
    let folder = project()?;
    let compile = |path: &Path, chosen: &str, source: &str| {
        let mut command = Command::new(sidecar()?);
        command.args(["cc", source, "answer.c", "-o", "main"]).env("PATH", path).env("NESTEDVM_CC", chosen);
        command.current_dir(&folder).outcome()
    };
    let zig_folder = zig()?.with_file_name("");
    compile(&zig_folder, "", "main.c")?.success()?;
    expect_answer(&folder.path().join("main"))?;
    for (path, chosen, source, message) in [
        (folder.path(), "", "main.c", "pip install ziglang"),
        (folder.path(), "no-such-gcc", "main.c", "cannot run no-such-gcc"),
        (&zig_folder, "zig cc", "missing.c", "missing.c"),
    ] {
        let outcome = compile(path, chosen, source)?;
        ensure!(outcome.status == 1 && outcome.stderr.contains(message), "{outcome:?}");
    }
    Ok(())
}
