//! One piece of a function as one method: its blocks, edges and variables.

use super::names::{CPU, descriptor};
use super::pieces::FrameClass;
use super::{Context, Unit, memory};
use crate::classfile::{Body, Code, Condition, Kind, Label, LimitError, Local, access};
use crate::ir::{Binary, Block, Catch, Edge, Effect, Exit, FunctionId, Op, Table, Type, Value};
use crate::layout::{Layout, Piece, Pieces, Slot, Storage};
use crate::load::Address;
use rustc_hash::{FxHashMap, FxHashSet};

const EXCEPTION: &str = "java/lang/RuntimeException";

/// Rare code that is reached from a block and placed after all blocks.
enum Stub<'a> {
    Catch(Catch, Value, &'a Edge),
    Trap(Value, u16),
    /// With where to go on, and whether memory is needed there.
    Poll(Value, Label, bool),
}

pub struct Method<'a, 'b> {
    pub context: &'a Context<'a>,
    pub layout: &'a Layout,
    pub code: &'a mut Code<'b>,
    pub cpu: Local,
    /// The memory accesses that go without an accessor.
    pub direct: FxHashSet<Value>,
    positions: &'a mut Vec<Address>,
    index: usize,
    frame: Option<(Local, FrameClass)>,
    /// A copy of `cpu.mem`, which is loaded again wherever it may be stale and is needed.
    memory: Option<Local>,
    /// The nodes of the current block after which it is loaded again.
    reloads_after: Vec<Value>,
    storage: Vec<Storage>,
    locals: Vec<Option<Local>>,
    labels: FxHashMap<Block, Label>,
    stubs: Vec<(Label, Stub<'a>)>,
    /// The extent of the last call.
    last_call: Option<[Label; 2]>,
    guards_call: bool,
    /// A handler for the whole function, and where it starts to apply.
    outermost_catch: Option<(Label, Stub<'a>)>,
    /// In the first piece of a split function: where the other pieces come back to, with the next label.
    /// A backward jump with that label on the stack would prevent on-stack replacement.
    route: Option<(Label, Local)>,
}

/// Assembles piece `index` of a function.
pub fn piece(
    context: &Context,
    id: FunctionId,
    layout: &Layout,
    index: usize,
    unit: &mut Unit,
) -> Result<Body, LimitError> {
    let (piece, frame) = (&layout.pieces.all[index], FrameClass::new(context, id, layout));
    let descriptor = match &frame {
        Some(frame) if index > 0 => frame.piece_descriptor(),
        _ => context.names.methods[id].descriptor.clone(),
    };
    let mut code = unit.builder.code(access::STATIC, &descriptor);
    let storage = layout.storage(piece);
    let mut method = Method {
        context,
        layout,
        cpu: code.parameter(0),
        route: None,
        labels: piece.blocks.iter().map(|&block| (block, code.new_label())).collect(),
        code: &mut code,
        direct: memory::direct_accesses(layout, piece),
        positions: &mut unit.positions,
        index,
        frame: None,
        memory: None,
        reloads_after: Vec::new(),
        locals: vec![None; storage.len()],
        storage,
        stubs: Vec::new(),
        last_call: None,
        guards_call: false,
        outermost_catch: None,
    };
    method.body(piece, frame);
    code.finish()
}

impl<'a> Method<'a, '_> {
    fn body(&mut self, piece: &'a Piece, frame: Option<FrameClass>) {
        let needs_memory = self.memory_needs(piece);
        if !self.layout.function.is_made_up() {
            self.mark_address(self.layout.function.address);
        }
        if self.index == 0 {
            self.enter_function(frame, needs_memory[Block::ENTRY]);
        } else {
            self.frame = frame.map(|frame| (self.code.parameter(1), frame));
            self.reload(piece, &needs_memory);
            let cases: Vec<_> = self.entries(piece).collect();
            if let Some((last, others @ [_, ..])) = cases.split_last() {
                self.code.load_parameter(2).switch(others, last.1);
            }
        }
        for (place, &block) in piece.blocks.iter().enumerate() {
            if block != Block::ENTRY {
                self.code.bind(self.labels[&block]);
            }
            self.statements(block, &needs_memory);
            // The interpreter counts only backward `goto`s toward compiling a loop, so the route comes early.
            let routes = block == Block::ENTRY && self.route.is_some();
            self.exit(block, piece.blocks.get(place + 1).copied().filter(|_| !routes));
            if routes {
                self.route(piece, &needs_memory);
            }
        }
        std::mem::take(&mut self.stubs).into_iter().for_each(|stub| self.stub(stub, &needs_memory));
        if let Some((start, stub)) = self.outermost_catch.take() {
            let (end, handler) = (self.code.here(), self.code.new_label());
            self.code.catch([start, end], EXCEPTION, handler);
            self.stub((handler, stub), &needs_memory);
        }
    }

    fn enter_function(&mut self, frame: Option<FrameClass>, needs_memory: bool) {
        if let Some(frame) = frame {
            let kind = self.code.kind(&frame.descriptor());
            let local = self.code.new_local(kind);
            self.code.new_object(&frame.name).dup().invoke_special(&frame.name, "<init>", "()V").store(local);
            self.frame = Some((local, frame));
            self.route = Some((self.code.new_label(), self.code.new_local(Kind::Int)));
        }
        for (index, &parameter) in self.layout.function.blocks[Block::ENTRY].parameters.iter().enumerate() {
            if let Some(slot) = self.layout.variables.slot(parameter) {
                self.locals[slot.0] = Some(self.code.parameter(index + 1));
                if self.storage[slot.0] != Storage::Local {
                    self.write_through(slot);
                }
            }
        }
        self.reload_memory_if(needs_memory);
    }

    fn entries(&self, piece: &Piece) -> impl Iterator<Item = (i32, Label)> {
        piece.labels.clone().zip(piece.entries.iter().map(|entry| self.labels[entry]))
    }

    /// Fetches what other pieces may have changed.
    fn reload(&mut self, piece: &Piece, needs_memory: &Table<Block, bool>) {
        for slot in (0..self.storage.len()).map(Slot) {
            if self.storage[slot.0] == Storage::Cached {
                let local = self.local(slot);
                self.frame_field(Some(slot), None);
                self.code.store(local);
            }
        }
        self.reload_memory_if(piece.entries.iter().any(|&entry| needs_memory[entry]));
    }

    /// Goes to the label that another piece returned.
    fn route(&mut self, piece: &Piece, needs_memory: &Table<Block, bool>) {
        let (Some((frame, class)), Some((route, next))) = (self.frame.clone(), self.route) else { return };
        let (done, elsewhere) = (self.code.new_label(), self.code.new_label());
        self.code.bind(route);
        self.reload(piece, needs_memory);
        let cases: Vec<_> = [(Pieces::RETURN, done)].into_iter().chain(self.entries(piece)).collect();
        self.code.load(next).switch(&cases, elsewhere);
        self.code.bind(elsewhere).load(self.cpu).load(frame).load(next);
        self.code
            .invoke_static(&class.name, FrameClass::ROUTER, &class.piece_descriptor())
            .store(next)
            .goto(route);
        self.code.bind(done);
        if self.layout.function.result == Type::Void {
            self.code.return_void();
        } else {
            self.frame_field(None, None);
            self.code.return_value();
        }
    }

    /// By block: whether it reads the copy of `cpu.mem` before that is loaded again.
    fn memory_needs(&self, piece: &Piece) -> Table<Block, bool> {
        let (function, flow) = (&self.layout.function, &self.layout.flow);
        let first_event =
            |block: Block| function.blocks[block].nodes.iter().find_map(|&node| self.memory_event(node));
        let mut needs = Table::filled(function.blocks.len(), false);
        let mut pending: Vec<Block> =
            piece.blocks.iter().copied().filter(|&block| first_event(block) == Some(true)).collect();
        while let Some(block) = pending.pop() {
            if !std::mem::replace(&mut needs[block], true) {
                let earlier = flow.arrivals[block].iter().map(|arrival| arrival.0);
                pending.extend(earlier.filter(|&from| {
                    self.layout.pieces.of_block[from] == self.index && first_event(from).is_none()
                }));
            }
        }
        needs
    }

    /// `Some(true)` if a node reads the copy of `cpu.mem`, and `Some(false)` if it makes it stale.
    fn memory_event(&self, node: Value) -> Option<bool> {
        match self.layout.function.op(node) {
            Op::Load(..) | Op::Store(..) => self.direct.contains(&node).then_some(true),
            Op::Call(callee) => self.context.grows_memory[callee].then_some(false),
            Op::Runtime(routine) if routine.definition().effect == Effect::Grows => Some(false),
            _ => None,
        }
    }

    pub(super) fn memory(&mut self) -> Local {
        let kind = self.code.kind("[B");
        *self.memory.get_or_insert_with(|| self.code.new_local(kind))
    }

    fn reload_memory_if(&mut self, needed: bool) {
        if needed {
            let memory = self.memory();
            self.code.load(self.cpu).get_field(CPU, "mem", "[B").store(memory);
        }
    }

    /// Wraps the instruction that makes a call.
    pub(super) fn call(&mut self, node: Value, invoke: impl FnOnce(&mut Code)) {
        self.mark(node);
        let start = (self.guards_call && matches!(self.layout.function.op(node), Op::Call(_)))
            .then(|| self.code.here());
        invoke(self.code);
        self.last_call = start.map(|start| [start, self.code.here()]).or(self.last_call);
        self.reload_memory_if(self.reloads_after.contains(&node));
    }

    fn statements(&mut self, block: Block, needs_memory: &Table<Block, bool>) {
        let Layout { function, trees, variables, .. } = self.layout;
        let data = &function.blocks[block];
        let mut needed = data.successors().any(|next| needs_memory[next]);
        self.reloads_after.clear();
        for &node in data.nodes.iter().rev() {
            let event = self.memory_event(node);
            if needed && (event == Some(false) || function.op(node) == Op::Poll) {
                self.reloads_after.push(node);
            }
            needed = event.unwrap_or(needed);
        }
        self.guards_call = matches!(data.exit, Exit::Catch(Catch { whole_function: false, .. }));

        for root in trees.roots(function, block) {
            match (function.op(root), variables.slot(root)) {
                (Op::TrapIf(code), _) => {
                    let stub = self.later(Stub::Trap(root, code));
                    self.branch(function.arguments(root)[0], true, stub);
                }
                (Op::Poll, _) => {
                    let resume = self.code.new_label();
                    let stub = self.later(Stub::Poll(root, resume, self.reloads_after.contains(&root)));
                    self.code
                        .load(self.cpu)
                        .get_field(CPU, "pending", "Z")
                        .branch_if_zero(Condition::Ne, stub)
                        .bind(resume);
                }
                (_, Some(slot)) => self.assign(slot, root),
                (_, None) => {
                    self.compute(root);
                    if function.ty(root) != Type::Void {
                        self.code.pop();
                    }
                }
            }
        }
    }

    fn later(&mut self, stub: Stub<'a>) -> Label {
        let label = self.code.new_label();
        self.stubs.push((label, stub));
        label
    }

    fn stub(&mut self, (label, stub): (Label, Stub<'a>), needs_memory: &Table<Block, bool>) {
        self.code.bind(label);
        match stub {
            Stub::Catch(Catch { low, high, .. }, sp, edge) => {
                self.code.load(self.cpu).swap();
                self.push(sp);
                self.code.int(low.0 as i32).int(high.0 as i32).invoke_virtual(
                    CPU,
                    "land",
                    &format!("(L{EXCEPTION};III)V"),
                );
                self.reload_memory_if(needs_memory[edge.target]);
                self.follow(edge, None);
            }
            Stub::Trap(node, code) => {
                self.mark(node);
                self.code.load(self.cpu).int(self.layout.function.nodes[node].at.0 as i32).int(code.into());
                self.code.invoke_virtual(CPU, "trap", &format!("(II)L{EXCEPTION};")).throw();
            }
            Stub::Poll(node, resume, reloads) => {
                self.mark(node);
                self.code.load(self.cpu);
                self.push(self.layout.function.arguments(node)[0]);
                self.code.invoke_virtual(CPU, "poll", "(I)V");
                self.reload_memory_if(reloads);
                self.code.goto(resume);
            }
        }
    }

    fn exit(&mut self, block: Block, next: Option<Block>) {
        let data = &self.layout.function.blocks[block];
        match (&data.exit, data.operand) {
            (Exit::Branch, Some(condition)) => {
                // Jump along the edge that needs no code of its own, and fall into the other.
                let cost = |edge: &Edge| (!self.is_plain(edge), Some(edge.target) == next);
                let jumps_if = cost(&data.edges[0]) < cost(&data.edges[1]);
                let (jumped, other) =
                    (&data.edges[usize::from(!jumps_if)], &data.edges[usize::from(jumps_if)]);
                let target = self.label(jumped, true);
                self.branch(condition, jumps_if, target);
                self.follow(other, next.filter(|_| self.is_plain(jumped)));
                self.finish_edge(jumped, target, next);
            }
            (Exit::Switch(cases), Some(key)) => {
                let flow = &self.layout.flow;
                let is_forward = |edge: &Edge| !flow.is_back_edge(block, edge.target);
                let labels: Vec<Label> =
                    data.edges.iter().map(|edge| self.label(edge, is_forward(edge))).collect();
                self.push(key);
                self.code.switch(
                    &cases.iter().map(|&(key, edge)| (key, labels[edge as usize])).collect::<Vec<_>>(),
                    labels[0],
                );
                data.edges.iter().zip(labels).for_each(|(edge, label)| self.finish_edge(edge, label, None));
            }
            (&Exit::Catch(catch), Some(sp)) => {
                let stub = Stub::Catch(catch, sp, &data.edges[1]);
                if catch.whole_function {
                    self.outermost_catch = Some((self.code.here(), stub));
                } else if let Some(range) = self.last_call.take() {
                    let handler = self.later(stub);
                    self.code.catch(range, EXCEPTION, handler);
                }
                self.follow(&data.edges[0], next);
            }
            (Exit::Throw, Some(exception)) => {
                self.push(exception);
                self.code.throw();
            }
            (Exit::Return, result) if self.index > 0 => {
                result
                    .into_iter()
                    .for_each(|result| self.frame_field(None, Some(&|method| method.push(result))));
                self.code.int(Pieces::RETURN).return_value();
            }
            (Exit::Return, Some(result)) => {
                self.push(result);
                self.code.return_value();
            }
            (Exit::Return, None) => _ = self.code.return_void(),
            _ => self.follow(&data.edges[0], next),
        }
    }

    /// The copies that an edge must make.
    fn moves(&self, edge: &'a Edge) -> impl DoubleEndedIterator<Item = (Slot, Value)> + use<'a> {
        let Layout { function, variables, .. } = self.layout;
        let pairs = function.blocks[edge.target].parameters.iter().zip(&edge.arguments);
        pairs.filter_map(|(&parameter, &argument)| {
            let slot = variables.slot(parameter)?;
            (variables.slot(argument) != Some(slot) && function.op(argument) != Op::Undefined)
                .then_some((slot, argument))
        })
    }

    fn is_plain(&self, edge: &'a Edge) -> bool {
        self.layout.pieces.of_block[edge.target] == self.index && self.moves(edge).next().is_none()
    }

    fn label(&mut self, edge: &'a Edge, may_be_direct: bool) -> Label {
        if may_be_direct && self.is_plain(edge) { self.labels[&edge.target] } else { self.code.new_label() }
    }

    /// An edge's own code stays beside its branch, since HotSpot takes any backward jump for a loop.
    fn finish_edge(&mut self, edge: &'a Edge, label: Label, next: Option<Block>) {
        if self.labels.get(&edge.target) != Some(&label) {
            self.code.bind(label);
            self.follow(edge, next);
        }
    }

    fn follow(&mut self, edge: &'a Edge, next: Option<Block>) {
        // All sources are read before any target is written.
        for (slot, source) in self.moves(edge) {
            self.start_write(slot);
            self.push(source);
        }
        self.moves(edge).rev().for_each(|(slot, _)| self.finish_write(slot));

        let pieces = &self.layout.pieces;
        let piece = pieces.of_block[edge.target];
        match (pieces.labels[edge.target].filter(|_| piece != self.index), &self.frame, self.route) {
            (Some(label), Some((frame, class)), Some((route, next))) => {
                let (owner, name) = class.piece(piece);
                self.code.load(self.cpu).load(*frame).int(label);
                self.code.invoke_static(&owner, &name, &class.piece_descriptor()).store(next).goto(route);
            }
            (Some(label), ..) => _ = self.code.int(label).return_value(),
            _ if Some(edge.target) == next => {}
            _ => _ = self.code.goto(self.labels[&edge.target]),
        }
    }

    fn local(&mut self, slot: Slot) -> Local {
        let kind = self.code.kind(descriptor(self.layout.variables.kinds[slot.0].0));
        *self.locals[slot.0].get_or_insert_with(|| self.code.new_local(kind))
    }

    /// Reads the frame's field for a slot or for the result, or writes what `value` pushes.
    fn frame_field(&mut self, slot: Option<Slot>, value: Option<&dyn Fn(&mut Self)>) {
        self.push_frame();
        value.into_iter().for_each(|value| value(self));
        self.use_field(slot, value.is_some());
    }

    fn push_frame(&mut self) {
        self.frame.iter().for_each(|frame| _ = self.code.load(frame.0));
    }

    fn use_field(&mut self, slot: Option<Slot>, writes: bool) {
        let Some((_, class)) = &self.frame else { return };
        let (name, descriptor) = FrameClass::field(self.layout, slot);
        if writes {
            self.code.put_field(&class.name, &name, descriptor)
        } else {
            self.code.get_field(&class.name, &name, descriptor)
        };
    }

    fn write_through(&mut self, slot: Slot) {
        let local = self.local(slot);
        self.frame_field(Some(slot), Some(&|method| _ = method.code.load(local)));
    }

    pub(super) fn read(&mut self, slot: Slot) {
        if self.storage[slot.0] == Storage::Frame {
            self.frame_field(Some(slot), None);
        } else {
            let local = self.local(slot);
            self.code.load(local);
        }
    }

    fn start_write(&mut self, slot: Slot) {
        if self.storage[slot.0] == Storage::Frame {
            self.push_frame();
        }
    }

    fn finish_write(&mut self, slot: Slot) {
        if self.storage[slot.0] == Storage::Frame {
            return self.use_field(Some(slot), true);
        }
        let local = self.local(slot);
        self.code.store(local);
        if self.storage[slot.0] == Storage::Cached {
            self.write_through(slot);
        }
    }

    fn assign(&mut self, slot: Slot, node: Value) {
        let Layout { function, variables, .. } = self.layout;
        if let (Op::Binary(Binary::Add), &[left, right]) = (function.op(node), function.arguments(node))
            && let Some(Ok(step)) = function.constant(right).map(|step| i16::try_from(step as i32))
            && function.ty(node) == Type::I32
            && variables.slot(left) == Some(slot)
            && self.storage[slot.0] == Storage::Local
        {
            let local = self.local(slot);
            self.code.increment(local, step);
        } else if self.storage[slot.0] == Storage::Frame && crate::layout::may_branch(function, node) {
            // Only the value may be on the stack where branches meet.
            self.compute(node);
            let local = self.local(slot);
            self.code.store(local);
            self.write_through(slot);
        } else {
            self.start_write(slot);
            self.compute(node);
            self.finish_write(slot);
        }
    }

    /// Lets stack traces show where a node came from.
    pub(super) fn mark(&mut self, node: Value) {
        if self.context.options.positions && !self.layout.function.is_made_up() {
            self.mark_address(self.layout.function.nodes[node].at);
        }
    }

    fn mark_address(&mut self, address: Address) {
        if let Ok(line) = u16::try_from(self.positions.len() + 1) {
            self.positions.push(address);
            self.code.line(line);
        }
    }
}
