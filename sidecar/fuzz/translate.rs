//! Loads, translates and packages arbitrary bytes. `README.md` says how to run it.

#![no_main]

use nestedvm::load::Inputs;
use nestedvm::package::{Analysis, ClassName, Compression, Layout, Package, Runtime, Settings};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let (settings, runtime) = (Settings::new(ClassName::for_file("fuzz")), Runtime::default());
    let Ok(inputs) = Inputs::of(bytes) else { return };
    if let Ok(analysis) = Analysis::new(&inputs, settings, &runtime, &|_, _, _| ()) {
        let layout = Layout { compression: Compression::None, ..Layout::default() };
        Package::new(analysis, &runtime, &layout).expect("whatever translates can be packaged");
    }
});
