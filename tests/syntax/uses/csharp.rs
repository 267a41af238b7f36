use super::check;

#[test]
fn members_are_found_in_the_files_that_namespaces_lead_to() {
    check(
        r#"
//- src/Shop/Db/Pool.cs
namespace Shop.Db;
public class Pool : IDisposable
{
-    public const int Spare = 2;
-    public int Size { get; set; }
    public int Idle { get; set; }
-    public Pool(int size) {}
+    public Pool(int size, string name) {}
    public Pool() {}
-    public void Get(int a) {}
+    public void Get(int a, int b = 1) {}
-    public void Put(int count) {}
+    public void Put(int number) {}
-    static void Drain() {}
    public Task<Slot> FirstAsync() => null;
>    void Run() { Drain(); } !! Remove Pool.Drain
>    void Stop() { this.Put(count: 1); } !! Pool.Put: `count` is no longer accepted
}
//- src/Shop/Db/Slot.cs
namespace Shop.Db;
public class Slot
{
-    public void Wake() {}
}
//- src/Shop/Db/Part.cs
namespace Shop.Db;
public partial class Part
{
-    public static void Elsewhere() {}
}
//- test/Shop.Tests/PoolTests.cs
>using Shop.Db;
>namespace Shop.Tests;
>class PoolTests
>{
>    async Task Show(Pool? pool)
>    {
>        var made = new Pool(1); !! Pool.Pool: it does not give `name`
>        var other = new Pool { Idle = 1 };
>        var third = new Pool { Size = 1 }; !! Remove Pool.Size
>        var room = Pool.Spare; !! Remove Pool.Spare
>        pool.Get(1);
>        pool?.Put(1);
>        (await made.FirstAsync()).Wake(); !! Remove Slot.Wake
>        Part.Elsewhere();
>    }
>}
"#,
    );
}
