//! Gives every loop one entry, since Java has no `goto`.
//!
//! A jump into the middle of a loop sets a local to its target and goes to the top, where one test sends it
//! on. Jumps within the loop stay as they are, so that all the loop pays is that test.

use crate::classfile::Condition;
use crate::java::{Exit, Expression, Graph, Node, Path, Statement, Type};

/// A block that is sent through the tops of more loops than this is reached from the last by all its jumps.
/// That keeps the code linear when every block jumps to every other.
const MOST_DETOURS: u8 = 8;

struct Reducer<'a> {
    graph: &'a mut Graph,
    /// The local that holds the block to go on to, and is otherwise zero.
    local: Option<usize>,
    successors: Vec<Vec<usize>>,
    predecessors: Vec<Vec<usize>>,
    /// Whether a block is known to be in no loop further in.
    is_settled: Vec<bool>,
    detours: Vec<u8>,
}

/// The targets of each block's jumps.
pub fn successors(blocks: &mut [Path]) -> Vec<Vec<usize>> {
    let targets = |block: &mut Path| {
        let mut targets = Vec::new();
        block.visit_jumps(&mut |_, target| targets.push(*target));
        targets
    };
    blocks.iter_mut().map(targets).collect()
}

/// If the graph has a recovery, that comes to resume at the first block, whose statements are returned.
pub fn reduce(graph: &mut Graph) -> Vec<Statement> {
    let (count, hub) = (graph.blocks.len(), graph.hub);
    let (successors, predecessors, is_settled, detours) = Default::default();
    let mut reducer = Reducer { graph, local: None, successors, predecessors, is_settled, detours };
    let prologue = reducer.restart_after_recovery();
    reducer.connect();
    // The hub is outermost, so that the loops that it leads into keep their shape.
    for block in hub.into_iter().chain(0..count) {
        while !reducer.is_settled[block] {
            reducer.settle(block, Some(block) == hub);
        }
    }
    prologue
}

impl Reducer<'_> {
    fn connect(&mut self) {
        let count = self.graph.blocks.len();
        self.successors = successors(&mut self.graph.blocks);
        self.predecessors = vec![Vec::new(); count];
        for (block, targets) in self.successors.iter().enumerate() {
            targets.iter().for_each(|&target| self.predecessors[target].push(block));
        }
        self.is_settled.resize(count, false);
        self.detours.resize(count, 0);
    }

    fn variable(&mut self) -> Expression {
        let locals = &mut self.graph.locals;
        let index = *self.local.get_or_insert_with(|| {
            locals.push(("entry".to_owned(), Type::INT));
            locals.len() - 1
        });
        Node::Local(index).typed(Type::INT)
    }

    fn set(&mut self, block: usize) -> Statement {
        Statement::Evaluate(self.variable().assign(Expression::int(block as u32)))
    }

    /// Goes to the one of `sides` that the local names, and if it names none, to `usual`.
    fn dispatch(&mut self, sides: &[usize], usual: usize) -> Path {
        let mut paths: Vec<Path> = sides
            .iter()
            .map(|&side| Path { statements: vec![self.set(0)], exit: Exit::Goto(side) })
            .collect();
        let aside = if let [_] = sides {
            paths.remove(0)
        } else {
            let cases = sides.iter().map(|&side| side as i32).zip(0..).skip(1).collect();
            Exit::Switch(self.variable(), cases, paths).into()
        };
        let is_aside = self.variable().compare(Condition::Ne, Expression::int(0));
        Exit::Branch(is_aside, Box::new([aside, Exit::Goto(usual).into()])).into()
    }

    fn restart_after_recovery(&mut self) -> Vec<Statement> {
        let Some(mut recovery) = self.graph.recovery.take() else { return Vec::new() };
        let (&Exit::Goto(start), Exit::Goto(landing)) =
            (&self.graph.blocks[0].exit, std::mem::replace(&mut recovery.exit, Exit::Resume))
        else {
            unreachable!("the recovery and the first block end in jumps")
        };
        recovery.statements.push(self.set(landing));
        self.graph.recovery = Some(recovery);
        let dispatch = self.dispatch(&[landing], start);
        std::mem::replace(&mut self.graph.blocks[0], dispatch).statements
    }

    /// The unsettled blocks that `start` leads to along `edges`, and that are `allowed`.
    fn reach(&self, start: usize, edges: &[Vec<usize>], allowed: impl Fn(usize) -> bool) -> Vec<bool> {
        let (mut reached, mut pending) = (vec![false; edges.len()], vec![start]);
        while let Some(block) = pending.pop() {
            for &next in edges[block].iter().filter(|&&next| !self.is_settled[next] && allowed(next)) {
                if !std::mem::replace(&mut reached[next], true) {
                    pending.push(next);
                }
            }
        }
        reached
    }

    /// Settles one header for the outermost loop that `block` is still in, or else the block itself.
    fn settle(&mut self, block: usize, must_lead: bool) {
        let before = self.reach(block, &self.predecessors, |_| true);
        if !before[block] {
            self.is_settled[block] = true;
            return;
        }
        let inside = self.reach(block, &self.successors, |next| before[next]);
        let is_entry =
            |&member: &usize| inside[member] && self.predecessors[member].iter().any(|&it| !inside[it]);
        let mut entries: Vec<usize> = (0..inside.len()).filter(is_entry).collect();
        let header = match entries[..] {
            [only] if !must_lead => only,
            _ => block,
        };
        self.is_settled[header] = true;
        entries.retain(|&entry| entry != header);
        if !entries.is_empty() {
            self.add_top(header, &entries, &inside);
        }
    }

    /// Puts a block before `header`, through which jumps from outside reach `sides`.
    fn add_top(&mut self, header: usize, sides: &[usize], inside: &[bool]) {
        let top = self.graph.blocks.len();
        let settings: Vec<Statement> = sides.iter().map(|&side| self.set(side)).collect();
        sides.iter().for_each(|&side| self.detours[side] += 1);
        let is_setting = |statement: &mut Statement| match statement {
            Statement::Evaluate(Expression { node: Node::Assign(assignment), .. }) => {
                matches!(assignment[0].node, Node::Local(local) if Some(local) == self.local)
            }
            _ => false,
        };
        for (block, &is_inside) in self.graph.blocks.iter_mut().zip(inside) {
            block.visit_jumps(&mut |statements, target| {
                if let Ok(side) = sides.binary_search(target)
                    && (!is_inside || self.detours[*target] > MOST_DETOURS)
                {
                    statements.pop_if(is_setting);
                    statements.push(settings[side].clone());
                    *target = top;
                } else if *target == header {
                    *target = top;
                }
            });
        }
        let dispatch = self.dispatch(sides, header);
        self.graph.blocks.push(dispatch);
        self.connect();
        self.is_settled[top] = true;
    }
}
