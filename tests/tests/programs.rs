//! Runs every source file in `tests/programs/<area>/` as a test named `area/file::configuration`.

use std::process::ExitCode;

use libtest_mimic::{Arguments, Trial};
use nestedvm_tests::program::{Program, SUFFIXES};
use nestedvm_tests::{PathText, Result, full, list, root};

fn main() -> Result<ExitCode> {
    // Checks the tests themselves against their oracle, and fills the cache, with no sidecar involved.
    let oracle_only = std::env::var_os("NESTEDVM_ORACLE_ONLY").is_some();
    let mut trials = Vec::new();
    for area in list(&root().join("tests/programs"))?.iter().filter(|path| path.is_dir()) {
        for source in list(area)?.iter().filter(|file| SUFFIXES.contains(&file.suffix())) {
            let program = Program::read(source)?;
            let added = if full() { &program.full_configs[..] } else { &[] };
            for config in program.configs.iter().chain(added) {
                let name = format!("{}/{}::{config}", area.name(), source.stem());
                let (program, config) = (program.clone(), config.clone());
                trials.push(Trial::test(name, move || {
                    let result =
                        if oracle_only { program.prepare(&config).map(drop) } else { program.check(&config) };
                    result.map_err(|error| format!("{error:#}").into())
                }));
            }
        }
    }
    Ok(libtest_mimic::run(&Arguments::from_args(), trials).exit_code())
}
