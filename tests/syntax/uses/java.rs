use super::check;

#[test]
fn members_are_found_in_the_package_through_imports_and_from_tests() {
    check(
        r#"
//- core/src/main/java/shop/db/Pool.java
package shop.db;
public class Pool extends Base {
-  public static final int SPARE = 2;
  public static final int MAX = 9;
  public Slot slot;
-  public Pool(int size) {}
+  public Pool(int size, String name) {}
-  public void get(int a) {}
+  public void get(String a) {}
  public void get() {}
-  public int size() { return 1; }
+  private int size() { return 1; }
-  public static void drain() {}
-  public void lifted() {}
  public Slot first() { return slot; }
>  void run(int drain) {
>    drain(); !! Remove Pool.drain
>    close(); !! Rename Base.close
>    size();
>    new Thread() { public void run() { drain(); } };
>  }
}
//- core/src/main/java/shop/db/Base.java
package shop.db;
public class Base {
-  void close() {}
+  public void lifted() {}
}
//- core/src/main/java/shop/db/Slot.java
package shop.db;
public class Slot {
-  public int age;
  public int age() { return 1; }
}
//- core/src/main/java/shop/db/Gone.java
-package shop.db;
-public class Gone {}
//- core/src/test/java/shop/db/PoolTest.java
>package shop.db;
>class PoolTest {
>  int room = Pool.SPARE; !! Remove Pool.SPARE
>  int most = Pool.MAX;
>  Gone gone; !! Remove Gone
>}
//- web/src/main/java/shop/web/Page.java
>package shop.web;
>import shop.db.Pool;
>import static shop.db.Pool.drain; !! Remove Pool.drain
>class Page extends Library {
>  Pool shared;
>  void show(Pool pool) {
>    var made = new Pool(1); !! Pool.Pool: it does not give `name`
>    pool.get(1); !! Pool.get: `a` has another type now
>    pool.get();
>    pool.lifted();
>    made.size(); !! Pool.size: it is private now
>    int a = shared.first().age; !! Remove Slot.age
>    int b = this.shared.slot.age();
>  }
>}
"#,
    );
}

#[test]
fn implementations_follow_their_interface() {
    check(
        "
//- shop/Store.java
package shop;
interface Store {
-  void put(int a);
+  void put(int a, int b);
+  void clear();
+  default void flush() {}
}
//- shop/Disk.java
>package shop;
>class Disk implements Store { !! Store: it does not implement `clear`
>  @Override public void put(int a) {} !! Store.put: it has 1 parameter and needs 2
>}
>abstract class Half implements Store {}
",
    );
}
