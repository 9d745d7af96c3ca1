//! How to build real C libraries from their unmodified sources.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use crate::cache::{self, Key};
use crate::compile::Toolchain;
use crate::tools::{crate_source, debian};
use crate::{Build, Config, PathText, list, parallel};

/// Lists are separated by spaces, and paths are relative to `sources`.
#[derive(Debug)]
pub struct Library {
    pub name: &'static str,
    /// Fetches the sources and returns their folder.
    pub sources: fn() -> Result<PathBuf>,
    /// Paths whose last part may contain one `*`.
    files: &'static str,
    /// Patterns for file names.
    exclude: &'static str,
    includes: &'static str,
    cflags: &'static str,
    wasm_cflags: &'static str,
    /// Makes the headers that `configure` would write, as names and texts.
    headers: fn() -> Result<Vec<(&'static str, String)>>,
}

/// Without contraction, floating-point results are the same on every target.
pub const COMMON_FLAGS: [&str; 2] = ["-DNDEBUG", "-ffp-contract=off"];

/// WASI has no `setjmp`. The workloads avoid every path that takes a `longjmp`, so one that traps will do.
const WASM_SETJMP: &str = "#pragma once\ntypedef int jmp_buf[1];\n#define setjmp(env) 0\n\
                           #define longjmp(env, value) __builtin_trap()\n";

const PLAIN: Library = Library {
    name: "",
    sources: || Ok(PathBuf::new()),
    files: "*.c",
    exclude: "",
    includes: ".",
    cflags: "",
    wasm_cflags: "",
    headers: || Ok(Vec::new()),
};

pub const ZLIB: Library = Library {
    name: "zlib",
    sources: || Ok(crate_source("libz-sys", "1.1.33")?.join("src/zlib")),
    exclude: "gz*.c infback.c",
    ..PLAIN
};

pub const LUA: Library = Library {
    name: "lua",
    sources: || Ok(crate_source("lua-src", "551.1.1")?.join("lua-5.4.9")),
    exclude: "linit.c liolib.c loslib.c loadlib.c ldblib.c",
    // Lua seeds its hashes and sort pivots from addresses and the clock.
    cflags: "-Dluai_makeseed(L)=0 -Dl_randomizePivot()=0",
    wasm_cflags: "-D_WASI_EMULATED_SIGNAL",
    ..PLAIN
};

pub const SQLITE: Library = Library {
    name: "sqlite",
    sources: || Ok(crate_source("libsqlite3-sys", "0.41.0")?.join("sqlite3")),
    files: "sqlite3.c",
    cflags: "-DSQLITE_THREADSAFE=0 -DSQLITE_OMIT_LOAD_EXTENSION -DSQLITE_TEMP_STORE=3",
    wasm_cflags: "-D_WASI_EMULATED_MMAN -D_WASI_EMULATED_GETPID -D_WASI_EMULATED_SIGNAL",
    ..PLAIN
};

pub const ZSTD: Library = Library {
    name: "zstd",
    sources: || Ok(crate_source("zstd-sys", "2.2.1")?.join("zstd/lib")),
    files: "common/*.c compress/*.c decompress/*.c",
    cflags: "-DZSTD_DISABLE_ASM -DZSTD_NO_INTRINSICS -DDYNAMIC_BMI2=0 -DZSTD_TRACE=0",
    ..PLAIN
};

pub const JPEG: Library = Library {
    name: "jpeg",
    sources: || Ok(crate_source("mozjpeg-sys", "2.2.3")?.join("vendor")),
    files: "j*.c",
    // Programs, optional parts, and files that others #include.
    exclude: "jpeg*.c jcstest.c *-tj.c *arith.c jaricom.c *icc.c *colext.c jdmrgext.c *565.c jstdhuff.c",
    headers: || {
        let public = "JPEG_LIB_VERSION 62,BITS_IN_JSAMPLE 8,MEM_SRCDST_SUPPORTED,NO_GETENV";
        let internal = "INLINE inline __attribute__((always_inline)),THREAD_LOCAL,FALLTHROUGH,\
                        SIZEOF_SIZE_T __SIZEOF_SIZE_T__,HAVE_BUILTIN_CTZL,\
                        PACKAGE_NAME \"mozjpeg\",VERSION \"\",BUILD \"\"";
        let version = r#"JVERSION "",JCOPYRIGHT "",JCOPYRIGHT_SHORT """#;
        Ok(vec![
            ("jconfig.h", defines(public)),
            ("jconfigint.h", defines(internal)),
            ("jversion.h", defines(version)),
        ])
    },
    ..PLAIN
};

/// DejaVu Serif.
pub fn font() -> Result<PathBuf> {
    Ok(crate_source("dejavu", "2.37.0")?.join("assets/dejavu-fonts-ttf-2.37/ttf/DejaVuSerif.ttf"))
}

/// Comes with `font.h`, which defines `font`: the bytes of [`font`].
pub const FREETYPE: Library = Library {
    name: "freetype",
    sources: || Ok(crate_source("freetype-sys", "0.23.0")?.join("freetype2")),
    files: "src/base/ftbase.c src/base/ftbitmap.c src/base/ftdebug.c src/base/ftinit.c src/base/ftmm.c \
            src/base/ftsystem.c src/gzip/ftgzip.c src/psnames/psnames.c src/sfnt/sfnt.c \
            src/smooth/smooth.c src/truetype/truetype.c",
    includes: "include",
    cflags: "-DFT2_BUILD_LIBRARY -DFT_CONFIG_OPTION_NO_ASSEMBLER -DFT_CONFIG_MODULES_H=<modules.h>",
    headers: || {
        let modules = "FT_USE_MODULE(FT_Driver_ClassRec, tt_driver_class)\n\
                       FT_USE_MODULE(FT_Module_Class, psnames_module_class)\n\
                       FT_USE_MODULE(FT_Module_Class, sfnt_module_class)\n\
                       FT_USE_MODULE(FT_Renderer_Class, ft_smooth_renderer_class)\n";
        let font = fs::read(font()?)?;
        let values: String = font.iter().map(|byte| format!("{byte},\n")).collect();
        let font = format!("static const unsigned char font[] = {{\n{values}}};\n");
        Ok(vec![("modules.h", modules.to_owned()), ("font.h", font)])
    },
    ..PLAIN
};

pub const MSPACK: Library = Library {
    name: "mspack",
    sources: || Ok(debian::source("libmspack")?.join("mspack")),
    files: "system.c cabd.c mszipd.c lzxd.c qtmd.c",
    cflags: "-DHAVE_INTTYPES_H",
    ..PLAIN
};

pub const PCRE2: Library = Library {
    name: "pcre2",
    sources: || Ok(crate_source("pcre2-sys", "0.2.10")?.join("upstream")),
    files: "src/*.c",
    exclude: "pcre2_jit_m*.c pcre2_ucptables.c",
    includes: "src include",
    cflags: "-DHAVE_CONFIG_H -DPCRE2_CODE_UNIT_WIDTH=8 -DPCRE2_STATIC -DHAVE_MEMMOVE -DSUPPORT_UNICODE",
    ..PLAIN
};

pub const XZ: Library = Library {
    name: "xz",
    sources: || Ok(crate_source("lzma-sys", "0.1.20")?.join("xz-5.2/src/liblzma")),
    files: "common/*.c check/*.c lz/*.c lzma/*.c rangecoder/*.c",
    exclude: "*_tablegen.c *_small.c *_mt.c hardware_*.c outqueue.c sha256.c",
    includes: "api common check lz lzma rangecoder simple delta ../common",
    cflags: "-DHAVE_CONFIG_H",
    headers: || {
        let features = "HAVE_STDINT_H,HAVE_STDBOOL_H,HAVE_STRING_H,HAVE_CHECK_CRC32,HAVE_CHECK_CRC64,\
                        HAVE_ENCODER_LZMA1,HAVE_ENCODER_LZMA2,HAVE_DECODER_LZMA1,HAVE_DECODER_LZMA2,\
                        HAVE_MF_HC3,HAVE_MF_HC4,HAVE_MF_BT4";
        Ok(vec![("config.h", defines(features) + "#ifdef __MIPSEB__\n#define WORDS_BIGENDIAN\n#endif\n")])
    },
    ..PLAIN
};

pub const WEBP: Library = Library {
    name: "webp",
    sources: || Ok(crate_source("libwebp-sys", "0.14.5")?.join("vendor")),
    files: "sharpyuv/*.c src/dec/*.c src/dsp/*.c src/enc/*.c src/utils/*.c",
    // An empty configuration turns off the x86 intrinsics, as the other recipes do.
    cflags: "-DHAVE_CONFIG_H",
    headers: || {
        Ok(vec![("src/webp/config.h", "#ifdef __MIPSEB__\n#define WORDS_BIGENDIAN\n#endif\n".to_owned())])
    },
    ..PLAIN
};

pub const QUICKJS: Library = Library {
    name: "quickjs",
    sources: || Ok(crate_source("rquickjs-sys", "0.15.0")?.join("quickjs")),
    files: "quickjs.c libregexp.c libunicode.c dtoa.c",
    // Its 64-bit atomics would need libatomic on MIPS.
    cflags: "-D_GNU_SOURCE -D__STDC_NO_ATOMICS__",
    ..PLAIN
};

fn defines(macros: &str) -> String {
    macros.split(',').map(|definition| format!("#define {definition}\n")).collect()
}

impl Library {
    pub fn named(name: &str) -> Result<&'static Self> {
        let all = [&ZLIB, &LUA, &SQLITE, &ZSTD, &JPEG, &FREETYPE, &MSPACK, &PCRE2, &XZ, &WEBP, &QUICKJS];
        all.into_iter().find(|library| library.name == name).context("no such library")
    }

    /// A build of `main` with this library's headers and objects.
    pub fn link(&self, config: &str, main: impl AsRef<Path>) -> Result<Build> {
        Ok(Build::new(config, main)?.sources(self.objects(config)?).flags(self.flags(config)?))
    }

    pub fn objects(&self, config: &str) -> Result<Vec<PathBuf>> {
        let mut flags = self.flags(config)?;
        // Only here: when it links, zig takes -g0 to mean "strip the symbol table".
        flags.extend((!config.parse::<Config>()?.wants_debug_info()).then(|| "-g0".to_owned()));
        let compile = |file: &PathBuf| Build::new(config, file)?.flags(&flags).object();
        parallel(&self.source_files()?, compile).into_iter().collect()
    }

    /// The compiler flags for the library and for code that includes its headers.
    pub fn flags(&self, config: &str) -> Result<Vec<String>> {
        let mut headers = (self.headers)()?;
        let mut flags: Vec<&str> = self.cflags.split_whitespace().chain(COMMON_FLAGS).collect();
        if config.parse::<Config>()?.toolchain == Toolchain::Wasm {
            headers.push(("setjmp.h", WASM_SETJMP.to_owned()));
            flags.extend(self.wasm_cflags.split_whitespace());
        }
        let key = headers.iter().fold(Key::default(), |key, (name, text)| key.with(name).with(text));
        let generated = cache::entry(&format!("text/{}", key.hex()), |folder| {
            headers.iter().try_for_each(|(name, text)| {
                fs::create_dir_all(folder.join(name).parent().expect("inside the folder"))?;
                Ok(fs::write(folder.join(name), text)?)
            })
        })?;
        let sources = (self.sources)()?;
        let includes = [generated].into_iter().chain(self.includes.split(' ').map(|path| sources.join(path)));
        let mut flags: Vec<String> = flags.into_iter().map(str::to_owned).collect();
        flags.extend(includes.map(|folder| format!("-I{}", folder.display())));
        flags.push(format!("-ffile-prefix-map={}=.", cache::folder().display()));
        Ok(flags)
    }

    pub fn source_files(&self) -> Result<Vec<PathBuf>> {
        let matches = |pattern: &str, file: &Path| match pattern.split_once('*') {
            Some((start, end)) => file.name().starts_with(start) && file.name().ends_with(end),
            None => file.name() == pattern,
        };
        let sources = (self.sources)()?;
        let mut files = Vec::new();
        for pattern in self.files.split_whitespace().map(|pattern| sources.join(pattern)) {
            let candidates = list(pattern.parent().expect("inside the sources"))?;
            files.extend(candidates.into_iter().filter(|file| matches(pattern.name(), file)));
        }
        files.retain(|file| !self.exclude.split_whitespace().any(|pattern| matches(pattern, file)));
        Ok(files)
    }
}
