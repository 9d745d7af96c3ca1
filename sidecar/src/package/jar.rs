//! Writes jars whose bytes depend on their entries alone.

use rayon::prelude::*;
use std::borrow::Cow;
use std::io::{self, Cursor, Write};
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, DateTime, ZipArchive, ZipWriter};

/// The JAR specification's limit for a line of the manifest.
const MAX_LINE_BYTES: usize = 72;
/// For data, higher levels can take many times as long. For class files they take little more.
const DATA_LEVEL: i64 = 4;
const CLASS_LEVEL: i64 = 9;

/// A file in a jar.
#[derive(Clone, Debug)]
pub struct Entry {
    pub name: String,
    pub bytes: Cow<'static, [u8]>,
}

impl Entry {
    pub fn new(name: impl Into<String>, bytes: impl Into<Cow<'static, [u8]>>) -> Entry {
        Entry { name: name.into(), bytes: bytes.into() }
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub enum Compression {
    #[default]
    Deflate,
    /// Larger, but quicker to write and to start.
    None,
}

/// `META-INF/MANIFEST.MF`, which must be a jar's first entry.
pub fn manifest(attributes: &[(&str, &str)]) -> Entry {
    let created_by = format!("nestedvm {}", super::VERSION);
    let mut text = String::new();
    for (name, value) in [("Manifest-Version", "1.0"), ("Created-By", &created_by)].iter().chain(attributes) {
        let mut line = format!("{name}: {value}");
        while line.len() > MAX_LINE_BYTES {
            let (head, rest) = line.split_at(line.floor_char_boundary(MAX_LINE_BYTES));
            text.extend([head, "\r\n"]);
            line = format!(" {rest}");
        }
        text.extend([&line, "\r\n"]);
    }
    Entry::new("META-INF/MANIFEST.MF", (text + "\r\n").into_bytes())
}

/// Compresses each entry into an archive of its own, in parallel, and joins those in order.
pub fn write(entries: &[Entry], compression: Compression) -> io::Result<Vec<u8>> {
    let options =
        SimpleFileOptions::default().last_modified_time(DateTime::default()).unix_permissions(0o644);
    let options = |entry: &Entry| match compression {
        Compression::Deflate => {
            let level = if entry.name.ends_with(".class") { CLASS_LEVEL } else { DATA_LEVEL };
            options.compression_method(CompressionMethod::Deflated).compression_level(Some(level))
        }
        Compression::None => options.compression_method(CompressionMethod::Stored),
    };
    let archive = |entry: &Entry| -> io::Result<ZipArchive<_>> {
        let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
        zip.start_file(&entry.name, options(entry))?;
        zip.write_all(&entry.bytes)?;
        Ok(zip.finish_into_readable()?)
    };
    let mut jar = ZipWriter::new(Cursor::new(Vec::new()));
    for part in entries.par_iter().with_max_len(1).map(archive).collect::<Vec<_>>() {
        jar.merge_archive(part?)?;
    }
    Ok(jar.finish()?.into_inner())
}
