//! The manual is true: its commands and snippets run, and what it names exists. The plugins' tests
//! build its Gradle and Maven snippets, and xtask's parse its `cargo xtask` commands.

mod references;
mod walk;

use std::process::ExitCode;
use std::sync::{Arc, OnceLock};

use anyhow::{Result, anyhow};
use libtest_mimic::{Arguments, Trial};
use nestedvm_tests::PathText;
use nestedvm_tests::loader::LoaderJars;
use nestedvm_tests::manual::Page;

fn trial(name: String, test: impl FnOnce() -> Result<()> + Send + 'static) -> Trial {
    Trial::test(name, move || Ok(test().map_err(|error| format!("{error:#}"))?))
}

fn main() -> Result<ExitCode> {
    let mut trials = vec![
        trial("index".to_owned(), references::the_readme_lists_every_page),
        trial("options".to_owned(), references::every_option_is_described),
        trial("manifest-example".to_owned(), references::the_example_manifest_has_a_real_ones_properties),
    ];
    let jars = Arc::new(OnceLock::new());
    for page in Page::all()? {
        let jars = jars.clone();
        trials.push(trial(format!("page/{}", page.path.stem()), move || {
            references::check(&page)?;
            walk::follow(
                &page,
                jars.get_or_init(LoaderJars::new).as_ref().map_err(|error| anyhow!("{error:#}"))?,
            )
        }));
    }
    Ok(libtest_mimic::run(&Arguments::from_args(), trials).exit_code())
}
