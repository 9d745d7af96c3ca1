//! A `Code` class without compiled functions, under which the runtime interprets the whole program.

use crate::classfile::{ClassBuilder, LimitError, access};
use crate::load::Image;
use crate::translate::{Class, Error, Options, Progress, Translation};

pub const ABI: u32 = 1;

pub fn translate(image: &Image, options: &Options, _: Progress) -> Result<Translation, Error> {
    let failed =
        |error: LimitError| Error { function: String::new(), address: image.entry, cause: error.to_string() };
    let (name, parent) = (format!("{}_Code", options.class), "dev/nestedvm/machine/Code");
    let mut class = ClassBuilder::new(access::PUBLIC | access::FINAL, &name, parent);
    class
        .method(access::PUBLIC, "<init>", "()V", |code| {
            let this = code.parameter(0);
            code.load(this).int(ABI as i32).int(image.base.0 as i32).int(image.load_bias as i32).int(1);
            code.invoke_special(parent, "<init>", "(IIII)V").return_void();
        })
        .map_err(failed)?;
    class
        .method(access::PUBLIC, "enter", "(Ldev/nestedvm/machine/Cpu;I)Z", |code| {
            code.int(0).return_value();
        })
        .map_err(failed)?;
    let classes = vec![Class { name, bytes: class.finish().map_err(failed)?, positions: Vec::new() }];
    Ok(Translation { classes, ..Translation::default() })
}
