//! Guest memory is one `byte[]`, read through `VarHandle`s.
//!
//! A `VarHandle` is as fast as a plain access once C2 has inlined it, but slow before that, and long.
//! So only code that is likely to be hot uses one directly, and the rest calls an accessor.

use super::Context;
use super::method::Method;
use super::names::{CPU, CPU_TYPE, OBJECT, descriptor, method_descriptor};
use crate::classfile::{ClassBuilder, Code, Constant, Kind, LimitError, Op, access};
use crate::ir::{self, Access, Type, Value};
use crate::layout::{Layout, Piece};
use crate::translate::Class;
use rustc_hash::FxHashSet;

const VAR_HANDLE: &str = "java/lang/invoke/VarHandle";
const VAR_HANDLE_TYPE: &str = "Ljava/lang/invoke/VarHandle;";
const ALL: [Access; 8] =
    [Access::I8, Access::U8, Access::I16, Access::U16, Access::I32, Access::I64, Access::F32, Access::F64];

/// C1 does not inline a method with this many locals, though C2 does. That spares C1 the `VarHandle`s.
const SPARE_LOCALS: usize = 12;

/// C2 stops inlining at 8,000 bytes, counting the method itself. This much leaves room for callees.
const INLINING_ROOM: usize = 6000;
/// What one inlined accessor counts toward that.
const INLINED_ACCESSOR: usize = 25;

/// C1 runs out of virtual registers on a method with many more `VarHandle`s, which then stays interpreted.
const MOST_DIRECT: usize = 110;

/// An access this many times rarer than the hottest can afford a call.
const COLD_RATIO: f32 = 1000.0;

/// The element type that stands for an access, which also names its `VarHandle`.
fn element(access: Access) -> &'static str {
    match access {
        Access::I8 | Access::U8 => "B",
        Access::I16 => "S",
        Access::U16 => "C",
        _ => descriptor(access.ty()),
    }
}

fn accessor(access: Access, stores: bool, has_offset: bool) -> (String, String) {
    let parameters =
        [Type::I32].into_iter().chain(has_offset.then_some(Type::I32)).chain(stores.then_some(access.ty()));
    let descriptor = method_descriptor(CPU_TYPE, parameters, if stores { Type::Void } else { access.ty() });
    (format!("${}{access:?}", if stores { "put" } else { "get" }), descriptor)
}

fn push_handle(code: &mut Code, accessors: &str, access: Access) {
    if access.bytes() > 1 {
        code.get_static(accessors, element(access), VAR_HANDLE_TYPE);
    }
}

/// Takes the handle, the array, an index and any value from the stack.
fn transfer(code: &mut Code, access: Access, stores: bool) {
    match (access, stores) {
        (Access::I8 | Access::U8, true) => code.op(Op::Bastore),
        (Access::I8, false) => code.op(Op::Baload),
        (Access::U8, false) => code.op(Op::Baload).int(0xff).op(Op::Iand),
        (Access::I16 | Access::U16, true) => code.op(Op::I2s).invoke_virtual(VAR_HANDLE, "set", "([BIS)V"),
        (_, true) => code.invoke_virtual(VAR_HANDLE, "set", &format!("([BI{})V", element(access))),
        (_, false) => code.invoke_virtual(VAR_HANDLE, "get", &format!("([BI){}", element(access))),
    };
}

pub fn accessor_class(context: &Context) -> Result<Class, LimitError> {
    let name = &context.names.accessors;
    let mut class = ClassBuilder::new(access::FINAL, name, OBJECT);
    let handles = ALL.into_iter().filter(|access| access.bytes() > 1).map(element);
    handles
        .clone()
        .for_each(|handle| class.field(access::STATIC | access::FINAL, handle, VAR_HANDLE_TYPE, None));
    class.method(access::STATIC, "<clinit>", "()V", |code| {
        let order = if context.image.big_endian { "BIG_ENDIAN" } else { "LITTLE_ENDIAN" };
        let view = format!("(Ljava/lang/Class;Ljava/nio/ByteOrder;){VAR_HANDLE_TYPE}");
        for handle in handles {
            code.constant(Constant::Class(&format!("[{handle}"))).get_static(
                "java/nio/ByteOrder",
                order,
                "Ljava/nio/ByteOrder;",
            );
            code.invoke_static("java/lang/invoke/MethodHandles", "byteArrayViewVarHandle", &view);
            code.put_static(name, handle, VAR_HANDLE_TYPE);
        }
        code.return_void();
    })?;
    for (access, stores) in ALL.into_iter().flat_map(|access| [(access, false), (access, true)]) {
        for has_offset in
            [false, true].into_iter().filter(|_| !(stores && matches!(access, Access::U8 | Access::U16)))
        {
            let (method, descriptor) = accessor(access, stores, has_offset);
            class.method(access::STATIC, &method, &descriptor, |code| {
                push_handle(code, name, access);
                code.load_parameter(0).get_field(CPU, "mem", "[B").load_parameter(1);
                if has_offset {
                    code.load_parameter(2).op(Op::Iadd);
                }
                code.int(context.image.base.0 as i32).op(Op::Isub);
                if stores {
                    code.load_parameter(2 + usize::from(has_offset));
                }
                transfer(code, access, stores);
                if stores {
                    code.return_void()
                } else {
                    code.return_value()
                };
                for _ in 0..if access.bytes() > 1 { SPARE_LOCALS } else { 0 } {
                    code.new_local(Kind::Int);
                }
            })?;
        }
    }
    Ok(Class { name: name.clone(), bytes: class.finish()?, positions: Vec::new() })
}

/// Which accesses of a piece go without an accessor: the hottest, until C2 has room to inline the rest.
pub fn direct_accesses(layout: &Layout, piece: &Piece) -> FxHashSet<Value> {
    let (mut direct, mut wide) = (FxHashSet::default(), Vec::new());
    let mut inlined_size = 0;
    for &block in &piece.blocks {
        inlined_size += layout.size(block);
        for &node in &layout.function.blocks[block].nodes {
            let (ir::Op::Load(access, ..) | ir::Op::Store(access, _)) = layout.function.op(node) else {
                continue;
            };
            if access.bytes() == 1 && layout.loops.depth[block] > 0 {
                direct.insert(node);
            } else {
                wide.push((layout.frequency[block], node, layout.loops.depth[block] > 0));
                inlined_size += INLINED_ACCESSOR;
            }
        }
    }
    wide.sort_by(|a, b| b.0.total_cmp(&a.0));
    let excess = inlined_size.saturating_sub(INLINING_ROOM).div_ceil(INLINED_ACCESSOR);
    let coldest = wide.first().map_or(0.0, |hottest| hottest.0 / COLD_RATIO);
    let warm = wide.iter().take(excess).take_while(|access| access.0 >= coldest).enumerate();
    direct.extend(warm.filter(|&(rank, access)| rank < MOST_DIRECT || access.2).map(|(_, access)| access.1));
    direct
}

impl Method<'_, '_> {
    /// A load, or with a value, a store.
    pub(super) fn access(
        &mut self,
        node: Value,
        access: Access,
        base: Value,
        offset: i32,
        value: Option<Value>,
    ) {
        let (accessors, stores) = (&self.context.names.accessors, value.is_some());
        let fixed = self.layout.function.constant(base).map(|base| (base as i32).wrapping_add(offset));
        let is_direct = self.direct.contains(&node);
        if is_direct {
            let bias = (self.context.image.base.0 as i32).wrapping_neg();
            let memory = self.memory();
            push_handle(self.code, accessors, access);
            self.code.load(memory);
            if let Some(address) = fixed {
                self.code.int(address.wrapping_add(bias));
            } else {
                self.push(base);
                self.code.int(offset.wrapping_add(bias)).op(Op::Iadd);
            }
        } else {
            self.code.load(self.cpu);
            match fixed {
                Some(address) => _ = self.code.int(address),
                None => self.push(base),
            }
            if fixed.is_none() && offset != 0 {
                self.code.int(offset);
            }
        }
        value.into_iter().for_each(|value| self.push(value));
        self.mark(node);
        if is_direct {
            transfer(self.code, access, stores);
        } else {
            let (name, descriptor) = accessor(access, stores, fixed.is_none() && offset != 0);
            self.code.invoke_static(accessors, &name, &descriptor);
        }
    }
}
