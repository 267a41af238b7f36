//! Reads a failing command's output: the places that it names, and the part that is worth showing.

use std::sync::LazyLock;

use regex::Regex;

use crate::model::{RepoPath, words};

/// How tools write a place. The first group ends with the path, and the second is the line.
const FORMS: [&str; 4] = [
    // Python's tracebacks: `File "src/tax.py", line 12`.
    r#"File "([^"]+)", line ([0-9]+)"#,
    // tsc and MSBuild: `src/tax.ts(12,5)`.
    r"([^:]+)\(([0-9]+),[0-9]+\)",
    // javac under Maven: `src/Tax.java:[12,5]`.
    r"([^:]+):\[([0-9]+),[0-9]+\]",
    // rustc, pytest, go, javac, gcc and stack traces: `src/tax.rs:12`.
    r"([^:]+):([0-9]+)",
];

/// How many lines an excerpt has, and how many of them come before the line that names the place.
pub type Window = (usize, usize);
pub const IN_REPORT: Window = (60, 10);
pub const IN_FINDING: Window = (12, 5);

/// A longer line is data, and is neither searched nor shown whole.
const LINE_CHARS_MAX: usize = 400;
const PLACES_MAX: usize = 100;

#[derive(Debug, PartialEq)]
pub struct Place {
    pub path: RepoPath,
    /// Counted from 1.
    pub line: u32,
    /// The line of the output that names it, counted from 0.
    pub named_at: usize,
}

/// The places in `files` that the output names, in its order, apart from those of compilers' warnings.
pub fn places(output: &str, files: &[RepoPath]) -> Vec<Place> {
    static PATTERNS: LazyLock<Vec<Regex>> =
        LazyLock::new(|| FORMS.into_iter().flat_map(Regex::new).collect());
    let mut by_name: std::collections::HashMap<_, Vec<_>> = std::collections::HashMap::new();
    files.iter().for_each(|file| by_name.entry(file.file_name()).or_default().push(file));
    let tracked = |written: &str| {
        let written = written.trim_start_matches("./");
        let named = by_name.get(written.rsplit('/').next()?)?;
        // Go's tests and Java's stack traces leave out the folder, and a workspace's tools the package.
        let mut ending = named.iter().filter(|it| it.as_str().ends_with(&format!("/{written}")));
        let only = ending.next().filter(|_| ending.next().is_none());
        named.iter().find(|it| it.as_str() == written).or(only).copied()
    };
    let (mut places, mut previous, mut traceback) = (Vec::new(), "", 0);
    for (named_at, line) in output.lines().enumerate() {
        let is_warning = previous.starts_with("warning") || line.to_lowercase().contains("warning: ");
        previous = line;
        if line.contains("Traceback (most recent call last)") {
            traceback = places.len();
        }
        if is_warning || places.len() >= PLACES_MAX {
            continue;
        }
        let line = words::shortened(line, LINE_CHARS_MAX).replace('\\', "/");
        for (_, [before, number]) in
            PATTERNS.iter().flat_map(|it| it.captures_iter(&line)).map(|it| it.extract())
        {
            // A path may hold spaces, so each word before it could be its start.
            let starts = [0].into_iter().chain(before.match_indices([' ', '\t', '(']).map(|(at, _)| at + 1));
            if let Some(path) = starts.into_iter().find_map(|start| tracked(&before[start..]))
                && let Ok(line @ 1..) = number.parse()
            {
                // Python prints the innermost call last, where other languages print it first.
                let at = if previous.contains("File \"") { traceback } else { places.len() };
                places.insert(at, Place { path: path.clone(), line, named_at });
            }
        }
    }
    places
}

/// The end of the output, or the part around `place` if that comes earlier.
pub fn excerpt(output: &str, place: Option<&Place>, (shown, before): Window) -> String {
    let last = output.trim_end().lines().count().saturating_sub(shown);
    let start = place.map_or(last, |place| last.min(place.named_at.saturating_sub(before)));
    let lines = output.lines().skip(start).take(shown).map(|line| words::shortened(line, LINE_CHARS_MAX));
    words::plain_lines(lines.collect::<Vec<_>>().join("\n").trim_matches('\n'))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_tool_s_form_leads_to_its_line() {
        let files = [
            "src/a.rs",
            "src/b.rs",
            "my app/t.py",
            "web/src/[id].ts",
            "pay/a_test.go",
            "src/p/A.java",
            "os.py",
        ];
        let files = files.map(|it| RepoPath::new(it).unwrap());
        for (output, expected) in [
            ("warning: unused\n --> src/b.rs:1:5\nerror[E0061]: no\n  --> src/a.rs:12:5", "src/a.rs:12"),
            ("thread 'it' panicked at src/a.rs:7:9:", "src/a.rs:7"),
            ("  File \"/usr/lib/os.py\", line 3\n  File \"my app/t.py\", line 8, in it", "my app/t.py:8"),
            ("  File \"os.py\", line 3, in outer\n  File \"my app/t.py\", line 9, in inner", "my app/t.py:9"),
            ("E   assert 1 == 2\n\nmy app/t.py:14: AssertionError", "my app/t.py:14"),
            ("src/[id].ts(3,17): error TS2554: Expected 2 arguments", "web/src/[id].ts:3"),
            ("web\\src\\[id].ts:4:1 - error TS2304", "web/src/[id].ts:4"),
            ("./pay/a_test.go:9:2: undefined: Levy", "pay/a_test.go:9"),
            ("--- FAIL: TestIt (0.00s)\n    a_test.go:21: got 3", "pay/a_test.go:21"),
            ("src/p/A.java:5: error: cannot find symbol", "src/p/A.java:5"),
            ("[ERROR] src/p/A.java:[6,9] cannot find symbol", "src/p/A.java:6"),
            ("\tat p.A.total(A.java:30)", "src/p/A.java:30"),
            ("listening on localhost:8080 at 12:30, see src/gone.rs:4", ""),
        ] {
            let first = places(output, &files).first().map(|it| format!("{}:{}", it.path, it.line));
            assert_eq!(first.unwrap_or_default(), expected, "{output}");
        }
    }
}
