//! `nestedvm inspect`.

use super::report::{Reporter, Result};
use super::source::{self, Source};
use clap::ValueHint;
use nestedvm::api::Export;
use nestedvm::load::{Linkage, Linked};
use nestedvm::package::{Analysis, Statistics, Support, Syscall, demangle};
use serde::Serialize;
use std::fmt;
use std::path::PathBuf;

const EXAMPLES: &str = "\
Examples:
  nestedvm inspect lua.elf
  nestedvm inspect lua.elf --json | jq '.syscalls[] | select(.support != \"full\")'
  nestedvm inspect lua.elf --function luaH_get";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    /// A MIPS Linux executable or shared library
    #[arg(value_hint = ValueHint::FilePath)]
    input: PathBuf,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    /// Print the IR and bytecode of one function, by name or by address (0x...)
    #[arg(long, value_name = "FUNCTION")]
    function: Option<String>,
    #[command(flatten)]
    source: source::Options,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Report<'a> {
    abi: Abi,
    /// The paths of the libraries that are translated with it.
    libraries: Vec<String>,
    entry_point: u32,
    entry_class: String,
    statistics: Statistics,
    warnings: &'a [String],
    exports: &'a [Export],
    syscalls: &'a [Syscall],
    functions: Vec<Function<'a>>,
    #[serde(skip_serializing_if = "str::is_empty")]
    listing: &'a str,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Abi {
    name: &'static str,
    instruction_set: &'static str,
    byte_order: &'static str,
    float: &'static str,
    nan2008: bool,
    position_independent: bool,
    linkage: &'static str,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Function<'a> {
    name: &'a str,
    address: u32,
    instructions: usize,
    method_sizes: &'a [usize],
}

pub fn execute(arguments: &Arguments, reporter: &Reporter) -> Result<()> {
    let mut source = Source::read(&arguments.input, &arguments.source)?;
    source.settings.list.clone_from(&arguments.function);
    let analysis = source.analyse(reporter)?;
    let report = Report::new(&analysis);
    if arguments.json {
        super::print(&super::json(&report))
    } else if arguments.function.is_some() {
        super::print(report.listing.as_bytes())
    } else {
        report.warnings.iter().for_each(|warning| reporter.warning(&arguments.input, warning));
        super::print(report.to_string().as_bytes())
    }
}

impl<'a> Report<'a> {
    fn new(analysis: &'a Analysis) -> Report<'a> {
        let Analysis { linked: Linked { elf, image, inputs, .. }, translation, .. } = analysis;
        let libraries = inputs.objects[inputs.subject + 1..].iter();
        let functions = translation.functions.iter().map(|function| Function {
            name: &function.name,
            address: function.address.0,
            instructions: function.instructions,
            method_sizes: &function.method_sizes,
        });
        Report {
            abi: Abi {
                name: "o32",
                instruction_set: elf.abi.instruction_set,
                byte_order: if image.big_endian { "big" } else { "little" },
                float: elf.abi.float,
                nan2008: elf.abi.nan2008,
                position_independent: elf.is_position_independent(),
                linkage: match elf.linkage() {
                    Linkage::Static => "static",
                    Linkage::Dynamic => "dynamic",
                    Linkage::Shared => "shared library",
                },
            },
            libraries: libraries.map(|library| library.file.path.display().to_string()).collect(),
            entry_point: image.entry.0,
            entry_class: analysis.settings.class.to_string(),
            statistics: Statistics::of(translation),
            warnings: &translation.warnings,
            exports: analysis.api.exports(),
            syscalls: &analysis.syscalls,
            functions: functions.collect(),
            listing: &translation.listing,
        }
    }
}

/// Names are escaped, so that a symbol cannot drive the terminal.
impl fmt::Display for Report<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Report { abi, statistics, .. } = self;
        let pie = if abi.position_independent && abi.linkage != "shared library" { " PIE" } else { "" };
        writeln!(
            f,
            "ABI          {}, {}, {}-endian, {}{pie}",
            abi.name, abi.instruction_set, abi.byte_order, abi.linkage
        )?;
        writeln!(
            f,
            "Float        {}, {} NaNs",
            abi.float,
            if abi.nan2008 { "IEEE 754-2008" } else { "legacy" }
        )?;
        writeln!(f, "Entry point  {:#010x}", self.entry_point)?;
        writeln!(f, "Entry class  {}", self.entry_class)?;
        writeln!(
            f,
            "Code         {} instructions in {} methods, the largest of {} bytes",
            statistics.instructions, statistics.methods, statistics.largest_method
        )?;

        if !self.libraries.is_empty() {
            writeln!(f, "\nLibraries ({})", self.libraries.len())?;
            self.libraries.iter().try_for_each(|path| writeln!(f, "  {}", path.escape_debug()))?;
        }

        writeln!(f, "\nExports ({})", self.exports.len())?;
        for Export { name, address, declaration, .. } in self.exports {
            writeln!(f, "  {address:#010x}  {}", declaration.as_ref().unwrap_or(name).escape_debug())?;
        }

        writeln!(f, "\nSystem calls ({})", self.syscalls.len())?;
        for Syscall { number, name, support, note } in self.syscalls {
            let support = match support {
                Support::Full => "supported",
                Support::Partial => "partial",
                Support::None => "NOT SUPPORTED",
            };
            writeln!(f, "{}", format!("  {number}  {name:24}{support:15}{note}").trim_end())?;
        }

        writeln!(f, "\nFunctions ({})\n  address     instructions  bytecode  name", self.functions.len())?;
        for Function { name, address, instructions, method_sizes } in &self.functions {
            let bytes: usize = method_sizes.iter().sum();
            writeln!(
                f,
                "  {address:#010x}  {instructions:12}  {bytes:8}  {}",
                demangle(name).escape_debug()
            )?;
        }
        Ok(())
    }
}
