//! Names and descriptors of the generated classes and methods.

use crate::ir::{Block, Function, FunctionId, Table, Type};
use rustc_hash::FxHashSet;

pub const OBJECT: &str = "java/lang/Object";
pub const RUNTIME: &str = "dev/nestedvm/machine/";
pub const CPU: &str = "dev/nestedvm/machine/Cpu";
pub const CPU_TYPE: &str = "Ldev/nestedvm/machine/Cpu;";

/// Small classes keep start-up from loading much code that never runs.
const NODES_PER_CLASS: usize = 4000;
/// A function of more nodes is split, and leaves only its first piece in its class.
const NODES_PER_METHOD: usize = 2500;
/// What a method's name, descriptor and header are worth.
const NODES_PER_HEADER: usize = 10;
const LONGEST_NAME: usize = 200;

pub struct MethodName {
    pub class: String,
    pub name: String,
    pub descriptor: String,
}

pub struct Names {
    pub methods: Table<FunctionId, MethodName>,
    /// The functions of each class. They are neighbours, as they were in one object file.
    pub groups: Vec<Vec<FunctionId>>,
    /// The class of the memory accessors.
    pub accessors: String,
}

pub fn descriptor(ty: Type) -> &'static str {
    match ty {
        Type::I32 => "I",
        Type::I64 => "J",
        Type::F32 => "F",
        Type::F64 => "D",
        Type::Void => "V",
        Type::Exception => "Ljava/lang/RuntimeException;",
    }
}

/// `leading` are the descriptors of the parameters before the typed ones.
pub fn method_descriptor(leading: &str, parameters: impl IntoIterator<Item = Type>, result: Type) -> String {
    let mut text = ["(", leading].concat();
    text.extend(parameters.into_iter().map(descriptor).chain([")", descriptor(result)]));
    text
}

impl Names {
    pub fn new(entry_class: &str, functions: &Table<FunctionId, Function>) -> Names {
        let mut names = Names {
            methods: Table::default(),
            groups: Vec::new(),
            accessors: format!("{entry_class}_Memory"),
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
            let parameters =
                function.blocks[Block::ENTRY].parameters.iter().map(|&parameter| function.ty(parameter));
            let descriptor = method_descriptor(CPU_TYPE, parameters, function.result);
            names.methods.push(MethodName { class: format!("{entry_class}_{group}"), name, descriptor });
        }
        names
    }
}

/// The JVM forbids a few characters in a method's name, and `$` marks what the translator made up.
fn legal(function: &Function) -> String {
    let is_forbidden = |letter| ".;[/<>".contains(letter) || letter == '$' && !function.is_made_up();
    let name: String = function
        .name
        .chars()
        .take(LONGEST_NAME)
        .map(|letter| if is_forbidden(letter) { '_' } else { letter })
        .collect();
    if name.is_empty() { "_".into() } else { name }
}
