//! The resources from which the runtime serves a dynamic program's libraries.
//!
//! `.library1`, `.library2` and so on are the files. `.libraries` lists them in fields that each end with a
//! zero byte: the address of the handover, the number of files, and then for the program and for each library its role, bias,
//! first page, end, alignment, original size, original CRC-32, the end of its path, and its names, which an
//! empty field follows.

use super::{ClassName, Entry};
use crate::load::{Linked, Part, Role};

/// None for a static program.
pub fn entries(linked: &Linked, class: &ClassName) -> Vec<Entry> {
    if linked.parts.len() == 1 {
        return Vec::new();
    }
    let fields = [linked.handover.0.to_string(), linked.parts.len().to_string()]
        .into_iter()
        .chain(linked.parts.iter().flat_map(describe));
    let index: String = fields.map(|field| field + "\0").collect();
    let file = |(number, part): (usize, &Part)| {
        Entry::new(class.resource(&format!("library{number}")), part.loadable.clone())
    };
    let files = linked.parts.iter().enumerate().skip(1).map(file);
    files.chain([Entry::new(class.resource("libraries"), index.into_bytes())]).collect()
}

fn describe(Part { object, bias, span, alignment, .. }: &Part) -> Vec<String> {
    let role = match object.role {
        Role::Program => "program",
        Role::Linker => "linker",
        Role::Needed => "needed",
        Role::Opened => "opened",
    };
    let mut checksum = flate2::Crc::new();
    checksum.update(&object.file.bytes);
    let numbers = [*bias, span.start.0, span.end.0, *alignment, checksum.amount(), checksum.sum()];
    let mut fields = vec![role.to_owned()];
    fields.extend(numbers.map(|number| number.to_string()));
    fields.push(object.path_end.clone().unwrap_or_default());
    fields.extend(object.names.iter().filter(|name| !name.is_empty()).cloned().chain([String::new()]));
    fields
}
