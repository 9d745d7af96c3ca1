//! Opcodes without operands, and what each does to the stack.

use super::Kind::{self, Double, Float, Int, Long};

macro_rules! operations {
    ($($name:ident = $byte:literal, $pops:literal -> $result:expr;)*) => {
        /// An instruction that is one byte long and pushes at most one primitive.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        #[repr(u8)]
        pub enum Op { $($name = $byte),* }

        impl Op {
            /// How many operands it pops, and what it pushes.
            pub(super) fn effect(self) -> (usize, Option<Kind>) {
                match self { $(Op::$name => ($pops, Option::from($result))),* }
            }

            pub(super) fn from_byte(byte: u8) -> Option<Op> {
                match byte { $($byte => Some(Op::$name),)* _ => None }
            }
        }
    };
}

operations! {
    Iaload = 0x2e, 2 -> Int; Laload = 0x2f, 2 -> Long; Daload = 0x31, 2 -> Double; Baload = 0x33, 2 -> Int;
    Iastore = 0x4f, 3 -> None; Lastore = 0x50, 3 -> None; Dastore = 0x52, 3 -> None;
    Aastore = 0x53, 3 -> None; Bastore = 0x54, 3 -> None;
    Iadd = 0x60, 2 -> Int; Ladd = 0x61, 2 -> Long; Fadd = 0x62, 2 -> Float; Dadd = 0x63, 2 -> Double;
    Isub = 0x64, 2 -> Int; Lsub = 0x65, 2 -> Long; Fsub = 0x66, 2 -> Float; Dsub = 0x67, 2 -> Double;
    Imul = 0x68, 2 -> Int; Lmul = 0x69, 2 -> Long; Fmul = 0x6a, 2 -> Float; Dmul = 0x6b, 2 -> Double;
    Idiv = 0x6c, 2 -> Int; Ldiv = 0x6d, 2 -> Long; Fdiv = 0x6e, 2 -> Float; Ddiv = 0x6f, 2 -> Double;
    Irem = 0x70, 2 -> Int; Lrem = 0x71, 2 -> Long;
    Ineg = 0x74, 1 -> Int; Lneg = 0x75, 1 -> Long; Fneg = 0x76, 1 -> Float; Dneg = 0x77, 1 -> Double;
    Ishl = 0x78, 2 -> Int; Lshl = 0x79, 2 -> Long; Ishr = 0x7a, 2 -> Int; Lshr = 0x7b, 2 -> Long;
    Iushr = 0x7c, 2 -> Int; Lushr = 0x7d, 2 -> Long;
    Iand = 0x7e, 2 -> Int; Land = 0x7f, 2 -> Long; Ior = 0x80, 2 -> Int; Lor = 0x81, 2 -> Long;
    Ixor = 0x82, 2 -> Int; Lxor = 0x83, 2 -> Long;
    I2l = 0x85, 1 -> Long; I2f = 0x86, 1 -> Float; I2d = 0x87, 1 -> Double; L2i = 0x88, 1 -> Int;
    F2d = 0x8d, 1 -> Double; D2i = 0x8e, 1 -> Int; D2f = 0x90, 1 -> Float;
    I2b = 0x91, 1 -> Int; I2c = 0x92, 1 -> Int; I2s = 0x93, 1 -> Int;
    Lcmp = 0x94, 2 -> Int; Fcmpl = 0x95, 2 -> Int; Fcmpg = 0x96, 2 -> Int;
    Dcmpl = 0x97, 2 -> Int; Dcmpg = 0x98, 2 -> Int;
    Arraylength = 0xbe, 1 -> Int;
}

/// A signed comparison, in the order of its opcodes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u8)]
pub enum Condition {
    Eq,
    Ne,
    Lt,
    Ge,
    Gt,
    Le,
}

pub(super) const ACONST_NULL: u8 = 0x01;
pub(super) const ICONST_0: u8 = 0x03;
pub(super) const LCONST_0: u8 = 0x09;
pub(super) const FCONST_0: u8 = 0x0b;
pub(super) const DCONST_0: u8 = 0x0e;
pub(super) const BIPUSH: u8 = 0x10;
pub(super) const SIPUSH: u8 = 0x11;
pub(super) const LDC: u8 = 0x12;
pub(super) const LDC_W: u8 = 0x13;
pub(super) const LDC2_W: u8 = 0x14;
pub(super) const ILOAD: u8 = 0x15;
pub(super) const ILOAD_0: u8 = 0x1a;
pub(super) const AALOAD: u8 = 0x32;
pub(super) const ISTORE: u8 = 0x36;
pub(super) const ISTORE_0: u8 = 0x3b;
pub(super) const POP: u8 = 0x57;
pub(super) const DUP: u8 = 0x59;
pub(super) const DUP2: u8 = 0x5c;
pub(super) const SWAP: u8 = 0x5f;
pub(super) const IINC: u8 = 0x84;
pub(super) const IFEQ: u8 = 0x99;
pub(super) const IF_ICMPEQ: u8 = 0x9f;
pub(super) const IF_ACMPEQ: u8 = 0xa5;
pub(super) const GOTO: u8 = 0xa7;
pub(super) const TABLESWITCH: u8 = 0xaa;
pub(super) const LOOKUPSWITCH: u8 = 0xab;
pub(super) const IRETURN: u8 = 0xac;
pub(super) const RETURN: u8 = 0xb1;
pub(super) const GETSTATIC: u8 = 0xb2;
pub(super) const PUTSTATIC: u8 = 0xb3;
pub(super) const GETFIELD: u8 = 0xb4;
pub(super) const PUTFIELD: u8 = 0xb5;
pub(super) const INVOKEVIRTUAL: u8 = 0xb6;
pub(super) const INVOKESPECIAL: u8 = 0xb7;
pub(super) const INVOKESTATIC: u8 = 0xb8;
pub(super) const INVOKEINTERFACE: u8 = 0xb9;
pub(super) const NEW: u8 = 0xbb;
pub(super) const NEWARRAY: u8 = 0xbc;
pub(super) const ANEWARRAY: u8 = 0xbd;
pub(super) const ATHROW: u8 = 0xbf;
pub(super) const CHECKCAST: u8 = 0xc0;
pub(super) const WIDE: u8 = 0xc4;
pub(super) const IFNULL: u8 = 0xc6;
