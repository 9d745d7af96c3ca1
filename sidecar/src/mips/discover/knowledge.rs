//! What is known of the whole program while a function is explored.

use super::data;
use super::shape::Shape;
use crate::load::{Address, Image};
use crate::mips::decode::decode;
use crate::mips::instruction::{Control, Instruction, Target, Test};
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::sync::atomic::{AtomicIsize, Ordering};

/// In bytes: the longest function that is checked in advance for never returning.
const LONGEST_ENDLESS: u32 = 2048;
/// How often each instruction may be looked at, on average. Compilers' output needs about ten.
const LOOKS_PER_INSTRUCTION: isize = 50;
const SPARE_LOOKS: isize = 2_000_000;

pub struct Knowledge<'a> {
    pub image: &'a Image,
    host_functions: &'a [Address],
    follows_landing_pads: bool,
    /// Every word of data that points into code, by its target, with the places that hold it.
    pub data_pointers: BTreeMap<Address, Vec<Address>>,
    /// Where functions start, by more evidence than a pointer.
    pub entries: BTreeSet<Address>,
    pub never_return: FxHashSet<Address>,
    /// Functions in a cycle of tail calls, each with the cycle's number. They share their blocks.
    tail_cycles: FxHashMap<Address, usize>,
    /// How many more instructions may be looked at.
    looks_left: AtomicIsize,
}

impl<'a> Knowledge<'a> {
    pub fn new(
        image: &'a Image,
        roots: &[Address],
        host_functions: &'a [Address],
        follows_landing_pads: bool,
    ) -> Self {
        let listed =
            image.symbols.iter().map(|symbol| symbol.address).chain(image.function_starts.iter().copied());
        let entries: BTreeSet<Address> =
            listed.chain(roots.iter().copied()).filter(|&entry| image.is_code(entry)).collect();
        let instructions: u32 = image.code.iter().map(|code| (code.end.0 - code.start.0) / 4).sum();
        Knowledge {
            image,
            host_functions,
            follows_landing_pads,
            data_pointers: data_pointers(image),
            entries,
            never_return: FxHashSet::default(),
            tail_cycles: FxHashMap::default(),
            looks_left: (SPARE_LOOKS + LOOKS_PER_INSTRUCTION * instructions as isize).into(),
        }
    }

    /// Returns whether any looks are left.
    pub fn spend(&self, looks: usize) -> bool {
        self.looks_left.fetch_sub(looks as isize, Ordering::Relaxed) >= looks as isize
    }

    pub fn is_translatable(&self, address: Address) -> bool {
        self.image.is_code(address) && !self.host_functions.contains(&address)
    }

    pub fn is_merged(&self, function: Address, other: Address) -> bool {
        function == other
            || self
                .tail_cycles
                .get(&function)
                .is_some_and(|cycle| self.tail_cycles.get(&other) == Some(cycle))
    }

    /// Makes one cycle of these functions and of all that were merged with them. Returns its members.
    pub fn merge(&mut self, mut members: Vec<Address>) -> Vec<Address> {
        let joined: Vec<usize> =
            members.iter().filter_map(|member| self.tail_cycles.get(member).copied()).collect();
        let number = self.tail_cycles.values().max().map_or(0, |last| last + 1);
        members.extend(
            self.tail_cycles.iter().filter(|(_, cycle)| joined.contains(cycle)).map(|(entry, _)| *entry),
        );
        self.tail_cycles.extend(members.iter().map(|&member| (member, number)));
        members
    }

    /// From an entry to the end of its symbol, or to the next known function.
    pub fn extent(&self, entry: Address) -> Range<Address> {
        let size =
            self.image.symbols_at(entry).iter().map(|symbol| symbol.size).max().filter(|&size| size > 0);
        let next = self.entries.range(entry.offset(1)..).next();
        entry
            ..size.map_or(next.copied().unwrap_or(Address(u32::MAX)), |size| {
                Address(entry.0.saturating_add(size))
            })
    }

    pub fn landing_pad(&self, return_address: Address) -> Option<Address> {
        let (pads, call) = (&self.image.landing_pads, return_address.offset(-1));
        let last = pads[..pads.partition_point(|pad| pad.calls.start <= call)].last()?;
        (self.follows_landing_pads && last.calls.contains(&call)).then_some(last.pad)
    }

    /// Returns the functions that are now known never to return.
    pub fn learn_endless<'s>(&mut self, shapes: impl Iterator<Item = &'s Shape>) -> FxHashSet<Address> {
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
    pub fn looks_endless(&self, entry: Address) -> bool {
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

    pub fn fetch(&self, at: Address) -> Instruction {
        self.image
            .word(at)
            .filter(|_| self.image.is_code(at))
            .map_or(Instruction::Illegal, |word| decode(word, at))
    }

    /// Whether a pointer to an address that nothing else marks could be a function's.
    pub fn could_start_function(&self, address: Address) -> bool {
        let symbols = &self.image.symbols;
        let before = symbols[..symbols.partition_point(|symbol| symbol.address < address)].last();
        let instruction = |back: i32| self.fetch(address.offset(-4 * back));
        before.is_none_or(|symbol| address.0 - symbol.address.0 >= symbol.size)
            && (matches!(instruction(1), Instruction::Nop | Instruction::Illegal | Instruction::Trap { .. })
                || matches!(instruction(2), Instruction::Control(Control { test: Test::Always, .. })))
    }
}

fn data_pointers(image: &Image) -> BTreeMap<Address, Vec<Address>> {
    let mut pointers = BTreeMap::<_, Vec<_>>::new();
    for (at, target) in data::words(image).filter(|word| image.is_code(word.1)) {
        pointers.entry(target).or_default().push(at);
    }
    pointers
}
