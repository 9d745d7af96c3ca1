//! `cargo xtask example`: builds the ELF file that one of the library examples calls.

use anyhow::Result;
use clap::builder::PossibleValuesParser;
use nestedvm_tests::java_api::{EXAMPLES, build_library};
use nestedvm_tests::root;

#[derive(clap::Args)]
pub struct Args {
    /// Folders under examples/
    #[arg(required = true, value_parser = PossibleValuesParser::new(EXAMPLES.map(|(name, _)| name)))]
    names: Vec<String>,
}

pub fn run(args: &Args) -> Result<()> {
    for (name, library) in EXAMPLES.iter().filter(|(name, _)| args.names.iter().any(|wanted| wanted == name))
    {
        let elf = format!("examples/{name}/{name}.elf");
        println!("compiling {} from {}", elf, (library.sources)()?.display());
        build_library(library, "-O2", &[], &root().join(elf))?;
    }
    Ok(())
}
