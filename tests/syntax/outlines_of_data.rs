//! The outlines of JSON, YAML, TOML, SQL and protobuf, and the data files that have none.

use elbow::model::limits;
use elbow::syntax::{Document, Language};

use crate::outlines::check;
use crate::{extents, parse, path};

#[test]
fn json() {
    check(
        "a.json",
        r#"
{
    "scripts": {
=> key scripts 2-4 | "scripts"
        "build:prod": "make"
=> key scripts."build:prod" 3-3 | "build:prod"
    },
    "editor.fontSize": [{"in": "a list"}]
=> key "editor.fontSize" 5-5 | "editor.fontSize"
}"#,
    );
}

#[test]
fn yaml() {
    check(
        "a.yaml",
        "
# What runs.
jobs:
=> key jobs 1-6 | jobs
    'test': &test
=> key jobs.test 3-6 | 'test'
        env: {CI: 1}
=> key jobs.test.env 4-4 | env
=> key jobs.test.env.CI 4-4 | CI
        steps:
=> key jobs.test.steps 5-6 | steps
            - run: make",
    );
}

#[test]
fn toml() {
    check(
        "a.toml",
        r#"
[target."cfg(unix)"]
=> table target."cfg(unix)" 1-2 | [target."cfg(unix)"]
libc = { version = "1" }
=> key target."cfg(unix)".libc 2-2 | libc
=> key target."cfg(unix)".libc.version 2-2 | version

[[bin]]
=> table bin 4-5 | [[bin]]
name = "shop"
=> key bin.name 5-5 | name"#,
    );
}

#[test]
fn sql() {
    check(
        "a.sql",
        r#"
-- People.
CREATE TABLE public."users" (
=> table users 1-4 | CREATE TABLE public."users"
    id serial PRIMARY KEY
=> column users.id 3-3 | id serial PRIMARY KEY
);
ALTER TABLE users ADD COLUMN age int;
=> impl users 5-5 | ALTER TABLE users ADD COLUMN age int
=> column users.age 5-5 | age int"#,
    );
}

#[test]
fn protobuf() {
    check(
        "a.proto",
        "
message Order {
=> struct Order 1-4 | message Order
    string id = 1;
=> field Order.id 2-2 | string id = 1
    oneof payment { string card = 2; }
=> field Order.card 3-3 | string card = 2
}
service Shop { rpc Buy(Order) returns (Order); }
=> interface Shop 5-5 | service Shop
=> method Shop.Buy 5-5 | rpc Buy(Order) returns (Order)",
    );
}

#[test]
fn a_key_with_a_dot_is_one_part_and_may_be_typed_without_quotes() {
    let outline = parse("a.json", "{\n\"a.b\": 1,\n\"a\": {\"c\": 2}\n}\n").outline();
    let dotted = outline.resolve(&path("a.json"), "a.b").unwrap();
    assert_eq!(dotted.name, "\"a.b\"");
    assert!(!outline.resolve(&path("a.json"), "a").unwrap().contains(&dotted));
}

#[test]
fn a_half_typed_data_file_keeps_its_outline() {
    for (file, before, after) in [
        ("a.json", "{\n  \"a\": {\n    \"b\": 1", "\n  },\n  \"c\": 2\n}\n"),
        ("a.yaml", "a:\n  b: 1", "\nc: 2\n"),
        ("a.toml", "[a]\nb = 1", "\n[c]\n"),
    ] {
        let clean = parse(file, format!("{before}{after}"));
        let mut document = clean.clone();
        for typed in [",", ", \"", ", \"x: ["] {
            document.update(format!("{before}{typed}{after}").as_bytes()).unwrap();
            assert_eq!(extents(&document), extents(&clean), "{file} {typed}");
        }
    }
}

#[test]
fn lock_files_and_huge_or_large_broken_data_files_are_not_read() {
    for file in ["package-lock.json", "web/pnpm-lock.yaml", "npm-shrinkwrap.json", "packages.lock.json"] {
        assert!(Language::of(&path(file)).is_none(), "{file}");
    }
    let read = |text: String| Document::parse(Language::of(&path("a.yaml")).unwrap(), text.as_bytes()).err();
    let keys = |bytes: usize| "a: 1\n".repeat(bytes / 5 + 1);
    assert!(read(keys(limits::MEND_DATA_BYTES_MAX)).is_none());
    assert_eq!(read(keys(limits::MEND_DATA_BYTES_MAX) + "{{ [").unwrap().message, "it is not valid YAML");
    assert!(read(keys(limits::PARSE_DATA_BYTES_MAX)).unwrap().message.contains("512 KiB"));
}
