//! Prints the bytecode that [`super::Code`] assembles.

use super::opcode::*;
use super::pool::Pool;

const TYPES: [&str; 5] = ["i", "l", "f", "d", "a"];
const CONDITIONS: [&str; 6] = ["eq", "ne", "lt", "ge", "gt", "le"];
const MEMBER_OPCODES: [&str; 8] = [
    "getstatic",
    "putstatic",
    "getfield",
    "putfield",
    "invokevirtual",
    "invokespecial",
    "invokestatic",
    "invokeinterface",
];

struct Reader<'a> {
    code: &'a [u8],
    at: usize,
}

impl Reader<'_> {
    fn unsigned(&mut self, bytes: usize) -> u32 {
        self.at += bytes;
        self.code[self.at - bytes..self.at].iter().fold(0, |value, &byte| value << 8 | u32::from(byte))
    }

    fn signed(&mut self, bytes: usize) -> i32 {
        let unused = 32 - 8 * bytes;
        (self.unsigned(bytes) << unused) as i32 >> unused
    }

    fn switch(&mut self, dense: bool, origin: i32) -> String {
        self.at = self.at.next_multiple_of(4);
        let default = origin + self.signed(4);
        let keys = if dense { self.signed(4)..=self.signed(4) } else { 1..=self.signed(4) };
        let cases: String = keys
            .map(|key| format!("{}: {}, ", if dense { key } else { self.signed(4) }, origin + self.signed(4)))
            .collect();
        format!("{}switch {cases}default: {default}", if dense { "table" } else { "lookup" })
    }

    fn instruction(&mut self, pool: &Pool) -> String {
        let origin = self.at as i32;
        let index_width = if self.code[self.at] == WIDE { 2 } else { 1 };
        let opcode = self.unsigned(index_width) as u8;
        let after = |first: u8| usize::from(opcode - first);
        let mut pooled = |name: &str, width| format!("{name} {}", pool.describe(self.unsigned(width) as u16));
        match opcode {
            0x00 => "nop".into(),
            ACONST_NULL => "aconst_null".into(),
            0x02..LCONST_0 => format!("iconst {}", i32::from(opcode) - i32::from(ICONST_0)),
            LCONST_0..FCONST_0 => format!("lconst {}", after(LCONST_0)),
            FCONST_0 => "fconst 0".into(),
            DCONST_0 => "dconst 0".into(),
            BIPUSH => format!("bipush {}", self.signed(1)),
            SIPUSH => format!("sipush {}", self.signed(2)),
            LDC => pooled("ldc", 1),
            LDC_W | LDC2_W => pooled("ldc", 2),
            ILOAD..ILOAD_0 => format!("{}load {}", TYPES[after(ILOAD)], self.unsigned(index_width)),
            ILOAD_0..0x2e => format!("{}load {}", TYPES[after(ILOAD_0) / 4], after(ILOAD_0) % 4),
            AALOAD => "aaload".into(),
            ISTORE..ISTORE_0 => format!("{}store {}", TYPES[after(ISTORE)], self.unsigned(index_width)),
            ISTORE_0..0x4f => format!("{}store {}", TYPES[after(ISTORE_0) / 4], after(ISTORE_0) % 4),
            POP => "pop".into(),
            0x58 => "pop2".into(),
            DUP => "dup".into(),
            DUP2 => "dup2".into(),
            SWAP => "swap".into(),
            IINC => format!("iinc {} {}", self.unsigned(index_width), self.signed(index_width)),
            IFEQ..IF_ICMPEQ => format!("if{} {}", CONDITIONS[after(IFEQ)], origin + self.signed(2)),
            IF_ICMPEQ..IF_ACMPEQ => {
                format!("if_icmp{} {}", CONDITIONS[after(IF_ICMPEQ)], origin + self.signed(2))
            }
            IF_ACMPEQ..GOTO => format!("if_acmp{} {}", CONDITIONS[after(IF_ACMPEQ)], origin + self.signed(2)),
            IFNULL => format!("ifnull {}", origin + self.signed(2)),
            GOTO => format!("goto {}", origin + self.signed(2)),
            TABLESWITCH | LOOKUPSWITCH => self.switch(opcode == TABLESWITCH, origin),
            IRETURN..RETURN => format!("{}return", TYPES[after(IRETURN)]),
            RETURN => "return".into(),
            GETSTATIC..=INVOKEINTERFACE => {
                let text = pooled(MEMBER_OPCODES[after(GETSTATIC)], 2);
                self.at += if opcode == INVOKEINTERFACE { 2 } else { 0 };
                text
            }
            NEW => pooled("new", 2),
            NEWARRAY => format!("newarray {}", self.unsigned(1)),
            ANEWARRAY => pooled("anewarray", 2),
            ATHROW => "athrow".into(),
            CHECKCAST => pooled("checkcast", 2),
            _ => Op::from_byte(opcode).map_or(format!("{opcode:#x}"), |op| format!("{op:?}").to_lowercase()),
        }
    }
}

pub(super) fn listing(code: &[u8], pool: &Pool) -> String {
    let mut reader = Reader { code, at: 0 };
    let mut text = String::new();
    while reader.at < code.len() {
        let offset = reader.at;
        text += &format!("{offset:6}  {}\n", reader.instruction(pool));
    }
    text
}
