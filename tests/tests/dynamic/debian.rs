//! Debian's own programs, whose sysroot is gone by the time that they run.

use std::fs;

use nestedvm_tests::tools::debian;
use nestedvm_tests::{Context, Invocation, Jar, Result, ensure, root};

use crate::{qemu, run_counting, text};

/// The linker's start-up takes a tenth of this, and each script far more than this in compiled code.
const MOST_INTERPRETED: u64 = 1_000_000;

/// Compares runs with each list of arguments and input. Returns nothing, since `qemu-user` is the judge.
fn compare(program: &str, packages: &[&str], options: &[&str], runs: &[(&[&str], &[u8])]) -> Result<()> {
    let sysroot = tempfile::tempdir()?;
    debian::sysroot(&[packages, &["libc6", "libgcc-s1"]].concat(), sysroot.path())?;
    let program = sysroot.path().join(program);
    let jar = Jar::translate(&program, &[&["--sysroot", text(sysroot.path())], options].concat())?;
    let invocation = |(args, stdin): &(&[&str], &[u8])| Invocation {
        stdin: stdin.to_vec(),
        ..Invocation::with_args(args)
    };
    let expected = runs.iter().map(|run| qemu(sysroot.path(), &program, &[], &invocation(run)));
    let expected = expected.collect::<Result<Vec<_>>>()?;
    sysroot.close()?;
    for (run, expected) in runs.iter().zip(expected) {
        ensure!(!expected.stdout.is_empty(), "{expected:?}");
        let (actual, interpreted) = run_counting(&jar, &invocation(run))?;
        actual.ensure_matches(&expected).with_context(|| format!("{:?}", run.0))?;
        ensure!(interpreted < MOST_INTERPRETED, "{:?}: {}", run.0, actual.stderr);
    }
    Ok(())
}

fn prose() -> Result<Vec<u8>> {
    Ok([fs::read(root().join("LICENSE"))?.repeat(20), "Größe, grüße\n".into()].concat())
}

#[test]
fn lua_with_a_c_module() -> Result<()> {
    let script = r#"
        local lpeg = require "lpeg"
        local numbers = lpeg.Ct((lpeg.R "09" ^ 1 / tonumber + 1) ^ 0):match(("12 apples, 345 pears; "):rep(20000))
        table.sort(numbers, function(a, b) return a > b end)
        print(#numbers, numbers[1], math.sin(1), ("%5.2f %q"):format(math.pi, "é"), os.date("!%F", 1e9))
        print(pcall(error, "raised"), (pcall(require, "absent")))
        print(coroutine.wrap(function() coroutine.yield(6 * 7) end)())
        os.exit(7)"#;
    let packages = ["lua5.4", "lua-lpeg", "libreadline8", "libtinfo6"];
    compare("usr/bin/lua5.4", &packages, &["--dlopen", "lua/5.4/lpeg.so"], &[(&["-"], script.as_bytes())])
}

#[test]
fn sqlite() -> Result<()> {
    let script = "
        pragma journal_mode = wal;
        create table t(n integer primary key, word text);
        with recursive c(n) as (select 1 union all select n + 1 from c where n < 20000)
            insert into t select n, printf('w%x', n * n % 977) from c;
        create index by_word on t(word);
        select word, count(*), sqrt(avg(n)) from t group by word order by 2 desc, 1 limit 5;
        select json_object('size', length(sqlar_compress(zeroblob(9999)))), hex(sha3('a'));
        pragma integrity_check;";
    let packages = ["sqlite3", "libsqlite3-0", "libreadline8", "libtinfo6", "zlib1g"];
    compare("usr/bin/sqlite3", &packages, &[], &[(&["test.db"], script.as_bytes())])
}

#[test]
fn xz() -> Result<()> {
    let (prose, folder) = (prose()?, tempfile::tempdir()?);
    fs::write(folder.path().join("prose"), &prose)?;
    nestedvm_tests::Run::stdout_text(std::process::Command::new("xz").arg(folder.path().join("prose")))?;
    let packed = fs::read(folder.path().join("prose.xz"))?;
    let runs =
        [(&["-1"][..], &prose[..]), (&["-1", "-T2", "--block-size=50000"], &prose), (&["-d"], &packed)];
    compare("usr/bin/xz", &["xz-utils", "liblzma5"], &[], &runs)
}

#[test]
fn grep() -> Result<()> {
    let prose = prose()?;
    let runs = [(&["-inE", r"(licen[sc]e)\b.*\1|GRÖ"][..], &prose[..]), (&["-cw", "absent"], &prose)];
    compare("bin/grep", &["grep", "libpcre2-8-0"], &[], &runs)
}
