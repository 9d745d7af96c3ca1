//! Replaces `@FILE` by the lines of FILE, which need no quoting and are UTF-8 in every locale.

use std::ffi::OsString;
use std::fs;

/// What follows these belongs to another program, which may have its own use for `@`.
const COMPILER_COMMANDS: [&str; 2] = ["cc", "c++"];
const END_OF_OPTIONS: &str = "--";

pub fn expand(arguments: Vec<OsString>) -> Result<Vec<OsString>, String> {
    let mut expanded: Vec<OsString> = Vec::new();
    let mut is_ours = true;
    for argument in arguments {
        let start = expanded.len();
        match argument.to_str().and_then(|text| text.strip_prefix('@')).filter(|_| is_ours && start > 0) {
            Some(path) => expanded.extend(read(path)?),
            None => expanded.push(argument),
        }
        let is_compiler =
            expanded.get(1).is_some_and(|command| COMPILER_COMMANDS.iter().any(|name| command == name));
        is_ours &= !is_compiler && expanded[start..].iter().all(|argument| argument != END_OF_OPTIONS);
    }
    Ok(expanded)
}

fn read(path: &str) -> Result<Vec<OsString>, String> {
    let text =
        fs::read_to_string(path).map_err(|error| format!("cannot read the arguments in {path}: {error}"))?;
    let lines = text.trim_start_matches('\u{feff}').lines().map(str::trim);
    let mut arguments = Vec::new();
    let mut is_ours = true;
    for (line, number) in lines.zip(1..).filter(|(line, _)| !line.is_empty()) {
        // `-o a.jar` would otherwise name a file that starts with a space.
        let option = line.split('=').next().filter(|option| option.starts_with('-'));
        if is_ours && option.is_some_and(|option| option.contains(char::is_whitespace)) {
            return Err(format!(
                "{path}:{number}: `{line}` is more than one argument; put each on its own line"
            ));
        }
        is_ours &= line != END_OF_OPTIONS;
        arguments.push(line.into());
    }
    Ok(arguments)
}
