//! The classes that users call.

use crate::classfile::{ClassBuilder, LimitError, access};
use crate::translate::{Class, Options};

/// The class whose `main` runs the program.
pub fn entry_class(options: &Options) -> Result<Class, LimitError> {
    let mut class = ClassBuilder::new(access::PUBLIC | access::FINAL, &options.class, "java/lang/Object");
    let compiled = format!("{}_Code", options.class);
    class.method(access::PUBLIC | access::STATIC, "main", "([Ljava/lang/String;)V", |code| {
        let arguments = code.parameter(0);
        code.new_object(&compiled).dup().invoke_special(&compiled, "<init>", "()V").load(arguments);
        code.invoke_static(
            "dev/nestedvm/Launcher",
            "main",
            "(Ldev/nestedvm/machine/Code;[Ljava/lang/String;)V",
        );
        code.return_void();
    })?;
    Ok(Class { name: options.class.clone(), bytes: class.finish()?, positions: Vec::new() })
}
