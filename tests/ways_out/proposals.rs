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
        (
            "a.md",
            ["## 1\n", "## 1\n\n### Added\n\n- Search\n", "## 1\n\n### Added\n\n- Dark mode\n"],
            "## 1\n\n### Added\n\n- Search\n- Dark mode\n",
        ),
        (
            "a.py",
            [
                "def a():\n  x()\n  y()\n  z(1)\n",
                "def b():\n  x()\n  y()\n  z(2)\n",
                "def a():\n  x()\n  y()\n  z(1)\n  w()\n",
            ],
            "def b():\n  x()\n  y()\n  z(2)\n  w()\n",
        ),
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
        // Their line would end up in our new function.
        ["def a():\n  x()\n", "def a():\n  x(1)\ndef b():\n  y()\n", "def a():\n  x()\n  z()\n"],
        // Their line would end up in the function that we extracted.
        [
            "def a():\n  x()\n  y()\n  return 1\n",
            "def a():\n  b()\n  return 1\n\ndef b():\n  x()\n  y()\n",
            "def a():\n  x()\n  y()\n  z()\n  return 1\n",
        ],
        ["flask\n", "flask\nredis>=5\nrq\n", "flask\ncelery\nredis==4.6\n"],
        ["x = f(a)\n", "# x = f(a)\n", "x = f(a); y = 2\n"],
        ["if a == b:\n", "if not a == b:\n", "if a != b:\n"],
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
    let two_values =
        ["fn f() {\n    a();\n}\n", "fn f() {\n    a();\n    one\n}\n", "fn f() {\n    a();\n    two\n}\n"];
    assert_eq!(proposal("a.rs", two_values), Err(NoProposal::DoesNotParse));
}

#[test]
fn additions_at_one_spot_stay_in_the_blocks_that_they_were_written_for() {
    // The text above the spot, what must come first, what must come second, and the text below.
    let cases = [
        (
            "a.py",
            "class A:\n    x = 1\n",
            "\n    def b(self):\n        pass\n",
            "\n\ndef c():\n    pass\n",
            "",
        ),
        ("a.py", "def a():\n    x()\n", "    cleanup()\n", "\ndef b():\n    y()\n", ""),
        (
            "a.py",
            "x = 1\n\n",
            "def other():\n    return 1\n\n",
            "@login_required\n",
            "def view():\n    pass\n",
        ),
        ("a.py", "x = 1\n\n", "def other():\n    return 1\n\n", "# About view.\n", "def view():\n    pass\n"),
        ("a.py", "if a:\n    x()\n", "    z()\n", "else:\n    y()\n", ""),
        ("a.py", "if a:\n    x()\n", "else:\n    y()\n", "if b:\n    z()\n", ""),
        ("a.py", "def f():\n    y = 1\n", "    print(y)\n", "    return y\n", ""),
        ("a.py", "def f(\n    a,\n", "    name: str,\n", "    x=1,\n", "):\n    pass\n"),
        ("a.py", "f(a", ", b", ", t=1", ")\n"),
        ("a.rs", "fn a() {\n    x();\n", "    cleanup();\n", "}\n\nfn b() {\n    y();\n", "}\n"),
        ("a.toml", "[a]\nx = 1\n", "z = 2\n", "\n[b]\ny = 1\n", ""),
        ("a.yml", "a:\n  x: 1\n", "  z: 2\n", "b:\n  y: 1\n", ""),
        ("a.md", "## One\n", "- more\n", "\n## Two\n- other\n", ""),
    ];
    for (path, above, first, second, below) in cases {
        let [base, one, other, both] =
            ["", first, second, &format!("{first}{second}")].map(|added| format!("{above}{added}{below}"));
        for sides in [[&base, &one, &other], [&base, &other, &one]] {
            assert_eq!(proposal(path, sides.map(String::as_str)).as_ref(), Ok(&both), "{sides:?}");
        }
    }
}
