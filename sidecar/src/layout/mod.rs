//! Arranges an SSA function for the JVM: expression trees, methods that HotSpot will compile, and
//! variables. Every emitter starts from here.

mod frequency;
mod live;
mod pieces;
mod size;
mod split;
mod trees;
mod variables;

pub use pieces::{Piece, Pieces};
pub use size::of_function as estimated_size;
pub use trees::{Trees, may_branch};
pub use variables::{Slot, Storage, Variables};

use crate::ir::{Block, Flow, Function, Loops, Table};

/// HotSpot never compiles a method of more bytes than this.
pub const LARGEST_METHOD: usize = 8000;

/// A function that seems larger than this has its cold parts split off, even if it would fit.
const LARGEST_WHOLE: usize = 5000;
/// HotSpot's compilers give up on inlining more wide accesses than this into one method.
const MOST_ACCESSES: usize = 190;
/// The range of estimated sizes that pieces are tried at.
const LARGEST_PIECE: usize = 7000;
const SMALLEST_PIECE: usize = 1000;

pub struct Layout {
    pub function: Function,
    pub flow: Flow,
    pub loops: Loops,
    /// An estimate of how often each block runs in one call.
    pub frequency: Table<Block, f32>,
    pub trees: Trees,
    pub pieces: Pieces,
    pub variables: Variables,
}

impl Layout {
    /// Calls `emit` with smaller and smaller pieces, until it finds that all fit and returns `Some`.
    pub fn fit<T>(function: &Function, mut emit: impl FnMut(&Layout) -> Option<T>) -> Option<T> {
        let budgets = std::iter::successors(Some(LARGEST_PIECE), |budget| {
            Some(budget * 3 / 4).filter(|&budget| budget > SMALLEST_PIECE)
        });
        let accesses: usize = function.blocks.iter().map(|block| size::wide_accesses(function, block)).sum();
        let whole =
            (size::of_function(function) < LARGEST_WHOLE && accesses <= MOST_ACCESSES).then_some(None);
        whole
            .into_iter()
            .chain(budgets.map(Some))
            .find_map(|budget| emit(&Layout::new(function.clone(), budget)))
    }

    fn new(mut function: Function, budget: Option<usize>) -> Layout {
        if budget.is_some() {
            split::prepare(&mut function);
        }
        let flow = Flow::new(&function);
        let loops = Loops::new(&flow);
        let estimate = frequency::Estimate::new(&function, &flow, &loops);
        let trees = Trees::new(&function, &flow);
        let owners = budget.map(|budget| split::partition(&function, &flow, &trees, &estimate, budget));
        let mut pieces = Pieces::new(&function, &flow, &estimate, owners);
        for piece in &mut pieces.all {
            piece.size = piece.blocks.iter().map(|&block| size::of_block(&function, &trees, block)).sum();
        }
        let variables = Variables::new(&function, &flow, &trees, &pieces);
        Layout { function, flow, loops, frequency: estimate.blocks, trees, pieces, variables }
    }
}
