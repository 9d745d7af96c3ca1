//! Puts values on the operand stack.

use super::method::Method;
use super::names::{CPU, CPU_TYPE, RUNTIME, descriptor, method_descriptor};
use crate::classfile::Op::*;
use crate::classfile::{Code, Condition, Constant, Op as Opcode};
use crate::ir::{Binary, Definition, Linkage, Op, Routine, Type, Unary, Value};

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
            self.reinterpret(integer, ty);
        } else {
            self.code.constant(constant(ty, bits));
        }
    }

    fn unary(&mut self, op: Unary, from: Type, to: Type) {
        let code = &mut *self.code;
        match op {
            Unary::Negate => _ = code.op(typed(to, [Ineg, Lneg, Fneg, Dneg])),
            // `Math.abs` keeps the sign of a NaN in JDK 17's interpreter.
            Unary::Absolute => {
                let one = if to == Type::F32 { Constant::Float(1.0) } else { Constant::Double(1.0) };
                code.constant(one).invoke_static(MATH, "copySign", &method_descriptor("", [to, to], to));
            }
            Unary::SquareRoot if to == Type::F32 => {
                _ = code.op(F2d).invoke_static(MATH, "sqrt", "(D)D").op(D2f)
            }
            Unary::SquareRoot => _ = code.invoke_static(MATH, "sqrt", "(D)D"),
            Unary::Canonical => self.canonical(to),
            Unary::Reinterpret => self.reinterpret(from, to),
            Unary::Convert if from == Type::I32 => _ = code.op([I2l, I2f, I2d][to as usize - 1]),
            Unary::Convert => _ = code.op(if from == Type::F32 { F2d } else { D2f }),
            Unary::ZeroExtend => zero_extend(code),
            Unary::Low => _ = code.op(L2i),
            Unary::High => _ = code.int(32).op(Lshr).op(L2i),
            Unary::SignExtend8 => _ = code.op(I2b),
            Unary::SignExtend16 => _ = code.op(I2s),
            Unary::LeadingZeros => _ = code.invoke_static(INTEGER, "numberOfLeadingZeros", "(I)I"),
            Unary::ReverseBytes => _ = code.invoke_static(INTEGER, "reverseBytes", "(I)I"),
        }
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
        let (function, Definition { linkage, name, .. }) = (&self.layout.function, routine.definition());
        match linkage {
            Linkage::Static(_) => &mut *self.code,
            Linkage::Element => self.code.load(self.cpu).get_field(CPU, name, "[I"),
            Linkage::WithMemory(_) => {
                self.code.load(self.cpu).get_field(CPU, "mem", "[B").int(self.context.image.base.0 as i32)
            }
            _ => self.code.load(self.cpu),
        };
        arguments.iter().for_each(|&argument| self.push(argument));
        let (types, result) = (arguments.iter().map(|&argument| function.ty(argument)), function.ty(node));
        // What a field or element holds: the result if it is read, else the last argument.
        let held = types.clone().next_back().filter(|_| result == Type::Void).unwrap_or(result);
        let (class, leading) = match linkage {
            Linkage::Field | Linkage::Element => {
                return self.use_state(linkage, name, held, result == Type::Void);
            }
            Linkage::Method => {
                return self.call(node, |code| {
                    _ = code.invoke_virtual(CPU, name, &method_descriptor("", types, result))
                });
            }
            Linkage::Static(class) => (class, ""),
            Linkage::WithCpu(class) => (class, CPU_TYPE),
            Linkage::WithMemory(class) => (class, "[BI"),
        };
        let signature = method_descriptor(leading, types, result);
        self.call(node, |code| _ = code.invoke_static(&format!("{RUNTIME}{class}"), name, &signature));
    }

    fn use_state(&mut self, linkage: Linkage, name: &str, ty: Type, writes: bool) {
        match (linkage, writes) {
            (Linkage::Field, true) => _ = self.code.put_field(CPU, name, descriptor(ty)),
            (Linkage::Field, false) => _ = self.code.get_field(CPU, name, descriptor(ty)),
            (_, true) => {
                self.reinterpret(ty, Type::I32);
                self.code.op(Iastore);
            }
            (_, false) => {
                self.code.op(Iaload);
                self.reinterpret(Type::I32, ty);
            }
        }
    }

    fn reinterpret(&mut self, from: Type, to: Type) {
        let (class, name) = match (from, to) {
            (Type::I32, Type::F32) => ("java/lang/Float", "intBitsToFloat"),
            (Type::F32, Type::I32) => ("java/lang/Float", "floatToRawIntBits"),
            (Type::I64, Type::F64) => ("java/lang/Double", "longBitsToDouble"),
            (Type::F64, Type::I64) => ("java/lang/Double", "doubleToRawLongBits"),
            _ => return,
        };
        self.code.invoke_static(class, name, &method_descriptor("", [from], to));
    }
}
