//! What attributes say, read from their glued tokens.

use ra_ap_parser::{SyntaxKind as K, T};

use super::lexer::{Token, group, parts, spelled};
use crate::prover::model::facts::RustFact;

/// Of `cfg_attr`, `all` and `any` inside each other. What is deeper counts as an attribute of no known meaning.
const MOST_LEVELS: usize = 16;

/// One thing that an attribute applies.
#[derive(Clone, Copy)]
pub struct Meta<'t, 'a> {
    pub name: &'a str,
    /// What its brackets hold, or what follows its `=`.
    pub arguments: &'t [Token<'a>],
    /// It stands in a `cfg_attr`.
    pub is_conditional: bool,
}

/// From `#` to `]`.
#[derive(Clone, Copy)]
pub struct Attribute<'t, 'a>(pub &'t [Token<'a>]);

fn meta<'t, 'a>(tokens: &'t [Token<'a>], is_conditional: bool) -> Option<Meta<'t, 'a>> {
    let (name, rest) = tokens.split_first()?;
    let arguments = group(rest).map_or(rest.get(1..).unwrap_or_default(), |(inside, _)| inside);
    Some(Meta { name: name.word(), arguments, is_conditional })
}

fn collect<'t, 'a>(
    tokens: &'t [Token<'a>],
    is_conditional: bool,
    levels: usize,
    found: &mut Vec<Meta<'t, 'a>>,
) {
    match meta(tokens, is_conditional) {
        Some(Meta { name: name @ ("cfg_attr" | "unsafe"), arguments, .. }) if levels > 0 => {
            let has_predicate = name == "cfg_attr";
            for inner in parts(arguments).skip(has_predicate.into()) {
                collect(inner, is_conditional || has_predicate, levels - 1, found);
            }
        }
        other => found.extend(other),
    }
}

fn needs_test(predicate: &[Token], levels: usize) -> bool {
    let inner = |part| levels > 0 && needs_test(part, levels - 1);
    match meta(predicate, false) {
        Some(Meta { name: "test" | "doctest", .. }) => true,
        Some(Meta { name: "all", arguments, .. }) => parts(arguments).any(inner),
        Some(Meta { name: "any", arguments, .. }) => parts(arguments).all(inner),
        _ => false,
    }
}

/// What must each hold for a predicate to hold.
fn conjuncts<'t, 'a>(predicate: &'t [Token<'a>], levels: usize) -> Vec<&'t [Token<'a>]> {
    match meta(predicate, false) {
        Some(Meta { name: "all", arguments, .. }) if levels > 0 => {
            parts(arguments).flat_map(|part| conjuncts(part, levels - 1)).collect()
        }
        _ => vec![predicate],
    }
}

/// The names in a predicate that are options.
pub fn options<'t, 'a>(predicate: &'t [Token<'a>]) -> impl Iterator<Item = &'t Token<'a>> {
    predicate.iter().filter(|token| token.kind == K::IDENT && !matches!(token.text, "all" | "any" | "not"))
}

impl<'t, 'a> Attribute<'t, 'a> {
    pub fn is_inner(self) -> bool {
        self.0.get(1).is_some_and(|token| token.kind == T![!])
    }

    fn content(self) -> &'t [Token<'a>] {
        group(self.0.get(1 + usize::from(self.is_inner())..).unwrap_or_default())
            .map_or(&[], |(inside, _)| inside)
    }

    pub fn metas(self) -> Vec<Meta<'t, 'a>> {
        let mut found = Vec::new();
        collect(self.content(), false, MOST_LEVELS, &mut found);
        found
    }

    pub fn find(self, name: &str) -> Option<Meta<'t, 'a>> {
        self.metas().into_iter().find(|meta| meta.name == name)
    }

    /// The same whether it is inner or outer.
    fn outer_text(self) -> String {
        format!("#[{}]", spelled(self.content()).trim_end())
    }

    /// Whether it only documents, quiets a lint, or says where a module's file is.
    pub fn is_trimming(self) -> bool {
        self.content().first().is_some_and(|name| matches!(name.text, "allow" | "doc" | "expect" | "path"))
    }

    /// Whether [`Self::cfgs`] says all that it does.
    pub fn is_only_a_cfg(self) -> bool {
        meta(self.content(), false).is_some_and(|meta| meta.name == "cfg") && !self.cfgs().is_empty()
    }

    /// Each condition without which it leaves its item out of a build.
    pub fn cfgs(self) -> Vec<RustFact> {
        let fact = |text, tokens, needs_test| RustFact::Cfg {
            text,
            options: options(tokens).map(|option| option.text.to_owned()).collect(),
            needs_test,
        };
        match self.find("cfg") {
            None => Vec::new(),
            Some(cfg) if cfg.is_conditional => {
                vec![fact(self.outer_text(), self.content().get(1..).unwrap_or_default(), false)]
            }
            Some(cfg) => parts(cfg.arguments)
                .flat_map(|predicate| conjuncts(predicate, MOST_LEVELS))
                .map(|part| fact(format!("#[cfg({})]", spelled(part)), part, needs_test(part, MOST_LEVELS)))
                .collect(),
        }
    }

    /// What it says about the import or the module that it is on.
    pub fn conditions(self) -> Vec<RustFact> {
        let is_macro_use =
            self.find("macro_use").is_some_and(|meta| !meta.is_conditional && meta.arguments.is_empty());
        match self.cfgs() {
            cfgs if !cfgs.is_empty() => cfgs,
            _ if is_macro_use => vec![RustFact::MacroUse],
            _ => vec![RustFact::Attribute(self.outer_text())],
        }
    }

    /// What an inner attribute changes about the code in its module.
    pub fn directives(self) -> Vec<RustFact> {
        let fact = |meta: Meta| match meta.name {
            "macro_use" => Some(RustFact::MacroUse),
            "no_std" => Some(RustFact::NoStd),
            "no_main" => Some(RustFact::NoMain),
            "no_implicit_prelude" | "no_core" => Some(RustFact::Attribute(self.outer_text())),
            _ => None,
        };
        self.cfgs().into_iter().chain(self.metas().into_iter().find_map(fact)).collect()
    }
}
