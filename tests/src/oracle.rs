//! What a program ought to do, according to something that shares no code with this project.

use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::Result;

use crate::cache::{self, Key};
use crate::process::CpuLimit;
use crate::tools::debian;
use crate::{Invocation, Outcome};

const EI_DATA: usize = 5;
const ELFDATA2MSB: u8 = 2;
const LINKER: &[u8] = b"/lib/ld.so.1\0";

/// A command that starts a MIPS executable under `qemu-user`.
pub fn qemu_command(elf: &Path) -> Result<Command> {
    let bytes = fs::read(elf)?;
    let cpu = if bytes.get(EI_DATA) == Some(&ELFDATA2MSB) { "mips" } else { "mipsel" };
    let mut qemu = Command::new(debian::program(&format!("qemu-{cpu}"), &["qemu-user"])?);
    // The linker's path follows the program headers. Its libraries are those of Debian's cross toolchain.
    if bytes.windows(LINKER.len()).take(1024).any(|text| text == LINKER) {
        qemu.args(["-L", &format!("/usr/{cpu}-linux-gnu")]);
    }
    qemu.arg(elf);
    Ok(qemu)
}

/// Runs a MIPS executable under `qemu-user`, or recalls the result.
pub fn qemu(elf: &Path, invocation: &Invocation) -> Result<Outcome> {
    remembered(elf, invocation, "", || qemu_command(elf))
}

/// Like [`qemu`], but kills the program after so much processor time.
pub fn qemu_within(elf: &Path, invocation: &Invocation, cpu_seconds: u32) -> Result<Outcome> {
    let limit = CpuLimit::seconds(cpu_seconds);
    remembered(elf, invocation, &limit.0, || Ok(limit.around(&qemu_command(elf)?)))
}

/// Runs an executable built for this machine, or recalls the result.
pub fn native(executable: &Path, invocation: &Invocation) -> Result<Outcome> {
    remembered(executable, invocation, "", || Ok(Command::new(executable)))
}

fn remembered(
    executable: &Path,
    invocation: &Invocation,
    limits: &str,
    command: impl FnOnce() -> Result<Command>,
) -> Result<Outcome> {
    let key = Key::default().with_file(executable)?.with(format!("{invocation:?}{limits}"));
    let folder = cache::entry(&format!("oracle/{}", key.hex()), |folder| {
        let Outcome { status, stdout, stderr } = invocation.run(&mut command()?)?;
        Ok(fs::write(folder.join("outcome.json"), serde_json::to_vec(&(status, stdout, stderr))?)?)
    })?;
    let (status, stdout, stderr) = serde_json::from_slice(&fs::read(folder.join("outcome.json"))?)?;
    Ok(Outcome { status, stdout, stderr })
}
