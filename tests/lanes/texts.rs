//! Texts, their differences, and patches.

use elbow::lanes::{Text, map_lines, unified};
use elbow::model::{ErrorCode, limits};

use super::*;

fn text(bytes: impl AsRef<[u8]>) -> Text {
    Text::new(bytes.as_ref().into()).unwrap()
}

#[test]
fn binary_and_huge_files_are_refused() {
    assert_eq!(Text::new(b"a\0b".into()).unwrap_err().code, ErrorCode::NotText);
    assert_eq!(Text::new(vec![b'a'; limits::FILE_BYTES_MAX + 1]).unwrap_err().code, ErrorCode::LimitExceeded);
}

#[test]
fn an_editors_decoding_and_final_newline_change_no_line() {
    let saved = text(b"# caf\xe9\r\n# caf\xe8\r\nx = 1\r\nlast");
    for comments in ["# café\n# cafè", "# caf\u{fffd}\n# caf\u{fffd}"] {
        let buffer = Text::from_buffer(&format!("{comments}\nx = 2\nlast\n"), Some(&saved)).unwrap();
        assert_eq!(buffer.bytes(), b"# caf\xe9\n# caf\xe8\nx = 2\nlast");
    }
}

#[test]
fn lines_are_mapped_around_and_into_hunks() {
    let hunks = diff(&text("a\nb\nc\nd\ne\n"), &text("new\na\nB\nB\nB\nd\ne\nend\n"));
    let mapped = [0..1, 1..2, 2..4, 3..3, 4..5].map(|lines| map_lines(&hunks, lines));
    assert_eq!(mapped, [1..2, 2..5, 2..6, 5..5, 6..7]);
}

#[test]
fn a_patch_reads_as_gits_does() {
    let (_sandbox, me, _ana) = pair();
    let changed = WORDS.replace("one", "1").replace("three\n", "").replace("twelve\n", "12");
    me.write(FILE, &changed);
    let (before, after) = (text(WORDS), text(changed));
    let gits = me.git(&["diff"]).replace("@@ eight", "@@");
    assert_eq!(
        unified(&before, &after, &diff(&before, &after)).trim_end(),
        &gits[gits.find("@@").unwrap()..]
    );
}
