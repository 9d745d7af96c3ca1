//! SQLite on real files: beside itself, beside a native SQLite, and killed in mid-write.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;
use std::time::Duration;

use nestedvm_tests::libraries::SQLITE;
use nestedvm_tests::tools::debian;
use nestedvm_tests::{Jar, Jdk, Result, Run, jar};
use tempfile::TempDir;

use crate::{Session, embedding, here, repeats};

const MODES: [&str; 2] = ["delete", "wal"];
const AUDIT: &str = "pragma integrity_check; select sum(balance) from accounts; select count(*) from log";

static BANK: LazyLock<Jar> = LazyLock::new(|| {
    let elf = SQLITE.link("gcc-O2", here("programs/bank.c")).and_then(|build| build.executable());
    Jar::translate(&elf.unwrap(), &[]).unwrap()
});

struct Database {
    folder: TempDir,
    path: PathBuf,
}

fn sqlite3(database: &Path) -> Result<Command> {
    let mut command = Command::new(debian::program("sqlite3", &["sqlite3"])?);
    command.arg(database);
    Ok(command)
}

impl Database {
    fn empty() -> Result<Self> {
        let folder = tempfile::tempdir()?;
        let path = folder.path().join("bank.db");
        Ok(Self { folder, path })
    }

    fn new(mode: &str) -> Result<Self> {
        let database = Self::empty()?;
        let schema = "create table log(id integer primary key, note);
            create table accounts as select value as id, 100 as balance, randomblob(1000) as padding
            from generate_series(0, 49)";
        sqlite3(&database.path)?.arg(format!("pragma journal_mode = {mode}; {schema}")).stdout_text()?;
        Ok(database)
    }

    fn guest(&self, arguments: &[&str]) -> Result<Session> {
        // Hundreds of these live for a moment each, too short for the optimising compiler to pay.
        let mut java = jar::java(&Jdk::usual()?);
        java.args(["-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-jar"]).arg(&BANK.path);
        Session::start(java.arg(&self.path).args(arguments))
    }

    /// What the native shell answers, or `None` if it is told that the database is busy.
    fn native(&self, sql: &str) -> Result<Option<String>> {
        let outcome = sqlite3(&self.path)?.arg(sql).outcome()?;
        if outcome.stderr.contains("database is locked") { Ok(None) } else { outcome.success().map(Some) }
    }

    /// The number of transfers in a database that the native shell finds sound.
    fn audit(&self) -> Result<usize> {
        let report = self.native(AUDIT)?.expect("nothing else has it open");
        Ok(report.strip_prefix("ok\n5000\n").unwrap_or_else(|| panic!("{report}")).trim().parse()?)
    }
}

#[test]
fn instances_in_one_jvm_share_a_database() -> Result<()> {
    let each = repeats(60, 600);
    for mode in MODES {
        let database = Database::new(mode)?;
        let arguments = [&database.folder.path().to_string_lossy()[..], &each.to_string()];
        assert_eq!(embedding::run_java(&Jdk::usual()?, &BANK, "TwoBanks", &arguments)?, "0 0\n");
        assert_eq!(database.audit()?, 2 * each, "{mode}");
    }
    Ok(())
}

#[test]
fn a_rollback_journal_is_shared_with_native_sqlite() -> Result<()> {
    let (insert, count) = ("insert into log(note) values (1)", "select count(*) from log");
    let database = Database::new("delete")?;
    let mut guest = database.guest(&[])?;
    assert_eq!(guest.ask(&format!("begin; {count}"))?, "0");
    assert_eq!(database.native(count)?.as_deref(), Some("0\n"));
    assert_eq!(database.native(insert)?, None);
    assert_eq!(guest.ask(insert)?, "ok");
    assert_eq!(database.native("begin immediate")?, None);
    assert_eq!(guest.ask("commit")?, "ok");
    assert!(database.native(insert)?.is_some());
    assert_eq!(guest.ask(count)?, "2");

    let mut native = Session::start(&mut sqlite3(&database.path)?)?;
    assert_eq!(native.ask(&format!("begin; {count};"))?, "2");
    assert_eq!(guest.ask(insert)?, "busy");
    assert_eq!(native.ask(&format!("commit; begin exclusive; {count};"))?, "2");
    assert_eq!(guest.ask(count)?, "busy");
    assert_eq!(native.ask(&format!("commit; {count};"))?, "2");
    assert_eq!(guest.ask(insert)?, "ok");
    assert_eq!(database.audit()?, 3);
    Ok(())
}

#[test]
fn a_write_ahead_log_is_busy_for_whoever_comes_second() -> Result<()> {
    let change = "insert into log(note) values (1); select count(*) from log;";
    let database = Database::new("wal")?;
    let mut guest = database.guest(&[])?;
    assert_eq!(guest.ask(change)?, "1");
    assert_eq!(database.native(change)?, None);
    drop(guest);

    let mut native = Session::start(&mut sqlite3(&database.path)?)?;
    assert_eq!(native.ask(change)?, "2");
    let mut guest = database.guest(&[])?;
    assert_eq!(guest.ask(change)?, "busy");
    drop(native);
    assert_eq!(guest.ask(change)?, "3");
    drop(guest);
    assert_eq!(database.audit()?, 3);
    Ok(())
}

fn survives_being_killed(mode: &str) -> Result<()> {
    let database = Database::new(mode)?;
    for round in 0..repeats(3, 200) as u64 {
        let mut writer = database.guest(&["1000000"])?;
        let mut acknowledged: usize = writer.line()?.parse()?;
        std::thread::sleep(Duration::from_micros(round * 7919 % 60_000));
        writer.child.kill()?;
        writer.child.wait()?;
        while let Ok(line) = writer.line() {
            acknowledged = line.parse()?;
        }
        // Auditing a copy leaves the recovery of the original to the next guest.
        let copy = Database::empty()?;
        for file in nestedvm_tests::list(database.folder.path())? {
            std::fs::copy(&file, copy.folder.path().join(file.file_name().expect("a file")))?;
        }
        let committed = copy.audit()?;
        assert!((acknowledged..=acknowledged + 1).contains(&committed), "{committed} of {acknowledged}");
    }
    Ok(())
}

#[test]
fn a_rollback_journal_survives_kill_9() -> Result<()> {
    survives_being_killed("delete")
}

#[test]
fn a_write_ahead_log_survives_kill_9() -> Result<()> {
    survives_being_killed("wal")
}
