//! Strings and numbers inside names, which must not reach a team server.

use elbow::syntax::shared_name;

use crate::path;
use crate::uses::Lanes;

#[test]
fn a_shared_name_ends_before_its_first_literal() {
    for (file, name, shared) in [
        ("a.ts", "Routes.\"KEY\".get", "Routes"),
        ("a.rs", "Pool::T<123>::get", "Pool"),
        ("a.rs", "Pool::From<&'a u8>::from", "Pool::From<&'a u8>::from"),
        ("a.cc", "Pool::operator==", "Pool::operator=="),
        ("a.yaml", "jobs.test", ""),
    ] {
        assert_eq!(shared_name(&path(file), name), shared);
    }
}

#[test]
fn a_shared_summary_holds_no_literal_name() {
    let lanes = Lanes::new(
        r#"
//- a.ts
export interface Keys {
+  "SECRET": number;
}
+export class Vault implements Keys { "SECRET" = 1; 4711() {} }
export class Safe {
+  "SECRET" = 1;
+  kept() {}
}
+declare module "SECRET" { function open(): Safe; const key: typeof open; }
//- a.rs
+impl T<4711> for Pool { fn get() {} }
//- a.json
-{}
+{"SECRET": 1}
"#,
    );
    let shared = serde_json::to_string(&lanes.their_summary().without_values()).unwrap();
    assert!(shared.contains("kept") && !shared.contains("SECRET") && !shared.contains("4711"), "{shared}");
}
