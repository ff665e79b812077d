//! The modules, glob imports and included files of a Rust file, from its tokens. So it sees into macro calls
//! and definitions, and needs no parse.
//!
//! A declaration's one member is the module's name. Its source is empty for an inline module, a folder to look
//! in if it ends in `/`, and otherwise the file. It starts from the declaring file's folder, or with
//! [`MODULE_FOLDER`] from the folder of that file's modules.

use itertools::Itertools;
use ra_ap_parser::{Edition, SyntaxKind as K, T};
use rustc_hash::FxHashSet;

use super::attributes::{Attribute, Meta};
use super::includes::{self, Included};
use super::lexer::{Lexed, Token, group, readable};
use super::use_trees;
use crate::prover::model::{Load, Summary};

pub const MODULE_FOLDER: &str = "self/";
const FILE_FOLDER: &str = "./";
/// Of inline modules inside each other. The limit keeps the work linear.
pub const MOST_MODULES: usize = 64;

#[derive(Clone)]
struct Inline {
    name: String,
    /// Where its own modules are.
    folder: String,
    /// How many brackets are open around it.
    depth: usize,
}

#[derive(Default)]
struct Scanner<'t, 'a> {
    summary: Summary,
    imported: FxHashSet<&'a str>,
    modules: Vec<Inline>,
    depth: usize,
    /// The `path` attributes since the last item.
    paths: Vec<Meta<'t, 'a>>,
    /// The next `macro_rules!` is exported.
    is_exported: bool,
    /// The offset where the last attribute ends.
    attribute_end: usize,
}

/// It declares what can matter to a file that does not import it by that name: traits, exported macros and the
/// new names that imports give. A glob's member is its first name, if an import of the file binds that.
pub fn summarise(source: &[u8]) -> Summary {
    let text = readable(source);
    let lexed = Lexed::new(&text, Edition::Edition2015);
    let (tokens, mut scanner) = (lexed.glued(&lexed.code), Scanner::default());
    (0..tokens.len()).filter_map(|at| tokens.get(at..)).for_each(|rest| scanner.step(rest));
    for glob in scanner.summary.loads.iter_mut().filter(|load| load.is_glob && !load.is_embedded) {
        let first = glob.source.split("::").next().filter(|first| scanner.imported.contains(first));
        glob.members.extend(first.map(str::to_owned));
    }
    let declares = scanner.summary.declares.into_iter().sorted().dedup().collect();
    Summary { declares, ..scanner.summary }
}

impl<'t, 'a> Scanner<'t, 'a> {
    fn step(&mut self, tokens: &'t [Token<'a>]) {
        let Some((token, rest)) = tokens.split_first() else { return };
        let is_in_attribute = token.start < self.attribute_end;
        match (token.kind, rest) {
            (T![#], _) if !is_in_attribute => self.attribute(tokens),
            (T![mod], [name, end, ..]) if name.kind == K::IDENT && matches!(end.kind, T![;] | T!['{']) => {
                self.declaration(token.start, name.word(), end.kind == T!['{']);
            }
            (T![trait], [name, ..]) => self.summary.declares.push(name.word().to_owned()),
            (T![use], _) => {
                for used in use_trees::read(rest) {
                    match used.name {
                        Some(name) => {
                            self.imported.insert(name);
                            self.summary
                                .declares
                                .extend((used.path.last() != Some(&name)).then(|| name.to_owned()));
                        }
                        None => self.add(
                            Load { source: used.path.join("::"), is_glob: true, ..Load::default() },
                            token.start,
                        ),
                    }
                }
            }
            (K::IDENT, [bang, name, ..]) if bang.kind == T![!] && token.text == "macro_rules" => {
                self.summary
                    .declares
                    .extend(std::mem::take(&mut self.is_exported).then(|| name.word().to_owned()));
            }
            (K::IDENT, [bang, arguments @ ..]) if bang.kind == T![!] && includes::is_include(token.text) => {
                if let Included::Literal(source)
                | Included::Joined(Some(source))
                | Included::InPackage(source) = includes::read(arguments)
                {
                    let is_glob = token.text == "include";
                    self.add(Load { source, is_embedded: true, is_glob, ..Load::default() }, token.start);
                }
            }
            _ if token.opens() => self.depth += 1,
            _ if token.closes() => {
                self.depth = self.depth.saturating_sub(1);
                self.modules.pop_if(|module| module.depth == self.depth);
            }
            _ => {}
        }
        if !is_in_attribute && matches!(token.kind, T![;] | T!['{'] | T!['}']) {
            self.paths.clear();
        }
    }

    fn attribute(&mut self, tokens: &'t [Token<'a>]) {
        let Some(brackets) =
            tokens.get(1..).filter(|rest| rest.first().is_some_and(|next| next.kind == T!['[']))
        else {
            return;
        };
        let length = group(brackets).map_or(tokens.len(), |(inside, _)| inside.len() + 3);
        let attribute = Attribute(tokens.get(..length).unwrap_or_default());
        self.attribute_end = attribute.0.last().map_or(0, |last| last.end());
        for meta in attribute.metas() {
            self.is_exported |= meta.name == "macro_export";
            self.paths.extend((meta.name == "path").then_some(meta));
        }
    }

    fn declaration(&mut self, offset: usize, name: &str, is_inline: bool) {
        let outer = self.modules.last().cloned();
        let base = outer.as_ref().map_or(FILE_FOLDER, |outer| &outer.folder);
        let folder = outer.as_ref().map_or(MODULE_FOLDER, |outer| &outer.folder);
        let paths = std::mem::take(&mut self.paths);
        let named =
            paths.iter().filter_map(|path| Some(format!("{base}{}", path.arguments.first()?.unquoted()?)));
        let mut sources: Vec<String> = named.map(|path| path.replace('\\', "/")).collect();
        let load =
            |source| Load { source, members: vec![name.to_owned()], is_declaration: true, ..Load::default() };
        if !is_inline {
            sources.extend(paths.iter().all(|path| path.is_conditional).then(|| folder.to_owned()));
            sources.into_iter().for_each(|source| self.add(load(source), offset));
        } else if self.modules.len() < MOST_MODULES {
            self.add(load(String::new()), offset);
            self.modules.push(Inline {
                name: outer.iter().map(|outer| outer.name.as_str()).chain([name]).join("::"),
                folder: sources.pop().unwrap_or_else(|| format!("{folder}{name}")) + "/",
                depth: self.depth,
            });
        }
    }

    fn add(&mut self, load: Load, offset: usize) {
        let module = self.modules.last().map(|module| module.name.clone()).unwrap_or_default();
        self.summary.loads.push(Load { offset, module, ..load });
    }
}
