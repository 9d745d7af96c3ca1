//! The entry class's name, given or derived from the input's.

use std::fmt;
use std::str::FromStr;

/// Generated names add a suffix, and each must still fit a file name once a build tool unpacks the jar.
const MAX_PART_BYTES: usize = 200;
const MAX_NAME_BYTES: usize = 1000;

/// The keywords and literals of JLS 3.9 and 3.10.
pub const KEYWORDS: &str = "_ abstract assert boolean break byte case catch char class const continue default do \
    double else enum extends false final finally float for goto if implements import instanceof int interface \
    long native new null package private protected public return short static strictfp super switch \
    synchronized this throw throws transient true try void volatile while";
/// Identifiers that cannot name a class (JLS 3.8).
pub const NOT_FOR_TYPES: [&str; 5] = ["permits", "record", "sealed", "var", "yield"];

/// A name that Java source can refer to, such as `com.acme.Lib`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ClassName(String);

impl ClassName {
    /// `lib.elf` gives `nestedvm.lib.Lib`. The result is ASCII, which survives every locale and file system.
    pub fn for_file(file_name: &str) -> ClassName {
        // A dot before a digit belongs to a version, as in `lua5.4`; any other starts the extension.
        let mut parts = file_name.trim_start_matches('.').split('.');
        let stem =
            parts.next().into_iter().chain(parts.take_while(|part| part.starts_with(char::is_numeric)));
        let words = stem.flat_map(|part| part.split(|c: char| !c.is_ascii_alphanumeric()));
        let mut words: Vec<_> = words.filter(|word| !word.is_empty()).collect();
        if words.is_empty() {
            words.push("program");
        }
        let class: String = words.iter().map(|word| word[..1].to_ascii_uppercase() + &word[1..]).collect();
        ClassName(format!(
            "nestedvm.{}.{}",
            identifier(words.join("_").to_ascii_lowercase()),
            identifier(class)
        ))
    }

    /// As class files spell it: `com/acme/Lib`.
    pub fn internal(&self) -> String {
        self.0.replace('.', "/")
    }

    /// The path of a resource beside the class.
    pub fn resource(&self, extension: &str) -> String {
        format!("{}.{extension}", self.internal())
    }

    pub fn package(&self) -> Option<&str> {
        self.0.rsplit_once('.').map(|(package, _)| package)
    }

    /// A module is named after its package, by convention.
    pub fn module(&self) -> String {
        self.package().map_or_else(|| format!("nestedvm.{}", self.0), str::to_owned)
    }
}

fn is_reserved(word: &str) -> bool {
    KEYWORDS.split(' ').any(|reserved| reserved == word)
}

fn identifier(mut word: String) -> String {
    word.truncate(MAX_PART_BYTES - 1);
    if word.starts_with(char::is_numeric) {
        word.insert(0, '_');
    } else if is_reserved(&word) {
        word.push('_');
    }
    word
}

impl FromStr for ClassName {
    type Err = String;

    fn from_str(name: &str) -> Result<ClassName, String> {
        let is_letter = |c: char| c.is_alphabetic() || c == '_' || c == '$';
        let is_identifier = |part: &&str| {
            part.starts_with(is_letter)
                && part.chars().all(|c| is_letter(c) || c.is_ascii_digit())
                && !is_reserved(part)
        };
        let as_type = name.rsplit('.').next().filter(|class| NOT_FOR_TYPES.contains(class));
        if let Some(part) = name.split('.').find(|part| !is_identifier(part)).or(as_type) {
            return Err(format!(
                "`{part}` cannot be part of a Java class name; write one like com.acme.Tool"
            ));
        }
        if name.len() > MAX_NAME_BYTES || name.split('.').any(|part| part.len() > MAX_PART_BYTES) {
            return Err(format!(
                "a class name may have {MAX_NAME_BYTES} bytes, and {MAX_PART_BYTES} between dots"
            ));
        }
        if name.starts_with("java.") {
            return Err(
                "the JVM keeps the `java` packages for itself; write a name like com.acme.Tool".to_owned()
            );
        }
        Ok(ClassName(name.to_owned()))
    }
}

impl fmt::Display for ClassName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_file_name_gives_a_valid_class() {
        for (file, class) in [
            ("lib.elf", "nestedvm.lib.Lib"),
            ("busybox", "nestedvm.busybox.Busybox"),
            ("lua5.4", "nestedvm.lua5_4.Lua54"),
            ("libz.so.1", "nestedvm.libz.Libz"),
            ("my tool-v2.mipsel.elf", "nestedvm.my_tool_v2.MyToolV2"),
            ("FreeType.elf", "nestedvm.freetype.FreeType"),
            ("7z", "nestedvm._7z._7z"),
            ("true", "nestedvm.true_.True"),
            (".hidden.elf", "nestedvm.hidden.Hidden"),
            ("données.elf", "nestedvm.donn_es.DonnEs"),
            ("日本.elf", "nestedvm.program.Program"),
        ] {
            assert_eq!(Ok(ClassName::for_file(file)), class.parse());
        }
        assert!(ClassName::for_file(&"9".repeat(255)).to_string().parse::<ClassName>().is_ok());
    }

    #[test]
    fn names_that_java_cannot_use_are_refused() {
        for name in
            ["", "a..B", "a.", "com/acme/Lib", "a.int.B", "a.9b", "a.B-C", "a.record", "java.util.X", "a.B\n"]
        {
            assert!(name.parse::<ClassName>().is_err(), "{name:?}");
        }
        for name in ["Tool", "a.record.B", "com.acme.Größe", "a.B$C"] {
            assert!(name.parse::<ClassName>().is_ok(), "{name:?}");
        }
    }
}
