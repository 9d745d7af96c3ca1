//! The runtime's methods and fields that generated code uses.

use super::Effect::{self, Grows, Pure, Reads, Writes};
use super::Type::{self, Exception, F32, F64, I32, Void};

/// How a routine is reached.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Linkage {
    /// A field of the `Cpu`: read if the node has no argument, else written.
    Field,
    /// An element of an `int[]` field of the `Cpu`, at the first argument: written if there is a second.
    Element,
    /// A method of the `Cpu`.
    Method,
    /// A static method of this class of the runtime.
    Static(&'static str),
    /// A static method that takes the `Cpu` first.
    WithCpu(&'static str),
    /// A static method that takes the memory array and its base address first.
    WithMemory(&'static str),
}

/// Parameter types are those of the node's arguments, and pick among overloads.
pub struct Definition {
    pub linkage: Linkage,
    pub name: &'static str,
    pub effect: Effect,
    /// `None` means the type of the first argument.
    pub result: Option<Type>,
}

macro_rules! routines {
    ($($linkage:expr => { $($routine:ident = $name:literal, $effect:ident -> $result:expr;)* })*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Routine { $($($routine,)*)* }

        impl Routine {
            pub fn definition(self) -> Definition {
                match self {$($(Routine::$routine => Definition {
                    linkage: $linkage, name: $name, effect: $effect, result: Option::from($result),
                },)*)*}
            }
        }
    };
}

routines! {
    Linkage::Field => {
        Pc = "pc", Reads -> I32;
        ThreadPointer = "tls", Reads -> I32;
        FloatStatus = "fcsr", Reads -> I32;
        SetFloatStatus = "fcsr", Writes -> Void;
        SecondInt = "v1", Reads -> I32;
        SetSecondInt = "v1", Writes -> Void;
        FirstDouble = "d0", Reads -> F64;
        SetFirstDouble = "d0", Writes -> Void;
        SecondDouble = "d2", Reads -> F64;
        SetSecondDouble = "d2", Writes -> Void;
        TailSp = "tailSp", Reads -> I32;
        SetTailSp = "tailSp", Writes -> Void;
        TailTarget = "tailTarget", Reads -> I32;
        SetTailTarget = "tailTarget", Writes -> Void;
    }
    Linkage::Element => {
        Word = "r", Reads -> I32;
        SetWord = "r", Writes -> Void;
        Single = "f", Reads -> F32;
        SetSingle = "f", Writes -> Void;
    }
    Linkage::Method => {
        Syscall = "syscall", Grows -> I32;
        ResumableSyscall = "resumableSyscall", Grows -> I32;
        CallUntranslated = "callUntranslated", Grows -> Void;
        FinishUntranslated = "finishUntranslated", Grows -> Void;
        Jump = "jump", Writes -> Exception;
        SwitchContext = "switchContext", Writes -> Exception;
        Illegal = "illegal", Writes -> Exception;
    }
    Linkage::WithCpu("Intrinsics") => {
        Pair = "pair", Reads -> F64;
        SetPair = "setPair", Writes -> Void;
        CheckStack = "checkStack", Grows -> Void;
    }
    Linkage::WithMemory("Intrinsics") => {
        Memmove = "memmove", Writes -> I32;
        Memset = "memset", Writes -> I32;
        Memcmp = "memcmp", Reads -> I32;
    }
    Linkage::Static("Intrinsics") => {
        Cycles = "cycles", Writes -> I32;
        Truncate = "truncate", Pure -> I32;
    }
    Linkage::Static("Fpu") => {
        ToInt = "toInt", Pure -> I32;
    }
    Linkage::WithCpu("Fpu") => {
        ReadFloatControl = "readControl", Reads -> I32;
        WriteFloatControl = "writeControl", Writes -> Void;
        StrictAdd = "add", Writes -> None;
        StrictSubtract = "sub", Writes -> None;
        StrictMultiply = "mul", Writes -> None;
        StrictDivide = "div", Writes -> None;
        StrictSquareRoot = "sqrt", Writes -> None;
        StrictToFloat = "toFloat", Writes -> F32;
        StrictToDouble = "toDouble", Writes -> F64;
        StrictToInt = "toInt", Writes -> I32;
        StrictCompare = "compare", Writes -> Void;
    }
}

impl Routine {
    /// Whether all that it does is to put its last argument somewhere.
    pub fn only_stores(self) -> bool {
        let Definition { linkage, effect, .. } = self.definition();
        self == Routine::SetPair || effect == Writes && matches!(linkage, Linkage::Field | Linkage::Element)
    }
}
