//! What is known of the registers and the frame at one point of a function.

use crate::ir::{Variable, Variables};
use crate::load::Address;
use crate::mips::registers::{A0, A1, GENERAL, RA, SP, T9, V0, V1};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Known {
    Nothing,
    /// Only that it came from memory.
    Loaded,
    Constant(u32),
    /// A constant, unless something wrote to the stack slot that held it.
    Guess(u32),
    /// A constant, unless a call since has returned something else in the register.
    Survivor(u32),
    /// On some path, an address that a join lost.
    Mixed,
    /// The entry stack pointer plus this.
    Stack(i32),
    /// The value that this register had on entry.
    Entry(Variable),
    /// The return address of an earlier call. Real code neither saves it nor returns to it.
    StaleLink,
    /// An unsigned number no greater than this.
    AtMost(u32),
    /// `base`, which may be a guess, plus a number no greater than `span`.
    Element {
        base: u32,
        span: u32,
        certain: bool,
    },
    Case(Case),
}

/// An entry of what may be a jump table, plus `addend`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Case {
    pub table: Address,
    pub addend: u32,
    /// An upper bound on the entries, or zero if there is none.
    pub count: u16,
    /// No other entry has been loaded since.
    pub latest: bool,
    /// The table's address is more than a guess.
    pub certain: bool,
}

impl Known {
    pub fn constant(self) -> Option<u32> {
        if let Known::Constant(value) | Known::Guess(value) | Known::Survivor(value) = self {
            Some(value)
        } else {
            None
        }
    }

    fn survive(self) -> Known {
        self.constant().map_or(Known::Nothing, Known::Survivor)
    }

    fn join(self, other: Known) -> Known {
        match (self, other) {
            _ if self == other => self,
            (Known::AtMost(a), Known::AtMost(b)) => Known::AtMost(a.max(b)),
            (Known::Case(a), Known::Case(b)) if (a.table, a.addend) == (b.table, b.addend) => {
                let count = if a.count.min(b.count) == 0 { 0 } else { a.count.max(b.count) };
                Known::Case(Case {
                    count,
                    latest: a.latest && b.latest,
                    certain: a.certain && b.certain,
                    ..a
                })
            }
            (Known::Survivor(_), _) | (_, Known::Survivor(_)) if self.constant() == other.constant() => {
                self.survive()
            }
            (Known::Constant(a) | Known::Guess(a), Known::Constant(b) | Known::Guess(b)) if a == b => {
                Known::Guess(a)
            }
            _ if [self, other]
                .iter()
                .any(|value| *value == Known::Mixed || value.constant() > Some(0xffff)) =>
            {
                Known::Mixed
            }
            _ => Known::Nothing,
        }
    }
}

/// More slots than this are not tracked, which bounds the cost of a join.
const TRACKED_SLOTS: usize = 48;

#[derive(Clone, PartialEq)]
pub struct State {
    registers: [Known; 32],
    slots: Vec<(i32, Known)>,
    /// The registers that may have changed since entry.
    pub written: Variables,
    /// By word offset modulo 64: the slots that may have been stored to since the last call.
    fresh_slots: u64,
}

impl State {
    pub fn at_entry() -> State {
        let mut registers = std::array::from_fn(|number| Known::Entry(Variable(number as u8)));
        (registers[0], registers[SP.index()]) = (Known::Constant(0), Known::Stack(0));
        State { registers, slots: Vec::new(), written: Variables::NONE, fresh_slots: 0 }
    }

    #[inline]
    pub fn get(&self, register: Variable) -> Known {
        self.registers.get(register.index()).copied().unwrap_or(Known::Nothing)
    }

    #[inline]
    pub fn set(&mut self, register: Variable, value: Known) {
        if GENERAL.contains(register) {
            self.registers[register.index()] = value;
        }
    }

    pub fn slot(&self, offset: i32) -> Option<Known> {
        self.slots.iter().find(|slot| slot.0 == offset).map(|slot| slot.1)
    }

    pub fn store(&mut self, offset: i32, bytes: u32, value: Option<Known>) {
        let last = offset.wrapping_add(bytes as i32 - 1);
        self.slots.retain(|slot| slot.0 > last || slot.0.wrapping_add(3) < offset);
        self.fresh_slots |= slot_bit(offset) | slot_bit(last);
        if let Some(value) = value.filter(|_| self.slots.len() < TRACKED_SLOTS) {
            self.slots.push((offset, value));
        }
    }

    pub fn is_fresh(&self, offset: i32) -> bool {
        self.fresh_slots & slot_bit(offset) != 0
    }

    pub fn outdate_cases(&mut self) {
        for value in &mut self.registers {
            if let Known::Case(case) = value {
                case.latest = false;
            }
        }
    }

    /// GCC keeps values in any register that it knows the callee to leave alone. So code that reads a
    /// register after a call finds its old value there, unless it holds a result.
    pub fn return_from_call(&mut self) {
        for register in [V0, V1, A0, A1, T9] {
            self.set(register, self.get(register).survive());
        }
        self.set(RA, Known::StaleLink);
        self.fresh_slots = 0;
    }

    /// Whether anything changed.
    pub fn join(&mut self, other: &State) -> bool {
        let before = (self.slots.len(), self.written, self.fresh_slots);
        let mut changed = false;
        for (mine, &theirs) in self.registers.iter_mut().zip(&other.registers) {
            if *mine != theirs {
                let joined = mine.join(theirs);
                changed |= std::mem::replace(mine, joined) != joined;
            }
        }
        self.slots.retain(|slot| other.slots.contains(slot));
        self.written |= other.written;
        self.fresh_slots |= other.fresh_slots;
        changed || before != (self.slots.len(), self.written, self.fresh_slots)
    }
}

fn slot_bit(offset: i32) -> u64 {
    1 << (offset >> 2 & 63)
}
