//! Standard routines that the JVM does better than their translation would.
//!
//! They are known by what they do, not by name, so stripped files gain as much. Each keeps its
//! translation for the arguments on which look-alikes differ, such as overlaps and zero divisors.

mod probes;

use super::registers::*;
use crate::ir::{Binary, Builder, Comparison, Function, FunctionId, Op, Routine, Type, Unary, Value};
use crate::load::Image;
use rayon::prelude::*;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Intrinsic {
    Memmove,
    Memcpy,
    Memset,
    Memcmp,
    /// Of 64-bit integers.
    Division(Binary),
}

/// No such routine is larger.
const MOST_NODES: usize = 4000;

/// Moves each routine among the first `count` functions to the end, and puts a shortcut in its place.
pub fn substitute(image: &Image, functions: &mut Vec<Function>, count: usize) {
    let may_be_routine = |function: &Function| {
        let is_plain = |op| !matches!(op, Op::Runtime(routine) if routine != Routine::CheckStack && routine != Routine::Illegal);
        function.nodes.len() <= MOST_NODES && function.nodes.iter().all(|node| is_plain(node.op))
    };
    let candidates = (0..count).into_par_iter().filter(|&index| may_be_routine(&functions[index]));
    let found: Vec<_> = candidates
        .filter_map(|index| Some((index, probes::recognise(image, functions, FunctionId(index as u32))?)))
        .collect();
    for (index, intrinsic) in found {
        let shortcut = shortcut(image, &functions[index], intrinsic, FunctionId(functions.len() as u32));
        let mut original = std::mem::replace(&mut functions[index], shortcut);
        (original.name, original.address) = (format!("${}", original.name), Default::default());
        functions.push(original);
    }
}

/// The low and high words of the first 64-bit argument or result.
fn halves<T: Copy>(image: &Image, first: T, second: T) -> [T; 2] {
    if image.big_endian { [second, first] } else { [first, second] }
}

fn shortcut(image: &Image, original: &Function, intrinsic: Intrinsic, fallback: FunctionId) -> Function {
    let mut builder = Builder::new(original.name.clone(), original.address, types());
    builder.function.preserves = original.preserves;
    let unusual = builder.new_block();
    let long = |builder: &mut Builder, first, second| {
        let [low, high] = halves(image, first, second).map(|register| builder.get(register));
        builder.binary(Binary::Pack, low, high)
    };
    let require = |builder: &mut Builder, comparison, left: Value, right: Value| {
        let holds = builder.compare(comparison, left, right);
        builder.continue_if(holds, unusual);
    };

    if let Intrinsic::Division(op) = intrinsic {
        // Neither 0 nor -1.
        let (divisor, one) = (long(&mut builder, A2, A3), builder.constant(Type::I64, 1));
        let above = builder.binary(Binary::Add, divisor, one);
        require(&mut builder, Comparison::GREATER.unsigned(), above, one);
        let (dividend, divisor) = (long(&mut builder, A0, A1), long(&mut builder, A2, A3));
        let result = builder.binary(op, dividend, divisor);
        for (register, half) in halves(image, V0, V1).into_iter().zip([Unary::Low, Unary::High]) {
            let word = builder.unary(half, Type::I32, result);
            builder.set(register, word);
        }
    } else {
        let (length, zero) = (builder.get(A2), builder.int(0));
        require(&mut builder, Comparison::LESS.negated(), length, zero);
        if intrinsic == Intrinsic::Memcpy {
            for (first, second) in [(A0, A1), (A1, A0)] {
                let [first, second, length] = [first, second, A2].map(|register| builder.get(register));
                let distance = builder.binary(Binary::Subtract, first, second);
                require(&mut builder, Comparison::BELOW.negated(), distance, length);
            }
        }
        let routine = match intrinsic {
            Intrinsic::Memset => Routine::Memset,
            Intrinsic::Memcmp => Routine::Memcmp,
            _ => Routine::Memmove,
        };
        let arguments = [A0, A1, A2].map(|register| builder.get(register));
        let result = builder.runtime(routine, &arguments);
        builder.set(V0, result);
    }
    builder.return_to_caller();
    builder.start(unusual);
    // Its partial loads seem to read temporary registers.
    builder.forget(TEMPORARIES);
    builder.call(fallback);
    builder.return_to_caller();
    builder.function
}
