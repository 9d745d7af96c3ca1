//! Turns register form into SSA form, leaving out what liveness found to be dead.

use super::liveness::{Liveness, Need};
use crate::ir::*;
use crate::load::Address;
use smallvec::SmallVec;

struct Construction<'a> {
    source: &'a Function,
    liveness: &'a Liveness<'a>,
    function: Function,
    /// By variable: the undefined value of its type.
    undefined: Vec<Value>,
    /// By variable: its value here.
    current: Vec<Value>,
    /// Registers that the function only hands on. Their homes always hold them, so it need not.
    at_home: Variables,
    /// What each node of the source became.
    values: Table<Value, Value>,
    nodes: Vec<Value>,
    at: Address,
}

pub fn construct(id: FunctionId, source: &Function, liveness: &Liveness) -> Function {
    let mut function = Function::new(source.name.clone(), source.address);
    function.result = source.result_type(&liveness.signatures[id]);
    function.blocks = Table::filled(source.blocks.len(), BlockData::default());
    let types = [Type::I32, Type::I64, Type::F32, Type::F64];
    let undefined = types.map(|ty| function.add(Op::Undefined, ty, &[], source.address));
    let undefined: Vec<Value> = source.variables.iter().map(|&ty| undefined[ty as usize]).collect();
    let values = Table::filled(source.nodes.len(), undefined[0]);
    let (current, nodes, at) = (undefined.clone(), Vec::new(), source.address);
    let Signature { inputs, home_inputs, .. } = liveness.signatures[id];
    let returned: Variables =
        source.callees().filter_map(|callee| liveness.signatures[callee].result()).collect();
    let at_home = liveness.machine.seldom_passed - source.assigned() - inputs - returned;
    let mut construction =
        Construction { source, liveness, function, undefined, current, at_home, values, nodes, at };

    let (flow, live) = (Flow::new(source), &liveness.blocks[id]);
    let mut needs = Table::filled(source.nodes.len(), Need::None);
    // Each block's values of all variables at its end, in the order of `flow`.
    let mut exits: Vec<Value> = Vec::with_capacity(flow.order.len() * source.variables.len());
    let exit_value = |exits: &[Value], block: Block, variable: Variable| {
        exits[flow.rank[block] as usize * source.variables.len() + variable.index()]
    };
    let mut live_after = Vec::new();
    for &block in &flow.order {
        let arrivals = &flow.arrivals[block];
        let entering = if block == Block::ENTRY { inputs } else { live[block].all };
        for variable in entering.iter() {
            let mut values = arrivals.iter().map(|arrival| exit_value(&exits, arrival.0, variable));
            let agreed = if flow.is_header(block) {
                None
            } else {
                values.next().filter(|&first| values.all(|value| value == first))
            };
            let parameter =
                || construction.function.add_parameter(block, variable, source.variables[variable.index()]);
            construction.current[variable.index()] = agreed.unwrap_or_else(parameter);
        }
        if block == Block::ENTRY {
            home_inputs
                .iter()
                .for_each(|register| construction.read(register, liveness.machine.transfer_home));
        }
        liveness.walk_back(id, source, block, live, &mut needs, |_, live| live_after.push(live.all));
        construction.block(id, block, &needs, &mut live_after);
        exits.extend(&construction.current);
    }

    let mut function = construction.function;
    for &block in &flow.order {
        for &(from, index) in &flow.arrivals[block] {
            let argument = |&parameter: &Value| match function.op(parameter) {
                Op::Parameter(variable) => exit_value(&exits, from, variable),
                _ => parameter,
            };
            function.blocks[from].edges[index].arguments =
                function.blocks[block].parameters.iter().map(argument).collect();
        }
    }
    function
}

impl Construction<'_> {
    fn place(&mut self, op: Op, ty: Type, arguments: &[Value]) -> Value {
        let value = self.function.add(op, ty, arguments, self.at);
        if !self.function.is_literal(value) {
            self.nodes.push(value);
        }
        value
    }

    fn index(&mut self, home: Home) -> Option<Value> {
        home.index.map(|index| self.place(Op::constant(index as u64), Type::I32, &[]))
    }

    fn read(&mut self, variable: Variable, home: fn(Variable) -> Home) {
        let (home, ty) = (home(variable), self.source.variables[variable.index()]);
        let index = self.index(home);
        self.current[variable.index()] = self.place(Op::Runtime(home.read), ty, index.as_slice());
    }

    fn write(&mut self, variable: Variable, home: fn(Variable) -> Home) {
        let (home, value) = (home(variable), self.current[variable.index()]);
        if self.function.op(value) != Op::Undefined {
            let arguments: SmallVec<[Value; 2]> = self.index(home).into_iter().chain([value]).collect();
            self.place(Op::Runtime(home.write), Type::Void, &arguments);
        }
    }

    fn send_home(&mut self, registers: Variables) {
        (registers - self.at_home)
            .iter()
            .for_each(|register| self.write(register, self.liveness.machine.transfer_home));
    }

    fn forget(&mut self, variables: Variables) {
        variables
            .iter()
            .for_each(|variable| self.current[variable.index()] = self.undefined[variable.index()]);
    }

    fn call(&mut self, callee: FunctionId, live_after: Variables) {
        let signature = &self.liveness.signatures[callee];
        let arguments: SmallVec<[Value; 8]> =
            signature.inputs.iter().map(|input| self.current[input.index()]).collect();
        self.send_home(signature.home_inputs);
        let ty = self.source.result_type(signature);
        let result = self.place(Op::Call(callee), ty, &arguments);
        self.forget(signature.clobbers & live_after);
        for output in (signature.outputs & live_after).iter() {
            if Some(output) == signature.result() {
                self.current[output.index()] = result;
            } else {
                self.read(output, self.liveness.machine.transfer_home);
            }
        }
    }

    /// `live_after` holds what is live after each call, `Restore` and `Forget`, the first on top.
    fn block(
        &mut self,
        id: FunctionId,
        block: Block,
        needs: &Table<Value, Need>,
        live_after: &mut Vec<Variables>,
    ) {
        let (source, machine) = (self.source, self.liveness.machine);
        let old = &source.blocks[block];
        let mut results = Variables::NONE;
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
                    (set(which) & live()).iter().for_each(|register| self.read(register, machine.home))
                }
                Op::Forget(which) => self.forget(set(which) & live()),
                Op::Publish(which) => {
                    set(which).iter().for_each(|register| self.write(register, machine.home))
                }
                Op::PublishResults(which) => {
                    (set(which) & results).iter().for_each(|register| self.write(register, machine.home))
                }
                _ if needs[node] == Need::None => {}
                Op::Get(variable) => self.values[node] = self.current[variable.index()],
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
            self.send_home(signature.outputs.iter().skip(1).collect());
            operand = signature.result().map(|result| self.current[result.index()]);
        }
        let new = &mut self.function.blocks[block];
        (new.exit, new.operand, new.edges) = (old.exit.clone(), operand, old.edges.clone());
        new.nodes = self.nodes.drain(..).collect();
    }
}
