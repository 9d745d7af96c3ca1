//! C's names, files and lines, in the source and in stack traces.

use std::fs;

use nestedvm_tests::java_source::{EMIT_JAVA, SourceRoot, quick_javac};
use nestedvm_tests::{Build, Invocation, Jar, Jdk, Outcome, Result, ensure, sidecar};

const INJECTION: &str = "int injected;";

/// Each stands in for a name of the same length, since no compiler takes them all.
fn hostile() -> Vec<String> {
    let escapes = ["\"+\"", "*/", "\\u000a", "\\\\u000a", "\\u002a\\u002f", "\n", "\r"];
    let plain =
        "new|class|yield|null|_|wait|cpu|Cpu|v1|1st|$getI32|a$1|a b|a'b|größe|日本|\u{202e}😀|{@code|<b>";
    let mut names: Vec<_> = escapes.iter().map(|escape| format!("{escape}{INJECTION}")).collect();
    names.extend(plain.split('|').map(str::to_owned).chain(["\\u".to_owned(), "a\\".to_owned()]));
    names
}

/// The frames of the guest, without their class.
fn frames(outcome: &Outcome) -> Vec<&str> {
    outcome
        .stderr
        .split("\tat p.P.")
        .skip(1)
        .map(|frame| frame.split(")\n").next().unwrap_or(frame))
        .collect()
}

/// Functions and files with such names call each other, and the last crashes.
pub fn hostile_names() -> Result<()> {
    let names = hostile();
    let stand_in = |kind: char, index: usize| format!("{kind}{index:02}{}", "q".repeat(40));
    let mut text = "#include <stdio.h>\nint *volatile nowhere;\n".to_owned();
    let mut call = "*nowhere".to_owned();
    for index in 0..names.len() {
        let (function, file) = (stand_in('F', index), stand_in('S', index));
        text += &format!("#line {} \"{file}\"\n", index + 1);
        text +=
            &format!("__attribute__((noinline)) int {function}(int n) {{ return n ? n : {call} * 3; }}\n");
        call = format!("{function}(n)");
    }
    text +=
        &format!("int main(int n, char **v) {{ n--; puts(\"started\"); fflush(stdout); return {call}; }}");
    let mut elf = fs::read(Build::from_text("zig-O1-g", "hostile.c", &text)?.executable()?)?;
    for (index, name) in names.iter().enumerate() {
        // The line table packs its strings, so a file's name keeps its length.
        for (old, padding) in [(stand_in('F', index), 0), (stand_in('S', index), b'q')] {
            let mut new = name.clone().into_bytes();
            new.resize(old.len(), padding);
            while let Some(at) = elf.windows(old.len()).position(|bytes| bytes == old.as_bytes()) {
                elf[at..at + old.len()].copy_from_slice(&new);
            }
        }
    }
    let folder = tempfile::tempdir()?;
    let path = folder.path().join("\"*\\u000a größe.elf");
    fs::write(&path, elf)?;

    let (source, jdk) =
        (SourceRoot::translate(&sidecar()?, &path, &[EMIT_JAVA, "--class=p.P"])?, Jdk::usual()?);
    let text = source.sources()?.iter().map(fs::read_to_string).collect::<Result<String, _>>()?;
    for kept in [
        "static int new_(",
        "static int gr\\u00f6\\u00dfe(",
        "/** <code>*&#47;int injected",
        "// \\042+\\042int",
    ] {
        ensure!(text.contains(kept), "the source lacks {kept}");
    }
    source.compile(quick_javac(&jdk).arg("-Xdoclint:all/private,-missing"))?;
    let jar = source.into_jar()?;
    for class in jar.entries()?.iter().filter(|entry| entry.name.ends_with(".class")) {
        ensure!(
            !class.bytes.windows(10).any(|bytes| bytes == b"\x00\x08injected"),
            "{} has code from a name",
            class.name
        );
    }
    let outcome = jar.run(&jdk, &Invocation::default())?;
    ensure!(outcome.status == 139 && outcome.stdout == "started\n", "{outcome:?}");
    let frames = frames(&outcome);
    ensure!(frames.len() > names.len(), "{outcome:?}");
    for ((name, frame), line) in names.iter().zip(frames).zip(1..) {
        let is_right = frame.starts_with(&format!("{name}(")) && frame.ends_with(&format!("q:{line}"));
        ensure!(is_right, "{name:?} at line {line} is shown as {frame:?}");
    }
    Ok(())
}

/// The generated code uses classes of these names itself.
pub fn hostile_classes() -> Result<()> {
    let text =
        "#include <stdio.h>\nint main(int n, char **v) { printf(\"%.1f\\n\", __builtin_sqrt(n + 3.0)); }";
    let elf = Build::from_text("zig-O2", "root.c", text)?.executable()?;
    for class in ["--class=Cpu", "--class=a.Double"] {
        let outcome =
            Jar::translate(&elf, &[EMIT_JAVA, class])?.run(&Jdk::usual()?, &Invocation::default())?;
        ensure!(outcome.stdout == "2.0\n", "{class}: {outcome:?}");
    }
    Ok(())
}

/// One Java statement could hold the accesses of several C lines.
pub fn stack_traces() -> Result<()> {
    let text = "struct link { struct link *next; char mark; } third, second = {&third}, first = {&second};
        __attribute__((noinline)) int walk(struct link *a, int n) {
            struct link *b = a->next;
            struct link *c = b->next;
            struct link *d = c->next;
            return d->mark + n;
        }
        __attribute__((noinline)) void copy(volatile char *to, const char *from) {
            for (;;) {
                char letter = *from++;
                *to++ = letter + 1;
            }
        }
        struct link *volatile start = &first;
        int main(int n, char **v) {
            if (n == 2) second.next = 0;
            if (n == 3) copy((char *)third.next, v[0]);
            return walk(start, n) + 1;
        }";
    let elf = Build::from_text("zig-O2-g", "walk.c", text)?.executable()?;
    let jar = Jar::translate(&elf, &[EMIT_JAVA, "--class=p.P"])?;
    let traces = [
        ["walk(walk.c:6", "main(walk.c:18"],
        ["walk(walk.c:5", "main(walk.c:18"],
        ["copy(walk.c:11", "main(walk.c:17"],
    ];
    for (count, expected) in traces.iter().enumerate() {
        let outcome = jar.run(&Jdk::usual()?, &Invocation::with_args(&vec!["word"; count]))?;
        ensure!(frames(&outcome).starts_with(expected), "{outcome:?}");
    }
    Ok(())
}
