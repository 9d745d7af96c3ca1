//! Where libraries are looked for.

use crate::load::{Elf, Error};
use gimli::Endianity;
use goblin::elf::dynamic::{DT_RPATH, DT_RUNPATH};
use std::env;
use std::path::{self, Component, Path, PathBuf};

/// As in Linux.
const MOST_LINKS: usize = 40;

/// The user's choices of where a file's libraries and debug information come from.
#[derive(Clone, Debug, Default)]
pub struct Search {
    /// Stands for the guest's `/`. Without one, installed cross toolchains are searched.
    pub sysroot: Option<PathBuf>,
    /// Searched before the standard folders.
    pub library_path: Vec<PathBuf>,
    /// Names or paths of libraries that the program opens with `dlopen`.
    pub dlopen: Vec<String>,
    /// Holds the input's debug information.
    pub debug_file: Option<PathBuf>,
}

impl Search {
    /// The file that `path` leads to. Links in the sysroot stay in it.
    pub fn follow(&self, path: &Path) -> PathBuf {
        let Some((root, inside)) = self.sysroot.as_ref().zip(self.inside(path)) else {
            return path.to_owned();
        };
        let parts = |path: &Path| path.iter().rev().map(PathBuf::from).collect::<Vec<_>>();
        let (mut pending, mut done, mut links) = (parts(&inside), PathBuf::new(), 0);
        while let Some(part) = pending.pop() {
            match part.components().next() {
                Some(Component::RootDir) => done.clear(),
                Some(Component::ParentDir) => drop(done.pop()),
                Some(Component::Normal(name)) => match root.join(&done).join(name).read_link() {
                    // The host then reports the cycle, or finds nothing.
                    Ok(_) if links == MOST_LINKS => return root.join(done).join(name).join("cycle of links"),
                    Ok(target) => {
                        links += 1;
                        pending.extend(parts(&target));
                    }
                    Err(_) => done.push(name),
                },
                _ => {}
            }
        }
        root.join(done)
    }

    /// The way from the sysroot to `path`, if it lies in it.
    pub(super) fn inside(&self, path: &Path) -> Option<PathBuf> {
        let (root, path) = (self.sysroot.as_ref()?, path::absolute(path).ok()?);
        let mut spellings = [path::absolute(root), root.canonicalize()].into_iter().flatten();
        spellings
            .find_map(|root| Some(path.strip_prefix(root).ok()?.to_owned()))
            .filter(|rest| !rest.starts_with(".."))
    }

    /// The host's path for one that the guest would use.
    pub(super) fn host_path(&self, guest: &str) -> PathBuf {
        match (&self.sysroot, guest.strip_prefix('/')) {
            (Some(root), Some(inside)) => root.join(inside.trim_start_matches('/')),
            _ => guest.into(),
        }
    }

    /// The folders that come last, for files of this byte order.
    pub(super) fn standard_folders(&self, elf: &Elf) -> Vec<PathBuf> {
        let cpu = if elf.endian.is_big_endian() { "mips" } else { "mipsel" };
        let triples = ["gnu", "musl"].map(|libc| format!("{cpu}-linux-{libc}"));
        let mut multiarch = Vec::new();
        for triple in &triples {
            multiarch
                .extend(["/lib", "/usr/lib"].map(|parent| self.host_path(&format!("{parent}/{triple}"))));
        }
        if self.sysroot.is_some() {
            multiarch.extend(["/lib", "/usr/lib", "/usr/local/lib"].map(|folder| self.host_path(folder)));
            return multiarch;
        }
        let path = env::var_os("PATH").unwrap_or_default();
        let mut folders = Vec::new();
        for triple in &triples {
            let compiler = format!("{triple}-gcc{}", env::consts::EXE_SUFFIX);
            let installed = env::split_paths(&path).filter_map(|bin| bin.join(&compiler).canonicalize().ok());
            let prefixes = installed.filter_map(|compiler| Some(compiler.parent()?.parent()?.to_owned()));
            for prefix in prefixes.chain(["/usr".into()]) {
                let layouts = ["lib", "sysroot/lib", "sysroot/usr/lib", "libc/lib", "libc/usr/lib"];
                folders.extend(layouts.map(|folder| prefix.join(triple).join(folder)));
            }
        }
        let usual = folders[0].clone();
        folders.extend(multiarch);
        folders.retain(|folder| *folder == usual || folder.is_dir());
        folders
    }

    /// The folders in a file's `DT_RPATH` and `DT_RUNPATH`. The second cancels the first.
    pub(super) fn run_paths(&self, elf: &Elf, path: &Path) -> Result<[Vec<PathBuf>; 2], Error> {
        let folders = |tag| {
            let lists = elf.dynamic_texts(tag)?;
            let entries = lists.iter().flat_map(|list| list.split(':')).filter(|entry| !entry.is_empty());
            Ok::<Vec<_>, Error>(entries.map(|entry| self.expand(entry, path)).collect())
        };
        let runpath = folders(DT_RUNPATH)?;
        Ok([if runpath.is_empty() { folders(DT_RPATH)? } else { Vec::new() }, runpath])
    }

    /// The host's path for one that the file at `owner` names.
    pub(super) fn expand(&self, entry: &str, owner: &Path) -> PathBuf {
        match entry.strip_prefix("$ORIGIN").or_else(|| entry.strip_prefix("${ORIGIN}")) {
            Some(rest) => owner.with_file_name(".").join(rest.trim_start_matches('/')).components().collect(),
            None => self.host_path(entry),
        }
    }
}
