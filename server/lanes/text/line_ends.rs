//! The line ends and the byte order mark that a [`Text`](super::Text) leaves out. Git's merge sees them.

use gix::bstr::ByteSlice;
use serde::{Deserialize, Serialize};

const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

/// The default is LF on every line, and no byte order mark.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct LineEnds {
    pub has_byte_order_mark: bool,
    /// Whether most lines end in CRLF.
    pub is_crlf: bool,
    /// The numbers of the lines that end the other way, in order.
    exceptions: Vec<u32>,
}

impl LineEnds {
    /// Takes the byte order mark and each CR before an LF out of `bytes`.
    pub fn strip(bytes: &mut Vec<u8>) -> Self {
        let mut found = Self { has_byte_order_mark: bytes.starts_with(BYTE_ORDER_MARK), ..Self::default() };
        if found.has_byte_order_mark {
            bytes.drain(..BYTE_ORDER_MARK.len());
        }
        if bytes.find("\r\n").is_some() {
            let crlf: Vec<_> =
                memchr::memchr_iter(b'\n', bytes).map(|at| bytes[..at].ends_with(b"\r")).collect();
            found.is_crlf = 2 * crlf.iter().filter(|&&is_crlf| is_crlf).count() > crlf.len();
            found.exceptions =
                (0..).zip(crlf).filter(|&(_, it)| it != found.is_crlf).map(|(line, _)| line).collect();
            *bytes = bytes.replace("\r\n", "\n");
        }
        found
    }

    /// The reverse of [`Self::strip`].
    pub fn restore(&self, bytes: &[u8]) -> Vec<u8> {
        let mut restored = if self.has_byte_order_mark { BYTE_ORDER_MARK.to_vec() } else { Vec::new() };
        for (number, line) in (0..).zip(bytes.lines_with_terminator()) {
            match line.strip_suffix(b"\n").filter(|_| self.is_crlf_at(number)) {
                Some(body) => restored.extend(body.iter().chain(b"\r\n")),
                None => restored.extend_from_slice(line),
            }
        }
        restored
    }

    pub fn is_crlf_at(&self, line: u32) -> bool {
        self.is_crlf != self.exceptions.binary_search(&line).is_ok()
    }

    /// The same end on every line. The byte order mark stays as it is.
    pub fn uniform(&self, is_crlf: bool) -> Self {
        Self { has_byte_order_mark: self.has_byte_order_mark, is_crlf, exceptions: Vec::new() }
    }

    pub fn is_mixed(&self) -> bool {
        !self.exceptions.is_empty()
    }

    /// For an edited text, given where each line went. New lines end as most do.
    pub fn moved(&self, new_number: impl Fn(u32) -> Option<u32>) -> Self {
        Self {
            exceptions: self.exceptions.iter().copied().filter_map(new_number).collect(),
            ..self.uniform(self.is_crlf)
        }
    }
}
