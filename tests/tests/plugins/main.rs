//! The Gradle and Maven plugins, in real builds of the examples and of the projects in `tests/plugins`.
//!
//! Builds are slow, so each test is a story in which every build checks several things.

mod gradle;
mod manual;
mod maven;
mod published;
mod release;
mod server;
mod shared_library;
mod support;

use std::process::ExitCode;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use anyhow::{Result, anyhow};
use libtest_mimic::{Arguments, Conclusion, Trial};
use nestedvm_tests::builds::{Builds, Versions};
use nestedvm_tests::full;

type Test = fn(&Builds) -> Result<()>;

/// Tests that take turns: Gradle's share a daemon, and Maven's a local repository.
const GRADLE: &[(&str, Test)] = &[
    ("gradle/example", gradle::example),
    ("gradle/failures", gradle::failures),
    ("gradle/library", gradle::library),
    ("gradle/offline", gradle::offline),
    ("gradle/kotlin", gradle::kotlin),
    ("gradle/shared-library", shared_library::gradle),
    ("manual/gradle", manual::gradle),
    ("release/gradle", release::gradle),
];
const MAVEN: &[(&str, Test)] = &[
    ("maven/example", maven::example),
    ("maven/failures", maven::failures),
    ("maven/generated-sources", maven::generated_sources),
    ("maven/reactor", maven::reactor),
    ("maven/shared-library", shared_library::maven),
    ("manual/maven", manual::maven),
    ("release/maven", release::maven),
    ("published/repository", published::repository),
    ("published/classifiers", published::classifiers),
    ("published/loader", published::loader),
    ("published/shell-example", published::shell_example),
];
const LONG: &[(&str, Test)] =
    &[("published/install", published::install), ("manual/kotlin", manual::gradle_kotlin)];

fn main() -> ExitCode {
    let mut failed = false;
    if full() {
        failed |= run(Versions::Other, "other-versions/", &[GRADLE, MAVEN]).has_failed();
        failed |= run(Versions::Usual, "", &[LONG]).has_failed();
    }
    failed |= run(Versions::Usual, "", &[GRADLE, MAVEN]).has_failed();
    ExitCode::from(u8::from(failed))
}

fn run(versions: Versions, prefix: &str, lanes: &[&[(&str, Test)]]) -> Conclusion {
    let builds = Arc::new(OnceLock::new());
    let mut trials = Vec::new();
    for lane in lanes {
        let turn = Arc::new(Mutex::new(()));
        for (place, &(name, test)) in lane.iter().enumerate() {
            let (builds, turn) = (builds.clone(), turn.clone());
            let trial = Trial::test(format!("{prefix}{name}"), move || {
                let _turn = turn.lock().unwrap_or_else(PoisonError::into_inner);
                let started = builds.get_or_init(|| Builds::start_with(versions)).as_ref();
                let result = started.map_err(|error| anyhow!("{error:#}")).and_then(test);
                Ok(result.map_err(|error| format!("{error:#}"))?)
            });
            trials.push((place, trial));
        }
    }
    // Alternating the lanes keeps two threads busy.
    trials.sort_by_key(|&(place, _)| place);
    libtest_mimic::run(&Arguments::from_args(), trials.into_iter().map(|(_, trial)| trial).collect())
}
