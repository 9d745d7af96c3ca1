//! Removes block parameters.

use crate::ir::{Block, Flow, Function, Op, Table, Value};

/// Replaces each parameter that only ever receives one value by that value. It supposes that all do,
/// until they are seen not to, so parameters that pass a value round in circles go too.
pub fn remove_trivial(function: &mut Function) {
    let flow = Flow::new(function);
    let mut replacement: Table<Value, Value> = function.nodes.keys().collect();
    let mut suspects: Vec<(Block, usize, Value)> = Vec::new();
    for &block in &flow.order[1..] {
        let parameters = function.blocks[block].parameters.iter().enumerate();
        suspects.extend(parameters.map(|(place, &parameter)| (block, place, parameter)));
    }
    let is_undefined = |value: Value| function.op(value) == Op::Undefined;
    let argument =
        |&(from, index): &(Block, usize), place: usize| function.blocks[from].edges[index].arguments[place];
    // Whether the arguments along these edges agree, and on what. Only a literal is there on every path.
    let agreed = |replacement: &Table<Value, Value>, arrivals: &[(Block, usize)], place: usize| {
        let mut values = arrivals.iter().map(|arrival| replacement[argument(arrival, place)]);
        values.next().and_then(|first| {
            values.try_fold(first, |so_far, value| match (so_far, value) {
                _ if so_far == value || is_undefined(value) && function.is_literal(so_far) => Some(so_far),
                _ => (is_undefined(so_far) && function.is_literal(value)).then_some(value),
            })
        })
    };
    loop {
        suspects.retain(|&(block, place, parameter)| {
            let arrivals = &flow.arrivals[block];
            let forward = arrivals.partition_point(|arrival| !flow.is_back_edge(arrival.0, block));
            replacement[parameter] = agreed(&replacement, &arrivals[..forward], place).unwrap_or(parameter);
            replacement[parameter] != parameter
        });
        let differs = |&(block, place, parameter): &(Block, usize, Value)| {
            flow.is_header(block)
                && agreed(&replacement, &flow.arrivals[block], place) != Some(replacement[parameter])
        };
        let cleared: Vec<Value> =
            suspects.iter().filter(|suspect| differs(suspect)).map(|suspect| suspect.2).collect();
        if cleared.is_empty() {
            break;
        }
        cleared.into_iter().for_each(|parameter| replacement[parameter] = parameter);
        suspects.retain(|suspect| replacement[suspect.2] != suspect.2);
    }
    if !suspects.is_empty() {
        retain(function, &flow, |parameter| replacement[parameter] == parameter);
        function.replace_uses(|value| replacement[value]);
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
