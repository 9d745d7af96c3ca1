//! `cargo xtask demo`: the whole way from C to a running jar, as commands that a reader can repeat.

use std::path::Path;
use std::process::Command;

use anyhow::Result;
use nestedvm_tests::{PathText, Run, sidecar, tools};

pub fn run() -> Result<()> {
    let zig = tools::zig()?;
    eprintln!("building nestedvm");
    let sidecar = sidecar()?;
    std::fs::create_dir_all("target/demo")?;
    let target = "-target mipsel-linux-musleabihf";
    show(&zig, &format!("cc {target} -O2 examples/demo/raytrace.c -o target/demo/raytrace.elf"))?;
    show(&sidecar, "translate target/demo/raytrace.elf -o target/demo/raytrace.jar")?;
    show(Path::new("java"), "-jar target/demo/raytrace.jar target/demo/raytrace.bmp")
}

fn show(program: &Path, arguments: &str) -> Result<()> {
    println!("$ {} {arguments}", program.name());
    Command::new(program).args(arguments.split(' ')).visibly()
}
