//! Encodes the `StackMapTable` of a method whose frames all have the same locals (JVMS 4.7.4).

use super::{Kind, Put};

const ONE_OPERAND: u8 = 64;
const ONE_OPERAND_EXTENDED: u8 = 247;
const SAME_EXTENDED: u8 = 251;
const FULL: u8 = 255;

/// `frames` are offsets with their stacks. The first `parameters` locals exist on entry.
pub(super) fn table(mut frames: Vec<(u16, &[Kind])>, locals: &[Kind], parameters: usize) -> Vec<u8> {
    frames.sort_by_key(|frame| frame.0);
    frames.dedup_by_key(|frame| frame.0);
    let mut out = Vec::new();
    out.put16(frames.len() as u16);
    let (mut next, mut added) = (0, &locals[parameters..]);
    for (offset, stack) in frames {
        let delta = offset - next;
        match (added.len(), stack.len()) {
            (0, 0) if delta < 64 => out.push(delta as u8),
            (0, 1) if delta < 64 => out.push(ONE_OPERAND + delta as u8),
            (0, 1) => put_header(&mut out, ONE_OPERAND_EXTENDED, delta),
            (0..=3, 0) => {
                put_header(&mut out, SAME_EXTENDED + added.len() as u8, delta);
                put_kinds(&mut out, added);
            }
            _ => {
                put_header(&mut out, FULL, delta);
                out.put16(locals.len() as u16);
                put_kinds(&mut out, locals);
                out.put16(stack.len() as u16);
            }
        }
        put_kinds(&mut out, stack);
        (next, added) = (offset + 1, &[]);
    }
    out
}

fn put_header(out: &mut Vec<u8>, tag: u8, delta: u16) {
    out.push(tag);
    out.put16(delta);
}

fn put_kinds(out: &mut Vec<u8>, kinds: &[Kind]) {
    for kind in kinds {
        match kind {
            Kind::Int => out.push(1),
            Kind::Float => out.push(2),
            Kind::Double => out.push(3),
            Kind::Long => out.push(4),
            Kind::Null => out.push(5),
            Kind::Object(class) => put_header(out, 7, class.0),
        }
    }
}
