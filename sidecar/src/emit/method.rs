//! One piece of a function as one method: its blocks, edges and variables.

use super::names::CPU;
use super::pieces::FrameClass;
use super::{Context, Unit, memory};
use crate::classfile::{Body, Code, Condition, Kind, Label, LimitError, Local, access};
use crate::ir::{Block, Catch, Edge, Exit, FunctionId, Op, Table, Type, Value};
use crate::layout::{Layout, Piece, Storage};
use crate::load::Address;
use rustc_hash::{FxHashMap, FxHashSet};

pub const EXCEPTION: &str = "java/lang/RuntimeException";

/// Rare code that is reached from a block and placed after all blocks.
pub enum Stub<'a> {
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
    pub index: usize,
    pub frame: Option<(Local, FrameClass)>,
    /// By block: whether it needs the copy of `cpu.mem` on entry.
    pub needs_memory: Table<Block, bool>,
    /// That copy.
    pub memory: Option<Local>,
    /// The nodes of the current block after which it is loaded again.
    pub reloads_after: Vec<Value>,
    pub storage: Vec<Storage>,
    pub locals: Vec<Option<Local>>,
    pub labels: FxHashMap<Block, Label>,
    stubs: Vec<(Label, Stub<'a>)>,
    /// The extent of the last call.
    pub last_call: Option<[Label; 2]>,
    guards_call: bool,
    /// A handler for the whole function, and where it starts to apply.
    pub outermost_catch: Option<(Label, Stub<'a>)>,
    /// In the first piece of a split function: where the other pieces come back to, with the next label.
    /// A backward jump with that label on the stack would prevent on-stack replacement.
    pub route: Option<(Label, Local)>,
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
        needs_memory: Table::default(),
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
        self.needs_memory = self.memory_needs(piece);
        if !self.layout.function.is_made_up() {
            self.mark_address(self.layout.function.address);
        }
        if self.index == 0 {
            self.enter_function(frame);
        } else {
            self.frame = frame.map(|frame| (self.code.parameter(1), frame));
            self.reload(piece);
            let cases: Vec<_> = self.entries(piece).collect();
            if let Some((last, others @ [_, ..])) = cases.split_last() {
                self.code.load_parameter(2).switch(others, last.1);
            }
        }
        for (place, &block) in piece.blocks.iter().enumerate() {
            if block != Block::ENTRY {
                self.code.bind(self.labels[&block]);
            }
            self.statements(block);
            // The interpreter counts only backward `goto`s toward compiling a loop, so the route comes early.
            let routes = block == Block::ENTRY && self.route.is_some();
            self.exit(block, piece.blocks.get(place + 1).copied().filter(|_| !routes));
            if routes {
                self.route(piece);
            }
        }
        std::mem::take(&mut self.stubs).into_iter().for_each(|stub| self.stub(stub));
        if let Some((start, stub)) = self.outermost_catch.take() {
            let (end, handler) = (self.code.here(), self.code.new_label());
            self.code.catch([start, end], EXCEPTION, handler);
            self.stub((handler, stub));
        }
    }

    fn enter_function(&mut self, frame: Option<FrameClass>) {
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
        self.reload_memory_if(self.needs_memory[Block::ENTRY]);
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

    fn statements(&mut self, block: Block) {
        let Layout { function, trees, variables, .. } = self.layout;
        let data = &function.blocks[block];
        self.plan_reloads(block);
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

    pub(super) fn later(&mut self, stub: Stub<'a>) -> Label {
        let label = self.code.new_label();
        self.stubs.push((label, stub));
        label
    }

    fn stub(&mut self, (label, stub): (Label, Stub<'a>)) {
        self.code.bind(label);
        match stub {
            Stub::Catch(Catch { low, high, whole_function }, sp, edge) => {
                self.code.load(self.cpu).swap();
                self.push(sp);
                self.code.int(low.0 as i32).int(high.0 as i32).invoke_virtual(
                    CPU,
                    "land",
                    &format!("(L{EXCEPTION};III)V"),
                );
                self.reload_memory_if(self.needs_memory[edge.target]);
                let start = self.code.here();
                self.follow(edge, None);
                if whole_function {
                    // The edge may call another piece, which runs on from there.
                    let end = self.code.here();
                    self.code.catch([start, end], EXCEPTION, label);
                }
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
