//! Writes Java source into a folder that may hold an earlier translation, and the user's own files.

use super::outputs::Outputs;
use super::report::{Failure, Result};
use nestedvm::package::Package;
use std::fs;
use std::io::Read;
use std::path::{Path, PathBuf};

/// What one translation may have beside its classes, and the next not.
const OPTIONAL_RESOURCES: [&str; 3] = ["frames", "symbols", "libraries"];

/// Replaces and removes only what was generated for the same entry class, which a file's first line tells.
pub fn stage(outputs: &mut Outputs, root: &Path, package: &Package) -> Result<()> {
    if root.exists() && !root.is_dir() {
        return Err(Failure::at(root)("this is not a folder\n  with --emit java, -o names the source root"));
    }
    let (banner, stem) = (package.banner(), package.manifest.entry_class.replace('.', "/"));
    let is_ours = |path: &Path| starts_with(path, &banner);
    let files: Vec<_> = package.source_root.iter().map(|entry| (root.join(&entry.name), entry)).collect();
    // It is removed first and put in place last, so that what a crash leaves does not compile.
    let keystone = root.join(format!("{stem}_Code.java"));

    let neighbours =
        keystone.parent().and_then(|folder| folder.read_dir().ok()).into_iter().flatten().flatten();
    let mut earlier: Vec<PathBuf> =
        neighbours.map(|entry| entry.path()).filter(|path| is_source(path) && is_ours(path)).collect();
    let has_earlier = !earlier.is_empty();
    let is_foreign =
        |path: &Path| path.exists() && !if is_source(path) { is_ours(path) } else { has_earlier };
    if let Some((path, _)) = files.iter().find(|file| is_foreign(&file.0)) {
        return Err(Failure::at(path)(format!(
            "this file was not generated for {}, and would be overwritten\n  \
             move it, or choose another --class or folder",
            package.manifest.entry_class
        )));
    }
    earlier.retain(|path| is_generated_name(path, &stem));
    let resources = OPTIONAL_RESOURCES.map(|extension| root.join(format!("{stem}.{extension}")));
    let libraries =
        (1..).map(|number| root.join(format!("{stem}.library{number}"))).take_while(|path| path.is_file());
    earlier.extend(resources.into_iter().chain(libraries).filter(|path| has_earlier && path.is_file()));
    earlier.sort_by_key(|path| *path != keystone);
    for path in
        earlier.into_iter().filter(|path| *path == keystone || files.iter().all(|file| file.0 != *path))
    {
        outputs.remove(path);
    }

    let (last, others): (Vec<_>, Vec<_>) = files.iter().partition(|file| file.0 == keystone);
    others.into_iter().chain(last).try_for_each(|(path, entry)| outputs.stage(path, entry.bytes.to_vec()))
}

fn is_source(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension == "java") && path.is_file()
}

/// A user's copy of a generated file has the same first line, but another name.
fn is_generated_name(path: &Path, stem: &str) -> bool {
    let class = stem.rsplit('/').next().unwrap_or(stem);
    let suffix = path.file_stem().and_then(|name| name.to_str()?.strip_prefix(class)?.strip_prefix('_'));
    suffix.is_some_and(|suffix| {
        let is_shape =
            |shape: &str| shape.bytes().all(|byte| byte.is_ascii_uppercase() || byte.is_ascii_digit());
        suffix == "Code"
            || suffix.strip_prefix("Frame").is_some_and(is_shape)
            || suffix.trim_start_matches('F').split('_').all(|part| part.parse::<u32>().is_ok())
    })
}

fn starts_with(path: &Path, banner: &str) -> bool {
    let mut start = vec![0; banner.len()];
    fs::File::open(path).and_then(|mut file| file.read_exact(&mut start)).is_ok()
        && start == banner.as_bytes()
}
