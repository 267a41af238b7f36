//! Seeded random changes: nothing is lost by a proposal or by stepping aside.

use std::fs;
use std::process::Command;

use elbow::engine::merging::{Part, Source, Versions, step_aside};
use elbow::lanes::Text;
use elbow::model::RepoPath;
use elbow::syntax::{Document, Language};
use fastrand::Rng;

use super::proposals::proposal;

/// Changes some lines of calls. Every word that it adds is new, and starts with `side`.
fn edit(rng: &mut Rng, base: &[Vec<String>], side: char) -> Vec<Vec<String>> {
    let mut lines = base.to_vec();
    for step in 0..rng.usize(1..4) {
        let (row, word) = (rng.usize(..lines.len()), format!("{side}{step}"));
        let column = rng.usize(..lines[row].len());
        match rng.u8(..6) {
            0 => lines.insert(row, vec![word, "same".into()]),
            1 => lines[row].insert(column + 1, word),
            2 => lines[row][column] = word,
            3 if lines[row].len() > 1 => drop(lines[row].remove(column)),
            4 if lines.len() > 1 => drop(lines.remove(row)),
            _ => lines.push(vec![word]),
        }
    }
    lines
}

#[test]
fn a_proposal_never_drops_or_doubles_a_token_that_only_one_side_added() {
    let mut resolved = 0;
    for seed in 0..3_000 {
        let rng = &mut Rng::with_seed(seed);
        let word = |rng: &mut Rng| format!("b{}", rng.u8(..12));
        let base: Vec<Vec<_>> =
            (0..rng.u8(1..5)).map(|_| (0..rng.u8(1..5)).map(|_| word(rng)).collect()).collect();
        let (ours, theirs) = (edit(rng, &base, 'o'), edit(rng, &base, 't'));
        let call = |words: &Vec<String>| format!("{}({})\n", words[0], words[1..].join(", "));
        let texts = [&base, &ours, &theirs].map(|lines| lines.iter().map(call).collect::<String>());
        let Ok(result) = proposal("a.txt", texts.each_ref().map(String::as_str)) else { continue };
        resolved += usize::from(conflicts(&texts) > 0);
        let count = |text: &str, word: &str| {
            text.split(|it: char| !it.is_alphanumeric()).filter(|it| *it == word).count()
        };
        for added in ours.iter().chain(&theirs).flatten().filter(|word| word.starts_with(['o', 't'])) {
            assert_eq!(count(&result, added), 1, "seed {seed}: {added} in {result:?} from {texts:#?}");
        }
        for line in result.lines() {
            assert!(
                line.matches('(').count() == 1 && line.ends_with(')'),
                "seed {seed}: {result:?} from {texts:#?}"
            );
        }
    }
    assert!(resolved > 500, "only {resolved} conflicts got a proposal");
}

fn conflicts(texts: &[String; 3]) -> usize {
    let [base, ours, theirs] = texts.clone().map(|text| Text::new(text.into()).unwrap());
    Versions { base, ours, theirs }.parts().iter().filter(|part| matches!(part, Part::Conflict(_))).count()
}

/// A file's name, what stands before and after its definitions, what parts them, and one of them.
const LAYOUTS: [[&str; 5]; 5] = [
    ["a.py", "import os\n\n\n", "", "\n\n", "def NAME(a):\n    return a\n"],
    ["a.py", "class Cart:\n", "", "\n", "    # About NAME.\n    def NAME(self):\n        return 1\n"],
    ["a.rs", "impl Cart {\n", "}\n", "\n", "    #[inline]\n    fn NAME() {\n        work();\n    }\n"],
    ["a.ts", "", "", "\n", "export function NAME() {\n  return 1;\n}\n"],
    ["a.go", "package a\n\n", "", "\n", "func NAME() int {\n\treturn 1\n}\n"],
];

/// My text after stepping aside from ana's, whose new names start with `t` as mine do with `o`.
fn stepped_aside(path: &str, texts: &[String; 3]) -> Option<String> {
    let language = Language::of(&RepoPath::new(path).unwrap()).unwrap();
    let [base, ours, theirs] = texts.clone().map(|text| Text::new(text.into()).unwrap());
    let (outline, versions) =
        (Document::parse(language, ours.bytes()).unwrap().outline(), Versions { base, ours, theirs });
    let lines = versions.parts().into_iter().find_map(|part| match part {
        Part::Conflict(conflict) => Some(conflict.our_lines),
        Part::Clean(_) => None,
    });
    let string = |text: &Text| String::from_utf8(text.bytes().to_vec()).unwrap();
    let is_mine = |name: &str| name.rsplit(['.', ':']).next().unwrap().starts_with('o');
    let merges = |text: &Text| conflicts(&[texts[0].clone(), string(text), texts[2].clone()]) == 0;
    let source = Source { language, text: &versions.ours, outline: &outline };
    step_aside(source, &lines?, is_mine, merges).map(|moved| string(&moved.text))
}

/// Each definition that has no members, with its lines.
fn definitions(path: &str, text: &str) -> Vec<(String, Vec<String>)> {
    let document =
        Document::parse(Language::of(&RepoPath::new(path).unwrap()).unwrap(), text.as_bytes()).unwrap();
    assert!(document.is_valid(), "{text}");
    let lines: Vec<_> = text.lines().map(str::to_owned).collect();
    let own = |it: &elbow::syntax::Definition| match it.name.as_str() {
        "Cart" => Vec::new(),
        _ => lines[it.lines.start as usize..it.lines.end as usize].to_vec(),
    };
    let mut all: Vec<_> =
        document.outline().definitions.iter().map(|it| (it.name.clone(), own(it))).collect();
    all.sort();
    all
}

#[test]
fn after_a_step_aside_the_file_has_the_same_definitions_and_gits_merge_is_clean() {
    let (folder, mut moved) = (tempfile::tempdir().unwrap(), 0);
    for seed in 0..200 {
        let rng = &mut Rng::with_seed(seed);
        let [path, head, tail, gap, definition] = LAYOUTS[rng.usize(..LAYOUTS.len())];
        let base: Vec<_> = (0..rng.u8(1..5)).map(|number| format!("b{number}")).collect();
        let (spot, has_final_newline) = (rng.usize(..=base.len()), rng.u8(..5) > 0);
        let texts = [("", 0), ("o", rng.u8(1..3)), ("t", rng.u8(1..3))].map(|(side, added)| {
            let mut names = base.clone();
            names.splice(spot..spot, (0..added).map(|number| format!("{side}{number}")));
            let all: Vec<_> = names.iter().map(|name| definition.replace("NAME", name)).collect();
            let text = format!("{head}{}{tail}", all.join(gap));
            if has_final_newline { text } else { text.trim_end().to_owned() }
        });
        let Some(mine) = stepped_aside(path, &texts) else { continue };
        moved += 1;
        assert_eq!(definitions(path, &mine), definitions(path, &texts[1]), "seed {seed}");
        for (name, text) in [("base", &texts[0]), ("mine", &mine), ("theirs", &texts[2])] {
            fs::write(folder.path().join(name), text).unwrap();
        }
        let git = Command::new("git")
            .args(["merge-file", "-p", "mine", "base", "theirs"])
            .current_dir(&folder)
            .output();
        assert!(git.unwrap().status.success(), "seed {seed}: {mine} from {texts:#?}");
    }
    assert!(moved > 170, "only {moved} stepped aside");
}

#[test]
fn there_is_no_step_aside_where_order_could_matter() {
    let cases = [
        ("a.py", "def b():\n    pass\n", "def o(x=b()):\n    pass\n"),
        ("a.py", "def b(f):\n    return f\n", "@b\ndef o():\n    pass\n"),
        ("a.py", "@app.route('/a')\ndef b():\n    pass\n", "@app.route('/<x>')\ndef o():\n    pass\n"),
        ("a.py", "class B:\n    pass\n", "class o(B):\n    pass\n"),
        ("a.py", "def b():\n    pass\n\nmain()\n", "def o():\n    pass\n"),
        ("a.py", "def b():\n    pass\n", "o = 1\n"),
        ("a.rs", "macro_rules! b {\n    () => {};\n}\n", "fn o() {\n    b!();\n}\n"),
    ];
    for (path, base, mine) in cases {
        let theirs = if path == "a.py" { "def t():\n    return 2\n" } else { "fn t() {}\n" };
        let texts = [base.to_owned(), format!("{base}\n{mine}"), format!("{base}\n{theirs}")];
        assert_eq!((conflicts(&texts), stepped_aside(path, &texts)), (1, None), "{mine}");
    }
    let base = "def b():\n    pass\n";
    let texts = [
        base.to_owned(),
        format!("{base}\ndef o():\n    b()\n"),
        format!("{base}\ndef t():\n    return 2\n"),
    ];
    assert_eq!(stepped_aside("a.py", &texts), Some(format!("def o():\n    b()\n\n{base}")));
    let [base, mine, theirs] = texts;
    let unended = [base.clone(), mine.trim_end().to_owned(), theirs];
    assert_eq!(stepped_aside("a.py", &unended), Some(format!("def o():\n    b()\n\n{base}")));
}
