//! Indented text, in which a line stands for one place in the guest's source.

use super::escaped;
use crate::load::Address;

/// The `file:line` of a guest instruction, if it is known.
pub type Places<'a> = &'a (dyn Fn(Address) -> Option<String> + Sync);

const WIDTH: usize = 100;
/// Deeper statements are indented no further.
const DEEPEST_INDENT: usize = 30;

#[derive(Default)]
struct Line {
    indent: usize,
    text: String,
    /// What stack traces show for it.
    at: Option<Address>,
    place: Option<String>,
    /// Whether it has a call or an access, which `at` and `place` must stay true to.
    is_bound: bool,
    continues: bool,
}

pub struct Lines<'a> {
    pub places: Places<'a>,
    done: Vec<Line>,
    current: Line,
    depth: usize,
}

impl<'a> Lines<'a> {
    pub fn new(places: Places<'a>) -> Self {
        Lines { places, done: Vec::new(), current: Line::default(), depth: 0 }
    }

    pub fn len(&self) -> usize {
        self.done.len()
    }

    /// To a line between two members of the top-level class.
    pub fn rewind(&mut self, length: usize) {
        self.done.truncate(length);
        self.depth = 1;
    }

    pub fn write(&mut self, text: &str) {
        self.current.text += text;
    }

    /// Ends the current line with `text`. Indents by the braces that start and end lines.
    pub fn line(&mut self, text: &str) {
        self.write(text);
        let mut line = std::mem::take(&mut self.current);
        self.depth -= usize::from(line.text.starts_with('}'));
        line.indent = self.depth.min(DEEPEST_INDENT) + if line.continues { 2 } else { 0 };
        self.depth += usize::from(line.text.ends_with('{'));
        self.done.push(line);
    }

    /// Leaves a line empty, except at the start of a block.
    pub fn space(&mut self) {
        if !self.done.last().is_some_and(|line| line.text.ends_with('{')) {
            self.line("");
        }
    }

    fn wrap(&mut self) {
        let (at, place) = (self.current.at, self.current.place.clone());
        self.current.text.truncate(self.current.text.trim_end().len());
        self.line("");
        self.current = Line { at, place, continues: true, ..Line::default() };
    }

    pub fn wrap_if_long(&mut self) {
        if 2 * self.depth.min(DEEPEST_INDENT / 2) + self.current.text.len() > WIDTH {
            self.wrap();
        }
    }

    /// Says where the line came from, unless a call or an access in it does.
    pub fn note(&mut self, at: Option<Address>) {
        if !self.current.is_bound {
            self.current.place = at.and_then(self.places).or(self.current.place.take());
        }
    }

    /// Says that a call or an access comes next. Java's traces tell only lines apart, so it may need one.
    pub fn bind(&mut self, at: Option<Address>) {
        let Some(address) = at else { return };
        let place = (self.places)(address);
        if self.current.is_bound && self.current.place != place {
            self.wrap();
        }
        if !self.current.is_bound {
            (self.current.at, self.current.place, self.current.is_bound) = (at, place, true);
        }
    }

    /// Gives the lines from `start` up to the first that has a position this one.
    pub fn fill_positions(&mut self, start: usize, at: Option<Address>) {
        self.done[start..].iter_mut().take_while(|line| line.at.is_none()).for_each(|line| line.at = at);
    }

    pub fn positions(&self) -> impl Iterator<Item = Option<Address>> {
        self.done.iter().map(|line| line.at)
    }

    /// The lines from `start` on. A comment marks each change of place.
    pub fn text(&self, start: usize) -> String {
        let (mut text, mut last) = (String::new(), None);
        for line in &self.done[start..] {
            if !line.text.is_empty() {
                text.extend(std::iter::repeat_n("  ", line.indent).chain([line.text.as_str()]));
            }
            if let Some(place) = line.place.as_ref().filter(|&place| last.replace(place) != Some(place)) {
                text.extend([" // ", &escaped(place)]);
            }
            text.push('\n');
        }
        text
    }
}
