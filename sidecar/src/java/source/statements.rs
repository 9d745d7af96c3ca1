//! Prints a graph's method.

use super::assigned::need_initialisers;
use super::expression::caught;
use super::structure::structure;
use super::tree::Tree;
use super::{Printer, Scope, size, stores};
use crate::classfile::LimitError;
use crate::ir::Block;
use crate::java::{Graph, Method, Type};

/// The statement for a jump, or `None` for any other.
fn jump(tree: &Tree) -> Option<String> {
    Some(match tree {
        Tree::Break(None) => "break;".to_owned(),
        Tree::Break(Some(Block(label))) => format!("break to{label};"),
        Tree::Continue(None) => "continue;".to_owned(),
        Tree::Continue(Some(Block(label))) => format!("continue loop{label};"),
        Tree::Return(None) => "return;".to_owned(),
        _ => return None,
    })
}

impl Printer<'_> {
    /// Returns a size that the bytecode does not exceed.
    pub(super) fn graph(
        &mut self,
        head: &str,
        method: &Method,
        graph: &Graph,
        scope: Scope,
    ) -> Result<usize, LimitError> {
        let mut copy = graph.clone();
        stores::separate(&mut copy, self.lines.places);
        let mut structure = structure(copy)?;
        let initialised = need_initialisers(&structure);
        let size = size::of_method(scope.parameters, &structure, &initialised);
        structure.trees.pop_if(|last| matches!(last, Tree::Return(None)));
        self.open_method(head, method);
        let start = self.lines.len();
        self.declare(&structure.locals, &initialised);
        self.trees(&structure.trees, Scope { locals: Some(&structure.locals), ..scope });
        // The stack may overflow before the first call.
        self.lines.fill_positions(start, graph.at);
        self.lines.line("}");
        Ok(size)
    }

    fn declare(&mut self, locals: &[(String, Type)], initialised: &[bool]) {
        for (index, (name, ty)) in locals.iter().enumerate() {
            if index == 0 || locals[index - 1].1 != *ty {
                let ty = self.type_name(ty);
                self.lines.write(&(ty + " "));
            }
            self.lines.wrap_if_long();
            self.lines.write(name);
            if initialised[index] {
                self.lines.write(if matches!(ty, Type::Primitive(_)) { " = 0" } else { " = null" });
            }
            match locals.get(index + 1) {
                Some(next) if next.1 == *ty => self.lines.write(", "),
                _ => self.lines.line(";"),
            }
        }
    }

    fn trees(&mut self, trees: &[Tree], scope: Scope) {
        trees.iter().for_each(|tree| self.tree(tree, scope));
    }

    /// Ends the line that opens a block, and leaves its closing brace on the current line.
    fn braces(&mut self, opening: &str, trees: &[Tree], scope: Scope) {
        self.lines.line(opening);
        self.trees(trees, scope);
        self.lines.write("}");
    }

    /// An arm that only jumps needs no braces.
    fn short_arm(&mut self, trees: &[Tree], scope: Scope) {
        match trees.first().and_then(jump) {
            Some(jump) => self.lines.write(&format!(" {jump}")),
            None => self.braces(" {", trees, scope),
        }
    }

    fn tree(&mut self, tree: &Tree, scope: Scope) {
        match tree {
            Tree::Evaluate(expression) => return self.statement("", expression, ";", scope),
            Tree::Return(Some(result)) => return self.statement("return ", result, ";", scope),
            Tree::Throw(exception) => return self.statement("throw ", exception, ";", scope),
            Tree::Break(_) | Tree::Continue(_) | Tree::Return(None) => {
                self.lines.write(&jump(tree).unwrap_or_default())
            }
            Tree::If(conditions, [yes, no]) => {
                for (index, condition) in conditions.iter().enumerate() {
                    self.lines.write(if index == 0 { "if (" } else { " && " });
                    self.expression(condition, scope);
                }
                self.lines.write(")");
                if no.is_empty() {
                    self.short_arm(yes, scope)
                } else {
                    self.braces(" {", yes, scope)
                }
                if let [only @ Tree::If(..)] = &no[..] {
                    self.lines.write(" else ");
                    return self.tree(only, scope);
                } else if !no.is_empty() {
                    self.braces(" else {", no, scope);
                }
            }
            Tree::Switch(key, keys, arms) => {
                self.lines.write("switch (");
                self.exact(key, scope);
                self.lines.line(") {");
                keys.iter().zip(arms).for_each(|(keys, arm)| self.case(keys, arm, scope));
                self.lines.write("}");
            }
            Tree::Try([body, handler]) => {
                self.braces("try {", body, scope);
                let (scope, exception) = (Scope { handlers: scope.handlers + 1, ..scope }, Type::EXCEPTION);
                let opening = format!(" catch ({} {}) {{", self.type_name(&exception), caught(scope));
                self.braces(&opening, handler, scope);
            }
            Tree::Loop(None, body) => self.braces("while (true) {", body, scope),
            Tree::Loop(Some(Block(label)), body) => {
                self.braces(&format!("loop{label}: while (true) {{"), body, scope)
            }
            Tree::Labelled(Block(label), body) => match &body[..] {
                [only] => {
                    self.lines.write(&format!("to{label}: "));
                    self.lines.wrap_if_long();
                    return self.tree(only, scope);
                }
                _ => self.braces(&format!("to{label}: {{"), body, scope),
            },
        }
        self.lines.line("");
    }

    fn case(&mut self, keys: &[i32], arm: &[Tree], scope: Scope) {
        self.lines.write(if keys.is_empty() { "default" } else { "case " });
        for (index, key) in keys.iter().enumerate() {
            self.lines.write(if index == 0 { "" } else { ", " });
            self.lines.wrap_if_long();
            self.number((*key).into(), &Type::INT, scope);
        }
        match arm.first().map(jump) {
            None => self.lines.write(" -> {}"),
            Some(Some(jump)) => self.lines.write(&format!(" -> {{ {jump} }}")),
            Some(None) => self.braces(" -> {", arm, scope),
        }
        self.lines.line("");
    }
}
