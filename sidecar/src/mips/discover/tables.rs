//! Recovers the extent of jump tables.

use super::state::Case;
use crate::load::{Address, Image};
use std::collections::BTreeSet;
use std::ops::Range;

/// No table that a compiler builds is longer.
const LONGEST: i32 = 1 << 16;

pub struct Table {
    pub words: Range<Address>,
    /// Indices and the labels there.
    pub cases: Vec<(i32, Address)>,
    /// Its entries cannot change at run time.
    pub constant: bool,
    /// An index that the code checks gave its length.
    pub exact: bool,
}

/// Reads the entries that point into `function`, without running into the tables at `others`.
pub fn read(image: &Image, case: Case, function: &Range<Address>, others: &BTreeSet<Address>) -> Table {
    let address = |index: i32| case.table.offset(index * 4);
    let target = |index| image.word(address(index)).map(|word| Address(word.wrapping_add(case.addend)));
    let label = |index| target(index).filter(|target| image.is_code(*target) && function.contains(target));
    let before = others.range(..case.table).next_back();
    let next = others.range(case.table.offset(1)..).next();
    let room = next.map_or(LONGEST, |next| ((next.0 - case.table.0) / 4).min(LONGEST as u32) as i32);

    let indices = if case.count > 0 {
        0..room.min(case.count.into())
    } else {
        // Impossible cases are null or point past the function, and `labels[i + 1]` starts in its middle.
        let is_gap = |index| image.word(address(index)) == Some(0) || target(index) == Some(function.end);
        let continues = |&index: &i32| label(index).is_some() || is_gap(index);
        let is_array = case.addend == 0 && before.is_none();
        let back = (1..LONGEST).map(|index| -index).take_while(|index| is_array && continues(index));
        back.last().unwrap_or(0)..(0..room).take_while(continues).count() as i32
    };
    let cases: Vec<_> = indices.filter_map(|index| Some((index, label(index)?))).collect();
    let (first, last) = (cases.first().map_or(0, |case| case.0), cases.last().map_or(-1, |case| case.0));
    Table {
        words: address(first)..address(last + 1),
        constant: image.is_constant(case.table)
            || image.relro.iter().any(|range| range.contains(&case.table)),
        exact: cases.len() == usize::from(case.count),
        cases,
    }
}
