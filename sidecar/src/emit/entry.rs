//! The subclass of the runtime's `Code`, through which the runtime reaches the program.

use super::Context;
use super::names::{CPU_TYPE, RUNTIME};
use crate::classfile::{ClassBuilder, Constant, LimitError, access};
use crate::ir::Entry;
use crate::translate::{ABI, Class};

/// Eight digits each, in a string constant that stays under its limit.
const ADDRESSES_PER_STRING: usize = 8000;

pub fn code_class(context: &Context, entry: &Entry) -> Result<Class, LimitError> {
    let (name, parent) = (format!("{}_Code", context.options.class), format!("{RUNTIME}Code"));
    let mut class = ClassBuilder::new(access::PUBLIC | access::FINAL, &name, &parent);
    class.method(access::PUBLIC, "<init>", "()V", |code| {
        code.load_parameter(0);
        for argument in [ABI, context.image.base.0, context.image.load_bias, entry.faithful.into()] {
            code.int(argument as i32);
        }
        code.invoke_special(&parent, "<init>", "(IIII)V").return_void();
    })?;
    let enter = &context.names.methods[entry.enter];
    class.method(access::PUBLIC, "enter", &format!("({CPU_TYPE}I)Z"), |code| {
        code.load_parameter(1).load_parameter(2);
        code.invoke_static(&enter.class, &enter.name, &enter.descriptor).return_value();
    })?;
    for (method, addresses) in
        [("landingSites", &entry.landing_sites), ("resumeThrough", &entry.resume_through)]
    {
        class.method(access::PROTECTED, method, "()[I", |code| {
            code.constant(Constant::String(""));
            for chunk in addresses.chunks(ADDRESSES_PER_STRING) {
                let text: String = chunk.iter().map(|address| format!("{:08x}", address.0)).collect();
                code.constant(Constant::String(&text));
                code.invoke_virtual("java/lang/String", "concat", "(Ljava/lang/String;)Ljava/lang/String;");
            }
            code.invoke_static(&format!("{RUNTIME}Intrinsics"), "addresses", "(Ljava/lang/String;)[I")
                .return_value();
        })?;
    }
    Ok(Class { name, bytes: class.finish()?, positions: Vec::new() })
}
