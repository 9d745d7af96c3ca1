//! As much of a compiler's command line as the driver must understand.

use std::ffi::OsString;
use std::path::Path;

/// With one of these, no executable is made.
const NO_EXECUTABLE: &[&str] = &["-c", "-S", "-E", "-M", "-MM", "-r", "-shared", "-fsyntax-only", "-###"];

/// Options whose value is the next argument, which is therefore no input file.
const TAKE_A_VALUE: &str = "-o -x -I -L -D -U -u -z -T -MF -MT -MQ -include -isystem -iquote -Xlinker";

/// What the user passed, in order.
pub struct Arguments(pub Vec<OsString>);

impl Arguments {
    /// Removes the arguments that `wanted` picks, and says whether there were any.
    pub fn take(&mut self, wanted: impl Fn(&str) -> bool) -> bool {
        self.0.extract_if(.., |argument| argument.to_str().is_some_and(&wanted)).count() > 0
    }

    /// Whether any of `flags` is there.
    pub fn has(&self, flags: &[&str]) -> bool {
        self.0.iter().any(|argument| flags.iter().any(|flag| argument == flag))
    }

    pub fn link_an_executable(&self) -> bool {
        !self.has(NO_EXECUTABLE) && (0..self.0.len()).any(|index| self.is_input(index))
    }

    pub fn use_libc(&self) -> bool {
        !self.has(&["-nostdlib", "-nodefaultlibs", "-nolibc"])
    }

    /// The options on which all the objects of a link must agree.
    pub fn machine(&self) -> impl Iterator<Item = &str> {
        let texts = self.0.iter().filter_map(|argument| argument.to_str());
        texts.filter(|text| text.starts_with("-m") && *text != "-mllvm")
    }

    /// Nothing in the link refers to a library's exports, so an archive named by path is taken whole.
    pub fn with_whole_archives(&self) -> Vec<OsString> {
        let mut result = Vec::new();
        for (index, argument) in self.0.iter().cloned().enumerate() {
            if self.is_input(index) && Path::new(&argument).extension().is_some_and(|end| end == "a") {
                result.extend(["-Wl,--whole-archive".into(), argument, "-Wl,--no-whole-archive".into()]);
            } else {
                result.push(argument);
            }
        }
        result
    }

    fn is_input(&self, index: usize) -> bool {
        let argument = &self.0[index];
        let is_value = index > 0 && TAKE_A_VALUE.split(' ').any(|option| self.0[index - 1] == option);
        !is_value && (argument == "-" || !argument.as_encoded_bytes().starts_with(b"-"))
    }
}
