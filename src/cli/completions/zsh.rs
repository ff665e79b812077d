//! zsh. Its own git completion calls `_git-verify-chain`; the one that git ships calls
//! `_git_verify_chain`.

use super::{GENERATED, LIST_REFS, places};
use crate::cli::options::{Flag, Value};
use crate::cli::table::{MAIN, next_words};

pub fn render() -> String {
    let mut cases = String::new();
    for (words, command) in places() {
        let mut specs: Vec<String> =
            command.iter().flat_map(|command| command.flags()).flat_map(specs).collect();
        let next: Vec<String> =
            next_words(words).iter().map(|(word, summary)| format!("{word}\\:\"{summary}\"")).collect();
        if let Some(operands) = command.and_then(|command| command.operands.as_ref()) {
            specs.push(format!("*:operand:{}", action(operands.value)));
        } else if !next.is_empty() {
            specs.push(format!("1::command:(({}))", next.join(" ")));
        }
        let specs: String =
            specs.iter().map(|spec| format!(" \\\n      '{}'", spec.replace('\'', "'\\''"))).collect();
        cases += &format!("  ('{}')\n    _arguments -S{specs}\n    ;;\n", words.join(" "));
    }
    let known: Vec<String> =
        places().iter().skip(1).map(|(words, _)| format!("'{}'", words.join(" "))).collect();
    let (known, summary) = (known.join(" "), MAIN.summary);
    format!(
        r#"#compdef git-verify-chain
#description {summary}
{GENERATED}

__git_verify_chain_refs() {{
  local -a refs=(HEAD ${{(f)"$({LIST_REFS})"}}) expl
  compset -P '*..'
  _wanted refs expl revision compadd -a refs
}}

local place=
local -a known=({known})
while (( CURRENT > 2 && ${{known[(Ie)${{place:+$place }}$words[2]]}} )); do
  place="${{place:+$place }}$words[2]"
  shift words
  (( CURRENT-- ))
done

case $place in
{cases}esac
"#
    )
}

pub fn render_adapter() -> String {
    format!(
        r#"#autoload
{GENERATED}

# git's wrapper calls this in ksh mode, with all the words but CURRENT counted from the command.
emulate -L zsh
setopt $_comp_options
shift $(( cword + 1 - CURRENT )) words
_git-verify-chain
_ret=0
"#
    )
}

fn specs(flag: &Flag) -> Vec<String> {
    let summary = flag.summary.replace('[', "\\[").replace(']', "\\]").replace(':', "\\:");
    let (long_joint, short_joint, argument) = match flag.value.placeholder() {
        None => ("", "", String::new()),
        Some(name) if flag.value.is_required() => ("=", "+", format!(":{name}:{}", action(flag.value))),
        Some(name) => ("=-", "-", format!("::{name}:{}", action(flag.value))),
    };
    let mut specs = vec![format!("*--{}{long_joint}[{summary}]{argument}", flag.name)];
    specs.extend(flag.short.map(|letter| format!("*-{letter}{short_joint}[{summary}]{argument}")));
    specs.extend(flag.spellings().skip(1).map(|name| format!("--{name}[the opposite of --{}]", flag.name)));
    specs
}

fn action(value: Value) -> String {
    match (value, value.suggestions()) {
        (_, Some(choices)) => format!("({})", choices.join(" ")),
        (Value::Revision | Value::Revisions, _) => "__git_verify_chain_refs".to_owned(),
        (Value::Folder, _) => "_directories".to_owned(),
        (Value::File, _) => "_files".to_owned(),
        (Value::Program, _) => "_command_names -e".to_owned(),
        _ => "()".to_owned(),
    }
}
