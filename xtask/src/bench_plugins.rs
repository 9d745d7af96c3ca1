//! `cargo xtask bench-plugins`: the time that each plugin adds to a build.
//!
//! The examples are built with the plugin and without it, in turn. Both variants depend on the runtime
//! and compile the same one class.

use std::path::PathBuf;
use std::process::Command;
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use clap::ValueEnum;
use nestedvm_tests::Build;
use nestedvm_tests::builds::{Builds, Project, VERSION, remove};

#[derive(clap::Args)]
pub struct Args {
    tool: Tool,
    /// The file to translate [default: the examples' program]
    #[arg(long)]
    elf: Option<PathBuf>,
    /// Pairs of builds for each figure
    #[arg(long, default_value_t = 15, value_parser = clap::value_parser!(u16).range(1..))]
    rounds: u16,
    /// Measure one kind of build [default: both]
    #[arg(long)]
    only: Option<Kind>,
}

#[derive(Clone, Copy, ValueEnum)]
enum Tool {
    Gradle,
    Maven,
}

#[derive(Clone, Copy, Debug, PartialEq, ValueEnum)]
enum Kind {
    NoChange,
    Clean,
}

pub fn run(args: &Args) -> Result<()> {
    let builds = Builds::start()?.with_default_jvm()?;
    let projects = [args.project(false)?, args.project(true)?];
    let time = |project: &Project, kind| -> Result<f64> {
        if kind == Kind::Clean {
            ["build", "target"].iter().try_for_each(|folder| remove(&project.path(folder)))?;
        }
        let mut command = args.command(&builds, project)?;
        let start = Instant::now();
        // Unlike `stdout_text`, this does not poll, so it sees the end at once.
        let output = command.output()?;
        ensure!(output.status.success(), "{command:?} failed: {output:?}");
        Ok(start.elapsed().as_secs_f64() * 1000.0)
    };
    let warm_up = if matches!(args.tool, Tool::Gradle) { 3 } else { 1 };
    for project in projects.iter().cycle().take(2 * warm_up) {
        time(project, Kind::Clean)?;
    }
    for &kind in Kind::value_variants().iter().filter(|&&kind| args.only.is_none_or(|only| only == kind)) {
        let round = |_| Ok((time(&projects[0], kind)?, time(&projects[1], kind)?));
        let pairs = (0..args.rounds).map(round).collect::<Result<Vec<_>>>()?;
        let [_, without, _] = quartiles(pairs.iter().map(|pair| pair.0));
        let [low, added, high] = quartiles(pairs.iter().map(|(without, with)| with - without));
        println!(
            "{kind:?}: {without:.0} ms without the plugin, {added:+.0} ms with it (quartiles {low:+.0}, {high:+.0})"
        );
    }
    Ok(())
}

fn quartiles(values: impl Iterator<Item = f64>) -> [f64; 3] {
    let mut values: Vec<_> = values.collect();
    values.sort_by(f64::total_cmp);
    [1, 2, 3].map(|quarter| values[values.len() * quarter / 4])
}

impl Args {
    fn command(&self, builds: &Builds, project: &Project) -> Result<Command> {
        let (mut command, goal) = match self.tool {
            Tool::Gradle => (builds.gradle(project)?, "jar"),
            Tool::Maven => (builds.maven(project)?, "package"),
        };
        command.args(["--quiet", goal]);
        Ok(command)
    }

    fn project(&self, with_plugin: bool) -> Result<Project> {
        let name = self.tool.to_possible_value().context("every tool has a name")?;
        let project = Project::copy(format!("examples/{}", name.get_name()))?;
        project.write("src/main/java/com/acme/Main.java", "package com.acme; public class Main {}")?;
        let example = || Build::new("zig-O2", "examples/shell/lib.c")?.executable();
        project.add("lib.elf", &self.elf.clone().map_or_else(example, Ok)?)?;
        match self.tool {
            _ if with_plugin => {}
            Tool::Gradle => {
                project.replace("build.gradle", &format!("id 'dev.nestedvm' version '{VERSION}'"), "")?;
                let runtime =
                    format!("dependencies {{ implementation 'dev.nestedvm:nestedvm-runtime:{VERSION}' }}");
                project.replace("build.gradle", "nestedvm { source 'lib.elf' }", &runtime)?;
            }
            Tool::Maven => {
                project.replace("pom.xml", "<build>", "<!--")?;
                project.replace("pom.xml", "</build>", "-->")?;
            }
        }
        Ok(project)
    }
}
