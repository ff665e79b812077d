//! Which names code takes from a module that it loads in an expression.

use oxc_ast::AstKind;
use oxc_ast::ast::{BindingPattern, Expression, TSImportTypeQualifier};

use super::handling;
use super::syntax::Node;

#[derive(Default)]
pub struct Taken {
    pub names: Vec<String>,
    /// The module also goes where the text does not show what is asked of it.
    pub escapes: bool,
    /// It does so itself, and not only as a promise.
    pub may_be_listed: bool,
}

impl Taken {
    /// `load` is a call of `require` or the like, or of `import` if it `is_promised`.
    pub fn from_call(load: Node, is_promised: bool) -> Self {
        let mut taken = Self::default();
        let outer = load.with_wrappers().parent();
        match outer.kind() {
            _ if !is_promised => taken.add_use(load, true),
            AstKind::AwaitExpression(_) => taken.add_use(outer, true),
            AstKind::StaticMemberExpression(member) if member.property.name == "then" => {
                match callback_parameter(outer) {
                    Some(pattern) => taken.add_pattern(load, pattern),
                    None => taken.escapes = true,
                }
            }
            _ => taken.escapes = true,
        }
        taken
    }

    /// The first name of `import("./a").B.C`.
    pub fn from_qualifier(qualifier: &TSImportTypeQualifier) -> Self {
        match qualifier {
            TSImportTypeQualifier::Identifier(name) => {
                Self { names: vec![name.name.to_string()], ..Self::default() }
            }
            TSImportTypeQualifier::QualifiedName(name) => Self::from_qualifier(&name.left),
        }
    }

    fn add_use(&mut self, module: Node, may_be_stored: bool) {
        let module = module.with_wrappers();
        match module.parent().kind() {
            AstKind::StaticMemberExpression(member) if !module.parent().is_assigned() => {
                self.names.push(member.property.name.to_string());
            }
            AstKind::VariableDeclarator(declarator)
                if may_be_stored || !declarator.id.is_binding_identifier() =>
            {
                self.add_pattern(module, &declarator.id);
            }
            _ => {
                self.escapes = true;
                self.may_be_listed |= handling::may_be_listed(module);
            }
        }
    }

    fn add_pattern(&mut self, near: Node, pattern: &BindingPattern) {
        match pattern {
            BindingPattern::ObjectPattern(object) => {
                self.escapes |= object.rest.is_some();
                self.may_be_listed |= object.rest.is_some();
                for entry in &object.properties {
                    let name = entry.key.static_name();
                    self.escapes |= name.is_none();
                    self.names.extend(name.map(String::from));
                }
            }
            BindingPattern::BindingIdentifier(name) => {
                // Other files may get at a top-level name.
                let variable = near.at(name.node_id.get());
                self.escapes |= variable.local().is_none();
                variable
                    .symbol()
                    .into_iter()
                    .flat_map(|symbol| near.uses_of(symbol))
                    .for_each(|used| self.add_use(used, false));
            }
            _ => self.escapes = true,
        }
    }
}

/// Of the arrow function that `then` is given.
fn callback_parameter<'a>(then: Node<'a>) -> Option<&'a BindingPattern<'a>> {
    let AstKind::CallExpression(call) = then.parent().kind() else { return None };
    let Expression::ArrowFunctionExpression(callback) = call.arguments.first()?.as_expression()? else {
        return None;
    };
    callback.params.items.first().map(|parameter| &parameter.pattern).filter(|_| then.is(&call.callee))
}
