//! Keeps the end of a stream, in constant memory.

use bstr::ByteSlice;

const TAIL_LINES: usize = 60;
/// Sixty lines of 270 columns: more than a diff needs, and ten failures still fit a CI summary.
const TAIL_BYTES: usize = 16 * 1024;

#[derive(Default)]
pub struct Tail(Vec<u8>);

impl Tail {
    pub fn push(&mut self, chunk: &[u8]) {
        self.0.extend_from_slice(last_bytes(chunk));
        if self.0.len() > 2 * TAIL_BYTES {
            self.0.drain(..self.0.len() - TAIL_BYTES);
        }
    }

    /// The last lines of this stream followed by `next`.
    pub fn followed_by(mut self, next: &Self) -> String {
        if self.0.last().is_some_and(|byte| *byte != b'\n') {
            self.0.push(b'\n');
        }
        self.0.extend_from_slice(&next.0);
        let lines: Vec<&[u8]> = last_bytes(&self.0).lines().collect();
        let text = lines[lines.len().saturating_sub(TAIL_LINES)..].join(&b'\n');
        text.to_str_lossy().into_owned()
    }
}

fn last_bytes(bytes: &[u8]) -> &[u8] {
    &bytes[bytes.len().saturating_sub(TAIL_BYTES)..]
}
