//! Recognises a routine by running it against its specification.

use super::{Intrinsic, halves};
use crate::ir::{Binary, Function, FunctionId, Op, Sandbox, Type, Variable, evaluate};
use crate::load::Image;
use crate::mips::registers::{A0, A1, A2, A3, GENERAL, GP, SP, T9, V0, V1};

const STACK: usize = 512;
/// Bytes around a buffer, which must stay as they are.
const MARGIN: usize = 16;
/// Every length up to this is tried.
const SHORT_LENGTHS: usize = 20;
/// Around the thresholds at which C libraries change method.
const LONG_LENGTHS: [usize; 14] = [24, 31, 32, 37, 48, 63, 64, 70, 99, 128, 135, 200, 300, 600];
const DIVISIONS: usize = 200;

struct Prober<'a> {
    image: &'a Image,
    sandbox: Sandbox<'a>,
    function: &'a Function,
    id: FunctionId,
    random: u64,
}

pub(super) fn recognise(image: &Image, functions: &[Function], id: FunctionId) -> Option<Intrinsic> {
    let function = &functions[id.0 as usize];
    let divisions = [Binary::Divide, Binary::Remainder, Binary::DivideUnsigned, Binary::RemainderUnsigned];
    let on_memory = [Intrinsic::Memmove, Intrinsic::Memcpy, Intrinsic::Memset, Intrinsic::Memcmp];
    on_memory.into_iter().chain(divisions.map(Intrinsic::Division)).find(|&intrinsic| {
        let mut prober = Prober {
            image,
            sandbox: Sandbox::new(functions, image, GENERAL),
            function,
            id,
            random: 0x9e37_79b9_7f4a_7c15,
        };
        match intrinsic {
            Intrinsic::Division(op) => (0..DIVISIONS).all(|_| prober.divides(op) == Some(true)),
            // A path that no probe took could do anything, unless the name vouches for it.
            _ => {
                prober.acts_on_memory(intrinsic)
                    && (prober.sandbox.has_covered(id, SHORT_LENGTHS as u64)
                        || is_named(image, function, intrinsic))
            }
        }
    })
}

fn is_named(image: &Image, function: &Function, intrinsic: Intrinsic) -> bool {
    let name = format!("{intrinsic:?}").to_lowercase();
    image.symbols_at(function.address).iter().any(|symbol| symbol.name == name)
}

impl Prober<'_> {
    fn random(&mut self) -> u64 {
        self.random ^= self.random << 13;
        self.random ^= self.random >> 7;
        self.random ^= self.random << 17;
        self.random
    }

    /// Fills the memory, above the stack, with random bytes.
    fn prepare(&mut self, bytes: usize) {
        self.sandbox.memory.clear();
        self.sandbox.memory.resize(STACK, 0);
        while self.sandbox.memory.len() < STACK + bytes {
            let bytes = self.random().to_le_bytes();
            self.sandbox.memory.extend(bytes);
        }
    }

    /// Returns `v0` and `v1`.
    fn call(&mut self, arguments: &[u32]) -> Option<[u32; 2]> {
        for register in GENERAL.iter() {
            self.sandbox.variables[register.index()] = self.random() >> 32;
        }
        let stack = Sandbox::BASE + (STACK - 2 * MARGIN) as u32;
        let fixed = [
            (SP, stack),
            (T9, self.function.address.0),
            (GP, self.image.gp_at(self.function.address).unwrap_or_default().0),
        ];
        for (register, value) in [A0, A1, A2, A3].into_iter().zip(arguments.iter().copied()).chain(fixed) {
            self.sandbox.variables[register.index()] = value.into();
        }
        self.sandbox.fuel = 40 * self.sandbox.memory.len();
        self.sandbox.call(self.id)?;
        Some([V0, V1].map(|register: Variable| self.sandbox.variables[register.index()] as u32))
    }

    fn divides(&mut self, op: Binary) -> Option<bool> {
        let operands = [(); 2].map(|()| {
            let (magnitude, choice) = (self.random(), self.random());
            let magnitude = (magnitude >> (choice % 64)).max(2);
            if choice & 0x300 == 0 { magnitude.wrapping_neg() } else { magnitude }
        });
        let words = |long: u64| halves(self.image, long as u32, (long >> 32) as u32);
        let (arguments, expected) =
            (operands.map(words), words(evaluate(Op::Binary(op), Type::I64, Type::I64, &operands)?));
        self.prepare(0);
        Some(self.call(arguments.as_flattened())? == expected)
    }

    fn acts_on_memory(&mut self, intrinsic: Intrinsic) -> bool {
        let mut lengths = (1..=SHORT_LENGTHS).chain([0]).chain(LONG_LENGTHS);
        lengths.all(|length| {
            (0..16)
                .all(|alignment| self.probe(intrinsic, length, [alignment % 4, alignment / 4]) == Some(true))
        }) && self.overruns()
    }

    /// Whether it runs off the memory for a length that only a 16-bit count would cut short.
    fn overruns(&mut self) -> bool {
        self.sandbox.memory.fill(0);
        let start = Sandbox::BASE + STACK as u32;
        self.call(&[start, start + 64, 0x1_0004]).is_none()
    }

    fn probe(&mut self, intrinsic: Intrinsic, length: usize, alignments: [usize; 2]) -> Option<bool> {
        let room = (length + 2 * MARGIN).next_multiple_of(8);
        self.prepare(2 * room + MARGIN);
        let choice = self.random() as usize;
        let second = if intrinsic == Intrinsic::Memmove && choice & 1 == 0 {
            ((choice >> 8) % room) & !3
        } else {
            room
        };
        let mut places =
            [STACK + MARGIN + alignments[0] + (choice & 4), STACK + MARGIN + alignments[1] + second];
        if choice & 2 == 0 {
            places.reverse();
        }
        let [to, from] = places;
        let address = |place: usize| Sandbox::BASE + place as u32;
        if intrinsic == Intrinsic::Memcmp {
            self.sandbox.memory.copy_within(from..from + length.min((choice >> 8) % (2 * length + 1)), to);
        }
        let mut expected = self.sandbox.memory.clone();
        let (mut argument, mut result) = (address(from), address(to));
        match intrinsic {
            Intrinsic::Memset => {
                argument = if choice & 1 == 0 { 0 } else { (choice >> 8) as u32 };
                expected[to..to + length].fill(argument as u8);
            }
            Intrinsic::Memcmp => {
                let mut differences = (0..length)
                    .map(|at| u32::from(expected[to + at]).wrapping_sub(expected[from + at].into()));
                result = differences.find(|&difference| difference != 0).unwrap_or(0);
            }
            _ => expected.copy_within(from..from + length, to),
        }
        let returned = self.call(&[address(to), argument, length as u32])?[0];
        Some(returned == result && self.sandbox.memory[STACK..] == expected[STACK..])
    }
}
