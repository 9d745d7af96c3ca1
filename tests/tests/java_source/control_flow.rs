//! Flow that Java's statements cannot say directly.

use nestedvm_tests::java_source::{EMIT_JAVA, SourceRoot, quick_javac};
use nestedvm_tests::{Build, Invocation, Jdk, Result, ensure, full, oracle, sidecar};

fn check(config: &str, name: &str, text: &str) -> Result<()> {
    let elf = Build::from_text(config, name, text)?.executable()?;
    let expected = oracle::qemu(&elf, &Invocation::default())?;
    ensure!(expected.status == 0 && !expected.stdout.is_empty(), "{expected:?}");
    let (source, jdk) = (SourceRoot::translate(&sidecar()?, &elf, &[EMIT_JAVA])?, Jdk::usual()?);
    // Half of its usual stack.
    source.compile(quick_javac(&jdk).arg("-J-Xss512k"))?;
    source.into_jar()?.run(&jdk, &Invocation::default())?.ensure_matches(&expected)
}

struct Random(u32);

impl Random {
    fn below(&mut self, limit: u32) -> u32 {
        self.0 = self.0.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
        (self.0 >> 8) % limit
    }

    /// Its blocks jump anywhere, or to within `reach` of themselves, until its fuel is spent.
    fn function(&mut self, name: u32, blocks: u32, reach: u32) -> String {
        let lands = name % 4 == 3;
        let mut text =
            format!("__attribute__((noinline)) unsigned f{name}(unsigned a) {{ unsigned b = 1, t;\n");
        for block in 0..blocks {
            let [x, y, z] =
                [(); 3].map(|()| (block + blocks * reach + self.below(2 * reach) - reach + 1) % blocks);
            let (factor, bit) = (self.below(1 << 20) | 1, 8 << self.below(12));
            let step = match self.below(6) {
                0 => format!("t = a; a = b; b = t; if (a & {bit}) goto l{x};"),
                1 => format!(
                    "switch (a >> 9 & 7) {{ case 0: case 5: goto l{x}; case 1: goto l{y}; case 3: goto l{z}; }}"
                ),
                2 => format!("if (b & {bit} && a & 64) goto l{x}; else if (a & {bit}) goto l{y};"),
                // Only what is in memory has a value after a jump.
                3 if lands => {
                    "v = a; if (setjmp(place)) a = v + 1, b = 3; else if (v & 32) leap();".to_owned()
                }
                _ => format!("if (a & {bit}) goto l{x}; v = b;"),
            };
            text += &format!(
                "l{block}: a = a * {factor} + b; b ^= a >> 7; if (--fuel < 0) return a + b; {step}\n"
            );
        }
        text + "goto l0; }\n"
    }
}

/// Loops with several entries, in functions that are whole or split, with and without `setjmp`.
pub fn random_jumps() -> Result<()> {
    for seed in 1..=if full() { 4 } else { 1 } {
        let mut random = Random(seed);
        let shapes = [(3, 3), (6, 6), (12, 3), (12, 12), (40, 4), (40, 40), (250, 5), (150, 30)];
        let mut text = "#include <setjmp.h>\n#include <stdio.h>\n\
            volatile unsigned v; volatile int fuel; jmp_buf place;\n\
            __attribute__((noinline)) void leap(void) { longjmp(place, 1); }\n"
            .to_owned();
        let mut calls = String::new();
        for (name, (blocks, reach)) in (0..).zip(shapes.iter().chain(&shapes[1..6])) {
            text += &random.function(name, *blocks, *reach);
            calls += &format!("fuel = 5000; printf(\"%x\\n\", f{name}(i));\n");
        }
        text += &format!("int main(void) {{ for (unsigned i = 0; i < 20; i++) {{ {calls} }} }}");
        check(if seed % 2 == 1 { "zig-O1" } else { "gcc-O1" }, "jumps.c", &text)?;
    }
    Ok(())
}

/// Each function would nest deeper than javac's stack allows.
pub fn deep_nests() -> Result<()> {
    let each = |line: fn(u32) -> String| (0..450).map(line).collect::<String>();
    let bodies = [
        each(|i| format!("if (a == {i}) goto l{i};\n")) + &each(|i| format!("l{i}: v = a;\n")),
        each(|i| format!("if (a > {i}) {{\n")) + &each(|_| "v++; }\n".to_owned()),
        each(|i| format!("l{i}: v++;\n")) + &each(|i| format!("if (a-- == 7) goto l{};\n", 449 - i)),
    ];
    let mut text = "#include <stdio.h>\nvolatile unsigned v;\n".to_owned();
    for (name, body) in bodies.iter().enumerate() {
        text += &format!("unsigned f{name}(register unsigned a) {{ {body} return v; }}\n");
    }
    text += r#"int main(void) { for (unsigned i = 0; i < 500; i += 7) printf("%u %u %u\n", f0(i), f1(i), f2(i)); }"#;
    check("gcc-O0", "nests.c", &text)
}
