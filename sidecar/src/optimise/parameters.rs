//! Removes block parameters.

use crate::ir::{Block, Flow, Function, Table, Value};

/// Replaces each parameter that only ever receives one value by that value.
pub fn remove_trivial(function: &mut Function) {
    let flow = Flow::new(function);
    let mut replacement: Table<Value, Value> = function.nodes.keys().collect();
    let resolve = |replacement: &Table<Value, Value>, mut value: Value| {
        while replacement[value] != value {
            value = replacement[value];
        }
        value
    };
    let (mut changed, mut any) = (true, false);
    while std::mem::take(&mut changed) {
        for &block in &flow.order[1..] {
            for (place, &parameter) in function.blocks[block].parameters.iter().enumerate() {
                let arguments = flow.arrivals[block]
                    .iter()
                    .map(|&(from, index)| function.blocks[from].edges[index].arguments[place]);
                let mut others = arguments
                    .map(|argument| resolve(&replacement, argument))
                    .filter(|&value| value != parameter);
                if replacement[parameter] == parameter
                    && let Some(only) = others.next().filter(|&first| others.all(|value| value == first))
                {
                    replacement[parameter] = only;
                    (changed, any) = (true, true);
                }
            }
        }
    }
    if any {
        retain(function, &flow, |parameter| replacement[parameter] == parameter);
        function.replace_uses(|value| resolve(&replacement, value));
    }
}

/// Keeps some parameters of each block but the entry, with their arguments.
pub fn retain(function: &mut Function, flow: &Flow, keeps: impl Fn(Value) -> bool) {
    for &block in flow.order.iter().filter(|&&block| block != Block::ENTRY) {
        if function.blocks[block].parameters.iter().all(|&parameter| keeps(parameter)) {
            continue;
        }
        let parameters = function.blocks[block].parameters.clone();
        for &(from, index) in &flow.arrivals[block] {
            let mut parameters = parameters.iter();
            function.blocks[from].edges[index]
                .arguments
                .retain(|_| parameters.next().is_some_and(|&parameter| keeps(parameter)));
        }
        function.blocks[block].parameters.retain(|parameter| keeps(*parameter));
    }
}
