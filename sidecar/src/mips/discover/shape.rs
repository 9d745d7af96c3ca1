//! What discovery learns of one function.

use crate::ir::{Variable, Variables};
use crate::load::Address;
use crate::mips::instruction::{Control, Datum, Instruction, Test};
use crate::mips::registers::{RA, S0_TO_S7, T7};
use std::ops::Range;

pub const EXIT: u32 = 4001;
pub const FORK: u32 = 4002;
pub const CLONE: u32 = 4120;

/// A fact about one instruction that holds every time it runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Note {
    None,
    /// Its result.
    Constant(u32),
    /// It accesses this offset from the entry stack pointer.
    Frame(i32),
    /// It stores there the value that its register had on entry.
    Save(i32),
    /// It loads from there the value that this register had on entry.
    Reload(i32, Variable),
    /// It loads from the jump table at this address.
    Table(Address),
    /// It lowers the stack pointer to this offset, or by an amount that varies.
    Allocate(Option<i32>),
    Syscall(SyscallKind),
}

impl Note {
    pub fn frame_offset(self) -> Option<i32> {
        if let Note::Frame(offset) | Note::Save(offset) | Note::Reload(offset, _) = self {
            Some(offset)
        } else {
            None
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SyscallKind {
    Unknown,
    Plain(u32),
    /// The child starts on a stack of its own.
    Spawn(u32),
    /// The child returns through copies of the parent's frames.
    Fork(u32),
}

#[derive(Clone, Copy, Debug)]
pub struct Step {
    pub at: Address,
    pub instruction: Instruction,
    pub note: Note,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Callee {
    Direct(Address),
    /// With the likely target, if it came from a stack slot that something else might write.
    Indirect(Option<Address>),
}

impl Callee {
    /// The target, or the likely one.
    pub fn address(self) -> Option<Address> {
        match self {
            Callee::Direct(address) => Some(address),
            Callee::Indirect(guess) => guess,
        }
    }
}

/// What a jump does when it is taken.
#[derive(Clone, Debug)]
pub enum Transfer {
    Goto(Address),
    Call {
        callee: Callee,
        returns: bool,
        pad: Option<Address>,
    },
    TailCall(Callee),
    Return,
    /// Through a table, by the index of the entry last loaded.
    Switch {
        cases: Vec<(i32, Address)>,
        /// Only the width of its index limits it, so it may have taken in the data that follows.
        may_overrun: bool,
    },
    /// To one of these labels, by address. If `open`, perhaps to somewhere else.
    Computed {
        labels: Vec<Address>,
        open: bool,
        /// The cases of the table that the address probably came from.
        likely: Vec<(i32, Address)>,
    },
    /// Into another frame. If `may_return`, the same code also serves as an ordinary return.
    Leave {
        may_return: bool,
    },
    Unreachable,
}

impl Transfer {
    /// The places in the function that it leads to, other than after a call. Sorted, each once.
    pub fn labels(&self) -> Vec<Address> {
        let mut labels = match self {
            Transfer::Goto(label) => vec![*label],
            Transfer::Switch { cases, .. } => cases.iter().map(|case| case.1).collect(),
            Transfer::Computed { labels, likely, .. } => {
                likely.iter().map(|case| case.1).chain(labels.clone()).collect()
            }
            _ => Vec::new(),
        };
        labels.sort_unstable();
        labels.dedup();
        labels
    }
}

#[derive(Clone, Debug)]
pub enum End {
    FallInto(Address),
    /// The block is the start of another function.
    TailCall(Address),
    Unreachable(Address),
    /// A branch at `at`. Its delay slot is the block's last step.
    Control {
        at: Address,
        control: Control,
        taken: Transfer,
    },
}

#[derive(Clone, Debug)]
pub struct Run {
    pub start: Address,
    pub steps: Vec<Step>,
    pub end: End,
}

#[derive(Default, Debug)]
pub struct Frame {
    /// The lowest address in the frame that is passed on or indexed. If there is one, slots may have other users.
    pub lowest_escape: Option<i32>,
    /// The lowest address other than the frame's own that it keeps in `fp`.
    pub lowest_in_fp: Option<i32>,
    /// It passes on its entry stack pointer.
    pub passes_top: bool,
    /// Slots that hold the global pointer, which no C object does.
    pub gp_slots: Vec<i32>,
    /// The lowest slot whose value outlives a call. Outgoing arguments lie below it.
    pub lowest_spill: Option<i32>,
}

impl Frame {
    pub fn escapes(&self) -> bool {
        self.lowest_escape.is_some()
    }

    pub fn escape(&mut self, offset: i32) {
        lower(&mut self.lowest_escape, offset);
        self.passes_top |= offset == 0;
    }
}

pub fn lower(lowest: &mut Option<i32>, offset: i32) {
    *lowest = Some(lowest.map_or(offset, |lowest| lowest.min(offset)));
}

#[derive(Default)]
pub struct Shape {
    pub entry: Address,
    /// Sorted by address.
    pub runs: Vec<Run>,
    pub frame: Frame,
    /// Code addresses that it computes and may pass on.
    pub pointers: Vec<Address>,
    /// The pieces of optional data that it refers to.
    pub data: Vec<usize>,
    pub tables: Vec<Range<Address>>,
    pub written: Variables,
    /// The same, on paths that return.
    pub written_at_exit: Variables,
    /// Callee-saved registers whose entry values it stores outside its frame, as `setjmp` does.
    pub captured: Variables,
    /// It computes with its return address.
    pub reads_return_address: bool,
    /// It uses the value that `at` had on entry, as only assembly that saves all registers does.
    pub saves_at: bool,
}

impl Shape {
    pub fn steps(&self) -> impl Iterator<Item = &Step> {
        self.runs.iter().flat_map(|run| &run.steps)
    }

    pub fn transfers(&self) -> impl Iterator<Item = &Transfer> {
        self.runs
            .iter()
            .filter_map(|run| if let End::Control { taken, .. } = &run.end { Some(taken) } else { None })
    }

    /// Every call, and whether it is a tail call.
    pub fn calls(&self) -> impl Iterator<Item = (Callee, bool)> {
        self.runs.iter().filter_map(|run| match run.end {
            End::TailCall(target) => Some((Callee::Direct(target), true)),
            End::Control { taken: Transfer::TailCall(callee), .. } => Some((callee, true)),
            End::Control { taken: Transfer::Call { callee, .. }, .. } => Some((callee, false)),
            _ => None,
        })
    }

    pub fn direct_callees(&self) -> impl Iterator<Item = Address> {
        self.calls().filter_map(|call| match call.0 {
            Callee::Direct(target) => Some(target),
            Callee::Indirect(_) => None,
        })
    }

    pub fn syscalls(&self) -> impl Iterator<Item = SyscallKind> {
        self.steps().filter_map(|step| if let Note::Syscall(kind) = step.note { Some(kind) } else { None })
    }

    /// Whether it can come back to its caller, given which callees cannot.
    pub fn may_return(&self, never_returns: impl Fn(Address) -> bool) -> bool {
        let comes_back =
            |callee: Callee| !matches!(callee, Callee::Direct(address) if never_returns(address));
        let (mut seen, mut pending) = (vec![false; self.runs.len()], vec![self.entry]);
        while let Some(start) = pending.pop() {
            let Ok(index) = self.runs.binary_search_by_key(&start, |run| run.start) else { continue };
            match &self.runs[index].end {
                _ if std::mem::replace(&mut seen[index], true) => {}
                End::FallInto(next) => pending.push(*next),
                End::TailCall(callee) if comes_back(Callee::Direct(*callee)) => return true,
                End::TailCall(_) | End::Unreachable(_) => {}
                End::Control { at, control, taken } => {
                    pending.extend((control.test != Test::Always).then_some(at.offset(8)));
                    match *taken {
                        Transfer::Return
                        | Transfer::Computed { open: true, .. }
                        | Transfer::Leave { may_return: true } => return true,
                        Transfer::TailCall(callee) if comes_back(callee) => return true,
                        Transfer::Call { callee, returns, pad } => {
                            pending.extend(
                                pad.into_iter()
                                    .chain((returns && comes_back(callee)).then_some(at.offset(8))),
                            );
                        }
                        _ => pending.extend(taken.labels()),
                    }
                }
            }
        }
        // `swapcontext` comes back when another context leaves for it.
        self.stores_context()
    }

    /// Whether it stores its caller's registers, as `setjmp` does.
    pub fn stores_context(&self) -> bool {
        self.captured & S0_TO_S7 == S0_TO_S7
    }

    /// Whether it is `ld.so`'s resolver for lazy binding, which returns to the address in `t7` and not to its caller.
    pub fn resolves_lazily(&self) -> bool {
        let stores = |wanted| {
            self.steps().any(|step| matches!(step.instruction, Instruction::Store { datum: Datum::Int(_, from), .. } if from == wanted))
        };
        self.calls().any(|call| call == (Callee::Indirect(None), true))
            && self.calls().any(|call| !call.1)
            && stores(T7)
            && !stores(RA)
    }

    /// Whether it may jump into another frame.
    pub fn leaves(&self) -> bool {
        self.transfers().any(|transfer| matches!(transfer, Transfer::Leave { .. }))
    }

    /// Whether the interpreter may have to finish it.
    pub fn is_open(&self) -> bool {
        self.transfers().any(|transfer| matches!(transfer, Transfer::Computed { open: true, .. }))
    }
}
