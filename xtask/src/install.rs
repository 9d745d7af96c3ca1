//! `cargo xtask install`: everything that a build on this machine needs, into the local Maven repository.

use std::path::PathBuf;

use anyhow::Result;
use nestedvm_tests::builds::VERSION;
use nestedvm_tests::builds::publish::{Destination, Sidecars, UserTools, publish};
use nestedvm_tests::jar::sidecar_in_profile;

#[derive(clap::Args)]
pub struct Args {
    /// The local repository [default: Maven's, usually ~/.m2/repository]
    #[arg(long, value_name = "FOLDER")]
    local_repository: Option<PathBuf>,
}

pub fn run(args: &Args) -> Result<()> {
    eprintln!("building nestedvm");
    let sidecars = Sidecars::with_host(&sidecar_in_profile("release")?)?;
    let folder = args.local_repository.as_ref().map(std::path::absolute).transpose()?;
    publish(&UserTools, &sidecars, Destination::Local(folder.as_deref()))?;
    println!("installed dev.nestedvm {VERSION}");
    Ok(())
}
