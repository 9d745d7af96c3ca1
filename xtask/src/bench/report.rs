//! Tables of results, on the terminal and in the performance page.

use std::fs;

use anyhow::{Context, Result};
use nestedvm_tests::Jdk;
use nestedvm_tests::workloads::Workload;

use super::{GROUPS, geometric_mean};

const PAGE: &str = "docs/performance.md";
const CHART: &str = "docs/performance.svg";

pub type Row = Vec<String>;

/// A workload's results, or a group's geometric means.
pub struct Line {
    pub label: String,
    pub is_mean: bool,
    pub values: Vec<Option<f64>>,
}

impl Line {
    pub fn row(&self) -> Row {
        let label = if self.is_mean { format!("**{}**", self.label) } else { self.label.clone() };
        let cells = self.values.iter().map(|value| value.map(number).unwrap_or_default());
        [label].into_iter().chain(cells).collect()
    }
}

/// The results group by group, each followed by its means.
pub fn with_means(results: &[(&Workload, Vec<Option<f64>>)]) -> Vec<Line> {
    let mut lines = Vec::new();
    for (name, group) in GROUPS {
        let members: Vec<_> = results.iter().filter(|(workload, _)| workload.group == group).collect();
        for (workload, values) in &members {
            lines.push(Line { label: workload.name().to_owned(), is_mean: false, values: values.clone() });
        }
        if let [(_, first), _, ..] = members[..] {
            let mean = |column: usize| geometric_mean(members.iter().map(|(_, values)| values[column]));
            let values = (0..first.len()).map(mean).collect();
            lines.push(Line { label: format!("{name} mean"), is_mean: true, values });
        }
    }
    lines
}

/// To three significant digits, or whole if larger.
pub fn number(value: f64) -> String {
    let decimals = [10.0, 100.0].iter().filter(|&&limit| value.abs() < limit).count();
    format!("{value:.decimals$}")
}

pub struct Report {
    write: bool,
    page: &'static str,
}

impl Report {
    pub fn new(write: bool) -> Self {
        Self::for_page(write, PAGE)
    }

    pub fn for_page(write: bool, page: &'static str) -> Self {
        Self { write, page }
    }

    /// Shows a Markdown table whose first row is its heading.
    pub fn table(&self, section: &str, rows: &[Row]) -> Result<()> {
        let width = |column: usize| rows.iter().map(|row| row[column].len()).max().unwrap_or(0).max(3);
        let widths: Vec<usize> = (0..rows[0].len()).map(width).collect();
        let line = |row: &Row| -> String {
            let cell = |(column, (text, &width)): (usize, (&String, &usize))| match column {
                0 => format!("| {text:<width$} |"),
                _ => format!(" {text:>width$} |"),
            };
            row.iter().zip(&widths).enumerate().map(cell).collect::<String>() + "\n"
        };
        let mut rule: Row = widths.iter().map(|&width| format!("{:->width$}", ":")).collect();
        rule[0] = "-".repeat(widths[0]);
        self.section(section, &[&rows[0], &rule].into_iter().chain(&rows[1..]).map(line).collect::<String>())
    }

    pub fn chart(&self, svg: &str) -> Result<()> {
        if self.write {
            fs::write(CHART, svg)?;
        }
        Ok(())
    }

    pub fn machine(&self, releases: &[u32]) -> Result<()> {
        let processors = fs::read_to_string("/proc/cpuinfo")?;
        let model = processors.lines().find_map(|line| line.strip_prefix("model name")?.split_once(": "));
        let model = model.map_or(std::env::consts::ARCH, |(_, name)| name);
        let version = |&release: &u32| Jdk::release(release)?.version().context("a JDK without a version");
        let jdks = releases.iter().map(version).collect::<Result<Vec<_>>>()?.join(" and ");
        let cores = std::thread::available_parallelism()?;
        self.section("machine", &format!("Measured on {cores} cores of {model}, with JDK {jdks}.\n"))
    }

    /// Prints `text` and, if asked, puts it between the page's `<!-- name -->` and `<!-- end -->`.
    fn section(&self, name: &str, text: &str) -> Result<()> {
        println!("\n{name}:\n{text}");
        if self.write {
            let (page, start) = (fs::read_to_string(self.page)?, format!("<!-- {name} -->\n"));
            let missing = || format!("{} has no place for `{name}`", self.page);
            let (before, rest) = page.split_once(&start).with_context(missing)?;
            let after = &rest[rest.find("<!-- end -->").with_context(missing)?..];
            fs::write(self.page, format!("{before}{start}\n{text}\n{after}"))?;
        }
        Ok(())
    }
}
