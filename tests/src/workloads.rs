//! The benchmark's programs, whose drivers are in `tests/workloads`. `harness.h` there describes what
//! they print.

use std::path::PathBuf;

use anyhow::{Result, ensure};

use crate::compile::Toolchain;
use crate::libraries::{self, COMMON_FLAGS, Library};
use crate::{Build, Config, Outcome};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Group {
    Core,
    Added,
    /// Never profiled or tuned on, so that they show how well the tuning carries over.
    HeldOut,
    /// Non-local jumps across five frames, [`JUMPS_PER_ROUND`] of them.
    Jumps,
}

pub const JUMPS_PER_ROUND: f64 = 20_000.0;

#[derive(Debug)]
pub struct Workload {
    driver: &'static str,
    pub group: Group,
    library: Option<&'static Library>,
    /// What the native build prints.
    checksum: &'static str,
}

const fn workload(
    driver: &'static str,
    group: Group,
    library: Option<&'static Library>,
    checksum: &'static str,
) -> Workload {
    Workload { driver, group, library, checksum }
}

pub const ALL: &[Workload] = &[
    workload("zlib.c", Group::Core, Some(&libraries::ZLIB), "ae710f37"),
    workload("jpeg.c", Group::Core, Some(&libraries::JPEG), "a88de730"),
    workload("freetype.c", Group::Core, Some(&libraries::FREETYPE), "e0246df2"),
    workload("nbody.c", Group::Core, None, "3743c8b4"),
    workload("zstd.c", Group::Core, Some(&libraries::ZSTD), "48b68255"),
    workload("lua.c", Group::Core, Some(&libraries::LUA), "71e4710a"),
    workload("sqlite.c", Group::Core, Some(&libraries::SQLITE), "87729b2d"),
    workload("mspack.c", Group::Added, Some(&libraries::MSPACK), "a49ef22d"),
    workload("linpack.f90", Group::Added, None, "0A3BDD3B"),
    workload("containers.cpp", Group::Added, None, "21167ac1"),
    workload("pcre2.c", Group::Added, Some(&libraries::PCRE2), "823863ac"),
    workload("xz.c", Group::Added, Some(&libraries::XZ), "fbcd04c0"),
    workload("webp.c", Group::HeldOut, Some(&libraries::WEBP), "a4815939"),
    workload("quickjs.c", Group::HeldOut, Some(&libraries::QUICKJS), "fe0a7804"),
    workload("longjmp.c", Group::Jumps, None, "000493e0"),
    workload("throw.cpp", Group::Jumps, None, "0004e200"),
];

impl Workload {
    pub fn name(&self) -> &'static str {
        self.driver.split_once('.').map_or(self.driver, |(stem, _)| stem)
    }

    /// Builds the program. Only GCC compiles Fortran, so it stands in for zig there.
    pub fn build(&self, config: &str) -> Result<PathBuf> {
        let config =
            &if self.driver.ends_with(".f90") { config.replace("zig", "gcc") } else { config.to_owned() };
        let driver = format!("tests/workloads/{}", self.driver);
        let mut build = match self.library {
            Some(library) => library.link(config, driver)?,
            None => Build::new(config, driver)?.flags(COMMON_FLAGS),
        };
        if self.name() == libraries::MSPACK.name {
            // libmspack only unpacks, so its driver makes a cabinet with zlib.
            build = build.sources(libraries::ZLIB.objects(config)?).flags(libraries::ZLIB.flags(config)?);
        }
        if config.parse::<Config>()?.toolchain == Toolchain::Wasm {
            build = build.flags(["-Wl,-z,stack-size=1048576"]);
        }
        build.executable()
    }

    /// Checks a run's checksum, and returns the seconds that each round took.
    pub fn round_times(&self, outcome: &Outcome) -> Result<Vec<f64>> {
        let stdout = format!("checksum {}\n", self.checksum);
        outcome.ensure_matches(&Outcome { status: 0, stdout, stderr: String::new() })?;
        let seconds =
            |line: &str| Some(line.strip_prefix("round ")?.split(' ').nth(1)?.parse::<f64>().ok()? / 1e6);
        let times: Vec<f64> = outcome.stderr.lines().filter_map(seconds).collect();
        ensure!(!times.is_empty(), "{} reported no round", self.name());
        Ok(times)
    }
}
