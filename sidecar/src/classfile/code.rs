//! Assembles one method.
//!
//! A local keeps one type for the whole method and is assigned before the first branch, by the
//! caller's code or by a prologue. So all frames have the same locals, and most take one byte.

use super::opcode::*;
use super::pool::{self, Pool, split_descriptor};
use super::{Constant, Kind, LimitError, Put, frames};

/// A position in the code that branches may name before it is bound.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Label(u32);

/// A local variable.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Local {
    slot: u16,
    kind: Kind,
}

#[derive(Default)]
struct Target {
    offset: Option<usize>,
    /// Known once something reaches the label.
    stack: Option<Vec<Kind>>,
    branched_to: bool,
}

struct Jump {
    /// Where the instruction starts; offsets count from there.
    origin: usize,
    operand: usize,
    wide: bool,
    target: Label,
}

struct Handler {
    range: [Label; 2],
    target: Label,
    class: pool::Slot,
}

/// A finished method body.
pub struct Body {
    pub(super) attribute: Vec<u8>,
    size: usize,
}

impl Body {
    /// The bytecode's length, which is what HotSpot's limits count.
    pub fn size(&self) -> usize {
        self.size
    }

    pub(super) fn bytecode(&self) -> &[u8] {
        &self.attribute[8..8 + self.size]
    }
}

/// A method under construction. No branch may come between `new_object` and its constructor call.
pub struct Code<'a> {
    pool: &'a mut Pool,
    bytes: Vec<u8>,
    locals: Vec<Local>,
    parameters: usize,
    /// By slot: whether the local was stored to before the first branch or label.
    assigned: Vec<bool>,
    straight: bool,
    /// The highest slot that the code names. Later locals only take up room.
    last_used: Option<u16>,
    stack: Vec<Kind>,
    depth: usize,
    max_depth: usize,
    reachable: bool,
    targets: Vec<Target>,
    jumps: Vec<Jump>,
    handlers: Vec<Handler>,
    lines: Vec<(usize, u16)>,
}

impl<'a> Code<'a> {
    pub(super) fn new(pool: &'a mut Pool, receiver: Option<Kind>, descriptor: &str) -> Self {
        let parameters = split_descriptor(descriptor).0.map(|parameter| pool.kind(parameter));
        let kinds: Vec<Kind> = receiver.into_iter().chain(parameters).collect();
        let mut code = Code {
            pool,
            bytes: Vec::new(),
            locals: Vec::new(),
            parameters: kinds.len(),
            assigned: Vec::new(),
            straight: true,
            last_used: None,
            stack: Vec::new(),
            depth: 0,
            max_depth: 0,
            reachable: true,
            targets: Vec::new(),
            jumps: Vec::new(),
            handlers: Vec::new(),
            lines: Vec::new(),
        };
        for kind in kinds {
            code.new_local(kind);
        }
        code
    }

    /// The kind that a field descriptor names.
    pub fn kind(&mut self, descriptor: &str) -> Kind {
        self.pool.kind(descriptor)
    }

    /// In an instance method, parameter zero is `this`.
    pub fn parameter(&self, index: usize) -> Local {
        self.locals[index]
    }

    pub fn new_local(&mut self, kind: Kind) -> Local {
        // `finish` refuses a method with more slots than this can number.
        let local = Local { slot: self.assigned.len() as u16, kind };
        self.assigned.resize(self.assigned.len() + usize::from(kind.width()), false);
        self.locals.push(local);
        local
    }

    /// False after a jump, return or throw, until the next label.
    pub fn is_reachable(&self) -> bool {
        self.reachable
    }

    fn emit(&mut self, bytes: &[u8], pops: usize, result: Option<Kind>) -> &mut Self {
        debug_assert!(self.reachable && pops <= self.stack.len(), "dead code or an empty stack");
        self.bytes.extend(bytes);
        for kind in self.stack.drain(self.stack.len() - pops..) {
            self.depth -= usize::from(kind.width());
        }
        if let Some(kind) = result {
            self.stack.push(kind);
            self.depth += usize::from(kind.width());
            self.max_depth = self.max_depth.max(self.depth);
        }
        self
    }

    fn emit16(&mut self, opcode: u8, operand: u16, pops: usize, result: Option<Kind>) -> &mut Self {
        let [high, low] = operand.to_be_bytes();
        self.emit(&[opcode, high, low], pops, result)
    }

    fn top(&self) -> Kind {
        self.stack[self.stack.len() - 1]
    }

    pub fn op(&mut self, op: Op) -> &mut Self {
        let (pops, result) = op.effect();
        self.emit(&[op as u8], pops, result)
    }

    pub fn int(&mut self, value: i32) -> &mut Self {
        match value {
            -1..=5 => self.emit(&[ICONST_0.wrapping_add(value as u8)], 0, Some(Kind::Int)),
            -0x80..0x80 => self.emit(&[BIPUSH, value as u8], 0, Some(Kind::Int)),
            -0x8000..0x8000 => self.emit16(SIPUSH, value as u16, 0, Some(Kind::Int)),
            _ => self.pooled(Constant::Int(value), Kind::Int),
        }
    }

    pub fn constant(&mut self, constant: Constant) -> &mut Self {
        let (kind, short) = match constant {
            Constant::Int(value) => return self.int(value),
            Constant::Long(value) => (Kind::Long, (0..2).contains(&value).then(|| LCONST_0 + value as u8)),
            Constant::Float(value) => (Kind::Float, (value.to_bits() == 0).then_some(FCONST_0)),
            Constant::Double(value) => (Kind::Double, (value.to_bits() == 0).then_some(DCONST_0)),
            Constant::String(_) => (self.kind("Ljava/lang/String;"), None),
            Constant::Class(_) => (self.kind("Ljava/lang/Class;"), None),
        };
        match short {
            Some(opcode) => self.emit(&[opcode], 0, Some(kind)),
            None => self.pooled(constant, kind),
        }
    }

    fn pooled(&mut self, constant: Constant, kind: Kind) -> &mut Self {
        let slot = self.pool.constant(constant).0;
        match u8::try_from(slot) {
            _ if kind.width() == 2 => self.emit16(LDC2_W, slot, 0, Some(kind)),
            Ok(slot) => self.emit(&[LDC, slot], 0, Some(kind)),
            Err(_) => self.emit16(LDC_W, slot, 0, Some(kind)),
        }
    }

    pub fn null(&mut self) -> &mut Self {
        self.emit(&[ACONST_NULL], 0, Some(Kind::Null))
    }

    pub fn load(&mut self, local: Local) -> &mut Self {
        self.last_used = self.last_used.max(Some(local.slot));
        put_local(&mut self.bytes, ILOAD, ILOAD_0, local);
        self.emit(&[], 0, Some(local.kind))
    }

    pub fn load_parameter(&mut self, index: usize) -> &mut Self {
        self.load(self.parameter(index))
    }

    pub fn store(&mut self, local: Local) -> &mut Self {
        debug_assert_eq!(self.top().opcode_offset(), local.kind.opcode_offset());
        self.assigned[usize::from(local.slot)] |= self.straight;
        self.last_used = self.last_used.max(Some(local.slot));
        put_local(&mut self.bytes, ISTORE, ISTORE_0, local);
        self.emit(&[], 1, None)
    }

    pub fn increment(&mut self, local: Local, by: i16) -> &mut Self {
        self.last_used = self.last_used.max(Some(local.slot));
        let ([slot_high, slot], [by_high, by_low]) = (local.slot.to_be_bytes(), by.to_be_bytes());
        if slot_high == 0 && i8::try_from(by).is_ok() {
            self.emit(&[IINC, slot, by_low], 0, None)
        } else {
            self.emit(&[WIDE, IINC, slot_high, slot, by_high, by_low], 0, None)
        }
    }

    /// Copies the top operand, whatever its width.
    pub fn dup(&mut self) -> &mut Self {
        let kind = self.top();
        self.emit(&[if kind.width() == 2 { DUP2 } else { DUP }], 0, Some(kind))
    }

    /// Drops the top operand, whatever its width.
    pub fn pop(&mut self) -> &mut Self {
        self.emit(&[POP + (self.top().width() == 2) as u8], 1, None)
    }

    /// Exchanges two narrow operands.
    pub fn swap(&mut self) -> &mut Self {
        let top = self.stack.len() - 1;
        self.stack.swap(top, top - 1);
        self.emit(&[SWAP], 0, None)
    }

    pub fn get_static(&mut self, owner: &str, name: &str, descriptor: &str) -> &mut Self {
        let field = self.pool.member(pool::FIELD, owner, name, descriptor);
        self.emit16(GETSTATIC, field.slot.0, 0, field.result)
    }

    pub fn put_static(&mut self, owner: &str, name: &str, descriptor: &str) -> &mut Self {
        let field = self.pool.member(pool::FIELD, owner, name, descriptor);
        self.emit16(PUTSTATIC, field.slot.0, 1, None)
    }

    pub fn get_field(&mut self, owner: &str, name: &str, descriptor: &str) -> &mut Self {
        let field = self.pool.member(pool::FIELD, owner, name, descriptor);
        self.emit16(GETFIELD, field.slot.0, 1, field.result)
    }

    pub fn put_field(&mut self, owner: &str, name: &str, descriptor: &str) -> &mut Self {
        let field = self.pool.member(pool::FIELD, owner, name, descriptor);
        self.emit16(PUTFIELD, field.slot.0, 2, None)
    }

    fn invoke(&mut self, opcode: u8, owner: &str, name: &str, descriptor: &str) -> &mut Self {
        let tag = if opcode == INVOKEINTERFACE { pool::INTERFACE_METHOD } else { pool::METHOD };
        let method = self.pool.member(tag, owner, name, descriptor);
        let pops = usize::from(method.arguments) + usize::from(opcode != INVOKESTATIC);
        let width: u16 = self.stack.iter().rev().take(pops).map(|kind| kind.width()).sum();
        self.emit16(opcode, method.slot.0, pops, method.result);
        if opcode == INVOKEINTERFACE {
            self.bytes.extend([width as u8, 0]);
        }
        self
    }

    pub fn invoke_static(&mut self, owner: &str, name: &str, descriptor: &str) -> &mut Self {
        self.invoke(INVOKESTATIC, owner, name, descriptor)
    }

    pub fn invoke_virtual(&mut self, owner: &str, name: &str, descriptor: &str) -> &mut Self {
        self.invoke(INVOKEVIRTUAL, owner, name, descriptor)
    }

    pub fn invoke_special(&mut self, owner: &str, name: &str, descriptor: &str) -> &mut Self {
        self.invoke(INVOKESPECIAL, owner, name, descriptor)
    }

    pub fn invoke_interface(&mut self, owner: &str, name: &str, descriptor: &str) -> &mut Self {
        self.invoke(INVOKEINTERFACE, owner, name, descriptor)
    }

    pub fn new_object(&mut self, class: &str) -> &mut Self {
        let class = self.pool.class(class);
        self.emit16(NEW, class.0, 0, Some(Kind::Object(class)))
    }

    /// Pops a length. `element` is a field descriptor.
    pub fn new_array(&mut self, element: &str) -> &mut Self {
        let array = Some(self.kind(&format!("[{element}")));
        if let Kind::Object(class) = self.kind(element) {
            return self.emit16(ANEWARRAY, class.0, 1, array);
        }
        let type_code = 4 + "ZCFDBSIJ".find(element).unwrap_or_default() as u8;
        self.emit(&[NEWARRAY, type_code], 1, array)
    }

    /// Reads from an array of `class`.
    pub fn load_element(&mut self, class: &str) -> &mut Self {
        let class = self.pool.class(class);
        self.emit(&[AALOAD], 2, Some(Kind::Object(class)))
    }

    pub fn check_cast(&mut self, class: &str) -> &mut Self {
        let class = self.pool.class(class);
        self.emit16(CHECKCAST, class.0, 1, Some(Kind::Object(class)))
    }

    fn leave(&mut self, bytes: &[u8]) -> &mut Self {
        self.emit(bytes, self.stack.len(), None).reachable = false;
        self
    }

    pub fn return_value(&mut self) -> &mut Self {
        self.leave(&[IRETURN + self.top().opcode_offset()])
    }

    pub fn return_void(&mut self) -> &mut Self {
        self.leave(&[RETURN])
    }

    pub fn throw(&mut self) -> &mut Self {
        self.leave(&[ATHROW])
    }

    pub fn new_label(&mut self) -> Label {
        self.targets.push(Target::default());
        Label(self.targets.len() as u32 - 1)
    }

    /// The stack here is that of the first branch to `label`, or of the code that falls into it.
    pub fn bind(&mut self, label: Label) -> &mut Self {
        let target = &mut self.targets[label.0 as usize];
        target.offset = Some(self.bytes.len());
        self.stack.clone_from(target.stack.get_or_insert_with(|| self.stack.clone()));
        self.depth = self.stack.iter().map(|kind| usize::from(kind.width())).sum();
        self.max_depth = self.max_depth.max(self.depth);
        (self.reachable, self.straight) = (true, false);
        self
    }

    /// A new label, bound here.
    pub fn here(&mut self) -> Label {
        let label = self.new_label();
        self.bind(label);
        label
    }

    fn put_target(&mut self, origin: usize, wide: bool, label: Label) {
        let target = &mut self.targets[label.0 as usize];
        target.branched_to = true;
        target.stack.get_or_insert_with(|| self.stack.clone());
        self.straight = false;
        self.jumps.push(Jump { origin, operand: self.bytes.len(), wide, target: label });
        self.bytes.extend(&[0; 4][..if wide { 4 } else { 2 }]);
    }

    fn branch(&mut self, opcode: u8, pops: usize, target: Label) -> &mut Self {
        let origin = self.bytes.len();
        self.emit(&[opcode], pops, None).put_target(origin, false, target);
        self
    }

    pub fn goto(&mut self, target: Label) -> &mut Self {
        self.branch(GOTO, 0, target).leave(&[])
    }

    /// Compares an int with zero.
    pub fn branch_if_zero(&mut self, condition: Condition, target: Label) -> &mut Self {
        self.branch(IFEQ + condition as u8, 1, target)
    }

    /// Compares two ints, or two references for identity.
    pub fn branch_if(&mut self, condition: Condition, target: Label) -> &mut Self {
        let first = if self.top() == Kind::Int { IF_ICMPEQ } else { IF_ACMPEQ };
        self.branch(first + condition as u8, 2, target)
    }

    pub fn branch_if_null(&mut self, target: Label) -> &mut Self {
        self.branch(IFNULL, 1, target)
    }

    /// Takes the smaller encoding. `cases` are sorted by key.
    pub fn switch(&mut self, cases: &[(i32, Label)], default: Label) -> &mut Self {
        let (Some(&(low, _)), Some(&(high, _))) = (cases.first(), cases.last()) else {
            return self.pop().goto(default);
        };
        let dense = i64::from(high) - i64::from(low) < 2 * cases.len() as i64;
        let origin = self.bytes.len();
        self.emit(&[if dense { TABLESWITCH } else { LOOKUPSWITCH }], 1, None);
        self.bytes.resize(self.bytes.len().next_multiple_of(4), 0);
        self.put_target(origin, true, default);
        if dense {
            self.bytes.put32(low as u32);
            self.bytes.put32(high as u32);
            let mut cases = cases.iter().peekable();
            for key in low..=high {
                let target = cases.next_if(|case| case.0 == key).map_or(default, |case| case.1);
                self.put_target(origin, true, target);
            }
        } else {
            self.bytes.put32(cases.len() as u32);
            for &(key, target) in cases {
                self.bytes.put32(key as u32);
                self.put_target(origin, true, target);
            }
        }
        self.leave(&[])
    }

    /// Sends a `class` thrown in `range` to `target`, which is bound later. The first match wins.
    pub fn catch(&mut self, range: [Label; 2], class: &str, target: Label) -> &mut Self {
        let class = self.pool.class(class);
        let handler = &mut self.targets[target.0 as usize];
        (handler.branched_to, handler.stack) = (true, Some(vec![Kind::Object(class)]));
        self.handlers.push(Handler { range, target, class });
        self
    }

    /// Adds code that never runs, until the method has this many bytes.
    pub fn pad_to(&mut self, size: usize) {
        if self.bytes.len() < size {
            let start = self.here();
            self.targets[start.0 as usize].branched_to = true;
            self.bytes.resize(size, 0);
            self.null().throw();
        }
    }

    /// Sets the line number of what follows.
    pub fn line(&mut self, line: u16) -> &mut Self {
        self.lines.pop_if(|last| last.0 == self.bytes.len());
        if self.lines.last().is_none_or(|last| last.1 != line) {
            self.lines.push((self.bytes.len(), line));
        }
        self
    }

    /// Zeroes the locals that frames list and the code has not yet assigned.
    fn prologue(&self) -> Vec<u8> {
        let mut bytes = Vec::new();
        if self.targets.iter().any(|target| target.branched_to) {
            for &local in &self.locals[self.parameters..] {
                if !self.assigned[usize::from(local.slot)] {
                    let zeros = [ICONST_0, LCONST_0, FCONST_0, DCONST_0, ACONST_NULL];
                    bytes.push(zeros[usize::from(local.kind.opcode_offset())]);
                    put_local(&mut bytes, ISTORE, ISTORE_0, local);
                }
            }
        }
        if self.jumps.iter().any(|jump| jump.wide) {
            // No-ops keep the switches aligned.
            bytes.resize(bytes.len().next_multiple_of(4), 0);
        }
        bytes
    }

    /// Refuses a method over 32,767 bytes, so that every branch fits in 16 bits.
    pub fn finish(mut self) -> Result<Body, LimitError> {
        let used = self.locals.partition_point(|local| Some(local.slot) <= self.last_used);
        self.locals.truncate(used.max(self.parameters));
        let prologue = self.prologue();
        let size = prologue.len() + self.bytes.len();
        let (Ok(_), Ok(max_locals), Ok(max_stack)) =
            (i16::try_from(size), u16::try_from(self.assigned.len()), u16::try_from(self.max_depth))
        else {
            return Err(LimitError::MethodTooLarge(size));
        };
        let offset = |label: Label| self.targets[label.0 as usize].offset.expect("every label is bound");
        let position = |offset: usize| (prologue.len() + offset) as u16;
        for jump in &self.jumps {
            let distance = (offset(jump.target) as i32 - jump.origin as i32).to_be_bytes();
            let distance = &distance[if jump.wide { 0 } else { 2 }..];
            self.bytes[jump.operand..][..distance.len()].copy_from_slice(distance);
        }

        let mut out = Vec::with_capacity(size + size / 4 + 32);
        out.put16(max_stack.max(if prologue.is_empty() { 0 } else { 2 }));
        out.put16(max_locals);
        out.put32(size as u32);
        out.extend(&prologue);
        out.extend(&self.bytes);
        self.handlers.retain(|handler| offset(handler.range[0]) < offset(handler.range[1]));
        out.put16(self.handlers.len() as u16);
        for handler in &self.handlers {
            for label in [handler.range[0], handler.range[1], handler.target] {
                out.put16(position(offset(label)));
            }
            out.put16(handler.class.0);
        }

        let frames: Vec<(u16, &[Kind])> = (self.targets.iter().filter(|target| target.branched_to))
            .filter_map(|target| Some((position(target.offset?), target.stack.as_deref()?)))
            .collect();
        self.lines.pop_if(|last| last.0 == self.bytes.len());
        out.put16(u16::from(!frames.is_empty()) + u16::from(!self.lines.is_empty()));
        if !frames.is_empty() {
            let locals: Vec<Kind> = self.locals.iter().map(|local| local.kind).collect();
            let table = frames::table(frames, &locals, self.parameters);
            out.put_attribute(self.pool.utf8("StackMapTable"), &table);
        }
        if !self.lines.is_empty() {
            let mut table = Vec::new();
            table.put16(self.lines.len() as u16);
            for &(offset, line) in &self.lines {
                table.put16(if offset == 0 { 0 } else { position(offset) });
                table.put16(line);
            }
            out.put_attribute(self.pool.utf8("LineNumberTable"), &table);
        }
        Ok(Body { attribute: out, size })
    }
}

fn put_local(bytes: &mut Vec<u8>, general: u8, short: u8, local: Local) {
    let offset = local.kind.opcode_offset();
    match local.slot.to_be_bytes() {
        [0, slot @ 0..4] => bytes.push(short + 4 * offset + slot),
        [0, slot] => bytes.extend([general + offset, slot]),
        [high, low] => bytes.extend([WIDE, general + offset, high, low]),
    }
}
