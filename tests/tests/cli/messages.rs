//! What build tools, shells and terminals see.

use std::fs;
use std::process::Command;

use nestedvm_tests::tools::debian;
use nestedvm_tests::{Outcome, Result, Run, sidecar};
use serde_json::{Value, json};

use crate::{Folder, assert_fails};

fn messages(outcome: &Outcome, kind: &str) -> Vec<Value> {
    assert_eq!(outcome.stderr, "");
    let all = outcome.stdout.lines().map(|line| serde_json::from_str::<Value>(line).expect("a JSON line"));
    all.filter(|message| message["type"] == kind).collect()
}

#[test]
fn a_batch_gives_each_source_its_own_options() -> Result<()> {
    let folder = Folder::new()?;
    let sources = "--source report.elf --source=report.elf --class=com.acme.Tool --no-line-numbers";
    let outcome =
        folder.nestedvm(&format!("batch --message-format=json --timings --output-dir=out {sources}"))?;
    let artifacts = messages(&outcome, "artifact");
    assert_eq!(artifacts.len(), 2, "{outcome:?}");
    for (artifact, (class, lines)) in
        artifacts.iter().zip([("nestedvm.report.Report", true), ("com.acme.Tool", false)])
    {
        assert_eq!(
            (&artifact["entryClass"], &artifact["jar"]),
            (&json!(class), &json!(format!("out/{class}.jar")))
        );
        assert!(folder.path(&format!("out/{class}.jar")).is_file());
        assert_eq!(folder.json(artifact["manifest"].as_str().unwrap())?["options"]["lineNumbers"], lines);
    }
    assert!(
        messages(&outcome, "timing")
            .iter()
            .any(|timing| timing["phase"] == "load" && timing["milliseconds"].is_f64())
    );
    Ok(())
}

#[test]
fn a_batch_whose_classes_clash_writes_nothing() -> Result<()> {
    let folder = Folder::new()?;
    for class in ["nestedvm.report.Report", "nestedvm.report.REPORT", "nestedvm.report.Report_Code"] {
        let outcome = folder.nestedvm(&format!(
            "batch --output-dir out --source report.elf --source ./report.elf --class {class}"
        ))?;
        assert_fails(&outcome, 1, "clashes with one from report.elf");
        assert_eq!(folder.names("")?, ["report.elf"]);
    }
    Ok(())
}

#[test]
fn errors_and_warnings_have_the_same_words_in_json() -> Result<()> {
    let folder = Folder::new()?;
    let program = "void __start(void) { __asm__ volatile(\"li $2, 4128; syscall\"); __builtin_trap(); }";
    folder.add(
        "module.elf",
        &nestedvm_tests::Build::from_text("gcc-O2", "module.c", program)?.flags(["-nostdlib"]),
    )?;
    for (input, kind, status, part) in
        [("missing.elf", "error", 1, "cannot read"), ("module.elf", "warning", 0, "init_module")]
    {
        let text = folder.nestedvm(&format!("translate {input} -o a.jar"))?;
        assert_fails(&text, status, part);
        let json = folder.nestedvm(&format!("translate {input} -o a.jar --message-format json"))?;
        assert_eq!(json.status, status);
        assert_eq!(
            format!("{kind}: {}\n", messages(&json, kind)[0]["message"].as_str().unwrap()),
            text.stderr
        );
    }
    Ok(())
}

#[test]
fn an_argfile_holds_one_argument_a_line_in_any_locale() -> Result<()> {
    let folder = Folder::new()?;
    fs::rename(folder.path("report.elf"), folder.path("my \"rapport\" é.elf"))?;
    fs::write(
        folder.path("arguments"),
        "\u{feff}translate\r\n\r\n  my \"rapport\" é.elf\r\n--output=out é.jar ",
    )?;
    folder.command("@arguments --manifest a.json")?.env("LC_ALL", "C").stdout_text()?;
    assert!(folder.path("out é.jar").is_file());
    assert_eq!(folder.json("a.json")?["inputs"][0]["name"], "my \"rapport\" é.elf");

    fs::write(folder.path("arguments"), "translate\na.elf\n-o a.jar\n")?;
    assert_fails(&folder.nestedvm("@arguments")?, 2, "arguments:3");
    Ok(())
}

#[test]
fn progress_shows_on_a_terminal_and_not_in_a_pipe() -> Result<()> {
    let folder = Folder::new()?;
    let piped = folder.nestedvm("translate report.elf -o a.jar")?;
    assert_eq!((piped.status, piped.stdout.as_str(), piped.stderr.as_str()), (0, "", ""));

    let mut terminal =
        folder.prepare(Command::new(debian::program("script", &["bsdutils"])?), "-qe /dev/null -c");
    terminal
        .arg("\"$SIDECAR\" translate report.elf -o a.jar")
        .env("SIDECAR", sidecar()?)
        .env("TERM", "xterm");
    let screen = terminal.env_remove("NO_COLOR").stdout_text()?;
    assert!(screen.contains("] ") && screen.contains('/'), "{screen:?}");
    Ok(())
}

#[test]
fn help_has_examples_and_bash_completes_options() -> Result<()> {
    let folder = Folder::new()?;
    for command in ["", "translate", "run", "inspect", "batch"] {
        let help = folder.nestedvm(&format!("{command} --help"))?.success()?;
        assert!(help.contains("Example") && help.contains(&format!("\n  nestedvm {command}")), "{help}");
    }
    assert_eq!(folder.nestedvm("--version")?.success()?, format!("nestedvm {}\n", env!("CARGO_PKG_VERSION")));

    let script = folder.nestedvm("completions bash")?.success()?;
    let press_tab = "COMP_WORDS=(nestedvm translate --man); COMP_CWORD=2; _nestedvm nestedvm --man translate; echo $COMPREPLY";
    assert_eq!(Command::new("bash").arg("-c").arg(script + press_tab).stdout_text()?, "--manifest\n");
    Ok(())
}
