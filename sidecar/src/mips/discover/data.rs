//! Follows pointers through data, so that a library's unused tables do not keep their functions.

use crate::load::{Address, Image, range_at};

/// The pieces of optional data that nothing has reached yet.
pub struct Data<'a> {
    image: &'a Image,
    /// What each piece points to; empty once it is reached.
    targets: Vec<Vec<Address>>,
}

impl<'a> Data<'a> {
    /// Also returns the code that is reached without any function's help.
    pub fn new(image: &'a Image) -> (Data<'a>, Vec<Address>) {
        let mut data = Data { image, targets: vec![Vec::new(); image.optional_data.len()] };
        let mut certain = image.roots.clone();
        for (at, target) in words(image) {
            range_at(&image.optional_data, at)
                .map_or(&mut certain, |piece| &mut data.targets[piece])
                .push(target);
        }
        let code = data.follow(certain);
        (data, code)
    }

    /// The code that these pieces lead to, and that no earlier piece did.
    pub fn reach(&mut self, pieces: &[usize]) -> Vec<Address> {
        let targets = pieces.iter().flat_map(|&piece| std::mem::take(&mut self.targets[piece])).collect();
        self.follow(targets)
    }

    fn follow(&mut self, mut pending: Vec<Address>) -> Vec<Address> {
        let mut code = Vec::new();
        while let Some(target) = pending.pop() {
            if self.image.is_code(target) {
                code.push(target);
            } else if let Some(piece) = range_at(&self.image.optional_data, target) {
                pending.append(&mut self.targets[piece]);
            }
        }
        code
    }
}

/// Each word that may be a pointer to code or to optional data, with its place first.
pub fn words(image: &Image) -> impl Iterator<Item = (Address, Address)> {
    let places =
        image.data.iter().flat_map(|range| (range.start.0.next_multiple_of(4)..range.end.0).step_by(4));
    let words = places.filter_map(|at| Some((Address(at), Address(image.word(Address(at))?))));
    words.filter(|word| image.is_code(word.1) || range_at(&image.optional_data, word.1).is_some())
}
