//! `cargo xtask dist`: a Maven repository in a folder, with sidecars for several platforms.

mod cross;

use std::path::PathBuf;

use anyhow::{Result, ensure};
use nestedvm_tests::builds::publish::{Destination, Sidecars, UserTools, host_classifier, publish};
use nestedvm_tests::jar::sidecar_in_profile;
use nestedvm_tests::{PathText, list};

#[derive(clap::Args)]
pub struct Args {
    /// The repository to write, or to add this version to
    #[arg(long, value_name = "FOLDER", default_value = "target/dist")]
    output: PathBuf,
    /// Build the sidecar for this machine alone
    #[arg(long)]
    host_only: bool,
    /// Build no sidecar, and publish the files CLASSIFIER.exe of this folder
    #[arg(long, value_name = "FOLDER", conflicts_with = "host_only")]
    sidecars: Option<PathBuf>,
}

pub fn run(args: &Args) -> Result<()> {
    let sidecars = Sidecars::new()?;
    for (classifier, executable) in executables(args)? {
        sidecars.add(&classifier, &executable)?;
    }
    let output = std::path::absolute(&args.output)?;
    publish(&UserTools, &sidecars, Destination::Folder(&output))?;
    println!("wrote {}", output.display());
    Ok(())
}

fn executables(args: &Args) -> Result<Vec<(String, PathBuf)>> {
    if let Some(folder) = &args.sidecars {
        let files = list(folder)?.into_iter().filter(|file| file.suffix() == "exe");
        let found: Vec<_> = files.map(|file| (file.stem().to_owned(), file)).collect();
        ensure!(!found.is_empty(), "{} has no file such as linux-x86_64.exe", folder.display());
        Ok(found)
    } else if args.host_only || host_classifier() != cross::HOST {
        eprintln!("building nestedvm for {} only", host_classifier());
        Ok(vec![(host_classifier(), sidecar_in_profile("release")?)])
    } else {
        cross::PLATFORMS
            .iter()
            .map(|platform| Ok((platform.classifier.to_owned(), platform.build()?)))
            .collect()
    }
}
