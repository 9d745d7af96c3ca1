//! The object in which a split function keeps the values that cross between its pieces.

use super::names::java_type;
use crate::classfile::access;
use crate::ir;
use crate::java::{Body, Class, Method, Type};
use crate::layout::{Layout, Slot};
use std::collections::BTreeMap;

/// Counts of fields are rounded up to multiples of these, so that functions share classes.
const INT_STEP: usize = 8;
const OTHER_STEP: usize = 4;

/// How many fields a frame has of each type.
#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Shape(BTreeMap<ir::Type, usize>);

pub struct Frame {
    pub ty: Type,
    pub shape: Shape,
    /// For each slot and then the function's result: its type, and its number among the fields of that type.
    fields: Vec<(ir::Type, usize)>,
}

fn letter(ty: ir::Type) -> String {
    java_type(ty).descriptor()[..1].to_owned()
}

fn field(ty: ir::Type, number: usize) -> (String, Type) {
    (format!("{}{number}", letter(ty).to_lowercase()), java_type(ty))
}

impl Frame {
    pub fn new(program: &str, layout: &Layout) -> Frame {
        let (mut shape, result) = (Shape::default(), layout.function.result);
        let number = |(ty, crosses)| {
            let count = shape.0.entry(ty).or_default();
            (ty, std::mem::replace(count, *count + usize::from(crosses)))
        };
        let kinds = layout.variables.kinds.iter().copied().chain([(result, result != ir::Type::Void)]);
        let fields = kinds.map(number).collect();
        shape.0.retain(|&ty, count| {
            *count = count.next_multiple_of(if ty == ir::Type::I32 { INT_STEP } else { OTHER_STEP });
            *count > 0
        });
        Frame { ty: Type::class(&shape.name(program)), shape, fields }
    }

    /// The field for a slot, or for the function's result.
    pub fn field(&self, slot: Option<Slot>) -> (String, Type) {
        let (ty, number) = self.fields[slot.map_or(self.fields.len() - 1, |slot| slot.0)];
        field(ty, number)
    }
}

impl Shape {
    fn name(&self, program: &str) -> String {
        self.0
            .iter()
            .fold(format!("{program}_Frame"), |name, (&ty, count)| format!("{name}{}{count}", letter(ty)))
    }

    pub fn class(&self, program: &str) -> Class {
        let fields = self.0.iter().flat_map(|(&ty, &count)| (0..count).map(move |number| field(ty, number)));
        let start = Body::Sequence(vec![Type::object().delegate([])]);
        Class {
            fields: fields.collect(),
            methods: vec![Method::new(0, "<init>", Vec::new(), Type::VOID, start)],
            ..Class::new(access::FINAL, self.name(program), String::new())
        }
    }
}
