//! What a merge by tokens keeps, and what it refuses.

use elbow::engine::merging::{NoProposal, Versions, propose};
use elbow::lanes::Text;
use elbow::model::RepoPath;

pub fn proposal(path: &str, versions: [&str; 3]) -> Result<String, NoProposal> {
    let [base, ours, theirs] = versions.map(|text| Text::new(text.into()).unwrap());
    let result = propose(&RepoPath::new(path).unwrap(), &Versions { base, ours, theirs })?;
    Ok(String::from_utf8(result.bytes().to_vec()).unwrap())
}

#[test]
fn changes_that_do_not_contradict_each_other_are_both_kept() {
    let cases = [
        ("a.txt", ["a\nb\n", "A\nb\n", "a\nB\n"], "A\nB\n"),
        ("a.txt", ["one two three\n", "1 two three\n", "one two 3\n"], "1 two 3\n"),
        ("a.txt", ["a", "a\nb", "a\nc"], "a\nb\nc"),
        ("a.py", ["f(a)\n", "f(a, b=1)\n", "f(a, c=2)\n"], "f(a, b=1, c=2)\n"),
        (
            "a.py",
            ["x = 1\n", "import a\nimport b\nx = 1\n", "import c\nimport a\nx = 1\n"],
            "import a\nimport b\nimport c\nx = 1\n",
        ),
        ("a.py", ["f(a, b)\n", "f(\n    a,\n    b\n)\n", "f(a, c)\n"], "f(\n    a,\n    c\n)\n"),
        ("a.py", ["f(a)\n", "f(b)\n", "f(b + 1)\n"], "f(b + 1)\n"),
        ("a.py", ["x = f(1)\n", "if a:\n    x = f(1)\n", "x = f(2)\n"], "if a:\n    x = f(2)\n"),
        (
            "a.json",
            ["{\n  \"a\": 1\n}\n", "{\n  \"a\": 1,\n  \"b\": 2\n}\n", "{\n  \"a\": 1,\n  \"c\": 3\n}\n"],
            "{\n  \"a\": 1,\n  \"b\": 2,\n  \"c\": 3\n}\n",
        ),
        (
            "a.rs",
            [
                "fn a() {\n}\n",
                "fn a() {\n}\n\n#[test]\nfn b() {\n}\n",
                "fn a() {\n}\n\n#[test]\nfn c() {\n}\n",
            ],
            "fn a() {\n}\n\n#[test]\nfn b() {\n}\n\n#[test]\nfn c() {\n}\n",
        ),
    ];
    for (path, versions, expected) in cases {
        assert_eq!(proposal(path, versions).as_deref(), Ok(expected), "{versions:?}");
    }
}

#[test]
fn changes_that_contradict_each_other_get_no_proposal() {
    let cases = [
        ["x = 1\n", "x = 2\n", "x = 3\n"],
        ["v 1.2.0\n", "v 1.3.0\n", "v 1.2.1\n"],
        ["a\n", "a\nsize = 1\n", "a\nsize = 2\n"],
        ["a\nf(x, y)\nb\n", "a\nb\n", "a\nf(x, z)\nb\n"],
        ["f(a)\n", "f(a, b=1)\n", "f(a, b=2)\n"],
        // Nothing says whether the new line belongs inside the new block.
        ["a()\nb()\n", "if c:\n    a()\n    b()\n", "a()\nd()\nb()\n"],
        ["", "one\n", "two\n"],
    ];
    for versions in cases {
        let result = proposal("a.txt", versions);
        assert!(matches!(result, Err(NoProposal::Contradiction { .. })), "{versions:?}: {result:?}");
    }
}

#[test]
fn a_result_must_parse_and_define_nothing_twice() {
    let twice = ["x = 1\n", "x = 1\ndef f(a):\n    pass\n", "x = 1\ndef f(b):\n    return b\n"];
    assert_eq!(proposal("a.py", twice), Err(NoProposal::DefinedTwice("f".into())));
    let two_endings =
        ["if a:\n    b()\n", "if a:\n    b()\nelse:\n    c()\n", "if a:\n    b()\nelif d:\n    e()\n"];
    assert_eq!(proposal("a.py", two_endings), Err(NoProposal::DoesNotParse));
}
