//! A function's nodes and blocks.

use super::{Block, FunctionId, Op, Signature, Table, Type, Value, Variable, Variables};
use crate::load::Address;
use smallvec::SmallVec;

#[derive(Clone, Copy)]
pub struct Node {
    pub op: Op,
    pub ty: Type,
    argument_count: u8,
    first_argument: u32,
    /// The guest instruction that it came from.
    pub at: Address,
}

#[derive(Clone)]
pub struct Edge {
    pub target: Block,
    pub arguments: SmallVec<[Value; 4]>,
}

impl From<Block> for Edge {
    fn from(target: Block) -> Edge {
        Edge { target, arguments: SmallVec::new() }
    }
}

/// Which non-local jumps a frame takes: those to `low..=high` that stay below its entry stack pointer.
#[derive(Clone, Copy, Debug)]
pub struct Catch {
    pub low: Address,
    pub high: Address,
    /// Whether it covers all that follows in the function, not only the block's last call.
    pub whole_function: bool,
}

/// How a block ends. Each kind says what it makes of the block's operand and edges.
#[derive(Clone, Debug)]
pub enum Exit {
    Jump,
    /// Takes the first edge if the operand is not zero, else the second.
    Branch,
    /// Keys of the operand, sorted, each with an index into the edges. Edge zero is the default.
    Switch(Vec<(i32, u32)>),
    /// Takes the first edge, or the second on a non-local jump. The operand is the entry stack pointer.
    Catch(Catch),
    /// Returns the operand, if there is one.
    Return,
    Throw,
}

#[derive(Clone)]
pub struct BlockData {
    pub parameters: SmallVec<[Value; 4]>,
    pub nodes: Vec<Value>,
    pub exit: Exit,
    pub operand: Option<Value>,
    pub edges: SmallVec<[Edge; 2]>,
}

impl Default for BlockData {
    fn default() -> Self {
        let (parameters, nodes, edges) = Default::default();
        BlockData { parameters, nodes, exit: Exit::Return, operand: None, edges }
    }
}

impl BlockData {
    pub fn jump(edge: Edge) -> BlockData {
        BlockData { exit: Exit::Jump, edges: [edge].into_iter().collect(), ..BlockData::default() }
    }

    pub fn successors(&self) -> impl DoubleEndedIterator<Item = Block> {
        self.edges.iter().map(|edge| edge.target)
    }

    /// The values that the exit uses.
    pub fn exit_values(&self) -> impl Iterator<Item = Value> {
        self.operand.into_iter().chain(self.edges.iter().flat_map(|edge| edge.arguments.iter().copied()))
    }

    /// Replaces the exit by a jump along one of its edges.
    pub fn keep_edge(&mut self, index: usize) {
        let edge = self.edges.swap_remove(index);
        (self.exit, self.operand, self.edges) = (Exit::Jump, None, [edge].into_iter().collect());
    }
}

/// No edge leads to the entry block, whose parameters in SSA form are the function's.
#[derive(Clone, Default)]
pub struct Function {
    pub name: String,
    /// Zero if the translator made the function up.
    pub address: Address,
    /// In SSA form, the type of what it returns.
    pub result: Type,
    pub nodes: Table<Value, Node>,
    pub blocks: Table<Block, BlockData>,
    arguments: Vec<Value>,
    /// The type of each variable.
    pub variables: Vec<Type>,
    /// The sets that `Publish`, `Restore` and `Forget` name.
    pub sets: Vec<Variables>,
    /// Registers that callers find unchanged, whatever the function does with them.
    pub preserves: Variables,
    /// The outputs that callers outside the program need.
    pub exports: Variables,
    /// Registers that it reads even from callers that pass nothing in them.
    pub optional_inputs: Variables,
    /// Registers that are not its inputs unless it plainly reads them.
    pub unlikely_inputs: Variables,
    /// It passes on all that some callee might read or some caller might want.
    pub guesses: bool,
    /// Its calls are those of indirect calls, each to another target.
    pub dispatches: bool,
    /// Its stack pointer is the same at all its calls and loops.
    pub has_fixed_frame: bool,
}

impl Function {
    pub fn new(name: String, address: Address) -> Function {
        Function { name, address, ..Function::default() }
    }

    pub fn is_made_up(&self) -> bool {
        self.address == Address(0)
    }

    /// Adds a node that is not yet in any block.
    #[inline]
    pub fn add(&mut self, op: Op, ty: Type, arguments: &[Value], at: Address) -> Value {
        let first_argument = self.arguments.len() as u32;
        self.arguments.extend(arguments);
        self.nodes.push(Node { op, ty, argument_count: arguments.len() as u8, first_argument, at })
    }

    pub fn add_parameter(&mut self, block: Block, variable: Variable, ty: Type) -> Value {
        let parameter = self.add(Op::Parameter(variable), ty, &[], self.address);
        self.blocks[block].parameters.push(parameter);
        parameter
    }

    #[inline]
    pub fn op(&self, value: Value) -> Op {
        self.nodes[value].op
    }

    #[inline]
    pub fn ty(&self, value: Value) -> Type {
        self.nodes[value].ty
    }

    #[inline]
    pub fn arguments(&self, value: Value) -> &[Value] {
        let node = &self.nodes[value];
        &self.arguments[node.first_argument as usize..][..usize::from(node.argument_count)]
    }

    pub fn arguments_mut(&mut self, value: Value) -> &mut [Value] {
        let node = &self.nodes[value];
        &mut self.arguments[node.first_argument as usize..][..usize::from(node.argument_count)]
    }

    /// In register form: the type that a function of this program returns.
    pub fn result_type(&self, signature: &Signature) -> Type {
        signature.result().map_or(Type::Void, |result| self.variables[result.index()])
    }

    /// The bits of a constant.
    #[inline]
    pub fn constant(&self, value: Value) -> Option<u64> {
        match self.op(value) {
            Op::Constant(low, high) => Some(u64::from(high) << 32 | u64::from(low)),
            _ => None,
        }
    }

    /// Whether an SSA value belongs to no block and is made anew wherever it is used.
    #[inline]
    pub fn is_literal(&self, value: Value) -> bool {
        matches!(self.op(value), Op::Constant(..) | Op::Undefined)
    }

    /// Rewrites every use of a value.
    pub fn replace_uses(&mut self, mut replacement: impl FnMut(Value) -> Value) {
        let exits = self.blocks.iter_mut().flat_map(|block| {
            block.operand.iter_mut().chain(block.edges.iter_mut().flat_map(|edge| edge.arguments.iter_mut()))
        });
        exits.for_each(|value| *value = replacement(*value));
        self.arguments.iter_mut().for_each(|value| *value = replacement(*value));
    }

    /// The nodes that are in blocks.
    pub fn placed_nodes(&self) -> impl Iterator<Item = Value> {
        self.blocks.iter().flat_map(|block| block.nodes.iter().copied())
    }

    /// In SSA form: how often each value is used.
    pub fn use_counts(&self) -> Table<Value, u32> {
        let mut uses = Table::filled(self.nodes.len(), 0);
        for block in self.blocks.iter() {
            let arguments = block.nodes.iter().flat_map(|&node| self.arguments(node).iter().copied());
            arguments.chain(block.exit_values()).for_each(|value| uses[value] += 1);
        }
        uses
    }

    pub fn callees(&self) -> impl Iterator<Item = FunctionId> {
        self.placed_nodes().filter_map(|node| self.op(node).callee())
    }
}
