//! Turns register form into SSA form, leaving out what liveness found to be dead.
//!
//! Liveness cannot tell a result from what a call merely leaves in a register, so much that crosses
//! calls is junk. Such a register stays in its transfer home until something reads it, and costs nothing.

use super::liveness::{Live, Liveness, Need};
use crate::ir::*;
use crate::load::Address;
use smallvec::SmallVec;

/// In place of a value: the register is in its transfer home.
const AT_HOME: Value = Value(u32::MAX);

struct Construction<'a> {
    source: &'a Function,
    liveness: &'a Liveness<'a>,
    function: Function,
    /// By variable: the undefined value of its type.
    undefined: Vec<Value>,
    /// By variable: its value here.
    current: Vec<Value>,
    /// What each node of the source became.
    values: Table<Value, Value>,
    block: Block,
    at: Address,
}

pub fn construct(id: FunctionId, source: &Function, liveness: &Liveness) -> Function {
    let mut construction = Construction::new(id, source, liveness);
    let (flow, live, signature) = (Flow::new(source), &liveness.blocks[id], &liveness.signatures[id]);
    let mut needs = Table::filled(source.nodes.len(), Need::None);
    // Each block's values of all variables at its end, in the order of `flow`.
    let mut exits: Vec<Value> = Vec::with_capacity(flow.order.len() * source.variables.len());
    let exit_of = |block: Block| flow.rank[block] as usize * source.variables.len();
    let mut entered_at_home = Table::filled(source.blocks.len(), Variables::NONE);
    let mut live_after = Vec::new();
    let assigned: Variables = source
        .nodes
        .iter()
        .filter_map(|node| if let Op::Set(variable) = node.op { Some(variable) } else { None })
        .collect();
    let calling_loops = calling_loops(source, &flow);
    let homely = liveness.machine.seldom_passed - signature.result().into_iter().collect();

    signature.home_inputs.iter().for_each(|register| construction.current[register.index()] = AT_HOME);
    for &block in &flow.order {
        let entering = if block == Block::ENTRY { signature.inputs } else { live[block].needed.all };
        for variable in entering.iter() {
            let earlier = flow.arrivals[block].iter().filter(|arrival| !flow.is_back_edge(arrival.0, block));
            let mut values = earlier.map(|arrival| exits[exit_of(arrival.0) + variable.index()]);
            let is_float = source.variables[variable.index()].is_float();
            let is_junk = block != Block::ENTRY && !live[block].needed.firm.contains(variable);
            // A loop without calls should not have to send a register home in each round.
            let stays_home = match calling_loops[block] {
                Some(true) if is_junk && homely.contains(variable) => true,
                Some(false) if assigned.contains(variable) && !is_float => false,
                _ => (is_junk || is_float) && values.clone().any(|value| value == AT_HOME),
            };
            construction.current[variable.index()] = if stays_home {
                entered_at_home[block].insert(variable);
                AT_HOME
            } else {
                let agreed = values.next().filter(|&first| {
                    first != AT_HOME && !flow.is_header(block) && values.all(|value| value == first)
                });
                agreed.unwrap_or_else(|| {
                    construction.function.add_parameter(block, variable, source.variables[variable.index()])
                })
            };
        }
        liveness.walk_back(id, source, block, live, &mut needs, |_, live| live_after.push(*live));
        construction.block(id, block, &needs, &mut live_after);
        exits.extend(&construction.current);
    }

    for &block in &flow.order {
        construction.current.copy_from_slice(&exits[exit_of(block)..][..source.variables.len()]);
        construction.connect(block, &entered_at_home);
    }
    construction.function
}

/// For the header of each loop: whether there is a call between it and the loop's end.
fn calling_loops(function: &Function, flow: &Flow) -> Table<Block, Option<bool>> {
    let (mut loops, mut next_call) = (Table::filled(function.blocks.len(), None), u32::MAX);
    for &block in flow.order.iter().rev() {
        if function.blocks[block].nodes.iter().any(|&node| function.op(node).callee().is_some()) {
            next_call = flow.rank[block];
        }
        let last = flow.arrivals[block].last().filter(|_| flow.is_header(block));
        loops[block] = last.map(|&(latch, _)| next_call <= flow.rank[latch]);
    }
    loops
}

impl<'a> Construction<'a> {
    fn new(id: FunctionId, source: &'a Function, liveness: &'a Liveness) -> Self {
        let mut function = Function::new(source.name.clone(), source.address);
        (function.dispatches, function.has_fixed_frame) = (source.dispatches, source.has_fixed_frame);
        function.result = source.result_type(&liveness.signatures[id]);
        function.blocks = Table::filled(source.blocks.len(), BlockData::default());
        let undefined = [Type::I32, Type::I64, Type::F32, Type::F64]
            .map(|ty| function.add(Op::Undefined, ty, &[], source.address));
        let undefined: Vec<Value> = source.variables.iter().map(|&ty| undefined[ty as usize]).collect();
        let (values, current) = (Table::filled(source.nodes.len(), undefined[0]), undefined.clone());
        Construction {
            source,
            liveness,
            function,
            undefined,
            current,
            values,
            block: Block::ENTRY,
            at: source.address,
        }
    }

    fn place(&mut self, op: Op, ty: Type, arguments: &[Value]) -> Value {
        let value = self.function.add(op, ty, arguments, self.at);
        if !self.function.is_literal(value) {
            self.function.blocks[self.block].nodes.push(value);
        }
        value
    }

    fn index(&mut self, home: Home) -> Option<Value> {
        home.index.map(|index| self.place(Op::constant(index as u64), Type::I32, &[]))
    }

    fn read(&mut self, register: Variable, home: fn(Variable) -> Home) -> Value {
        let (home, ty) = (home(register), self.source.variables[register.index()]);
        let index = self.index(home);
        self.place(Op::Runtime(home.read), ty, index.as_slice())
    }

    fn write(&mut self, register: Variable, home: fn(Variable) -> Home) {
        let (home, value) = (home(register), self.get(register));
        if self.function.op(value) != Op::Undefined {
            let arguments: SmallVec<[Value; 2]> = self.index(home).into_iter().chain([value]).collect();
            self.place(Op::Runtime(home.write), Type::Void, &arguments);
        }
    }

    fn get(&mut self, variable: Variable) -> Value {
        match self.current[variable.index()] {
            AT_HOME => self.read(variable, self.liveness.machine.transfer_home),
            value => value,
        }
    }

    fn send_home(&mut self, registers: impl Iterator<Item = Variable>) {
        for register in registers {
            if self.current[register.index()] != AT_HOME {
                self.write(register, self.liveness.machine.transfer_home);
            }
        }
    }

    fn publish(&mut self, registers: Variables) {
        registers.iter().for_each(|register| self.write(register, self.liveness.machine.home));
    }

    fn forget(&mut self, variables: Variables) {
        variables
            .iter()
            .for_each(|variable| self.current[variable.index()] = self.undefined[variable.index()]);
    }

    fn call(&mut self, callee: FunctionId, after: Live) {
        let (signature, live_after) = (&self.liveness.signatures[callee], after.needed.all);
        let supplied = self.liveness.arguments(self.source, callee, &after).needed.all;
        let argument = |input: Variable| {
            if supplied.contains(input) { self.get(input) } else { self.undefined[input.index()] }
        };
        let arguments: SmallVec<[Value; 8]> = signature.inputs.iter().map(argument).collect();
        self.send_home((signature.home_inputs & supplied).iter());
        let result = self.place(Op::Call(callee), self.source.result_type(signature), &arguments);
        self.forget(signature.clobbers & live_after);
        for (index, output) in
            signature.outputs.iter().enumerate().filter(|output| live_after.contains(output.1))
        {
            self.current[output.index()] = match index {
                0 => result,
                // The register file does not keep these through calls that preserve them.
                _ if self.liveness.machine.globals.contains(output) => {
                    self.read(output, self.liveness.machine.transfer_home)
                }
                _ => AT_HOME,
            };
        }
    }

    /// `live_after` holds what is live after each call, `Restore` and `Forget`, the first on top.
    fn block(
        &mut self,
        id: FunctionId,
        block: Block,
        needs: &Table<Value, Need>,
        live_after: &mut Vec<Live>,
    ) {
        let (source, old) = (self.source, &self.source.blocks[block]);
        let mut results = Variables::NONE;
        self.block = block;
        self.function.blocks[block].nodes.reserve(old.nodes.len() / 2);
        for &node in &old.nodes {
            let Node { op, ty, at, .. } = source.nodes[node];
            self.at = at;
            let mut live = || live_after.pop().unwrap_or_default();
            let set = |set: u32| source.sets[set as usize];
            match op {
                Op::Call(callee) => {
                    results = self.liveness.signatures[callee].outputs;
                    self.call(callee, live());
                }
                Op::Restore(which) => {
                    for register in (set(which) & live().needed.all).iter() {
                        self.current[register.index()] = self.read(register, self.liveness.machine.home);
                    }
                }
                Op::Forget(which) => self.forget(set(which) & live().needed.all),
                Op::Publish(which) => self.publish(set(which)),
                Op::PublishResults(which) => self.publish(set(which) & results),
                _ if needs[node] == Need::None => {}
                Op::Get(variable) => self.values[node] = self.get(variable),
                Op::Unlikely => self.values[node] = self.values[source.arguments(node)[0]],
                Op::Set(variable) => self.current[variable.index()] = self.values[source.arguments(node)[0]],
                _ => {
                    let arguments: SmallVec<[Value; 8]> =
                        source.arguments(node).iter().map(|&argument| self.values[argument]).collect();
                    self.values[node] = self.place(op, ty, &arguments);
                }
            }
        }
        let mut operand = old.operand.map(|operand| self.values[operand]);
        if let Exit::Return = old.exit {
            let signature = &self.liveness.signatures[id];
            operand = signature.result().map(|result| self.get(result));
            self.send_home(signature.outputs.iter().skip(1));
        }
        let new = &mut self.function.blocks[block];
        (new.exit, new.operand) = (old.exit.clone(), operand);
    }

    /// Gives a block its edges, with each variable where the target expects it.
    fn connect(&mut self, block: Block, entered_at_home: &Table<Block, Variables>) {
        self.block = block;
        let successors = || self.source.blocks[block].successors();
        self.send_home(successors().fold(Variables::NONE, |all, next| all | entered_at_home[next]).iter());
        for target in self.source.blocks[block].successors() {
            let mut edge = Edge::from(target);
            for place in 0..self.function.blocks[target].parameters.len() {
                if let Op::Parameter(variable) =
                    self.function.op(self.function.blocks[target].parameters[place])
                {
                    edge.arguments.push(self.get(variable));
                }
            }
            self.function.blocks[block].edges.push(edge);
        }
    }
}
