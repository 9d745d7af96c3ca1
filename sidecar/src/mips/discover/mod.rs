//! Finds the functions that a program can reach, with or without symbols.
//!
//! A function that is missed costs only speed, since the interpreter runs it.

mod evaluate;
mod explore;
pub mod shape;
mod state;
mod tables;

use super::decode::decode;
use super::graph;
use super::instruction::{Control, Instruction, Target, Test};
use crate::load::{Address, Image};
use explore::explore;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use shape::{Callee, Shape};
use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::sync::atomic::{AtomicIsize, Ordering};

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
/// In bytes: the longest function that is checked in advance for never returning.
const LONGEST_ENDLESS: u32 = 2048;
/// How often each instruction may be looked at, on average. Compilers' output needs about ten.
const LOOKS_PER_INSTRUCTION: isize = 50;
const SPARE_LOOKS: isize = 2_000_000;

/// What is known of the whole program while a function is explored.
struct Knowledge<'a> {
    image: &'a Image,
    host_functions: &'a [Address],
    follows_landing_pads: bool,
    /// Every word of data that points into code, by its target, with the places that hold it.
    data_pointers: BTreeMap<Address, Vec<Address>>,
    /// Where functions start, by more evidence than a pointer.
    entries: BTreeSet<Address>,
    never_return: FxHashSet<Address>,
    /// Functions in a cycle of tail calls, each with the cycle's number. They share their blocks.
    tail_cycles: FxHashMap<Address, usize>,
    /// How many more instructions may be looked at.
    looks_left: AtomicIsize,
}

impl Knowledge<'_> {
    /// Returns whether any looks are left.
    fn spend(&self, looks: usize) -> bool {
        self.looks_left.fetch_sub(looks as isize, Ordering::Relaxed) >= looks as isize
    }

    fn is_translatable(&self, address: Address) -> bool {
        self.image.is_code(address) && !self.host_functions.contains(&address)
    }

    fn is_merged(&self, function: Address, other: Address) -> bool {
        function == other
            || self
                .tail_cycles
                .get(&function)
                .is_some_and(|cycle| self.tail_cycles.get(&other) == Some(cycle))
    }

    fn extent(&self, entry: Address) -> Range<Address> {
        let size =
            self.image.symbols_at(entry).iter().map(|symbol| symbol.size).max().filter(|&size| size > 0);
        let next = self.entries.range(entry.offset(1)..).next();
        entry
            ..size.map_or(next.copied().unwrap_or(Address(u32::MAX)), |size| {
                Address(entry.0.saturating_add(size))
            })
    }

    fn landing_pad(&self, return_address: Address) -> Option<Address> {
        let (pads, call) = (&self.image.landing_pads, return_address.offset(-1));
        let last = pads[..pads.partition_point(|pad| pad.calls.start <= call)].last()?;
        (self.follows_landing_pads && last.calls.contains(&call)).then_some(last.pad)
    }

    /// Returns the functions that are now known never to return.
    fn learn_endless<'s>(&mut self, shapes: impl Iterator<Item = &'s Shape>) -> FxHashSet<Address> {
        let mut unsure: Vec<&Shape> =
            shapes.filter(|shape| !self.never_return.contains(&shape.entry)).collect();
        let (mut suspects, mut learnt) = (unsure.clone(), FxHashSet::default());
        loop {
            let endless = suspects
                .iter()
                .filter(|shape| !shape.may_return(|callee| self.never_return.contains(&callee)));
            let endless: FxHashSet<Address> = endless.map(|shape| shape.entry).collect();
            if endless.is_empty() {
                return learnt;
            }
            unsure.retain(|shape| !endless.contains(&shape.entry));
            suspects = unsure
                .iter()
                .copied()
                .filter(|shape| shape.direct_callees().any(|callee| endless.contains(&callee)))
                .collect();
            self.never_return.extend(&endless);
            learnt.extend(endless);
        }
    }

    /// Whether a function has no jump through a register, as `abort` and its like have none.
    fn looks_endless(&self, entry: Address) -> bool {
        let is_jump = |instruction| {
            matches!(
                instruction,
                Instruction::Control(Control { target: Target::Register(_), link: None, .. })
            )
        };
        let extent = self.extent(entry);
        extent.end.0 - entry.0 < LONGEST_ENDLESS
            && !(entry.0..extent.end.0).step_by(4).any(|at| is_jump(self.fetch(Address(at))))
    }

    fn fetch(&self, at: Address) -> Instruction {
        self.image
            .word(at)
            .filter(|_| self.image.is_code(at))
            .map_or(Instruction::Illegal, |word| decode(word, at))
    }

    /// Whether a pointer to an address that nothing else marks could be a function's.
    fn could_start_function(&self, address: Address) -> bool {
        let symbols = &self.image.symbols;
        let before = symbols[..symbols.partition_point(|symbol| symbol.address < address)].last();
        let instruction = |back: i32| self.fetch(address.offset(-4 * back));
        before.is_none_or(|symbol| address.0 - symbol.address.0 >= symbol.size)
            && (matches!(instruction(1), Instruction::Nop | Instruction::Illegal | Instruction::Trap { .. })
                || matches!(instruction(2), Instruction::Control(Control { test: Test::Always, .. })))
    }
}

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
    let listed =
        image.symbols.iter().map(|symbol| symbol.address).chain(image.function_starts.iter().copied());
    let entries: BTreeSet<Address> =
        listed.chain(roots.iter().copied()).filter(|&entry| image.is_code(entry)).collect();
    let instructions: u32 = image.code.iter().map(|code| (code.end.0 - code.start.0) / 4).sum();
    let knowledge = Knowledge {
        image,
        host_functions,
        follows_landing_pads,
        data_pointers: data_pointers(image),
        entries,
        never_return: FxHashSet::default(),
        tail_cycles: FxHashMap::default(),
        looks_left: (SPARE_LOOKS + LOOKS_PER_INSTRUCTION * instructions as isize).into(),
    };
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

    let mut pointers: Vec<Address> =
        roots.iter().chain(search.knowledge.data_pointers.keys()).copied().collect();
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
            pointers.extend(shape.pointers.iter().copied().chain(guesses(&shape)));
            search.shapes.insert(shape.entry, shape);
        }
    }
}

fn guesses(shape: &Shape) -> impl Iterator<Item = Address> {
    shape.calls().filter_map(|call| if let Callee::Indirect(guess) = call.0 { guess } else { None })
}

fn data_pointers(image: &Image) -> BTreeMap<Address, Vec<Address>> {
    let mut pointers = BTreeMap::<_, Vec<_>>::new();
    for range in &image.data {
        for at in (range.start.0.next_multiple_of(4)..range.end.0).step_by(4).map(Address) {
            if let Some(target) = image.word(at).map(Address).filter(|&target| image.is_code(target)) {
                pointers.entry(target).or_default().push(at);
            }
        }
    }
    pointers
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
                continue;
            }
            let joined: Vec<usize> =
                members.iter().filter_map(|member| knowledge.tail_cycles.get(member).copied()).collect();
            let number = knowledge.tail_cycles.values().max().map_or(0, |last| last + 1);
            let earlier = knowledge
                .tail_cycles
                .iter()
                .filter(|(_, cycle)| joined.contains(cycle))
                .map(|(entry, _)| *entry);
            for member in earlier.chain(members).collect::<Vec<_>>() {
                knowledge.tail_cycles.insert(member, number);
                stale.insert(member);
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
        let in_data = self.knowledge.data_pointers.keys().filter(|target| !labels.contains(target));
        let mut address_taken: BTreeSet<Address> = roots.iter().chain(in_data).copied().collect();
        let (mut pending, mut reached) = (Vec::from_iter(address_taken.iter().copied()), BTreeMap::new());
        while let Some(entry) = pending.pop() {
            if let Some(shape) = self.shapes.remove(&entry) {
                let pointers = shape.pointers.iter().copied().chain(guesses(&shape));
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
