//! What the manual names exists, and what exists is named.

use std::fs;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use nestedvm_tests::builds::VERSION;
use nestedvm_tests::manual::Page;
use nestedvm_tests::{Build, Jar, PathText, Run, root, sidecar};
use serde_json::Value;

pub fn check(page: &Page) -> Result<()> {
    for link in page.prose().split("](").skip(1).filter_map(|rest| rest.split(')').next()) {
        check_link(page, link).with_context(|| format!("the link to {link}"))?;
    }
    page.spans().iter().try_for_each(|span| check_span(span))?;
    for words in page.commands("cargo test") {
        let suite = words.iter().skip_while(|word| *word != "--test").nth(1);
        let folder = suite.map(|suite| root().join("tests/tests").join(suite));
        ensure!(
            folder.is_none_or(|it| it.exists() || it.with_extension("rs").exists()),
            "no suite for {words:?}"
        );
    }
    Ok(())
}

fn check_link(page: &Page, link: &str) -> Result<()> {
    if link.starts_with("https:") {
        return Ok(());
    }
    let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
    let target = if file.is_empty() { page.path.clone() } else { page.path.with_file_name(file) };
    ensure!(target.exists(), "there is no such file");
    if !anchor.is_empty() {
        // GitHub's rule.
        let slug = |heading: &str| -> String {
            let kept = heading.trim().chars().filter(|c| c.is_alphanumeric() || " -_".contains(*c));
            kept.collect::<String>().to_lowercase().replace(' ', "-")
        };
        let prose = Page::read(target)?.prose();
        let mut headings = prose.lines().filter(|line| line.starts_with('#'));
        ensure!(
            headings.any(|line| slug(line.trim_start_matches('#')) == anchor),
            "there is no such heading"
        );
    }
    Ok(())
}

/// A span may be a file of the repository, an artifact, or a member of the API such as `Scope.allocate`.
fn check_span(span: &str) -> Result<()> {
    let is_word = span.chars().all(|c| c.is_alphanumeric() || "/._-:".contains(c));
    if is_word && ["docs/", "tests/", "sidecar/", "runtime-java/"].iter().any(|top| span.starts_with(top)) {
        ensure!(root().join(span).exists(), "there is no {span}");
    } else if let ["dev.nestedvm", _, version] = span.split(':').collect::<Vec<_>>()[..] {
        ensure!(version == VERSION, "{span} is not of this version");
    } else if let Some((class, rest)) = span.split_once('.') {
        let class = if class == "Builder" { "GuestConfig" } else { class };
        let source = root().join(format!("runtime-java/src/main/java/dev/nestedvm/{class}.java"));
        let member = rest.split('(').next().unwrap_or(rest).rsplit('.').next().unwrap_or(rest);
        if let Ok(source) = fs::read_to_string(source) {
            ensure!(source.contains(&format!(" {member}")), "there is no {span}");
        }
    }
    Ok(())
}

pub fn the_readme_lists_every_page() -> Result<()> {
    let pages = Page::all()?;
    for page in &pages[1..] {
        let link = format!("(docs/{})", page.path.name());
        ensure!(pages[0].text.contains(&link), "the README has no link {link}");
    }
    Ok(())
}

pub fn every_option_is_described() -> Result<()> {
    let page = Page::read("docs/cli.md")?;
    let mut helps = String::new();
    for command in ["translate", "run", "inspect", "batch", "runtime"] {
        helps += &Command::new(sidecar()?).args([command, "--help"]).stdout_text()?;
    }
    for option in options(&helps).filter(|option| !["--help", "--output", "--java-option"].contains(option)) {
        ensure!(options(&page.text).any(|named| named == option), "docs/cli.md does not mention {option}");
    }
    for row in page.text.lines().filter(|line| line.starts_with("| `--")) {
        for option in options(row.split('|').nth(1).unwrap_or(row)) {
            ensure!(options(&helps).any(|real| real == option), "no command has {option}");
        }
    }
    Ok(())
}

fn options(text: &str) -> impl Iterator<Item = &str> {
    let words = text.split(|c: char| !c.is_alphanumeric() && c != '-');
    words.filter(|word| word.strip_prefix("--").is_some_and(|name| name.starts_with(char::is_alphabetic)))
}

pub fn the_example_manifest_has_a_real_ones_properties() -> Result<()> {
    let folder = tempfile::tempdir()?;
    let manifest = folder.path().join("hello.json");
    let elf = Build::new("zig-O2", "tests/tests/manual/files/hello.c")?.executable()?;
    Jar::translate(&elf, &[&format!("--manifest={}", manifest.display())])?;
    let real: Value = serde_json::from_slice(&fs::read(manifest)?)?;
    let example: Value = serde_json::from_str(Page::read("docs/manifest.md")?.blocks("json")[0])?;
    for place in ["", "/inputs/0", "/options", "/runtime", "/statistics"] {
        let names = |manifest: &Value| -> Option<Vec<String>> {
            let mut names: Vec<_> = manifest.pointer(place)?.as_object()?.keys().cloned().collect();
            names.sort();
            Some(names)
        };
        ensure!(names(&example) == names(&real), "{:?} should be {:?}", names(&example), names(&real));
    }
    Ok(())
}
