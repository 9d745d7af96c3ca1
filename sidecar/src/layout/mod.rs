//! Arranges an SSA function for the JVM: expression trees, methods that HotSpot will compile, and
//! variables. Every emitter starts from here.

mod frequency;
pub mod inlining;
mod live;
pub mod once;
mod pieces;
mod size;
mod split;
mod storage;
mod trees;
mod variables;

pub use pieces::{Piece, Pieces};
pub use storage::Storage;
pub use trees::{Trees, may_branch};
pub use variables::{Slot, Variables};

use crate::ir::{Block, Flow, Function, FunctionId, Loops, Table};
use smallvec::SmallVec;

/// HotSpot never compiles a method of more bytes than this.
pub const LARGEST_METHOD: usize = 8000;

/// A function that seems larger than this has its cold parts split off, even if it would fit.
const LARGEST_WHOLE: usize = 5000;
/// The range of estimated sizes that pieces are tried at.
const LARGEST_PIECE: usize = 7000;
const SMALLEST_PIECE: usize = 1000;

pub struct Layout {
    pub function: Function,
    pub flow: Flow,
    pub loops: Loops,
    /// An estimate of how often each block runs in one call.
    pub frequency: Table<Block, f32>,
    edge_frequency: Table<Block, SmallVec<[f32; 2]>>,
    pub trees: Trees,
    pub pieces: Pieces,
    pub variables: Variables,
}

/// What the rest of the program means for one function.
#[derive(Clone, Copy)]
pub struct Setting<'a> {
    pub inlined_costs: &'a Table<FunctionId, inlining::Cost>,
    pub runs_once: bool,
}

impl Layout {
    /// Calls `emit` with smaller and smaller pieces, until it finds that all fit and returns `Some`.
    pub fn fit<T>(
        function: &Function,
        setting: Setting,
        mut emit: impl FnMut(&Layout) -> Option<T>,
    ) -> Option<T> {
        let budgets = std::iter::successors(Some(LARGEST_PIECE), |budget| {
            Some(budget * 3 / 4).filter(|&budget| budget > SMALLEST_PIECE)
        });
        let whole = (size::of_function(function) < LARGEST_WHOLE).then_some(None);
        whole
            .into_iter()
            .chain(budgets.map(Some))
            .find_map(|budget| emit(&Layout::new(function.clone(), setting, budget)?))
    }

    /// Without a budget it makes one method, or `None` if several would run faster.
    fn new(mut function: Function, setting: Setting, budget: Option<usize>) -> Option<Layout> {
        if budget.is_some() {
            split::prepare(&mut function);
        }
        let flow = Flow::new(&function);
        let loops = Loops::new(&flow);
        let estimate = frequency::Estimate::new(&function, &flow, &loops);
        let shares = inlining::shares(&function, &loops, &estimate.blocks, setting.inlined_costs);
        let nests = once::nests(&function, setting.runs_once, &flow, &loops);
        if budget.is_none() && (shares.iter().sum::<f32>() > 1.0 || nests.iter().any(Option::is_some)) {
            return None;
        }
        let trees = Trees::new(&function, &flow);
        let owners = budget
            .map(|budget| split::partition(&function, &flow, &trees, &estimate, &shares, &nests, budget));
        let mut pieces = Pieces::new(&function, &flow, &estimate, owners);
        for piece in &mut pieces.all {
            piece.size = piece.blocks.iter().map(|&block| size::of_block(&function, &trees, block)).sum();
        }
        let variables = Variables::new(&function, &flow, &trees, &pieces);
        Some(Layout {
            function,
            flow,
            loops,
            frequency: estimate.blocks,
            edge_frequency: estimate.edges,
            trees,
            pieces,
            variables,
        })
    }
}
