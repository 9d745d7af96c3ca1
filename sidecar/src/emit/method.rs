//! One piece of a function as one method: its blocks and their statements.

use super::names::{CPU, cpu, java_type};
use super::pieces::Split;
use super::{Context, priming};
use crate::classfile::access;
use crate::ir::{self, Block, Catch, FunctionId, Op, Table, Value};
use crate::java::{self, Body, Exit, Expression, Graph, Node, Path, Statement, Type};
use crate::layout::{Layout, Piece, Storage, inlining};
use crate::load::Address;
use rustc_hash::{FxHashMap, FxHashSet};

pub struct Method<'a> {
    pub context: &'a Context<'a>,
    pub layout: &'a Layout,
    /// The memory accesses that go without an accessor.
    pub direct: FxHashSet<Value>,
    /// Some of them do because C2 will have stopped inlining.
    pub overflows: bool,
    pub id: FunctionId,
    pub index: usize,
    pub split: Option<&'a Split<'a>>,
    /// By block: whether it needs the copy of `cpu.mem` on entry.
    pub needs_memory: Table<Block, bool>,
    /// The nodes of the current block after which that copy is loaded again.
    pub reloads_after: Vec<Value>,
    pub storage: Vec<Storage>,
    /// By slot: the parameter or local that stands for it.
    pub variables: Vec<Option<Node>>,
    /// The locals that stand for no slot.
    pub named: Vec<usize>,
    /// A call that belongs to the next tree, but was made in a statement of its own.
    pub hoisted: Option<Value>,
    /// The index of each block in the graph.
    pub places: FxHashMap<Block, usize>,
    pub graph: Graph,
    /// Those of the path that is being built.
    pub statements: Vec<Statement>,
}

/// Describes piece `index` of a function.
pub fn piece(
    context: &Context,
    id: FunctionId,
    layout: &Layout,
    split: Option<&Split>,
    index: usize,
) -> java::Method {
    let (piece, function) = (&layout.pieces.all[index], &layout.function);
    let storage = layout.storage(piece);
    let (direct, overflows) = inlining::direct_accesses(layout, piece, &context.inlined_costs);
    let mut method = Method {
        context,
        layout,
        direct,
        overflows,
        index,
        id,
        split,
        needs_memory: Table::default(),
        reloads_after: Vec::new(),
        variables: vec![None; storage.len()],
        storage,
        named: Vec::new(),
        hoisted: None,
        places: FxHashMap::default(),
        graph: Graph { at: (!function.is_made_up()).then_some(function.address), ..Graph::default() },
        statements: Vec::new(),
    };
    method.needs_memory = method.memory_needs(piece);
    if priming::is_wanted(layout, piece) {
        method.return_if_priming(if index == 0 { function.result } else { ir::Type::I32 });
    }
    if let Some(split) = split.filter(|_| index > 0) {
        method.later_piece(piece);
        method.graph.least_size = inlining::least_size(layout, piece);
        return split.method(&split.piece(index).1, method.graph);
    }
    let (parameters, result) = (method.first_piece(piece), java_type(function.result));
    method.graph.least_size = context.inlined_costs[id].least_size();
    let name = &context.names.methods[id].name;
    java::Method::new(access::STATIC, name, parameters, result, Body::Graph(method.graph.into()))
}

impl Method<'_> {
    /// Returns the parameters.
    fn first_piece(&mut self, piece: &Piece) -> Vec<(String, Type)> {
        let entry = &self.layout.function.blocks[Block::ENTRY];
        let recovers = matches!(entry.exit, ir::Exit::Catch(Catch { whole_function: true, .. }));
        // The interpreter counts only backward `goto`s toward compiling a loop, so the route comes early.
        let route = 1 + usize::from(recovers);
        self.graph.hub = self.split.is_some().then_some(route);
        let (rest, first) = (&piece.blocks[1..], route + usize::from(self.split.is_some()));
        self.places = rest.iter().copied().zip(first..).collect();

        let parameters = self.enter_function();
        self.block_statements(Block::ENTRY);
        if recovers {
            // Both edges may call other pieces, which run on from there, so they too are guarded.
            self.add_block(|_| Exit::Goto(1));
            self.add_block(|method| method.follow(&entry.edges[0]));
        } else {
            self.add_block(|method| method.exit(Block::ENTRY));
        }
        if self.split.is_some() {
            self.add_block(|method| method.route(piece));
        }
        self.add_blocks(rest);
        if recovers {
            self.graph.recovery = Some(self.path(|method| {
                method.land(Block::ENTRY);
                Exit::Goto(first + rest.len())
            }));
            self.add_block(|method| method.follow(&entry.edges[1]));
        }
        parameters
    }

    fn later_piece(&mut self, piece: &Piece) {
        self.graph.hub = piece.calls_others.then_some(1);
        self.places = piece.blocks.iter().copied().zip(1 + usize::from(piece.calls_others)..).collect();
        self.add_block(|method| method.enter_piece(piece));
        if piece.calls_others {
            self.add_block(|method| method.route(piece));
        }
        self.add_blocks(&piece.blocks);
    }

    fn enter_function(&mut self) -> Vec<(String, Type)> {
        let Layout { function, variables, .. } = self.layout;
        if self.split.is_some() {
            let frame = self.frame();
            let new = frame.ty.instantiate([]);
            self.add(frame.assign(new));
        }
        let mut parameters = vec![("cpu".to_owned(), CPU)];
        for (index, &parameter) in (1..).zip(&function.blocks[Block::ENTRY].parameters) {
            let slot = variables.slot(parameter);
            let name = slot.map_or_else(|| format!("unused{index}"), |slot| slot.to_string());
            parameters.push((name, java_type(function.ty(parameter))));
            if let Some(slot) = slot {
                self.variables[slot.0] = Some(Node::Parameter(index));
                if !matches!(self.storage[slot.0], Storage::Local | Storage::Deferred) {
                    self.write_through(slot);
                }
            }
        }
        if self.split.is_some() {
            // Until a barrier, C2 tracks each field of the new frame through every method that it inlines.
            let barrier = self.temporary(&Type::BOOLEAN).assign(cpu().field("pending", Type::BOOLEAN));
            self.add(barrier);
        }
        self.reload_memory_if(self.needs_memory[Block::ENTRY] || self.overflows);
        parameters
    }

    fn add_blocks(&mut self, blocks: &[Block]) {
        for &block in blocks {
            self.block_statements(block);
            self.add_block(|method| method.exit(block));
        }
    }

    /// Makes a block of the statements so far, and of what `finish` adds.
    fn add_block(&mut self, finish: impl FnOnce(&mut Self) -> Exit) {
        let exit = finish(self);
        self.graph.blocks.push(Path { statements: std::mem::take(&mut self.statements), exit });
    }

    /// What `build` adds, apart from the statements so far.
    pub(super) fn path(&mut self, build: impl FnOnce(&mut Self) -> Exit) -> Path {
        let outer = std::mem::take(&mut self.statements);
        let exit = build(self);
        Path { statements: std::mem::replace(&mut self.statements, outer), exit }
    }

    pub(super) fn add(&mut self, expression: Expression) {
        self.statements.push(Statement::Evaluate(expression));
    }

    fn block_statements(&mut self, block: Block) {
        let Layout { function, trees, .. } = self.layout;
        let data = &function.blocks[block];
        self.plan_reloads(block);
        let guarded = match data.exit {
            ir::Exit::Catch(Catch { whole_function: false, .. }) => {
                data.nodes.iter().copied().rfind(|&node| function.op(node).callee().is_some())
            }
            ir::Exit::Catch(_) if block != Block::ENTRY => unreachable!("only the entry guards a function"),
            _ => None,
        };
        for &node in &data.nodes {
            let (reloads, is_guarded) = (self.reloads_after.contains(&node), guarded == Some(node));
            match function.op(node) {
                Op::TrapIf(code) => self.trap(node, code),
                Op::Poll => self.poll(node, reloads),
                _ if trees.inlined[node] && !reloads && !is_guarded => {}
                _ => {
                    let start = self.statements.len();
                    self.statement(node);
                    if is_guarded {
                        self.guard(start, block);
                    }
                    self.refresh_memory_if(reloads);
                }
            }
        }
    }

    fn statement(&mut self, node: Value) {
        let (value, is_inlined) = (self.compute(node), self.layout.trees.inlined[node]);
        if let Some(slot) = self.layout.variables.slot(node) {
            self.write(slot, value, self.position(node));
        } else if !is_inlined && value.is_statement() {
            self.add(value);
        } else {
            let assignment = self.temporary(&value.ty).assign(value);
            self.add(assignment);
            self.hoisted = Some(node);
        }
    }

    /// Sends what the statements from `start` on throw along the block's second edge.
    fn guard(&mut self, start: usize, block: Block) {
        let handler = self.path(|method| {
            method.land(block);
            method.follow(&method.layout.function.blocks[block].edges[1])
        });
        let steps = self.statements.drain(start..).map(|statement| match statement {
            Statement::Evaluate(step) => step,
            _ => unreachable!("a call is made and stored without a branch"),
        });
        let steps = steps.collect();
        self.statements.push(Statement::Try(steps, handler));
    }

    /// Starts a handler: throws again, unless the jump is one that the block's exit catches.
    fn land(&mut self, block: Block) {
        let data = &self.layout.function.blocks[block];
        let (ir::Exit::Catch(Catch { low, high, .. }), Some(sp)) = (&data.exit, data.operand) else { return };
        let [low, high] = [low, high].map(|bound| Node::Address(bound.0).typed(Type::INT));
        let arguments = [Node::Caught.typed(Type::EXCEPTION), self.value(sp), low, high];
        self.add(cpu().call("land", arguments, Type::VOID));
        self.reload_memory_if(self.needs_memory[data.edges[1].target]);
    }

    fn trap(&mut self, node: Value, code: u16) {
        let function = &self.layout.function;
        let arguments =
            [Node::Address(function.nodes[node].at.0).typed(Type::INT), Expression::int(code.into())];
        let fault = cpu().call("trap", arguments, Type::EXCEPTION).at(self.position(node));
        let condition = self.condition(function.arguments(node)[0]);
        self.statements.push(Statement::Rarely(condition, Exit::Throw(fault).into()));
    }

    fn poll(&mut self, node: Value, reloads: bool) {
        let path = self.path(|method| {
            let sp = method.value(method.layout.function.arguments(node)[0]);
            method.add(cpu().call("poll", [sp], Type::VOID).at(method.position(node)));
            method.reload_memory_if(reloads);
            Exit::Resume
        });
        self.statements.push(Statement::Rarely(cpu().field("pending", Type::BOOLEAN), path));
    }

    /// Where stack traces and comments say that a node came from.
    pub(super) fn position(&self, node: Value) -> Option<Address> {
        let is_exact = self.context.options.positions;
        self.graph.at.map(|function| if is_exact { self.layout.function.nodes[node].at } else { function })
    }
}
