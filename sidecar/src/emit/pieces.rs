//! The classes of a split function: its frame, which also routes labels to pieces, and the pieces.

use super::names::{CPU_TYPE, OBJECT, descriptor};
use super::{Context, Sink, Unit, method};
use crate::classfile::{Code, LimitError, Op, access};
use crate::ir::{FunctionId, Type};
use crate::layout::{Layout, Slot};

/// Neighbouring pieces share a class. Eight of the largest cannot fill its constant pool.
const PIECES_PER_CLASS: usize = 8;
/// As a power of two. A router for this many labels, each in another piece, still fits in a method.
const LABELS_PER_ROUTER: i32 = 9;

#[derive(Clone)]
pub struct FrameClass {
    pub name: String,
    function: String,
}

impl FrameClass {
    pub const ROUTER: &str = "$route";

    /// `None` if the function is not split.
    pub fn new(context: &Context, id: FunctionId, layout: &Layout) -> Option<FrameClass> {
        let class = || FrameClass {
            name: format!("{}_F{}", context.options.class, id.0),
            function: context.names.methods[id].name.clone(),
        };
        layout.pieces.is_split().then(class)
    }

    pub fn descriptor(&self) -> String {
        format!("L{};", self.name)
    }

    /// Routers have it too.
    pub fn piece_descriptor(&self) -> String {
        format!("({CPU_TYPE}L{};I)I", self.name)
    }

    /// The class and name of a piece's method.
    pub fn piece(&self, index: usize) -> (String, String) {
        (format!("{}_{}", self.name, (index - 1) / PIECES_PER_CLASS), format!("{}${index}", self.function))
    }

    /// The name and descriptor of the field for a slot, or for the function's result.
    pub fn field(layout: &Layout, slot: Option<Slot>) -> (String, &'static str) {
        match slot {
            Some(slot) => (format!("v{}", slot.0), descriptor(layout.variables.kinds[slot.0].0)),
            None => ("result".into(), descriptor(layout.function.result)),
        }
    }

    /// Passes the arguments on to the method of the case that the key on the stack selects.
    fn route(&self, code: &mut Code, cases: impl Iterator<Item = (i32, (String, String))>) {
        let (mut targets, mut labels) = (Vec::new(), Vec::new());
        for (key, method) in cases {
            if targets.last().is_none_or(|last: &(_, _)| last.1 != method) {
                targets.push((code.new_label(), method));
            }
            labels.push((key, targets[targets.len() - 1].0));
        }
        code.switch(&labels, targets[0].0);
        for (label, (class, name)) in targets {
            code.bind(label).load_parameter(0).load_parameter(1).load_parameter(2);
            code.invoke_static(&class, &name, &self.piece_descriptor()).return_value();
        }
    }

    fn add_router(
        &self,
        unit: &mut Unit,
        sink: &mut Sink,
        name: &str,
        write: impl FnOnce(&mut Code),
    ) -> Result<(), LimitError> {
        let mut code = unit.builder.code(access::STATIC, &self.piece_descriptor());
        code.load_parameter(2);
        write(&mut code);
        let body = code.finish()?;
        sink.check(unit, name, &body)?;
        unit.builder.add_method(access::STATIC, name, &self.piece_descriptor(), Some(&body));
        Ok(())
    }

    fn unit(&self, layout: &Layout, sink: &mut Sink) -> Result<Unit, LimitError> {
        let mut unit = Unit::new(self.name.clone());
        let crossing = layout
            .variables
            .kinds
            .iter()
            .enumerate()
            .filter(|(_, kind)| kind.1)
            .map(|(slot, _)| Some(Slot(slot)));
        for slot in crossing.chain((layout.function.result != Type::Void).then_some(None)) {
            let (name, descriptor) = Self::field(layout, slot);
            unit.builder.field(0, &name, descriptor, None);
        }
        unit.builder.method(0, "<init>", "()V", |code| {
            code.load_parameter(0).invoke_special(OBJECT, "<init>", "()V").return_void();
        })?;

        let pieces = layout.pieces.all.iter().enumerate().skip(1);
        let labels: Vec<(i32, usize)> =
            pieces.flat_map(|(index, piece)| piece.labels.clone().map(move |label| (label, index))).collect();
        let ranges: Vec<_> =
            labels.chunk_by(|a, b| a.0 >> LABELS_PER_ROUTER == b.0 >> LABELS_PER_ROUTER).collect();
        let name = |range: &[(i32, usize)]| {
            if ranges.len() == 1 { Self::ROUTER.into() } else { format!("{}{}", Self::ROUTER, range[0].0) }
        };
        for range in &ranges {
            let cases = range.iter().map(|&(label, piece)| (label, self.piece(piece)));
            self.add_router(&mut unit, sink, &name(range), |code| self.route(code, cases))?;
        }
        if ranges.len() > 1 {
            let cases = ranges
                .iter()
                .map(|range| (range[0].0 >> LABELS_PER_ROUTER, (self.name.clone(), name(range))));
            self.add_router(&mut unit, sink, Self::ROUTER, |code| {
                self.route(code.int(LABELS_PER_ROUTER).op(Op::Ishr), cases)
            })?;
        }
        Ok(unit)
    }
}

/// Everything but the first piece.
pub fn classes(
    context: &Context,
    id: FunctionId,
    layout: &Layout,
    sink: &mut Sink,
) -> Result<(), LimitError> {
    let Some(frame) = FrameClass::new(context, id, layout) else { return Ok(()) };
    let indices: Vec<usize> = (1..layout.pieces.all.len()).collect();
    for group in indices.chunks(PIECES_PER_CLASS) {
        let mut unit = Unit::new(frame.piece(group[0]).0);
        for &index in group {
            let (body, name) = (method::piece(context, id, layout, index, &mut unit)?, frame.piece(index).1);
            sink.check(&unit, &name, &body)?;
            unit.builder.add_method(access::STATIC, &name, &frame.piece_descriptor(), Some(&body));
        }
        sink.output.classes.push(unit.finish()?);
    }
    let class = frame.unit(layout, sink)?.finish()?;
    sink.output.classes.push(class);
    Ok(())
}
