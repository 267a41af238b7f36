//! The outlines of Java, C#, C, C++, Ruby, PHP, Kotlin and Swift.

use crate::outlines::check;
use crate::{extents, parse};

#[test]
fn java() {
    check(
        "A.java",
        "
package shop;
/** Lends. */
@Deprecated
public class Pool<T> {
=> class Pool 2-11 | public class Pool<T>
    static final int MAX = 9;
=> field Pool.MAX 5-5 | static final int MAX
    @Override
    public T get(int a) { return null; }
=> method Pool.get 6-7 | public T get(int a)
    Pool() {}
=> method Pool.Pool 8-8 | Pool()
    enum State { IDLE; void wake() {} }
=> enum Pool.State 9-9 | enum State
=> variant Pool.State.IDLE 9-9 | IDLE
=> method Pool.State.wake 9-9 | void wake()
    interface Store { void put(); }
=> interface Pool.Store 10-10 | interface Store
=> method Pool.Store.put 10-10 | void put()
}",
    );
}

#[test]
fn csharp() {
    check(
        "A.cs",
        "
namespace Shop.Db
{
    [Serializable]
    public class Pool
=> class Pool 3-9 | public class Pool
    {
        public int Size { get; set; }
=> field Pool.Size 6-6 | public int Size
        public T Get<T>(int a) => default;
=> method Pool.Get 7-7 | public T Get<T>(int a)
        ~Pool() {}
=> method Pool.~Pool 8-8 | ~Pool()
    }
    record Line(int Count);
=> class Line 10-10 | record Line(int Count)
}",
    );
}

#[test]
fn c() {
    check(
        "a.c",
        "
#define MAX(a, b) a
=> macro MAX 1-1 | #define MAX(a, b)
typedef struct pool_s {
=> struct pool_s 2-4 | typedef struct pool_s
=> struct pool_t 2-4 | typedef struct pool_s
    void (*done)(int);
=> field pool_t.done 3-3 | void (*done)(int)
} pool_t;
#ifdef __linux__
static pool_t **open_pool(void) { return 0; }
=> function open_pool 6-6 | static pool_t **open_pool(void)
#endif
int close_pool(pool_t *pool);
=> function close_pool 8-8 | int close_pool(pool_t *pool)
static const char *name = \"pool\";
=> variable name 9-9 | static const char *name",
    );
}

#[test]
fn cpp() {
    check(
        "a.h",
        "
namespace db {
=> module db 1-8 | namespace db
template <typename T>
class Pool {
=> class db::Pool 2-6 | template <typename T> class Pool
 public:
    T &get() const;
=> method db::Pool::get 5-5 | T &get() const
};
template <typename T> T &Pool<T>::get() const { return one; }
=> function db::Pool::get 7-7 | template <typename T> T &Pool<T>::get() const
}
TEST(Pool, Drains) {}
=> function TEST(Pool, Drains) 9-9 | TEST(Pool, Drains)",
    );
}

#[test]
fn a_macro_that_the_grammar_rejects_hides_no_definition_and_stops_no_update() {
    let mut text =
        "namespace db {\nclass Pool {\n  int size GUARDED_BY(lock);\n  void get() {}\n};\n}\n".to_owned();
    let mut document = parse("a.cc", &text);
    assert!(extents(&document).contains(&"db::Pool::get 4-4".to_owned()));
    for character in "void put() {}\n".chars() {
        text.push(character);
        document.update(text.as_bytes()).unwrap();
    }
    assert_eq!(extents(&document), extents(&parse("a.cc", &text)));
    assert_eq!(extents(&document).last().unwrap(), "put 7-7");
}

#[test]
fn ruby() {
    check(
        "a.rb",
        "
module Shop::Db
=> module Shop.Db 1-13 | module Shop::Db
    # Lends.
    class Pool
=> class Shop.Db.Pool 2-12 | class Pool
        MAX = 9
=> constant Shop.Db.Pool.MAX 4-4 | MAX
        attr_reader :size
=> field Shop.Db.Pool.size 5-5 | attr_reader :size
        def self.open(url)
=> method Shop.Db.Pool.open 6-8 | def self.open(url)
            new
        end
        private def full?
=> method Shop.Db.Pool.full? 9-11 | def full?
            true
        end
    end
end",
    );
}

#[test]
fn php() {
    check(
        "a.php",
        "
<?php
namespace Shop;
#[Entity]
final class Pool {
=> class Pool 3-8 | final class Pool
    const MAX = 9;
=> constant Pool::MAX 5-5 | const MAX
    private int $size = 1;
=> field Pool::size 6-6 | private int $size
    public function get(int $a): int { return 1; }
=> method Pool::get 7-7 | public function get(int $a): int
}
if (!function_exists('pool')) {
    function pool() {}
=> function pool 10-10 | function pool()
}",
    );
}

#[test]
fn kotlin() {
    check(
        "a.kt",
        "
package shop
class Pool(size: Int) {
=> class Pool 2-9 | class Pool(size: Int)
    val idle: Int = 1
=> field Pool.idle 3-3 | val idle: Int
    @Test
    fun `lends one`() {}
=> method Pool.\"lends one\" 4-5 | fun `lends one`()
    companion object {
        fun open() = Pool(1)
=> method Pool.open 7-7 | fun open()
    }
}
fun String.pool(): Pool = Pool(1)
=> function pool 10-10 | fun String.pool(): Pool",
    );
}

#[test]
fn swift() {
    check(
        "a.swift",
        "
@objc public class Pool {
=> class Pool 1-5 | public class Pool
    var size: Int { 1 }
=> field Pool.size 2-2 | var size: Int
    init(size: Int) {}
=> method Pool.init 3-3 | init(size: Int)
    static func == (a: Pool, b: Pool) -> Bool { true }
=> method Pool.== 4-4 | static func == (a: Pool, b: Pool) -> Bool
}
extension Pool: Store {
=> impl Pool 6-8 | extension Pool: Store
    func get() -> Int { 1 }
=> method Pool.get 7-7 | func get() -> Int
}",
    );
}
