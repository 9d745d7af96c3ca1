//! Builds a function in register form.

use super::*;
use crate::load::Address;

pub struct Builder {
    pub function: Function,
    /// The guest instruction that new nodes come from.
    pub at: Address,
    block: Block,
    /// The value of each variable in `known`.
    values: [Value; Variable::COUNT],
    known: Variables,
    /// Variables whose `Set` is put off, in case another follows.
    changed: Variables,
}

impl Builder {
    /// Starts in the entry block.
    pub fn new(name: String, address: Address, variables: Vec<Type>) -> Builder {
        let mut function = Function::new(name, address);
        function.variables = variables;
        let block = function.blocks.push(BlockData::default());
        let (known, changed) = Default::default();
        Builder { function, at: address, block, values: [Value(0); Variable::COUNT], known, changed }
    }

    /// `None` once there are as many as a set can hold.
    pub fn new_variable(&mut self, ty: Type) -> Option<Variable> {
        let variable = u8::try_from(self.function.variables.len()).ok()?;
        self.function.variables.push(ty);
        Some(Variable(variable))
    }

    pub fn new_block(&mut self) -> Block {
        self.function.blocks.push(BlockData::default())
    }

    /// The block before must have been ended.
    pub fn start(&mut self, block: Block) {
        self.block = block;
    }

    pub fn ty(&self, value: Value) -> Type {
        self.function.ty(value)
    }

    pub fn node(&mut self, op: Op, ty: Type, arguments: &[Value]) -> Value {
        let value = self.function.add(op, ty, arguments, self.at);
        self.function.blocks[self.block].nodes.push(value);
        value
    }

    pub fn get(&mut self, variable: Variable) -> Value {
        if !self.known.contains(variable) {
            let ty = self.function.variables[variable.index()];
            self.values[variable.index()] = self.node(Op::Get(variable), ty, &[]);
            self.known.insert(variable);
        }
        self.values[variable.index()]
    }

    /// The same, for a register that is likely to hold junk which will then be ignored.
    pub fn get_unlikely(&mut self, variable: Variable) -> Value {
        let value = self.get(variable);
        self.node(Op::Unlikely, self.ty(value), &[value])
    }

    pub fn set(&mut self, variable: Variable, value: Value) {
        debug_assert_eq!(self.ty(value), self.function.variables[variable.index()]);
        self.values[variable.index()] = value;
        self.known.insert(variable);
        self.changed.insert(variable);
    }

    fn flush(&mut self) {
        for variable in std::mem::take(&mut self.changed).iter() {
            self.node(Op::Set(variable), Type::Void, &[self.values[variable.index()]]);
        }
        self.known = Variables::NONE;
    }

    fn whole_set(&mut self, op: fn(u32) -> Op, set: Variables) {
        self.flush();
        self.function.sets.push(set);
        self.node(op(self.function.sets.len() as u32 - 1), Type::Void, &[]);
    }

    pub fn publish(&mut self, registers: Variables) {
        self.whole_set(Op::Publish, registers);
    }

    pub fn publish_results(&mut self, registers: Variables) {
        self.whole_set(Op::PublishResults, registers);
    }

    pub fn restore(&mut self, registers: Variables) {
        self.whole_set(Op::Restore, registers);
    }

    pub fn forget(&mut self, variables: Variables) {
        self.whole_set(Op::Forget, variables);
    }

    pub fn call(&mut self, callee: FunctionId) {
        self.flush();
        self.node(Op::Call(callee), Type::Void, &[]);
    }

    pub fn constant(&mut self, ty: Type, bits: u64) -> Value {
        self.node(Op::constant(bits), ty, &[])
    }

    pub fn int(&mut self, bits: u32) -> Value {
        self.constant(Type::I32, bits.into())
    }

    pub fn set_int(&mut self, variable: Variable, bits: u32) {
        let value = self.int(bits);
        self.set(variable, value);
    }

    pub fn unary(&mut self, op: Unary, ty: Type, operand: Value) -> Value {
        self.node(Op::Unary(op), ty, &[operand])
    }

    pub fn binary(&mut self, op: Binary, left: Value, right: Value) -> Value {
        self.node(Op::Binary(op), if op == Binary::Pack { Type::I64 } else { self.ty(left) }, &[left, right])
    }

    /// With an `I32` constant on the right.
    pub fn binary_int(&mut self, op: Binary, left: Value, right: u32) -> Value {
        let right = self.int(right);
        self.binary(op, left, right)
    }

    pub fn compare(&mut self, comparison: Comparison, left: Value, right: Value) -> Value {
        self.node(Op::Compare(comparison), Type::I32, &[left, right])
    }

    pub fn compare_int(&mut self, comparison: Comparison, left: Value, right: u32) -> Value {
        let right = self.int(right);
        self.compare(comparison, left, right)
    }

    pub fn select(&mut self, condition: Value, yes: Value, no: Value) -> Value {
        self.node(Op::Select, self.ty(yes), &[condition, yes, no])
    }

    pub fn load(&mut self, access: Access, base: Value, offset: i32, fault: Fault) -> Value {
        self.node(Op::Load(access, offset, fault), access.ty(), &[base])
    }

    pub fn store(&mut self, access: Access, base: Value, offset: i32, value: Value) {
        self.node(Op::Store(access, offset), Type::Void, &[base, value]);
    }

    pub fn runtime(&mut self, routine: Routine, arguments: &[Value]) -> Value {
        let ty = routine.definition().result.unwrap_or_else(|| self.ty(arguments[0]));
        self.node(Op::Runtime(routine), ty, arguments)
    }

    pub fn end(&mut self, exit: Exit, operand: Option<Value>, targets: &[Block]) {
        self.flush();
        let block = &mut self.function.blocks[self.block];
        (block.exit, block.operand) = (exit, operand);
        block.edges = targets.iter().map(|&target| target.into()).collect();
    }

    pub fn jump(&mut self, target: Block) {
        self.end(Exit::Jump, None, &[target]);
    }

    pub fn branch(&mut self, condition: Value, yes: Block, no: Block) {
        self.end(Exit::Branch, Some(condition), &[yes, no]);
    }

    /// Branches to `no` unless the condition holds, and carries on in a new block if it does.
    pub fn continue_if(&mut self, condition: Value, no: Block) {
        let yes = self.new_block();
        self.branch(condition, yes, no);
        self.start(yes);
    }

    /// Carries on in a new block, which is the default.
    pub fn switch(&mut self, key: Value, cases: impl IntoIterator<Item = (i32, Block)>) {
        let mut targets = vec![self.new_block()];
        let mut edges = rustc_hash::FxHashMap::default();
        let mut keys: Vec<(i32, u32)> = Vec::new();
        for (key, target) in cases {
            let edge = edges.entry(target).or_insert_with(|| {
                targets.push(target);
                targets.len() as u32 - 1
            });
            keys.push((key, *edge));
        }
        keys.sort_unstable();
        self.end(Exit::Switch(keys), Some(key), &targets);
        self.start(targets[0]);
    }

    pub fn return_to_caller(&mut self) {
        self.end(Exit::Return, None, &[]);
    }

    pub fn throw(&mut self, routine: Routine, arguments: &[Value]) {
        self.flush();
        let exception = self.runtime(routine, arguments);
        self.end(Exit::Throw, Some(exception), &[]);
    }
}
