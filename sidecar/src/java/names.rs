//! Turns C names into Java identifiers. None contains `$`, which is left to generated names.

use crate::package::{KEYWORDS, NOT_FOR_TYPES};
use rustc_hash::FxHashSet;

/// A class with one of these names would hide a package.
const PACKAGES: [&str; 2] = ["java", "dev"];

/// Hands out names that differ from each other.
#[derive(Clone, Default)]
pub struct Scope {
    taken: FxHashSet<String>,
}

impl Scope {
    pub fn without<'a>(reserved: impl IntoIterator<Item = &'a str>) -> Scope {
        Scope { taken: reserved.into_iter().map(str::to_owned).collect() }
    }

    /// `wanted`, with as many underscores after it as make it legal and unique.
    pub fn name(&mut self, wanted: &str) -> String {
        self.unique(identifier(wanted), |name| name.to_owned())
    }

    /// A class becomes a file, so its name is ASCII and is unique whatever the letters' case.
    pub fn class_name(&mut self, wanted: &str) -> String {
        let mut name = spell(wanted, |letter| letter.is_ascii_alphabetic());
        name.truncate(100);
        if NOT_FOR_TYPES.contains(&name.as_str()) || PACKAGES.contains(&name.as_str()) {
            name.push('_');
        }
        self.unique(name, |name| format!("${}", name.to_ascii_lowercase()))
    }

    fn unique(&mut self, stem: String, alias: impl Fn(&str) -> String) -> String {
        let mut candidates = (0..).map(|attempt| match attempt {
            0..3 => stem.clone() + &"_".repeat(attempt),
            _ => format!("{stem}_{attempt}"),
        });
        let is_free = |name: &String| !self.taken.contains(name) && !self.taken.contains(&alias(name));
        let name = candidates.find(is_free).unwrap_or_default();
        self.taken.extend([alias(&name), name.clone()]);
        name
    }
}

/// Whether Java takes `name` as it is.
pub fn is_identifier(name: &str) -> bool {
    identifier(name) == name
}

/// The nearest name that Java takes.
pub fn identifier(text: &str) -> String {
    spell(text, is_letter)
}

fn spell(text: &str, is_letter: fn(char) -> bool) -> String {
    let mut name = String::new();
    for character in text.chars() {
        match character {
            '0'..='9' if name.is_empty() => name.extend(['_', character]),
            _ if character.is_ascii_digit() || is_letter(character) => name.push(character),
            _ if character.is_ascii() => name.push('_'),
            _ => name += &format!("u{:04x}", u32::from(character)),
        }
    }
    while name.is_empty() || KEYWORDS.split(' ').any(|keyword| keyword == name) {
        name.push('_');
    }
    name
}

/// Letters that every Java from 17 on accepts: Latin, Greek, Cyrillic, kana, Han and Hangul.
fn is_letter(character: char) -> bool {
    let known = matches!(
        u32::from(character),
        ..0x250 | 0x386..0x482 | 0x3041..0x3097 | 0x30a1..0x30fb | 0x4e00..0x9fa6 | 0xac00..0xd7a4
    );
    known && character.is_alphabetic()
}

#[cfg(test)]
mod tests {
    use super::Scope;

    #[test]
    fn names_are_legal_and_distinct() {
        let mut scope = Scope::without(["Pointer"]);
        let names = ["new", "new_", "a$b", "größe", "3d", "", "*/", "\u{1f600}", "Pointer"]
            .map(|name| scope.name(name));
        assert_eq!(names, ["new_", "new__", "a_b", "größe", "_3d", "__", "___", "u1f600", "Pointer_"]);
        let classes = ["Node", "node", "record", "größe"].map(|name| scope.class_name(name));
        assert_eq!(classes, ["Node", "node_", "record_", "gru00f6u00dfe"]);
    }
}
