//! The instruction set and calling convention that a file declares, by its header and `.MIPS.abiflags`.

use super::Error;
use gimli::{Endianity, RunTimeEndian};

const EF_ABI2: u32 = 0x20;
const EF_FP64: u32 = 0x200;
const EF_NAN2008: u32 = 0x400;
const EF_ABI: u32 = 0xf000;
const EF_ABI_O32: u32 = 0x1000;
const EF_MICROMIPS: u32 = 0x0200_0000;
const EF_MIPS16: u32 = 0x0400_0000;

const ASE_DSP: u32 = 0x1 | 0x2 | 0x2000;
const ASE_MSA: u32 = 0x200;
const ASE_MIPS16: u32 = 0x400;
const ASE_MICROMIPS: u32 = 0x800;

/// By the header's architecture field. Under o32, code for a 64-bit processor keeps to 32-bit instructions.
const INSTRUCTION_SETS: [&str; 9] =
    ["MIPS I", "MIPS II", "MIPS III", "MIPS IV", "MIPS V", "MIPS32", "MIPS64", "MIPS32r2", "MIPS64r2"];

/// By the `fp_abi` field; the values left out need 64-bit FPU registers.
const FLOAT_ABIS: [(u8, &str); 5] =
    [(0, "unspecified"), (1, "hard (FP32)"), (2, "hard (single precision)"), (3, "soft"), (5, "hard (FPXX)")];

/// A variant of o32 that can be translated.
#[derive(Clone, Copy, Debug)]
pub struct Abi {
    pub instruction_set: &'static str,
    pub float: &'static str,
    pub nan2008: bool,
}

impl Abi {
    /// `abiflags` is empty in files from old toolchains.
    pub(super) fn check(flags: u32, abiflags: &[u8], endian: RunTimeEndian) -> Result<Abi, Error> {
        let refuse = |what, remedy| Err(Error::Unsupported { what, remedy });
        let fp_abi = abiflags.get(7).copied().unwrap_or(0);
        let extensions = abiflags.get(12..16).map_or(0, |field| endian.read_u32(field));
        if flags & EF_ABI2 != 0 {
            return refuse("a MIPS program for the n32 ABI", "rebuild it for o32 (-mabi=32)");
        }
        if !matches!(flags & EF_ABI, 0 | EF_ABI_O32) {
            return refuse("a MIPS program for the o64 or embedded ABI", "rebuild it for o32 (-mabi=32)");
        }
        let Some(instruction_set) = INSTRUCTION_SETS.get((flags >> 28) as usize) else {
            return refuse("a MIPS Release 6 (R6) program", "rebuild it for -march=mips32r2");
        };
        if flags & EF_MICROMIPS != 0 || extensions & ASE_MICROMIPS != 0 {
            return refuse("a microMIPS program", "rebuild it without -mmicromips");
        }
        if flags & EF_MIPS16 != 0 || extensions & ASE_MIPS16 != 0 {
            return refuse("a MIPS16 program", "rebuild it without -mips16");
        }
        if extensions & ASE_MSA != 0 {
            return refuse("a program for the MSA vector extension", "rebuild it without -mmsa and -mfp64");
        }
        if extensions & ASE_DSP != 0 {
            return refuse("a program for the DSP extension", "rebuild it without -mdsp and -mdspr2");
        }
        match FLOAT_ABIS.iter().find(|(value, _)| *value == fp_abi) {
            Some((_, float)) if flags & EF_FP64 == 0 => {
                Ok(Abi { instruction_set, float, nan2008: flags & EF_NAN2008 != 0 })
            }
            _ => refuse("a program for 64-bit FPU registers (FP64)", "rebuild it without -mfp64"),
        }
    }
}
