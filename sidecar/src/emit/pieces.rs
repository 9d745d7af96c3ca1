//! The methods of a split function: its pieces, and the routers that lead from a label to a piece.

use super::frame::Frame;
use super::names::{CPU, cpu};
use super::{Context, Sink, finish, method};
use crate::classfile::{LimitError, access};
use crate::ir::FunctionId;
use crate::java::{Body, Exit, Expression, Graph, Method, Node, Operator, Path, Type, Writer};
use crate::layout::Layout;

/// Neighbouring pieces share a class, up to this estimated size. They cannot fill its constant pool.
const BYTES_PER_CLASS: usize = 32_000;
/// As a power of two. A router for this many labels, each in another piece, still fits in a method.
const LABELS_PER_ROUTER: u32 = 9;

pub struct Split<'a> {
    pub frame: Frame,
    context: &'a Context<'a>,
    id: FunctionId,
    /// By piece: the number of its class. Class zero is the function's own.
    classes: Vec<usize>,
}

impl<'a> Split<'a> {
    /// `None` if the function is not split.
    pub fn new(context: &'a Context, id: FunctionId, layout: &Layout) -> Option<Split<'a>> {
        let classes =
            layout.pieces.all.iter().scan(0, |bytes, piece| {
                Some(std::mem::replace(bytes, *bytes + piece.size) / BYTES_PER_CLASS)
            });
        let frame = layout.pieces.is_split().then(|| Frame::new(&context.options.class, layout))?;
        Some(Split { frame, context, id, classes: classes.collect() })
    }

    /// A piece or a router: it takes the label at which to start, and returns that at which to go on.
    pub fn method(&self, name: &str, body: Graph) -> Method {
        let parameters = [("cpu", CPU), ("frame", self.frame.ty.clone()), ("label", Type::INT)];
        let parameters = parameters.map(|(name, ty)| (name.to_owned(), ty)).into();
        Method::new(access::STATIC, name, parameters, Type::INT, Body::Graph(body.into()))
    }

    /// The class and name of a piece's method.
    pub fn piece(&self, index: usize) -> (Type, String) {
        let own = &self.context.names.methods[self.id];
        let class = match self.classes[index] {
            0 => own.class.clone(),
            number => Type::class(&format!("{}_F{}_{number}", self.context.options.class, self.id.0)),
        };
        (class, format!("{}${index}", own.name))
    }

    /// The class and name of the method that runs the piece of any label.
    pub fn route(&self) -> (Type, String) {
        (self.piece(0).0, format!("$route{}", self.id.0))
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
            let arguments = [cpu(), Node::Parameter(1).typed(self.frame.ty.clone()), label()];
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
        let (class, route) = self.route();
        let name = |range: &[(i32, usize)]| {
            if ranges.len() == 1 { route.clone() } else { format!("{route}_{}", range[0].0) }
        };
        let mut routers = Vec::new();
        for range in &ranges {
            let cases = range.iter().map(|&(label, piece)| (label, self.piece(piece)));
            routers.push(self.router(&name(range), label(), cases));
        }
        if ranges.len() > 1 {
            let cases =
                ranges.iter().map(|range| (range[0].0 >> LABELS_PER_ROUTER, (class.clone(), name(range))));
            let key = label().binary(Operator::ShiftRight, Expression::int(LABELS_PER_ROUTER));
            routers.push(self.router(&route, key, cases));
        }
        routers
    }

    /// Drafts everything but the first piece. What does not fit in the function's class goes to `sink`.
    pub(super) fn draft(
        &self,
        layout: &Layout,
        own: &mut dyn Writer,
        sink: &mut Sink,
    ) -> Result<(), LimitError> {
        let piece = |index: usize| method::piece(self.context, self.id, layout, Some(self), index);
        let indices: Vec<usize> = (1..layout.pieces.all.len()).collect();
        let (near, far) = indices.split_at(indices.partition_point(|&index| self.classes[index] == 0));
        for method in near.iter().copied().map(piece).chain(self.routers(layout)) {
            sink.draft(own, &self.piece(0).0, &method)?;
        }
        for group in far.chunk_by(|&a, &b| self.classes[a] == self.classes[b]) {
            let class = self.piece(group[0]).0;
            let mut writer = self.context.writer(&self.context.empty_class(&class))?;
            let earlier = sink.output.priming_calls.len();
            group.iter().try_for_each(|&index| sink.draft(&mut *writer, &class, &piece(index)))?;
            let calls = sink.output.priming_calls.split_off(earlier);
            sink.output.classes.push(finish(writer, calls)?);
        }
        sink.output.frames.insert(self.frame.shape.clone());
        Ok(())
    }
}

fn label() -> Expression {
    Node::Parameter(2).typed(Type::INT)
}
