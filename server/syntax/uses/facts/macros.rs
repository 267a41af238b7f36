//! Macro calls whose arguments can be read as ordinary code.

use crate::syntax::text::{Span, is_word};
use crate::syntax::uses::dialect::{Dialect, lists};

/// The spans of macro names such as `assert!`. With the name blanked, the arguments parse as a tuple or an array.
pub fn plain<'a>(text: &'a [u8], dialect: &'a Dialect) -> impl Iterator<Item = Span> + 'a {
    memchr::memchr_iter(b'!', text).filter_map(move |bang| {
        let start =
            bang - text[..bang].iter().rev().take_while(|&&byte| is_word(byte) || byte == b':').count();
        let name = std::str::from_utf8(&text[start..bang]).ok()?.rsplit(':').next()?;
        let arguments = &text[bang + 1..];
        let is_plain = lists(dialect.plain_macros, name)
            || (lists(dialect.pattern_macros, name) && is_only_names(arguments));
        (matches!(arguments.first(), Some(b'(' | b'[')) && is_plain).then_some(start..bang + 1)
    })
}

/// Whether the brackets that `code` starts with hold no guard, `..`, binding mode or field list.
fn is_only_names(code: &[u8]) -> bool {
    let mut depth = 0;
    let end = code.iter().position(|&byte| {
        depth += i32::from(byte == b'(') - i32::from(byte == b')');
        depth == 0 || !(is_word(byte) || byte.is_ascii_whitespace() || b"():,|&*.".contains(&byte))
    });
    end.filter(|&end| code[end] == b')').is_some_and(|end| {
        let mut words = code[..end].split(|&byte| !is_word(byte));
        memchr::memmem::find(&code[..end], b"..").is_none()
            && !words.any(|word| matches!(word, b"if" | b"ref" | b"mut"))
    })
}
