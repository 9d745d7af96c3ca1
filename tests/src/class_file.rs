//! Just enough of a class-file reader (JVMS chapter 4) to measure methods without trusting the sidecar.

use anyhow::{Context, Result, bail, ensure};

use crate::Jar;

/// HotSpot never compiles a longer method (`HugeMethodLimit`).
const LONGEST_COMPILED_METHOD: usize = 8000;

/// Fails if any method in the jar is too long for HotSpot to compile. Returns the number of methods.
pub fn ensure_methods_compile(jar: &Jar) -> Result<usize> {
    let mut count = 0;
    for entry in jar.entries()?.iter().filter(|entry| entry.name.ends_with(".class")) {
        for (method, size) in method_sizes(&entry.bytes).with_context(|| entry.name.clone())? {
            ensure!(size <= LONGEST_COMPILED_METHOD, "{}: {method} has {size} bytes of code", entry.name);
            count += 1;
        }
    }
    ensure!(count > 0, "the jar has no methods");
    Ok(count)
}

/// The name and code length of each method that has code.
pub fn method_sizes(class: &[u8]) -> Result<Vec<(String, usize)>> {
    let mut input = Reader(class);
    ensure!(input.number(4)? == 0xcafe_babe, "not a class file");
    input.take(4)?;
    let texts = input.constant_pool_texts()?;
    let text = |index: usize| texts.get(index).map(|text| String::from_utf8_lossy(text)).context("bad index");
    input.take(6)?;
    let interfaces = input.number(2)?;
    input.take(2 * interfaces)?;
    let mut sizes = Vec::new();
    // Fields and methods have the same layout, and only methods have code.
    for _ in ["fields", "methods"] {
        for _ in 0..input.number(2)? {
            let (_access, name, _descriptor) = (input.number(2)?, input.number(2)?, input.number(2)?);
            for _ in 0..input.number(2)? {
                let (attribute, length) = (input.number(2)?, input.number(4)?);
                let mut body = Reader(input.take(length)?);
                if text(attribute)? == "Code" {
                    let _stack_and_locals = body.take(4)?;
                    sizes.push((text(name)?.into_owned(), body.number(4)?));
                }
            }
        }
    }
    Ok(sizes)
}

struct Reader<'a>(&'a [u8]);

impl<'a> Reader<'a> {
    fn take(&mut self, count: usize) -> Result<&'a [u8]> {
        self.0.split_off(..count).context("truncated class file")
    }

    fn number(&mut self, width: usize) -> Result<usize> {
        Ok(self.take(width)?.iter().fold(0, |value, &byte| value << 8 | usize::from(byte)))
    }

    /// The bytes of every constant by index, which for a `Utf8` constant are its text.
    fn constant_pool_texts(&mut self) -> Result<Vec<&'a [u8]>> {
        let count = self.number(2)?;
        let mut constants = vec![&[][..]];
        while constants.len() < count {
            let tag = self.number(1)?;
            let length = match tag {
                1 => self.number(2)?,
                7 | 8 | 16 | 19 | 20 => 2,
                15 => 3,
                3 | 4 | 9..=12 | 17 | 18 => 4,
                5 | 6 => 8,
                _ => bail!("unknown constant tag {tag}"),
            };
            constants.push(self.take(length)?);
            // A long or a double takes two indices.
            constants.extend(matches!(tag, 5 | 6).then_some(&[][..]));
        }
        Ok(constants)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Jdk, Run};

    #[test]
    fn sizes_are_those_of_the_specified_instructions() -> Result<()> {
        let folder = tempfile::tempdir()?;
        let source =
            "abstract class A { long f; static long big() { return 1L << 40; } abstract void none(); }";
        std::fs::write(folder.path().join("A.java"), source)?;
        Jdk::usual()?.tool("javac").arg("A.java").current_dir(&folder).stdout_text()?;
        // aload_0, invokespecial, return; then ldc2_w, lreturn.
        let expected = [("<init>".to_owned(), 1 + 3 + 1), ("big".to_owned(), 3 + 1)];
        assert_eq!(method_sizes(&std::fs::read(folder.path().join("A.class"))?)?, expected);
        Ok(())
    }
}
