//! Runs register-form functions on a small memory, to see what they do.

use super::evaluate::evaluate;
use super::*;
use crate::load::{Address, Image};
use rustc_hash::FxHashSet;

/// Deeper calls than this end a run.
const DEEPEST: u32 = 4;

pub struct Sandbox<'a> {
    functions: &'a [Function],
    image: &'a Image,
    /// The variables that callers and callees share.
    registers: Variables,
    /// All that a run may write, and all that it may read but the image's constants.
    pub memory: Vec<u8>,
    pub variables: [u64; Variable::COUNT],
    /// How many more nodes may run.
    pub fuel: usize,
    /// The outcomes seen of each branch and choice, by its condition.
    outcomes: FxHashSet<(FunctionId, Value, bool)>,
}

impl<'a> Sandbox<'a> {
    /// The address of `memory`.
    pub const BASE: u32 = 0x7000_0000;

    pub fn new(functions: &'a [Function], image: &'a Image, registers: Variables) -> Self {
        Sandbox {
            functions,
            image,
            registers,
            memory: Vec::new(),
            variables: [0; Variable::COUNT],
            fuel: 0,
            outcomes: FxHashSet::default(),
        }
    }

    /// `None` if the function does anything but compute with integers and use the memory.
    pub fn call(&mut self, id: FunctionId) -> Option<()> {
        self.run(id, DEEPEST)
    }

    /// Whether the runs so far have gone both ways at every decision of a function. Excused are a loop
    /// that never repeated, and a test against a number up to `small`, which the caller has passed.
    pub fn has_covered(&self, id: FunctionId, small: u64) -> bool {
        let function = &self.functions[id.0 as usize];
        let choices = function
            .placed_nodes()
            .filter(|&node| function.op(node) == Op::Select)
            .map(|node| function.arguments(node)[0]);
        let branches = function.blocks.keys().filter_map(|block| {
            let data = &function.blocks[block];
            data.operand
                .filter(|_| matches!(data.exit, Exit::Branch) && data.successors().all(|next| next != block))
        });
        let is_small_test = |condition: Value| {
            let test = function
                .arguments(condition)
                .first()
                .copied()
                .filter(|&test| function.op(test) == Op::Compare(Comparison::BELOW));
            test.and_then(|test| function.constant(function.arguments(test)[1]))
                .is_some_and(|limit| (2..=small).contains(&limit))
        };
        let went_both_ways =
            |condition| [false, true].iter().all(|&way| self.outcomes.contains(&(id, condition, way)));
        choices.chain(branches).all(|condition| went_both_ways(condition) || is_small_test(condition))
    }

    fn run(&mut self, id: FunctionId, depth: u32) -> Option<()> {
        let function = &self.functions[id.0 as usize];
        let mut values = Table::filled(function.nodes.len(), 0_u64);
        let mut block = &function.blocks[Block::ENTRY];
        loop {
            self.fuel = self.fuel.checked_sub(block.nodes.len() + 1)?;
            for &node in &block.nodes {
                let (arguments, mut bits) = (function.arguments(node), [0; 3]);
                bits.iter_mut().zip(arguments).for_each(|(bits, &argument)| *bits = values[argument]);
                values[node] = self.node(id, node, bits.get(..arguments.len())?, depth)?;
            }
            let edge = match (&block.exit, block.operand.map(|operand| (operand, values[operand]))) {
                (Exit::Return, _) => return Some(()),
                (Exit::Jump, _) => 0,
                (Exit::Branch, Some((condition, bits))) => usize::from(!self.decide(id, condition, bits)),
                (Exit::Switch(cases), Some((_, key))) => {
                    cases.iter().find(|case| case.0 == key as i32)?.1 as usize
                }
                _ => return None,
            };
            block = &function.blocks[block.edges[edge].target];
        }
    }

    fn decide(&mut self, id: FunctionId, condition: Value, bits: u64) -> bool {
        self.outcomes.insert((id, condition, bits != 0));
        bits != 0
    }

    fn node(&mut self, id: FunctionId, node: Value, arguments: &[u64], depth: u32) -> Option<u64> {
        let function = &self.functions[id.0 as usize];
        let address = |offset| Address(arguments[0] as u32).offset(offset);
        let index = |offset| address(offset).0.wrapping_sub(Self::BASE) as usize;
        match function.op(node) {
            Op::Constant(..) => return function.constant(node),
            Op::Get(variable) => return Some(self.variables[variable.index()]),
            Op::Unlikely => return Some(arguments[0]),
            Op::Set(variable) => self.variables[variable.index()] = arguments[0],
            Op::Select => {
                return Some(
                    arguments[2 - usize::from(self.decide(id, function.arguments(node)[0], arguments[0]))],
                );
            }
            Op::Load(access, offset, _) => {
                let bytes = self
                    .memory
                    .get(index(offset)..)
                    .or_else(|| self.image.constant_bytes(address(offset)))?;
                return access.read(bytes, self.image.big_endian);
            }
            Op::Store(access, offset) => {
                let bytes = self.memory.get_mut(index(offset)..)?.get_mut(..access.bytes() as usize)?;
                bytes.copy_from_slice(&arguments[1].to_le_bytes()[..bytes.len()]);
                if self.image.big_endian {
                    bytes.reverse();
                }
            }
            Op::Call(callee) => {
                let (before, changed) =
                    (self.variables, self.registers - self.functions[callee.0 as usize].preserves);
                self.run(callee, depth.checked_sub(1)?)?;
                (Variables::ALL - changed)
                    .iter()
                    .for_each(|kept| self.variables[kept.index()] = before[kept.index()]);
            }
            Op::TrapIf(_) if arguments[0] == 0 => {}
            Op::Poll | Op::Forget(_) | Op::Runtime(Routine::CheckStack) => {}
            op => {
                return evaluate(
                    op,
                    function.ty(node),
                    function.ty(*function.arguments(node).first()?),
                    arguments,
                );
            }
        }
        Some(0)
    }
}
