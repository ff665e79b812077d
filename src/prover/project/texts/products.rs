//! The sources that a phrase stands for without spelling them: by what is built of them, or by a short name.

use super::media::Medium;
use super::phrases::{Base, Phrase};
use crate::prover::paths;
use crate::prover::project::build_lists::is_build_file;
use crate::prover::project::node::conventions::{is_named_like_output, usual_sources, without_ending};

pub(super) fn is_build_script(path: &str) -> bool {
    says!(path.as_bytes(), r"(?-u)(SCons\w+|wscript|(setup|configure)\.py|build\.(rs|zig))$")
}

/// Whether a text gives the ending of a source or an object to what a variable holds.
pub(super) fn completes_stems(text: &[u8]) -> bool {
    says!(
        text,
        r#"(?x-u) ( \$\w+ | \$\{[a-z]\w*\} | \$\([a-z]\w*\) | :%=\S*% | := | addsuffix\s | \+\s*["'] | %s | \{[a-z]*\} )
            \.(c|cc|cpp|o)\b"#
    )
}

fn compiled(stem: &str) -> Vec<String> {
    ["c", "cc", "cpp", "cxx"].map(|ending| format!("{stem}.{ending}")).into()
}

impl Phrase<'_> {
    pub(super) fn is_an_object(&self) -> bool {
        paths::has_ending(&self.word, &["o", "obj", "lo"])
    }

    /// Whether it is a word that may get an ending, if its file gives one to each word of a list.
    pub(super) fn may_be_a_stem(&self) -> bool {
        let is_a_word = match self.at.medium {
            Medium::Code => self.is_a_whole_string() && is_build_script(self.at.file),
            medium => {
                medium == Medium::Script || is_build_file(self.at.file) || is_build_script(self.at.file)
            }
        };
        is_a_word && !self.word.contains('.') && !self.is_a_key()
    }

    /// A module that is named from the package of its file.
    fn sibling(&self) -> Option<String> {
        let name = self.word.trim_start_matches('.');
        let dots = self.word.len() - name.len();
        let is_short = dots > 0 || paths::name(self.at.file) == "__init__.py";
        let is_a_name = self.is_a_whole_string() && !self.is_built && !name.is_empty() && !name.contains('/');
        (paths::extension(self.at.file) == "py" && is_short && is_a_name)
            .then(|| format!("./{}{}", "../".repeat(dots.saturating_sub(1)), name.replace('.', "/")))
    }

    /// What its source does not decide: the folder that a build writes to, and the ending.
    pub fn outline(&self) -> (Vec<&str>, &str) {
        let folders =
            self.word.split('/').take_while(|name| matches!(*name, "." | "..") || is_named_like_output(name));
        (folders.collect(), paths::name(&self.word).split_once('.').map_or("", |(_, ending)| ending))
    }

    /// Each has the place of the phrase, and the path of a source that it may stand for.
    pub fn sources(&self) -> Vec<Self> {
        let (stem, ending) = self.word.rsplit_once('.').unwrap_or((&self.word, ""));
        let is_a_class =
            paths::has_ending(self.at.file, &["java", "xml"]) && ending.starts_with(char::is_uppercase);
        let words = if self.is_prose() || self.is_a_pattern() {
            Vec::new()
        } else if self.is_an_object() || (self.may_be_a_stem() && completes_stems(self.at.source)) {
            compiled(stem)
        } else if self.is_bare() && self.is_a_lone_module() {
            vec![format!("{stem}.py")]
        } else if ending == "class" {
            vec![format!("{}.java", stem.split('$').next().unwrap_or_default())]
        } else if stem.is_empty() && is_a_class && self.base == Base::Unsaid {
            vec![format!("{ending}.java")]
        } else if says!(&self.lead(), r"(?i-u)bundle\(|basenames?\b") && !self.word.contains('/') {
            vec![format!("{}.properties", self.word.replace('.', "/"))]
        } else if let Some(output) = without_ending(self.word.trim_start_matches("./")) {
            let is_output = output.split('/').next().is_some_and(is_named_like_output);
            let own = without_ending(&self.word).map(|path| format!("{path}.ts"));
            usual_sources(output).filter(|_| is_output).chain(own).collect()
        } else {
            self.sibling().into_iter().collect()
        };
        words.into_iter().map(|word| Self { word: word.into(), is_built: true, ..self.clone() }).collect()
    }
}
