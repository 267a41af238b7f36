use super::{Lanes, check};

#[test]
fn a_new_required_parameter_breaks_calls_by_any_route() {
    check(
        "
//- src/app/__init__.py
from .db import connect as connect
//- src/app/db.py
-def connect(url): ...
+def connect(url, timeout): ...
>connect('here') !! connect: it does not give `timeout`
//- src/app/star.py
>from .db import *
>connect('a') !! connect: it does not give `timeout`
//- tests/test_db.py
>import app.db
>import app.db as store
>from app import connect, db
>from app.db import connect as dial
>connect('a') !! connect: it does not give `timeout`
>dial('a') !! connect: it does not give `timeout`
>db.connect('a') !! connect: it does not give `timeout`
>app.db.connect('a') !! connect: it does not give `timeout`
>store.connect(url='a') !! connect: it does not give `timeout`
>def test():
>    from app.db import connect as inner
>    assert f\"{inner('a')}\" !! connect: it does not give `timeout`
",
    );
}

#[test]
fn compatible_changes_and_fitting_uses_are_quiet() {
    check(
        "
//- db.py
-def optional(a): ...
+def optional(a, b=1, *rest, c=2): ...
-def reformatted(a, b): ...
+def reformatted(
+    a,  # first
+    b,
+): ...
def body(a):
-    return 1
+    return 2
-def grown(a): ...
+def grown(a, b): ...
-def injected(): ...
+@option('--name')
+def injected(name): ...
//- main.py
>from db import *
>optional(1), reformatted(1, 2), body(1), injected()
>grown(1, 2), grown(*pair), grown(1, **more)
",
    );
}

#[test]
fn look_alikes_are_quiet() {
    check(
        "
//- db.py
-def connect(url): ...
class Pool:
    size = 1
-    def acquire(self): ...
//- net.py
def connect(url): ...
//- main.py
>import socket
>from net import connect
>connect('a'), socket.connect('a'), 'connect(1)'  # connect(1)
>def run(pool):
>    pool.acquire()
//- shadow.py
import db
>def run(db):
>    db.connect(1)
>[db.connect(1) for db in all]
>run(connect=1)
",
    );
}

#[test]
fn arguments_are_judged_by_count_keyword_and_written_type() {
    check(
        "
//- db.py
class Row: ...
-def fewer(a, b): ...
+def fewer(a): ...
-def renamed(a, b): ...
+def renamed(a, c): ...
-def named(a, b): ...
+def named(a, *, b): ...
-def typed(a: int): ...
+def typed(a: str): ...
-def wider(a: int): ...
+def wider(a: float | None): ...
-def count() -> int: ...
+def count() -> Row: ...
//- main.py
>from db import *
>fewer(1, 2) !! fewer: it gives 2 arguments where 1 fit
>renamed(1, 2)
>renamed(1, b=2) !! renamed: `b` is no longer accepted
>named(1, b=2)
>named(1, 2) !! named: it gives 2 arguments where 1 fit
>typed(1) !! typed: `a` has another type now
>def run(n: int, unknown):
>    typed(n) !! typed: `a` has another type now
>    typed(unknown), wider(n), count()
>    total: int = count() !! count: the result has another type now
",
    );
}

#[test]
fn members_are_reached_through_self_bases_and_typed_values() {
    check(
        "
//- db.py
class Pool:
-    def __init__(self):
-        self.size = 1
+    def __init__(self, url):
+        self.idle = []
-    def acquire(self): ...
+    def acquire(self, timeout): ...
    @classmethod
-    def open(cls) -> Pool: ...
+    def open(cls, url) -> Pool: ...
-    def plain(self, a): ...
+    @staticmethod
+    def plain(a): ...
>    def run(self):
>        self.acquire() !! Pool.acquire: it does not give `timeout`
>        return self.size !! Remove Pool.size
def shared() -> Pool: ...
//- main.py
>from db import Pool, shared
>class Mine(Pool):
>    def run(self):
>        self.acquire() !! Pool.acquire: it does not give `timeout`
>        self.plain(1)
>def run(pool: Pool):
>    pool.acquire() !! Pool.acquire: it does not give `timeout`
>    Pool.acquire(pool) !! Pool.acquire: it does not give `timeout`
>    Pool.open() !! Pool.open: it does not give `url`
>    made = Pool() !! Pool.__init__: it does not give `url`
>    made.acquire() !! Pool.acquire: it does not give `timeout`
>    shared().acquire() !! Pool.acquire: it does not give `timeout`
",
    );
}

#[test]
fn a_member_that_is_still_inherited_is_not_gone() {
    check(
        "
//- db.py
class Base:
    pass
+    def pulled_up(self): ...
-    def pushed_down(self): ...
class Pool(Base):
    pass
-    def pulled_up(self): ...
+    def pushed_down(self): ...
class Table(dict):
    pass
-    def get(self, key): ...
class Proxy:
    def __getattr__(self, name): ...
-    def close(self): ...
//- main.py
>from db import *
>Pool().pulled_up(), Pool().pushed_down(), Table().get(1), Proxy().close()
",
    );
}

#[test]
fn renames_moves_and_removals_are_told_apart() {
    check(
        "
//- app/__init__.py
-from .db import exported
+from .util import exported
//- app/db.py
-import os
+from .util import forwarded
-def old(a):
+def new(a):
    return a + 1
def stays(): ...
-def moved(): ...
-def exported(): ...
-def forwarded(): ...
-class Gone:
-    def member(self): ...
>os.getcwd() !! Remove os
//- app/util.py
+def moved(): ...
+def exported(): ...
+def forwarded(extra): ...
//- app/before.py -> app/after.py
def inside(): ...
//- main.py
>import app
>from app import db
>from app.before import inside !! Move inside
>db.old(1) !! Rename old
>db.moved() !! Move moved
>db.Gone.member() !! Remove Gone
>app.exported()
>db.exported() !! Move exported
>db.forwarded() !! forwarded: it does not give `extra`
",
    );
}

#[test]
fn a_module_that_becomes_a_package_has_not_moved() {
    check(
        "//- db.py -> db/__init__.py\ndef connect(): ...\n//- main.py\n>from db import connect\n>connect()\n",
    );
}

#[test]
fn data_classes_enums_and_abstract_methods_count() {
    check(
        "
//- db.py
@dataclass
class Row:
    id: int
+    name: str
class Color(Enum):
    RED = 1
-    BLUE = 2
class Store(ABC):
    @abstractmethod
    def get(self): ...
+    @abstractmethod
+    def put(self): ...
//- main.py
>from db import *
>Row(1) !! Row: it does not give `name`
>Color.BLUE !! Remove Color.BLUE
>class Disk(Store): !! Store: it does not implement `put`
>    def get(self): ...
>class Partial(Store): ...
",
    );
}

#[test]
fn uses_that_were_there_before_are_theirs_to_update() {
    check(
        "
//- db.py
-def connect(): ...
+def connect(url): ...
//- main.py
from db import connect
>def first():
>    connect() !! connect: it does not give `url`
def second():
>    print()
    connect()
",
    );
}

#[test]
fn a_half_typed_file_removes_nothing() {
    check(
        "
//- db.py
-def first(a):
+def first(a, (
    return 1
def second():
+    print(\"\"\"
    return 2
def third(): ...
//- main.py
>from db import first, second, third
>first(1), second(), third()
",
    );
}

#[test]
fn import_cycles_end() {
    check(
        "//- a.py\nfrom b import *\nfrom b import x\n-y = 1\n//- b.py\nfrom a import *\nfrom a import x\n>x(), z()\n>y !! Remove y\n",
    );
}

#[test]
fn a_stale_use_has_both_signatures_and_both_places() {
    let lanes = Lanes::new(
        "
//- db.py
+import os
-def connect(url):
+def connect(url, timeout):
    return 'a secret body'
//- main.py
import db
>print('a secret argument', db.connect('a secret argument'))
",
    );
    let [stale] = &lanes.stale()[..] else { panic!("{:?}", lanes.stale()) };
    assert_eq!(stale.change.old_signature.as_deref(), Some("def connect(url)"));
    assert_eq!(stale.change.new_signature.as_deref(), Some("def connect(url, timeout)"));
    assert_eq!((stale.change.now.symbol.to_string(), stale.change.now.line), ("db.py:connect".to_owned(), 1));
    assert_eq!((stale.site.line, stale.site.columns.clone()), (1, 30..37));
    assert!(!serde_json::to_string(&[lanes.their_summary(), lanes.my_summary()]).unwrap().contains("secret"));
}

#[test]
fn my_edit_follows_a_file_that_they_moved() {
    check(
        "
//- old.py -> new.py
import os
def helper(): ...
-def grown(): ...
+def grown(a): ...
>helper(), os.getcwd()
>grown() !! grown: it does not give `a`
",
    );
}

#[test]
fn a_move_to_the_src_layout_keeps_every_import() {
    check(
        "//- app/__init__.py -> src/app/__init__.py\ndef run(): ...\n//- tests/a.py\n>import app\n>app.run()\n",
    );
}

#[test]
fn a_module_that_answers_for_old_names_has_not_lost_them() {
    check(
        "
//- db.py
-def kept(): ...
-def lost(a): ...
+DEPRECATED = {'kept': None}
def __getattr__(name): return DEPRECATED[name]
//- main.py
>from db import kept
>from db import lost !! Remove lost
",
    );
}

#[test]
fn a_class_that_became_an_alias_or_an_import_may_still_have_its_members() {
    check(
        "
//- db.py
-class Pool:
-    def acquire(self): ...
-class Row:
-    def get(self): ...
+from library import Pool
+Row = make_row()
//- main.py
>from db import Pool, Row
>Pool().acquire(), Row().get()
",
    );
}

#[test]
fn of_two_neighbours_that_went_only_one_was_renamed() {
    check(
        "
//- db.py
-def first(a):
-    return 1
-def second(a):
-    return 2
+def renamed(a):
+    return 2
//- main.py
>from db import first !! Remove first
>from db import second !! Rename second
",
    );
}

#[test]
fn values_are_known_by_super_fields_and_annotations() {
    check(
        "
//- db.py
class Pool:
    size = 1
+    def __init__(self, url): ...
-    def get(self): ...
+    def get(self, key): ...
//- main.py
>from db import Pool
>Pool() !! Pool.__init__: it does not give `url`
>class Mine(Pool):
>    def __init__(self, given: Pool, other):
>        super().get() !! Pool.get: it does not give `key`
>        self.given = given
>        self.made = None
>        self.made = Pool('a')
>        self.either = given
>        self.either = other
>    def run(self, quoted: 'Pool', union: Pool | None, optional: Optional[Pool], narrowed: Pool):
>        self.given.get() !! Pool.get: it does not give `key`
>        self.made.get() !! Pool.get: it does not give `key`
>        self.either.get()
>        quoted.get() !! Pool.get: it does not give `key`
>        union.get() !! Pool.get: it does not give `key`
>        optional.get() !! Pool.get: it does not give `key`
>        if isinstance(narrowed, Other): narrowed.get()
>class Mixed(Unknown, Pool):
>    def run(self): self.get()
",
    );
}

#[test]
fn code_that_is_ready_for_a_break_is_quiet() {
    check(
        "
//- db.py
-def gone(): ...
-def grown(): ...
+def grown(a, b): ...
//- main.py
>import db
>try:
>    from db import gone
>except ImportError:
>    gone = None
>if hasattr(db, 'gone'): db.gone()
>with pytest.raises(AttributeError): db.gone()
>with pytest.raises(TypeError): db.grown()
>with pytest.raises(TypeError): db.gone() !! Remove gone
>with pytest.raises(ValueError): db.grown() !! grown: it does not give `a`
",
    );
}

#[test]
fn names_and_arguments_that_come_by_other_means_are_quiet() {
    check(
        "
//- db.py
-A = 1
-B = 1
-C = 1
+A = B = 1
+def start():
+    global C
@dataclass
class Row:
    id: int
+    seen: str = field(init=False)
    size: int
@dataclass
class Own:
    id: int
+    size: int
    def __init__(self, id): ...
class Base:
-    def __init__(self, a): ...
+    def __init__(self, a, b): ...
@with_session
-def save(row, session=None): ...
+def save(row, session): ...
-def typed(a): ...
+def typed(a: int): ...
//- main.py
>from db import *
>@dataclass
>class Derived(Base):
>    a: int
>B, C, Row(1, 2), Own(1), Derived(1), save(1)
>def run(text: str):
>    text = int(text)
>    typed(text)
",
    );
}

#[test]
fn string_enums_and_models_list_all_their_members() {
    check(
        "
//- db.py
class Color(str, Enum):
    RED = 'red'
-    BLUE = 'blue'
class User(BaseModel):
    id: int
-    name: str
//- main.py
>from db import *
>def run(user: User, color):
>    user.name !! Remove User.name
>    match color:
>        case Color.BLUE: ... !! Remove Color.BLUE
",
    );
}

#[test]
fn a_function_that_starts_or_stops_being_async_breaks_its_calls() {
    check(
        "
//- db.py
-def load(): ...
+async def load(): ...
-async def save(): ...
+def save(): ...
//- main.py
>from db import *
>async def run():
>    rows = load() !! load: it is not awaited
>    await save() !! save: its result can no longer be awaited
>    await load(), gather(load()), save()
",
    );
}
