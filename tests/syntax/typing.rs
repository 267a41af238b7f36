//! Outlines while a text changes, and while it is broken.

use fastrand::Rng;

use crate::{extents, parse};

/// How to write a type around some methods, with `N` for a number. A method's body is one `LINE`.
struct Sample {
    file: &'static str,
    open: &'static str,
    method: &'static str,
    close: &'static str,
    line: &'static str,
}

const SAMPLES: [Sample; 12] = [
    Sample {
        file: "a.rs",
        open: "impl TypeN {\n",
        method: "    /// Größe 🦀\n    #[inline]\n    fn mN(&self) {\nLINE    }\n\n",
        close: "}\n\nconst AN: u8 = 1;\n\n",
        line: "        let größe = call(\"日本語\", [1, 2]);\n",
    },
    Sample {
        file: "a.py",
        open: "class TypeN:\n",
        method: "    # Größe 🐍\n    @cached\n    def mN(self):\n        \"\"\"Says.\"\"\"\nLINE\n",
        close: "AN = 1\n\n",
        line: "        größe = call(\"日本語\", [1, 2])\n",
    },
    Sample {
        file: "a.tsx",
        open: "export class TypeN {\n",
        method: "    // Größe 🎈\n    mN(a: number) {\nLINE    }\n\n",
        close: "}\n\nconst AN = () => <p />;\n\n",
        line: "        const größe = call(\"日本語\", [1, 2]);\n",
    },
    Sample {
        file: "a.go",
        open: "type TypeN struct{}\n\n",
        method: "// Größe 🐹\nfunc (t *TypeN) mN() {\nLINE}\n\n",
        close: "const AN = 1\n\n",
        line: "    größe := call(\"日本語\", a[1])\n",
    },
    Sample {
        file: "a.java",
        open: "class TypeN {\n",
        method: "    // Größe\n    @Test\n    void mN(int a) {\nLINE    }\n\n",
        close: "}\n\n",
        line: "        size = call(\"日本語\", a[1]);\n",
    },
    Sample {
        file: "a.cs",
        open: "class TypeN\n{\n",
        method: "    /// Größe\n    [Fact]\n    void mN(int a)\n    {\nLINE    }\n\n",
        close: "}\n\n",
        line: "        size = call(\"日本語\", a[1]);\n",
    },
    Sample {
        file: "a.c",
        open: "struct TypeN { int a; };\n\n",
        method: "// Größe\nstatic int *mN(int a) {\nLINE}\n\n",
        close: "#define AN 1\n\n",
        line: "    size = call(\"日本語\", a[1]);\n",
    },
    Sample {
        file: "a.cpp",
        open: "class TypeN {\n",
        method: "    // Größe\n    void mN(int a) {\nLINE    }\n\n",
        close: "};\n\n",
        line: "        size = call(\"日本語\", a[1]);\n",
    },
    Sample {
        file: "a.rb",
        open: "class TypeN\n",
        method: "    # Größe\n    def mN(a)\nLINE    end\n\n",
        close: "end\n\n",
        line: "        size = call(\"日本語\", [1, 2])\n",
    },
    Sample {
        file: "a.php",
        open: "class TypeN {\n",
        method: "    // Größe\n    function mN($a) {\nLINE    }\n\n",
        close: "}\n\n",
        line: "        $size = call(\"日本語\", [1, 2]);\n",
    },
    Sample {
        file: "a.kt",
        open: "class TypeN {\n",
        method: "    // Größe\n    fun mN(a: Int) {\nLINE    }\n\n",
        close: "}\n\n",
        line: "        val size = call(\"日本語\", a[1])\n",
    },
    Sample {
        file: "a.swift",
        open: "class TypeN {\n",
        method: "    // Größe\n    func mN(a: Int) {\nLINE    }\n\n",
        close: "}\n\n",
        line: "        let size = call(\"日本語\", [1, 2])\n",
    },
];

impl Sample {
    fn numbered(&self, template: &str, number: usize) -> String {
        template.replace("LINE", &self.line.repeat(1 + number % 3 * 6)).replace('N', &number.to_string())
    }

    fn text(&self) -> String {
        let class = |class: usize| {
            let methods: String =
                (0..6).map(|method| self.numbered(self.method, 10 * class + method)).collect();
            self.numbered(self.open, class) + &methods + &self.numbered(self.close, class)
        };
        let opening = if self.file.ends_with(".php") { "<?php\n" } else { "" };
        opening.to_owned() + &(1..4).map(class).collect::<String>()
    }

    fn edit(&self, text: &mut String, rng: &mut Rng) {
        let at = text.floor_char_boundary(rng.usize(..=text.len()));
        let line = text[..at].rfind('\n').map_or(0, |newline| newline + 1);
        let lines: usize = text[line..].split_inclusive('\n').take(rng.usize(1..9)).map(str::len).sum();
        match rng.u8(..6) {
            0 => text
                .insert_str(at, rng.choice(["(", "{", "}", "\"", "[", "\n", "é", "x", " ", "\n\n"]).unwrap()),
            1 => text.replace_range(at..text.ceil_char_boundary(at + 1), ""),
            2 => text.replace_range(line..line + lines, ""),
            3 => text.insert_str(line, self.line),
            4 => text.insert_str(line, &self.numbered(self.method, rng.usize(100..999))),
            _ => text.insert_str(line, &(self.numbered(self.close, 7) + &self.numbered(self.open, 8))),
        }
    }
}

#[test]
fn once_the_text_is_valid_an_update_equals_a_fresh_parse() {
    for (seed, sample) in (0..24).zip(SAMPLES.iter().cycle()) {
        let mut rng = Rng::with_seed(seed);
        let mut valid = sample.text();
        let (mut text, mut document) = (valid.clone(), parse(sample.file, &valid));
        let mut compared = 0;
        for step in 0..60 {
            if rng.u8(..3) == 0 {
                text.clone_from(&valid);
            }
            // Several at once, as when one lane's outline is derived from another's.
            (0..rng.choice([0, 1, 1, 1, 3]).unwrap()).for_each(|_| sample.edit(&mut text, &mut rng));
            document.update(text.as_bytes()).unwrap();
            let fresh = parse(sample.file, &text);
            if fresh.is_valid() {
                assert_eq!(document.outline(), fresh.outline(), "seed {seed}, step {step}");
                valid.clone_from(&text);
                compared += 1;
            }
        }
        assert!(compared > 5, "seed {seed}");
    }
}

#[test]
fn an_unclosed_bracket_or_string_changes_no_definition() {
    for sample in &SAMPLES {
        let text = sample.text();
        let clean = parse(sample.file, &text);
        for (at, _) in text.match_indices(sample.line).step_by(25) {
            for typed in [" + call(", " + [", " {", " + \"open", " }"] {
                let (mut document, mut broken) = (clean.clone(), text.clone());
                for (offset, character) in typed.char_indices() {
                    broken.insert(at + sample.line.len() - 1 + offset, character);
                    document.update(broken.as_bytes()).unwrap();
                    assert_eq!(extents(&document), extents(&clean), "{} {typed} at {at}", sample.file);
                }
                assert_eq!(
                    extents(&parse(sample.file, &broken)),
                    extents(&clean),
                    "fresh {} {typed} at {at}",
                    sample.file
                );
            }
        }
    }
}

#[test]
fn a_broken_line_does_not_freeze_the_rest_of_the_file() {
    let mut text = "def first():\n    call(\n\ndef second():\n    pass\n".to_owned();
    let mut document = parse("a.py", &text);
    for character in "\ndef third():\n    pass\n".chars() {
        text.push(character);
        document.update(text.as_bytes()).unwrap();
    }
    assert_eq!(extents(&document), ["first 1-2", "second 4-5", "third 7-8"]);
}

#[test]
fn a_half_typed_signature_still_names_its_function() {
    assert_eq!(extents(&parse("a.py", "class A:\n    def b(self, x:\n        pass\n")), ["A 1-3", "A.b 2-3"]);
    assert_eq!(extents(&parse("a.rs", "fn a(x: {\n    1\n}\n\nfn b() {}\n")), ["a 1-3", "b 5-5"]);
}
