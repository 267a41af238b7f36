use super::{Lanes, check};

#[test]
fn a_new_required_parameter_breaks_calls_by_any_route() {
    check(
        r#"
//- tsconfig.json
{ "compilerOptions": { "paths": { "@/*": ["./src/*"] } } } // with a comment
//- src/db.ts
-export function connect(url: string) {}
+export function connect(url: string, timeout: number) {}
-export const arrow = (a: number) => a;
+export const arrow = (a: number, b: number) => a;
-export default function main() {}
+export default function main(name: string) {}
//- src/index.ts
export * from "./db";
export * as all from "./db";
export { connect as dial } from "./db.js";
//- src/view.tsx
>import start, { connect, arrow as bow } from "./db";
>import * as db from "@/db";
>import { dial, all, arrow } from ".";
>connect("a"); !! connect: it does not give `timeout`
>db.connect("a"); !! connect: it does not give `timeout`
>dial("a"); !! connect: it does not give `timeout`
>all.connect("a"); !! connect: it does not give `timeout`
>arrow(1); !! arrow: it does not give `b`
>const View = () => <p>{bow(1)}</p>; !! arrow: it does not give `b`
>start(); !! main: it does not give `name`
"#,
    );
}

#[test]
fn compatible_changes_and_look_alikes_are_quiet() {
    check(
        r#"
//- db.ts
-export function optional(a: number) {}
+export function optional(a: number | string, b?: number, c = 1, ...rest: number[]) {}
-export function grown(a: number) {}
+export function grown(a: number, b: number) {}
-export function listed() {}
+function listed() {}
+export { listed };
-export function gone() {}
//- main.ts
>import { optional, grown, listed } from "./db";
>import { gone } from "db";
>optional(1), grown(1, 2), grown(...pair), listed(), gone(), "grown(1)"; // grown(1)
>function run(grown: any, pool) { grown(1); pool.grown(1); }
"#,
    );
}

#[test]
fn members_types_and_implementations_count() {
    check(
        r#"
//- db.ts
export class Pool {
-  constructor(private size: number) {}
+  constructor(url: string) {}
-  acquire() {}
+  acquire(timeout: number) {}
>  run() {
>    this.acquire(); !! Pool.acquire: it does not give `timeout`
>    return () => this.size; !! Remove Pool.size
>  }
>  other() { return function () { this.acquire(); }; }
}
export interface Store {
  get(): void;
+  put(): void;
+  flush?(): void;
}
export enum Color {
  Red,
-  Blue,
}
-export type Old = { a: number };
+export type New = { a: number };
-export function hidden() {}
+function hidden() {}
//- main.ts
>import { Pool, Store, Color } from "./db";
>import type { Old } from "./db"; !! Rename Old
>import { hidden } from "./db"; !! hidden: it is private now
>new Pool(1); !! Pool.constructor: `url` has another type now
>const run = (pool: Pool) => pool.acquire(); !! Pool.acquire: it does not give `timeout`
>Color.Blue; !! Remove Color.Blue
>class Disk implements Store { get() {} } !! Store: it does not implement `put`
>class Full implements Store { get() {} put() {} }
"#,
    );
}

#[test]
fn javascript_parameters_are_required_unless_the_function_does_without() {
    check(
        r#"
//- db.js
-function connect(url) {}
+function connect(url, timeout) { return timeout * 1000; }
-function lenient(url) {}
+function lenient(url, options, init, _unused) { return options && options.retry(fetch(url, init)); }
-function fewer(a, b) {}
+function fewer(a) {}
-exports.gone = function () {};
module.exports = { connect, lenient, fewer };
//- main.js
>const db = require("./db");
>const { connect, connect: dial } = require("./db");
>connect("a"); !! connect: it does not give `timeout`
>dial("a"); !! connect: it does not give `timeout`
>db.connect("a"); !! connect: it does not give `timeout`
>db.gone(); !! Remove gone
>db.lenient("a"), db.fewer(1, 2);
"#,
    );
}

#[test]
fn a_default_inside_a_destructured_parameter_stays_home() {
    let lanes = Lanes::new(
        r#"
//- db.ts
-export function connect({ password = "old secret" }) {}
+export function connect({ password = "new secret" }, [pin = 4711], retries: number) {}
"#,
    );
    let shared = serde_json::to_string(&lanes.their_summary().without_values()).unwrap();
    assert!(shared.contains("retries") && !shared.contains("secret") && !shared.contains("4711"), "{shared}");
}

#[test]
fn members_outlive_a_change_in_the_form_of_what_holds_them() {
    check(
        r#"
//- api.ts
-export const checked = { get() {}, put() {} };
+export const checked = { get() {} } satisfies Api;
-export const frozen = { get() {} };
+export const frozen = Object.freeze({ get() {} });
-export const listed = { get() {}, put() {}, post() {} };
+export const listed = { get, put: retry(put) };
-export const spread = { get() {} };
+export const spread = { ...base };
-export type Row = { id: number };
+export type Row = Base & { name: string };
//- main.ts
>import { checked, frozen, listed, spread, Row } from "./api";
>checked.get(), frozen.get(), listed.get(), listed.put(), spread.get(), (row: Row) => row.id;
>checked.put(); !! Remove checked.put
>listed.post(); !! Remove listed.post
"#,
    );
}

#[test]
fn commonjs_exports_are_followed_or_doubted() {
    check(
        r#"
//- wrapped.js
-exports.get = () => {};
+exports.get = handler(() => {});
//- forwarded.js
-exports.get = () => {};
+module.exports = require("./wrapped");
//- spread.js
-exports.get = () => {};
+module.exports = { ...base };
//- pool.js
class Pool {
-  constructor() {}
+  constructor(url) { url.trim(); }
}
module.exports = Pool;
//- db.js
-exports.open = () => {};
+exports.open = (url) => url.trim();
//- main.js
>const wrapped = require("./wrapped"), forwarded = require("./forwarded"), spread = require("./spread");
>const Pool = require("./pool"), dial = require("./db").open;
>wrapped.get(), forwarded.get(), spread.get();
>new Pool(); !! Pool.constructor: it does not give `url`
>dial(); !! open: it does not give `url`
"#,
    );
}

#[test]
fn a_global_or_a_tag_needs_no_import_but_an_export_of_its_name_counts() {
    check(
        r#"
//- files.ts
-export class File {}
//- view.tsx
-import { Image, label } from "library";
>import { File } from "./files"; !! Remove File
>const view = <label>{new Image()}</label>;
"#,
    );
}

#[test]
fn values_are_known_by_super_construction_and_optional_types() {
    check(
        r#"
//- db.ts
export class Pool {
-  constructor() {}
+  constructor(url: string) {}
-  get() {}
+  get(key: string) {}
-  hide() {}
+  private hide() {}
-  size = 1;
}
export default new Pool();
export async function open(): Promise<Pool> {}
//- main.ts
>import shared, { Pool, open } from "./db";
>class Mine extends Pool {
>  inner = new Pool("a");
>  constructor() { super(); } !! Pool.constructor: it does not give `url`
>  get() { super.get(); } !! Pool.get: it does not give `key`
>  a() { this.inner.get(); } !! Pool.get: it does not give `key`
>  b(pool?: Pool) { pool?.get(); } !! Pool.get: it does not give `key`
>  c(pool: Pool | null) { pool.hide(); } !! Pool.hide: it is private now
>  async d() { const pool = await open(); pool.get(); } !! Pool.get: it does not give `key`
>  e({ size }: Pool) {} !! Remove Pool.size
>  f(pool: Pool) { if ("size" in pool) pool.size; }
>}
>shared.get(); !! Pool.get: it does not give `key`
>// @ts-expect-error
>shared.get();
"#,
    );
}

#[test]
fn a_function_is_called_as_it_is_declared_and_exported() {
    check(
        r#"
//- db.ts
-export const typed: Handler = (a, b) => {};
+export const typed: Handler = (a) => {};
-export function count(): Promise<number> {}
+export function count(): number {}
-export function main() {}
+export default function main() {}
-export function ambient() {}
+export declare function ambient(): void;
-export function picked() {}
+export const [picked] = make();
//- main.ts
>import { typed, count, ambient, picked } from "./db";
>import { main } from "./db"; !! main: it is private now
>async function run(): Promise<number> { typed(1, 2); return count(); }
"#,
    );
}

#[test]
fn a_literal_in_a_type_or_a_key_stays_home() {
    let lanes = Lanes::new(
        r#"
//- db.ts
export class Api {
-  get(pin: number) {}
+  get(@Max(4711) pin: 4712) {}
+  "/secret"() {}
+  ["secret"]() {}
}
"#,
    );
    let shared = serde_json::to_string(&lanes.their_summary().without_values()).unwrap();
    assert!(
        shared.contains("pin")
            && !shared.contains("secret")
            && !shared.contains("4711")
            && !shared.contains("4712"),
        "{shared}"
    );
}

#[test]
fn a_tag_must_give_the_props_of_its_component() {
    check(
        r#"
//- ui.tsx
interface Props {
-  color: Color;
  label?: string;
+  kind: string;
+  children: ReactNode;
}
export function Button(props: Props) {}
export const Link: React.FC<Props> = () => {};
-export const Inline = (props: { a: number }) => {};
+export const Inline = (props: { a: number; b: { c: number }; d?: number }) => {};
-export const Wrapped = (props: Props) => {};
+export const Wrapped = connect((props: Props) => {});
-export type Quiet = { a?: number };
+type Quiet = { a?: number; b?: number };
export const Lenient = (props: Quiet) => {};
//- main.tsx
>import { Button, Link, Inline, Wrapped, Lenient } from "./ui";
><Button color="red" {...rest} />; !! Remove Props.color
><Link color="red" kind="a">text</Link>; !! Remove Props.color
><Inline a={1} />; !! Inline: it does not give `b`
><Inline a={1} b={two} />;
><Wrapped color="red" />;
><Lenient a={1} />;
//- other.tsx
export type Named = {
  a: number;
+  b: number;
};
export const Card = ({ a }: Named) => {};
><Card a={1} />; !! Named: it does not give `b`
><Card {...all} />;
"#,
    );
}
