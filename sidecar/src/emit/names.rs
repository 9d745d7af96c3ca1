//! Names and types of the generated classes and methods, and of the runtime's.

use crate::ir::{self, Function, FunctionId, Table};
use crate::java::names::identifier;
use crate::java::{Expression, Node, Type};
use rustc_hash::FxHashSet;

pub const CPU: Type = Type::known("dev/nestedvm/machine/Cpu");

/// Small classes keep start-up from loading much code that never runs.
const NODES_PER_CLASS: usize = 4000;
/// A function of more nodes is split, and leaves only its first piece in its class.
const NODES_PER_METHOD: usize = 2500;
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
        let (mut nodes, mut taken) = (0, FxHashSet::default());
        for (id, function) in functions.keys().zip(functions.iter()) {
            let size =
                function.blocks.iter().map(|block| block.nodes.len() + block.edges.len()).sum::<usize>();
            let size = size.min(NODES_PER_METHOD) + NODES_PER_HEADER;
            if names.groups.is_empty() || nodes + size > NODES_PER_CLASS {
                names.groups.push(Vec::new());
                taken.clear();
                nodes = 0;
            }
            nodes += size;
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

/// `$` marks what the translator made up.
fn legal(function: &Function) -> String {
    match function.name.strip_prefix('$').filter(|_| function.is_made_up()) {
        Some(name) => format!("${}", identifier(name)),
        None => identifier(&function.name.chars().take(LONGEST_NAME).collect::<String>()),
    }
}
