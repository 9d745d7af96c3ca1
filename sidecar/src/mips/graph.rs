//! Searches of call graphs, which are lists of each node's successors.

/// The nodes from which a seed can be reached, seeds included.
pub fn reaching(graph: &[Vec<usize>], is_seed: impl Fn(usize) -> bool) -> Vec<bool> {
    reachable(&reversed(graph), is_seed)
}

/// The nodes that can be reached from a seed, seeds included.
pub fn reachable(graph: &[Vec<usize>], is_seed: impl Fn(usize) -> bool) -> Vec<bool> {
    let mut found = vec![false; graph.len()];
    for seed in (0..graph.len()).filter(|&node| is_seed(node)) {
        flood(graph, seed, &mut found);
    }
    found
}

/// Marks and lists the unmarked nodes that `start` reaches.
fn flood(graph: &[Vec<usize>], start: usize, found: &mut [bool]) -> Vec<usize> {
    let (mut pending, mut reached) = (vec![start], Vec::new());
    while let Some(node) = pending.pop() {
        if !std::mem::replace(&mut found[node], true) {
            reached.push(node);
            pending.extend(&graph[node]);
        }
    }
    reached
}

fn reversed(graph: &[Vec<usize>]) -> Vec<Vec<usize>> {
    let mut predecessors = vec![Vec::new(); graph.len()];
    for (node, successors) in graph.iter().enumerate() {
        successors.iter().for_each(|&successor| predecessors[successor].push(node));
    }
    predecessors
}

fn postorder(graph: &[Vec<usize>]) -> Vec<usize> {
    let (mut seen, mut order, mut path) = (vec![false; graph.len()], Vec::new(), Vec::new());
    for root in 0..graph.len() {
        if !std::mem::replace(&mut seen[root], true) {
            path.push((root, graph[root].iter()));
        }
        while let Some((node, successors)) = path.last_mut() {
            match successors.find(|&&next| !std::mem::replace(&mut seen[next], true)) {
                Some(&next) => path.push((next, graph[next].iter())),
                None => {
                    order.push(*node);
                    path.pop();
                }
            }
        }
    }
    order
}

/// Marks nodes so that every cycle has one.
pub fn cycle_breakers(graph: &[Vec<usize>]) -> Vec<bool> {
    let (mut finished, mut breaks) = (vec![false; graph.len()], vec![false; graph.len()]);
    for node in postorder(graph) {
        graph[node].iter().for_each(|&successor| breaks[successor] |= !finished[successor]);
        finished[node] = true;
    }
    breaks
}

/// The strongly connected components of two nodes or more.
pub fn cycles(graph: &[Vec<usize>]) -> Vec<Vec<usize>> {
    let (predecessors, mut found) = (reversed(graph), vec![false; graph.len()]);
    let components = postorder(graph).into_iter().rev().map(|node| flood(&predecessors, node, &mut found));
    components.filter(|component| component.len() > 1).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_cycles_and_what_reaches_them() {
        let graph = [vec![1], vec![2], vec![1, 3], vec![3], vec![]];
        let mut cycle = cycles(&graph).concat();
        cycle.sort();
        assert_eq!(cycle, [1, 2]);
        assert_eq!(cycle_breakers(&graph), [false, true, false, true, false]);
        assert_eq!(reaching(&graph, |node| node == 2), [true, true, true, false, false]);
    }
}
