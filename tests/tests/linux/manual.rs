//! The table in `docs/linux.md` is the runtime's own.

use std::fs;

use nestedvm_tests::{Context, Jdk, Result, Run, ensure, jar, root};

use crate::embedding::PROBE;

const MARKER: &str =
    "<!-- From SyscallTable. NESTEDVM_UPDATE=1 cargo test --test linux manual rewrites the rest. -->\n";

fn tables(listing: &str) -> String {
    // Calls with the same support and note share a row.
    let mut groups: Vec<(&str, &str, Vec<String>)> = Vec::new();
    for row in listing.lines() {
        let [_, name, support, note] = row.split('\t').collect::<Vec<_>>()[..] else { panic!("{row}") };
        let index =
            groups.iter().position(|group| (group.0, group.1) == (support, note)).unwrap_or_else(|| {
                groups.push((support, note, Vec::new()));
                groups.len() - 1
            });
        groups[index].2.push(format!("`{name}`"));
    }
    groups.iter_mut().for_each(|group| group.2.sort());
    groups.sort_by(|a, b| a.2.cmp(&b.2));
    let rows = |wanted: &str, format: fn(String, &str) -> String| -> String {
        let chosen = groups.iter().filter(|group| group.0 == wanted);
        chosen.map(|(_, note, names)| format(names.join(", "), note)).collect()
    };
    format!(
        "\n### With differences\n\n| Calls | Difference |\n|---|---|\n{}\n### As on Linux\n\n{}\n### ENOSYS\n\n{}",
        rows("partial", |names, note| format!("| {names} | {note} |\n")),
        rows("full", |names, _| names + "\n"),
        rows("none", |names, _| names + "\n"),
    )
}

#[test]
fn the_table_of_system_calls_is_current() -> Result<()> {
    let mut java = jar::java(&Jdk::usual()?);
    let listing = java.arg("-cp").arg(&PROBE.path).arg("dev.nestedvm.kernel.SyscallTable").stdout_text()?;
    let path = root().join("docs/linux.md");
    let page = fs::read_to_string(&path)?;
    let (prose, _) = page.split_once(MARKER).context("the page has lost its marker")?;
    let current = format!("{prose}{MARKER}{}", tables(&listing));
    if std::env::var_os("NESTEDVM_UPDATE").is_some() {
        return Ok(fs::write(path, current)?);
    }
    ensure!(page == current, "docs/linux.md is out of date: {MARKER}");
    Ok(())
}
