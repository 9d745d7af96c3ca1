//! Draws random assembly from `grammar.txt`, whose opening comment describes the notation.

use std::collections::HashMap;

pub struct Generator {
    /// Each rule's lines, and each line's alternatives.
    rules: HashMap<&'static str, Vec<Vec<&'static str>>>,
    state: u64,
    labels: usize,
}

/// Starts every label, so that a sequence can be copied with labels of its own.
pub const LABEL_PREFIX: &str = ".L";

impl Generator {
    pub fn new(seed: u64) -> Self {
        let mut rules: HashMap<_, Vec<_>> = HashMap::new();
        let mut rule = "";
        for line in include_str!("grammar.txt").lines() {
            if let Some(name) = line.strip_prefix('[') {
                rule = name.trim_end_matches(']');
                rules.insert(rule, Vec::new());
            } else if !line.is_empty() && !line.starts_with('#') {
                rules.entry(rule).or_default().push(line.split(" | ").collect());
            }
        }
        Self { rules, state: seed, labels: 0 }
    }

    /// SplitMix64, reduced.
    pub fn below(&mut self, bound: usize) -> usize {
        self.state = self.state.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mut mixed = self.state;
        mixed = (mixed ^ (mixed >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        ((mixed ^ (mixed >> 31)) % bound as u64) as usize
    }

    pub fn expand(&mut self, name: &str) -> String {
        if name == "label" {
            self.labels += 1;
            return format!("{LABEL_PREFIX}{}", self.labels);
        }
        if let Some((low, rest)) = name.split_once("..") {
            let (high, step) = rest.split_once('*').unwrap_or((rest, "1"));
            let [low, high, step] = [low, high, step].map(|text| text.parse::<i64>().expect("a number"));
            return (low + step * self.below(((high - low) / step + 1) as usize) as i64).to_string();
        }
        let lines = self.rules.get(name).unwrap_or_else(|| panic!("no rule [{name}]")).len();
        if lines == 0 {
            return String::new();
        }
        let line = self.below(lines);
        let alternative = self.below(self.rules[name][line].len());
        self.fill(self.rules[name][line][alternative])
    }

    fn fill(&mut self, template: &str) -> String {
        let mut bound = HashMap::new();
        let mut text = String::new();
        let mut rest = template;
        while let Some((before, after)) = rest.split_once('{') {
            let (hole, after) = after.split_once('}').expect("a closing brace");
            text += before;
            match hole.split_once(':') {
                Some((name, _)) => text.push_str(bound.entry(hole).or_insert_with(|| self.expand(name))),
                None => text.push_str(&self.expand(hole)),
            }
            rest = after;
        }
        text + rest
    }
}
