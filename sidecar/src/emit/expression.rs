//! Puts values on the operand stack.

use super::method::Method;
use super::names::{CPU, CPU_TYPE, RUNTIME, descriptor, method_descriptor};
use crate::classfile::Op::*;
use crate::classfile::{Code, Condition, Constant, Op as Opcode};
use crate::ir::{Binary, Linkage, Op, Routine, Type, Unary, Value};

const INTEGER: &str = "java/lang/Integer";
const MATH: &str = "java/lang/Math";

pub fn constant(ty: Type, bits: u64) -> Constant<'static> {
    match ty {
        Type::I64 => Constant::Long(bits as i64),
        Type::F32 => Constant::Float(f32::from_bits(bits as u32)),
        Type::F64 => Constant::Double(f64::from_bits(bits)),
        _ => Constant::Int(bits as i32),
    }
}

/// Picks by type, in the order `I32`, `I64`, `F32`, `F64`.
fn typed<const N: usize>(ty: Type, opcodes: [Opcode; N]) -> Opcode {
    opcodes[ty as usize]
}

pub fn zero_extend(code: &mut Code) {
    code.op(I2l).constant(Constant::Long(0xffff_ffff)).op(Land);
}

impl Method<'_, '_> {
    pub(super) fn push(&mut self, value: Value) {
        match self.layout.variables.slot(value) {
            Some(slot) => self.read(slot),
            None => self.compute(value),
        }
    }

    pub(super) fn compute(&mut self, node: Value) {
        let function = &self.layout.function;
        let (ty, arguments) = (function.ty(node), function.arguments(node));
        match (function.op(node), arguments) {
            (Op::Unary(op), &[operand]) => {
                self.push(operand);
                self.unary(op, function.ty(operand), ty);
            }
            (Op::Binary(op), &[left, right]) => self.binary(op, ty, left, right),
            (Op::Compare(comparison), &[left, right]) => self.compare(node, comparison, left, right),
            (Op::Select, &[condition, yes, no]) => {
                self.select(condition, |method| method.push(yes), |method| method.push(no))
            }
            (Op::Load(access, offset, _), &[base]) => self.access(node, access, base, offset, None),
            (Op::Store(access, offset), &[base, value]) => {
                self.access(node, access, base, offset, Some(value))
            }
            (Op::Call(callee), _) => {
                let name = &self.context.names.methods[callee];
                self.code.load(self.cpu);
                arguments.iter().for_each(|&argument| self.push(argument));
                self.call(node, |code| _ = code.invoke_static(&name.class, &name.name, &name.descriptor));
            }
            (Op::Runtime(routine), _) => self.runtime(node, routine, arguments),
            _ => self.literal(ty, function.constant(node).unwrap_or(0)),
        }
    }

    fn literal(&mut self, ty: Type, bits: u64) {
        let is_nan = match constant(ty, bits) {
            Constant::Float(value) => value.is_nan(),
            Constant::Double(value) => value.is_nan(),
            _ => false,
        };
        if is_nan {
            // The JVM may load a NaN constant as any NaN.
            let integer = if ty == Type::F32 { Type::I32 } else { Type::I64 };
            self.code.constant(constant(integer, bits));
            self.unary(Unary::Reinterpret, integer, ty);
        } else {
            self.code.constant(constant(ty, bits));
        }
    }

    fn unary(&mut self, op: Unary, from: Type, to: Type) {
        let code = &mut *self.code;
        match (op, from, to) {
            (Unary::Negate, ..) => code.op(typed(to, [Ineg, Lneg, Fneg, Dneg])),
            // `Math.abs` keeps the sign of a NaN in JDK 17's interpreter.
            (Unary::Absolute, ..) => {
                let one = if to == Type::F32 { Constant::Float(1.0) } else { Constant::Double(1.0) };
                code.constant(one).invoke_static(MATH, "copySign", &method_descriptor("", [to, to], to))
            }
            (Unary::SquareRoot, Type::F32, _) => code.op(F2d).invoke_static(MATH, "sqrt", "(D)D").op(D2f),
            (Unary::SquareRoot, ..) => code.invoke_static(MATH, "sqrt", "(D)D"),
            (Unary::Canonical, ..) => return self.canonical(to),
            (Unary::Reinterpret, Type::I32, _) => {
                code.invoke_static("java/lang/Float", "intBitsToFloat", "(I)F")
            }
            (Unary::Reinterpret, Type::F32, _) => {
                code.invoke_static("java/lang/Float", "floatToRawIntBits", "(F)I")
            }
            (Unary::Reinterpret, Type::I64, _) => {
                code.invoke_static("java/lang/Double", "longBitsToDouble", "(J)D")
            }
            (Unary::Reinterpret, ..) => code.invoke_static("java/lang/Double", "doubleToRawLongBits", "(D)J"),
            (Unary::Convert, Type::I32, _) => code.op([I2l, I2f, I2d][to as usize - 1]),
            (Unary::Convert, Type::F32, _) => code.op(F2d),
            (Unary::Convert, ..) => code.op(D2f),
            (Unary::ZeroExtend, ..) => return zero_extend(code),
            (Unary::Low, ..) => code.op(L2i),
            (Unary::High, ..) => code.int(32).op(Lshr).op(L2i),
            (Unary::SignExtend8, ..) => code.op(I2b),
            (Unary::SignExtend16, ..) => code.op(I2s),
            (Unary::LeadingZeros, ..) => code.invoke_static(INTEGER, "numberOfLeadingZeros", "(I)I"),
            (Unary::ReverseBytes, ..) => code.invoke_static(INTEGER, "reverseBytes", "(I)I"),
        };
    }

    fn canonical(&mut self, ty: Type) {
        let bits = match (ty, self.context.image.nan2008) {
            (Type::F32, false) => 0x7fbf_ffff,
            (Type::F32, true) => 0x7fc0_0000,
            (_, false) => 0x7ff7_ffff_ffff_ffff,
            (_, true) => 0x7ff8_0000_0000_0000,
        };
        let is_number = self.code.new_label();
        self.code
            .dup()
            .dup()
            .op(if ty == Type::F32 { Fcmpl } else { Dcmpl })
            .branch_if_zero(Condition::Eq, is_number)
            .pop();
        self.literal(ty, bits);
        self.code.bind(is_number);
    }

    fn binary(&mut self, op: Binary, ty: Type, left: Value, right: Value) {
        self.push(left);
        if op == Binary::Pack {
            zero_extend(self.code);
        } else if op == Binary::And && ty == Type::I32 && self.layout.function.constant(right) == Some(0xffff)
        {
            self.code.op(I2c);
            return;
        } else if let (Binary::RotateRight, Type::I32, Some(count)) =
            (op, ty, self.layout.function.constant(right))
        {
            // C2 knows the idiom, and may have no room left to inline the library's method.
            self.code.dup().int(count as i32).op(Iushr).swap().int(-(count as i32)).op(Ishl).op(Ior);
            return;
        }
        self.push(right);
        let owner = if ty == Type::I32 { INTEGER } else { "java/lang/Long" };
        let mut library =
            |name, right| _ = self.code.invoke_static(owner, name, &method_descriptor("", [ty, right], ty));
        let opcode = match op {
            Binary::Add => typed(ty, [Iadd, Ladd, Fadd, Dadd]),
            Binary::Subtract => typed(ty, [Isub, Lsub, Fsub, Dsub]),
            Binary::Multiply => typed(ty, [Imul, Lmul, Fmul, Dmul]),
            Binary::Divide => typed(ty, [Idiv, Ldiv, Fdiv, Ddiv]),
            Binary::Remainder => typed(ty, [Irem, Lrem]),
            Binary::DivideUnsigned => return library("divideUnsigned", ty),
            Binary::RemainderUnsigned => return library("remainderUnsigned", ty),
            Binary::RotateRight => return library("rotateRight", Type::I32),
            Binary::And => typed(ty, [Iand, Land]),
            Binary::Or => typed(ty, [Ior, Lor]),
            Binary::Xor => typed(ty, [Ixor, Lxor]),
            Binary::ShiftLeft => typed(ty, [Ishl, Lshl]),
            Binary::ShiftRight => typed(ty, [Ishr, Lshr]),
            Binary::ShiftRightUnsigned => typed(ty, [Iushr, Lushr]),
            Binary::Pack => {
                self.code.op(I2l).int(32).op(Lshl);
                Lor
            }
        };
        self.code.op(opcode);
    }

    fn runtime(&mut self, node: Value, routine: Routine, arguments: &[Value]) {
        let (function, definition) = (&self.layout.function, routine.definition());
        if !matches!(definition.linkage, Linkage::Static(_)) {
            self.code.load(self.cpu);
        }
        if let Linkage::WithMemory(_) = definition.linkage {
            self.code.get_field(CPU, "mem", "[B").int(self.context.image.base.0 as i32);
        }
        arguments.iter().for_each(|&argument| self.push(argument));
        let (name, result) = (definition.name, function.ty(node));
        let signature = |leading| {
            method_descriptor(leading, arguments.iter().map(|&argument| function.ty(argument)), result)
        };
        let invoke = |code: &mut Code| {
            match (definition.linkage, arguments) {
                (Linkage::Field, [value]) => code.put_field(CPU, name, descriptor(function.ty(*value))),
                (Linkage::Field, _) => code.get_field(CPU, name, descriptor(result)),
                (Linkage::Method, _) => code.invoke_virtual(CPU, name, &signature("")),
                (Linkage::Static(class), _) => {
                    code.invoke_static(&format!("{RUNTIME}{class}"), name, &signature(""))
                }
                (Linkage::WithCpu(class), _) => {
                    code.invoke_static(&format!("{RUNTIME}{class}"), name, &signature(CPU_TYPE))
                }
                (Linkage::WithMemory(class), _) => {
                    code.invoke_static(&format!("{RUNTIME}{class}"), name, &signature("[BI"))
                }
            };
        };
        if definition.linkage == Linkage::Field { invoke(self.code) } else { self.call(node, invoke) }
    }
}
