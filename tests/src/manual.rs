//! The README and the pages under `docs/`, for the tests that try what they say.

use std::fs;
use std::path::PathBuf;

use anyhow::Result;

use crate::{PathText, list, root};

/// On the line before a block, with the reason after it, this keeps the tests from trying the block.
const UNTRIED: &str = "<!-- not run:";

pub struct Page {
    pub path: PathBuf,
    pub text: String,
}

impl Page {
    /// `path` is relative to the repository.
    pub fn read(path: impl Into<PathBuf>) -> Result<Self> {
        let path = root().join(path.into());
        Ok(Self { text: fs::read_to_string(&path)?, path })
    }

    /// The README first.
    pub fn all() -> Result<Vec<Self>> {
        let pages = list(&root().join("docs"))?.into_iter().filter(|path| path.suffix() == "md");
        ["README.md".into()].into_iter().chain(pages).map(Self::read).collect()
    }

    /// The fenced blocks of one language.
    pub fn blocks(&self, language: &str) -> Vec<&str> {
        let parts: Vec<_> = self.text.split("```").collect();
        let is_tried =
            |before: &str| !before.trim_end().lines().last().is_some_and(|line| line.starts_with(UNTRIED));
        let tried = parts.chunks_exact(2).filter(|pair| is_tried(pair[0]));
        tried.filter_map(|pair| pair[1].strip_prefix(language)?.strip_prefix('\n')).collect()
    }

    /// The text outside fenced blocks.
    pub fn prose(&self) -> String {
        self.text.split("```").step_by(2).collect()
    }

    /// What the prose has between backticks.
    pub fn spans(&self) -> Vec<String> {
        self.prose().split('`').skip(1).step_by(2).map(str::to_owned).collect()
    }

    /// The words of each command that starts with `program`, in a shell block or in the prose.
    pub fn commands(&self, program: &str) -> Vec<Vec<String>> {
        let lines = self.blocks("sh").into_iter().flat_map(str::lines).map(str::to_owned);
        let commands = lines.chain(self.spans()).filter_map(|line| {
            let words = line.split_whitespace().skip_while(|word| word.contains('='));
            let words: Vec<_> = words.take_while(|word| *word != "#").map(str::to_owned).collect();
            words.join(" ").starts_with(&format!("{program} ")).then_some(words)
        });
        commands.collect()
    }
}
