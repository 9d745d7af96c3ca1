//! A jar of compiled code alone, for a file that a running guest has loaded.

use super::{Compression, Entry, jar};
use crate::java::Form;
use crate::load::Image;
use crate::translate::{Options, translate};
use std::io;

/// `class` has dots. Frames are faithful in any case if the rest of the process is unknown.
pub fn code_jar(image: &Image, class: &str, faithful_frames: bool) -> io::Result<Vec<u8>> {
    let faithful_frames = faithful_frames || image.is_part_of_process;
    let options = Options { class: class.replace('.', "/"), faithful_frames, ..Options::default() };
    let translation = translate(image, &options, Form::Bytecode, &|_, _, _| ()).map_err(io::Error::other)?;
    let classes = translation.classes.into_iter();
    let entries: Vec<_> =
        classes.map(|class| Entry::new(format!("{}.class", class.name), class.bytes)).collect();
    jar::write(&entries, Compression::None)
}
