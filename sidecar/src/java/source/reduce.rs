//! Gives every loop one entry, since Java has no `goto`.
//!
//! A jump into the middle of a loop sets a local to the number of its entry and goes to the top, where one test sends it
//! on. Jumps within the loop stay as they are, so that all the loop pays is that test.

use crate::classfile::Condition;
use crate::java::{Exit, Expression, Graph, Node, Path, Statement, Type};

/// A block that is sent through the tops of more loops than this is reached from the last by all its jumps.
/// That keeps the code linear when every block jumps to every other.
const MOST_DETOURS: u8 = 8;
/// A loop that is entered at fewer places keeps its own top, even if the hub leads there.
const FEWEST_SHARED: usize = 4;

struct Reducer<'a> {
    graph: &'a mut Graph,
    /// The local that holds the number of an entry on the way there, and is otherwise zero.
    local: Option<usize>,
    successors: Vec<Vec<usize>>,
    predecessors: Vec<Vec<usize>>,
    /// Whether a block is known to be in no loop further in.
    is_settled: Vec<bool>,
    detours: Vec<u8>,
    /// Each header that got a top, with the number of its other entries. Outer loops come first.
    tops: Vec<(usize, usize)>,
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
    let leader = graph.hub.and_then(|_| busiest_loop(graph.clone()));
    let mut reducer = Reducer::new(graph);
    let prologue = reducer.restart_after_recovery();
    reducer.settle_all(leader);
    prologue
}

/// The header of the innermost loop that takes most of the hub's jumps, such as an interpreter's.
fn busiest_loop(mut graph: Graph) -> Option<usize> {
    let hub = graph.hub;
    let mut trial = Reducer::new(&mut graph);
    trial.settle_all(None);
    trial.tops.retain(|top| Some(top.0) != hub && top.1 >= FEWEST_SHARED);
    let most = trial.tops.iter().map(|top| top.1).max()?;
    trial.tops.iter().rfind(|top| 2 * top.1 > most).map(|top| top.0)
}

impl Reducer<'_> {
    fn new(graph: &mut Graph) -> Reducer<'_> {
        let (successors, predecessors, is_settled, detours, tops) = Default::default();
        Reducer { graph, local: None, successors, predecessors, is_settled, detours, tops }
    }

    /// The hub is in the outermost loop alone, so that the loops that it leads into keep their shape. If that
    /// is also the loop of `leader`, the hub's jumps there need no second dispatch.
    fn settle_all(&mut self, leader: Option<usize>) {
        let count = self.graph.blocks.len();
        self.connect();
        if let Some(hub) = self.graph.hub
            && let Some(inside) = self.cycles_through(hub)
        {
            self.detours[hub] = MOST_DETOURS;
            let mut entries = self.entries(&inside);
            if let Err(place) = entries.binary_search(&hub) {
                entries.insert(place, hub);
            }
            self.settle(leader.filter(|&leader| inside[leader]).unwrap_or(hub), entries, &inside);
        }
        for block in 0..count {
            while let Some(inside) = self.cycles_through(block) {
                let entries = self.entries(&inside);
                self.settle(if let [only] = entries[..] { only } else { block }, entries, &inside);
            }
            self.is_settled[block] = true;
        }
    }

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

    fn set(&mut self, entry: usize) -> Statement {
        Statement::Evaluate(self.variable().assign(Expression::int(entry as u32)))
    }

    /// Goes to the one of `sides` that the local numbers from one, and if it is zero, to `usual`.
    fn dispatch(&mut self, sides: &[usize], usual: usize) -> Path {
        let mut paths: Vec<Path> = sides
            .iter()
            .map(|&side| Path { statements: vec![self.set(0)], exit: Exit::Goto(side) })
            .collect();
        let aside = if let [_] = sides {
            paths.remove(0)
        } else {
            let cases = (2..).zip(1..sides.len() as u32).collect();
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
        recovery.statements.push(self.set(1));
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

    /// By block: whether it is in the outermost unsettled loop that `block` is in, if there is one.
    fn cycles_through(&self, block: usize) -> Option<Vec<bool>> {
        let before = self.reach(block, &self.predecessors, |_| true);
        before[block].then(|| self.reach(block, &self.successors, |next| before[next]))
    }

    fn entries(&self, inside: &[bool]) -> Vec<usize> {
        let is_entered = |member: usize| self.predecessors[member].iter().any(|&from| !inside[from]);
        (0..inside.len()).filter(|&member| inside[member] && is_entered(member)).collect()
    }

    /// Makes `header` the only entry of a loop.
    fn settle(&mut self, header: usize, mut entries: Vec<usize>, inside: &[bool]) {
        self.is_settled[header] = true;
        entries.retain(|&entry| entry != header);
        if !entries.is_empty() {
            self.tops.push((header, entries.len()));
            self.add_top(header, &entries, inside);
        }
    }

    /// Puts a block before `header`, through which jumps from outside reach `sides`.
    fn add_top(&mut self, header: usize, sides: &[usize], inside: &[bool]) {
        let top = self.graph.blocks.len();
        let settings: Vec<Statement> = (1..=sides.len()).map(|entry| self.set(entry)).collect();
        let mut added = vec![self.dispatch(sides, header)];
        // By side: where jumps from inside go.
        let mut inner_targets = sides.to_vec();
        for (target, setting) in inner_targets.iter_mut().zip(&settings) {
            self.detours[*target] += 1;
            if self.detours[*target] > MOST_DETOURS {
                *target = top + added.len();
                added.push(Path { statements: vec![setting.clone()], exit: Exit::Goto(top) });
            }
        }
        let is_setting = |statement: &mut Statement| match statement {
            Statement::Evaluate(Expression { node: Node::Assign(assignment), .. }) => {
                matches!(assignment[0].node, Node::Local(local) if Some(local) == self.local)
            }
            _ => false,
        };
        for (block, &is_inside) in self.graph.blocks.iter_mut().zip(inside) {
            block.visit_jumps(&mut |statements, target| match sides.binary_search(target) {
                Ok(side) if is_inside => *target = inner_targets[side],
                Ok(side) => {
                    statements.pop_if(is_setting);
                    statements.push(settings[side].clone());
                    *target = top;
                }
                Err(_) if *target == header => *target = top,
                Err(_) => {}
            });
        }
        self.graph.blocks.extend(added);
        self.connect();
        self.is_settled[top] = true;
    }
}
