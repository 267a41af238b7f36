//! A use is judged as it will stand once merged: among their locals, and on values of their types.

use super::check;

#[test]
fn my_line_has_the_types_that_they_gave_its_function() {
    check(
        "
//- src/lib.rs
-fn load(id: u32) -> u32 {}
+fn load(id: u64) -> u64 {}
-fn migrated(id: u32) {
+fn migrated(id: u64) {
>    load(id);
}
-fn returning() -> u32 {
+fn returning() -> u64 {
>    return load(1);
}
-fn other(id: u32, count: u8) {
+fn other(id: u32, count: u16) {
+    let unrelated = 1;
>    load(id); !! load: `id` has another type now
}
",
    );
}

#[test]
fn a_name_that_became_a_local_is_still_there_in_that_function() {
    check(
        "
//- app.py
-import os
-DB = 1
-def takes():
+def takes(DB):
+    import os
>    print(DB, os.sep)
def lacks():
    pass
>    print(DB) !! Remove DB
",
    );
}

#[test]
fn a_value_that_has_another_type_now_has_that_types_members() {
    check(
        "
//- db.py
class Old:
    size = 1
-    def close(self): ...
+class New:
+    def close(self): ...
-def connect() -> Old: ...
+def connect() -> New: ...
def legacy() -> Old: ...
-def run(pool: Old):
+def run(pool: New):
>    pool.close()
>    connect().close()
>    legacy().close() !! Remove Old.close
",
    );
}

#[test]
fn self_follows_a_type_that_was_renamed_and_edited_at_once() {
    check(
        "
//- db.py
-class Pool:
+class Helper:
+    size = 1
+class Pools:
+    idle = 2
    def close(self): ...
    def run(self):
        pass
>        self.close()
",
    );
}
