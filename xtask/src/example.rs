//! `cargo xtask example`: builds or fetches the ELF file that one of the library examples calls.

use anyhow::Result;
use clap::builder::PossibleValuesParser;
use nestedvm_tests::java_api::{EXAMPLES, ZLIB_PACKAGES, build_library};
use nestedvm_tests::root;
use nestedvm_tests::tools::debian;

#[derive(clap::Args)]
pub struct Args {
    /// Folders under examples/
    #[arg(required = true, value_parser = PossibleValuesParser::new(EXAMPLES.map(|(name, _)| name).into_iter().chain(["zlib"])))]
    names: Vec<String>,
}

pub fn run(args: &Args) -> Result<()> {
    for (name, library) in EXAMPLES.iter().filter(|(name, _)| args.names.iter().any(|wanted| wanted == name))
    {
        let elf = format!("examples/{name}/{name}.elf");
        println!("compiling {} from {}", elf, (library.sources)()?.display());
        build_library(library, "-O2", &[], &root().join(elf))?;
    }
    if args.names.iter().any(|name| name == "zlib") {
        println!("unpacking Debian's {} in examples/zlib/sysroot", ZLIB_PACKAGES.join(" and "));
        debian::sysroot(&ZLIB_PACKAGES, &root().join("examples/zlib/sysroot"))?;
    }
    Ok(())
}
