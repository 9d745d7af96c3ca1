//! The classes of a split function: its frame, which also routes labels to pieces, and the pieces.

use super::names::{CPU, cpu, java_type};
use super::{Context, Sink, method};
use crate::classfile::{LimitError, access};
use crate::ir::{self, FunctionId};
use crate::java::{Body, Class, Exit, Expression, Graph, Method, Node, Operator, Path, Type};
use crate::layout::{Layout, Slot};
use std::rc::Rc;

/// Neighbouring pieces share a class, up to this estimated size. They cannot fill its constant pool.
const BYTES_PER_CLASS: usize = 32_000;
/// As a power of two. A router for this many labels, each in another piece, still fits in a method.
const LABELS_PER_ROUTER: u32 = 9;

#[derive(Clone)]
pub struct FrameClass {
    pub ty: Type,
    function: String,
    /// By piece: the number of its class. Class zero is the frame's own.
    classes: Rc<[usize]>,
}

impl FrameClass {
    pub const ROUTER: &str = "$route";

    /// `None` if the function is not split.
    pub fn new(context: &Context, id: FunctionId, layout: &Layout) -> Option<FrameClass> {
        let class = || FrameClass {
            ty: Type::class(&format!("{}_F{}", context.options.class, id.0)),
            function: context.names.methods[id].name.clone(),
            classes: layout
                .pieces
                .all
                .iter()
                .scan(0, |bytes, piece| {
                    let before = *bytes;
                    *bytes += piece.size;
                    Some(before / BYTES_PER_CLASS)
                })
                .collect(),
        };
        layout.pieces.is_split().then(class)
    }

    /// A piece or a router: it takes the label at which to start, and returns that at which to go on.
    pub fn method(&self, name: &str, body: Graph) -> Method {
        let parameters = [("cpu", CPU), ("frame", self.ty.clone()), ("label", Type::INT)];
        let parameters = parameters.map(|(name, ty)| (name.to_owned(), ty)).into();
        Method::new(access::STATIC, name, parameters, Type::INT, Body::Graph(body.into()))
    }

    /// The class and name of a piece's method.
    pub fn piece(&self, index: usize) -> (Type, String) {
        let class = match self.classes[index] {
            0 => self.ty.clone(),
            number => Type::class(&format!("{}_{number}", self.ty.name())),
        };
        (class, format!("{}${index}", self.function))
    }

    /// The field for a slot, or for the function's result.
    pub fn field(layout: &Layout, slot: Option<Slot>) -> (String, Type) {
        match slot {
            Some(slot) => (slot.to_string(), java_type(layout.variables.kinds[slot.0].0)),
            None => ("result".into(), java_type(layout.function.result)),
        }
    }

    fn class(&self, layout: &Layout) -> Class {
        let kinds = layout.variables.kinds.iter().enumerate();
        let crossing = kinds.filter(|(_, kind)| kind.1).map(|(slot, _)| Some(Slot(slot)));
        let slots = crossing.chain((layout.function.result != ir::Type::Void).then_some(None));
        let start = Body::Sequence(vec![Type::object().delegate([])]);
        Class {
            fields: slots.map(|slot| Self::field(layout, slot)).collect(),
            methods: vec![Method::new(0, "<init>", Vec::new(), Type::VOID, start)],
            ..Class::new(access::FINAL, self.ty.name(), String::new())
        }
    }

    /// Passes its arguments on to the method of the case that `key` selects.
    fn router(
        &self,
        name: &str,
        key: Expression,
        cases: impl Iterator<Item = (i32, (Type, String))>,
    ) -> Method {
        let (mut targets, mut keys) = (Vec::new(), Vec::new());
        for (key, method) in cases {
            if targets.last() != Some(&method) {
                targets.push(method);
            }
            keys.push((key, targets.len() as u32 - 1));
        }
        let call = |(class, name): (Type, String)| {
            let arguments = [cpu(), Node::Parameter(1).typed(self.ty.clone()), label()];
            Path::from(Exit::Return(Some(class.call(&name, arguments, Type::INT))))
        };
        self.method(name, Exit::Switch(key, keys, targets.into_iter().map(call).collect()).into())
    }

    fn routers(&self, layout: &Layout) -> Vec<Method> {
        let pieces = layout.pieces.all.iter().enumerate().skip(1);
        let labels: Vec<(i32, usize)> =
            pieces.flat_map(|(index, piece)| piece.labels.clone().map(move |label| (label, index))).collect();
        let ranges: Vec<_> =
            labels.chunk_by(|a, b| a.0 >> LABELS_PER_ROUTER == b.0 >> LABELS_PER_ROUTER).collect();
        let name = |range: &[(i32, usize)]| {
            if ranges.len() == 1 { Self::ROUTER.into() } else { format!("{}{}", Self::ROUTER, range[0].0) }
        };
        let mut routers = Vec::new();
        for range in &ranges {
            let cases = range.iter().map(|&(label, piece)| (label, self.piece(piece)));
            routers.push(self.router(&name(range), label(), cases));
        }
        if ranges.len() > 1 {
            let cases =
                ranges.iter().map(|range| (range[0].0 >> LABELS_PER_ROUTER, (self.ty.clone(), name(range))));
            let key = label().binary(Operator::ShiftRight, Expression::int(LABELS_PER_ROUTER));
            routers.push(self.router(Self::ROUTER, key, cases));
        }
        routers
    }
}

fn label() -> Expression {
    Node::Parameter(2).typed(Type::INT)
}

/// Everything but the first piece.
pub fn classes(
    context: &Context,
    id: FunctionId,
    layout: &Layout,
    sink: &mut Sink,
) -> Result<(), LimitError> {
    let Some(frame) = FrameClass::new(context, id, layout) else { return Ok(()) };
    let mut write = |class: Class, methods: &mut dyn Iterator<Item = Method>| {
        let mut writer = context.writer(&class)?;
        for method in methods {
            sink.draft(&mut *writer, &Type::class(&class.name), &method)?;
            writer.keep();
        }
        sink.output.classes.push(writer.finish()?);
        Ok(())
    };
    let indices: Vec<usize> = (1..layout.pieces.all.len()).collect();
    let (own, rest) = indices.split_at(indices.partition_point(|&index| frame.classes[index] == 0));
    let piece = |&index: &usize| method::piece(context, id, layout, index);
    write(frame.class(layout), &mut own.iter().map(piece).chain(frame.routers(layout)))?;
    for group in rest.chunk_by(|&a, &b| frame.classes[a] == frame.classes[b]) {
        write(context.empty_class(&frame.piece(group[0]).0), &mut group.iter().map(piece))?;
    }
    Ok(())
}
