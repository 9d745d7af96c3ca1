//! Variables: the guest's registers, and a function's private temporaries and stack slots.

use super::Routine;
use std::ops::{BitAnd, BitOr, BitOrAssign, Sub};

/// Registers come first, and mean the same in every function.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Variable(pub u8);

impl Variable {
    pub const COUNT: usize = 256;

    #[inline]
    pub fn index(self) -> usize {
        usize::from(self.0)
    }
}

impl std::fmt::Debug for Variable {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "r{}", self.0)
    }
}

/// A set of variables.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Variables([u64; 4]);

impl Variables {
    pub const NONE: Self = Self([0; 4]);
    pub const ALL: Self = Self([!0; 4]);

    #[inline]
    pub const fn of(variables: &[Variable]) -> Self {
        let (mut set, mut next) = (Self::NONE, 0);
        while next < variables.len() {
            set.insert(variables[next]);
            next += 1;
        }
        set
    }

    /// From `first` to `last` inclusive, both below 127.
    pub const fn range(first: Variable, last: Variable) -> Self {
        let bits: u128 = (2 << last.0) - (1 << first.0);
        Self([bits as u64, (bits >> 64) as u64, 0, 0])
    }

    #[inline]
    pub const fn plus(self, other: Self) -> Self {
        let (a, b) = (self.0, other.0);
        Self([a[0] | b[0], a[1] | b[1], a[2] | b[2], a[3] | b[3]])
    }

    #[inline]
    pub const fn insert(&mut self, variable: Variable) {
        self.0[variable.0 as usize / 64] |= 1 << (variable.0 % 64);
    }

    /// Whether it was there.
    #[inline]
    pub fn remove(&mut self, variable: Variable) -> bool {
        let present = self.contains(variable);
        self.0[variable.index() / 64] &= !(1 << (variable.0 % 64));
        present
    }

    #[inline]
    pub fn contains(&self, variable: Variable) -> bool {
        self.0[variable.index() / 64] >> (variable.0 % 64) & 1 != 0
    }

    pub fn iter(mut self) -> impl Iterator<Item = Variable> {
        std::iter::from_fn(move || {
            let word = self.0.iter().position(|&bits| bits != 0)?;
            let bit = self.0[word].trailing_zeros();
            self.0[word] &= self.0[word] - 1;
            Some(Variable(word as u8 * 64 + bit as u8))
        })
    }
}

impl BitOr for Variables {
    type Output = Self;

    #[inline]
    fn bitor(self, other: Self) -> Self {
        self.plus(other)
    }
}

impl BitOrAssign for Variables {
    #[inline]
    fn bitor_assign(&mut self, other: Self) {
        *self = *self | other;
    }
}

impl BitAnd for Variables {
    type Output = Self;

    #[inline]
    fn bitand(self, other: Self) -> Self {
        Self(std::array::from_fn(|word| self.0[word] & other.0[word]))
    }
}

impl Sub for Variables {
    type Output = Self;

    #[inline]
    fn sub(self, other: Self) -> Self {
        Self(std::array::from_fn(|word| self.0[word] & !other.0[word]))
    }
}

impl FromIterator<Variable> for Variables {
    fn from_iter<I: IntoIterator<Item = Variable>>(variables: I) -> Self {
        let mut set = Self::NONE;
        variables.into_iter().for_each(|variable| set.insert(variable));
        set
    }
}

/// A place in the runtime where a register can be left.
#[derive(Clone, Copy)]
pub struct Home {
    pub read: Routine,
    pub write: Routine,
    /// The routines' first argument, if they take one.
    pub index: Option<i32>,
}

/// What the passes need to know of a front end's registers.
#[derive(Clone, Copy)]
pub struct Machine {
    pub registers: Variables,
    /// The registers in which functions usually return results.
    pub results: Variables,
    /// Those that hold a result only if the callee plainly leaves one there, or a caller plainly reads one.
    pub rare_results: Variables,
    /// Those that seldom matter to a call, and so are parameters only where plainly read.
    pub seldom_passed: Variables,
    /// A function that takes one of these has so many arguments that any register may hold one.
    pub last_arguments: Variables,
    /// Those that the whole program keeps variables in.
    pub globals: Variables,
    /// Bits of the floating-point status, and their values when the JVM's results will do if they are normal.
    pub routine_floats: [u32; 2],
    /// A register's place in the register file.
    pub home: fn(Variable) -> Home,
    /// Where a register crosses a call when it is neither a parameter nor the return value.
    pub transfer_home: fn(Variable) -> Home,
}

/// How a function is called, as whole-program liveness found it.
#[derive(Clone, Copy, Default)]
pub struct Signature {
    /// The parameters, in order.
    pub inputs: Variables,
    /// Registers that it may merely hand on or back unchanged. They wait in their transfer homes.
    pub home_inputs: Variables,
    /// The first is the return value, and the rest travel in their transfer homes.
    pub outputs: Variables,
    /// The registers that it or its callees may change.
    pub clobbers: Variables,
}

impl Signature {
    pub fn result(&self) -> Option<Variable> {
        self.outputs.iter().next()
    }
}
