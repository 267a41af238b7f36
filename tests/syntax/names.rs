//! From a line or a typed name to a symbol.

use elbow::model::ErrorCode;

use crate::{parse, path};

const POOL: &str = "\
struct Pool { size: u8 }
impl Pool {
    #[cfg(unix)]
    fn open() {}

    #[cfg(windows)]
    fn open() {}
}

impl Display for Pool { fn fmt() {} }
impl From<u8> for Pool { fn from() {} }
impl From<u16> for Pool { fn from() {} }
";

#[test]
fn a_name_may_be_shortened_while_it_stays_unique() {
    let outline = parse("a.rs", POOL).outline();
    for (wanted, name) in [
        ("Pool", "Pool"),
        ("open", "Pool::open"),
        ("Pool.open", "Pool::open"),
        ("Pool::fmt", "Pool::Display::fmt"),
        ("From<u8>::from", "Pool::From<u8>::from"),
    ] {
        assert_eq!(outline.resolve(&path("a.rs"), wanted).unwrap().name, name);
    }
    assert_eq!(outline.named("Pool::open").count(), 2);
}

#[test]
fn an_unclear_name_gets_candidates_and_a_misspelt_one_a_suggestion() {
    let outline = parse("a.rs", POOL).outline();
    let unclear = outline.resolve(&path("a.rs"), "Pool::from").unwrap_err();
    assert_eq!(unclear.code, ErrorCode::AmbiguousSymbol);
    assert!(unclear.message.ends_with("`Pool::From<u16>::from`, `Pool::From<u8>::from`"), "{unclear}");
    let misspelt = outline.resolve(&path("a.rs"), "opne").unwrap_err();
    assert_eq!(misspelt.code, ErrorCode::UnknownSymbol);
    assert_eq!(misspelt.hint.unwrap(), "did you mean `Pool::open`?");
}

#[test]
fn a_line_belongs_to_the_innermost_definition_that_does_not_share_it() {
    let outline = parse("a.rs", POOL).outline();
    let owners = [0, 2, 4, 7, 8].map(|line| outline.innermost(line).map(|it| it.name.as_str()));
    assert_eq!(owners, [Some("Pool"), Some("Pool::open"), Some("Pool"), Some("Pool"), None]);
}
