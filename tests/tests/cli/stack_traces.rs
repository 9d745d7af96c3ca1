//! The names, files and lines that a jar keeps for stack traces.

use nestedvm_tests::Result;

use crate::{Folder, build};

/// The innermost frames of the fault's trace, less their class names.
fn frames(config: &str, options: &str, count: usize) -> Result<Vec<String>> {
    let folder = Folder::new()?;
    folder.add("crash.elf", &build(config, "crash.cpp")?)?;
    let outcome = folder.nestedvm(&format!("run crash.elf {options}"))?;
    assert_eq!(outcome.status, 139, "{outcome:?}");
    let frames =
        outcome.stderr.lines().filter_map(|line| line.split_once("at nestedvm.crash.")?.1.split_once('.'));
    Ok(frames.map(|(_, frame)| frame.to_owned()).take(count).collect())
}

#[test]
fn debug_information_gives_inlined_frames_files_and_lines() -> Result<()> {
    for config in ["gcc-O2-g", "zig-O2-g-pie"] {
        let expected =
            ["shapes::Square::width(crash.cpp:5)", "shapes::area(crash.cpp:8)", "main(crash.cpp:13)"];
        assert_eq!(frames(config, "", 3)?, expected, "{config}");
    }
    Ok(())
}

#[test]
fn names_are_demangled_without_debug_information() -> Result<()> {
    for (config, options) in [("gcc-O2", ""), ("zig-O2-g-pie", "--no-line-numbers")] {
        let frames = frames(config, options, 2)?;
        assert!(
            frames[0].starts_with("shapes::area(") && frames[1].starts_with("main("),
            "{config}: {frames:?}"
        );
        assert!(!frames.concat().contains("crash.cpp"), "{config}: {frames:?}");
    }
    Ok(())
}
