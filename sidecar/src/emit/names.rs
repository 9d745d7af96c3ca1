//! Names and types of the generated classes and methods, and of the runtime's.

use crate::ir::{self, Function, FunctionId, Table};
use crate::java::names::identifier;
use crate::java::{Expression, Node, Type};
use rustc_hash::FxHashSet;

pub const CPU: Type = Type::known("dev/nestedvm/machine/Cpu");

/// Large classes compress well, and small ones keep start-up from loading code that never runs.
const NODES_PER_CLASS: usize = 16_000;
/// A class file can hold 65,535 constants. The rest is for its last function and for failed drafts.
const CONSTANTS_PER_CLASS: usize = 20_000;
/// A function of more nodes leaves only its first pieces in its class.
const NODES_PER_METHOD: usize = 8000;
/// What a method's name, descriptor and header are worth.
const NODES_PER_HEADER: usize = 10;
const LONGEST_NAME: usize = 200;

pub struct MethodName {
    pub class: Type,
    pub name: String,
}

pub struct Names {
    pub methods: Table<FunctionId, MethodName>,
    /// The functions of each class. They are neighbours, as they were in one object file.
    pub groups: Vec<Vec<FunctionId>>,
    /// The class of the memory accessors.
    pub accessors: Type,
}

/// A class of the runtime that generated code links to.
pub fn runtime(class: &str) -> Type {
    Type::class(&format!("dev/nestedvm/machine/{class}"))
}

/// The first parameter of every static method.
pub fn cpu() -> Expression {
    Node::Parameter(0).typed(CPU)
}

pub fn java_type(ty: ir::Type) -> Type {
    match ty {
        ir::Type::I32 => Type::INT,
        ir::Type::I64 => Type::LONG,
        ir::Type::F32 => Type::FLOAT,
        ir::Type::F64 => Type::DOUBLE,
        ir::Type::Void => Type::VOID,
        ir::Type::Exception => Type::EXCEPTION,
    }
}

impl Names {
    pub fn new(entry_class: &str, functions: &Table<FunctionId, Function>) -> Names {
        let mut names = Names {
            methods: Table::default(),
            groups: Vec::new(),
            accessors: Type::class(&format!("{entry_class}_Memory")),
        };
        let (mut nodes, mut constants, mut taken) = (0, 0, FxHashSet::default());
        for (id, function) in functions.keys().zip(functions.iter()) {
            let size =
                function.blocks.iter().map(|block| block.nodes.len() + block.edges.len()).sum::<usize>();
            let own_constants = most_constants(function);
            let size = size.min(NODES_PER_METHOD) + NODES_PER_HEADER;
            if names.groups.is_empty()
                || nodes + size > NODES_PER_CLASS
                || constants + own_constants > CONSTANTS_PER_CLASS
            {
                names.groups.push(Vec::new());
                taken.clear();
                (nodes, constants) = (0, 0);
            }
            (nodes, constants) = (nodes + size, constants + own_constants);
            let group = names.groups.len() - 1;
            names.groups[group].push(id);

            let mut name = legal(function);
            while !taken.insert(name.clone()) {
                name += &format!("_{}", id.0);
            }
            names.methods.push(MethodName { class: Type::class(&format!("{entry_class}_{group}")), name });
        }
        names
    }
}

/// A call takes up to four places in the constant pool, and a large number up to two.
fn most_constants(function: &Function) -> usize {
    let is_large = |node: &&ir::Node| matches!(node.op, ir::Op::Constant(low, _) if node.ty != ir::Type::I32 || i16::try_from(low.cast_signed()).is_err());
    4 * function.callees().collect::<FxHashSet<_>>().len()
        + 2 * function.nodes.iter().filter(is_large).count()
}

/// `$` marks what the translator made up.
fn legal(function: &Function) -> String {
    match function.name.strip_prefix('$').filter(|_| function.is_made_up()) {
        Some(name) => format!("${}", identifier(name)),
        None => identifier(&function.name.chars().take(LONGEST_NAME).collect::<String>()),
    }
}
