use super::check;

#[test]
fn calls_are_judged_across_files_and_packages() {
    check(
        r#"
//- go.mod
module example.com/shop
//- pkg/db/db.go
package db
-func Connect(url string) {}
+func Connect(url string, timeout int) {}
-func Count() int { return 1 }
+func Count() (int, error) { return 1, nil }
-func Log(a string) {}
+func Log(a string, more ...string) {}
-func Typed(a, b int) {}
+func Typed(a int, b string) {}
-func Shifted() {}
-func Gone() {}
type Pool struct {
-	Size int
	Idle int
+	Busy bool
}
func New() *Pool { return nil }
//- pkg/db/pool.go
package db
-import "fmt"
+func Shifted() {}
-func (p *Pool) Acquire() {}
+func (p *Pool) Acquire(timeout int) {}
>func (p *Pool) Run() {
>	p.Acquire() !! Pool.Acquire: it does not give `timeout`
>	Connect("a") !! Connect: it does not give `timeout`
>	fmt.Println() !! Remove fmt
>}
//- main.go
>package main
>import (
>	"example.com/shop/pkg/db"
>	store "example.com/shop/pkg/db"
>	other "example.com/other/pkg/db"
>)
>type Mine struct{ *db.Pool }
>func run(mine Mine, unknown any) {
>	db.Connect("a") !! Connect: it does not give `timeout`
>	store.Connect("a") !! Connect: it does not give `timeout`
>	n := db.Count() !! Count: it takes 1 result of 2
>	db.Typed(1, 2) !! Typed: `b` has another type now
>	db.Gone() !! Remove Gone
>	pool := db.New()
>	pool.Acquire() !! Pool.Acquire: it does not give `timeout`
>	mine.Acquire() !! Pool.Acquire: it does not give `timeout`
>	_ = db.Pool{Size: 1} !! Pool: `Size` is no longer accepted
>	_ = &db.Pool{Idle: 1}
>	db.Connect("a", 1)
>	db.Log("db.Gone()") // db.Gone()
>	db.Shifted()
>	other.Connect("a")
>	unknown.Acquire()
>	db := other.New()
>	db.Gone()
>}
"#,
    );
}

#[test]
fn a_returned_call_and_a_declared_variable_count() {
    check(
        "
//- db.go
package db
type Pool struct{}
func New() *Pool { return nil }
-func (p *Pool) Size() int { return 1 }
+func (p *Pool) Size() (int, error) { return 1, nil }
var shared = New()
>func one() int { return shared.Size() } !! Pool.Size: it takes 1 result of 2
>func two() (int, error) { return shared.Size() }
",
    );
}
