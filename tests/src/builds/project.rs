//! A copy of an example or a fixture, outside the checkout.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use tempfile::TempDir;

use crate::{PathText, list, root};

/// A project in a folder whose name has spaces and letters beyond ASCII, deleted when dropped.
pub struct Project {
    folder: PathBuf,
    _parent: TempDir,
}

impl Project {
    /// Copies a folder, which is absolute or relative to the repository, less what builds left in it.
    pub fn copy(original: impl AsRef<Path>) -> Result<Self> {
        let parent = tempfile::tempdir()?;
        let project = Self { folder: parent.path().join("mön projet 工程"), _parent: parent };
        project.overlay(original)?;
        Ok(project)
    }

    /// Copies another folder over the project.
    pub fn overlay(&self, original: impl AsRef<Path>) -> Result<()> {
        copy_tree(&root().join(original), &self.folder)
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.join(name)
    }

    /// Copies a file, such as an ELF, into the project.
    pub fn add(&self, name: &str, file: &Path) -> Result<()> {
        self.write(name, fs::read(file)?)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) -> Result<()> {
        let path = self.path(name);
        fs::create_dir_all(path.parent().context("a file has a folder")?)?;
        Ok(fs::write(path, content)?)
    }

    /// Edits a file, which must hold `old`.
    pub fn replace(&self, name: &str, old: &str, new: &str) -> Result<()> {
        let text = fs::read_to_string(self.path(name))?;
        ensure!(text.contains(old), "{name} does not contain {old:?}");
        self.write(name, text.replace(old, new))
    }
}

impl AsRef<Path> for Project {
    fn as_ref(&self) -> &Path {
        &self.folder
    }
}

fn copy_tree(from: &Path, to: &Path) -> Result<()> {
    fs::create_dir_all(to)?;
    for path in list(from)? {
        if !path.is_dir() {
            fs::copy(&path, to.join(path.name()))?;
        } else if !["build", "target", ".gradle"].contains(&path.name()) {
            copy_tree(&path, &to.join(path.name()))?;
        }
    }
    Ok(())
}
