//! A run's output, with only what must differ between runs taken out.

use std::path::Path;
use std::sync::LazyLock;

use bstr::ByteSlice;
use regex::bytes::{NoExpand, Regex};
use sha2::{Digest, Sha256};

use super::cause::Clues;
use crate::error::{Context, Result};
use crate::run::child::Stream;

/// Of each stream. Fifty runs of a long chain still make a report that an editor opens.
const MOST_RAW_BYTES: usize = 16 << 10;
const MOST_LINES: usize = 2000;
/// A longer line is taken in pieces.
const MOST_LINE_BYTES: usize = 64 << 10;

/// The folders in which a run's own random names appear.
pub struct Normaliser(Regex);

impl Normaliser {
    pub fn new(scratch: &Path) -> Result<Self> {
        let temporary = std::env::temp_dir();
        let roots = [temporary.canonicalize().ok(), Some(temporary)].into_iter().flatten();
        let roots: Vec<String> =
            roots.map(|root| regex::escape(root.to_string_lossy().trim_end_matches('/'))).collect();
        let scratch = regex::escape(&scratch.to_string_lossy());
        // Only the first name under the folder is random, and only if it ends as mktemp's do.
        let pattern = format!(
            r"{scratch}/[a-z]+-[0-9]+|(?:{})/[\w.+-]*(?:[0-9a-z_]{{8}}|[0-9A-Za-z]{{6}})[\w.+-]*",
            roots.join("|")
        );
        Regex::new(&pattern).map(Self).context(|| "cannot use the temporary folder's path".into())
    }

    fn apply(&self, line: &[u8]) -> Vec<u8> {
        static OTHERS: LazyLock<[(Regex, &str); 3]> = LazyLock::new(|| {
            [
                // The proof engine names a branch after a `mkdtemp` folder: eight random characters.
                (r"(?-u)\b(verify-mechanical|repro)-[0-9a-z_]{8}\b", "$1-<name>"),
                (r"(?i-u)\b(in|took|after|elapsed:?|time:?|duration:?|real)( +|\t)(?:\d+m ?)?\d+(?:\.\d+)? ?(?:ms|us|s|secs?|seconds?)\b", "$1 <duration>"),
                (r"(?-u)\b\d+\.\d+ ?(?:ms|s)\b", "<duration>"),
            ]
            .map(|(pattern, with)| (Regex::new(pattern).expect("the pattern is valid"), with))
        });
        let line = self.0.replace_all(line, NoExpand(b"<tmp>")).into_owned();
        let is_about_a_branch = line.contains_str("branch") || line.contains_str("worktree");
        let rules = OTHERS.iter().skip(usize::from(!is_about_a_branch));
        rules.fold(line, |line, (pattern, with)| pattern.replace_all(&line, with.as_bytes()).into_owned())
    }
}

#[derive(Default)]
struct Channel {
    partial: Vec<u8>,
    hasher: Sha256,
    raw: Vec<u8>,
    lines: Vec<String>,
}

pub struct Transcript<'a> {
    normaliser: &'a Normaliser,
    channels: [Channel; 2],
    pub clues: Clues,
    pub is_truncated: bool,
}

impl<'a> Transcript<'a> {
    pub fn new(normaliser: &'a Normaliser) -> Self {
        Self { normaliser, channels: Default::default(), clues: Clues::default(), is_truncated: false }
    }

    pub fn hear(&mut self, stream: Stream, chunk: &[u8]) {
        let index = usize::from(stream == Stream::Err);
        let raw = &mut self.channels[index].raw;
        self.is_truncated |= raw.len() + chunk.len() > MOST_RAW_BYTES;
        raw.extend(chunk.iter().take(MOST_RAW_BYTES - raw.len()));
        let mut rest = chunk;
        while !rest.is_empty() {
            let partial = &mut self.channels[index].partial;
            let length =
                rest.find_byte(b'\n').map_or(rest.len(), |end| end + 1).min(MOST_LINE_BYTES - partial.len());
            partial.extend(&rest[..length]);
            rest = &rest[length..];
            if partial.ends_with(b"\n") || partial.len() == MOST_LINE_BYTES {
                self.end_line(index);
            }
        }
    }

    fn end_line(&mut self, index: usize) {
        let channel = &mut self.channels[index];
        let line = self.normaliser.apply(&std::mem::take(&mut channel.partial));
        channel.hasher.update(&line);
        let text = line.trim_end_with(|c| c == '\n').to_str_lossy();
        self.clues.read(&text);
        if channel.lines.len() < MOST_LINES && !line.is_empty() {
            channel.lines.push(format!("{text:.300}"));
        }
    }

    /// Its fingerprint, its first lines, and the start of each stream.
    pub fn finish(&mut self) -> (String, Vec<String>, [String; 2]) {
        (0..2).for_each(|index| self.end_line(index));
        let [out, err] = std::mem::take(&mut self.channels);
        let digest = Sha256::digest([out.hasher.finalize(), err.hasher.finalize()].concat());
        (
            hex::encode(digest),
            [out.lines, err.lines].concat(),
            [out.raw, err.raw].map(|raw| raw.to_str_lossy().into_owned()),
        )
    }
}
