//! fish. Version 3.6 loads no completions for an external git command, so this goes in `conf.d`
//! and adds to those of `git` itself.

use super::{GENERATED, LIST_REFS, places};
use crate::cli::options::Value;
use crate::cli::table::next_words;

pub fn render() -> String {
    let mut rules = String::new();
    for (words, command) in places() {
        let rule = format!("complete -c git -n '__git_verify_chain_at \"{}\"'", words.join(" "));
        let operands = command.and_then(|command| command.operands.as_ref());
        rules += &format!(
            "\n{rule} {}\n",
            operands.map_or("-f".to_owned(), |operands| candidates(operands.value))
        );
        for (word, summary) in next_words(words) {
            rules += &format!("{rule} -a {word} -d {}\n", quote(summary));
        }
        for flag in command.iter().flat_map(|command| command.flags()) {
            let short = flag.short.map(|letter| format!(" -s {letter}")).unwrap_or_default();
            let required = if flag.value.is_required() { " -r" } else { "" };
            let (name, values, summary) = (flag.name, candidates(flag.value), quote(flag.summary));
            rules += &format!("{rule} -l {name}{short}{required} {values} -d {summary}\n");
            for negated in flag.spellings().skip(1) {
                rules += &format!("{rule} -l {negated} -d 'the opposite of --{name}'\n");
            }
        }
    }
    let known: Vec<String> = places().iter().skip(1).map(|(words, _)| quote(&words.join(" "))).collect();
    let known = known.join(" ");
    format!(
        r#"{GENERATED}

function __git_verify_chain_at --argument-names wanted
    set -l words (commandline -opc)
    set -l start (contains -i -- verify-chain $words); or return 1
    set -e words[1..$start]
    set -l place
    for word in $words
        contains -- (string join -- ' ' $place $word) {known}; or break
        set -a place $word
    end
    test "$place" = "$wanted"
end

function __git_verify_chain_refs
    set -l start (string match -r -- '^[^-].*\.\.' (commandline -ct))
    printf '%s\n' "$start"HEAD "$start"(command {LIST_REFS})
end
{rules}"#
    )
}

fn candidates(value: Value) -> String {
    match (value, value.suggestions()) {
        (_, Some(choices)) => format!("-f -a '{}'", choices.join(" ")),
        (Value::Revision | Value::Revisions, _) => "-f -a '(__git_verify_chain_refs)'".to_owned(),
        (Value::Folder, _) => "-f -a '(__fish_complete_directories (commandline -ct | string replace -r -- \"^--[^=]*=\" \"\"))'".to_owned(),
        (Value::File, _) => "-F".to_owned(),
        (Value::Program, _) => "-F -a '(__fish_complete_command)'".to_owned(),
        _ => "-f".to_owned(),
    }
}

fn quote(text: &str) -> String {
    format!("'{}'", text.replace('\\', "\\\\").replace('\'', "\\'"))
}
