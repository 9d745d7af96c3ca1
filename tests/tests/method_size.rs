//! Extreme programs run right, and no method of theirs is too long for HotSpot to compile.

use nestedvm_tests::class_file::ensure_methods_compile;
use nestedvm_tests::{Build, Invocation, Jar, Jdk, Result, full, oracle};

/// `quick` is a configuration that compiles the program in a few seconds. Returns the number of methods.
fn check(name: &str, source: &str, quick: &str) -> Result<usize> {
    let mut methods = usize::MAX;
    let more =
        ["gcc-O0-be-stripped", "gcc-O1", "zig-O1"].into_iter().filter(|&other| full() && other != quick);
    for config in more.chain([quick]) {
        let text = format!("#include <stdio.h>\nvolatile unsigned v[64];\n{source}");
        let elf = Build::from_text(config, name, &text)?.executable()?;
        let expected = oracle::qemu(&elf, &Invocation::default())?;
        assert!(expected.status == 0 && !expected.stdout.is_empty(), "{expected:?}");
        let jar = Jar::translate(&elf, &[])?;
        methods = methods.min(ensure_methods_compile(&jar)?);
        jar.run(&Jdk::usual()?, &Invocation::default())?.ensure_matches(&expected)?;
    }
    Ok(methods)
}

fn repeat(count: u32, line: impl Fn(u32, u32) -> String) -> String {
    (0..count).map(|i| line(i, i.wrapping_mul(0x9e37_79b1) | 1) + "\n").collect()
}

#[test]
fn a_switch_of_5000_cases() -> Result<()> {
    let cases = repeat(5000, |i, k| format!("case {i}: a = a * {k}u + b; v[{}] = b ^= a; break;", i % 64));
    let source = format!(
        r#"int main(void) {{
            unsigned a = v[0] + 1, b = 2;
            for (unsigned i = 0; i < 200000; i++) switch (i < 5010 ? i : a / 8 % 5010) {{ {cases} default: a += i; }}
            printf("%x %x\n", a, b);
        }}"#
    );
    check("switch.c", &source, "gcc-O1").map(drop)
}

#[test]
fn a_function_of_20000_lines() -> Result<()> {
    // The first half is one basic block; the second is full of branches.
    let lines = repeat(20_000, |i, k| match (i % 4, i < 10_000) {
        (0, _) => format!("a += v[{}] ^ {k}u;", k % 64),
        (1, _) => format!("v[{}] = b = b * 33 + a;", i % 64),
        (2, false) => format!("if (b & {}) v[1] = c -= a;", 1 << (i % 15)),
        _ => format!("c ^= b >> {};", i % 31),
    });
    let source = format!(
        r#"int main(void) {{
            unsigned a = 1, b = 2, c = 3;
            for (int turn = 0; turn < 20; turn++) {{ {lines} printf("%x %x %x\n", a, b, c); }}
        }}"#
    );
    check("long.c", &source, "gcc-O0").map(drop)
}

#[test]
fn thirty_thousand_functions_called_through_pointers() -> Result<()> {
    let functions =
        repeat(30_000, |i, k| format!("static unsigned f{i}(unsigned x) {{ return x * {k}u + {}u; }}", !k));
    let table = repeat(30_000, |i, _| format!("f{i},"));
    let source = format!(
        r#"{functions} static unsigned (*const table[])(unsigned) = {{ {table} }};
        int main(void) {{
            unsigned x = 0;
            for (unsigned i = v[0]; i < 30000; i++) x = table[i](x);
            printf("%x\n", x);
        }}"#
    );
    assert!(check("many.c", &source, "zig-O0")? >= 30_000, "every function is compiled");
    Ok(())
}

#[test]
fn seventy_thousand_constants_in_few_operations() -> Result<()> {
    let arguments = |call: u32| {
        (0..14).map(|i| format!("{}u", (call * 14 + i).wrapping_mul(0x9e37_79b1))).collect::<Vec<_>>()
    };
    let calls =
        |function: u32| repeat(10, |i, _| format!("take({});", arguments(function * 10 + i).join(", ")));
    let functions = repeat(500, |i, _| format!("void f{i}(void) {{ {} }}", calls(i)));
    let parameters: Vec<_> = (0..14).map(|i| format!("unsigned a{i}")).collect();
    let (parameters, sum) = (parameters.join(", "), repeat(14, |i, k| format!("+ a{i} * {k}u")));
    let table = repeat(500, |i, _| format!("f{i},"));
    let source = format!(
        r#"__attribute__((noinline)) static void take({parameters}) {{ v[0] = v[0] * 3 {sum}; }}
        {functions} static void (*const table[])(void) = {{ {table} }};
        int main(void) {{
            for (unsigned i = v[1]; i < 500; i++) table[i]();
            printf("%x\n", v[0]);
        }}"#
    );
    check("constants.c", &source, "zig-O1").map(drop)
}
