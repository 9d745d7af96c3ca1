//! Turns a graph into nested statements.
//!
//! A block that one jump leads to stands in that jump's place. Any other follows the code of its immediate
//! dominator, and is reached by running off the end of that code or by breaking out of it.

use super::reduce::{reduce, successors};
use super::tree::{Tree, completes, height};
use crate::classfile::LimitError;
use crate::ir::{Block, Flow, Loops, Table};
use crate::java::{Exit, Expression, Graph, Path, Statement, Type};

/// javac recurses on nested statements, and manages this many on half of its usual stack.
const DEEPEST: usize = 150;
/// Bounds our own recursion, in blocks that stand within one another.
const LONGEST_CHAIN: usize = 400;
/// An arm that nests deeper than this is moved out of its `if`.
const DEEPEST_ARM: usize = 3;

pub struct Structure {
    pub locals: Vec<(String, Type)>,
    pub trees: Vec<Tree>,
}

/// Where control goes from a place in the code.
#[derive(Clone, Copy, Default)]
struct Context {
    /// By running off the end.
    follows: Option<Block>,
    /// By `break` and `continue` without labels.
    breaks_to: Option<Block>,
    continues: Option<Block>,
    depth: usize,
}

#[derive(Clone, Default)]
struct Placement {
    is_inline: bool,
    /// The blocks that come after this one's code, in order.
    followers: Vec<Block>,
    /// For a header, those that come after its loop.
    after_loop: Vec<Block>,
    /// Whether its labels are used.
    is_broken_to: bool,
    is_continued: bool,
    is_started: bool,
}

struct Builder {
    paths: Table<Block, Option<Path>>,
    flow: Flow,
    blocks: Table<Block, Placement>,
}

type Result<T> = std::result::Result<T, LimitError>;

pub fn structure(mut graph: Graph) -> Result<Structure> {
    let prologue = reduce(&mut graph);
    let targets = successors(&mut graph.blocks);
    let flow = Flow::of(targets.len(), |block| &targets[block.0 as usize], |&target| Block(target as u32));
    let (paths, blocks) = (graph.blocks.into_iter().map(Some).collect(), place(&flow));
    let mut builder = Builder { paths, flow, blocks };
    let mut trees = Vec::new();
    builder.block(Block::ENTRY, Context::default(), &mut trees)?;
    if let Some(recovery) = graph.recovery {
        let attempt = Tree::Try([trees, builder.arm(recovery, Context::default())?]);
        trees = builder.arm(Path { statements: prologue, exit: Exit::Resume }, Context::default())?;
        trees.push(Tree::Loop(None, vec![attempt]));
    }
    if height(&trees) > DEEPEST {
        return Err(LimitError::NestedTooDeeply);
    }
    Ok(Structure { locals: graph.locals, trees })
}

fn place(flow: &Flow) -> Table<Block, Placement> {
    let (loops, dominators) = (Loops::new(flow), flow.dominators());
    let mut blocks = Table::filled(flow.rank.len(), Placement::default());
    let mut dominates = Table::filled(flow.rank.len(), false);
    flow.order.iter().for_each(|&block| dominates[dominators[block]] = true);
    for &block in &flow.order[1..] {
        let dominator = dominators[block];
        let jumps =
            flow.arrivals[block].iter().filter(|arrival| !flow.is_back_edge(arrival.0, block)).count();
        let around = std::iter::successors(loops.innermost[dominator], |&header| loops.parent[header]);
        match around.take_while(|&header| !loops.contains(header, block)).last() {
            // A short way out of a loop reads best inside it.
            Some(left) if jumps > 1 || dominates[block] => blocks[left].after_loop.push(block),
            _ if jumps > 1 => blocks[dominator].followers.push(block),
            _ => blocks[block].is_inline = true,
        }
    }
    blocks
}

impl Context {
    fn before(self, next: Option<&Block>) -> Context {
        Context { follows: next.copied().or(self.follows), ..self }
    }
}

impl Builder {
    /// A block, and all that it dominates. A row of blocks costs no recursion.
    fn block(&mut self, block: Block, context: Context, out: &mut Vec<Tree>) -> Result<()> {
        let context = Context { depth: context.depth + 1, ..context };
        if context.depth > LONGEST_CHAIN {
            return Err(LimitError::NestedTooDeeply);
        }
        let mut next = Some(block);
        while let Some(block) = next {
            self.blocks[block].is_started = true;
            next = if self.flow.is_header(block) {
                self.repeat(block, context, out)?
            } else {
                self.contents(block, context, out)?
            };
        }
        Ok(())
    }

    /// A loop and what follows it, less the last block, which is returned.
    fn repeat(&mut self, header: Block, context: Context, out: &mut Vec<Tree>) -> Result<Option<Block>> {
        let followers = std::mem::take(&mut self.blocks[header].after_loop);
        let breaks_to = context.before(followers.first()).follows;
        let inside = Context { follows: Some(header), breaks_to, continues: Some(header), ..context };
        let mut body = Vec::new();
        if let Some(last) = self.contents(header, inside, &mut body)? {
            self.block(last, inside, &mut body)?;
        }
        out.push(Tree::Loop(self.blocks[header].is_continued.then_some(header), body));
        self.follow(out.len() - 1, &followers, context, out)
    }

    /// The same, for a block's own code.
    fn contents(&mut self, block: Block, context: Context, out: &mut Vec<Tree>) -> Result<Option<Block>> {
        let (start, followers) = (out.len(), std::mem::take(&mut self.blocks[block].followers));
        let path = self.paths[block].take().expect("a block is written once");
        self.path(path, context.before(followers.first()), out)?;
        self.follow(start, &followers, context, out)
    }

    /// Adds all but the last of the blocks that the code from `start` on may break to.
    fn follow(
        &mut self,
        start: usize,
        followers: &[Block],
        context: Context,
        out: &mut Vec<Tree>,
    ) -> Result<Option<Block>> {
        for (index, &block) in followers.iter().enumerate() {
            if self.blocks[block].is_broken_to {
                let unlabelled = out[start..].iter().take_while(|tree| !tree.breaks(Some(block))).count();
                let body = out.split_off(start + unlabelled);
                out.push(Tree::Labelled(block, body));
            }
            if let Some(next) = followers.get(index + 1) {
                self.block(block, context.before(Some(next)), out)?;
            }
        }
        Ok(followers.last().copied())
    }

    fn arm(&mut self, path: Path, context: Context) -> Result<Vec<Tree>> {
        let mut arm = Vec::new();
        self.path(path, context, &mut arm)?;
        Ok(arm)
    }

    fn path(&mut self, path: Path, context: Context, out: &mut Vec<Tree>) -> Result<()> {
        let midway = Context { follows: None, ..context };
        for statement in path.statements {
            out.push(match statement {
                Statement::Evaluate(expression) => Tree::Evaluate(expression),
                Statement::Rarely(condition, path) => only_if(condition, self.arm(path, midway)?),
                Statement::Try(steps, handler) => {
                    Tree::Try([steps.into_iter().map(Tree::Evaluate).collect(), self.arm(handler, midway)?])
                }
            });
        }
        match path.exit {
            Exit::Goto(target) => match Block(target as u32) {
                target if self.blocks[target].is_inline && !self.blocks[target].is_started => {
                    self.block(target, context, out)?
                }
                target => out.extend((context.follows != Some(target)).then(|| self.jump(target, context))),
            },
            Exit::Resume => {}
            Exit::Branch(condition, paths) => {
                let [yes, no] = *paths;
                let arms = [self.arm(yes, context)?, self.arm(no, context)?];
                self.branch(condition, arms, context, out);
            }
            Exit::Switch(key, cases, paths) => {
                let mut keys = vec![Vec::new(); paths.len()];
                cases.iter().filter(|case| case.1 != 0).for_each(|case| keys[case.1 as usize].push(case.0));
                let inside = Context { breaks_to: context.follows, ..context };
                let mut arms =
                    paths.into_iter().map(|path| self.arm(path, inside)).collect::<Result<Vec<_>>>()?;
                keys.rotate_left(1);
                arms.rotate_left(1);
                out.push(Tree::Switch(key, keys, arms));
            }
            Exit::Return(result) => out.push(Tree::Return(result)),
            Exit::Throw(exception) => out.push(Tree::Throw(exception)),
        }
        Ok(())
    }

    fn jump(&mut self, target: Block, context: Context) -> Tree {
        let placement = &mut self.blocks[target];
        if context.continues == Some(target) {
            Tree::Continue(None)
        } else if context.breaks_to == Some(target) {
            Tree::Break(None)
        } else if placement.is_started {
            placement.is_continued = true;
            Tree::Continue(Some(target))
        } else {
            placement.is_broken_to = true;
            Tree::Break(Some(target))
        }
    }

    /// Nests as little as it can.
    fn branch(
        &mut self,
        condition: Expression,
        [yes, no]: [Vec<Tree>; 2],
        context: Context,
        out: &mut Vec<Tree>,
    ) {
        let (yes_size, no_size) = ((height(&yes), yes.len()), (height(&no), no.len()));
        let (condition, mut small, large) =
            if yes_size <= no_size { (condition, yes, no) } else { (condition.inverted(), no, yes) };
        if let Some(next) =
            context.follows.filter(|_| yes_size.max(no_size).0 > DEEPEST_ARM && completes(&small))
        {
            small.push(self.jump(next, context));
        }
        if !completes(&small) {
            out.push(only_if(condition, small));
            out.extend(large);
        } else if small.is_empty() || !completes(&large) {
            out.push(only_if(condition.inverted(), large));
            out.extend(small);
        } else {
            out.push(Tree::If(vec![condition], [small, large]));
        }
    }
}

fn only_if(condition: Expression, mut arm: Vec<Tree>) -> Tree {
    if let [Tree::If(conditions, [_, otherwise])] = &mut arm[..]
        && otherwise.is_empty()
    {
        conditions.insert(0, condition);
        return arm.remove(0);
    }
    Tree::If(vec![condition], [arm, Vec::new()])
}
