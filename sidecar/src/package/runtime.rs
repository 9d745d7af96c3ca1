//! The Java runtime as the sidecar knows it: its class files and its table of system calls.

use super::{ClassName, Compression, Coordinates, Entry, jar, pom};
use serde::Serialize;
use std::io;

pub const GROUP: &str = "dev.nestedvm";
pub const NAME: &str = "nestedvm-runtime";

/// The binary embeds one; the library holds none, so that Java edits leave its compiled code valid.
#[derive(Debug, Default)]
pub struct Runtime {
    /// Paths and contents, sorted.
    pub classes: &'static [(&'static str, &'static [u8])],
    /// Lines of `number TAB name TAB full|partial|none TAB note`.
    pub syscall_table: &'static str,
}

/// How much of a system call the runtime provides.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Support {
    Full,
    Partial,
    None,
}

#[derive(Debug, Serialize)]
pub struct Syscall {
    pub number: u32,
    pub name: String,
    pub support: Support,
    pub note: &'static str,
}

impl Runtime {
    /// The runtime alone, as a named module.
    pub fn jar(&self) -> io::Result<Vec<u8>> {
        let mut entries = vec![jar::manifest(&[])];
        entries.extend(pom::entries(&Coordinates::of_runtime(), true)?);
        entries.extend(self.entries());
        jar::write(&entries, Compression::Deflate)
    }

    /// A program's jar is a module of its own, so it leaves the runtime's descriptor out.
    pub(super) fn bundled_entries(&self) -> impl Iterator<Item = Entry> {
        self.entries().filter(|entry| entry.name != "module-info.class")
    }

    pub(super) fn owns_package_of(&self, class: &ClassName) -> bool {
        let Some(folder) = class.package().map(|package| package.replace('.', "/")) else { return false };
        self.classes.iter().any(|(path, _)| path.rsplit_once('/').is_some_and(|(parent, _)| parent == folder))
    }

    pub(super) fn describe_syscalls(&self, numbers: &[u32]) -> Vec<Syscall> {
        let unknown =
            |number: u32| Syscall { number, name: number.to_string(), support: Support::None, note: "" };
        let mut known: Vec<_> = self.syscall_table.lines().filter_map(parse_row).collect();
        let mut describe = |number| match known.iter().position(|syscall| syscall.number == number) {
            Some(index) => known.swap_remove(index),
            None => unknown(number),
        };
        numbers.iter().map(|number| describe(*number)).collect()
    }

    fn entries(&self) -> impl Iterator<Item = Entry> {
        self.classes.iter().map(|(path, bytes)| Entry::new(*path, *bytes))
    }
}

fn parse_row(row: &'static str) -> Option<Syscall> {
    let mut fields = row.splitn(4, '\t');
    let (number, name) = (fields.next()?.parse().ok()?, fields.next()?.to_owned());
    let support = match fields.next()? {
        "full" => Support::Full,
        "partial" => Support::Partial,
        _ => Support::None,
    };
    Some(Syscall { number, name, support, note: fields.next().unwrap_or_default() })
}
