//! `module-info.java`: what a named module reads, and which packages it lets others use.

use super::lexer::{code, dotted, unescaped};

pub const FILE_NAME: &str = "module-info.java";

#[derive(Default)]
pub struct Descriptor {
    pub name: String,
    /// Each with whether it is `transitive`.
    pub requires: Vec<(String, bool)>,
    /// Each package with the modules that it is for. With none, it is for all.
    pub exports: Vec<(String, Vec<String>)>,
    pub opens: Vec<String>,
    pub uses: Vec<String>,
    /// It opens every package.
    pub is_open: bool,
}

impl Descriptor {
    /// `None` for text that is no module declaration.
    pub fn parse(source: &[u8]) -> Option<Self> {
        let (source, mut descriptor) = (unescaped(source), Self::default());
        let mut lexemes = code(&source);
        let mut previous = Vec::new();
        while descriptor.name.is_empty() {
            let words = dotted(&mut lexemes);
            if words == ["module"] {
                descriptor.is_open = previous == ["open"];
                descriptor.name = dotted(&mut lexemes).join(".");
            } else if words.is_empty() {
                lexemes.next()?;
            }
            previous = words;
        }
        lexemes.next_if(|next| next.is("{"))?;
        while lexemes.next_if(|next| next.is("}")).is_none() {
            let mut names = Vec::new();
            while lexemes.next_if(|next| next.is(";")).is_none() {
                names.push(Some(dotted(&mut lexemes).join(".")).filter(|name| !name.is_empty())?);
                lexemes.next_if(|next| next.is(","));
            }
            let (keyword, names) = names.split_first()?;
            match (keyword.as_str(), names) {
                ("requires", [modifiers @ .., module]) => {
                    descriptor
                        .requires
                        .push((module.clone(), modifiers.iter().any(|word| word == "transitive")));
                }
                ("exports", [package, to @ ..]) => {
                    descriptor.exports.push((package.clone(), to.iter().skip(1).cloned().collect()));
                }
                ("opens", [package, ..]) => descriptor.opens.push(package.clone()),
                ("uses", [service]) => descriptor.uses.push(service.clone()),
                ("provides", _) => {}
                _ => return None,
            }
        }
        Some(descriptor)
    }

    pub fn exports_to(&self, package: &str, user: &str) -> bool {
        let is_for_user =
            |modules: &[String]| modules.is_empty() || modules.iter().any(|module| module == user);
        self.exports.iter().any(|(exported, modules)| exported == package && is_for_user(modules))
    }
}
