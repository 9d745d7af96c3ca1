//! Standard routines that the JVM does better than their translation would.

use super::discover::shape::Shape;
use super::registers::{A0, A1, A2, A3, V0, V1};
use crate::ir::{Binary, Builder, Routine, Type, Unary};
use crate::load::Image;

const ROUTINES: [(&str, Routine); 9] = [
    ("memcpy", Routine::Memmove),
    ("memmove", Routine::Memmove),
    ("memset", Routine::Memset),
    ("memcmp", Routine::Memcmp),
    ("strlen", Routine::Strlen),
    ("__divdi3", Routine::Divide),
    ("__moddi3", Routine::Remainder),
    ("__udivdi3", Routine::DivideUnsigned),
    ("__umoddi3", Routine::RemainderUnsigned),
];

pub fn recognise(image: &Image, shape: &Shape) -> Option<Routine> {
    let symbols = image.symbols_at(shape.entry);
    ROUTINES.iter().find(|(name, _)| symbols.iter().any(|symbol| symbol.name == *name)).map(|found| found.1)
}

/// Builds a body that passes the arguments on to the routine.
pub fn lift(builder: &mut Builder, image: &Image, routine: Routine) {
    let words = [A0, A1, A2, A3].map(|register| builder.get(register));
    let (low, high) = if image.big_endian { (1, 0) } else { (0, 1) };
    if routine.definition().result == Some(Type::I64) {
        let arguments =
            [0, 2].map(|first| builder.binary(Binary::Pack, words[first + low], words[first + high]));
        let result = builder.runtime(routine, &arguments);
        for (half, index) in [(Unary::Low, low), (Unary::High, high)] {
            let word = builder.unary(half, Type::I32, result);
            builder.set([V0, V1][index], word);
        }
    } else {
        let result = builder.runtime(routine, &words[..if routine == Routine::Strlen { 1 } else { 3 }]);
        builder.set(V0, result);
    }
    builder.return_to_caller();
}
