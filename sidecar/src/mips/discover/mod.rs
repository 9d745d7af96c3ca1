//! Finds the functions that a program can reach, with or without symbols.
//!
//! A function that is missed costs only speed, since the interpreter runs it.

mod data;
mod evaluate;
mod explore;
mod knowledge;
pub mod shape;
mod state;
mod tables;

use super::graph;
use crate::load::{Address, Image};
use data::Data;
use explore::explore;
use knowledge::Knowledge;
use rayon::prelude::*;
use rustc_hash::FxHashSet;
use shape::{Callee, Shape};
use std::collections::{BTreeMap, BTreeSet};

/// The reachable functions, sorted by address.
pub struct Discovery {
    pub shapes: Vec<Shape>,
    /// Those that a pointer, the kernel or Java may call.
    pub address_taken: BTreeSet<Address>,
    /// Those in a cycle of tail calls that is too long to merge.
    pub trampolined: BTreeSet<Address>,
}

/// The code is so tangled that following it would take far longer than its size warrants.
pub struct Tangled;

/// Each function of a cycle of tail calls gets a copy of the others, if there are no more than this.
const LONGEST_MERGED_CYCLE: usize = 8;

struct Search<'a> {
    knowledge: Knowledge<'a>,
    shapes: BTreeMap<Address, Shape>,
    /// Pointer targets that have been looked at, whatever came of it.
    considered: FxHashSet<Address>,
    /// Entries that the functions explored before them did not know of.
    learnt: BTreeSet<Address>,
    trampolined: BTreeSet<Address>,
}

/// `roots` are called from outside. `host_functions` are never entered.
pub fn discover(
    image: &Image,
    roots: &[Address],
    host_functions: &[Address],
    follows_landing_pads: bool,
) -> Result<Discovery, Tangled> {
    let knowledge = Knowledge::new(image, roots, host_functions, follows_landing_pads);
    let mut search = Search {
        knowledge,
        shapes: BTreeMap::new(),
        considered: FxHashSet::default(),
        learnt: BTreeSet::new(),
        trampolined: BTreeSet::new(),
    };
    // Knowing these first spares exploring all their callers twice.
    let suspects =
        search.knowledge.entries.iter().copied().filter(|&entry| search.knowledge.looks_endless(entry));
    let suspects = search.explore_all(suspects.collect(), false);
    search.knowledge.learn_endless(suspects.iter());

    let (mut data, in_data) = Data::new(image);
    let mut pointers: Vec<Address> = roots.iter().copied().chain(in_data).collect();
    let mut pending = Vec::new();
    loop {
        let (certain, doubtful) =
            pointers.iter().partition(|pointer| search.knowledge.entries.contains(pointer));
        pending.extend::<Vec<Address>>(certain);
        pointers = doubtful;
        let found = if pending.is_empty() {
            search.try_pointers(std::mem::take(&mut pointers))
        } else {
            search.follow(&pending)
        };
        let shapes = if found.is_empty() && pointers.is_empty() { search.revise() } else { found };
        if !search.knowledge.spend(0) {
            return Err(Tangled);
        }
        if shapes.is_empty() && pointers.is_empty() {
            return Ok(search.reachable(roots));
        }
        pending.clear();
        for shape in shapes {
            pending.extend(shape.direct_callees());
            pointers
                .extend(shape.pointers.iter().copied().chain(guesses(&shape)).chain(data.reach(&shape.data)));
            search.shapes.insert(shape.entry, shape);
        }
    }
}

fn guesses(shape: &Shape) -> impl Iterator<Item = Address> {
    shape.calls().filter_map(|call| if let Callee::Indirect(guess) = call.0 { guess } else { None })
}

impl Search<'_> {
    fn explore_all(&self, entries: BTreeSet<Address>, doubtful: bool) -> Vec<Shape> {
        let entries =
            Vec::from_iter(entries.into_iter().filter(|&entry| self.knowledge.is_translatable(entry)));
        entries.par_iter().filter_map(|&entry| explore(&self.knowledge, entry, doubtful)).collect()
    }

    /// Explores the functions that are certain and new.
    fn follow(&mut self, entries: &[Address]) -> Vec<Shape> {
        self.learnt.extend(entries.iter().filter(|&&entry| self.knowledge.entries.insert(entry)));
        self.explore_all(
            entries.iter().copied().filter(|entry| !self.shapes.contains_key(entry)).collect(),
            false,
        )
    }

    /// Explores the pointer targets that turn out to act like functions.
    fn try_pointers(&mut self, mut pointers: Vec<Address>) -> Vec<Shape> {
        let labels = self.labels();
        pointers.retain(|&target| {
            !self.shapes.contains_key(&target)
                && !labels.contains(&target)
                && self.considered.insert(target)
                && self.knowledge.could_start_function(target)
        });
        self.explore_all(pointers.into_iter().collect(), true)
    }

    /// The targets of data pointers that only jump tables hold.
    fn labels(&self) -> FxHashSet<Address> {
        let words = self.shapes.values().flat_map(|shape| &shape.tables).collect::<FxHashSet<_>>();
        let words: FxHashSet<u32> =
            words.into_iter().flat_map(|words| (words.start.0..words.end.0).step_by(4)).collect();
        let pointers = self.knowledge.data_pointers.iter();
        pointers
            .filter(|(_, places)| places.iter().all(|at| words.contains(&at.0)))
            .map(|(target, _)| *target)
            .collect()
    }

    /// Learns from the functions found so far, and explores again those that this changes.
    fn revise(&mut self) -> Vec<Shape> {
        let knowledge = &mut self.knowledge;
        let learnt = std::mem::take(&mut self.learnt);
        let newly_endless = knowledge.learn_endless(self.shapes.values());

        let entries: Vec<Address> = self.shapes.keys().copied().collect();
        let tail_calls: Vec<Vec<usize>> = (self.shapes.values())
            .map(|shape| {
                let callees = shape
                    .calls()
                    .filter_map(|call| if let (Callee::Direct(to), true) = call { Some(to) } else { None });
                callees.filter_map(|callee| entries.binary_search(&callee).ok()).collect()
            })
            .collect();
        let mut stale = BTreeSet::new();
        for cycle in graph::cycles(&tail_calls) {
            let members: Vec<Address> = cycle.iter().map(|&member| entries[member]).collect();
            if members.len() > LONGEST_MERGED_CYCLE {
                self.trampolined.extend(members);
            } else {
                stale.extend(knowledge.merge(members));
            }
        }

        let is_stale = |shape: &&Shape| {
            shape.direct_callees().any(|callee| newly_endless.contains(&callee))
                || shape.runs.iter().any(|run| run.start != shape.entry && learnt.contains(&run.start))
                || (shape.is_open() || !shape.tables.is_empty())
                    && shape.runs.last().is_some_and(|last| {
                        learnt.range(shape.entry..=last.start).any(|&at| at != shape.entry)
                    })
        };
        stale.extend(self.shapes.values().filter(is_stale).map(|shape| shape.entry));
        self.explore_all(stale, false)
    }

    /// Drops what only earlier, wrong ideas of a function led to.
    fn reachable(mut self, roots: &[Address]) -> Discovery {
        let labels = self.labels();
        let (mut data, in_data) = Data::new(self.knowledge.image);
        let functions = |targets: Vec<Address>| targets.into_iter().filter(|target| !labels.contains(target));
        let mut address_taken: BTreeSet<Address> = roots.iter().copied().chain(functions(in_data)).collect();
        let (mut pending, mut reached) = (Vec::from_iter(address_taken.iter().copied()), BTreeMap::new());
        while let Some(entry) = pending.pop() {
            if let Some(shape) = self.shapes.remove(&entry) {
                let pointers = shape.pointers.iter().copied().chain(guesses(&shape));
                let pointers = pointers.chain(functions(data.reach(&shape.data)));
                pending.extend(
                    pointers.filter(|&pointer| address_taken.insert(pointer)).chain(shape.direct_callees()),
                );
                reached.insert(entry, shape);
            }
        }
        address_taken.extend(&self.trampolined);
        address_taken.retain(|entry| reached.contains_key(entry));
        Discovery { shapes: reached.into_values().collect(), address_taken, trampolined: self.trampolined }
    }
}
