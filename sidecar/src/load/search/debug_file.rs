//! Finds the separate file that holds the input's debug information, where GDB would.

use super::Search;
use crate::load::dynamic::text_at;
use crate::load::{Elf, Error, File, Linkage};
use std::path::Path;

/// A note's header and its owner, `GNU`.
const NOTE_HEADER_BYTES: usize = 16;

/// The debug file, and then the one into which `dwz` has moved what it shares with others.
pub fn find(elf: &Elf, path: &Path, search: &Search) -> Result<Vec<File>, Error> {
    let Some(file) = find_own(elf, path, search)? else { return Ok(Vec::new()) };
    let link = Elf::parse_debug_file(&file.bytes)?.section(".gnu_debugaltlink").unwrap_or_default();
    let shared = link.iter().position(|byte| *byte == 0).and_then(|end| {
        let beside = search.follow(&file.path).with_file_name(".");
        let name = text_at(link, 0)?;
        let path = if name.starts_with('/') { search.host_path(&name) } else { beside.join(&*name) };
        let is_right = |it: &File| {
            Elf::parse_debug_file(&it.bytes).is_ok_and(|elf| build_id(&elf) == link.get(end + 1..))
        };
        File::find(&path, search)?.ok().filter(is_right)
    });
    Ok([file].into_iter().chain(shared).collect())
}

fn find_own(elf: &Elf, path: &Path, search: &Search) -> Result<Option<File>, Error> {
    if let Some(named) = &search.debug_file {
        let read = || {
            let file = File::read(named, search)?;
            if belongs_to(elf, &file)? { Ok(file) } else { Err(Error::OtherBuild) }
        };
        return read().map(Some).map_err(Error::within(named));
    } else if elf.linkage() == Linkage::Static || elf.section(".debug_info").is_some() {
        return Ok(None);
    }
    let mut candidates = Vec::new();
    let root = search.host_path("/usr/lib/debug");
    if let Some((first, rest)) = build_id(elf).and_then(<[u8]>::split_first) {
        let rest: String = rest.iter().map(|byte| format!("{byte:02x}")).collect();
        candidates.push(root.join(format!(".build-id/{first:02x}/{rest}.debug")));
    }
    if let Some(name) = elf.section(".gnu_debuglink").and_then(|link| text_at(link, 0)) {
        let beside = search.follow(path).with_file_name(&*name);
        candidates.extend([beside.clone(), beside.with_file_name(".debug").join(&*name)]);
        candidates.extend(search.inside(&beside).map(|inside| root.join(inside)));
    }
    let files = candidates.iter().filter_map(|candidate| File::find(candidate, search)?.ok());
    Ok(files.into_iter().find(|file| file.bytes != elf.bytes && belongs_to(elf, file).unwrap_or(false)))
}

fn build_id<'a>(elf: &Elf<'a>) -> Option<&'a [u8]> {
    elf.section(".note.gnu.build-id")?.get(NOTE_HEADER_BYTES..)
}

/// Types from another build would be wrong without a sign.
fn belongs_to(elf: &Elf, file: &File) -> Result<bool, Error> {
    let debug = Elf::parse_debug_file(&file.bytes)?;
    let text = |elf: &Elf| elf.section_header(".text").map(|text| (text.sh_addr, text.sh_size));
    Ok(build_id(elf) == build_id(&debug) && (elf.sections.is_empty() || text(elf) == text(&debug)))
}
